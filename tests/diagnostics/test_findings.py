import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix, f1_score

import affectbench
from affectbench.declarations.catalogue import built_in
from affectbench.metrics import ccc
from affectbench_toolkit.analysis import diagnostics
from affectbench_toolkit.analysis.diagnostics import classes, intervals, numbers, texts, traces
from affectbench_toolkit.showing.axis import Axis
from affectbench_toolkit.synthetic import demo
from declared_tracks import track_named
from workbench import Bench, jsonl

EVENTS = """dataset,subject,video,onset,offset,emotion
cas,1,a,10,19,negative
cas,1,a,50,59,positive
cas,1,a,90,99,surprise
cas,1,b,,,
cas,2,a,10,19,negative
"""
HEADER = "subject,video,onset,offset,emotion\n"
SPOTTED = HEADER + "".join(
    f"1,{row},positive\n" for row in ("a,11,20", "a,12,21", "a,55,64", "a,200,209", "b,1,5")
)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def example(checkout):
    def scored(name):
        entry = checkout / "starting_kit" / "examples" / name
        return affectbench.score(entry, checkout / "reference_data" / "development").tracks[name]

    return scored


def only(bench):
    (scored,) = bench.result().tracks.values()
    return scored


def test_each_event_and_prediction_has_its_outcome(bench):
    found = intervals.diagnose(only(bench.labels("megc-str", EVENTS).put("cas_pred.csv", SPOTTED)))
    video = found["recordings"][0]
    assert [mark.kind for mark in video.events] == ["found", "miss", "miss"]
    assert [mark.kind for mark in video.predictions] == ["hit", "alarm", "near", "alarm"]
    assert [mark.iou for mark in video.predictions] == pytest.approx([9 / 11, 0, 1 / 3, 0])
    (outcomes,) = found["outcomes"]
    assert outcomes["counts"] == {"found": 1, "hit": 1, "near": 1, "alarm": 3, "miss": 3}
    assert (outcomes["late"], outcomes["long"]) == (3, 1)
    assert found["matrix"].counts.tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("protocol", ["strict", "strs-2024"])
@pytest.mark.parametrize("entry", [SPOTTED, HEADER], ids=["some", "none"])
def test_outcomes_add_up_to_the_scorers_counts(bench, protocol, entry):
    bench.labels("megc-str", EVENTS, protocol=protocol).put("cas_pred.csv", entry)
    counts = intervals.diagnose(only(bench))["outcomes"][0]["counts"]
    ours = [counts["found"], counts["near"] + counts["alarm"], counts["miss"]]
    f1 = 2 * ours[0] / max(2 * ours[0] + ours[1] + ours[2], 1)
    assert f1 == pytest.approx(only(bench).scores["str_spotting_f1"])
    assert ours[0] + ours[2] == (4 if protocol == "strict" else 3 * (entry != HEADER))
    assert ("left out by" in diagnostics.page(bench.result())) == (protocol != "strict")


def test_a_flood_of_false_alarms_is_counted_but_thinned(bench, monkeypatch):
    monkeypatch.setattr(intervals, "MARKS", 300)
    flood = "".join(f"1,a,{n},{n},others\n" for n in range(1000, 3000))
    bench.labels("megc-str", EVENTS).put("cas_pred.csv", SPOTTED + flood)
    page = diagnostics.page(bench.result())
    assert "2,003 false" in page and 'rect class="hit"' in page
    assert page.count("<rect") < 120


def test_the_three_factors_multiply_to_the_ccc():
    rng = np.random.default_rng(0)
    truth = rng.normal(5, 20, 500)
    prediction = 0.4 * truth + rng.normal(12, 6, 500)
    split = numbers.split(truth, prediction)
    assert split["correlation"] == pytest.approx(stats.pearsonr(truth, prediction).statistic)
    product = split["correlation"] * split["scale_factor"] * split["bias_factor"]
    assert product == pytest.approx(ccc(truth, prediction))
    shifted, shrunk = (numbers.split(truth, p) for p in (truth + 7, truth / 2))
    assert (shifted["bias"], shifted["scale_factor"]) == pytest.approx((7, 1))
    assert (shrunk["scale"], shrunk["scale_factor"]) == pytest.approx((0.5, 0.8))


def test_each_lag_scores_as_the_shifted_entry_would():
    truth, prediction = np.random.default_rng(0).normal(0, 20, (2, 40))
    parts, known = np.split(prediction, [3, 25]), np.arange(40) % 7 > 0
    expected = [
        ccc(
            truth[known],
            np.concatenate([p.take(np.arange(len(p)) + lag, mode="clip") for p in parts])[known],
        )
        for lag in range(-5, 6)
    ]
    found = traces.ccc_by_lag(np.where(known, truth, np.nan), prediction, np.array([0, 3, 25]), 5)
    assert found == pytest.approx(expected)


def test_a_late_trace_has_a_positive_lag(bench):
    walk = pd.Series(np.random.default_rng(0).normal(0, 2, 400).cumsum())
    frames = pd.DataFrame({"Conversation_part": "p", "Central_Time": np.arange(400) / 10})
    truth = frames.assign(Arousal=walk, Valence=walk, Dominance=walk)
    entry = frames.assign(
        Arousal=walk.shift(12).bfill(), Valence=walk.shift(-5).ffill(), Dominance=3.3
    )
    bench.labels("msp-conversation", truth.to_csv()).put("traces.csv", entry.to_csv())
    found = traces.diagnose(only(bench))
    assert [lag["best"] for lag in found["lags"].values()] == pytest.approx([1.2, -0.5, 0])
    assert numbers.diagnose(only(bench))[2]["split"]["correlation"] == 0


def test_a_single_frame_can_be_drawn(bench):
    text = "Conversation_part,Central_Time,Arousal,Valence,Dominance\n<p>,0,1,2,3\n"
    bench.labels("msp-conversation", text).put("traces.csv", text)
    assert "<bdi>&lt;p&gt;</bdi>" in diagnostics.page(bench.result())


def test_recognition_matrices_give_the_accuracies(example):
    scored = example("emotiontalk-recognition")
    matrices = classes.confusions(scored)
    assert len(matrices) == 3
    for matrix in matrices:
        accuracy = matrix.counts.trace() / matrix.counts.sum()
        assert accuracy == pytest.approx(scored.scores[f"rec_acc_{matrix.title}"])
    sides = [rows["emotion7"].astype(str) for rows in (scored.reference.truth, scored.predictions)]
    assert (matrices[0].counts == confusion_matrix(*sides, labels=matrices[0].rows)).all()


def test_the_worst_answers_come_first_and_once(bench):
    coarse = "What is the coarse expression class?"
    rows = [(coarse, "negative", "no idea")] * 2 + [(coarse, "positive", "Positive!")]
    rows += [("Which unit?", "brow lowerer", "brow raiser"), ("Is it?", "yes", "no")]
    rows += [("What is the fine-grained expression class?", "fear", "fear")]
    lines = "".join(f"samm,{n},v,{asked},{true}\n" for n, (asked, true, _) in enumerate(rows))
    answers = jsonl({"video_id": str(n), "answer": row[2]} for n, row in enumerate(rows))
    bench.labels("megc-vqa", "dataset,video_id,video,question,answer\n" + lines)
    scored = only(bench.put("me_vqa_samm_test_pred.jsonl", answers))
    worst = [(row["given"], row["times"]) for row in texts.diagnose(scored)[0]["worst"]]
    assert worst == [("no idea", 2), ("no", 1), ("brow raiser", 1)]
    assert classes.confusions(scored)[0].columns[-1] == "no class"
    assert classes.confusions(scored)[0].counts.tolist() == [
        [0, 0, 0, 2],
        [0, 1, 0, 0],
        [0, 0, 0, 0],
    ]


def test_caption_scores_average_to_the_headline(example):
    scored = example("emotiontalk-caption")
    dimensions = texts.diagnose(scored)
    assert np.mean([of["score"] for of in dimensions]) == pytest.approx(scored.scores["cap_score"])
    known = scored.reference.labels.rows.set_index(["id", "dimension"]).sort_index()
    for of in dimensions:
        for row in of["worst"]:
            assert row["score"] < of["score"] and row["given"] not in row["references"]
            assert set(row["references"]) == set(known.loc[[(row["id"], of["name"])], "caption"])


def test_classes_that_are_codes_go_by_their_names(example):
    (matrix,) = classes.confusions(example("msp-podcast-categorical"))
    assert matrix.rows[:3] == ["anger", "sadness", "happiness"]


def test_errors_are_the_scorers(example):
    scored = example("msp-podcast-attributes")
    arousal = numbers.diagnose(scored)[0]
    errors = scored.predictions["EmoAct"] - scored.reference.truth["EmoAct"]
    assert arousal["ccc"] == pytest.approx(scored.scores["pod_ccc_arousal"])
    assert arousal["worst"][0][0] == scored.reference.truth["FileName"][errors.abs().idxmax()]
    assert arousal["scatter"].paths["dots"].count("M") == len(errors)


def test_each_labels_f1_is_scikit_learns_and_skips_what_is_ignored():
    track = built_in("abaw-frames")
    truth = demo.demo_labels(track, size=240)
    entry = demo.generator(track).predict(truth, np.random.default_rng(0), 0.5)
    (table,) = classes.counts(affectbench.score(entry, truth, track=track.name).tracks[track.name])
    assert [label["f1"] for label in table["rows"]] == sorted(
        label["f1"] for label in table["rows"]
    )
    for label in table["rows"]:
        true = truth[label["name"]].astype(int)
        assert (true < 0).any()
        assert label["f1"] == pytest.approx(
            f1_score(true[true >= 0], entry[label["name"]][true >= 0])
        )


def test_with_an_error_as_headline_the_largest_error_is_the_worst(tmp_path):
    track = track_named("joystick", tmp_path)
    truth = demo.demo_labels(track, size=6)
    entry = demo.generator(track).predict(truth, np.random.default_rng(0), 0.5)
    result = affectbench.score(entry, truth, track=tmp_path / "joystick.yaml", intervals=False)
    found = traces.diagnose(result.tracks["joystick"])
    errors = [recording["mean"] for recording in found["recordings"]]
    assert found["by"] == "RMSE" and errors == sorted(errors, reverse=True) and errors[0] > 0


def test_ticks_are_round_and_in_place():
    assert Axis.around(-0.03, 0.31).ticks()[:3] == [(0, "-0.1"), (20, "0"), (40, "0.1")]
    assert Axis.around(1e15, 1e15).at(1e15) == 50
    assert Axis(0, 2500).ticks(3) == [(0, "0"), (40, "1,000"), (80, "2,000")]
