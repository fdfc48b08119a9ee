"""Run a built bundle's programs in the folders that Codabench's worker gives them."""

import json
import lzma
import math
import os
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from affectbench.errors import NoReference, OrganizerError, Rejected
from affectbench.files.yaml_file import read_yaml
from affectbench.problems import Findings
from affectbench.reading.sources import READ_ERRORS
from affectbench.reference import bundles
from affectbench.worker.outputs import SCORES
from affectbench.worker.program import DRY_RUN

WORKERS = ("v1.25", "later")
_LOG_BYTES = 200_000
_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", DRY_RUN: "1"}


@dataclass(frozen=True)
class Stage:
    """One phase of an unpacked bundle."""

    folder: Path
    competition: dict[str, Any]
    phase: dict[str, Any]
    task: dict[str, Any]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What the site would keep of an entry."""

    exit_code: int
    scores: dict[str, float]
    ingestion_log: str
    scoring_log: str
    output: Path


def unpack(path: Path, phase_name: str | None, folder: Path) -> Stage:
    """Unzip a bundle into `folder`, and pick a phase by its name or its folder's."""
    no_bundle = click.UsageError(f"{path} is not a zip that `affectbench bundle` built.")
    try:
        with bundles.reading(path, no_bundle) as bundle:
            name = phase_name or next(iter(bundle.phases), "")
            phase = bundle.phases[bundles.phase_named(name, bundle.folders, path)]
            bundle.archive.extractall(folder)
    except NoReference as error:
        raise click.UsageError(str(error)) from None
    return Stage(folder, bundle.competition, phase.stated, phase.task)


def submit(stage: Stage, entry: Path, worker: str, folder: Path) -> Outcome:
    """Take an entry through prediction and scoring, in `folder`."""
    program, predicted, results = folder / "entry", folder / "predicted", folder / "input" / "res"
    _receive(entry, program)
    predicted.mkdir()
    own_command = any((program / name).exists() for name in ("metadata", "metadata.yaml"))
    if worker == "v1.25" and not own_command:
        _receive(entry, predicted)
    if worker == "later":
        _set_writable(program, False)
    inputs = stage.folder / stage.task.get("input_data", "no_input_data")
    mounts = {"ingested_program": program, "input_data": inputs, "output": predicted}
    # The worker ignores this program's exit code.
    _, ingestion_log = _run(stage, "ingestion_program", mounts)
    _set_writable(program, True)
    if worker == "v1.25" and own_command:
        ingestion_log += (
            "This worker would run a command in the entry's metadata; a dry run does not.\n"
        )
    if (predicted / "metadata").exists():
        raise OrganizerError("the ingestion program wrote `metadata`, which fails every entry.")
    (predicted / "metadata").write_text("exitCode: null\n", encoding="utf-8")

    shutil.copytree(predicted, results, ignore_dangling_symlinks=True)
    if worker == "later":
        _receive(entry, results)
    mounts = {
        "input/res": results,
        "input/ref": stage.folder / stage.task["reference_data"],
        "output": folder / "output",
    }
    mounts["output"].mkdir()
    code, scoring_log = _run(stage, "scoring_program", mounts)
    scores = {} if code else _read_scores(mounts["output"] / SCORES)
    return Outcome(code, scores, ingestion_log, scoring_log, mounts["output"])


def _receive(entry: Path, folder: Path) -> None:
    """What the worker would unzip, had the entry been uploaded."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if entry.is_dir():
            for parent, _, names in os.walk(entry):
                (copy := folder / Path(parent).relative_to(entry)).mkdir(exist_ok=True)
                for name in (name for name in names if Path(parent, name).is_file()):
                    shutil.copyfile(Path(parent, name), copy / name)
        elif entry.suffix.lower() == ".zip":
            with zipfile.ZipFile(entry) as archive:
                archive.extractall(folder)
        else:
            shutil.copyfile(entry, folder / entry.name)
    except (*READ_ERRORS, lzma.LZMAError):
        findings = Findings()
        fix = "Zip the files again, with ordinary (Deflate) compression and no password."
        findings.add("The worker could not unpack the entry", fix, file=entry.name)
        raise Rejected(findings.problems) from None


def _set_writable(folder: Path, writable: bool) -> None:
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & ~0o222 | stat.S_IWUSR * writable)


def _run(stage: Stage, kind: str, mounts: dict[str, Path]) -> tuple[int, str]:
    program = stage.folder / stage.task[kind]
    command = shlex.split(read_yaml(program / "metadata.yaml").at("command").text())
    arguments = [_local(word, {"program": program, **mounts}) for word in command]
    if arguments[0] in ("python", "python3"):
        arguments[0] = sys.executable
    seconds = stage.phase.get("execution_time_limit", 600)
    with tempfile.TemporaryFile() as log:
        try:
            done = subprocess.run(
                arguments,
                cwd=program,
                env={**os.environ, **_ENVIRONMENT, **stage.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise OrganizerError(f"the {kind} ran past the phase's limit of {seconds} s.") from None
        left_out = log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
        start = f"[{left_out:,} bytes of the log are left out]\n" if left_out else ""
        return done.returncode, start + log.read().decode(errors="replace")


def _local(word: str, mounts: dict[str, Path]) -> str:
    for name, folder in mounts.items():
        if f"{word}/".startswith(f"/app/{name}/"):
            return str(folder) + word.removeprefix(f"/app/{name}")
    return word


def _read_scores(path: Path) -> dict[str, float]:
    try:
        scores: dict[str, float] = json.loads(path.read_bytes())
        if all(abs(value) < 1e10 for value in scores.values()):
            return scores
    except (OSError, ValueError, TypeError, AttributeError):
        pass
    raise OrganizerError(f"the scoring program left no {SCORES} that Codabench could store.")


def ranked(board: dict[str, Any], scores: Sequence[dict[str, float]]) -> list[int]:
    """The entries' positions in the site's order: by the primary column, the others, then age.

    A missing score counts as infinite there.
    """
    columns = sorted(
        (column for column in board["columns"] if not column.get("hidden")),
        key=lambda column: (column["index"] != board["primary_index"], column["index"]),
    )

    def standing(own: dict[str, float], column: dict[str, Any]) -> float:
        value = round(own.get(column["key"], math.inf), 10)
        return value if column.get("sorting") == "asc" else -value

    return sorted(range(len(scores)), key=lambda at: [standing(scores[at], c) for c in columns])
