"""The ingestion program and the scorer together, as each worker runs them."""

import json
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

from affectbench import score
from affectbench.api.loading import load_manifests, load_references
from affectbench.worker import program
from affectbench_toolkit.bundle import contents
from affectbench_toolkit.bundle.contents import shared_modules
from affectbench_toolkit.bundle.dry_run import ranked

MSP, FILE = "msp-conversation", "msp_conversation_pred.csv"
TRAINING = "Conversation_part,Central_Time,Arousal,Valence,Dominance\ntraining_1,0.1,1,2,3\n"
MODEL = f"""
import shutil
from beside import WEIGHTS

def predict(track, input_dir, output_dir):
    assert (input_dir / "manifest.csv").exists()
    shutil.copy(WEIGHTS, output_dir / "{FILE}")
"""


@pytest.fixture(scope="module")
def predictions(checkout):
    return (checkout / "starting_kit/examples" / MSP / FILE).read_text()


@pytest.fixture(scope="module")
def reference(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    shutil.copytree(checkout / "reference_data/development" / MSP, folder / MSP)
    return folder


@pytest.fixture
def code(predictions):
    files = {"model.py": MODEL, "beside.py": "WEIGHTS = 'weights.bin'", "train.csv": TRAINING}
    return files | {"weights.bin": predictions, "vendor/model.py": ""}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def run(checkout, reference, tmp_path, capsys):
    """Returns the exit code and the scorer's log. The entry is copied over the results."""

    def run(files, seconds=30, allowed=True):
        write(tmp_path / "entry", files)
        if allowed:
            phase = SimpleNamespace(manifests=load_manifests(reference), model_seconds=seconds)
            write(tmp_path / "input", contents._input_data(phase, load_references(reference)))
        shutil.copytree(checkout / "ingestion_program", tmp_path / "program")
        shared = shared_modules().items()
        write(tmp_path / "program", {n: c and c.read_bytes() for n, c in shared})
        ingest = "program/ingest.py"
        # Without site-packages: the standard library must suffice.
        subprocess.run(
            [sys.executable, "-S", ingest, "entry", "input", "res"], cwd=tmp_path, check=True
        )
        assert not (tmp_path / "res/metadata").exists()
        write(tmp_path / "res", files)
        code = program.main(tmp_path / "res", reference, tmp_path / "out")
        assert (tmp_path / "out/scores.json").exists() == (code == 0)
        return code, capsys.readouterr().err

    return run


def test_a_model_is_scored_and_its_own_files_are_not_read(run, code, checkout, reference, tmp_path):
    files = {f"my model/{name}": content for name, content in code.items()}
    files |= {f"my model/vocabulary/{number}": "" for number in range(1_001)}
    exit_code, log = run(files)
    expected = score(checkout / "starting_kit/examples" / MSP, reference)
    assert exit_code == 0
    assert json.loads((tmp_path / "out/scores.json").read_text()) == expected.scores
    assert log.count("Warning") == len(expected.warnings)


@pytest.mark.parametrize("name", [FILE, "run 3.csv"])
def test_predictions_beside_a_model_are_scored_as_they_are(run, predictions, name):
    # The ids are spelled as the scorer accepts them, not as in the manifest.
    header, rows = predictions.split("\n", 1)
    predictions = f"{header}\n{rows.swapcase()}"
    assert run({"model.py": "1 / 0", name: predictions, "metadata": "x"})[0] == 0


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("def predict(*a):\n    1 / 0", "model.py, line 2, value 'ZeroDivisionError'"),
        ("import no_such_library", "model.py, line 1, value 'ModuleNotFoundError'"),
        ("def predict(:", "SyntaxError"),
        ("import sys\ndef predict(*a): sys.exit(0)", "SystemExit"),
        ("import os\ndef predict(*a): os._exit(0)", "did not finish"),
        ("def train(): pass", "defines no predict"),
        ("def predict(*a): pass", "wrote no file"),
        (f"def predict(t, i, o): (o / '{FILE}').write_text('a,b')", "A column is missing"),
        (f"def predict(t, i, o): (o / '{FILE}').symlink_to(i / 'manifest.csv')", "wrote no file"),
    ],
)
def test_a_failing_model_is_rejected_with_the_cause(run, model, words):
    exit_code, log = run({"model.py": model})
    assert exit_code == 1
    assert words in log


SECRET = "zebrafinch"
TELLING = {
    "text": (f"raise ValueError('{SECRET}')", "model.py, line 2, value 'ValueError'"),
    "type": (f"raise type('{SECRET}', (KeyError,), {{}})", "line 2, value 'KeyError'"),
    "code's name": (f"exec(compile('1 / 0', __file__ + '{SECRET}', 'exec'))", "model.py, line 2"),
    "file's name": (f"(o / '{SECRET}.txt').write_text('1')", "has no prediction file"),
    "cell": (f"(o / '{FILE}').write_text({TRAINING.replace('training', SECRET)!r})", "line 2"),
}


@pytest.mark.parametrize("way", TELLING)
def test_nothing_that_a_model_makes_up_is_shown(run, tmp_path, way):
    statement, words = TELLING[way]
    exit_code, log = run({"model.py": f"def predict(t, i, o):\n    {statement}"})
    assert exit_code == 1 and words in log
    assert SECRET not in log + (tmp_path / "out/detailed_results.html").read_text()


def test_an_accepted_runs_warnings_quote_nothing(reference, predictions, tmp_path, capsys):
    write(tmp_path / "res/affectbench_run", {FILE: predictions, f"{SECRET}.txt": ""})
    assert program.main(tmp_path / "res", reference, tmp_path / "out") == 0
    seen = "".join([*capsys.readouterr(), *(p.read_text() for p in tmp_path.glob("out/*"))])
    assert "No track reads this file" in seen and SECRET not in seen


@pytest.mark.slow
def test_with_media_logs_are_hidden_and_only_a_dry_run_quotes_an_entry(challenge, tmp_path):
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build("--track", MSP)
    assert "hide_output" not in challenge.built(MSP)["phases"][0]
    write(challenge.folder / "reference_data/development" / MSP, {"media/one.wav": b"RIFF"})
    challenge.build("--track", MSP)
    assert challenge.built(MSP)["phases"][0]["hide_output"]
    # A model could leave its files where those of a plain entry lie.
    write(tmp_path / "plain", {FILE: TRAINING.replace("training", SECRET)})
    write(tmp_path / "code", {"model.py": f"raise ValueError('{SECRET}'[::-1][::-1] + '!')"})
    for entry, words in {"plain": f"{SECRET}_1", "code": f"ValueError: {SECRET}!"}.items():
        options = ("--worker", "later", "--output", tmp_path / "out")
        done = challenge.cli("dry-run", f"dist/{MSP}.zip", tmp_path / entry, *options)
        assert done.exit_code == 1 and words in done.stderr
        assert SECRET not in (tmp_path / "out/detailed_results.html").read_text()


@pytest.mark.slow
def test_a_slow_model_is_rejected_though_it_wrote_its_files(run, code):
    exit_code, log = run(code | {"model.py": MODEL + "    __import__('time').sleep(60)"}, seconds=1)
    assert exit_code == 1
    assert "ran past the time limit" in log


@pytest.mark.slow
def test_a_model_that_leaves_a_thread_running_is_scored(run, code):
    thread = "    __import__('threading').Timer(600, print).start()"
    assert run(code | {"model.py": MODEL + thread}, seconds=300)[0] == 0


def test_a_model_zipped_with_backslashes_runs(run, code):
    assert (
        run({f"mine\\{name}": content for name, content in code.items()} | {"mine\\": ""})[0] == 0
    )


@pytest.mark.slow
def test_a_dry_run_keeps_the_end_of_a_long_log(challenge, tmp_path):
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build("--track", MSP)
    write(tmp_path, {"model.py": "def predict(*a): print('x' * 10**7, 'la' + 'st')"})
    done = challenge.cli("dry-run", f"dist/{MSP}.zip", tmp_path / "model.py", "--worker", "later")
    assert all(words in done.stderr for words in ("are left out", "x last"))
    assert len(done.stderr) < 300_000


def test_code_is_not_run_unless_allowed(run, tmp_path):
    exit_code, log = run({"model.py": "open('ran', 'w')"}, allowed=False)
    assert exit_code == 1
    assert "model.py was not run" in log
    assert not list(tmp_path.rglob("ran"))


def test_an_old_run_in_the_entry_is_not_scored_in_place_of_new_files(run, predictions):
    exit_code, log = run({FILE: predictions, f"affectbench_run/{FILE}": predictions})
    assert exit_code == 1
    assert "That name is ours" in log


FORGED = json.dumps({"kind": "crash", "place": f"{SECRET}, line 1", "detail": f"OSError: {SECRET}"})


@pytest.mark.parametrize("note", ["", "[]", FORGED, FORGED.replace(": zeb", "zeb"), "[" * 9_000])
def test_a_forged_failure_is_a_plain_rejection(reference, tmp_path, note):
    write(tmp_path / "res", {"affectbench_run/failure.json": note})
    assert program.main(tmp_path / "res", reference, tmp_path) == 1
    assert SECRET not in (tmp_path / "detailed_results.html").read_text()


def test_a_run_that_links_to_the_labels_is_rejected(reference, tmp_path):
    (tmp_path / "res").mkdir()
    (tmp_path / "res/affectbench_run").symlink_to(reference)
    assert program.main(tmp_path / "res", reference, tmp_path) == 1


@pytest.mark.slow
def test_dry_run_ranks_entries_on_both_workers(challenge, code, predictions, tmp_path):
    challenge.edit("code_entries: false", "code_entries: true")
    challenge.build("--track", MSP)
    with zipfile.ZipFile(tmp_path / "code.zip", "w") as archive:
        for name, content in code.items():
            archive.writestr(name, content)
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    truth = shutil.copy(f"reference_data/development/{MSP}/labels.csv", tmp_path / "truth.csv")
    entries = (tmp_path / "code.zip", tmp_path / "empty.zip", truth)
    result = challenge.cli("dry-run", f"dist/{MSP}.zip", *entries, "--phase", "development")
    assert result.exit_code == 1
    for worker in ("v1.25", "later"):
        assert f"code.zip on the {worker} worker: Finished" in result.stdout
        assert f"empty.zip on the {worker} worker: Failed" in result.stdout
    assert "not a sandbox" in result.stdout
    assert "1. truth.csv" in result.stdout
    assert "2. code.zip" in result.stdout
    assert "No track reads" not in result.stderr


def test_dry_run_names_wrong_usage(challenge, tmp_path):
    challenge.build("--track", "megc-str")
    result = challenge.cli("dry-run", "dist/megc-str.zip", ".", "--phase", "test")
    assert result.exit_code == 2
    assert "Development, Final" in result.output
    assert challenge.cli("dry-run", "competition.yaml", ".").exit_code == 2
    (tmp_path / "broken.zip").write_text("text")
    assert challenge.cli("dry-run", "dist/megc-str.zip", tmp_path / "broken.zip").exit_code == 1


def test_ties_fall_to_the_other_columns_then_to_the_earlier_entry():
    board = {"primary_index": 1, "columns": [{"index": 0, "key": "a"}, {"index": 1, "key": "b"}]}
    scores = [{"a": 9, "b": 1}, {"a": 1, "b": 2}, {"a": 2, "b": 2}, {"a": 2, "b": 2}]
    assert ranked(board, scores) == [2, 3, 1, 0]
    board["columns"][1]["sorting"] = "asc"
    assert ranked(board, scores) == [0, 2, 3, 1]
