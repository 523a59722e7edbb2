"""The short form of `python -m tests.faults`."""

import pytest

from tests.faults import scenarios
from tests.faults.oracle import FAULTS

pytestmark = pytest.mark.faults

# What a run must have done for its silence to mean anything.
_PROOF = {"crowd": "hand edits", "kills": "mid-write", "full_disk": "refused", "read_only": "refused"}


@pytest.mark.parametrize("name", scenarios.SCENARIOS)
def test_nothing_is_lost_or_torn_and_search_agrees(name):
    if reason := scenarios.obstacle(name):
        pytest.skip(reason)
    figures = scenarios.run(name, scenarios.SCENARIOS[name].short, seed=1)
    assert figures["faults"] == {kind: [] for kind in FAULTS}
    assert figures["counts"].get(_PROOF.get(name, "operations"))
