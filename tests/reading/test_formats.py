"""Any track's file may be a delimited table, a workbook, a JSON list or JSON Lines."""

import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from affectbench import limits, score
from affectbench.problems import Findings, describe
from affectbench.reading import is_junk
from affectbench.reading.columns import Column
from affectbench.reading.formats import read_table
from affectbench.reading.lists import unpacked, with_lists
from affectbench.reading.sources import Source
from workbench import jsonl

EVENTS = pd.DataFrame(
    [[1, "a", 10, 19, "negative"], [1, "a", 50, 59, "positive"], [2, "b", 5, 9, "surprise"]],
    columns=["subject", "video", "onset", "offset", "emotion"],
)
ANSWERS = pd.DataFrame(
    {
        "video_id": ["q1", "q2", "q3", "q4"],
        "answer": [
            'First, the "brow" drops.\nThen, the lip,\n\n1, 2, 3',
            "是的，很快；不，对",
            "positive",
            "fear",
        ],
    }
)
TRACE = pd.DataFrame(
    {"Conversation_part": "p", "Central_Time": [0.0, 0.1, 0.2], "Arousal": [-20.5, 1.125, 30]}
).assign(Valence=[40, 10, -1e-5], Dominance=[11.0, 12.0, 15.0])
CLASS_QUESTIONS = [f"What is the {level} expression class?" for level in ("coarse", "fine-grained")]
TRACKS = {
    "megc-str": ("cas_pred", EVENTS, {"dataset": "cas"}),
    "megc-vqa": (
        "me_vqa_samm_test_pred",
        ANSWERS,
        {"dataset": "samm", "video": "v", "question": ["Why?", "How?", *CLASS_QUESTIONS]},
    ),
    "msp-conversation": ("my run", TRACE, {}),
}


def workbook(*sheets, **options):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as writer:
        for at, rows in enumerate(sheets):
            rows.to_excel(writer, sheet_name=f"s{at}", **{"index": False} | options)
    return stream.getvalue()


FORMS = {
    ".csv": lambda rows: rows.to_csv(index=False),
    ".tsv": lambda rows: rows.to_csv(sep="\t").encode("utf-16"),
    ".json": lambda rows: rows.to_json(orient="records", indent=2),
    ".jsonl": lambda rows: rows.to_json(orient="records", lines=True),
    ".xlsx": workbook,
    ".csv.XLSX": lambda rows: workbook(rows, index=True, startrow=3, startcol=2),
    ".xlsm": lambda rows: workbook(pd.DataFrame({"notes": ["run 7"]}), rows, pd.DataFrame()),
    ".tsv.xlsx": lambda rows: workbook(rows.set_index(list(rows)[:2]), index=True),
}


def prepared(bench, track):
    stem, rows, public = TRACKS[track]
    bench.labels(track, rows.assign(**public).to_csv(index=False))
    return stem, rows


@pytest.mark.parametrize("track", TRACKS)
def test_every_format_gives_the_perfect_score(bench, track):
    stem, rows = prepared(bench, track)
    key = {"megc-str": "str_strs", "megc-vqa": "vqa_bleu", "msp-conversation": "msp_ccc"}[track]
    for suffix, save in FORMS.items():
        assert bench.put(stem + suffix, save(rows)).scores()[key] == pytest.approx(1), suffix
        (bench.entry / (stem + suffix)).unlink()


@pytest.mark.parametrize("suffix", [".tsv", ".json", ".xlsx"])
@pytest.mark.parametrize("track", ["megc-vqa", "msp-conversation"])
def test_pack_keeps_a_files_format(bench, cli, tmp_path, track, suffix):
    stem, rows = prepared(bench, track)
    bench.put(stem + suffix, FORMS[suffix](rows))
    done = cli("pack", bench.entry, "--reference", bench.reference, "--output", tmp_path / "a.zip")
    assert done.exit_code == 0, done.output
    assert score(tmp_path / "a.zip", bench.reference).scores == bench.scores()


def test_pack_does_not_replace_its_input(bench, cli, tmp_path):
    prepared(bench, "megc-str")
    with zipfile.ZipFile(mine := tmp_path / "mine.zip", "w") as archive:
        archive.writestr("cas_pred.csv", EVENTS.to_csv())
        archive.writestr("notes.txt", "the only copy")
    before = mine.read_bytes()
    same = tmp_path / "entry/../mine.zip"
    done = cli("pack", mine, "--reference", bench.reference, "--output", same)
    assert (done.exit_code, mine.read_bytes()) == (2, before)


def test_the_usual_format_wins_and_a_log_is_no_prediction_file(bench):
    prepared(bench, "megc-str"), prepared(bench, "msp-conversation")
    bench.put("cas_pred.csv", EVENTS.to_csv()).put("cas_pred.xlsx", workbook(EVENTS[:1]))
    bench.put("results.json", json.dumps({"arousal": 0.5, "valence": 0.4, "dominance": 0.3}))
    assert bench.scores()["str_strs"] == 1
    assert "cas_pred.xlsx" in bench.warnings()


def read(name, content, *columns):
    content = content.encode() if isinstance(content, str) else content
    findings = Findings()
    table = read_table(Source(name, len(content), lambda: io.BytesIO(content)), columns, findings)
    return table, describe(findings.problems)


def test_messages_about_workbooks(bench):
    prepared(bench, "megc-str")
    wrong = workbook(EVENTS.assign(onset=[10, "soon", 5]), startrow=2)
    assert "sheet s0, line 5, column onset" in bench.put("cas_pred.xlsx", wrong).rejection()
    assert "Several sheets" in bench.put("cas_pred.xlsx", workbook(EVENTS, EVENTS[1:])).rejection()
    assert "as a workbook" in bench.put("cas_pred.xlsx", EVENTS.to_csv()).rejection()
    assert bench.put("cas_pred.xlsx", workbook(EVENTS, EVENTS)).scores()["str_strs"] == 1


def test_limits_of_workbooks_and_of_text(monkeypatch):
    book, far = openpyxl.Workbook(), io.BytesIO()
    for row in range(1, 9):
        book.active.cell(row, 16_000, "x")
    book.save(far)
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 100_000)
    assert "100,000 cells a workbook" in read("a.xlsx", far.getvalue(), Column("x"))[1]
    with zipfile.ZipFile(far, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 50_000)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 50_000)
    assert "50,000 unzipped bytes" in read("a.xlsx", far.getvalue(), Column("x"))[1]
    monkeypatch.setattr(limits, "TABLE_MEMORY_BYTES", 200)
    monkeypatch.setattr(limits, "WORKBOOK_CHARACTERS", 20)
    for suffix in (".csv", ".jsonl", ".xlsx"):
        assert "Past the limit of 20" in read(suffix, FORMS[suffix](ANSWERS), Column("answer"))[1]


def test_json_holds_numbers_booleans_and_lists_where_a_column_takes_them():
    labels = [Column(n, numeric=True, list_field="emotions", is_flag=True) for n in ("joy", "fear")]
    columns = Column("class"), Column("set", separator=";"), *labels
    records = [
        {"class": 2.0, "set": ["AU4", 12], "joy": True, "fear": 0},
        {"class": True, "set": [], "emotions": ["Fear"]},
        {"class": "sad", "set": "a;b", "emotions": [0.25, False]},
        {"class": 0, "set": 4, "emotions": []},
    ]
    table, problems = read("a.json", json.dumps(records), *with_lists(columns))
    assert not problems
    table = unpacked(table, columns)
    assert {name: cells.tolist() for name, cells in table.cells.items()} == {
        "class": ["2", "true", "sad", "0"],
        "set": ["AU4;12", "", "a;b", "4"],
        "joy": [1, 0, 0.25, 0],
        "fear": [0, 1, 0, 0],
    }
    for change, words in [
        ({"emotions": ["rage"]}, "does not fit the labels"),
        ({"emotions": [1]}, "does not fit the labels"),
        ({"class": ["a", "b"]}, "wrong JSON type"),
        ({"set": [{"a": 1}]}, "wrong JSON type"),
    ]:
        table, problems = read("a.jsonl", jsonl([records[1] | change]), *with_lists(columns))
        assert words in (problems or unpacked(table, columns).findings.problems[0].kind)


def test_json_longer_than_the_readers_window_keeps_its_lines():
    records = [{"id": f"语{at}", "pad": "x" * 997} for at in range(700)]
    table, _ = read("a.json", json.dumps(records, indent=1, ensure_ascii=False), Column("id"))
    assert table.cells["id"].tolist() == [record["id"] for record in records]
    assert table.lines.tolist() == list(range(2, 2801, 4))


def test_captions_in_another_layout_get_only_the_true_cause(bench):
    rows = "".join(f"u,{name},好\n" for name in ("speaker", "style", "emotion", "overall"))
    bench.labels("emotiontalk-caption", f"id,dimension,caption\n{rows}")
    records = [{"id": "u", "task": task, "prediction": "好"} for task in ("speaker", "style")]
    message = bench.put("emotiontalk_caption_pred.jsonl", jsonl(records)).rejection()
    assert message.count("Problem: ") == message.count("Problem: A field is missing") == 4


def test_a_cut_character_is_named_by_its_line():
    lines = [f"{at},语速很快".encode() for at in range(9)]
    lines[4] = lines[4][:-1]
    assert "line 6" in read("a.csv", b"\n".join([b"id,text", *lines]), Column("text"))[1]
    assert "null character\n  a.csv, line 3" in read("a.csv", "id\n1\n2\0", Column("id"))[1]


@pytest.mark.parametrize(
    "content", ["id，a，b\n1，x，y\n", "id,a,b\n1，x,y\n", "id；a；b\n1；x；y", "id，a，b\n1,x,y"]
)
def test_full_width_separators(content):
    table, _ = read("a.csv", content, Column("id"), Column("a"), Column("b"))
    assert [cells.tolist() for cells in table.cells.values()] == [["1"], ["x"], ["y"]]


def test_a_full_width_comma_in_a_text_is_text_also_in_a_short_row():
    table, _ = read("a.csv", "id,a,b\n1,很快，很响\n", Column("id"), Column("a"), Column("b"))
    assert [cells.tolist() for cells in table.cells.values()] == [["1"], ["很快，很响"], [""]]


@pytest.mark.parametrize("cell", ["1e2147483648", "1E+4294967297", "-1e99999999999999999999"])
def test_a_huge_exponent_is_not_finite(bench, cell):
    prepared(bench, "msp-conversation")
    content = TRACE.to_csv(index=False).replace("1.125", cell)
    assert "not a finite number" in bench.put("a.csv", content).rejection()


def test_junk():
    junk = [".git/a", "a/.DS_Store", "__MACOSX/a", "a\\Thumbs.db", "~$a.xlsx", "__pycache__"]
    assert all(map(is_junk, junk))
    assert not any(map(is_junk, ["./a.csv", ".\\a.csv", "a.b/c", "metadata"]))
