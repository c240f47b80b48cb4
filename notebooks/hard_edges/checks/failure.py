"""The exception that checks raise, and a context manager that expects it."""

from collections.abc import Iterator
from contextlib import contextmanager


class CheckFailed(AssertionError):
    """Raised when a check in ``hard_edges.checks`` fails.

    The message names the variable and the cause. ``problems`` and ``compare`` return the findings
    of ``diagnose`` and ``agree`` without raising.

    Examples
    --------
    >>> import hard_edges as he
    >>> try:
    ...     he.checks.count_agrees(90, 100, 0.5)
    ... except he.checks.CheckFailed as failure:
    ...     print(failure)
    a count of 90 disagrees with the 50.0 expected in 100 trials (p = 3e-17).
    """


@contextmanager
def must_fail(match: str = "", error: type[Exception] = CheckFailed) -> Iterator[None]:
    """Require a ``with`` block to raise, and print the exception's message.

    Parameters
    ----------
    match : str, optional
        A substring that the message must contain. It is not a regular expression.
    error : type, default CheckFailed
        The expected exception type. Exceptions of other types propagate.

    Raises
    ------
    CheckFailed
        If the block raises nothing, or the message does not contain ``match``.

    Examples
    --------
    >>> import hard_edges as he
    >>> with he.checks.must_fail("disagrees"):
    ...     he.checks.count_agrees(90, 100, 0.5)
    CheckFailed: a count of 90 disagrees with the 50.0 expected in 100 trials (p = 3e-17).
    """
    try:
        yield
    except error as failure:
        if match not in str(failure):
            raise CheckFailed(
                f"Expected a message containing {match!r}, got: {failure}"
            ) from failure
        print(f"{type(failure).__name__}: {failure}")
    else:
        raise CheckFailed(f"Expected the block to raise {error.__name__}, but it did not.")
