"""Find a covariance matrix that can cease to be positive definite. No inequality shows that."""

from collections.abc import Sequence

import numpy as np
from pytensor.graph.basic import Variable
from pytensor.tensor.linalg import Cholesky

from ..ir.density import Density
from ..ir.interpreter import Program, Values
from .liveness import walk_live_expressions

_DIAGONAL_RTOL = 1e-8


def find_indefinite_term(density: Density, points: Sequence[Values]) -> str | None:
    """Return a term that, at one of `points`, fails to factorise a finite matrix."""
    for name, term in density.terms.items() if points else []:
        for x in filter(is_cholesky_factor, walk_live_expressions(density, [term])):
            for matrix, factor in map(Program([x.owner.inputs[0], x]), points):
                if np.isfinite(matrix).all() and np.isnan(factor).any():
                    return name
    return None


def is_cholesky_factor(x: Variable) -> bool:
    return isinstance(getattr(x.owner.op, "core_op", x.owner.op), Cholesky)


@np.errstate(all="ignore")
def is_always_semidefinite(factor: Variable, probes: Sequence[Values]) -> bool:
    """Whether the matrix of `factor` is semidefinite but for rounding, wherever it is finite."""
    for (matrix,) in map(Program(factor.owner.inputs), probes):
        if np.isinf(matrix).any():
            continue
        identity = np.eye(matrix.shape[-1])
        jitter = _DIAGONAL_RTOL * np.abs(matrix) * identity + np.finfo(float).tiny * identity
        try:
            if np.isnan(np.linalg.cholesky(matrix + jitter)).any():
                return False
        except np.linalg.LinAlgError:
            return False
    return True
