"""Print each benchmark's ratio beside its target, as a Markdown table."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from scipy.stats import gmean

from . import cases, geometry, refits, solver, workloads
from .measuring import MissingDependencyError

GRADIENT_FREE = "the better of `Slice` and `DEMetropolisZ`"


class Benchmark(NamedTuple):
    workload: str
    baseline: str
    measure_ratio: Callable[[], float]
    minimum: float | None = None
    maximum: float | None = None

    def format_target(self):
        if self.minimum is not None:
            return f"at least {self.minimum}"
        return "" if self.maximum is None else f"at most {self.maximum}"

    def meets_target(self, ratio):
        return (self.minimum is None or ratio >= self.minimum) and (
            self.maximum is None or ratio <= self.maximum
        )


def create_scaling_benchmarks(large_models):
    return [
        Benchmark(
            f"solver: {resource} of `solve` and a gradient, {name}",
            "a tenth of that size",
            partial(solver.measure_solve_scaling, builder, size, resource),
            maximum=15,
        )
        for name, (builder, size) in large_models.items()
        for resource in ("time", "memory")
    ]


# End-to-end rows, which count solving and compiling, precede the sampling-only ones.
SECTIONS = {
    "window": [
        Benchmark(
            "time of 1e6 exact draws of one axis, set-up included",
            "`rng.random` of that shape",
            workloads.compare_exact_draws_with_uniforms,
            maximum=10,
        ),
        Benchmark(
            "time of the PyMC window at N = 1e6",
            "the same at N = 10",
            workloads.measure_window_time_scaling,
            maximum=1.5,
        ),
        Benchmark(
            "exact draws a second of the published window",
            "effective draws a second from CmdStan",
            workloads.compare_exact_draws_with_cmdstan,
            minimum=100,
        ),
    ],
    "paths": [
        Benchmark(
            "time of 1e5 bridge paths on 101 points",
            "`rng.standard_normal` of that shape",
            workloads.compare_bridge_paths_with_normals,
            maximum=2,
        ),
        *[
            Benchmark(
                f"{resource} of `{class_name}` on 1e4 points",
                "the same on 1e3",
                partial(measure_scaling, class_name),
                maximum=20,
            )
            for class_name in ("Bridge", "Gates")
            for resource, measure_scaling in [
                ("time", workloads.measure_path_time_scaling),
                ("memory", workloads.measure_path_memory_scaling),
            ]
        ],
        Benchmark(
            "effective draws a second of the PyMC spline at tolerance 0.05",
            "whole-path rejection in NumPy",
            workloads.compare_spline_with_rejection,
            minimum=500,
        ),
    ],
    "gallery": [
        Benchmark(
            "solver: effective draws a second, solving and compiling counted, geometric mean",
            f"{GRADIENT_FREE}, compiling counted",
            partial(solver.aggregate_gallery_ratios, "end_to_end_speedup", gmean),
        ),
        Benchmark(
            "solver: time of `solve`, worst model",
            "compiling the plain model",
            partial(solver.aggregate_gallery_ratios, "solve_time", max),
            maximum=2,
        ),
        Benchmark(
            "solver: effective draws a second, sampling only, geometric mean",
            GRADIENT_FREE,
            partial(solver.aggregate_gallery_ratios, "sampling_speedup", gmean),
            minimum=50,
        ),
        Benchmark(
            "solver: effective draws a second, sampling only, worst model",
            GRADIENT_FREE,
            partial(solver.aggregate_gallery_ratios, "sampling_speedup", min),
            minimum=10,
        ),
        Benchmark(
            "solver: effective draws a second, sampling only, geometric mean",
            "NUTS on the plain model",
            partial(solver.aggregate_gallery_ratios, "speedup_over_nuts", gmean),
        ),
        Benchmark(
            "solver: time of a gradient, worst model",
            "the plain model's",
            partial(solver.aggregate_gallery_ratios, "gradient_time", max),
            maximum=3,
        ),
    ],
    "manual": [
        Benchmark(
            f"solver: effective draws a second, sampling only, {name}",
            "the manual reparameterisation",
            partial(solver.compare_with_manual_model, name),
            minimum=0.5,
        )
        for name in solver.MANUAL_MODELS
    ],
    "scaling": [
        *create_scaling_benchmarks(solver.LARGE_MODELS),
        *[
            Benchmark(
                f"solver: time of a gradient, {name}",
                "the plain model's",
                partial(solver.measure_large_gradient_ratio, name),
                maximum=3,
            )
            for name in solver.LARGE_MODELS
        ],
    ],
    "refits": [
        Benchmark(
            "`he.sample`: effective draws a second of a refit, everything counted, geometric mean",
            "emcee",
            partial(refits.aggregate_refit_ratios, gmean),
            minimum=2,
        ),
        Benchmark(
            "`he.sample`: effective draws a second of a refit, everything counted, worst model",
            "emcee",
            partial(refits.aggregate_refit_ratios, min),
        ),
        Benchmark(
            "`he.sample`: time of a first fit, worst model",
            "`pm.sample` on the plain model",
            partial(refits.aggregate_first_fit_ratios, max),
            maximum=2,
        ),
    ],
    "cases": [
        *[
            Benchmark(
                f"solver: effective draws a second, sampling only, discrete variables, {name}",
                "`pm.sample` on the plain model",
                partial(cases.aggregate_discrete_speedups, aggregate),
                minimum=minimum,
            )
            for name, aggregate, minimum in [("geometric mean", gmean, 20), ("worst model", min, 1)]
        ],
        *[
            Benchmark(
                f"solver: effective draws a second, sampling only, a change point among {count:,}",
                "pymc-extras' `marginalize`",
                partial(cases.compare_with_marginalize, count),
                minimum=minimum,
            )
            for count, minimum in [(100, 5), (1000, 100)]
        ],
        *[
            Benchmark(
                f"solver: effective draws a second, sampling only, {name}",
                "the manual null-space model",
                partial(cases.compare_with_null_space_model, name),
                minimum=0.5,
            )
            for name in cases.NULL_SPACE_MODELS
        ],
        *create_scaling_benchmarks(cases.LARGE_MODELS),
        Benchmark(
            "solver: time of `solve`, worst smooth model",
            "compiling that model",
            cases.measure_worst_smooth_solve_ratio,
            maximum=1,
        ),
    ],
    "geometry": [
        *[
            Benchmark(
                f"solver: effective draws a second, sampling only, {name} on a polytope "
                f"of {dimension} dimensions",
                "the best of hopsy's proposals, after its rounding",
                partial(geometry.compare_with_hopsy, dimension, has_data=has_data),
                minimum=minimum,
            )
            for name, has_data, dimension, minimum in [
                ("a regression", True, 24, 2),
                ("a regression", True, 60, 2),
                ("a uniform density", False, 60, 0.1),
            ]
        ],
        Benchmark(
            "solver: time of `solve`, 100 scalar variables with a cliff each",
            "10 such variables",
            geometry.measure_scalar_scaling,
            maximum=15,
        ),
        Benchmark(
            "solver: time to refuse 1e6 linear inequalities on 30 numbers",
            "building its log density in the solver's graph",
            geometry.measure_refusal_ratio,
            maximum=3,
        ),
    ],
    "chapters": [
        Benchmark(
            f"time of chapter {int(path.name[:2])}",
            "a notebook that fits one normal mean",
            partial(workloads.compare_chapter_with_minimal_notebook, path),
            maximum=6,
        )
        for path in sorted(workloads.NOTEBOOK_DIRECTORY.glob("[0-9]*.ipynb"))
    ],
}


def select_benchmarks(selector):
    """Return the section named `selector`, or else the benchmarks whose workload contains it."""
    if selector in SECTIONS:
        return SECTIONS[selector]
    return [row for section in SECTIONS.values() for row in section if selector in row.workload]


def run_benchmark(benchmark):
    """Return the table cell for the benchmark's ratio."""
    try:
        ratio = benchmark.measure_ratio()
    except MissingDependencyError as error:
        return f"skipped: {error}"
    suffix = "" if benchmark.meets_target(ratio) else " (missed)"
    return f"{ratio:,.{2 if ratio < 1 else 1 if ratio < 100 else 0}f}{suffix}"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "selectors",
        nargs="*",
        metavar="selector",
        help=f"a section ({', '.join(SECTIONS)}), or text in a row's first column; default: all",
    )
    selected = set()
    for selector in parser.parse_args().selectors or SECTIONS:
        if not (matches := select_benchmarks(selector)):
            parser.error(f"{selector!r} matches no row and no section ({', '.join(SECTIONS)})")
        selected.update(matches)
    print("| Work | Against | Target | Ratio |\n|---|---|---|---|")
    for section in SECTIONS.values():
        for row in filter(selected.__contains__, section):
            cells = row.workload, row.baseline, row.format_target(), run_benchmark(row)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
