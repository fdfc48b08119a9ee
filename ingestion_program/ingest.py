"""Pass results through, or run a code entry: ingest.py ENTRY INPUT OUTPUT.

It uses the standard library alone, and never sees a label. Codabench ignores its exit code, so a
failure is left as a note that the scoring program turns into a rejection.
"""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

# The scoring program looks for these two names.
RUN, FAILURE = "affectbench_run", "failure.json"
TASK = "task.json"
"""In the input data, which only bundles that allow code entries have."""
_HEAD_BYTES = 25_000


def main(entry: Path, inputs: Path, output: Path) -> None:
    """Leave in `output` what is to be scored."""
    output.mkdir(parents=True, exist_ok=True)
    files = list(_files(entry))
    models = [path for path in files if path.name == "model.py"]
    if (entry / RUN).exists():
        _clear(output)
        return _fail(output, kind="reserved")
    if models and (inputs / TASK).is_file():
        task = json.loads((inputs / TASK).read_bytes())
        if not (found := next((f for f in files if _is_prediction(f, task, inputs)), None)):
            return _run_code(entry, models, task, inputs, output)
        print(f"model.py is not run: {found.name!a} is a prediction file.")
    _copy(entry, output)
    print("The entry's files go to the scoring program as they are.")


def _files(folder: Path) -> Iterator[Path]:
    """The plain files, without litter, and without `metadata`, which is the worker's to write."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(filter(_is_wanted, folders))
        paths = (Path(parent, name) for name in sorted(filter(_is_wanted, names)))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in ("metadata", "__macosx")


def _copy(folder: Path, target: Path) -> None:
    for path in _files(folder):
        copy = target / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _clear(output: Path) -> None:
    """Remove the worker's copy of the entry, which would be stored a second time."""
    for path in output.iterdir():
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def _is_prediction(path: Path, task: dict[str, Any], inputs: Path) -> bool:
    name = path.name.strip().lower()
    for track, files in task["tracks"].items():
        for file in files:
            if name == file["name"]:
                return True
            is_table = path.suffix.lower() in ("", ".csv", ".tsv", ".txt", ".tab", ".dat")
            manifest = inputs / track / "manifest.csv"
            if is_table and file["header"] and _predicts(path, file["header"], manifest):
                return True
    return False


def _predicts(path: Path, header: list[str], manifest: Path) -> bool:
    """Whether a file of any name has this header and is about the manifest's items.

    A model's training table may have the header too, but it names other items.
    """
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).replace(b"\0", b"").decode(errors="ignore")
    words = re.sub(r"[\W_]", "", head.casefold())
    if 2 * sum(column in words for column in header) <= len(header):
        return False
    with manifest.open(encoding="utf-8", newline="") as rows:
        items = {row[0] for row in list(csv.reader(rows))[1:]}
    return any(re.search(rf"(?<!\w){re.escape(item)}(?!\w)", head) for item in items)


def _fail(output: Path, **failure: object) -> None:
    (output / RUN).mkdir(exist_ok=True)
    (output / RUN / FAILURE).write_text(json.dumps(failure), encoding="utf-8")


def _run_code(
    entry: Path, models: list[Path], task: dict[str, Any], inputs: Path, output: Path
) -> None:
    _clear(output)
    depth = min(len(path.parts) for path in models)
    model, *others = (path for path in models if len(path.parts) == depth)
    if others:
        return _fail(output, kind="several", place=others[0].relative_to(entry).as_posix())
    # First, so that a run that is killed from outside counts as failed.
    _fail(output, kind="stopped")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        failure = _predict(model, task, inputs, scratch)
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
        code = process.wait(task["seconds"])
    except subprocess.TimeoutExpired:
        return {"kind": "time", "detail": f"{task['seconds']} s"}
    finally:
        # With whatever it started, which could go on writing.
        with suppress(OSError, AttributeError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(outcome.read_bytes()))
    return {"kind": "stopped", "detail": f"exit code {code}"}


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
