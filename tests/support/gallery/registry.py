"""Decorators that register a function `build_<id>_model(rng)` under `<id>`.

The function is called inside a `pm.Model` context, with a generator for its simulated data. It
may return a model to use instead, such as the result of `pm.observe`.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pymc as pm


class SolvableCase(NamedTuple):
    build_model: Callable[[], pm.Model]
    get_reference: Callable | None  # returns the known posterior, for `he.checks.agree`
    module_name: str


class RefusedCase(NamedTuple):
    build_model: Callable[[], pm.Model]
    kind: str


class SmoothCase(NamedTuple):
    build_model: Callable[[], pm.Model]


SOLVABLE: dict[str, SolvableCase] = {}
REFUSED: dict[str, RefusedCase] = {}
SMOOTH: dict[str, SmoothCase] = {}


def build_seeded_model(builder, seed=0):
    with pm.Model() as model:
        result = builder(np.random.default_rng(seed))
    return result if isinstance(result, pm.Model) else model


def select_solvable_ids(modules):
    module_names = {module.__name__ for module in modules}
    return [case_id for case_id, case in SOLVABLE.items() if case.module_name in module_names]


def get_case_id(builder):
    return builder.__name__.removeprefix("build_").removesuffix("_model")


def register_solvable(*, seed=0, reference=None):
    def register(builder):
        build_model = partial(build_seeded_model, builder, seed)
        SOLVABLE[get_case_id(builder)] = SolvableCase(build_model, reference, builder.__module__)
        return builder

    return register


def register_refused(kind, *, seed=0):
    def register(builder):
        build_model = partial(build_seeded_model, builder, seed)
        REFUSED[get_case_id(builder)] = RefusedCase(build_model, kind)
        return builder

    return register


def register_smooth(builder):
    SMOOTH[get_case_id(builder)] = SmoothCase(partial(build_seeded_model, builder, seed=10))
    return builder
