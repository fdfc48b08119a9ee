from functools import partial

import numpy as np
import pandas as pd
import pytest

from affectbench.statistics import estimates, p_value
from affectbench.tracks import all_tracks
from affectbench_toolkit.audit import guesses
from affectbench_toolkit.audit.gap import blend, smallest_gap
from affectbench_toolkit.audit.parts import load

ITEMS, GROUPS = 600, 40


@pytest.fixture(scope="module")
def entry(tmp_path_factory):
    """Makes entries that are wholly right on some utterances and wholly wrong on the rest."""
    folder = tmp_path_factory.mktemp("labels")
    rows = {
        "id": range(ITEMS),
        "emotion": "sad",
        "sentiment": -1,
        "group": np.arange(ITEMS) % GROUPS,
    }
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    labels = load(all_tracks()["emotiontalk-recognition"], folder)
    right = guesses.truth(labels)
    wrong = right.assign(emotion7="happy", emotion4="happy", sentiment="positive")
    return partial(blend, guesses.scored(labels, right), [guesses.scored(labels, wrong)])


@pytest.mark.parametrize("units", [ITEMS, GROUPS])
def test_the_gap_is_the_textbook_one_for_two_proportions(entry, units):
    simulate = partial(entry, np.arange(ITEMS) % units, np.random.default_rng(0))
    score, gap = smallest_gap(simulate, 0.7)
    assert score == pytest.approx(0.7, abs=0.03)
    assert gap == pytest.approx(2.8 * (2 * 0.7 * 0.3 / units) ** 0.5, rel=0.15)


@pytest.mark.slow
def test_the_ranking_finds_that_gap_four_times_in_five(entry):
    simulate = partial(entry, np.arange(ITEMS), np.random.default_rng(0))
    _, gap = smallest_gap(simulate, 0.7)
    entries = [simulate(0.7 + side * gap) for _ in range(300) for side in (-0.5, 0.5)]
    found = [of["rec_acc"] for of in estimates(entries, 200, keys={"rec_acc"})]
    power = np.mean([p_value(a, b) <= 0.05 for a, b in zip(found[::2], found[1::2], strict=True)])
    assert 0.72 < power < 0.88
