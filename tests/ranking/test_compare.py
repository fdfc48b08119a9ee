import numpy as np
import pandas as pd
import pytest
from scipy import stats

import affectbench

pytestmark = pytest.mark.filterwarnings("ignore:The labels lack a class")
TRACK = "emotiontalk-recognition"


@pytest.fixture
def paths(contest):
    return [contest.team(name, range(n)) for name, n in {"a": 60, "b": 90, "c": 55}.items()]


def test_paths_and_frames_give_the_tables_of_rank(contest, paths):
    contest.rank(*paths[1:], "--baseline", paths[0])
    frames = {path.name: pd.read_csv(path / "emotiontalk_pred.csv") for path in paths}
    labels = pd.read_csv(contest.reference / TRACK / "labels.csv")
    for runs, reference in [(paths, contest.reference), (frames, labels)]:
        for name, pairs in {"ranking.csv": False, "comparisons.csv": True}.items():
            options = {"track": TRACK, "baseline": "a", "pairs": pairs, "resamples": 1000}
            table = affectbench.compare(runs, reference, **options)
            expected = pd.read_csv(contest.output / name).rename(columns={"team": "run"})
            found = table[list(expected)].astype(expected.dtypes)
            pd.testing.assert_frame_equal(found, expected, rtol=1e-5, atol=1e-12)


def test_each_run_is_tested_against_the_best_or_the_baseline(contest, paths):
    loaded = affectbench.load(contest.reference)
    table = affectbench.compare(paths, loaded)
    assert list(table["run"]) == ["b", "a", "c"] and set(table["other"]) == {"b"}
    assert list(table["difference"]) == pytest.approx([0, -0.3, -0.35])
    assert list(table["p"].isna()) == [True, False, False]
    table = affectbench.compare(paths, loaded, baseline="c", by="rec_acc_emotion7").set_index("run")
    assert set(table["key"]) == {"rec_acc_emotion7"} and table.at["c", "rank"] is pd.NA
    assert table.at["a", "difference"] == pytest.approx(0.05)


def test_for_a_mean_error_the_test_is_the_paired_t_test(tmp_path):
    (track := tmp_path / "valence.yaml").write_text(
        "id: [clip]\ntargets: {v: {type: number}}\n"
        "scores: {error: {metric: mae, target: v}, rho: {metric: spearman, target: v}}"
    )
    rng = np.random.default_rng(0)
    truth = pd.DataFrame({"clip": range(400), "v": rng.normal(size=400)})
    errors = rng.uniform(0, 1.1, 400), rng.uniform(0, 1, 400)
    runs = [truth.assign(v=truth["v"] + error) for error in errors]
    table = affectbench.compare(runs, truth, track=track)
    assert list(table["run"]) == ["run 2", "run 1"]
    assert table.at[1, "p"] == pytest.approx(stats.ttest_rel(*errors).pvalue, rel=0.3)
    ranks = affectbench.compare(runs, truth, track=track, by="rho", resamples=100)
    expected = [stats.spearmanr(truth["v"], run["v"]).statistic for run in runs]
    assert list(ranks["score"]) == pytest.approx(sorted(expected, reverse=True))
    assert (ranks["low"] < ranks["score"]).all() and ranks["p"].notna().any()


def test_a_run_without_an_optional_score_is_left_out_with_a_warning(contest, paths):
    labels = pd.read_csv(contest.reference / TRACK / "labels.csv").assign(text_emotion="sad")
    plain = pd.read_csv(paths[0] / "emotiontalk_pred.csv")
    runs = {"plain": plain, "text": plain.assign(text_emotion7="sad")}
    table = affectbench.compare(runs, labels, track=TRACK, by="rec_acc_text_emotion7")
    assert list(table["run"]) == ["text"] and table.attrs["warnings"][0].endswith(": plain.")
    with pytest.raises(ValueError, match="No entry has"):
        affectbench.compare([plain], labels, track=TRACK, by="rec_acc_text_emotion7")


def test_mistakes_name_their_cause(contest, paths):
    short = pd.read_csv(paths[0] / "emotiontalk_pred.csv")[1:]
    with pytest.raises(affectbench.Rejected, match="the run 'short'"):
        affectbench.compare({"a": paths[0], "short": short}, contest.reference)
    for runs, options, cause in [
        ([], {}, "at least one"),
        ([paths[0], paths[0]], {}, "each name once"),
        (paths, {"baseline": "x"}, "a, b, c"),
        (paths, {"by": "rec_ac"}, "Did you mean"),
    ]:
        with pytest.raises(ValueError, match=cause):
            affectbench.compare(runs, contest.reference, **options)
    with pytest.raises(TypeError, match="as a list"):
        affectbench.compare(str(paths[0]), contest.reference)
