"""Hidden labels stay in the reference data."""

import io
import json
import zipfile

import pandas as pd
import pytest

import affectbench
from affectbench.declarations.catalogue import FIRST_SEVEN
from affectbench.worker import program

MARKER = "zebrafinch4417"
STR, VQA, CAPTION = "megc-str", "megc-vqa", "emotiontalk-caption"
RECOGNITION = ("--data", "data", "--track", "emotiontalk-recognition")


def marked(column):
    def change(rows):
        # The answers to the two class questions must stay classes.
        free = ~rows.get("question", rows[column]).str.contains("expression class")
        rows.loc[free, column] = rows.loc[free, column] + f" {MARKER}"
        return rows

    return change


def unpacked(files):
    for name, content in files.items():
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as inner:
                yield from unpacked({f"{name}/{n}": inner.read(n) for n in inner.namelist()})
        else:
            yield name, content


@pytest.mark.slow
def test_a_marker_in_the_labels_is_in_no_kit_page_log_or_report(challenge, tmp_path):
    challenge.labels(CAPTION, change=marked("caption"))
    challenge.labels(VQA, change=marked("answer"))
    challenge.edit("code_entries: false", "code_entries: true")
    seen = challenge.build("--data", "data")
    for name in ("all", CAPTION, VQA):
        holders = [
            n for n, content in unpacked(challenge.files(name)) if MARKER.encode() in content
        ]
        assert holders
        assert all(n.startswith("reference_data/") and n.endswith("/labels.csv") for n in holders)

    (tmp_path / "snoop").mkdir()
    (tmp_path / "snoop/model.py").write_text(
        "def predict(track, input_dir, output_dir):\n"
        "    print([p.read_text() for p in input_dir.parent.rglob('*') if p.is_file()])\n"
    )
    (tmp_path / "emotiontalk_caption_pred.jsonl").write_text('{"id": "nobody"}\n')
    entries = {"starting_kit/examples": 0, tmp_path / "snoop": 1}
    entries[tmp_path / "emotiontalk_caption_pred.jsonl"] = 1
    for entry, code in entries.items():
        output = ("--output", tmp_path / "out", "--worker", "later")
        result = challenge.cli("dry-run", "dist/all.zip", entry, *output)
        assert result.exit_code == code, result.output
        assert (tmp_path / "out/detailed_results.html").exists()
        seen += result.output + "".join(p.read_text() for p in (tmp_path / "out").iterdir())
    assert "What is the coarse expression class?" in seen
    assert MARKER not in seen


def test_a_column_that_scoring_does_not_read_is_in_no_bundle(challenge, no_leak_search):
    folder = challenge.labels(STR, change=lambda rows: rows.assign(sex=MARKER))
    challenge.build("--data", "data", "--track", STR)
    assert not [n for n, content in unpacked(challenge.files(STR)) if MARKER.encode() in content]
    built = affectbench.load(f"dist/{STR}.zip", phase="development")[STR]
    assert built.fingerprint == affectbench.load(folder.parent)[STR].fingerprint


def test_unusable_labels_are_refused_without_quoting_them(challenge, tmp_path, capsys):
    folder = challenge.labels(STR, change=lambda rows: rows.assign(emotion=MARKER))
    message = challenge.refuse("--data", "data")
    assert f"development/{STR}/labels.csv, line " in message
    assert program.main(challenge.folder / "starting_kit/examples", folder.parent, tmp_path) == 3
    report = (tmp_path / "detailed_results.html").read_text()
    assert MARKER not in message + report + "".join(capsys.readouterr())


def test_a_crash_of_the_scorer_quotes_nothing(checkout, tmp_path, monkeypatch, capsys):
    def crash(*arguments, **options):
        raise KeyError(MARKER)

    monkeypatch.setattr(program, "track_folders", crash)
    (tmp_path / "scores.json").write_text("{}")
    assert program.main(checkout / "starting_kit/examples", tmp_path, tmp_path) == 3
    said = "".join(capsys.readouterr()) + (tmp_path / "detailed_results.html").read_text()
    assert "KeyError" in said
    assert MARKER not in said
    assert not (tmp_path / "scores.json").exists()


def zipped(path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "old.txt")
    return buffer.getvalue()


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


COPIES = {
    "same bytes": lambda path: path.read_bytes(),
    "zipped": zipped,
    "excel": lambda path: table(path).to_csv(sep=";", index=False).upper().encode("utf-16"),
    "some rows, with an index": lambda path: table(path).iloc[:12, ::-1].to_csv().encode(),
    "as an entry": lambda path: table(path).drop(columns="dataset").to_csv(index=False).encode(),
}


def test_copies_of_the_labels_in_the_kit_stop_the_build(challenge):
    labels = challenge.labels(STR) / "labels.csv"
    for name, copy in COPIES.items():
        (challenge.folder / "starting_kit" / name).write_bytes(copy(labels))
    message = challenge.refuse("--data", "data", "--track", STR)
    lines = [line for line in message.splitlines() if " is public " in line]
    for name, line in zip(sorted(COPIES), lines, strict=True):
        assert line.startswith(f"starting_kit/{name}")
        assert f"rows of development/{STR}/labels.csv" in line
    assert not (challenge.folder / "dist").exists()


def test_hidden_captions_in_a_page_and_the_media_stop_the_build(challenge):
    folder = challenge.labels(CAPTION, change=marked("caption"))
    challenge.edit("code_entries: false", "code_entries: true")
    caption = table(folder / "labels.csv")["caption"][3]
    (folder / "media").mkdir()
    (folder / "media/one.json").write_text(json.dumps({"text": caption}))
    (challenge.folder / "pages/faq.md").write_text(f"Such as *{caption}*")
    message = challenge.refuse("--data", "data", "--track", CAPTION)
    assert "pages/faq.md" in message
    assert "media/one.json" in message
    assert message.count("a hidden text") == 2
    assert MARKER not in message


@pytest.mark.slow
def test_a_corpus_table_with_the_classes_stops_the_build_and_one_without_does_not(challenge):
    challenge.edit("code_entries: false", "code_entries: true")
    folder = challenge.labels("emotiontalk-recognition")
    rows = pd.read_csv(folder / "labels.csv")
    table = pd.DataFrame(
        {"name": "clips/" + rows["id"], "mood": rows["text_emotion"], "text": "嗯"}
    )
    (folder / "media").mkdir()
    table.to_csv(folder / "media/transcription.csv", index=False)
    assert "media/transcription.csv" in challenge.refuse(*RECOGNITION)
    table.drop(columns="mood").to_csv(folder / "media/transcription.csv", index=False)
    challenge.build(*RECOGNITION)


@pytest.mark.parametrize("track", FIRST_SEVEN)
def test_our_own_examples_are_never_taken_for_a_leak(challenge, track):
    challenge.labels(track)
    challenge.build("--data", "data", "--track", track)


def test_a_corpus_table_in_the_kit_stops_the_build_and_a_systems_output_does_not(challenge):
    rows = pd.read_csv(challenge.labels("emotiontalk-recognition") / "labels.csv")
    table = pd.DataFrame({"file_name": rows["id"] + ".mp4", "emotion": rows["emotion"]})
    table.to_csv("starting_kit/mm.csv", index=False)
    assert "starting_kit/mm.csv" in challenge.refuse(*RECOGNITION)
    table.assign(emotion="neutral").to_csv("starting_kit/mm.csv", index=False)
    challenge.build(*RECOGNITION)
