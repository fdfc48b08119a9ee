"""Search public files for hidden labels, and say which cannot be searched. No message quotes one.

`opening` reads a file, `tables` lays it out, `matching` and `orders` pair its rows with the items,
and `evidence` judges whether a column tells their labels. `quotes` finds texts that need no id.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from affectbench import limits
from affectbench.problems import Findings, printable
from affectbench.reading.layout import read_entry_file
from affectbench.reading.sources import Source
from affectbench.reference import Reference
from affectbench_toolkit.bundle.leaks import tables
from affectbench_toolkit.bundle.leaks.cells import Cells, id_form
from affectbench_toolkit.bundle.leaks.evidence import FEWEST_ROWS
from affectbench_toolkit.bundle.leaks.hidden import HiddenLabels
from affectbench_toolkit.bundle.leaks.opening import DAMAGED, Document, documents, in_memory
from affectbench_toolkit.bundle.leaks.quotes import HiddenFile
from affectbench_toolkit.bundle.leaks.tables import Columns

_NamedRows = dict[tuple[object, str], list[Columns]]


@dataclass(frozen=True)
class Objection:
    """Why some files cannot be public unless the organizer says so."""

    paths: tuple[str, ...]
    """One file, or several that tell labels together. A member has its archive as a folder."""
    reason: str
    """What they hold, or why they cannot be searched."""
    is_leak: bool = True
    is_deciding: bool = False
    """They hold more than development labels."""


class Secrets:
    """The labels of some references, and the files that their functions read."""

    def __init__(
        self, deciding: Iterable[Reference], development: Iterable[Reference] = ()
    ) -> None:
        deciding, development = list(deciding), list(development)
        self._deciding = list(map(HiddenLabels, deciding))
        self._labels = [*self._deciding, *map(HiddenLabels, development)]
        self._files = [HiddenFile(Source.at(p)) for p in _function_files(deciding + development)]
        self._names = [n for labels in self._labels for key in labels.keys for n in key.names]
        self._ids = {name for names in self._names for name in names.last_parts}

    def search(self, files: Mapping[str, bytes | Path]) -> Iterator[Objection]:
        """All objections to these files, with at most one leak for each document."""
        named_rows: _NamedRows = defaultdict(list)
        for name, file in files.items():
            source = Source.at(file, name) if isinstance(file, Path) else in_memory(name, file)
            if same := next((file for file in self._files if file.is_same(source)), None):
                yield _copy_of(same, name)
                continue
            for document in documents(source):
                yield from self._search_document(document, named_rows)
        # A file for each item: together, their paths and contents are a table.
        for table in map(tables.stack, named_rows.values()):
            for labels, reason in self._told_by([table]):
                ids = {i for key in labels.keys for names in key.names for i in names.last_parts}
                named = zip(table["path"], table["path 0"], strict=True)
                paths = [path for path, name in named if id_form(name) in ids] or table["path"]
                yield Objection(tuple(paths), reason, is_deciding=labels in self._deciding)

    def _search_document(self, document: Document, named_rows: _NamedRows) -> Iterator[Objection]:
        """A clean one whose path names an item adds a row to `named_rows`."""
        name, text, path = document.name, document.text, PurePosixPath(document.name)
        if document.unread:
            yield Objection((name,), document.unread, is_leak=False)
        path_row = tables.in_path(path, self._is_id)
        try:
            found, own_row, is_data = tables.lay_out(text, self._holds_id)
            found = [
                t | {n: cell * tables.length(t) for n, cell in path_row.items()}
                for t in (*found, *self._in_layouts(text))
            ]
            leak = next(self._told_by(found, text, is_data and path.suffix != ".ipynb"), None)
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
            leak, own_row = None, {}
            yield Objection((name,), DAMAGED, is_leak=False)
        if copied := next((file for file in self._files if file.is_copied_by(text)), None):
            yield _copy_of(copied, name)
        elif leak:
            yield Objection((name,), leak[1], is_deciding=leak[0] in self._deciding)
        elif path_row:
            row = {"path": [name]} | path_row | own_row
            named_rows[path.parent.parts[:1], path.suffix].append(row)

    def _in_layouts(self, text: str) -> Iterator[Columns]:
        """The text as an entry in each track's layout, where a cell may hold a part of a label."""
        tracks = {each.track.name: each.track for each in self._labels if each.track.layout}
        for track in tracks.values() if text else ():
            name = "any.json" if text.lstrip().startswith(("{", "[")) else "any.csv"
            asked = in_memory(name, text.encode()), track.entry_columns, Findings(), limits.ROWS
            if table := read_entry_file(*asked, track.layout, track.unions, track.file):
                yield table.cells

    def _is_id(self, value: object) -> bool:
        return isinstance(value, str | int) and id_form(value) in self._ids

    def _holds_id(self, value: object) -> bool:
        """Within other words, only an id of both letters and digits is telling."""
        if self._is_id(value):
            return True
        form = f" {id_form(value, None)} " if isinstance(value, str) else ""
        found = (hit for names in self._names for hit in names.within(form))
        return _is_mixed(form) and any(_is_mixed(form[end - n : end]) for end, (_, n) in found)

    def _told_by(
        self, found: list[Columns], text: str = "", is_data: bool = False
    ) -> Iterator[tuple[HiddenLabels, str]]:
        """The labels that the tables or their text give away, and how. The deciding come first."""
        cells = [list(map(Cells, t.values())) for t in found if tables.length(t) >= FEWEST_ROWS]
        for labels in self._labels:
            if column := next(filter(None, map(labels.told_by, cells)), None):
                yield labels, f"rows of {labels.name} ({column})"
            elif labels.texts.are_quoted_in(text, is_data=is_data):
                yield labels, f"a hidden text of {labels.name}"


def _is_mixed(form: str) -> bool:
    return len(set(map(str.isdigit, form.split()))) == 2


def _copy_of(file: HiddenFile, path: str) -> Objection:
    reason = f"a copy of {printable(file.name)}, which scoring keeps hidden"
    return Objection((path,), reason, is_deciding=True)


def _function_files(references: list[Reference]) -> set[Path]:
    stated = {r.track.folder / name for r in references for name in r.track.files}
    return {file for path in stated for file in (path, *path.rglob("*")) if file.is_file()}
