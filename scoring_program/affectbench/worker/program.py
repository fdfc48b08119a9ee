"""Score what Codabench's worker hands over. Participants read all that is printed here."""

import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from affectbench.api.loading import is_demo, together
from affectbench.api.scoring import Result, score
from affectbench.declarations.resolver import resolve
from affectbench.entries.checking import CheckedEntry, check_entry
from affectbench.errors import OrganizerError, Rejected
from affectbench.files import atomic
from affectbench.problems import Finding, Findings, describe, printable
from affectbench.reading.prediction_files import FAILURE, MODEL, RUN
from affectbench.reading.sources import list_sources
from affectbench.reference import Manifest, load_manifest, load_reference
from affectbench.reference.phases import track_folders
from affectbench.worker import blind, code_entries, disclosure
from affectbench.worker.outputs import REPORT, clear, record, reporting_failure
from affectbench.worker.report import failure_page

WITHHELD = "withheld.txt"
"""Marks the reference folder of a phase whose items the site does not have yet."""
HIDDEN_MEDIA = "hidden_media.txt"
"""Marks that of a phase whose code entries can read recordings."""
DRY_RUN = "AFFECTBENCH_DRY_RUN"
"""With this in the environment, the log also has what the site keeps to itself."""

_Outcome = TypeVar("_Outcome", bound=Result | CheckedEntry)


def main(results: Path, reference: Path, output: Path) -> int:
    """Write the outcome of the entry in `results`, and return the exit code."""
    # nltk cannot be imported without a home folder.
    os.environ.setdefault("HOME", tempfile.gettempdir())
    try:
        warnings, summary = _run(results, reference, output)
    except (Rejected, OrganizerError) as failure:
        print(failure, file=sys.stderr)
        return failure.exit_code
    except Exception as error:
        return _give_up(error, output)
    if warnings:
        print(describe(warnings), file=sys.stderr)
    print(summary)
    return 0


def _run(results: Path, reference: Path, output: Path) -> tuple[Sequence[Finding], str]:
    with reporting_failure(output):
        if (reference / WITHHELD).exists():
            raise _not_released()
        # The bundle has put all that its challenge states into the reference folder.
        tracks = {path: resolve(name, path) for name, path in track_folders(reference).items()}
        if is_blind := (reference / blind.MARK).exists():
            manifests = {t.name: load_manifest(t, path) for path, t in tracks.items()}
        else:
            references = together(load_reference(t, path) for path, t in tracks.items())
            manifests = {name: loaded.manifest for name, loaded in references.items()}
    with reporting_failure(output, demo=is_demo(manifests)):
        if is_blind:
            entry = _of_entry(results, reference, manifests, lambda e: check_entry([e], manifests))
            blind.record(entry, manifests, reference, output)
            names = ", ".join(entry.predictions)
            return entry.warnings, f"Accepted for {names}.{blind.NOTE}"
        whole = _of_entry(results, reference, manifests, lambda e: score(e, references))
        result = disclosure.shown(whole)
        record(result, output)
    demo = " DEMO: the labels are synthetic." if result.demo else ""
    return result.warnings, f"Scored {', '.join(result.tracks)}.{demo}"


def _not_released() -> Rejected:
    findings = Findings()
    fix = "Download the starting kit again when the phase opens, and predict the items in it."
    findings.add("This phase takes no entries yet: the organizers have not released its items", fix)
    return Rejected(findings.problems)


def _of_entry(
    results: Path,
    reference: Path,
    manifests: Mapping[str, Manifest],
    handle: Callable[[Path], _Outcome],
) -> _Outcome:
    """Score or check a code entry's run alone: one worker puts its other files beside it.

    A participant can forge the run, and gains no more than by submitting its files. A model can
    also pass its files off as a plain entry, so with hidden media no entry is quoted.
    """
    run = results / RUN
    if run.is_symlink() or run.is_file():
        raise code_entries.failure("reserved")
    if (run / FAILURE).is_symlink() or (run / FAILURE).is_file():
        raise code_entries.failure_in(run / FAILURE)
    # A zip may bring an empty folder of that name.
    is_run = run.is_dir() and bool(list_sources([run], ExitStack(), Findings()))
    if not is_run and not (reference / HIDDEN_MEDIA).exists():
        return _of_files(results, handle)

    def cut(findings: Sequence[Finding]) -> tuple[Finding, ...]:
        kept = code_entries.unquoted(findings, manifests)
        if DRY_RUN in os.environ and (lost := [found for found in findings if found not in kept]):
            print(f"In full:\n{describe(lost)}\nAs the site shows it:", file=sys.stderr)
        return kept

    try:
        outcome = handle(run) if is_run else _of_files(results, handle)
    except Rejected as rejection:
        found = cut((*rejection.problems, *rejection.warnings))
        count = len(rejection.problems)
        raise Rejected(found[:count], found[count:]) from None
    return replace(outcome, warnings=cut(outcome.warnings))


def _of_files(results: Path, handle: Callable[[Path], _Outcome]) -> _Outcome:
    try:
        return handle(results)
    except Rejected as rejection:
        if not any(results.glob(MODEL)) and not any(results.glob(f"*/{MODEL}")):
            raise
        findings = Findings()
        fix = "It runs only if the pages allow code entries and the zip has no prediction file."
        findings.add("model.py was not run", fix, warning=True)
        raise Rejected(rejection.problems, (*findings.warnings, *rejection.warnings)) from None


def _give_up(error: Exception, output: Path) -> int:
    """Report a fault of the program. An exception's text may quote a label, so it is withheld."""
    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(f"\n  {Path(f.filename).name}, line {f.lineno}, in {f.name}" for f in frames)
    failure = OrganizerError(
        f"the scoring program stopped with {printable(type(error).__name__)}. "
        f"`affectbench score` on this entry shows more.{places}"
    )
    clear(output)
    print(failure, file=sys.stderr)
    with suppress(Exception):
        atomic.write(output / REPORT, failure_page(failure))
    return failure.exit_code
