"""The entries that `cliffs` returns, and their display."""

import textwrap
from dataclasses import dataclass

import pandas as pd

from ..result import CliffKind
from .labels import abbreviate_list


@dataclass(frozen=True)
class Cliff:
    """One edge of a model, as listed by ``cliffs``.

    Attributes
    ----------
    term : str
        The variable or Potential that has the edge.
    kind : str
        What it is: ``bound``, ``equality``, ``discrete``, ``jump``, ``either``, ``branch``,
        ``penalty``, ``mixture``, ``modes`` or ``unknown``. These others are always refused:
        ``conflict``, ``unsolved``, ``no room``, ``matrix``, ``size``, ``ties``, ``not finite`` and
        ``unconfirmed``.
    condition : str
        What the term requires. Unnamed arrays are written ``data``, ``data2`` and so on, or
        ``index`` where they select elements; ``pm.Data`` gives an array a name.
    count : int
        The number of elements that the condition applies to.
    parameters : tuple of str
        The free variables involved.
    observations : tuple of str
        The elements that decide the bound, by coordinate where there are any. For a bound that
        moves, they are the three that are tightest near the posterior's centre.
    remedy : str
        What ``solve`` will do, such as the bound that it will use, or what to do in its place.
    solvable : bool
        False if ``solve`` refuses the model because of this entry.

    Examples
    --------
    >>> import pymc as pm
    >>> import hard_edges as he
    >>> with pm.Model() as model:
    ...     top = pm.HalfNormal("top", 5)
    ...     x = pm.Uniform("x", 0, top, observed=[0.2, 1.1])
    >>> (cliff,) = he.cliffs(model)
    >>> cliff.kind, cliff.remedy, cliff.observations
    ('bound', 'top > 1.1', ('x[1]',))
    """

    term: str
    kind: CliffKind
    condition: str
    count: int
    parameters: tuple[str, ...]
    observations: tuple[str, ...]
    remedy: str
    solvable: bool

    def __str__(self) -> str:
        if self.kind != CliffKind.BOUND:
            condition = f": {self.condition}" if self.condition else ""
            return f"{self.term} ({self.kind}){condition}. {self.remedy}"
        text = f"{self.term}: {self.condition}"
        text += f", {self.count:,} times" if self.count > 1 else ""
        text += f", so {self.remedy}" if self.remedy != self.condition else ""
        if self.observations:
            text += f" (decided by {abbreviate_list(self.observations)})"
        return text


class Cliffs(tuple[Cliff, ...]):
    """A model's edges, which display as a table."""

    def __repr__(self) -> str:
        lines = (textwrap.fill(str(cliff), 79, subsequent_indent="    ") for cliff in self)
        return "\n".join(lines) or "No cliffs: the sampler can reach no hard edge."

    def _repr_html_(self) -> str | None:
        rows = [
            [c.term, c.condition, c.count, abbreviate_list(c.observations), c.remedy] for c in self
        ]
        table = pd.DataFrame(rows, columns=["term", "condition", "count", "decided by", "remedy"])
        return table.to_html(index=False, border=0) if self else None
