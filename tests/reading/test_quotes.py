"""Quotes never lose a row or shift a cell, whether or not the file's writer minded them."""

import csv
import io
import random

import pytest

from affectbench.problems import Findings, describe
from affectbench.reading.columns import Column
from affectbench.reading.delimited import parse_delimited

NAMES = ["id", "text", "mood"]
BARE = ['"all is well', 'so he said"', '"Oh" he said', 'a 5" disk', '"', '"no, "never""', "plain"]
QUOTED = [*BARE, "one\ntwo", "Well, yes\nNo, sir", "a\tb", "a\tb\nc", "x; y | z", "a\n\nb", '""']


def tables(texts, seed):
    """Headers in any order, with ids of one shape or of several."""
    draw = random.Random(seed)
    for _ in range(40):
        ids = draw.choice([["1", "2", "3", "4"], ["ann_1", "b-x", "7", "e0q6i"]])
        rows = [{"id": n, "text": draw.choice(texts), "mood": draw.choice("xy")} for n in ids]
        names = draw.sample(NAMES, 3)
        yield names, rows, [names, *([row[name] for name in names] for row in rows)]


def read(text, names):
    findings = Findings()
    table = parse_delimited(text, "f", list(map(Column, names)), findings)
    if findings.problems:
        return describe(findings.problems)
    return [{name: table.text(name)[at] for name in names} for at in range(len(table))]


@pytest.mark.parametrize("mark", "\t|")
def test_every_row_of_a_file_without_quoting_is_read(mark):
    for names, rows, lines in tables(BARE, 1):
        assert read("".join(mark.join(cells) + "\n" for cells in lines), names) == rows


@pytest.mark.parametrize("mark", "\t,;|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_file_with_quoting_is_read_as_written(mark, quoting):
    for names, rows, lines in tables(QUOTED, 2):
        text = io.StringIO()
        csv.writer(text, delimiter=mark, quoting=quoting, lineterminator="\n").writerows(lines)
        assert read(text.getvalue(), names) == rows
        assert read(text.getvalue(), ["id"]) == [{"id": row["id"]} for row in rows]


@pytest.mark.parametrize("mark", ",;")
def test_stray_quotes_between_commas_are_refused_or_harmless(mark):
    refused = 0
    for names, rows, lines in tables([text for text in BARE if "," not in text], 3):
        found = read("".join(mark.join(cells) + "\n" for cells in lines), names)
        if isinstance(found, str):
            refused += 1
            assert "quote" in found
        else:
            assert [(r["id"], r["mood"]) for r in found] == [(r["id"], r["mood"]) for r in rows]
    assert 0 < refused < 40


def test_two_quotes_in_one_row_shift_no_cell():
    text = 'id\task\treply\tmood\tnote\n1\t"well\tso"\tcalm\tupset\n'
    assert read(text, ["id", "mood"]) == [{"id": "1", "mood": "calm"}]
    assert "quote" in read(text.replace("\t", ","), ["id", "mood", "note"])


@pytest.mark.parametrize("options", [(), ("--skip", "1", "--header", "id,text,mood")])
def test_an_import_keeps_every_row_and_its_text(importing, tmp_path, options):
    (tmp_path / "own.yaml").write_text(
        "id: [id]\npublic: [text]\ntargets: {mood: {type: class, classes: [x, y]}}\n"
        "scores: {s: {metric: accuracy}}"
    )
    rows = [[str(at), text, "xy"[at % 2]] for at, text in enumerate(BARE)]
    importing.put("a.tsv", "".join("\t".join(row) + "\t\n" for row in [NAMES, *rows]))
    importing.run("table", "--track", tmp_path / "own.yaml", "--phase", "final", *options)
    assert importing.labels("final", "own").to_numpy().tolist() == rows
