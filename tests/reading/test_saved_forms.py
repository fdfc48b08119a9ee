"""However a file was saved, it gives the clean file's scores or a message that names the cause."""

import csv
import io
import json

import pandas as pd
import pytest

from affectbench.declarations.catalogue import FIRST_SEVEN, built_in
from affectbench_toolkit.synthetic.demo import demo_labels, write_entry, write_labels


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype={"video": str})


def floats(text):
    return frame(text).apply(lambda c: c.astype(float) if c.dtype.kind == "i" else c)


def with_header(text, change):
    header, rest = text.split("\n", 1)
    return f"{change(header)}\n{rest}"


def again(text, header):
    first, second, rest = text.split("\n", 2)
    return f"{first}\n{second}\n{header(first)}\n{rest}"


def records(text):
    return [json.loads(line) for line in text.splitlines()]


AS_R = {"sep": " ", "index_label": False, "quoting": csv.QUOTE_NONNUMERIC}
ANY_FILE = {
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "doubled cr": lambda t: t.replace("\n", "\r\r\n"),
    "no last newline": str.rstrip,
    "blank lines": lambda t: "\n" + t.replace("\n", "\n\n  \n"),
    **{e: lambda t, e=e: t.encode(e) for e in ("utf-8-sig", "utf-16", "utf-32", "gb18030")},
}
TABLE = {
    **ANY_FILE,
    "pandas index": lambda t: frame(t).to_csv(),
    "reordered, extra": lambda t: (
        frame(t).iloc[:, ::-1].assign(note='a, "b"\nc').to_csv(index=False)
    ),
    "floats": lambda t: floats(t).to_csv(index=False),
    "fixed decimals": lambda t: floats(t).to_csv(index=False, float_format="%.6f"),
    "german excel": lambda t: floats(t).to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda t: floats(t).to_csv(index=False, decimal=","),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "unicode text": lambda t: t.replace(",", "\t").encode("utf-16"),
    "pipes": lambda t: t.replace(",", " | "),
    "aligned": lambda t: t.replace(",", "   "),
    "spaces after commas": lambda t: t.replace(",", ", "),
    "all quoted": lambda t: frame(t).to_csv(index=False, quoting=csv.QUOTE_ALL),
    "r write.table": lambda t: frame(t).to_csv(**AS_R),
    "r, appended": lambda t: again(frame(t).rename("a.{}".format).to_csv(**AS_R), str),
    "aligned, title": lambda t: "These are our best results\n" + t.replace(",", " "),
    "cr, then lf": lambda t: t.replace("\n", "\r") + "\r" * 110_000 + "\n",
    "title": lambda t: "Résultats (final),,\n# run 7\n,,,\n" + t,
    "western title": lambda t: ("Résultats de l’équipe\n" + t).encode("cp1252"),
    "empty rows": lambda t: t + ",,\n,,,,,,,\n",
    "trailing separators": lambda t: t.replace("\n", ",,\n"),
    "header in capitals": lambda t: with_header(t, lambda h: h.upper().replace("_", " ")),
    "header again": lambda t: again(t, str),
    "joined files": lambda t: again(t, lambda header: f"\ufeff{header} "),
}
JSON_LINES = {
    **ANY_FILE,
    "ascii escapes": lambda t: "\n".join(map(json.dumps, records(t))),
    "one array": lambda t: json.dumps(records(t)),
    "indented array": lambda t: json.dumps(records(t), indent=2, ensure_ascii=False),
    "keys in capitals": lambda t: json.dumps([{k.upper(): r[k] for k in r} for r in records(t)]),
    "extra fields": lambda t: t.replace("{", '{"_id": 7, "why": {"steps": [1, null]}, '),
    "unicode separators": lambda t: t.replace('"}', '\u2028\x85😀\\ud83d"}'),
}


@pytest.mark.parametrize("track", [built_in(name) for name in FIRST_SEVEN], ids=FIRST_SEVEN)
@pytest.mark.slow
def test_saved_forms_of_an_entry(track, bench):
    labels = demo_labels(track, size=6)
    write_labels(track, labels, bench.reference)
    write_entry(track, labels, bench.entry)
    clean, file = bench.scores(), track.files_for()[0]
    text = (bench.entry / file.name).read_text("utf-8")
    for name, save in (JSON_LINES if file.is_jsonl else TABLE).items():
        assert bench.put(file.name, save(text)).scores() == pytest.approx(clean, abs=1e-9), name


@pytest.mark.parametrize("track", [built_in(name) for name in FIRST_SEVEN], ids=FIRST_SEVEN)
def test_saved_forms_of_labels(track, bench):
    labels = demo_labels(track, size=6)
    write_labels(track, labels, bench.reference)
    write_entry(track, labels, bench.entry)
    clean, path = bench.result(), bench.reference / track.name / "labels.csv"
    text = path.read_text("utf-8")
    for name in ("crlf", "gb18030", "pandas index", "german excel", "title", "header again"):
        saved = TABLE[name](text)
        path.write_bytes(saved.encode() if isinstance(saved, str) else saved)
        result = bench.result()
        assert (result.scores, result.signature) == (pytest.approx(clean.scores), clean.signature)


HEADER = "subject,video,onset,offset,emotion"
ROW = "1,a,10,19,negative"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            f'Title\n\n{HEADER},note\r\n{ROW},"two\nlines"\n\n{HEADER},note\n1,a,x,9,others',
            "line 8",
        ),
        (f"{ROW}\n{HEADER}\n", "above the header"),
        (f"{ROW}\n", "column is missing"),
        (f"{HEADER},Emotion\n{ROW},positive", "appears twice"),
        (f"{HEADER},\n{ROW}\n1,a,10,0,19,negative", "more cells"),
        (HEADER + f"\n{ROW}" * 99 + f"\n{ROW},a,b,c", "line 101"),
        (f'{HEADER}\n{ROW}\n1,"a,1,2,others\n{ROW}', "below\n  cas_pred.csv, line 3"),
        (f"{HEADER}\n{ROW}".encode("utf-16-le"), "UTF-8"),
        (b"PK\x03\x04\x00\x00\xff\x81", "workbook"),
        ("\n \n", "empty"),
        (f'{HEADER},note\n{ROW},"brow\n{ROW},x\n{ROW},"lip"', "below\n  cas_pred.csv, line 2"),
        (f'{HEADER},note\n{ROW},x\n{ROW},"\n{ROW},"', "below\n  cas_pred.csv, line 3"),
        *((f"{HEADER}\n{ROW}\n".replace(",", s) + f"{HEADER}\n{ROW}", "above") for s in ";\t "),
        (f"1,a,10,20\n{HEADER}\n{ROW}", "above the header"),
        (f"{ROW}\n{HEADER}\n{ROW}".replace(",", " "), "above the header"),
        (f'{HEADER}\n1,a,"1,000","2,000",others', "thousands"),
    ],
    ids=range(18),
)
def test_messages_about_tables(bench, content, expected):
    bench.labels("megc-str", f"dataset,{HEADER}\ncas,{ROW}")
    assert expected in bench.put("cas_pred.csv", content).rejection()


GOOD = '{"video_id": "q", "answer": "yes"}'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            f"\n\n{GOOD[:-1]}\n{GOOD}\n{{'a': 1}}",
            "JSON (2 times)\n  answers.jsonl, line 3",
        ),
        ('[\n {\n "video_id": "q", "answer": "a"\n },\n {"video_id": "z"}]', "line 5"),
        ('["q", "yes"]', "not a JSON object"),
        ('{"video_id": "q", "Answer": "a", "answer": "b"}', "appears twice"),
        ('{"video_id": "q", "response": "yes"}', "missing"),
        (f"{GOOD}\n{GOOD}", "line 2"),
        ("[]", "empty"),
    ],
    ids=range(7),
)
def test_messages_about_json(answers, content, expected):
    assert expected in answers().put("answers.jsonl", content).rejection()


def test_a_broken_json_line_hides_no_other_problem(answers):
    bench = answers("a,yes\nb,yes\nc,yes")
    lines = ["{'video_id': 'a', 'answer': 'x'}", GOOD.replace("q", "b"), GOOD.replace("q", "b")]
    said = bench.put("answers.jsonl", "\n".join([*lines, GOOD.replace("q", "c")])).rejection()
    assert "single quotes" in said and "appears twice" in said and "missing" not in said
    assert "An item is missing" in bench.put("answers.jsonl", "\n".join(lines)).rejection()


def test_each_broken_record_of_an_indented_list_is_found_at_its_line(answers):
    rows = [{"video_id": name, "answer": "yes", "steps": [{"a": 1}]} for name in "abzc"]
    text = json.dumps(rows, indent=2).replace('"b",', '"b"').replace('"c"', "'c'")
    said = answers("a,yes\nb,yes\nc,yes").put("answers.jsonl", text).rejection()
    assert "JSON (2 times)" in said and "line 13," in said and "line 30," in said
    assert "not in the manifest" in said and "missing" not in said


@pytest.mark.parametrize("size", [3, 6_000, 30_000])
@pytest.mark.parametrize("wrap", [dict, lambda pairs: {"rows": [{k: v} for k, v in pairs]}])
def test_one_indented_object_around_all_rows_is_named(answers, wrap, size):
    text = json.dumps(wrap((f"clip_{n}", "yes") for n in range(size)), indent=2)
    said = answers().put("answers.jsonl", text).rejection()
    assert "an object of its own" in said and "characters a line" not in said


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("padding", range(3))
def test_a_long_file_is_known_by_its_header_wherever_its_head_ends(bench, encoding, padding):
    rows = "".join(f"{n},N,{'语' * 200}\n" for n in range(100))
    bench.labels("msp-podcast-categorical", f"FileName,EmoClass,note\n{rows}")
    content = f"FileName,EmoClass,note{'s' * padding}\n{rows}".encode(encoding)
    assert bench.put("mine.csv", content).scores()["pod_f1"] == 1
