"""Score what Codabench's worker hands over. Participants read all that is printed here."""

import json
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from affectbench import atomic, blind, disclosure
from affectbench.entry import CheckedEntry, check_entry
from affectbench.errors import OrganizerError, Rejected
from affectbench.loading import is_demo, load_manifests, load_references
from affectbench.outputs import DETAILS, REPORT, SCORES, record, reporting_failure
from affectbench.problems import Finding, Findings, describe, printable
from affectbench.reading.prediction_files import FAILURE, MODEL, RUN
from affectbench.reading.sources import RESERVED, list_sources
from affectbench.reference import Manifest
from affectbench.report import failure_page
from affectbench.scoring import score

_Outcome = TypeVar("_Outcome")
_SEE_LOG = "The ingestion log has the details; `affectbench dry-run` repeats the run at home."
_FAILURES = {
    "crash": ("model.py failed", _SEE_LOG),
    "time": ("model.py ran past the time limit", "Make it faster, or submit prediction files."),
    "stopped": ("model.py did not finish", f"It may have run out of memory. {_SEE_LOG}"),
    "interface": (
        "model.py defines no predict function",
        "Define predict(track, input_dir, output_dir).",
    ),
    "empty": ("model.py wrote no file", "Have predict write the track's files into output_dir."),
    "several": ("Several files could be the entry's model.py", "Keep one, at the top of the zip."),
    "reserved": RESERVED,
}


def main(results: Path, reference: Path, output: Path) -> int:
    """Write the outcome of the entry in `results`, and return the exit code."""
    # nltk cannot be imported without a home folder.
    os.environ.setdefault("HOME", tempfile.gettempdir())
    handle = _accept if (reference / blind.MARK).exists() else _score
    try:
        warnings, summary = handle(results, reference, output)
    except (Rejected, OrganizerError) as failure:
        print(failure, file=sys.stderr)
        return failure.exit_code
    except Exception as error:
        return _give_up(error, output)
    if warnings:
        print(describe(warnings), file=sys.stderr)
    print(summary)
    return 0


def _score(results: Path, reference: Path, output: Path) -> tuple[Sequence[Finding], str]:
    result = reporting_failure(
        # The bundle has put all that its challenge states into the reference folder.
        lambda: load_references(reference, challenge=None),
        lambda references: _of_entry(results, lambda entry: score(entry, references)),
        output,
    )
    result = disclosure.shown(result)
    record(result, output)
    demo = " DEMO: the labels are synthetic." if result.demo else ""
    return result.warnings, f"Scored {', '.join(result.tracks)}.{demo}"


def _accept(results: Path, reference: Path, output: Path) -> tuple[Sequence[Finding], str]:
    def run(manifests: Mapping[str, Manifest]) -> CheckedEntry:
        checked = _of_entry(results, lambda entry: check_entry([entry], manifests))
        blind.record(checked, reference, output, demo=is_demo(manifests))
        return checked

    checked = reporting_failure(lambda: load_manifests(reference, challenge=None), run, output)
    tracks = ", ".join(checked.predictions)
    return checked.warnings, f"Accepted for {tracks}. This phase is blind: nothing is scored."


def _of_entry(results: Path, handle: Callable[[Path], _Outcome]) -> _Outcome:
    """Score or check a code entry's run alone: one worker puts its other files beside it.

    A participant can forge the run, and gains no more than by submitting its files.
    """
    run = results / RUN
    if run.is_symlink() or run.is_file():
        raise _rejection("reserved")
    if (run / FAILURE).is_symlink() or (run / FAILURE).is_file():
        raise _rejection(**_read_failure(run / FAILURE))
    # A zip may bring an empty folder of that name.
    if run.is_dir() and list_sources([run], ExitStack(), Findings()):
        return handle(run)
    try:
        return handle(results)
    except Rejected as rejection:
        if not any(results.glob(MODEL)) and not any(results.glob(f"*/{MODEL}")):
            raise
        findings = Findings()
        fix = "It runs only if the pages allow code entries and the zip has no prediction file."
        findings.add("model.py was not run", fix, warning=True)
        raise Rejected(rejection.problems, (*findings.warnings, *rejection.warnings)) from None


def _read_failure(path: Path) -> dict[str, str]:
    if path.is_file() and not path.is_symlink():
        with suppress(ValueError, RecursionError, AttributeError), path.open("rb") as stream:
            stated = json.loads(stream.read(10_000))
            return {key: str(stated.get(key) or "") for key in ("kind", "place", "detail")}
    return {"kind": "stopped"}


def _rejection(kind: str, place: str = "", detail: str = "") -> Rejected:
    findings = Findings()
    findings.add(
        *_FAILURES.get(kind, _FAILURES["stopped"]), file=place or None, value=detail or None
    )
    return Rejected(findings.problems)


def _give_up(error: Exception, output: Path) -> int:
    """Report a fault of the program. An exception's text may quote a label, so it is withheld."""
    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {Path(f.filename).name}, line {f.lineno}, in {f.name}" for f in frames)
    failure = OrganizerError(
        f"the scoring program stopped with {printable(type(error).__name__)}. "
        f"`affectbench score` on this entry shows more.{places}"
    )
    for name in (SCORES, DETAILS):
        (output / name).unlink(missing_ok=True)
    print(failure, file=sys.stderr)
    with suppress(Exception):
        atomic.write(output / REPORT, failure_page(failure))
    return failure.exit_code
