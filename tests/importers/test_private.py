"""`import --private`, and what a second import leaves as it is."""

import pandas as pd
import pytest

from affectbench_toolkit.commands.import_ import command

TRACK = """
id: [clip]
group: speaker
targets: {mood: {type: class, classes: [calm, upset]}}
scores: {acc: {metric: accuracy}}
"""


def clips(speakers=20):
    rows = [
        (f"{split}{n}-{mood}", f"{split}{n}", mood, split)
        for split in ("dev", "test")
        for n in range(speakers)
        for mood in ("calm", "upset")
    ]
    return pd.DataFrame(rows, columns=["clip", "speaker", "mood", "split"])


@pytest.fixture
def run(importing, tmp_path):
    """Imports rows, and returns the private speakers."""

    def imported(rows, *options, code=0, track=TRACK):
        (tmp_path / "films.yaml").write_text(track)
        importing.put("clips.csv", rows.to_csv(index=False))
        options = "--track", tmp_path / "films.yaml", "--overwrite", *options
        imported.output = importing.run("table", *options, code=code)
        if code:
            return imported.output
        labels = importing.labels("final", "films")
        return set(labels["speaker"][labels["private"] == "yes"]) if "private" in labels else set()

    return imported


def test_the_share_is_exact_and_only_in_the_final_phase(run, importing):
    assert len(run(clips(), "--private", "70%")) == 14
    assert "40 rows, 20 groups; private: 28 rows, 14 groups" in run.output
    assert "private" not in importing.labels("development", "films")
    assert [len(run(clips(), "--private", share)) for share in (1, 99)] == [1, 19]


def test_a_fresh_import_draws_the_same_groups(run, importing, tmp_path):
    first = run(clips(), "--private", 50)
    withdrawn = clips()["speaker"].isin([min(first), "test3"]).map({True: "no", False: ""})
    for at, rows in enumerate((clips()[::-1], clips().assign(scored=withdrawn))):
        importing.output = tmp_path / f"fresh{at}"
        assert run(rows, "--private", 50) == first
    assert run(clips(), "--private", 50, "--seed", 1) != first


@pytest.mark.parametrize("options", [(), ("--private", 50)])
def test_no_group_changes_sides_in_a_later_import(run, options):
    first, old = run(clips(), "--private", 50), set(clips()["speaker"])
    grown = run(clips(30), *options)
    assert (grown & old, len(grown)) == (first, 15)
    gone = sorted(grown)[:4]
    fewer = clips(30).query("speaker not in @gone")
    assert run(fewer, *options) == run(fewer, *options) == grown - set(gone)


def test_a_smaller_share_says_what_becomes_public(run):
    assert run(clips(), "--private", 50) > run(clips(), "--private", 25)
    assert "Not private after this import: 10 items" in run.output


def test_each_value_of_a_public_breakdown_gets_both_sides(run):
    rows = clips().assign(language=lambda rows: rows["speaker"].isin(["test1", "test2"]))
    track = TRACK + "public: [language]\nbreakdown: language"
    for share in (5, 95):
        assert len(run(rows, "--private", share, track=track) & {"test1", "test2"}) == 1


def test_the_tables_own_column_is_taken_and_outlasts_its_removal(run):
    rows = clips().assign(Private=["yes" if s == "test7" else "No" for s in clips()["speaker"]])
    assert run(rows) == run(clips()) == {"test7"}
    assert "leave out --private" in run(rows, "--private", 50, code=2)
    assert run(clips().assign(private="no")) == set()


@pytest.mark.parametrize("share", ["0", "100", "0.3", "half", "nan"])
def test_a_share_must_be_a_percentage(run, share):
    assert "from 1 to 99" in run(clips(), "--private", share, code=2)


def test_it_needs_a_final_phase_with_two_groups(run, importing):
    assert "two groups" in run(clips(1), "--private", 50, code=3)
    assert "no row goes there" in run(clips().query("split == 'dev'"), "--private", 50, code=3)
    assert not importing.output.exists()


@pytest.mark.parametrize("options", [(), ("--private", 50)])
def test_withdrawing_an_item_changes_only_its_phase(run, importing, options):
    run(clips(), *options)
    before = importing.files()
    run(clips().assign(scored=["no"] + ["yes"] * 79), *options)
    changed = [path for path, content in importing.files().items() if before.get(path) != content]
    assert changed == [importing.output / "development/films/labels.csv"]


def test_labels_that_have_a_blank_column_scored_keep_it(run, importing):
    run(clips())
    file = importing.output / "final/films/labels.csv"
    rows = importing.labels("final", "films")
    rows.insert(rows.columns.get_loc("mood") + 1, "scored", "")
    rows.to_csv(file, index=False, lineterminator="\n")
    before = file.read_bytes()
    run(clips().assign(scored=["no"] + [""] * 79))
    assert file.read_bytes() == before


def test_every_importer_has_the_option(cli):
    for name in command.commands:
        assert "--private PERCENT" in cli("import", name, "--help").stdout


def test_raters_traces_are_private_by_recording(importing, tmp_path):
    declaration = "kind: traces\nid: [video]\ntime: {column: time, step: 1}\n"
    declaration += "targets: {joy: {type: number}}\nscores: {ccc: {metric: ccc}}"
    (tmp_path / "felt.yaml").write_text(declaration)
    options = "--track", tmp_path / "felt.yaml", "--phase", "final", "--overwrite"
    rows = pd.DataFrame({"video": [*"aaabbb"], "time": [0, 1, 2] * 2, "joy": range(6)})
    importing.put("all.csv", rows.to_csv(index=False))
    importing.run("raters", *options, "--private", 50)
    marks = importing.labels("final", "felt").drop_duplicates(["video", "private"])
    assert sorted(marks["private"]) == ["no", "yes"]
    importing.put("all.csv", rows.assign(private=[0, 1, 1, 0, 0, 0]).to_csv(index=False))
    assert "differ in private" in importing.run("raters", *options, code=3)
