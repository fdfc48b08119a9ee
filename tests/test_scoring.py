"""The commands that score and check, their outputs and their exit codes."""

import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import affectbench
from affectbench.declarations.catalogue import FIRST_SEVEN, built_in

TRACK = "emotiontalk-recognition"
LABELS = "id,emotion,sentiment\na,happy,1\nb,sad,-1\nc,angry,-1\n"
ENTRY = "id,emotion7,emotion4,sentiment\na,happy,happy,1\nb,sad,sad,-1\nc,sad,sad,1\n"


@pytest.fixture
def bench(bench):
    return bench.labels(TRACK, LABELS).put("emotiontalk_pred.csv", ENTRY)


@pytest.fixture
def score(bench, cli, tmp_path):
    output = tmp_path / "out"
    return lambda: (
        cli("score", bench.entry, "--reference", bench.reference, "--output", output),
        output,
    )


def test_outputs(score):
    run, output = score()
    assert run.exit_code == 0
    assert json.loads((output / "scores.json").read_text())["overall"] == pytest.approx(2 / 3)
    details = json.loads((output / "details.json").read_text())
    assert details["intervals"]["rec_acc"] == [0, 1]
    assert "too narrow" in details["warnings"][0]["kind"]
    assert details["signature"].startswith(f"affectbench {affectbench.__version__}")
    score()
    assert json.loads((output / "details.json").read_text()) == details


def test_a_rejection_lists_every_problem_and_leaves_no_old_scores(bench, score):
    score()
    bench.put("emotiontalk_pred.csv", ENTRY.replace("a,happy", "a,\x1b<glad>").replace("c,", "d,"))
    run, output = score()
    assert run.exit_code == 1
    assert [path.name for path in output.glob("[!.]*")] == ["detailed_results.html"]
    assert r"emotiontalk_pred.csv, line 2, column emotion7, value '\x1b<glad>'" in run.stderr
    assert "line 4, column id" in run.stderr
    assert "&lt;glad&gt;" in (output / "detailed_results.html").read_text("utf-8")


@pytest.mark.parametrize(
    "labels",
    [
        LABELS.replace("sad", "marker"),
        LABELS.replace("-1", "marker"),
        "a,marker,1\n",
        LABELS + "a,marker,1",
    ],
)
def test_broken_labels_exit_3_and_are_not_quoted(bench, score, labels):
    bench.labels(TRACK, labels)
    run, output = score()
    assert run.exit_code == 3
    assert "labels.csv, line" in run.stderr
    assert "marker" not in run.output + (output / "detailed_results.html").read_text("utf-8")
    assert not (output / "scores.json").exists()


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("settings.yaml", "format: 2", "later release"),
        ("settings.yaml", "demos: true", "Did you mean 'demo'"),
        ("settings.yaml", "demo: maybe", "true, false"),
        ("settings.yaml", "\na: b: c", "line 2"),
        ("settings.yaml", "- demo", "name: value"),
        ("settings.yml", "demo: true", "Rename"),
        ("../megc_str/labels.csv", "", "Did you mean 'megc-str'"),
    ],
)
def test_faulty_reference_folders(bench, name, content, expected):
    (bench.reference / TRACK / "settings.yaml").unlink()
    path = (bench.reference / TRACK / name).resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    assert expected in bench.fault()


@pytest.mark.parametrize("demo", [True, False])
@pytest.mark.parametrize("entry", [ENTRY, "id"], ids=["scored", "rejected"])
def test_a_report_says_demo_if_the_labels_are(bench, score, demo, entry):
    bench.labels(TRACK, LABELS, demo=demo).put("emotiontalk_pred.csv", entry)
    assert ("DEMO" in (score()[1] / "detailed_results.html").read_text("utf-8")) == demo


def test_the_folder_above_the_phases_gets_a_hint(bench, checkout):
    bench.reference = checkout / "reference_data"
    assert "Give one phase" in bench.fault()


def test_a_track_not_entered_counts_0_and_an_invalid_one_rejects_all(bench):
    bench.labels("megc-str", "dataset,subject,video,onset,offset,emotion\ncas,1,a,1,9,others")
    scores = bench.scores()
    assert scores["overall"] == pytest.approx(scores["rec_acc"] / 2)
    assert "str_strs" not in scores
    assert "cas_pred.csv" in bench.put("cas_pred.csv", "onset").rejection()


def test_the_signature_follows_the_labels(bench):
    before = bench.result().signature
    assert bench.labels(TRACK, LABELS.replace("angry", "sad")).result().signature != before


def test_intervals_resample_groups(bench):
    right = np.random.default_rng(0).random(200) < 0.5
    rows = pd.DataFrame({"id": range(2000), "emotion": "sad", "sentiment": -1})
    answers = np.where(np.repeat(right, 10), "sad", "happy")
    bench.put("emotiontalk_pred.csv", rows.assign(emotion7=answers, emotion4=answers).to_csv())
    for groups in (2000, 200):
        bench.labels(TRACK, rows.assign(group=rows["id"] * groups // 2000).to_csv())
        low, high = bench.result().intervals["rec_acc_emotion7"]
        assert high - low == pytest.approx(2 * 1.96 * right.std() / groups**0.5, rel=0.12)
    assert bench.labels(TRACK, rows.assign(group="one").to_csv()).result().intervals == {}


def test_template_never_overwrites_work(bench, cli, tmp_path):
    arguments = "template", "--reference", bench.reference, "--output", tmp_path / "new"
    path = tmp_path / "new/emotiontalk_pred.csv"
    assert cli(*arguments).exit_code == cli(*arguments).exit_code == 0
    assert path.read_text() == "id,emotion7,emotion4,sentiment\na,,,\nb,,,\nc,,,\n"
    path.write_text(ENTRY)
    assert cli(*arguments).exit_code == 2
    assert path.read_text() == ENTRY


def test_pack_writes_a_flat_zip_of_a_valid_entry_only(cli, checkout, tmp_path):
    reference, entry = checkout / "reference_data/development", tmp_path / "entry"
    shutil.copytree(checkout / "starting_kit/examples", entry)
    (entry / "notes.md").write_text("private")
    arguments = "pack", *entry.iterdir(), "--reference", reference, "--output", tmp_path / "e.zip"
    assert cli(*arguments).exit_code == 0
    packed = (tmp_path / "e.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "e.zip") as archive:
        assert set(archive.namelist()) == {
            f.name for t in map(built_in, FIRST_SEVEN) for f in t.files_for()
        }
    assert affectbench.validate(tmp_path / "e.zip", reference) == affectbench.validate(
        checkout / "starting_kit/examples", reference
    )
    (entry / "megc-str/cas_pred.csv").write_text("subject")
    assert cli(*arguments).exit_code == 1
    assert (tmp_path / "e.zip").read_bytes() == packed


def test_demo_is_repeatable_and_spares_real_labels(cli, tmp_path):
    def written():
        assert cli("demo", "--output", tmp_path).exit_code == 0
        return {path: path.read_bytes() for path in tmp_path.glob("reference_data/*/*/*")}

    first = written()
    assert written() == first
    assert sum(map(len, first.values())) < 1_000_000
    (tmp_path / "reference_data/final" / TRACK / "settings.yaml").unlink()
    assert cli("demo", "--output", tmp_path).exit_code == 2


def test_an_output_that_cannot_be_written_is_a_usage_error(bench, cli):
    blocked = bench.entry / "emotiontalk_pred.csv" / "out"
    run = cli("score", bench.entry, "--reference", bench.reference, "--output", blocked)
    assert (run.exit_code, "Not a directory" in run.stderr) == (2, True)


def test_scoring_loads_neither_the_toolkit_nor_other_tracks_libraries(bench):
    code = "import sys, affectbench; affectbench.score(*sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, bench.entry, bench.reference]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert not loaded & {"affectbench_toolkit", "nltk", "scipy", "torch", "matplotlib"}


def test_demo_in_a_challenge_folder_rewrites_every_track_that_has_labels(cli, tmp_path):
    assert cli("init", tmp_path / "challenge").exit_code == 0
    path = tmp_path / "challenge/reference_data/final/msp-podcast-categorical/labels.csv"
    original = path.read_bytes()
    path.write_bytes(original.replace(b"\n", b"\r\n"))
    assert cli("demo", "--output", tmp_path / "challenge").exit_code == 0
    assert path.read_bytes() == original


def test_a_fault_in_a_track_that_was_left_out_does_not_hide_a_rejection(bench, cli, tmp_path):
    (bench.reference / "other").mkdir()
    (bench.reference / "other" / "track.yaml").write_text("no: such key")
    bench.put("emotiontalk_pred.csv", ENTRY.replace("b,", "z,"))
    output = tmp_path / "out"
    options = ["--reference", bench.reference, "--track", TRACK, "--output", output]
    assert cli("score", bench.entry, *options).exit_code == 1
    assert "not in the manifest" in (output / "detailed_results.html").read_text()
