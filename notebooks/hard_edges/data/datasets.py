"""Locate and load a bundled data set by name."""

from pathlib import Path

import pandas as pd

_DATA_DIRECTORY = Path(__file__).parent
NAMES = tuple(sorted(file.stem for file in _DATA_DIRECTORY.glob("*.csv")))


def path(name: str) -> Path:
    """Return the path of the CSV file of one of the book's data sets.

    Parameters
    ----------
    name : str
        One of ``he.data.NAMES``.

    Returns
    -------
    pathlib.Path
        The file, inside the installed package.

    Raises
    ------
    ValueError
        If there is no such data set. The message lists the names.

    Examples
    --------
    >>> import hard_edges as he
    >>> he.data.path("nile").name
    'nile.csv'
    """
    if name not in NAMES:
        raise ValueError(f"`name` must be one of {', '.join(NAMES)}, got {name!r}.")
    return _DATA_DIRECTORY / f"{name}.csv"


def load(name: str) -> pd.DataFrame:
    """Load one of the book's data sets. They ship with the package, so no network is needed.

    Parameters
    ----------
    name : str
        One of ``he.data.NAMES``: the name of a CSV file, without ``.csv``.

    Returns
    -------
    pandas.DataFrame
        A new copy of the table. Dates remain ISO 8601 text, and empty cells are NaN.

    Raises
    ------
    ValueError
        If there is no such data set. The message lists the names.

    Examples
    --------
    >>> import hard_edges as he
    >>> nile = he.data.load("nile")
    >>> nile.shape, list(nile.columns)
    ((100, 2), ['year', 'volume'])
    """
    return pd.read_csv(path(name))
