"""The one definition of a prediction file, for `validate`, the scorer and the ingestion program.

A prediction file has an expected name, with the suffix of any table format. A track that allows any
name also takes a table whose header has most of its columns. If that table is JSON, a workbook, or
lies beside a `model.py`, its first rows must also name an item of the manifest: otherwise it is a
log or training data. Other formats count only if the entry has no file in the usual one.
"""

import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from affectbench.reading import (
    DELIMITED_SUFFIXES,
    JSON_SUFFIXES,
    TABLE_SUFFIXES,
    WORKBOOK_SUFFIXES,
    is_junk,
    path_parts,
)
from affectbench.reading.columns import SEPARATORS, media_stem, plain

MODEL = "model.py"
RUN, FAILURE = "affectbench_run", "failure.json"
"""The ingestion program's folder for a code entry's predictions, and its note of a failure."""
WORKER_FILE = "metadata"
"""Codabench's worker writes this file beside an entry's."""

_HEAD_BYTES, _HEAD_LINES, _HEAD_SHEETS = 2**15, 60, 20
_SUFFIXES = re.compile(f"({'|'.join(map(re.escape, TABLE_SUFFIXES))})+$")
Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Expected:
    """What one of a track's prediction files is known by."""

    name: str
    columns: Collection[Collection[str]] = ()
    """If it may have any name: the plain spellings of each column."""
    ids: Callable[[], Iterable[object]] | None = None
    """Gives the values of the manifest's first id column, if the manifest is at hand."""


def is_ignored(path: str) -> bool:
    """Whether a path in an entry is junk, or the worker's own file."""
    return is_junk(path) or WORKER_FILE in path_parts(path.lower())


def misuses_run_folder(paths: Iterable[str]) -> bool:
    """Whether an entry has the ingestion program's folder, other than as a finished run alone."""
    split = [path_parts(path) for path in paths]
    inside = [parts for parts in split if parts[0] == RUN]
    is_finished = all(len(parts) > 1 and parts[1] not in (FAILURE, RUN) for parts in inside)
    return bool(inside) and not (is_finished and len(inside) == len(split))


def find(due: Sequence[Expected], files: Sequence[tuple[str, Opener]]) -> list[list[int]]:
    """For each file that is due, the positions in `files` of those that stand for it.

    `files` are an entry's paths, each with a way to open it.
    """
    names = [path_parts(path)[-1].strip().lower() for path, _ in files]
    stems = [_SUFFIXES.sub("", name) for name in names]
    due_stems = {_SUFFIXES.sub("", expected.name.lower()) for expected in due}
    has_model = any(path_parts(path)[-1] == MODEL for path, _ in files)

    def matches(expected: Expected) -> Iterator[list[int]]:
        """From the best kind of match to the weakest."""
        name = expected.name.lower()

        def by_header(suffixes: tuple[str, ...], needs_item: bool) -> list[int]:
            return [
                at
                for at, found in enumerate(names)
                if expected.columns
                and stems[at] not in due_stems
                and (found if "." in found else ".txt").endswith(suffixes)
                and _has_columns(_first_rows(found, files[at][1]), expected, needs_item)
            ]

        taken = {other.name.lower() for other in due} - {name}
        stem = _SUFFIXES.sub("", name)
        same_stem = [at for at in range(len(names)) if stems[at] == stem and names[at] not in taken]
        exact = [at for at in same_stem if names[at] == name]
        yield exact + by_header(DELIMITED_SUFFIXES, needs_item=has_model)
        yield same_stem + by_header((*JSON_SUFFIXES, *WORKBOOK_SUFFIXES), needs_item=True)

    return [sorted(next(filter(None, matches(expected)), [])) for expected in due]


def _has_columns(rows: list[list[str]], expected: Expected, needs_item: bool) -> bool:
    # Most columns suffice, so that a missing one is reported as such.
    if not any(2 * _known(row, expected) > len(expected.columns) for row in rows):
        return False
    if not needs_item or expected.ids is None:
        return True
    cells = {_loose(cell) for row in rows for cell in row}
    return any(_loose(str(name)) in cells for name in expected.ids())


def _loose(name: str) -> str:
    return media_stem(name.strip("\"' ")).lstrip("0") or name


def _known(cells: list[str], expected: Expected) -> int:
    names = set(map(plain, cells))
    return sum(not names.isdisjoint(spellings) for spellings in expected.columns)


def _first_rows(name: str, opener: Opener) -> list[list[str]]:
    """The start of a file, split into cells in each way that could be meant."""
    try:
        with opener() as stream:
            return _split_rows(name, stream)
    except MemoryError:
        raise
    except Exception:  # A damaged file is simply not recognized.
        return []


def _split_rows(name: str, stream: IO[bytes]) -> list[list[str]]:
    if name.endswith(WORKBOOK_SUFFIXES):
        return [_first_texts(zipfile.ZipFile(stream))]
    # Column names are mostly ASCII, which every encoding holds between its other bytes.
    text = stream.read(_HEAD_BYTES).replace(b"\0", b"").decode(errors="ignore")
    text = text.replace("，", ",").replace("；", ";")
    if name.endswith(JSON_SUFFIXES):
        return [re.split(r'["\s,:{}]+', record) for record in re.findall(r"{[^{}]*}", text)]
    lines = [line for line in text.splitlines() if line.strip(' \t,;|"')][:_HEAD_LINES]
    return [line.split(separator) for line in lines for separator in SEPARATORS]


def _first_texts(workbook: zipfile.ZipFile) -> list[str]:
    """The first cells of a workbook's sheets, in no order. Ingestion has no library for them."""
    parts = [
        part
        for part in workbook.infolist()
        if re.search("Strings|sheets/[^/]+$", part.filename)
        and part.compress_type <= zipfile.ZIP_DEFLATED
    ]
    xml = b"".join(workbook.open(part).read(_HEAD_BYTES) for part in parts[:_HEAD_SHEETS])
    return re.findall(r">([^<]+)</", xml.decode(errors="ignore"))
