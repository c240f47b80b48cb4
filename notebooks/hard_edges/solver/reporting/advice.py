"""For each kind of obstacle, what it is and what to do about it."""

from ..result import CliffKind
from ..tolerances import MAX_COLUMNS, MAX_ENTRIES, MAX_EQUALITY_ENTRIES, MAX_MODES, MAX_REGIONS

FIELD_GUIDE_REFERENCE = 'The book\'s field guide shows how, under "When the solver refuses".'
ADVICE = {
    CliffKind.CONFLICT: (
        "No value of the parameters satisfies these together, or only a single one does. Correct "
        "the data, or widen the prior."
    ),
    CliffKind.EQUALITY: (
        "An equality leaves no volume to sample, and this one is not linear or provably monotone "
        "in any parameter. If you know a parameter's sign or range, state it in the prior. "
        "Otherwise solve it for one parameter, make that a Deterministic, and add -log of the "
        "absolute slope in that parameter as a Potential."
    ),
    CliffKind.DISJUNCTION: (
        f"This is a choice between regions, which are more than {MAX_REGIONS} or cannot all be "
        "solved. Use pm.sample_smc, or, if you can rule out all the regions but one, write that "
        "one as inequalities and solve again."
    ),
    CliffKind.PENALTY: (
        "A finite floor or penalty is a barrier that the gradient does not show. If the condition "
        "must hold, write -np.inf and solve again. If some data may break it, give them a "
        "component of their own in a mixture."
    ),
    CliffKind.JUMP: (
        "The density jumps here, and the gradient does not show it. If it is a change point, "
        "compare one parameter alone with the data, as in times < change, or give a rounded "
        "parameter a bounded prior. Otherwise use pm.Slice for these parameters."
    ),
    CliffKind.MIXTURE: (
        "This edge is inside a mixture, so a point beyond it may belong to another component, "
        "and it bounds nothing. Use pm.Slice. If every component has an edge, a Potential can put "
        "them in order and bound the one that has to hold the outermost point. Blurring the edge "
        "changes the posterior, so do that only if the data are really measured with error."
    ),
    CliffKind.BRANCH: (
        "This edge holds in only one branch of a switch on a parameter. If it should hold in "
        "both, move the test outside that switch. Otherwise use pm.sample_smc."
    ),
    CliffKind.DISCRETE: (
        "Its edge would stop PyMC's own samplers. Give it a narrower range, or write it as its "
        "lower limit plus a count, with the original prior on the total."
    ),
    CliffKind.UNSOLVED: (
        "This could not be turned into a bound on one parameter. If it comes down to a simple "
        "one, such as lag < t.min(), or if you know the sign of a parameter or a denominator, "
        "state that in a Potential and solve again. Otherwise make the constrained quantity a "
        "parameter, or use pm.Slice with initvals that satisfy it."
    ),
    CliffKind.EMPTY_INTERVAL: (
        "These bound one parameter, but leave it no room at some values of the others, which is "
        "an edge in turn. If a curve is nearly linear in its parameters across the posterior, "
        "write that approximation and solve again. Otherwise use pm.Slice, with initvals that "
        "satisfy them."
    ),
    CliffKind.MATRIX: (
        "This covariance matrix is not always positive definite near the posterior. Build it "
        "from a triangular factor, and pass that as chol=. pm.LKJCholeskyCov gives one; so does "
        "pm.LKJCorr, for correlations alone, and its eta=1 is uniform over the valid matrices."
    ),
    CliffKind.SIZE: (
        f"Linear inequalities may have {MAX_COLUMNS:,} numbers and {MAX_ENTRIES:,} entries in "
        f"their matrix, and linked equalities {MAX_EQUALITY_ENTRIES:,} entries. "
        "Make the constrained quantities the parameters."
    ),
    CliffKind.MODES: (
        "NUTS cannot cross between these modes, and would report one alone. At most "
        f"{MAX_MODES} can be summed, and none beside an unsummed discrete variable. If they are "
        "relabellings, state an order. If you can rule one out, say so in a prior or a bound. "
        "Otherwise use pm.sample_smc on this model."
    ),
    CliffKind.TIES: (
        "The density cannot be integrated at the bound that they share, for some values that the "
        "priors allow, so there is no posterior. If the data are rounded, use the likelihood for "
        "rounded data: the probability of each value's interval."
    ),
    CliffKind.NOT_FINITE: (
        "This term is not finite near the posterior, for a reason that is no bound. Look for an "
        "overflow, for 0 times -np.inf, and for tied data that leave no posterior."
    ),
    CliffKind.UNCONFIRMED: (
        "The density is not zero just outside the bound that was found, so that bound might cut "
        "off some of the posterior. Write the condition as a single switch with -np.inf."
    ),
    CliffKind.UNKNOWN: (
        "The solver cannot see inside this operation, so it cannot rule out an edge or a jump "
        "there, and leaves it as it is. If it has an edge, state that in a Potential and solve "
        "again. Check the fit for divergences."
    ),
}

# For a finding that `solve` leaves as it is.
NOTES = {
    CliffKind.DISCRETE: "It is left to PyMC's samplers for discrete variables.",
    CliffKind.MODES: (
        "They are too many to sum over, and are left to PyMC's scattered starts: check R-hat. If "
        "they are relabellings, state an order."
    ),
}
