"""Find each track's files in an entry, and check them against the manifests."""

import hashlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from affectbench import limits
from affectbench.declarations.catalogue import catalogue
from affectbench.errors import Rejected
from affectbench.kinds import CHECKS, Checks
from affectbench.problems import Finding, Findings
from affectbench.reading.columns import plain
from affectbench.reading.formats import read_table
from affectbench.reading.layout import read_entry_file
from affectbench.reading.lists import unpacked, with_lists
from affectbench.reading.prediction_files import MODEL, Expected, find
from affectbench.reading.sources import READ_ERRORS, Source, list_sources
from affectbench.reading.table import Table
from affectbench.reference import Manifest
from affectbench.track import EntryFile, Track

_STRAY_ADVICE = {
    (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"): "Put the files themselves into one plain zip.",
    (".xls", ".ods", ".numbers"): "Save the sheet as CSV or .xlsx.",
}

Claims = dict[EntryFile, list[Source]]


@dataclass(frozen=True)
class CheckedEntry:
    """A valid entry: for each track entered, its predictions."""

    predictions: dict[str, pd.DataFrame]
    warnings: tuple[Finding, ...]


def check_entry(
    paths: Iterable[Path], manifests: Mapping[str, Manifest], checks: Checks = CHECKS
) -> CheckedEntry:
    """Check zips, folders and files as one entry. Raises `Rejected` with all its problems."""
    findings, predictions = Findings(), {}
    with ExitStack() as stack:
        sources = list_sources(paths, stack, findings)
        if not findings.problems:
            due = {name: m.track.files_for(m.items) for name, m in manifests.items()}
            claims = claim(sources, due_files(manifests), findings)
            for name, files in due.items():
                if any(file in claims for file in files):
                    predictions[name] = _check_track(
                        manifests[name], files, claims, findings, checks
                    )
            if not claims:
                names = "; ".join(" and ".join(f.name for f in files) for files in due.values())
                fix = f"Include one of: {names}."
                if any(source.base_name == MODEL for source in sources):
                    fix += " To check a code entry, run `affectbench dry-run KIT ENTRY`."
                findings.add("The entry has no prediction file", fix)
    if findings.problems:
        raise Rejected(findings.problems, findings.warnings)
    return CheckedEntry(predictions, findings.warnings)


def due_files(manifests: Mapping[str, Manifest]) -> dict[EntryFile, Expected]:
    """The files that these manifests ask for, and what each is known by."""
    return {
        file: expected(file, manifest.items[id_column(manifest, file)].unique)
        for manifest in manifests.values()
        for file in manifest.track.files_for(manifest.items)
    }


def id_column(manifest: Manifest, file: EntryFile) -> str:
    """The first of the file's columns that the manifest has too."""
    return next(column.name for column in file.columns if column.name in manifest.items)


def expected(file: EntryFile, ids: Callable[[], Iterable[object]] | None = None) -> Expected:
    """What `file` is known by."""
    columns = [[plain(name) for name in (c.name, *c.aliases)] for c in file.columns]
    return Expected(file.name, columns if file.any_name else (), ids)


def claim(
    sources: Sequence[Source], files: Mapping[EntryFile, Expected], findings: Findings
) -> Claims:
    """Which sources stand for which of `files`. The others are named in warnings."""
    by_name = {file.name: file for file in files}
    places = find(list(files.values()), [(source.name, source.open) for source in sources])
    claims: Claims = {}
    for file, found in zip(files, places, strict=True):
        names = {sources[at].name for at in found}
        if kept := _without_copies([source for source in sources if source.name in names]):
            claims[file] = kept
        # The worker keeps only the last of two files with one path.
        for name, count in Counter(source.name for source in kept).items():
            if count > 1 and file.in_pieces:
                findings.add("Two different files have one path", "Keep one.", file=name)
    read = {sources[at].name for found in places for at in found}
    answered = {file.template_name for file in claims}
    for source in sources:
        if source.name not in read and source.base_name not in answered:
            advice = _advice(source.base_name, by_name)
            findings.add("No track reads this file", advice, file=source.name, warning=True)
    return claims


def _advice(name: str, expected: Mapping[str, EntryFile]) -> str:
    for track in catalogue().values():
        if any(name == file.name for file in track.files_for()):
            return f"It belongs to {track.name}, but this phase does not ask for it."
    nearest = expected[get_close_matches(name[:200], expected, n=1, cutoff=0)[0]]
    advice = [text for suffixes, text in _STRAY_ADVICE.items() if name.endswith(suffixes)]
    advice.append(f"If it holds predictions, the nearest expected name is {nearest.name}.")
    if nearest.any_name:
        advice.append(
            f"Any name will do with the header {','.join(c.name for c in nearest.columns)}"
        )
    return " ".join(advice)


def entered(
    track: Track, files: Sequence[EntryFile], given: Container[EntryFile], findings: Findings
) -> Sequence[EntryFile]:
    """The files to check. Where an entry may be partial, only those that it gives."""
    left_out = [str(file.dataset) for file in files if file not in given]
    if not track.partial or len(left_out) in (0, len(files)):
        return files
    fix = (
        f"None needed if you meant it. They count 0 in {track.headline.key}: {', '.join(left_out)}."
    )
    findings.add("The entry leaves out some datasets", fix, warning=True)
    return [file for file in files if file in given]


def _check_track(
    manifest: Manifest,
    files: Sequence[EntryFile],
    claims: Claims,
    findings: Findings,
    checks: Checks,
) -> pd.DataFrame:
    tables, known = [], manifest.track.known(manifest.items)
    for file in entered(manifest.track, files, claims, findings):
        sources = [replace(source, known=known) for source in claims.get(file, [])]
        if not sources:
            fix = f"{manifest.track.name} needs {' and '.join(f.name for f in files)}."
            findings.add("A file is missing", fix, file=file.name)
        elif len(sources) > 1 and not file.in_pieces:
            for source in sources:
                findings.add(f"Several files could be {file.name}", "Keep one.", file=source.name)
            continue
        rows = 0
        for source in sources:
            if (table := _read(source, file, manifest.track, findings)) is not None:
                tables.append((file, table))
                rows += len(table)
            if rows > file.max_rows:
                kind = limits.exceeded("rows", file.max_rows)
                findings.add(kind, "Remove surplus rows.", file=source.name)
                return pd.DataFrame()
    track = manifest.track
    return checks[track.kind](track, manifest.items, tables) if tables else pd.DataFrame()


def _read(source: Source, file: EntryFile, track: Track, findings: Findings) -> Table | None:
    asked = source, with_lists(file.columns), findings, file.max_rows
    table = (
        read_entry_file(*asked, track.layout_of(file), track.unions, file.name)
        if track.layout
        else read_table(*asked)
    )
    return None if table is None else unpacked(table, file.columns)


def _without_copies(sources: list[Source]) -> list[Source]:
    """Two files with the same bytes are one candidate."""
    if len(sources) < 2:
        return sources
    distinct: dict[object, Source] = {}
    for source in sources:
        try:
            with source.open() as stream:
                distinct.setdefault(hashlib.file_digest(stream, "sha256").digest(), source)  # type: ignore[call-overload]
        except READ_ERRORS:
            distinct[source.name] = source
    return list(distinct.values())
