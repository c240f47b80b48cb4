"""Name the elements of a variable, and list them briefly."""

from collections.abc import Sequence

import numpy as np
import pymc as pm

MAX_LISTED = 3


def label_elements(
    model: pm.Model, name: str, shape: tuple[int, ...], index: np.ndarray
) -> list[str]:
    """Write `name[...]` for each flat `index`, by the variable's coordinates where it has any."""
    if not shape:
        return [name] * len(index)
    dims = model.named_vars_to_dims.get(name) or ()
    coords = [*map(model.coords.get, dims)] if len(dims) == len(shape) else [None] * len(shape)
    axes = [
        values if values is not None and len(values) == length else range(length)
        for values, length in zip(coords, shape, strict=True)
    ]
    return [
        f"{name}[{', '.join(str(axis[i]) for axis, i in zip(axes, position, strict=True))}]"
        for position in zip(*np.unravel_index(np.asarray(index, int), shape), strict=True)
    ]


def abbreviate_list(items: Sequence[str], total_count: int | None = None) -> str:
    """Join the first few `items`, and count the rest."""
    omitted_count = (len(items) if total_count is None else total_count) - MAX_LISTED
    if omitted_count == 1 and len(items) > MAX_LISTED:
        return ", ".join(items)
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(items[:MAX_LISTED]) + suffix
