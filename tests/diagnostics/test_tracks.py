import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix

import affectbench
from affectbench.metrics import ccc
from affectbench_toolkit import diagnostics
from affectbench_toolkit.axis import Axis
from affectbench_toolkit.diagnostics import (
    emotiontalk_caption,
    emotiontalk_recognition,
    megc_str,
    megc_vqa,
    msp_conversation,
)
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
    found = megc_str.diagnose(only(bench.labels("megc-str", EVENTS).put("cas_pred.csv", SPOTTED)))
    video = found["videos"][0]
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
    counts = megc_str.diagnose(only(bench))["outcomes"][0]["counts"]
    ours = [counts["found"], counts["near"] + counts["alarm"], counts["miss"]]
    assert ours == only(bench).tally.sums["spotting"].sum(axis=0).tolist()
    assert ("left out by" in diagnostics.page(bench.result())) == (protocol != "strict")


def test_a_flood_of_false_alarms_is_counted_but_thinned(bench, monkeypatch):
    monkeypatch.setattr(megc_str, "MARKS", 300)
    flood = "".join(f"1,a,{n},{n},others\n" for n in range(1000, 3000))
    bench.labels("megc-str", EVENTS).put("cas_pred.csv", SPOTTED + flood)
    page = diagnostics.page(bench.result())
    assert "2,003 false" in page and 'rect class="hit"' in page
    assert page.count("<rect") < 120


def test_the_three_factors_multiply_to_the_ccc():
    rng = np.random.default_rng(0)
    truth = rng.normal(5, 20, 500)
    prediction = 0.4 * truth + rng.normal(12, 6, 500)
    split = msp_conversation.split(truth, prediction)
    assert split.correlation == pytest.approx(stats.pearsonr(truth, prediction).statistic)
    product = split.correlation * split.scale_factor * split.bias_factor
    assert product == pytest.approx(ccc(truth, prediction))
    shifted, shrunk = (msp_conversation.split(truth, p) for p in (truth + 7, truth / 2))
    assert (shifted.bias, shifted.scale_factor) == pytest.approx((7, 1))
    assert (shrunk.scale, shrunk.scale_factor) == pytest.approx((0.5, 0.8))


def test_each_lag_scores_as_the_shifted_entry_would():
    truth, prediction = np.random.default_rng(0).normal(0, 20, (2, 40))
    parts = np.split(prediction, [3, 25])
    expected = [
        ccc(truth, np.concatenate([p.take(np.arange(len(p)) + lag, mode="clip") for p in parts]))
        for lag in range(-5, 6)
    ]
    found = msp_conversation.ccc_by_lag(truth, prediction, np.array([0, 3, 25]), 5)
    assert found == pytest.approx(expected)


def test_a_late_trace_has_a_positive_lag(bench):
    walk = pd.Series(np.random.default_rng(0).normal(0, 2, 400).cumsum())
    frames = pd.DataFrame({"Conversation_part": "p", "Central_Time": np.arange(400) / 10})
    truth = frames.assign(Arousal=walk, Valence=walk, Dominance=walk)
    entry = frames.assign(
        Arousal=walk.shift(12).bfill(), Valence=walk.shift(-5).ffill(), Dominance=3.3
    )
    bench.labels("msp-conversation", truth.to_csv()).put("traces.csv", entry.to_csv())
    found = msp_conversation.diagnose(only(bench))
    assert [of["lag"]["best"] for of in found["attributes"]] == pytest.approx([1.2, -0.5, 0])
    assert found["attributes"][2]["split"].correlation == 0


def test_a_single_frame_can_be_drawn(bench):
    text = "Conversation_part,Central_Time,Arousal,Valence,Dominance\n<p>,0,1,2,3\n"
    bench.labels("msp-conversation", text).put("traces.csv", text)
    assert "<bdi>&lt;p&gt;</bdi>" in diagnostics.page(bench.result())


def test_recognition_matrices_give_the_accuracies(example):
    scored = example("emotiontalk-recognition")
    matrices = emotiontalk_recognition.diagnose(scored)["matrices"]
    assert len(matrices) == 3
    for matrix in matrices:
        accuracy = matrix.counts.trace() / matrix.counts.sum()
        assert accuracy == pytest.approx(scored.scores[f"rec_acc_{matrix.title}"])
    sides = scored.reference.labels.rows["emotion"], scored.predictions["emotion7"]
    assert (matrices[0].counts == confusion_matrix(*sides, labels=matrices[0].rows)).all()


def test_the_worst_answers_come_first_and_once(bench):
    coarse = "What is the coarse expression class?"
    rows = [(coarse, "negative", "no idea")] * 2 + [(coarse, "positive", "Positive!")]
    rows += [("Which unit?", "brow lowerer", "brow raiser"), ("Is it?", "yes", "no")]
    labels = "".join(f"samm,{n},v,{asked},{true}\n" for n, (asked, true, _) in enumerate(rows))
    answers = jsonl({"video_id": str(n), "answer": row[2]} for n, row in enumerate(rows))
    bench.labels("megc-vqa", "dataset,video_id,video,question,answer\n" + labels)
    found = megc_vqa.diagnose(only(bench.put("me_vqa_samm_test_pred.jsonl", answers)))
    worst = [(row["given"], row["times"]) for row in found["worst"]]
    assert worst == [("no idea", 2), ("no", 1), ("brow raiser", 1)]
    assert found["matrices"][0].columns[-1] == "no class"
    assert found["matrices"][0].counts.tolist() == [[0, 0, 0, 2], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_caption_scores_average_to_the_headline(example):
    scored = example("emotiontalk-caption")
    dimensions = emotiontalk_caption.diagnose(scored)["dimensions"]
    assert np.mean([of["score"] for of in dimensions]) == pytest.approx(scored.scores["cap_score"])
    labels = scored.reference.labels.rows.set_index(["id", "dimension"]).sort_index()
    for of in dimensions:
        for row in of["worst"]:
            assert row["score"] < of["score"] and row["caption"] not in row["references"]
            assert set(row["references"]) == set(labels.loc[[(row["id"], of["name"])], "caption"])


def test_ticks_are_round_and_in_place():
    assert Axis.around(-0.03, 0.31).ticks()[:3] == [(0, "-0.1"), (20, "0"), (40, "0.1")]
    assert Axis(0, 2500).ticks(3) == [(0, "0"), (40, "1,000"), (80, "2,000")]
