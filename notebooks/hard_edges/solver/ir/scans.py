"""Expose the steps of a `scan`, as one expression whose first axis is time.

Each step is a function of the sequences and of the loop's own earlier states. Recomputing it from
those, for all steps at once, changes no value, and shows its operations to every pass. A loop that
carries no state disappears.
"""

from collections.abc import Callable, Sequence

import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.tensor import TensorVariable


def list_step_inputs(
    node: Apply, get_shape: Callable[[Variable], tuple[int, ...]]
) -> list[Variable] | None:
    """The values of the inner graph's inputs at all steps, or None if the loop is irregular."""
    info, step_count = node.op.info, node.inputs[0]
    is_fixed = isinstance(step_count, Constant) and step_count.data > 0 and not info.as_while
    if not is_fixed or info.n_mit_mot or info.n_untraced_sit_sot:
        return None
    count = int(step_count.data)
    inputs = [sequence[:count] for sequence in node.op.outer_seqs(node.inputs)]
    for states, taps in zip(node.outputs, info.tap_array, strict=False):
        depth = -min(taps)
        if get_shape(states)[0] != depth + count:
            return None
        inputs += [states[depth + tap : depth + tap + count] for tap in taps]
    return inputs + node.op.outer_non_seqs(node.inputs)


def assemble_outputs(node: Apply, steps: Sequence[TensorVariable]) -> list[TensorVariable]:
    """The outputs of the loop `node`, given its inner graph's outputs at all `steps`."""
    buffers = node.op.outer_mitsot(node.inputs) + node.op.outer_sitsot(node.inputs)
    states = [
        pt.concatenate([buffer[: -min(taps)], step])
        for buffer, taps, step in zip(buffers, node.op.info.tap_array, steps, strict=False)
    ]
    return [*states, *steps[len(states) :]]
