import pytest

import hard_edges as he
from hard_edges.checks import CheckFailed


def test_must_fail_rejects_missing_exception_and_wrong_message():
    with pytest.raises(CheckFailed, match="did not"), he.checks.must_fail():
        pass
    with pytest.raises(CheckFailed, match="containing 'R-hat'"), he.checks.must_fail("R-hat"):
        raise CheckFailed("divergences")
