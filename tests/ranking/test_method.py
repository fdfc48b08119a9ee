import runpy
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import affectbench
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench.stats.comparison import holm
from affectbench.stats.estimates import Estimate, p_value, t_tails


@given(st.floats(-40, 40), st.integers(1, 9) | st.integers(1, 2000))
def test_tails_are_students(t, freedom):
    assert t_tails(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), abs=1e-8)


@given(st.lists(st.floats(0, 1), max_size=6))
def test_holm_is_the_closed_bonferroni_test(p):
    subsets = [of for size in range(len(p)) for of in combinations(range(len(p)), size + 1)]
    closed = [
        max(min(1, len(of) * min(p[at] for at in of)) for of in subsets if one in of)
        for one in range(len(p))
    ]
    assert holm(np.array(p)) == pytest.approx(closed)


def mean_of(values):
    count = len(values)
    drawn = np.random.default_rng(0).integers(count, size=(20_000, count))
    influences = (values - values.mean()) / (count * (count - 1)) ** 0.5
    return Estimate(values.mean(), values[drawn].mean(axis=1), influences)


def test_for_a_mean_of_even_groups_the_method_is_the_paired_t_test():
    other = np.random.default_rng(1).normal(size=30)
    one = other + np.linspace(-0.8, 1.2, 30)
    expected = stats.ttest_rel(one, other)
    assert p_value(mean_of(one), mean_of(other)) == pytest.approx(expected.pvalue)
    assert mean_of(one - other).interval() == pytest.approx(
        expected.confidence_interval(), abs=0.01
    )


def test_a_few_groups_that_agree_prove_nothing():
    assert p_value(mean_of(np.ones(3)), mean_of(np.zeros(3))) == 0.25


def test_influences_are_those_of_leaving_each_group_out(checkout):
    entry = checkout / "starting_kit" / "examples" / "megc-str"
    result = affectbench.score(entry, checkout / "reference_data" / "development")
    statistics = result.tracks["megc-str"].statistics
    influences = statistics.influences()
    for rows in statistics.groups.datasets.values():
        without = []
        for row in rows:
            weights = np.ones(statistics.groups.count)
            weights[rows], weights[row] = len(rows) / (len(rows) - 1), 0
            blocks = {
                at: replace(block, values=block.values * weights[block.groups, None])
                for at, block in statistics.blocks.items()
            }
            without.append(replace(statistics, blocks=blocks).scores())
        for key, values in influences.items():
            variance = (len(rows) - 1) * np.var([scores[key] for scores in without])
            assert (values[rows] ** 2).sum() == pytest.approx(variance)


@pytest.mark.slow
@pytest.mark.parametrize("name", FIRST_SEVEN)
def test_intervals_and_tests_keep_their_levels_at_30_uneven_groups(checkout, name):
    script = runpy.run_path(str(checkout / "benchmarks" / "calibration.py"))
    rng = np.random.default_rng(0)
    pool = script["population"](built_in(name), 4, rng)
    cases = [script["equal_systems"](pool, skill, True, rng) for skill in script["SKILLS"]]
    rates = [script["simulate"](systems, 30, 200, rng, resamples=200) for systems in cases]
    covered, called_different, _, _ = np.mean(rates, axis=0)
    assert 90 <= covered <= 98
    assert 1 <= called_different <= 7
