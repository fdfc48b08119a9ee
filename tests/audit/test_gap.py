import numpy as np
import pandas as pd
import pytest

from affectbench.declarations.catalogue import built_in
from affectbench.reference import load_reference
from affectbench.stats.estimates import estimates, p_value
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.scorer import Entry
from affectbench_toolkit.analysis.audit.trials.gap import smallest_gap
from affectbench_toolkit.synthetic.demo import demo_labels

ITEMS, GROUPS = 600, 40


@pytest.fixture
def entry():
    """Makes entries that are wholly right on some utterances and wholly wrong on the rest."""
    rows = {"id": range(ITEMS), "dialogue": np.arange(ITEMS) % GROUPS}
    labels = pd.DataFrame(rows).assign(emotion="joy", sentiment="positive")
    reference, rng = load_reference(built_in("meld"), labels), np.random.default_rng(0)
    right = entries.perfect(reference)
    wrong = right.assign(emotion=right["emotion"].where(np.zeros(ITEMS, bool), "fear"))
    sides = Entry.of(reference, right), Entry.of(reference, wrong)
    return lambda units, skill: Entry.blend(*sides, np.arange(ITEMS) % units, skill, rng)


@pytest.mark.parametrize("units", [ITEMS, GROUPS])
def test_the_gap_is_the_textbook_one_for_two_proportions(entry, units):
    score, gap = smallest_gap([entry(units, 0.7) for _ in range(20)], "meld_acc")
    assert score == pytest.approx(0.7, abs=0.03)
    assert gap == pytest.approx(2.8 * (2 * 0.7 * 0.3 / units) ** 0.5, rel=0.15)


@pytest.mark.slow
def test_the_ranking_finds_that_gap_four_times_in_five(entry):
    _, gap = smallest_gap([entry(ITEMS, 0.7) for _ in range(20)], "meld_acc")
    paired = [entry(ITEMS, 0.7 + side * gap) for _ in range(300) for side in (-0.5, 0.5)]
    found = [of["meld_acc"] for of in estimates([e.statistics(["meld_acc"]) for e in paired], 200)]
    power = np.mean([p_value(a, b) <= 0.05 for a, b in zip(found[::2], found[1::2], strict=True)])
    assert 0.72 < power < 0.88


def test_a_blend_of_texts_scores_as_its_texts_do():
    track, rng = built_in("megc-vqa"), np.random.default_rng(0)
    reference = load_reference(track, demo_labels(track))
    best = entries.perfect(reference)
    sides = (Entry.of(reference, rows) for rows in (best, entries.prior(reference, best, rng)))
    blended = Entry.blend(*sides, reference.groups, 0.5, rng)
    anew = Entry.of(reference, blended.predictions).scores(["vqa_score"])
    assert blended.scores(["vqa_score"]) == pytest.approx(anew) and 0.4 < anew["vqa_score"] < 0.9
