"""Entries and labels in a benchmark's own form."""

import io
import json
import re
import shlex
import zipfile
from unittest import mock

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import affectbench
from affectbench import limits
from affectbench.api.loading import load_manifests
from affectbench.declarations.catalogue import catalogue
from affectbench.entries.entry_files import filled
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.fields import matched
from affectbench.reading.jsonl import Fields
from affectbench.reading.layout import Layout
from affectbench_toolkit.bundle.pages.own_form import own_form
from workbench import jsonl

NUMBER = "targets: {level: {type: number, range: [0, 9]}}\nscores: {mae: {metric: mae}}\n"
SET = "targets: {words: {type: set}}\nscores: {f1: {metric: micro_f1}}\n"
LEVELS, WORDS = "id,level\n1,1\n2,2\n3,4\n", "id,words\n1,a_1;b_2\n2,\n3,c_3\n"
KEYED = "{rows: 'all/{id}', header: [level]}"
LINES = "{header: [level], set: {id: '{row}'}}"
PAIRS = "{rows: found/*, header: [x, y], rename: {talk: id}, set: {words: '{x}_{y}'}}"


def declare(bench, layout, file="p.json", targets=NUMBER):
    labels = WORDS if targets == SET else LEVELS
    return bench.declare(f"id: [id]\nfile: {file}\nlayout: {layout}\n{targets}", labels)


FORMS = [
    (
        KEYED,
        "p.json",
        '{"team": [1], "all": {"3": 1, "1": 1, "2": 2}}',
        "--rows all/{id} --header level",
    ),
    (
        "{rows: '{id}'}",
        "p.json",
        '{"1": {"level": 1}, "2": {"level": 2}, "3": {"Level": 1}}',
        "--rows {id}",
    ),
    ("{header: [id, level]}", "p.jsonl", '[1, 1]\n["2", 2.0]\n\n[3, "1"]\n', "--header id,level"),
    (
        "{rows: '*', header: [level], set: {id: '{row}'}}",
        "p.json",
        "[1,\n2, 1]",
        "--rows * --header level --set id={row}",
    ),
    (
        "{rows: got/*, rename: {cell: raw}, extract: {raw: '{n}#{level}'}, set: {id: '{n}'}}",
        "p.json",
        '[{"got": [{"cell": "1#1"}, {"cell": "2 # 2"}]}, {"got": []}, {"got": [{"cell": "3#1"}]}]',
        "--rows got/* --rename cell=raw --extract raw={n}#{level} --set id={n}",
    ),
    (LINES, "p.txt", "1\r\n2,0\r\n1\r\n\r\n", "--header level --set id={row}"),
    (
        "{skip: 2, header: [id, text, level]}",
        "p.tsv",
        'a\tb\tc\n9\t9\t9\n1\t"so, so\t1\n2\tmy id has a level\t2\n3\t\t1\n',
        "--skip 2 --header id,text,level",
    ),
    (
        "{rows: 'levels/[id]', header: [level]}",
        "p.json",
        '{"levels": [1, 2, 1]}',
        "--rows levels/[id] --header level",
    ),
    ("{rows: '[id]'}", "p.jsonl", '{"level": 1}\n\n{"level": 2}\n{"level": 1}\n', "--rows [id]"),
    (
        "{rows: levels/*, header: [level], rename: {ids: id}}",
        "p.json",
        '[{"ids": [2, 1], "levels": [2, 1]}, {"levels": [], "ids": []}, {"levels": [1], "ids": 3}]',
        "--rows levels/* --header level --rename ids=id",
    ),
    (
        "{extract: {said: '{level}:*'}}",
        "p.tsv",
        "id\tsaid\n1\t1: low\n2\t2\n3\t1:\n",
        "--extract said={level}:*",
    ),
    ("{rename: {name: id}}", "p.dat", "Run 4\nlevel;name\n1;1\n2;2\n1;3\n", "--rename name=id"),
]


@pytest.mark.parametrize(("layout", "file", "content", "options"), FORMS, ids=range(len(FORMS)))
@pytest.mark.parametrize("is_fenced", [False, True])
def test_one_reader_serves_entries_and_labels(
    bench, importing, layout, file, content, options, is_fenced
):
    if is_fenced:
        content = f"```text\n{content}\n```\n"
        layout, options = layout.replace("skip: 2", "skip: 3"), options.replace("skip 2", "skip 3")
    declare(bench, layout, file).put(file, content)
    assert bench.scores()["mae"] == 1
    importing.put(file, content)
    track = importing.source.with_name("own.yaml")
    track.write_text(f"id: [id]\n{NUMBER}")
    importing.run("table", "--track", track, "--phase", "final", *options.split())
    rows = importing.labels("final", "own").sort_values("id")
    assert [float(level.replace(",", ".")) for level in rows["level"]] == [1, 2, 1]


@pytest.mark.parametrize(
    ("layout", "file", "targets"),
    [
        *((layout, file, NUMBER) for layout, file, *_ in FORMS[:3] + FORMS[5:]),
        ("{rows: got/*, extract: {both: '{id}#{level}'}}", "p.jsonl", NUMBER),
        ("{rows: '{id}/*', header: [words]}", "p.json", SET),
        (PAIRS, "p.json", SET),
    ],
    ids=range(13),
)
def test_the_page_shows_a_valid_entry(bench, layout, file, targets):
    manifest = load_manifests(declare(bench, layout, file, targets).reference)["own"]
    rows = filled(manifest, examples=True).to_dict("records")
    shown = own_form(manifest.track, manifest.track.files_for()[0], rows)
    assert bench.put(file, shown).scores()
    assert not shown.startswith(("id,", '{"id"'))


@pytest.mark.parametrize("file", ["p.json", "p.ndjson", "p.txt", "p.tsv", "p.xlsx"])
def test_a_plain_table_is_read_as_always(bench, tmp_path, file):
    declare(bench, KEYED if "json" in file else LINES, file)
    rows = pd.DataFrame({"id": [3, 2, 1], "level": [1, 2, 1]})
    written = affectbench.write_entry(rows, bench.reference, tmp_path / "e.zip", quiet=True)
    assert affectbench.score(written.path, bench.reference).scores["mae"] == 1


def test_a_workbook_may_lack_its_header(bench):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for level in (1, 2, 1):
        book.active.append([level])
    book.save(stream)
    assert declare(bench, LINES, "p.txt").put("p.xlsx", stream.getvalue()).scores()["mae"] == 1


def test_rows_of_a_set_are_united(bench, importing):
    records = [
        {"talk": 2, "found": []},
        {"found": [["a", 1], ["b", 2.0], ["a", "1"]], "talk": 1},
        {"talk": 3, "found": [["c", 4]]},
    ]
    assert declare(bench, PAIRS, targets=SET).put("p.json", jsonl(records)).scores()["f1"] == 2 / 3
    importing.put("gold.json", json.dumps(records))
    options = "--rows found/* --header x,y --rename talk=id --set words={x}_{y} --phase final"
    importing.run("table", "--track", bench.reference / "own/track.yaml", *options.split())
    rows = importing.labels("final", "own").set_index("id")["words"]
    assert {at: {*words.split(";")} for at, words in rows.items()} == {
        "1": {"a_1", "b_2"},
        "2": {""},
        "3": {"c_4"},
    }


def test_an_empty_list_does_not_pass_for_a_plain_table(bench):
    declare(bench, "{rows: words/*, header: [x, y], set: {words: '{x}_{y}'}}", targets=SET)
    lists = {2: [], 1: [["a", 1], ["b", 2]], 3: [["c", 3]]}
    records = [{"id": at, "words": words} for at, words in lists.items()]
    assert bench.put("p.json", jsonl(records)).scores()["f1"] == 1


def test_a_blank_line_is_the_empty_set(bench):
    declare(bench, "{header: [words], set: {id: '{row}'}}", "p.txt", SET)
    assert bench.put("p.txt", "a_1;b_2\n\nc_3\n").scores()["f1"] == 1


def test_a_fence_is_no_answer_and_moves_no_line(bench):
    declare(bench, "{header: [words], set: {id: '{row}'}}", "p.txt", SET)
    assert bench.put("p.txt", "\n```\na_1;b_2\n\nc_3\n```\n\n").scores()["f1"] == 1
    assert "p.txt, line 5" in bench.put("p.txt", "```\na\nb\nc\nd\n```").rejection()


@pytest.mark.parametrize("command", ["table", "raters"])
def test_a_fence_is_no_item(importing, command):
    importing.put("gold.csv", f"Here they are:\n```csv\n{LEVELS}```\n")
    track = importing.source.with_name("own.yaml")
    track.write_text(f"id: [id]\n{NUMBER}")
    importing.run(command, "--track", track, "--phase", "final")
    assert list(importing.labels("final", "own")["id"]) == ["1", "2", "3"]


def test_lists_side_by_side_must_be_equally_long(bench):
    declare(bench, "{rows: levels/*, header: [level], rename: {ids: id}}")
    content = '[{"ids": [1], "levels": [1]},\n{"levels": [1, 2],\n"ids": [2, 3, 4]}]'
    assert "differ in length\n  p.json, line 2, at /1" in bench.put("p.json", content).rejection()


def test_rows_are_counted_on_through_the_files(importing):
    talks = [{"who": ["x", "y"], "levels": [1, 2]}, {"who": ["z"], "levels": [3]}]
    importing.put("a_tst.json", json.dumps(talks))
    importing.put("b_tst.json", json.dumps(talks[::-1]))
    track = importing.source.with_name("own.yaml")
    track.write_text(f"id: [id]\ngroup: talk\n{NUMBER}")
    options = "--rows [talk]/levels/* --header level --set id={running_row} --keep who"
    importing.run("table", "--track", track, *options.split())
    rows = importing.labels("final", "own")[["id", "talk", "who", "level"]]
    assert " ".join(rows.sum(axis=1)) == "11x1 21y2 32z3 41z3 52x1 62y2"


@pytest.mark.parametrize(
    ("layout", "content"),
    [
        ("{rename: {Said: level}}", "id,Said\n1,77\n"),
        ("{rename: {Said: raw}, extract: {raw: '{level}:*'}}", "id,Said\n1,77: high\n"),
    ],
)
def test_a_problem_names_the_column_as_it_was_sent(bench, layout, content):
    said = declare(bench, layout, "p.csv").put("p.csv", content).rejection()
    assert "range\n  p.csv, line 2, column Said, value" in said


@pytest.mark.parametrize(
    ("layout", "options", "suffix", "whole", "short"),
    [
        ("{header: [id, a, b]}", "--header id,a,b", "txt", "1 {} {}", "1 {1}"),
        ("{header: [id, a, b]}", "--header id,a,b", "txt", "1 {} {}", "1 - {1}"),
        ("{header: [id, a, b]}", "--header id,a,b", "jsonl", "[1, {}, {}]", "[1, {1}]"),
        ("{extract: {x: '<{a}>'}}", "--extract x=<{a}>", "csv", "id,x,b\n1,<{}>,{}", "id,b\n1,{1}"),
    ],
    ids=range(4),
)
def test_a_dataset_may_leave_out_what_it_lacks(
    bench, importing, layout, options, suffix, whole, short
):
    declaration = f"""
        id: [dataset, id]
        file: "{{dataset}}.{suffix}"
        datasets: {{eng: {{without: [a]}}, deu: {{title: German}}}}
        layout: {layout}
        targets: {{a: {{type: number}}, b: {{type: number}}}}
        scores: {{a_mae: {{metric: mae, target: a}}, b_mae: {{metric: mae, target: b}}}}
    """
    bench.declare(declaration, "dataset,id,a,b\neng,1,,0\ndeu,1,0,0\n")
    for place in (bench, importing):
        place.put(f"deu.{suffix}", whole.format(1, 2))
        place.put(f"eng.{suffix}", short.format(None, 6))
    assert (bench.scores()["a_mae"], bench.scores()["b_mae"]) == (1, 4)
    track = bench.reference / "own/track.yaml"
    importing.run("table", "--track", track, "--phase", "final", *options.split())
    rows = importing.labels("final", "own").set_index("dataset")
    assert (rows["a"]["deu"], rows["b"].to_dict()) == ("1", {"deu": "2", "eng": "6"})
    assert f"deu.{suffix}" in bench.put(f"deu.{suffix}", short.format(None, 6)).rejection()


def test_a_word_does_not_pass_for_a_cell_that_a_dataset_lacks(bench):
    declaration = """
        id: [dataset, id]
        file: "{dataset}.txt"
        datasets: {eng: {without: [level]}, deu: {title: German}}
        layout: {header: [id, level, words]}
        targets: {level: {type: number}, words: {type: set}}
        scores: {f1: {metric: micro_f1, target: words}}
    """
    bench.declare(declaration, "dataset,id,level,words\neng,1,,not calm\ndeu,1,0,ruhig\n")
    assert bench.put("deu.txt", "1 0 ruhig").put("eng.txt", "1\tnot calm").scores()["f1"] == 1


def test_a_blank_line_among_numbers_is_named(bench):
    said = declare(bench, LINES, "p.txt").put("p.txt", "1\n\n1\n").rejection()
    assert "An item is missing" in said and "not counted\n  p.txt, line 3" in said


def test_a_recording_may_have_no_events(bench):
    declaration = """
        kind: intervals
        id: [video]
        file: p.json
        layout: {rows: "{video}/*", header: [onset, offset]}
        scores: {f1: {metric: spotting_f1}}
    """
    bench.declare(declaration, "video,onset,offset\na,1,9\na,21,29\nb,,\n")
    assert bench.put("p.json", '{"a": [[1, 9]], "b": []}').scores()["f1"] == 2 / 3
    assert bench.put("p.json", '{"a": [], "b": null}').scores()["f1"] == 0


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            '{"all": {"1": 1,\n"2": 2,\n\n"3": 77}}',
            "range\n  p.json, line 4, at /all/3, column level",
        ),
        ('{"all": {"1": 1, "2": 2, "1": 3}}', "appears twice\n  p.json, line 1, at /all/1"),
        ('{"all": {"1": 1}, "all": {"2": 1}}', "appears twice"),
        ('{"all": {"1": 1, "2": 2}}', "An item is missing"),
        ('{"all": {"1": [1, 2]}}', "another number of values"),
        ('{"all": [1, 2, 3]}', "not a JSON object\n  p.json, line 1, at /all"),
        ('{"al": {"1": 1}}', "Put the rows at all/{id}"),
        ('{"all": {"1": 1,\n"2": 2', "not valid JSON\n  p.json, line 2"),
        ('{"all": {"1": 1 "2": 2}}', "not valid JSON"),
        ('{"all": {1: 1}}', "not valid JSON"),
        ("", "The file is empty"),
        ('{"all": {"1": %s}}' % ("[" * 19 + "]" * 19), "20 levels"),
        ('{"all": {"1": %s}}' % ("[" * 500_000), "20 levels"),
        ('{"note": "%s"}' % ("x" * 500_000), "100,000 characters"),
        ('{"all": {"1": 1, "2": 2, "3": 1, "4": 1, "5": 1, "6": 1, "7": 1}}', "limit of 6 rows"),
    ],
    ids=range(15),
)
def test_a_problem_points_into_the_file(bench, monkeypatch, content, said):
    monkeypatch.setattr(limits, "USUAL_ROWS", 1)
    assert said in declare(bench, KEYED).put("p.json", content).rejection()


def test_one_object_may_be_longer_than_a_record(bench):
    ids = [f"{'clip' * 50}{at}" for at in range(3_000)]
    labels = pd.DataFrame({"id": ids, "level": 1})
    bench.declare(f"id: [id]\nfile: p.json\nlayout: {KEYED}\n{NUMBER}", labels)
    levels = dict.fromkeys(ids, 3)
    assert bench.put("p.json", json.dumps({"all": levels})).scores()["mae"] == 2
    broken = json.dumps({"all": levels | {ids[-1]: "x"}}, indent=1)
    assert "line 3002" in bench.put("p.json", broken).rejection()


@given(
    st.dictionaries(st.text(max_size=3), st.lists(st.text('a"{,]é', max_size=3), max_size=3)),
    st.sampled_from([None, 0, 3]),
)
def test_rows_are_those_of_the_json_module_wherever_the_window_ends(lists, indent):
    content = json.dumps({"all": lists, "note": "last"}, indent=indent).encode()
    fields = Fields([Column("id"), Column("word"), Column("note")], "p.json", Findings(), 1_000)
    with mock.patch.object(limits, "LINE_LENGTH", 40):
        table = Layout(rows="all/{id}/*", header=["word"]).json_table(content, fields, False)
    expected = [(key, word, "last") for key, words in lists.items() for word in words]
    assert list(zip(*table.cells.values(), strict=True)) == expected


def test_pack_keeps_the_file_as_it_is(bench, cli, tmp_path):
    declare(bench, LINES, "p.txt").put("out/P.CSV", "1\n2\n1\n")
    cli("pack", bench.entry, "--reference", bench.reference, "--output", tmp_path / "e.zip")
    assert zipfile.ZipFile(tmp_path / "e.zip").read("p.txt") == b"1\n2\n1\n"


def test_no_path_shows_a_label(bench, importing):
    importing.put("gold.json", '{"secret": [[1, 2]]}')
    track = declare(bench, PAIRS, targets=SET).reference / "own/track.yaml"
    options = "--rows", "{words}/*", "--header", "id", "--phase", "final"
    said = importing.run("table", "--track", track, *options, code=3)
    assert "gold.json, line 1" in said and "secret" not in said


@pytest.mark.parametrize(
    ("layout", "file", "said"),
    [
        ("{row: a}", "p.json", "Did you mean 'rows'"),
        ("{rows: 'a/{b'}", "p.json", "is no path"),
        ("{rows: a/*}", "p.csv", "must end in .json"),
        ("{skip: -1}", "p.csv", "whole number"),
        ("{header: [level]}", "p.csv", "this lacks id"),
        ("{header: [id, ID, level]}", "p.csv", "a name of its own"),
        ("{rename: {a: levle}}", "p.csv", "Did you mean 'level'"),
        ("{rename: {a: id}, set: {id: x}}", "p.csv", "only once"),
        ("{rename: {level: id}}", "p.csv", "no step makes it again"),
        ("{set: {id: 'x{id}'}}", "p.csv", "would be read as is"),
        ("{set: {id: '{a'}}", "p.csv", "is no template"),
        ("{}", "p.npy", "It ends in .csv"),
    ],
)
def test_a_layout_that_cannot_work_is_refused(bench, layout, file, said):
    assert said in declare(bench, layout, file).put("p.csv", LEVELS).fault()


def test_the_signature_covers_the_layout(bench):
    layouts = "{}", "{header: [id, level]}", "{header: [level, id]}"
    signed = {
        declare(bench, each, "p.csv").put("p.csv", LEVELS).result().signature for each in layouts
    }
    assert len(signed) == 3


@given(
    st.lists(st.sampled_from(["_", "_x", "x", "*", "{}"]), max_size=5), st.text("x_", max_size=8)
)
def test_a_pattern_reads_as_a_greedy_expression_would(pieces, text):
    pattern = "".join(f"{{f{at}}}" if p == "{}" else p for at, p in enumerate(pieces))
    expression = re.sub(r"\{(\w+)\}", r"(?P<\1>.+)", pattern.replace("*", ".*"))
    expected, found = re.fullmatch(expression, text), matched(pattern, text)
    assert (expected is None) == (found is None)
    assert not expected or expected.groupdict().items() <= found.items()


def test_the_help_has_a_sound_command_for_every_built_in_track(cli):
    shown = cli("import", "--help").output
    for track in catalogue().values():
        assert f"{track.name}\n    {track.import_command}\n" in shown
        # Only the corpus is missing here.
        assert "does not exist" in cli(*shlex.split(track.import_command)[1:]).output


def test_a_pattern_in_brackets_takes_an_interval_out_of_a_json_list(bench):
    declaration = """
    kind: intervals
    id: [video]
    time: seconds
    confidence: score
    file: p.json
    layout: {rows: "results/{video}/*", extract: {segment: "[{onset}, {offset}]"}}
    scores: {ap: {metric: average_precision}}
    """
    found = {name: [{"segment": [1.5, 4], "score": sure}] for name, sure in (("a", 1), ("b", 2))}
    bench.declare(declaration, "video,onset,offset\na,1.5,4\nb,,\nc,1,2")
    # A false alarm comes first, and the hit finds one of two events.
    assert bench.put("p.json", json.dumps({"results": found | {"c": []}})).scores()["ap"] == 0.25
