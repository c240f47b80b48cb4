"""Time nutpie. The environment of pymc-extras imports this module, and lacks `hard_edges`."""

from functools import partial
from typing import NamedTuple

import nutpie

from .measuring import measure_seconds, run_timed_warm


class SamplerRun(NamedTuple):
    ess: float
    sampling_seconds: float  # on one core, tuning included
    compile_seconds: float

    @property
    def sampling_rate(self):
        return self.ess / self.sampling_seconds

    def compute_end_to_end_rate(self, solve_seconds=0):
        return self.ess / (solve_seconds + self.compile_seconds + self.sampling_seconds)


def run_seeded_nuts(model, compute_ess, seed, chain_count=4, **compile_options):
    """Return the draws and their `SamplerRun`.

    The time excludes conversion to ArviZ, as it does for PyMC's step methods.
    """
    compiled, compile_seconds = run_timed_warm(
        lambda: nutpie.compile_pymc_model(model, **compile_options)
    )
    sample = partial(
        nutpie.sample, compiled, chains=chain_count, cores=1, progress_bar=False, seed=seed
    )
    sample_raw = partial(sample, return_raw_trace=True)
    sampling_seconds = min(measure_seconds(sample_raw) for _ in range(2))
    idata = sample()
    return idata, SamplerRun(compute_ess(idata), sampling_seconds, compile_seconds)
