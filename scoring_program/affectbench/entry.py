"""Find each track's files in an entry, and check them against the manifests."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from affectbench import limits
from affectbench.errors import Rejected
from affectbench.problems import Finding, Findings
from affectbench.reading.delimited import read_delimited
from affectbench.reading.header import find_header
from affectbench.reading.jsonl import read_jsonl
from affectbench.reading.sources import READ_ERRORS, Source, list_sources
from affectbench.reading.text import read_bytes
from affectbench.reference import Manifest
from affectbench.tracks import all_tracks
from affectbench.tracks.declaration import EntryFile

_HEAD_BYTES = 2**14
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")
_STRAY_ADVICE = {
    (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"): "Put the files themselves into one plain zip.",
    (".xlsx", ".xls", ".ods", ".numbers"): "Save the sheet as CSV.",
}

Claims = dict[EntryFile, list[Source]]


@dataclass(frozen=True)
class CheckedEntry:
    """A valid entry: for each track entered, its predictions."""

    predictions: dict[str, pd.DataFrame]
    warnings: tuple[Finding, ...]


def check_entry(paths: Iterable[Path], manifests: Mapping[str, Manifest]) -> CheckedEntry:
    """Check zips, folders and files as one entry. Raises `Rejected` with all its problems."""
    findings, predictions = Findings(), {}
    with ExitStack() as stack:
        sources = list_sources(paths, stack, findings)
        if not findings.problems:
            due = {name: m.track.files_for(m.items) for name, m in manifests.items()}
            claims = claim(sources, [file for files in due.values() for file in files], findings)
            for name, files in due.items():
                if any(file in claims for file in files):
                    predictions[name] = _check_track(manifests[name], files, claims, findings)
            if not claims:
                names = "; ".join(" and ".join(f.name for f in files) for files in due.values())
                findings.add("The entry has no prediction file", f"Include one of: {names}.")
    if findings.problems:
        raise Rejected(findings.problems, findings.warnings)
    return CheckedEntry(predictions, findings.warnings)


def claim(sources: Sequence[Source], files: Sequence[EntryFile], findings: Findings) -> Claims:
    """Which sources stand for which of `files`. The others are named in warnings."""
    by_name = {file.name: file for file in files}
    present = {source.base_name for source in sources}
    answered = {file.template_name for file in files if file.name in present}
    claims: Claims = {}
    for source in sources:
        named = by_name.get(source.base_name)
        claimants = [named] if named else _known_by_header(source, files)
        for file in claimants:
            claims.setdefault(file, []).append(source)
        if not claimants and source.base_name not in answered:
            advice = _advice(source.base_name, by_name)
            findings.add("No track reads this file", advice, file=source.name, warning=True)
    return {file: _without_copies(found) for file, found in claims.items()}


def _known_by_header(source: Source, files: Sequence[EntryFile]) -> list[EntryFile]:
    """One table may have the columns of several tracks."""
    candidates = [file for file in files if file.any_name]
    is_table = source.base_name.endswith(_TABLE_SUFFIXES) or "." not in source.base_name
    if not (candidates and is_table):
        return []
    start = replace(source, size=min(source.size, _HEAD_BYTES))
    # Column names are ASCII in every encoding, and the cut may fall inside a character.
    content = read_bytes(start, Findings(), _HEAD_BYTES) or b""
    head = content.decode("ascii", "ignore").replace("\0", "").replace("\r", "\n")
    headers = ((file, find_header(head, file.columns)) for file in candidates)
    # Most columns suffice, so that a missing one is reported as such.
    return [file for file, header in headers if header and 2 * header.known > len(file.columns)]


def _advice(name: str, expected: Mapping[str, EntryFile]) -> str:
    for track in all_tracks().values():
        if any(name == file.name for file in track.files):
            return f"It belongs to {track.name}, but this phase does not ask for it."
    nearest = expected[get_close_matches(name[:200], expected, n=1, cutoff=0)[0]]
    advice = [text for suffixes, text in _STRAY_ADVICE.items() if name.endswith(suffixes)]
    advice.append(f"If it holds predictions, the nearest expected name is {nearest.name}.")
    if nearest.any_name:
        advice.append(
            f"Any name will do with the header {','.join(c.name for c in nearest.columns)}"
        )
    return " ".join(advice)


def _check_track(
    manifest: Manifest, files: Sequence[EntryFile], claims: Claims, findings: Findings
) -> pd.DataFrame:
    tables = []
    for file in files:
        sources = claims.get(file, [])
        if not sources:
            fix = f"{manifest.track.name} needs {' and '.join(f.name for f in files)}."
            findings.add("A file is missing", fix, file=file.name)
        elif len(sources) > 1 and not file.in_pieces:
            for source in sources:
                findings.add(f"Several files could be {file.name}", "Keep one.", file=source.name)
            continue
        read = read_jsonl if file.is_jsonl else read_delimited
        rows = 0
        for source in sources:
            if (table := read(source, file.columns, findings, file.max_rows)) is not None:
                tables.append((file, table))
                rows += len(table)
            if rows > file.max_rows:
                kind = limits.exceeded("rows", file.max_rows)
                findings.add(kind, "Remove surplus rows.", file=source.name)
                return pd.DataFrame()
    columns = manifest.track.check(tables, manifest.items, manifest.settings) if tables else {}
    return pd.DataFrame({} if findings.problems else columns, copy=False)


def _without_copies(sources: list[Source]) -> list[Source]:
    """Two files with the same bytes are one candidate."""
    if len(sources) < 2:
        return sources
    distinct: dict[object, Source] = {}
    for source in sources:
        try:
            distinct.setdefault(hashlib.sha256(source.read()).digest(), source)
        except READ_ERRORS:
            distinct[source.name] = source
    return list(distinct.values())
