"""The example entries' scores and intervals, as the first release computed them."""

import json
from pathlib import Path

import pytest

import affectbench

PINNED = json.loads(Path(__file__).with_name("scores.json").read_text())


@pytest.mark.parametrize("entry", PINNED)
def test_scores_and_intervals_have_not_moved(entry, checkout):
    result = affectbench.score(
        checkout / "starting_kit/examples" / entry, checkout / "reference_data/development"
    )
    for key, pinned in PINNED[entry].items():
        assert [result.scores[key], *result.intervals[key]] == pytest.approx(pinned, abs=1e-9), key
