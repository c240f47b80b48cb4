"""Numerical tolerances and size limits that can decide whether a model is solved.

A constant that only tunes one heuristic is defined in that heuristic's module.
"""

# Size limits, which the documentation states.
MAX_ELEMENTS = 10_000_000  # in one variable
MAX_COLUMNS, MAX_ENTRIES = 2_000, 20_000_000  # of a linear system's matrix
MAX_EQUALITY_ENTRIES = 4_000_000  # equalities that share numbers, times those numbers
MAX_TABLE_ENTRIES = 5_000_000  # cases times the elements that depend on them
MAX_CAP_WIDTH = 100_000  # values of a count that has no upper limit
MAX_JOINT_CASES = 1_024  # of a vector's elements that depend on each other
MAX_REGIONS, MAX_MODES = 16, 4  # each has its own copy of the density

MAX_OMITTED_MASS = 1e-10  # past the cap on an unbounded count

# Finite substitutes for infinity, whose gradient and products are NaN.
UNBOUNDED = 1e100
MATMUL_INFINITY = 1e150  # in an interval's matrix product; a result past UNBOUNDED is infinite
MOST_NEGATIVE = -1e300
MIN_FACTOR = 1e-30  # a smaller factor sets a bound too distant to matter
MAX_RELEVANT_GAP = 1e15  # a more distant bound carries no information about a variable's scale

# Relative rounding errors.
LEVEL_SET_RTOL = 1e-9  # two values of an expression that differ by more are distinct
BOUND_RTOL, PARAMETER_RTOL = 1e-12, 1e-15  # a violation must exceed both
ROW_DIGITS = 12  # rows that agree to this many digits are parallel
ZERO_ENTRY_RTOL = 1e-11  # of the largest entry in a row
HULL_RANK_RTOL, UPDATE_RANK_ATOL = 1e-12, 1e-13  # smaller singular values are zero
EQUALITY_RTOL = 1e-10  # equations that agree this closely are the same
OFFSET_RTOL = 1e-14  # a face this close to the origin passes through it

# In a linear program whose rows have unit length.
LP_ATOL = 1e-9
MIN_INRADIUS = 1e-4

# In log density.
MIN_PENALTY = 20.0  # a finite drop of this size stands for a constraint
MIN_JUMP = 0.01
