import csv
import json

import openpyxl
import pytest

import affectbench
from affectbench_toolkit.importers.corpora.megc.questions import QUESTIONS, action_units

STR, VQA = "megc-str", "megc-vqa"
WHOLE = ("--phase", "final")
VIDEOS = "subject,video,frames\n001,a1.avi,500\n001,b1,500\n2,a1,300\n"
SHEET = """Annotations, second pass

Subject,Filename,Onset,Apex,Offset,Type,Estimated Emotion
1,a1,10,12,20,Micro - 1/2,Happiness
1,a1,100,110,140,macro-expression,anger
1,A1,200,205,210,ME,repression
2,a1,50,52,60,micro,Other
"""
LABELS = [
    ["cas", "1", "a1", "10", "20", "positive", "500"],
    ["cas", "1", "a1", "200", "210", "negative", "500"],
    ["cas", "1", "b1", "", "", "", "500"],
    ["cas", "2", "a1", "50", "60", "others", "300"],
]


def spot(importing, *options, videos=VIDEOS, code=0):
    listed = importing.put("videos.csv", videos)
    return importing.run(STR, "--videos", listed, *WHOLE, *options, code=code)


def test_a_sheet_and_a_list_of_videos(importing):
    importing.put("casme3.csv", SHEET)
    spot(importing, "--first-frame", "1")
    assert importing.labels("final", STR).to_numpy().tolist() == LABELS
    assert importing.remarks() == [("dropped", 5, "A macro-expression")]
    assert (importing.output / "final" / STR / "settings.yaml").read_text() == "first_frame: 1\n"


def test_a_workbook_with_merged_cells_and_a_sheet_of_notes(importing):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("CAS(ME)3")
    for row in csv.reader(SHEET.splitlines()):
        sheet.append([int(cell) if cell.isdigit() else cell.replace(" ", "\n") for cell in row])
    sheet.merge_cells("A4:A6")
    book.save(importing.source / "book.xlsx")
    spot(importing)
    assert importing.labels("final", STR).to_numpy().tolist() == LABELS
    assert [remark[:2] for remark in importing.remarks()] == [("dropped", None), ("dropped", 5)]


@pytest.mark.parametrize(
    ("row", "action", "reason"),
    [
        ("2,a1,90,0,80,micro,fear", "dropped", "before the onset"),
        ("2,a1,90,0,/,micro,fear", "dropped", "missing"),
        ("2,a1,301,0,310,micro,fear", "dropped", "onset is past"),
        ("3,a1,90,0,99,micro,fear", "dropped", "not in the list"),
        ("2,a1,50,0,60,micro,others", "dropped", "repeats"),
        ("2,a1,295,0,305,micro,fear", "doubted", "offset is past"),
        ("2,a1,-3,0,5,micro,fear", "doubted", "before the first"),
        ("2,a1,90,0,290,micro,fear", "doubted", "over 1 s"),
        ("2,a1,60,0,70,micro,fear", "doubted", "overlaps"),
        ("2,a1,90,0,99,micro,tense", "doubted", "unknown"),
        ("2,a1_2,90,0,99,micro,fear", "doubted", "event number"),
    ],
)
def test_odd_rows_are_reported_without_their_labels(importing, row, action, reason):
    importing.put("cas.csv", SHEET + row)
    said = spot(importing)
    _, (did, line, why) = importing.remarks()
    assert (did, line) == (action, 8) and reason in why
    assert len(importing.labels("final", STR)) == len(LABELS) + (action == "doubted")
    assert row.rpartition(",")[2] not in said


def test_the_organizer_says_what_a_word_means(importing):
    importing.put("cas.csv", SHEET.replace("repression", "Tense"))
    spot(importing, "--emotion", "tense=negative")
    assert importing.labels("final", STR).to_numpy().tolist() == LABELS
    spot(importing, "--emotion", "tense=bad", code=2)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,a1,50,0,60,micro,fear", "differ"),
        ("2,a1,90.5,0,99,micro,fear", "whole number"),
        ("2,a1,90,0,99,blink,fear", "neither micro nor macro"),
        (",a1,90,0,99,micro,fear", "empty"),
    ],
)
def test_rows_that_cannot_be_settled_stop_the_import(importing, row, message):
    importing.put("cas.csv", SHEET + row)
    said = spot(importing, code=3)
    assert message in said and "cas.csv, line 8" in said and "fear" not in said


def test_where_the_dataset_comes_from(importing):
    importing.put("podcast cases.csv", SHEET)
    assert "--dataset" in spot(importing, code=3)
    spot(importing, "--dataset", "samm")
    assert set(importing.labels("final", STR)["dataset"]) == {"samm"}
    listed = "dataset,subject,video\nCAS(ME)3,1,a1\nSAMM-LV,2,a1\n"
    spot(importing, "--overwrite", videos=listed)
    assert list(importing.labels("final", STR)["dataset"]) == ["cas", "cas", "samm"]
    assert "Several listed videos" in spot(importing, videos=listed + "samm,1,a1\n", code=3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cas.xlsx", "not a workbook", "as a workbook"),
        ("cas.xls", "old", ".xlsx"),
        ("cas.csv", "subject,video,onset,offset,emotion\n", "No micro-expression"),
        ("cas.csv", "subject,video,onset,offset,emotion\n1,a1,1,9,3\n", "--emotion"),
        ("cas.csv", "subject,video,onset,emotion\n1,a1,1,fear\n", "column offset"),
    ],
)
def test_unusable_sheets(importing, name, content, message):
    importing.put(name, content)
    assert message in spot(importing, "--dataset", "cas", code=3)


def put_lines(importing, name, *records):
    importing.put(name, "\n".join(map(json.dumps, records)))


def test_both_json_layouts(importing):
    asked = {"question": QUESTIONS["fine"], "answer": "fear"}
    put_lines(importing, "me_vqa_casme3_test.jsonl", {"video_id": "t_1", "video": "CAS-1", **asked})
    training = {"id": "s_1", "dataset": "samm", "image_id": "006_1", "subject": "006", **asked}
    put_lines(importing, "train.jsonl", training, {**training, "id": "s_2", "answer": "tense"})
    assert "needs every row's subject" in importing.run(VQA, "--split", "a=1,b=1", code=3)
    assert "tense" not in importing.run(VQA, *WHOLE)
    assert importing.labels("final", VQA).to_numpy().tolist() == [
        ["cas", "t_1", "CAS-1", *asked.values(), ""],
        ["samm", "s_1", "006_1", *asked.values(), "6"],
    ]
    assert [remark[:2] for remark in importing.remarks()] == [("dropped", 2)]


def test_the_unanswered_file_is_refused(importing):
    put_lines(
        importing, "cas.jsonl", {"video_id": "1", "video": "v", "question": "?", "answer": ""}
    )
    assert "No question is answered" in importing.run(VQA, *WHOLE, code=3)


CLIPS = """Subject,Filename,Action Units,Emotion
01,EP02,R12+6B,happy
01,EP03,4,others
02,EP02,99,negative
02,EP04,,
03,EP01,4,anger
03,EP01,4+12,fear
"""


def test_annotations_become_questions(importing):
    importing.put("casme2.csv", CLIPS)
    importing.run(VQA, *WHOLE)
    labels = importing.labels("final", VQA)
    sizes = {"1_EP02": 6, "1_EP03": 3, "2_EP02": 1, "3_EP01_1": 6, "3_EP01_2": 6}
    assert labels.groupby("video").size().to_dict() == sizes
    answers = dict(labels.query("video == '1_EP02'")[["question", "answer"]].to_numpy())
    assert [answers[question] for question in QUESTIONS.values()] == ["positive", "happiness"]
    assert answers["Which action units move?"] == "cheek raiser, lip corner puller"
    for question in (question for question in answers if question.startswith("Does")):
        assert answers[question] == ("no" if "brow lowerer" in question else "yes")
    assert sorted(line for _, line, _ in importing.remarks()) == [3, 4, 5, 6, 7]


def test_the_questions_do_not_give_their_answers_away(importing):
    asked = []
    for one, other in (("4,anger", "12+6,happiness"), ("12+6,happiness", "4,anger")):
        importing.put("samm.csv", f"subject,video,au,emotion\n1,001_1,{one}\n1,001_2,{other}\n")
        importing.run(VQA, *WHOLE, "--overwrite")
        asked.append(importing.labels("final", VQA).drop(columns="answer"))
    assert asked[0].equals(asked[1]) and set(asked[0]["video"]) == {"001_1", "001_2"}


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("AU4, L10b", ("brow lowerer", "upper lip raiser")),
        ("14(R)+14(L)", ("dimpler",)),
        ("A14+U12B+AU A1", ("inner brow raiser", "lip corner puller", "dimpler")),
        ("", ()),
        ("4 or 7", None),
    ],
)
def test_action_units(cell, names):
    assert action_units(cell) == names


def test_a_listed_dataset_without_a_sheet_stops_the_import(importing):
    importing.put("casme3.csv", SHEET)
    videos = "dataset,subject,video\ncas,1,a1\ncas,2,a1\nsamm,6,006_1\n"
    assert "has samm videos" in spot(importing, videos=videos, code=3)


def test_labels_left_in_another_phase_are_named(importing):
    importing.put("casme3.csv", SHEET)
    listed = importing.put("videos.csv", VIDEOS)
    assert "from before" not in importing.run(STR, "--videos", listed, "--phase", "development")
    assert "development/megc-str/labels.csv is from before" in spot(importing)


LONG = """Long videos,,,,,
Subject,Filename,Onset,Apex,Offset,Type
007,007_3_1,40,60,90,Micro - 1/2
007,007_3_2,500,700,900,Macro
007,007_3_3,1000,1010,1050,Micro
"""
SHORT = """Subject,Filename,Onset Frame,Offset Frame,Estimated Emotion
7,007_3_1,3040,3090,Fear
7,007_3_2,3500,3900,Happiness
"""
SAMM_VIDEOS = "subject,video\n007,007_3\n"


@pytest.mark.parametrize("short", [SHORT, "Subject,Filename,Emotion\n7,007_3_1,fear\n7,007_3_2,\n"])
def test_frames_come_from_the_sheet_without_emotions(importing, short):
    importing.put("samm_long.csv", LONG)
    importing.put("clips.csv", short)
    spot(importing, "--dataset", "samm", videos=SAMM_VIDEOS)
    assert importing.labels("final", STR).to_numpy().tolist() == [
        ["samm", "7", "007_3", "40", "90", "negative"],
        ["samm", "7", "007_3", "1000", "1050", "others"],
    ]
    assert [line for action, line, _ in importing.remarks() if action == "doubted"] == [5]


def test_one_of_samms_sheets_alone_is_not_trusted(importing):
    sheet = importing.put("samm.csv", LONG)
    assert "column emotion" in spot(importing, videos=SAMM_VIDEOS, code=3)
    sheet.write_text(SHORT)
    assert "Doubted (2): The frames may be wrong" in spot(importing, videos=SAMM_VIDEOS)


@pytest.mark.parametrize(
    ("long", "short"), [("7,007_3_1,1,2,3,micro", ""), ("", "7,007_3_1,3040,3090,Anger")]
)
def test_sheets_are_not_joined_on_a_name_that_fits_two_events(importing, long, short):
    importing.put("samm_long.csv", LONG + long)
    importing.put("samm_short.csv", SHORT + short)
    assert "fits several events" in spot(importing, videos=SAMM_VIDEOS, code=3)


@pytest.mark.parametrize("name", ["cas.csv", "cas.xlsx"])
def test_notes_in_a_last_column_without_a_name(importing, name):
    text = SHEET.replace("Estimated Emotion", "Estimated Emotion,,").replace("Other", "Other,,ask")
    path = importing.put(name, text)
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in csv.reader(text.splitlines()):
            book.active.append(row)
        book.save(path)
    spot(importing)
    assert importing.labels("final", STR).to_numpy().tolist() == LABELS
    assert ("doubted", 7, "A cell in a column without a name is ignored") in importing.remarks()


@pytest.mark.parametrize("mark", ["#N/A", "#REF!", "NaN"])
def test_a_failed_formula_as_a_subject_is_doubted(importing, mark):
    importing.put("samm.csv", f"subject,video,emotion\n1,a,fear\n{mark},b,fear\nTotal,2,\n")
    importing.run(VQA, *WHOLE)
    (dropped, doubted) = importing.remarks()
    assert dropped == ("dropped", 4, "The row sums up the rows above")
    assert doubted[:2] == ("doubted", 3) and "subject is a mark for a missing value" in doubted[2]


def put_closed_questions(importing, answers, order=1):
    """Each clip's first question has the first answer, as in the challenge's training files."""
    units = ["dimpler", "wink"][::order]
    records = [
        {"id": f"c{clip}_{n}", "image_id": f"c{clip}", "question": f"{unit}?", "answer": answer}
        for clip in range(40)
        for n, (unit, answer) in enumerate(zip(units, answers, strict=True))
    ]
    put_lines(importing, "samm.jsonl", *records)


def test_the_order_of_questions_does_not_follow_their_answers(importing):
    public = []
    for order in (1, -1):
        put_closed_questions(importing, ["yes", "No."], order)
        assert "--keep-ids" in importing.run(VQA, *WHOLE, "--overwrite")
        labels = importing.labels("final", VQA)
        assert 10 < (labels["answer"][labels["video_id"].str.endswith("1")] == "yes").sum() < 30
        assert (labels["source_id"].str.endswith("0") == (labels["answer"] == "yes")).all()
        public.append(labels[["video_id", "video", "question"]])
    assert public[0].equals(public[1])


@pytest.mark.parametrize(
    ("answers", "options"), [(["yes", "no"], ["--keep-ids"]), (["yes", "a wink"], [])]
)
def test_ids_stay_on_request_or_where_their_order_tells_nothing(importing, answers, options):
    put_closed_questions(importing, answers)
    importing.run(VQA, *WHOLE, *options)
    assert list(importing.labels("final", VQA)["video_id"][:2]) == ["c0_0", "c0_1"]


def test_the_frame_rate_is_a_setting(importing):
    importing.put("casme2.csv", SHEET + "2,a1,100,0,180,micro,fear")
    assert "over 1 s; see --frame-rate" in spot(importing)
    assert "over 1 s" not in spot(importing, "--overwrite", "--frame-rate", "CASME II=200")
    settings = (importing.output / "final" / STR / "settings.yaml").read_text()
    assert settings == "frame_rate:\n  cas: 200\n  samm: 200\n"
    assert "over 1 s" not in spot(importing, "--overwrite")
    for wrong in ("fast", "smic=100"):
        spot(importing, "--overwrite", "--frame-rate", wrong, code=2)


@pytest.mark.parametrize("track", [VQA, "megc2026-vqa"])
def test_labels_may_name_any_dataset(importing, track):
    asked = {"image_id": "c", "question": QUESTIONS["coarse"], "answer": "positive"}
    names = ["CASMEII", "SMIC-HS", "4DME"]
    put_lines(importing, "samm.jsonl", *({"id": 1, "dataset": name, **asked} for name in names))
    importing.run(track, *WHOLE)
    assert list(importing.labels("final", track)["dataset"]) == ["cas", "smic", "4dme"]


def test_long_video_questions_go_to_their_own_track(importing):
    answers = {
        **{f"How many {kind}expression events appear": 3 for kind in ("", "micro-", "macro-")},
        "What distinct action units appear": "wink, lips part",
        "What is the expression type of the 2-th expression event": "macro-expression",
    }
    records = [
        {"video_id": n, "video": "v", "question": f"{question} in this video?", "answer": answer}
        for n, (question, answer) in enumerate(answers.items())
    ]
    put_lines(importing, "me_lvqa_samm_test_pred.jsonl", *records)
    assert "import megc2026-lvqa" in importing.run(VQA, *WHOLE, code=3)
    importing.run("megc2026-lvqa", *WHOLE)
    scores = affectbench.score(importing.source, importing.output / "final").scores
    assert all(v == ("mae" not in key and "rmse" not in key) for key, v in scores.items())
