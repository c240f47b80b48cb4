import numpy as np
import pytest

import hard_edges as he


@pytest.fixture
def rng():
    return np.random.default_rng(he.seed())
