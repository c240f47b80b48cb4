"""The registry of operations: all that the passes know about each one.

To support an operation, add its `OpRule` to `RULES`. The unit tests check the rule of a function
of one argument on a grid. An operation with no rule is unknown: no pass reasons
through it, and `cliffs` reports it.
"""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
from pymc.distributions import continuous, dist_math
from pymc.math import BatchedDiag
from pymc.ode import DifferentialEquation
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.sparse import basic as sparse_basic
from pytensor.sparse import math as sparse_math
from pytensor.tensor import basic, blas, extra_ops, fft, math, subtensor
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.linalg import constructors, inverse, products, summary
from pytensor.tensor.linalg.decomposition import cholesky, eigen, svd
from pytensor.tensor.linalg.solvers import core, linear_control, lstsq
from pytensor.tensor.reshape import JoinDims, SplitDims
from pytensor.tensor.shape import Reshape
from pytensor.tensor.signal import conv
from pytensor.tensor.sort import ArgSortOp, SortOp
from pytensor.tensor.type_other import MakeSlice
from scipy import special

from . import intervals, safe_sums
from .op_properties import (
    REALS,
    Comparison,
    Connective,
    Context,
    Continuity,
    Fatal,
    Infix,
    Inverse,
    OpRule,
)

UNKNOWN = OpRule()
_NONNEGATIVE, _UNIT, _PROBABILITY = (0, np.inf), (-1, 1), (0, 1)
_FLOOR = {Fatal.MINUS_INF: (Fatal.MINUS_INF, Context.FLOOR)}


def _is_always_affine(_varying: list[int]) -> bool:
    return True


def _is_multilinear(varying: list[int]) -> bool:
    return len(varying) == 1


def _bound_by(lower: float, upper: float) -> Callable[..., intervals.Interval]:
    """The `bound_result` of a function with this range."""
    return lambda *_: (np.array(float(lower)), np.array(float(upper)))


# Templates. A field that one of them sets can be overridden.
_continuous = partial(OpRule, continuity=Continuity.CONTINUOUS)
_step = partial(OpRule, continuity=Continuity.PIECEWISE_CONSTANT)
_jumping = partial(OpRule, continuity=Continuity.PIECEWISE_CONTINUOUS, propagates_nan=True)
_rounding = partial(_step, propagates_nan=True)
_function = partial(_continuous, propagates_nan=True)
# Of one argument: analytic where it is defined, and not constant.
_analytic = partial(_function, is_countable_to_one=True)
_meromorphic = partial(_analytic, is_meromorphic=True)
_linear = partial(_continuous, is_affine_in=_is_always_affine, is_meromorphic=True)
_sum = partial(_linear, is_sum=True, propagates_nan=True)
_product = partial(_function, is_meromorphic=True, is_affine_in=_is_multilinear)


def _build_power_rule(node: Apply) -> OpRule:
    base, power = node.inputs
    if isinstance(power, Constant):
        is_meromorphic = bool((power.data % 1 == 0).all())
    else:
        is_meromorphic = isinstance(base, Constant) and bool((base.data > 0).all())
    rule = _continuous(is_meromorphic=is_meromorphic, infix=Infix("**", 4))
    if (exponent := get_uniform_value(power)) is None:
        is_integral = "float" not in power.dtype or (isinstance(power, Constant) and is_meromorphic)
        domains = () if is_integral else (_NONNEGATIVE,)
        return replace(rule, bound_result=intervals.bound_variable_power, operand_domains=domains)
    return replace(
        rule,
        domain=_NONNEGATIVE if exponent % 1 else rule.domain,
        exponent=exponent,
        preserves_sign=exponent % 2 == 1,
        bound_result=lambda interval, _: intervals.raise_interval(interval, exponent),
    )


def _build_cast_rule(node: Apply) -> OpRule:
    rule = OpRule(numpy_function=lambda x: x)
    if node.out.dtype == "float64":
        return _continuous(
            numpy_function=rule.numpy_function,
            is_affine_in=_is_always_affine,
            bound_result=lambda interval: interval,
        )
    truncates = "float" in node.inputs[0].dtype and np.dtype(node.out.dtype).kind in "iub"
    return replace(
        rule, continuity=Continuity.PIECEWISE_CONSTANT if truncates else Continuity.CONTINUOUS
    )


def _build_blockwise_rule(node: Apply) -> OpRule:
    """A batch keeps the continuity of its core operation, but not the indices of its elements."""
    core_node = build_core_node(node)
    core = get_rule(core_node)
    return OpRule(
        continuity=core.continuity,
        bound_result=core.bound_result if isinstance(core_node.op, cholesky.Cholesky) else None,
        name=core.name or type(core_node.op).__name__.lower(),
    )


def _build_svd_rule(node: Apply) -> OpRule:
    """Singular vectors change sign and order, unlike singular values."""
    return UNKNOWN if node.op.compute_uv else _continuous()


def _build_cumulative_rule(node: Apply) -> OpRule:
    if node.op.mode == "add":
        return _linear(is_nondecreasing=True, name="cumsum")
    return _continuous(is_meromorphic=True, name="cumprod")


def _build_increment_rule(node: Apply) -> OpRule:
    return _continuous(
        moved_operand_count=2 if node.op.set_instead_of_inc else 0,
        is_affine_in=lambda varying: max(varying) < 2,
        is_meromorphic=isinstance(node.op, subtensor.IncSubtensor),
    )


# A rule that depends on a node's operands is a function of the node.
RULES: dict[type, OpRule | Callable[[Apply], OpRule]] = {
    # Arithmetic
    ps.Add: _sum(
        numpy_function=lambda *terms: reduce(np.add, terms),
        preimages={Fatal.ZERO: (Fatal.ZERO, Context.MIXTURE)},
        absorbing_values=(Fatal.MINUS_INF, Fatal.PLUS_INF, Fatal.NAN),
        is_nondecreasing=True,
        infix=Infix("+", 2),
    ),
    ps.Sub: _sum(negated_operand=1, bound_result=intervals.subtract_intervals, infix=Infix("-", 2)),
    ps.Neg: _sum(
        negated_operand=0, bound_result=intervals.negate_interval, is_countable_to_one=True
    ),
    ps.Mul: _product(
        numpy_function=lambda *factors: reduce(np.multiply, factors),
        absorbing_values=(Fatal.ZERO, Fatal.NAN),
        connective=Connective.AND,
        bound_result=intervals.multiply_intervals,
        infix=Infix("*", 3),
    ),
    ps.TrueDiv: _product(
        is_affine_in=partial(operator.eq, [0]),
        bound_result=intervals.divide_intervals,
        infix=Infix("/", 3),
    ),
    # Powers
    ps.Pow: _build_power_rule,
    ps.Abs: _analytic(exponent=1, bound_result=intervals.bound_magnitude),
    ps.Sqr: _meromorphic(exponent=2, bound_result=partial(intervals.raise_interval, exponent=2)),
    ps.Reciprocal: _meromorphic(
        exponent=-1,
        preserves_sign=True,
        bound_result=partial(intervals.raise_interval, exponent=-1),
    ),
    ps.Sqrt: _analytic(domain=_NONNEGATIVE, inverse=Inverse(pt.sqr, lower=0)),
    # Exponentials and logarithms
    ps.Exp: _meromorphic(
        inverse=Inverse(pt.log, lower=0), preimages={Fatal.ZERO: (Fatal.MINUS_INF, None)}
    ),
    ps.Exp2: _meromorphic(is_nondecreasing=True),
    ps.Expm1: _meromorphic(inverse=Inverse(pt.log1p, lower=-1)),
    ps.Log: _analytic(
        domain=_NONNEGATIVE,
        inverse=Inverse(pt.exp),
        preimages={Fatal.MINUS_INF: (Fatal.ZERO, None)},
    ),
    ps.Log2: _analytic(domain=_NONNEGATIVE, inverse=Inverse(pt.exp2)),
    ps.Log10: _analytic(domain=_NONNEGATIVE, inverse=Inverse(lambda y: 10.0**y)),
    ps.Log1p: _analytic(domain=(-1, np.inf), inverse=Inverse(pt.expm1)),
    ps.Log1mexp: _analytic(
        numpy_function=lambda x: np.where(x < -1, np.log1p(-np.exp(x)), np.log(-np.expm1(x))),
        domain=(-np.inf, 0),
        inverse=Inverse(pt.log1mexp, upper=0, direction=-1),
    ),
    ps.Sigmoid: _meromorphic(inverse=Inverse(lambda y: pt.log(y) - pt.log1p(-y), lower=0, upper=1)),
    ps.Softplus: _analytic(
        numpy_function=lambda x: np.logaddexp(0, x),
        inverse=Inverse(lambda y: y + pt.log1mexp(-y), lower=0),
    ),
    # Trigonometric and hyperbolic functions
    ps.Sin: _meromorphic(bound_result=partial(intervals.bound_wave, np.sin, np.pi / 2)),
    ps.Cos: _meromorphic(bound_result=partial(intervals.bound_wave, np.cos, 0)),
    ps.Tan: _meromorphic(),
    ps.Sinh: _meromorphic(inverse=Inverse(pt.arcsinh)),
    ps.Cosh: _meromorphic(bound_result=_bound_by(1, np.inf)),
    ps.Tanh: _meromorphic(inverse=Inverse(pt.arctanh, lower=-1, upper=1)),
    ps.ArcSin: _analytic(domain=_UNIT),
    ps.ArcCos: _analytic(domain=_UNIT, inverse=Inverse(pt.cos, lower=0, upper=np.pi, direction=-1)),
    ps.ArcTan: _analytic(inverse=Inverse(pt.tan, lower=-np.pi / 2, upper=np.pi / 2)),
    ps.ArcSinh: _analytic(),
    ps.ArcCosh: _analytic(domain=(1, np.inf)),
    ps.ArcTanh: _analytic(domain=_UNIT, inverse=Inverse(pt.tanh)),
    ps.ArcTan2: _jumping(identify_branch=lambda y, _x: y < 0),
    # Special functions
    ps.Erf: _meromorphic(inverse=Inverse(pt.erfinv, lower=-1, upper=1)),
    ps.Erfc: _meromorphic(inverse=Inverse(pt.erfcinv, lower=0, upper=2, direction=-1)),
    ps.Erfcx: _meromorphic(bound_result=_bound_by(*_NONNEGATIVE)),
    ps.Erfinv: _analytic(domain=_UNIT),
    ps.Erfcinv: _analytic(domain=(0, 2)),
    ps.Gamma: _analytic(),
    ps.GammaLn: _analytic(),
    ps.TriGamma: _function(numpy_function=lambda x: special.polygamma(1, x)),
    **dict.fromkeys([ps.Psi, ps.PolyGamma, ps.Owens_t], _function()),
    ps.NdtriExp: _function(domain=(-np.inf, 0)),
    **dict.fromkeys(
        [ps.GammaInc, ps.GammaIncC],
        _function(operand_domains=(_NONNEGATIVE,) * 2, bound_result=_bound_by(*_PROBABILITY)),
    ),
    **dict.fromkeys(
        [ps.GammaIncInv, ps.GammaIncCInv],
        _function(
            operand_domains=(_NONNEGATIVE, _PROBABILITY), bound_result=_bound_by(*_NONNEGATIVE)
        ),
    ),
    **dict.fromkeys(
        [ps.BetaInc, ps.BetaIncInv],
        _function(
            operand_domains=(_NONNEGATIVE, _NONNEGATIVE, _PROBABILITY),
            bound_result=_bound_by(*_PROBABILITY),
        ),
    ),
    ps.I0: _function(bound_result=_bound_by(1, np.inf)),
    dist_math.I0e: _function(bound_result=_bound_by(*_PROBABILITY)),
    **dict.fromkeys([ps.I1, dist_math.I1e, ps.J0, ps.J1], _function()),
    **dict.fromkeys([ps.Ive, ps.Jv, ps.Kve], _function(operand_domains=(REALS, _NONNEGATIVE))),
    ps.Hyp2F1: _continuous(operand_domains=(REALS, REALS, REALS, (-np.inf, 1))),
    **dict.fromkeys([ps.Real, ps.Imag, ps.Conj], _continuous()),
    **dict.fromkeys([dist_math.SplineWrapper, continuous._PolyaGammaLogDistFunc], _continuous()),
    DifferentialEquation: _continuous(),
    # Selection
    ps.Maximum: _continuous(
        preimages=_FLOOR,
        absorbing_values=(Fatal.NONZERO,),
        connective=Connective.OR,
        is_nondecreasing=True,
    ),
    ps.Minimum: _continuous(
        preimages={Fatal.MINUS_INF: (Fatal.MINUS_INF, None)},
        connective=Connective.AND,
        is_nondecreasing=True,
    ),
    ps.Clip: _continuous(numpy_function=np.clip, preimages=_FLOOR, is_nondecreasing=True),
    ps.Switch: _continuous(
        is_affine_in=lambda varying: 0 not in varying,
        bound_result=lambda _test, *branches: intervals.join_intervals(*branches),
    ),
    ps.Cast: _build_cast_rule,
    ps.Identity: _continuous(numpy_function=lambda x: x),
    safe_sums.FiniteGradient: _continuous(numpy_function=lambda x: x),
    safe_sums.StopGradient: _continuous(numpy_function=lambda x: x),
    ps.Second: _continuous(numpy_function=lambda like, x: np.full(np.broadcast(like, x).shape, x)),
    # Rounding
    ps.Floor: _rounding(is_nondecreasing=True),
    ps.Ceil: _rounding(is_nondecreasing=True),
    ps.Sign: _step(is_nondecreasing=True, preserves_sign=True),
    **dict.fromkeys([ps.Trunc, ps.RoundHalfToEven, ps.RoundHalfAwayFromZero], _rounding()),
    ps.IntDiv: _rounding(),
    ps.Mod: _jumping(identify_branch=lambda x, y: pt.floor(x / y), infix=Infix("%", 3)),
    # Predicates and logic
    ps.LT: _step(comparison=Comparison(False, is_strict=True), infix=Infix("<", 1)),
    ps.LE: _step(comparison=Comparison(False, is_strict=False), infix=Infix("<=", 1)),
    ps.GT: _step(comparison=Comparison(True, is_strict=True), infix=Infix(">", 1)),
    ps.GE: _step(comparison=Comparison(True, is_strict=False), infix=Infix(">=", 1)),
    ps.EQ: _step(infix=Infix("==", 1)),
    ps.NEQ: _step(infix=Infix("!=", 1)),
    ps.IsNan: _step(),
    ps.IsInf: _step(),
    # These take integers, so they are constant wherever their operands are.
    **dict.fromkeys([ps.Invert, ps.XOR, math.All, math.Any], _continuous()),
    ps.AND: _continuous(
        connective=Connective.AND, absorbing_values=(Fatal.ZERO,), infix=Infix("&", 0)
    ),
    ps.OR: _continuous(
        connective=Connective.OR, absorbing_values=(Fatal.NONZERO,), infix=Infix("|", 0)
    ),
    # Reductions and matrix products
    math.Sum: _linear(is_nondecreasing=True),
    math.Prod: _continuous(is_meromorphic=True),
    math.Max: _continuous(is_nondecreasing=True),
    math.Min: _continuous(),
    math.Argmax: _step(),
    SortOp: _continuous(name="sort"),
    ArgSortOp: _step(name="argsort"),
    extra_ops.SearchsortedOp: _step(name="searchsorted"),
    extra_ops.CumOp: _build_cumulative_rule,
    math.Dot: _product(bound_result=intervals.multiply_matrix_intervals, infix=Infix("@", 3)),
    Blockwise: _build_blockwise_rule,
    # Linear algebra. A singular matrix is a pole.
    cholesky.Cholesky: _continuous(bound_result=intervals.bound_cholesky_factor),
    svd.SVD: _build_svd_rule,
    **dict.fromkeys(
        [
            *(core.SolveBase, lstsq.TensorSolve, lstsq.Lstsq, linear_control.SolveSylvester),
            *(linear_control.SolveBilinearDiscreteLyapunov, linear_control.SolveDiscreteARE),
            *(inverse.MatrixInverse, inverse.MatrixPinv, inverse.TensorInv, eigen.Eigvalsh),
            *(summary.Det, summary.SLogDet, products.Expm, constructors.BlockDiagonal),
            *(blas.BatchedDot, conv.Convolve1d, conv.Convolve2d, fft.RFFTOp, fft.IRFFTOp),
        ],
        _continuous(),
    ),
    # An eigenvector may change sign, which the usual quadratic forms in it do not show.
    eigen.Eigh: _continuous(),
    # Sparse matrices
    **dict.fromkeys(
        [sparse_math.Dot, sparse_math.StructuredDot, sparse_math.TrueDot],
        _continuous(is_affine_in=_is_multilinear, infix=Infix("@", 3)),
    ),
    **dict.fromkeys(
        [
            *(sparse_basic.DenseFromSparse, sparse_basic.SparseFromDense, sparse_basic.Transpose),
            *(sparse_basic.CSM, sparse_basic.CSMProperties, sparse_basic.Diag, sparse_math.SpSum),
            *(sparse_basic.ColScaleCSC, sparse_basic.RowScaleCSC, sparse_basic.Stack),
            *(sparse_math.AddSparseDense, sparse_math.AddSparseSparse),
            *(sparse_math.MultiplySparseDense, sparse_math.MultiplySparseSparse),
            sparse_math.MultiplySparseDenseVector,
        ],
        _continuous(),
    ),
    # Indexing and reshaping
    **dict.fromkeys(
        [
            *(basic.Split, basic.Choose, basic.PermuteRowElements, BatchedDiag, MakeSlice),
            *(basic.ScalarFromTensor, basic.TensorFromScalar, extra_ops.CpuContiguous),
            *(extra_ops.FillDiagonal, extra_ops.FillDiagonalOffset),
        ],
        _continuous(),
    ),
    **dict.fromkeys(
        [DimShuffle, Reshape, JoinDims, SplitDims, basic.Alloc, basic.ExtractDiag],
        _continuous(moved_operand_count=1),
    ),
    **dict.fromkeys(
        [extra_ops.Repeat, subtensor.Subtensor, subtensor.AdvancedSubtensor],
        _continuous(moved_operand_count=1),
    ),
    **dict.fromkeys(
        [basic.Join, basic.MakeVector],
        lambda node: _continuous(moved_operand_count=len(node.inputs)),
    ),
    subtensor.IncSubtensor: _build_increment_rule,
    subtensor.AdvancedIncSubtensor: _build_increment_rule,
}


def get_op_type(node: Apply) -> type:
    """The type of `node`'s operation, or of its core if it is elementwise or a matrix product."""
    if isinstance(node.op, Elemwise):
        return type(node.op.scalar_op)
    is_matmul = isinstance(node.op, Blockwise) and isinstance(node.op.core_op, math.Dot)
    return math.Dot if is_matmul else type(node.op)


def build_core_node(node: Apply) -> Apply:
    """Apply the core operation of the `Blockwise` node `node` to inputs with no batch axis."""
    inputs = [
        pt.tensor(dtype=x.dtype, shape=x.type.shape[x.ndim - len(signature) :])
        for x, signature in zip(node.inputs, node.op.inputs_sig, strict=True)
    ]
    return node.op.core_op.make_node(*inputs)


def get_rule(node: Apply) -> OpRule:
    entry = _find_entry(get_op_type(node))
    return entry if isinstance(entry, OpRule) else entry(node)


@cache
def _find_entry(op_type: type) -> OpRule | Callable[[Apply], OpRule]:
    """Look `op_type` up in `RULES`. PyMC's measurable operations are subclasses of the keys."""
    return next((RULES[base] for base in op_type.__mro__ if base in RULES), UNKNOWN)


def get_uniform_value(x: Variable) -> float | None:
    """The value of a constant whose elements are all equal, or None."""
    is_array = isinstance(x, Constant) and isinstance(x.data, np.ndarray | np.generic)
    if is_array and x.data.size and (x.data == x.data.flat[0]).all():
        return float(x.data.flat[0])
    return None
