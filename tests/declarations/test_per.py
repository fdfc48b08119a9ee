"""Which values of `per` count in its mean, and in what order targets and values are averaged."""

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench.stats.estimates import estimates, p_value
from affectbench.stats.statistics import bootstrap
from affectbench.stats.tally import counter

NUMBERS = "id: [id]\ntargets: {v: {type: number}}\n"
LABELS = "id,user,v\na,p,0\nb,p,1\nc,q,0\nd,q,1\ne,r,1\nf,r,1\ng,s,0\n"


@pytest.mark.parametrize("group", ["id", "user"])
@pytest.mark.parametrize("metric", ["pearson", "spearman", "quadratic_kappa", "auc"])
def test_a_constant_truth_is_left_out_and_a_constant_prediction_is_not(bench, metric, group):
    scores = f"group: {group}\nscores: {{s: {{metric: {metric}, per: user}}}}"
    result = bench.declare(NUMBERS + scores, LABELS, LABELS).result()
    assert result.scores["s"] == pytest.approx(1)
    statistics = result.tracks["own"].statistics
    [perfect] = estimates([statistics])
    assert perfect["s"].interval() == pytest.approx((1, 1))
    assert "leaves out those with true values that are all equal" in statistics.declared[0].about
    flat = bench.put("own_pred.csv", LABELS.replace("d,q,1", "d,q,0")).scores()["s"]
    assert flat == pytest.approx(0.75 if metric == "auc" else 0.5)
    # Entries that differ only where nothing counts are the same to the paired test.
    other = bench.put("own_pred.csv", LABELS.replace("e,r,1", "e,r,0")).result()
    one, two = estimates([statistics, other.tracks["own"].statistics])
    np.testing.assert_allclose(one["s"].replicates, two["s"].replicates)
    assert p_value(one["s"], two["s"]) == 1


def test_with_every_value_left_out_the_score_is_0(bench):
    scores = "scores: {s: {metric: pearson, per: id}}"
    assert bench.declare(NUMBERS + scores, LABELS, LABELS).scores()["s"] == 0


@pytest.mark.parametrize("protocol", ["corrected", "strs-2024"])
def test_recall_leaves_out_a_recording_without_events_but_none_without_predictions(bench, protocol):
    bench.declare(
        """
        kind: intervals
        id: [video]
        targets: {kind: {type: class, classes: [laugh]}}
        scores:
          f1: {metric: spotting_f1, per: video}
          recall: {metric: spotting_recall, per: video}
          named: {metric: analysis_f1, per: video}
        """,
        "video,onset,offset,kind\na,1,9,laugh\nb,1,9,laugh\nc,,,",
        "video,onset,offset,kind\na,1,9,laugh",
        **({"protocol": protocol} if protocol == "strs-2024" else {}),
    )
    scores = bench.scores()
    assert (scores["f1"], scores["recall"]) == pytest.approx((1 / 3, 0.5))
    assert protocol == "strs-2024" or scores["named"] == 0.5


@pytest.mark.parametrize("most_sums", [counter._MOST_SUMS, 0], ids=["summed", "recomputed"])
@pytest.mark.parametrize("metric", ["pearson", "spearman"])
@pytest.mark.parametrize("group", ["id", "language"])
def test_the_mean_over_languages_is_that_of_their_columns(
    bench, monkeypatch, most_sums, metric, group
):
    monkeypatch.setattr(counter, "_MOST_SUMS", most_sums)
    rng, languages = np.random.default_rng(0), ["de", "en", "zh"]
    truth, entry = (
        pd.DataFrame(rng.random((36, 2)), columns=["joy", "fear"]).assign(id=range(36))
        for _ in range(2)
    )
    truth["language"] = np.repeat(languages, 12)
    truth.loc[truth["language"] == "de", "joy"] = np.nan
    truth.loc[truth["language"] == "zh", "fear"] = 0
    declaration = f"""
        id: [id]
        group: {group}
        breakdown: language
        targets: {{joy: {{type: number, ignore: [""]}}, fear: {{type: number}}}}
        scores: {{r: {{metric: {metric}, target: [joy, fear], per: language}}}}
        """
    result = bench.declare(declaration, truth, entry).result()

    def of(language, target):
        return truth[target][truth["language"] == language].corr(entry[target], metric)

    wanted = [of("de", "fear"), (of("en", "joy") + of("en", "fear")) / 2, of("zh", "joy")]
    assert [result.scores[f"r_{name}"] for name in languages] == pytest.approx(wanted)
    assert result.scores["r"] == pytest.approx(np.mean(wanted))
    quick = affectbench.score(bench.entry, bench.reference, intervals=False)
    assert quick.scores == pytest.approx(result.scores)
    statistics = result.tracks["own"].statistics
    [drawn], weights = bootstrap([statistics], 20, 1), next(statistics.draws(20, 1))
    columns = np.nan_to_num([drawn[f"r_{name}"] for name in languages]).T
    means = columns.mean(1) if group == "id" else (columns * weights).sum(1) / 3
    assert drawn["r"] == pytest.approx(means)
