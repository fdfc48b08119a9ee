"""Report on a model's run without quoting it. It has read hidden media, and reports are public.

All that a run leaves behind is the participant's word, so only words of our own are passed on.
"""

import builtins
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from affectbench.errors import Rejected
from affectbench.problems import Finding, Findings, Problem
from affectbench.reading.prediction_files import MODEL
from affectbench.reading.sources import RESERVED
from affectbench.reference import Manifest

_AT_HOME = "To see the whole error, run `affectbench dry-run KIT ENTRY` with your starting kit."
_VALIDATE = "`affectbench validate` on the same files gives the details."
_FAILURES = {
    "crash": ("model.py failed", _AT_HOME),
    "time": ("model.py ran past the time limit", "Make it faster, or submit prediction files."),
    "stopped": ("model.py did not finish", f"It may have run out of memory. {_AT_HOME}"),
    "interface": (
        "model.py defines no predict function",
        "Define predict(track, input_dir, output_dir).",
    ),
    "empty": ("model.py wrote no file", "Have predict write the track's files into output_dir."),
    "several": ("Several files could be the entry's model.py", "Keep one, at the top of the zip."),
    "reserved": RESERVED,
}
_ERRORS = [n for n, e in vars(builtins).items() if type(e) is type and issubclass(e, BaseException)]
_DETAIL = re.compile(rf"(?:{'|'.join(_ERRORS)})(?=:|$)|[0-9]{{1,6}} s$|exit code -?[0-9]{{1,3}}$")
_PLACE = re.compile(rf"{re.escape(MODEL)}, line ([0-9]{{1,5}})")


def failure_in(note: Path) -> Rejected:
    """The rejection for the ingestion program's note of a failed run."""
    if note.is_file() and not note.is_symlink():
        with suppress(ValueError, RecursionError, AttributeError), note.open("rb") as stream:
            stated = json.loads(stream.read(10_000))
            return failure(*(str(stated.get(key) or "") for key in ("kind", "place", "detail")))
    return failure("stopped")


def failure(kind: str, place: str = "", detail: str = "") -> Rejected:
    """Of an exception it names the type, if that is one of Python's own, and the line."""
    findings, line, known = Findings(), _PLACE.fullmatch(place), _DETAIL.match(detail)
    findings.add(
        *_FAILURES.get(kind, _FAILURES["stopped"]),
        file=MODEL if line else None,
        line=int(line[1]) if line else None,
        value=known[0] if known else None,
    )
    return Rejected(findings.problems)


def unquoted(findings: Iterable[Finding], manifests: Mapping[str, Manifest]) -> tuple[Finding, ...]:
    """Each kind of problem with its first place, and no value or name that the entry chose."""
    due = [file for m in manifests.values() for file in m.track.files_for(m.items)]
    files = {file.name for file in due}
    columns = {column.name for file in due for column in file.columns}

    def first(found: Problem) -> Problem:
        name = PurePosixPath(found.file or "").name
        return Problem(
            # A number in a fix may be worked out from the entry's values.
            _VALIDATE if re.search(r"\d", found.fix) else found.fix,
            name if name in files else None,
            found.line,
            found.column if found.column in columns else None,
        )

    return tuple(replace(found, examples=(first(found.examples[0]),)) for found in findings)
