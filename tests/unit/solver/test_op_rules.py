"""Each claim that the registry makes of a function of one argument holds numerically."""

import numpy as np
import pytensor.scalar as ps
import pytensor.tensor as pt
import pytest
from pytensor.tensor.elemwise import Elemwise

from hard_edges.solver.constraints.interval_arithmetic import IntervalEvaluator
from hard_edges.solver.ir.interpreter import Program
from hard_edges.solver.ir.op_properties import REALS, Continuity, OpRule
from hard_edges.solver.ir.op_rules import RULES, get_rule
from support.solver_graphs import build_graph

SCALAR_OPS = {type(op): op for op in vars(ps).values() if isinstance(op, ps.ScalarOp)}
UNARY_RULES = {
    op_type: rule
    for op_type, rule in RULES.items()
    if isinstance(rule, OpRule)
    and op_type in SCALAR_OPS
    and SCALAR_OPS[op_type].nin == 1
    and op_type not in (ps.Invert, ps.Imag)  # these are not functions of a real number
}
GRID = np.arange(-3.005, 3.01, 0.01)  # avoids the integers, where domains end and poles lie


def parametrize_rules(has_claim):
    op_types = [op_type for op_type, rule in UNARY_RULES.items() if has_claim(rule)]
    return pytest.mark.parametrize("op_type", op_types, ids=lambda op_type: op_type.__name__)


def evaluate_function(function, values):
    x = pt.dvector()
    return Program([function(x)])({x: values})[0]


def evaluate_op(op_type, values):
    return evaluate_function(Elemwise(SCALAR_OPS[op_type]), values)


def select_domain(rule):
    return GRID[(rule.domain[0] < GRID) & (rule.domain[1] > GRID)]


@parametrize_rules(lambda rule: rule.continuity is Continuity.CONTINUOUS)
def test_result_is_nan_exactly_outside_domain(op_type):
    is_nan = np.isnan(evaluate_op(op_type, GRID))
    np.testing.assert_array_equal(GRID[~is_nan], select_domain(RULES[op_type]))


@parametrize_rules(lambda rule: rule.propagates_nan)
def test_nan_propagates(op_type):
    assert np.isnan(evaluate_op(op_type, np.array([np.nan]))).all()


@parametrize_rules(lambda rule: rule.inverse)
def test_inverse_has_stated_direction_and_range(op_type):
    rule = RULES[op_type]
    arguments = select_domain(rule)
    results = evaluate_op(op_type, arguments)
    assert (np.sign(np.diff(results)) == rule.inverse.direction).all()
    assert evaluate_function(rule.inverse.function, results) == pytest.approx(arguments, abs=1e-9)
    ends = evaluate_op(op_type, np.array(rule.domain, float))[:: rule.inverse.direction]
    assert ends == pytest.approx([rule.inverse.lower, rule.inverse.upper])


@parametrize_rules(lambda rule: rule.exponent is not None)
def test_exponent_gives_magnitude(op_type):
    expected = np.abs(GRID) ** RULES[op_type].exponent
    assert np.abs(evaluate_op(op_type, GRID)) == pytest.approx(expected)


@parametrize_rules(lambda rule: rule.preserves_sign)
def test_sign_is_preserved(op_type):
    np.testing.assert_array_equal(np.sign(evaluate_op(op_type, GRID)), np.sign(GRID))


@parametrize_rules(lambda rule: rule.is_meromorphic)
def test_meromorphic_function_has_no_branch_point_or_kink(op_type):
    assert RULES[op_type].domain == REALS
    left, middle, right = (evaluate_op(op_type, np.arange(-1.0, 2) + h) for h in (-1e-5, 0, 1e-5))
    is_regular = np.isfinite(middle)
    assert (right - middle)[is_regular] == pytest.approx((middle - left)[is_regular], abs=1e-7)


@parametrize_rules(lambda rule: rule.is_countable_to_one)
def test_countable_to_one_function_has_no_plateau(op_type):
    results = evaluate_op(op_type, GRID)
    assert (np.diff(results[np.isfinite(results)]) != 0).all()


@parametrize_rules(lambda rule: rule.continuity is not Continuity.UNKNOWN)
def test_continuity_matches_differences(op_type):
    results = evaluate_op(op_type, GRID).astype(float)
    is_flat = np.mean(np.diff(results) == 0) > 0.9
    assert is_flat == (RULES[op_type].continuity is Continuity.PIECEWISE_CONSTANT)


@parametrize_rules(lambda rule: rule.inverse or rule.bound_result or rule.is_nondecreasing)
def test_interval_contains_results(op_type):
    lower, upper = np.sort(np.random.default_rng(0).uniform(-3, 3, (2, 50)), axis=0)
    graph, result, (x,) = build_graph(Elemwise(SCALAR_OPS[op_type]), x=50)
    low, high = IntervalEvaluator(graph, {x: (lower, upper)}).get_interval(result)
    for values in np.linspace(lower, upper, 20):
        results = evaluate_op(op_type, values)
        assert not ((results < low) | (results > high)).any()


def test_unregistered_operation_has_no_property():
    assert get_rule(pt.unique(pt.dvector()).owner) == OpRule()


def list_subclasses(base):
    return {base}.union(*map(list_subclasses, base.__subclasses__()))


def test_every_scalar_operation_has_continuity_or_is_listed_as_unknown():
    """`cliffs` reports any operation with no rule. The last two arise only in gradients."""
    op_types = {x for x in list_subclasses(ps.ScalarOp) if x.__module__.startswith("pytensor.")}
    concrete = {x for x in op_types if not x.__subclasses__() or x in SCALAR_OPS}
    unknown = {x.__name__ for x in concrete if not any(base in RULES for base in x.__mro__)}
    assert unknown == {"Complex", "Composite", "Grad2F1Loop", "MulWithoutZeros"}
    rules = [rule for rule in map(RULES.get, op_types) if isinstance(rule, OpRule)]
    assert Continuity.UNKNOWN not in {rule.continuity for rule in rules}


@pytest.mark.parametrize("function", [pt.mod, pt.arctan2])
@pytest.mark.parametrize("second", [-0.7, 1.3])
def test_branch_changes_at_every_jump(function, second):
    def identify_branch(x):
        node = function(x, second).owner
        return get_rule(node).identify_branch(*node.inputs)

    is_jump = np.abs(np.diff(evaluate_function(lambda x: function(x, second), GRID))) > 0.1
    is_changed = np.diff(evaluate_function(identify_branch, GRID)) != 0
    assert is_changed[is_jump].all()
    assert is_jump.any() == (function is pt.mod or second < 0)
