"""Load star positions, and reject input for which there is no posterior."""

from dataclasses import dataclass

import numpy as np

from ... import data
from ...tables import FilePath
from ...window import Edges, RoundedEdges
from ..loading import read_complete_rows, require_numbers
from ..parameters import normalize_none, parse_list, parse_steps, parse_walls
from ..rounding import infer_rounding_steps

type Posterior = Edges | RoundedEdges

EDGE_NAMES = (("left", "right"), ("bottom", "top"))
_MIN_STEP_RATIO = 0.01  # to the mean gap between stars; finer rounding has a negligible effect


@dataclass(frozen=True)
class Axis:
    """One column of positions, with its wall and the names of its two edges."""

    name: str
    x: np.ndarray
    wall: tuple[float, float]
    edge_names: tuple[str, str]
    row_numbers: np.ndarray
    steps: np.ndarray  # each position's rounding step; 0 if it is exact

    @property
    def outer_steps(self) -> tuple[float, float]:
        return float(self.steps[self.x.argmin()]), float(self.steps[self.x.argmax()])

    @property
    def is_rounded(self) -> bool:
        """Whether the rounding is coarse enough to affect the posterior."""
        threshold = _MIN_STEP_RATIO * (np.ptp(self.x) / self.x.size)
        return 0 < threshold < max(self.outer_steps) and min(self.outer_steps) > 0

    def posterior(self, prior: str) -> Posterior:
        """Return the exact posterior of the two edges, allowing for any rounding."""
        if self.is_rounded:
            return RoundedEdges(self.x, self.outer_steps, wall=self.wall, prior=prior)
        return Edges(self.x, wall=self.wall, prior=prior)


def load_stars(
    data_file: FilePath | None,
    columns: object,
    wall: object,
    *,
    step: object = None,
    decimal: str | None = None,
    sheet: str | None = None,
    skip_rows: object = 0,
) -> tuple[FilePath, list[Axis], list[str]]:
    """Return the file that was read, an `Axis` for each column, and remarks on the input."""
    file = str(normalize_none(data_file) or data.path("simulated_stars"))
    names = parse_list(columns)
    if len(names) not in (1, 2):
        raise ValueError(f"`columns` must name one or two columns, got {columns!r}.")
    walls, given_steps = parse_walls(wall, len(names)), parse_steps(step, len(names))
    table, remarks = read_complete_rows(
        file, names, decimal=normalize_none(decimal), sheet=sheet, skip_rows=skip_rows
    )
    axes = []
    for index, (name, given_step) in enumerate(zip(names, given_steps, strict=True)):
        require_numbers(file, table[name])
        x = table[name].to_numpy()
        steps = infer_rounding_steps(x) if given_step is None else np.full(x.shape, given_step)
        axis = Axis(name, x, walls[index], EDGE_NAMES[index], table.index.to_numpy(), steps)
        _validate_axis(file, axis)
        if axis.is_rounded:
            remarks.append(_describe_rounding(axis, is_inferred=given_step is None))
        axes.append(axis)
    return file, axes, remarks


def _describe_rounding(axis: Axis, *, is_inferred: bool) -> str:
    low, high = axis.outer_steps
    step = f"{low:g}" if low == high else f"{low:g} at the lower end and {high:g} at the upper"
    return (
        f"The values of {axis.name!r} {'look' if is_inferred else 'are'} rounded to the nearest "
        f"{step}, so the result uses the likelihood of rounded stars from chapter 10."
    ) + " Set `step` if that is wrong, to 0 if they are exact." * is_inferred


def _validate_axis(file: FilePath, axis: Axis) -> None:
    x, wall = axis.x, axis.wall
    if x.size > 1 and x.min() == x.max():
        raise ValueError(
            f"{file}, column {axis.name!r}: all {x.size:,} values are equal, to {x[0]:.15g}. A "
            "window of zero width has infinite likelihood, so there is no posterior. If they were "
            "rounded, the window lies in that one bin: see chapter 10."
        )
    margin = axis.steps / 2 * axis.is_rounded
    if (is_outside := (x + margin <= wall[0]) | (x - margin >= wall[1])).any():
        index = int(is_outside.argmax())
        raise ValueError(
            f"{file}, row {axis.row_numbers[index]}, column {axis.name!r}: the star at "
            f"{x[index]:.15g} is on or outside the wall, {wall}. That is true of "
            f"{is_outside.sum():,} of the {x.size:,} stars, which run from {x.min()} to {x.max()}. "
            "Correct the file, or set a wider `wall`."
        )
