"""The seed, sampler arguments and version line that every notebook shares."""

import logging
import os
import platform
from importlib.metadata import version
from typing import Any


def seed() -> int:
    """Return the seed for every sampler.

    The simulated data that the book describes do not depend on it.

    Returns
    -------
    int
        The environment variable ``HARD_EDGES_SEED``, or 2003 if it is unset or blank.

    Raises
    ------
    ValueError
        If ``HARD_EDGES_SEED`` is not a non-negative integer.

    Examples
    --------
    >>> import numpy as np
    >>> import hard_edges as he
    >>> rng = np.random.default_rng(he.seed())
    """
    text = os.environ.get("HARD_EDGES_SEED", "").strip() or "2003"
    if not text.isdecimal():
        raise ValueError(f"HARD_EDGES_SEED must be a non-negative integer, got {text!r}.")
    return int(text)


def sampling() -> dict[str, Any]:
    """Return keyword arguments for ``pm.sample``: four chains on any machine, and the seed.

    Tuning keeps PyMC's defaults. If the environment variable ``HARD_EDGES_QUIET`` is set, progress
    bars and PyMC's informational log messages are turned off.

    Returns
    -------
    dict
        ``chains``, ``random_seed``, ``progressbar`` and ``quiet``, to pass as
        ``pm.sample(**he.sampling())``.

    Examples
    --------
    >>> import hard_edges as he
    >>> options = he.sampling()
    >>> options["chains"], options["random_seed"] == he.seed()
    (4, True)
    """
    quiet = bool(os.environ.get("HARD_EDGES_QUIET"))
    if quiet:  # predictive sampling has no `quiet` argument, and logs at INFO level
        logging.getLogger("pymc.sampling.forward").setLevel(logging.WARNING)
    return {"chains": 4, "random_seed": seed(), "progressbar": not quiet, "quiet": quiet}


def versions() -> str:
    """Describe the environment in one line.

    Returns
    -------
    str
        The versions of Python, NumPy, SciPy, PyMC, nutpie and ArviZ, and the seed.

    Examples
    --------
    >>> import hard_edges as he
    >>> print(he.versions())  # doctest: +ELLIPSIS
    Python 3..., NumPy ..., SciPy ..., PyMC ..., nutpie ..., ArviZ ...; seed ...
    """
    names = ["NumPy", "SciPy", "PyMC", "nutpie", "ArviZ"]
    packages = ", ".join(f"{name} {version(name)}" for name in names)
    return f"Python {platform.python_version()}, {packages}; seed {seed()}"
