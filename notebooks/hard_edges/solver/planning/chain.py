"""A partial plan, which the planning algorithms concatenate."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pytensor.graph.basic import Variable
from pytensor.tensor import TensorVariable

from ..constraints.bounds import Bound
from ..transforms.base import Transform


@dataclass(frozen=True)
class Chain:
    """`transforms` in the order of application, and the `auxiliary` variables that they introduce.

    An interval is empty wherever one of `assumptions` fails, so verification must show that the
    posterior is nowhere near that.
    """

    transforms: tuple[Transform, ...] = ()
    auxiliary: Mapping[Variable, TensorVariable] = field(default_factory=dict)
    assumptions: tuple[Bound, ...] = ()

    def __add__(self, later: Chain) -> Chain:
        return Chain(
            self.transforms + later.transforms,
            {**self.auxiliary, **later.auxiliary},
            self.assumptions + later.assumptions,
        )
