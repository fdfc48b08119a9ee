"""Pass results through, or run a code entry: ingest.py ENTRY INPUT OUTPUT.

It never sees a label. It uses the standard library and the scorer's definition of a prediction
file, which the builder puts beside it. Codabench ignores its exit code, so a failure is left as a
note that the scoring program turns into a rejection.
"""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from affectbench.reading import path_parts
from affectbench.reading.prediction_files import (
    FAILURE,
    MODEL,
    RUN,
    Expected,
    find,
    is_ignored,
    misuses_run_folder,
)

TASK = "task.json"
"""In the input data, which only bundles that allow code entries have."""


def main(entry: Path, inputs: Path, output: Path) -> None:
    """Leave in `output` what is to be scored."""
    output.mkdir(parents=True, exist_ok=True)
    names = list(_files(entry))
    if misuses_run_folder(names):
        _clear(output)
        return _fail(output, kind="reserved")
    models = [name for name in names if path_parts(name)[-1] == MODEL]
    if models and (inputs / TASK).is_file():
        task = json.loads((inputs / TASK).read_bytes())
        files = [(name, partial(_open, entry / name)) for name in names]
        found = [names[at] for places in find(_due(task, inputs), files) for at in places]
        if not found:
            return _run_code(entry, models, task, inputs, output)
        print(f"model.py is not run: {found[0]!a} is a prediction file.")
    _copy(entry, output)
    print("The entry's files go to the scoring program as they are.")


def _files(folder: Path) -> Iterator[str]:
    """The relative paths of the plain files that the scorer would look at."""
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in sorted(names)):
            name = path.relative_to(folder).as_posix()
            # Zipped with backslashes, a folder arrives as an empty file.
            is_plain = path.is_file() and not path.is_symlink() and not name.endswith("\\")
            if is_plain and path_parts(name) and not is_ignored(name):
                yield name


def _copy(folder: Path, target: Path, rename: Callable[[str], str] = str) -> None:
    for name in _files(folder):
        copy = target / rename(name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, copy)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _with_slashes(name: str) -> str:
    return "/".join(path_parts(name))


def _clear(output: Path) -> None:
    """Remove the worker's copy of the entry, which would be stored a second time."""
    for path in output.iterdir():
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def _due(task: dict[str, Any], inputs: Path) -> list[Expected]:
    def ids(track: str, column: str) -> Iterator[str]:
        with (inputs / track / "manifest.csv").open(encoding="utf-8", newline="") as rows:
            yield from {row[column] for row in csv.DictReader(rows)}

    return [
        Expected(file["name"], file["columns"], partial(ids, track, file["id"]))
        for track, files in task["tracks"].items()
        for file in files
    ]


def _fail(output: Path, **failure: object) -> None:
    (output / RUN).mkdir(exist_ok=True)
    (output / RUN / FAILURE).write_text(json.dumps(failure), encoding="utf-8")


def _run_code(
    entry: Path, models: list[str], task: dict[str, Any], inputs: Path, output: Path
) -> None:
    _clear(output)
    depth = min(len(path_parts(name)) for name in models)
    model, *others = (name for name in models if len(path_parts(name)) == depth)
    if others:
        return _fail(output, kind="several")
    # First, so that a run that is killed from outside counts as failed.
    _fail(output, kind="stopped")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        if any("\\" in name for name in _files(entry)):
            _copy(entry, scratch / "entry", _with_slashes)
            entry, model = scratch / "entry", _with_slashes(model)
        failure = _predict(entry / model, task, inputs, scratch)
        if not failure and not any(_files(scratch / "predictions")):
            failure = {"kind": "empty"}
        if failure:
            print(f"model.py gave no predictions: {json.dumps(failure)}", file=sys.stderr)
            return _fail(output, **failure)
        _copy(scratch / "predictions", output / RUN)
    (output / RUN / FAILURE).unlink()


def _predict(model: Path, task: dict[str, Any], inputs: Path, scratch: Path) -> dict[str, Any]:
    """Call the model in a process of its own, and return its failure, if any."""
    outcome = scratch / "outcome.json"
    runner = Path(__file__).resolve().with_name("run_model.py")
    paths = (runner, model, inputs, scratch / "predictions", outcome)
    process = subprocess.Popen(
        [sys.executable, "-B", "-u", *(path.resolve() for path in paths), *task["tracks"]],
        cwd=model.parent,
        env={"HOME": str(scratch), **os.environ},
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        failure = {"kind": "stopped", "detail": f"exit code {process.wait(task['seconds'])}"}
    except subprocess.TimeoutExpired:
        failure = {"kind": "time", "detail": f"{task['seconds']} s"}
    finally:
        # With whatever it started, which could go on writing.
        with suppress(OSError, AttributeError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(outcome.read_bytes()))
    return failure


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
