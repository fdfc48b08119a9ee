"""What entries to declared tracks may look like, and how they are counted."""

import pandas as pd
import pytest

import affectbench
from affectbench import metrics
from workbench import jsonl

FRAMES = """
    id: [video, frame]
    targets: {face: {type: class, classes: [0, 1, 2], ignore: [-1]}}
    scores: {acc: {metric: accuracy}}
"""
FRAME_LABELS = "video,frame,face\nv1,001,0\nv1,002,-1\nV2,001,2\n"


@pytest.mark.parametrize(
    "entry",
    [
        "video,frame,face\nv1,001,0\nv1,002,0\nV2,001,1\n",
        "Face;Frame;VIDEO\n1.0;1;v2\n0.0;2.0;clips/v1.mp4\n0;001.jpg;V1\n",
    ],
)
def test_ids_of_several_columns_and_numbered_classes_as_people_write_them(bench, entry):
    assert bench.declare(FRAMES, FRAME_LABELS, entry).scores()["acc"] == 0.5


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("v1,001,0\nV2,001,1", "value 'v1/002'"),
        ("v1,001,0\nv1,002,-1\nV2,001,1", "line 3, column face, value '-1'"),
        ("v1,001,0\nv1,002,0\nV2,002,1", "line 4, column frame, value 'V2/002'"),
        ("v1,001,0\nv1,002,0\nV2,001,1\nv1,1,1", "Keep either this row or line 2"),
    ],
)
def test_an_entry_fills_every_cell_once_even_where_nothing_is_scored(bench, rows, expected):
    assert expected in bench.declare(FRAMES, FRAME_LABELS, "video,frame,face\n" + rows).rejection()


def test_a_loose_spelling_counts_only_if_it_fits_one_item(bench):
    labels = "video,frame,face\nv,01,0\nv,001,1\n"
    assert bench.declare(FRAMES, labels, labels).scores()["acc"] == 1
    assert (
        "not in the manifest"
        in bench.declare(FRAMES, labels, labels.replace("001", "1")).rejection()
    )


def test_a_table_of_items_may_be_longer_than_the_usual_limit(bench):
    rows = pd.MultiIndex.from_product([range(500), range(420)], names=["video", "frame"])
    rows = rows.to_frame().assign(face=1)
    assert bench.declare(FRAMES + "    group: video", rows, rows).scores()["acc"] == 1


def test_names_that_yaml_or_pandas_would_turn_into_something_else(bench):
    declaration = """
        id: [item]
        targets: {index: {type: class, classes: [yes, no, None, NA, 007, 1e3]}}
        scores: {acc: {metric: accuracy, where: "index != 'no'"}}
    """
    labels = "item,index\nNA,yes\nnull,None\nnan,NA\n1,007\n2,1e3\n3,no\n"
    assert bench.declare(declaration, labels, labels.replace("1e3", "no")).scores()["acc"] == 0.8


SETS = "id: [id]\ntargets: {{w: {{type: set{}}}}}\nscores: {{j: {{metric: jaccard}}}}"


def test_sets_in_any_case_and_order_and_empty(bench):
    labels, entry = (
        "id,w\na,Calm;at ease\nb,\nc,sad\n",
        "id,w\na, AT  EASE ;calm;calm;\nb,\nc,sad;low\n",
    )
    assert bench.declare(SETS.format(""), labels, entry).scores()["j"] == pytest.approx(2.5 / 3)
    assert bench.declare(SETS.format(", ignore: ['']"), labels, entry).scores()["j"] == 0.75
    assert (
        "another separator"
        in bench.put("own_pred.csv", entry.replace("sad;low", "sad|low")).warnings()
    )


def test_a_closed_set_takes_its_classes_in_either_form_and_no_other_word(bench):
    declaration, labels = (
        SETS.format(", separator: ' ', classes: [anger, joy]"),
        "id,w\na,anger joy",
    )
    assert bench.declare(declaration, labels, "id,w\na,Joyful angry").scores()["j"] == 1
    assert "line 2, column w" in bench.put("own_pred.csv", "id,w\na,joy awe").rejection()


def test_a_noun_and_its_adjective_stay_apart_where_both_are_classes(bench):
    declaration = FRAMES.replace("[0, 1, 2]", "[anger, angry]")
    labels = "video,frame,face\nv,1,anger\nv,2,angry"
    assert (
        bench.declare(declaration, labels, labels.replace("angry", "anger")).scores()["acc"] == 0.5
    )


@pytest.mark.parametrize(
    ("keys", "cells", "expected"),
    [("", "0.7,0", "not 0 or 1"), (", threshold: 0.5", "2.2,0", "not a number from 0 to 1"),
     ("", "True,no", None), (", threshold: 0.5", "0.51,0.5", None)],
)  # fmt: skip
def test_labels_are_0_or_1_or_with_a_threshold_probabilities(bench, keys, cells, expected):
    declaration = f"""
        id: [id]
        targets: {{e: {{type: labels, columns: [joy, fear]{keys}}}}}
        scores: {{exact: {{metric: exact_match}}}}
    """
    bench.declare(declaration, "id,joy,fear\na,1,0", f"id,Joy,fearful\na,{cells}")
    assert expected in bench.rejection() if expected else bench.scores()["exact"] == 1


def test_several_rows_of_a_text_are_several_references(bench):
    declaration = """
        id: [id]
        public: [topic]
        targets: {why: {type: text}, mood: {type: class, classes: [up, down]}}
        scores:
          rouge: {metric: rouge_l, target: why}
          cider: {metric: cider_d, target: why, where: topic == 'work'}
          acc: {metric: accuracy, target: mood}
    """
    labels = "id,topic,why,mood\na,work,a long day,down\nb,work,good news,up\n"
    labels += "a,work,too much work,down\nc,home,rain,down"
    entry = "id,why,mood\na,too much noise,down\nb,good news,down\nc,sun,down"
    cider = metrics.cider_d(
        [["a long day", "too much work"], ["good news"]], ["too much noise", "good news"]
    )
    assert bench.declare(declaration, labels, entry).scores() == pytest.approx(
        {"overall": 5 / 9, "rouge": (2 / 3 + 1) / 3, "cider": cider.mean(), "acc": 2 / 3}
    )
    bench.declare(declaration, labels.replace("much work,down", "much work,up"))
    assert "same mood" in bench.fault()


def test_traces_at_any_rate_with_any_target(bench):
    declaration = """
        kind: traces
        id: [person, video]
        time: {column: t, step: 1/3, tail: 1}
        targets: {state: {type: class, classes: [calm, tense]}}
        scores: {acc: {metric: accuracy, per: video}}
    """
    head = "person,video,t,state\n"
    labels = head + "p,v,0,calm\np,v,0.333,calm\np,v,0.667,tense\np,w,5,calm\n"
    entry = head + "p,w,5.06,calm\np,v,0.72,calm\np,v,0.3,calm\np,v,0,calm\np,v,1.5,calm\n"
    assert bench.declare(declaration, labels, entry).scores()["acc"] == pytest.approx(5 / 6)
    assert "1 s after the last frame are ignored" in bench.warnings()
    assert "p/v at 0.333 s" in bench.put("own_pred.csv", entry.replace("0.3,", "0.25,")).rejection()


def test_intervals_with_their_own_threshold_and_classes(bench):
    declaration = """
        kind: intervals
        id: [video]
        public: [camera]
        breakdown: camera
        targets: {type: {type: class, classes: [micro, macro, blink], ignore: [blink]}}
        scores:
          f1: {metric: spotting_f1}
          loose_recall: {metric: spotting_recall, iou: 0.3}
          precision: {metric: spotting_precision, per: video}
          analysis: {metric: analysis_f1, iou: 0.3}
    """
    labels = (
        "video,camera,onset,offset,type\na,x,1,10,micro\na,x,21,30,macro\nb,y,,,\nc,y,1,10,blink"
    )
    entry = "video,onset,offset,type\na,1,10,micro\na,21,23,micro\nb,1,5,macro\nc,1,9,macro"
    scores = bench.declare(declaration, labels, entry).scores()
    assert (scores["f1"], scores["f1_x"], scores["f1_y"]) == pytest.approx((4 / 7, 1 / 2, 2 / 3))
    assert (scores["loose_recall"], scores["precision"]) == (1, 0.5)
    # Micro has precision 1/2 and recall 1; macro has 0 and 0.
    assert scores["analysis"] == pytest.approx(2 * 0.25 * 0.5 / 0.75)


def test_a_headline_that_is_an_error_leaves_overall_out(bench, cli, tmp_path):
    bench.declare(
        "id: [id]\ntargets: {v: {type: number}}\nscores: {e: {metric: rmse}}",
        "id,v\na,1\nb,1",
        "id,v\na,31\nb,41",
    )
    assert bench.scores() == pytest.approx({"e": 1250**0.5})
    run = cli("score", bench.entry, "--reference", bench.reference, "--output", tmp_path / "out")
    assert "35.3553" in run.stdout
    page = (tmp_path / "out/detailed_results.html").read_text()
    assert ("Lower is better" in page, "Overall" in page, "inf<" in page) == (True, False, False)


def test_extends_overrides_a_built_in_tracks_keys(bench):
    declaration = """
        extends: megc-str
        title: Next year
        datasets: {smic: {title: SMIC-E}}
        settings: {analysis_classes: [negative]}
    """
    bench.declare(declaration, "dataset,subject,video,onset,offset,emotion\nsmic,01,v,1,9,negative")
    result = bench.put(
        "smic_pred.csv", "subject,video,onset,offset,emotion\n1,v,1,9,negative"
    ).result()
    assert result.scores["str_strs_smic"] == 1
    assert result.tracks["own"].reference.track.title == "Next year"


LONG_VIDEO = {
    "How many expression events appear in this video?": "7",
    "How many micro-expression events appear in this video?": "5",
    "How many macro-expression events appear in this video?": "0",
    "What distinct action units appear in this video?": "dimpler, jaw drop",
    "What is the expression type of the 1-th expression event in this video?": "micro-expression",
    "What is the expression type of the 12-th expression event in this video?": "macro-expression",
}


def long_video(bench, answers):
    rows = pd.DataFrame(LONG_VIDEO.items(), columns=["question", "answer"])
    bench.labels(
        "megc2026-lvqa", rows.assign(dataset="samm", video="v", video_id=range(6)).to_csv()
    )
    records = [{"video_id": at, "answer": answer} for at, answer in enumerate(answers)]
    return bench.put("me_lvqa_samm_test_pred.jsonl", jsonl(records))


def test_counts_sets_and_classes_are_read_out_of_answers(bench):
    chatty = [7, "I count five.", "There are none", "The units are: Jaw Drop and dimpler."]
    scores = long_video(bench, [*chatty, "It is a micro expression", "Macro."]).scores()
    assert {value for key, value in scores.items() if "mae" in key or "rmse" in key} == {0}
    assert {value for key, value in scores.items() if "mae" not in key and "rmse" not in key} == {1}

    scores = long_video(
        bench, ["twenty-one", "2 or 3", "?a", "dimpler", "micro", "micro or macro"]
    ).scores()
    assert [scores[f"lvqa_mae_{name}"] for name in ("events", "micro", "macro")] == [14, 3, 0]
    assert (scores["lvqa_jaccard_units"], scores["lvqa_uar_type"]) == (0.5, 0.5)
    assert "micro question does not give one clear number" in bench.warnings()


def test_the_questions_about_a_clip_share_its_recording(bench):
    bench.declare(
        "{id: [clip, question], targets: {answer: {type: text}}, scores: {b: {metric: bleu}}}",
        "clip,question,answer\na,Who?,Her\na,Why?,Joy\nb,Who?,Him\n",
    )
    manifest = affectbench.load(bench.reference)["own"].manifest
    assert manifest.track.recordings(manifest.items) == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("recording", "names"), [("", ["a", "a", "b"]), (", recording: '{frame}'", ["1", "2", "1"])]
)
def test_frames_share_their_video_unless_they_name_a_file(bench, recording, names):
    rules = "targets: {answer: {type: text}}, scores: {b: {metric: bleu}}"
    bench.declare(
        f"{{id: [video, frame], {rules}{recording}}}",
        "video,frame,answer\na,1,Joy\na,2,Joy\nb,1,Fear\n",
    )
    manifest = affectbench.load(bench.reference)["own"].manifest
    assert manifest.track.recordings(manifest.items) == names
