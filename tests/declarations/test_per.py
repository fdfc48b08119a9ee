"""Which values of `per` count in its mean, and in what order targets and values are averaged."""

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench.stats.estimates import estimates, p_value
from affectbench.stats.statistics import bootstrap
from affectbench.stats.tally import counter
from affectbench_toolkit.analysis.diagnostics import groups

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


def test_the_diagnostics_call_no_group_the_worst_for_its_constant_truth(bench):
    scores = "group: user\nscores: {s: {metric: auc}}"
    scored = bench.declare(NUMBERS + scores, LABELS, LABELS).result().tracks["own"]
    assert groups.diagnose(scored)["rows"] == [["p", 2, 1], ["q", 2, 1]]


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


def test_a_part_of_tied_votes_has_no_score_of_classes(bench):
    declaration = """
    id: [id]
    breakdown: user
    targets: {votes: {type: distribution, classes: [up, down]}}
    scores: {f1: {metric: micro_f1, per: user}, brier: {metric: brier}}
    """
    rows = "id,user,up,down\na,p,1,0\nb,q,0.5,0.5\n"
    scores = bench.declare(declaration, rows, rows).scores()
    assert scores == {"overall": 1, "f1": 1, "f1_p": 1, "brier": 0, "brier_p": 0, "brier_q": 0}


def test_a_part_that_lacks_the_chosen_columns_has_no_score(bench):
    declaration = """
    id: [id]
    breakdown: user
    targets: {felt: {type: labels, columns: [joy, fear], ignore: [""]}}
    scores: {f1: {metric: micro_f1, per: user, classes: [fear]}}
    """
    rows = "id,user,joy,fear\na,p,1,1\nb,q,1,"
    assert bench.declare(declaration, rows, rows + "0").scores() == {
        **{"overall": 1, "f1": 1, "f1_p": 1}
    }
