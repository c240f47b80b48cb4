"""Arguments for each of PyMC's distributions, built from free parameters with valid priors."""

import inspect
from functools import partial

import numpy as np
import pymc as pm

SIZE = 3
ADJACENCY = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
ABSTRACT_CLASSES = {"Continuous", "Discrete", "Distribution", "SymbolicRandomVariable"}
WRAPPERS = {"Censored", "Truncated"}


def list_distribution_names():
    classes = {value for value in vars(pm.distributions).values() if inspect.isclass(value)}
    return sorted({cls.__name__ for cls in classes} - ABSTRACT_CLASSES - WRAPPERS)


def add_real(name, shape=()):
    return pm.Normal(name, 0.2, 0.5, shape=shape)


def add_positive(name, shape=()):
    return pm.LogNormal(name, 0.5, 0.3, shape=shape)


def add_probability(name):
    return pm.Beta(name, 4, 5)


def add_weights(name):
    return pm.Dirichlet(name, np.full(SIZE, 4.0))


def add_cutpoints(name):
    return pm.Normal(name, [-1, 0, 1], 0.3, transform=pm.distributions.transforms.ordered)


def add_covariance(name):
    return add_positive(name) * (np.eye(SIZE) + 0.3 * ADJACENCY)


def add_cholesky_factor(name):
    return pm.LKJCholeskyCov(name, n=SIZE, eta=2, sd_dist=pm.Exponential.dist(1))[0]


def add_component(name, shape=()):
    return pm.Normal.dist(add_real(name, shape), 1)


def add_covariances(name):
    return [add_covariance(name), np.eye(2)]


def add_diffusion_parameters(name):
    return [add_real(f"{name}_drift"), add_positive(f"{name}_scale")]


def build_initial_state(_name, size=()):
    return pm.MvNormal.dist(np.zeros(size), np.eye(size)) if size else pm.Normal.dist()


def build_shifted_normal(location, size):
    return location + pm.Normal.dist(size=size)


def build_sde(_name):
    return lambda x, drift, scale: (drift * x, scale)


add_vector = partial(add_real, shape=SIZE)
add_positive_vector = partial(add_positive, shape=SIZE)
LOCATION_SCALE = {"mu": add_real, "sigma": add_positive}
TWO_SHAPES = {"alpha": add_positive, "beta": add_positive}
COUNTS = {"mu": add_positive, "alpha": add_positive}
ORDINAL = {"eta": add_real, "cutpoints": add_cutpoints, "compute_p": False}
SERIES = {"init_dist": build_initial_state, "steps": 4}
VECTOR_SERIES = {"init_dist": partial(build_initial_state, size=SIZE), "steps": 4}
MULTIVARIATE = {"mu": add_vector, "chol": add_cholesky_factor}
INFLATED = {"psi": add_probability}

# A callable is called with a unique name, in the model's context.
UNIVARIATE = {
    "AsymmetricLaplace": {"kappa": add_positive, "mu": add_real, "b": add_positive},
    "Bernoulli": {"logit_p": add_real},
    "Beta": TWO_SHAPES,
    "BetaBinomial": {"n": 6, **TWO_SHAPES},
    "Binomial": {"n": 6, "p": add_probability},
    "Categorical": {"p": add_weights},
    "Cauchy": {"alpha": add_real, "beta": add_positive},
    "ChiSquared": {"nu": add_positive},
    "DensityDist": {"args": add_real, "logp": lambda _name: lambda x, mu: -((x - mu) ** 2)},
    "DiracDelta": {"c": 1},
    "DiscreteUniform": {"lower": 0, "upper": 6},
    "DiscreteWeibull": {"q": add_probability, "beta": add_positive},
    "ExGaussian": {**LOCATION_SCALE, "nu": add_positive},
    "Exponential": {"lam": add_positive},
    "Flat": {},
    "Gamma": TWO_SHAPES,
    "Geometric": {"p": add_probability},
    "Gumbel": {"mu": add_real, "beta": add_positive},
    "HalfCauchy": {"beta": add_positive},
    "HalfFlat": {},
    "HalfNormal": {"sigma": add_positive},
    "HalfStudentT": {"nu": add_positive, "sigma": add_positive},
    "HurdleGamma": INFLATED | TWO_SHAPES,
    "HurdleLogNormal": INFLATED | LOCATION_SCALE,
    "HurdleNegativeBinomial": INFLATED | COUNTS,
    "HurdlePoisson": INFLATED | {"mu": add_positive},
    "HyperGeometric": {"N": 12, "k": 5, "n": 6},
    "Interpolated": {"x_points": np.arange(4.0), "pdf_points": np.array([1.0, 3, 2, 1])},
    "InverseGamma": TWO_SHAPES,
    "Kumaraswamy": {"a": add_positive, "b": add_positive},
    "Laplace": {"mu": add_real, "b": add_positive},
    "LogNormal": LOCATION_SCALE,
    "Logistic": {"mu": add_real, "s": add_positive},
    "LogitNormal": LOCATION_SCALE,
    "Mixture": {"w": add_weights, "comp_dists": partial(add_component, shape=SIZE)},
    "Moyal": LOCATION_SCALE,
    "NegativeBinomial": COUNTS,
    "Normal": LOCATION_SCALE,
    "NormalMixture": {"w": add_weights, "mu": add_vector, "sigma": add_positive_vector},
    "OrderedLogistic": ORDINAL,
    "OrderedProbit": ORDINAL,
    "Pareto": {"alpha": add_positive, "m": 0.1},
    "Poisson": {"mu": add_positive},
    "PolyaGamma": {"h": 1.0, "z": 0.5},
    "Rice": {"nu": add_positive, "sigma": add_positive},
    "SkewNormal": {**LOCATION_SCALE, "alpha": add_real},
    "SkewStudentT": {**LOCATION_SCALE, "a": add_positive, "b": add_positive},
    "StudentT": {**LOCATION_SCALE, "nu": add_positive},
    "Triangular": {"lower": 0, "c": add_probability, "upper": 1},
    "TruncatedNormal": {**LOCATION_SCALE, "lower": 0, "upper": 2},
    "Uniform": {"lower": 0, "upper": lambda name: 1 + add_positive(name)},
    "VonMises": {"mu": add_real, "kappa": add_positive},
    "Wald": {"mu": add_positive, "lam": add_positive},
    "Weibull": TWO_SHAPES,
    "ZeroInflatedBinomial": INFLATED | {"n": 6, "p": add_probability},
    "ZeroInflatedNegativeBinomial": INFLATED | COUNTS,
    "ZeroInflatedPoisson": INFLATED | {"mu": add_positive},
    "CustomDist": {"args": add_real, "dist": lambda _name: build_shifted_normal},
}
OTHERS = {
    "AR": {"rho": partial(add_real, shape=2), "sigma": add_positive, **SERIES},
    "CAR": {"mu": add_vector, "W": ADJACENCY, "alpha": add_probability, "tau": add_positive},
    "Dirichlet": {"a": add_positive_vector},
    "DirichletMultinomial": {"n": 6, "a": add_positive_vector},
    "EulerMaruyama": {
        "dt": 0.1,
        "sde_fn": build_sde,
        "sde_pars": add_diffusion_parameters,
        **SERIES,
    },
    "GARCH11": {
        "omega": add_positive,
        "alpha_1": add_probability,
        "beta_1": add_probability,
        "initial_vol": 1.0,
        "steps": 4,
    },
    "GaussianRandomWalk": LOCATION_SCALE | SERIES,
    "ICAR": {"W": ADJACENCY, "sigma": add_positive},
    "KroneckerNormal": {"mu": np.zeros(2 * SIZE), "covs": add_covariances, "sigma": add_positive},
    "LKJCholeskyCov": {
        "n": SIZE,
        "eta": 2,
        "sd_dist": lambda _name: pm.Exponential.dist(1),
        "compute_corr": False,
    },
    "LKJCorr": {"n": SIZE, "eta": 2},
    "MatrixNormal": {"mu": np.zeros((SIZE, 2)), "rowcov": add_covariance, "colcov": np.eye(2)},
    "Multinomial": {"n": 6, "p": add_weights},
    "MvGaussianRandomWalk": MULTIVARIATE | VECTOR_SERIES,
    "MvNormal": {"mu": add_vector, "cov": add_covariance},
    "MvStudentT": MULTIVARIATE | {"nu": add_positive},
    "MvStudentTRandomWalk": MULTIVARIATE | VECTOR_SERIES | {"nu": add_positive},
    "OrderedMultinomial": ORDINAL | {"n": 6},
    "RandomWalk": {"innovation_dist": add_component, **SERIES},
    "StickBreakingWeights": {"alpha": add_positive, "K": 2},
    "Wishart": {"nu": 5, "V": add_covariance},
    "ZeroSumNormal": {"sigma": add_positive, "shape": SIZE},
}


def build_arguments(name):
    """Return positional and keyword arguments. Call it in a model's context."""
    specification = (UNIVARIATE | OTHERS)[name]
    arguments = {key: x(f"p_{key}") if callable(x) else x for key, x in specification.items()}
    return [arguments.pop("args")] if "args" in arguments else [], arguments
