"""Go through public files, and say which give labels away and which cannot be searched."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from affectbench.problems import printable
from affectbench.reading.sources import Source
from affectbench.reference import Reference
from affectbench_toolkit.bundle.leaks import tables
from affectbench_toolkit.bundle.leaks.cells import Cells, id_form
from affectbench_toolkit.bundle.leaks.evidence import FEWEST_ROWS
from affectbench_toolkit.bundle.leaks.hidden import HiddenLabels
from affectbench_toolkit.bundle.leaks.opening import DAMAGED, Document, documents, in_memory
from affectbench_toolkit.bundle.leaks.quotes import HiddenFile, HiddenTexts
from affectbench_toolkit.bundle.leaks.tables import LONG, Columns

_MOST_TEXTS = 1_000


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
        self._texts = HiddenTexts(self._labels)
        self._files = [HiddenFile(Source.at(p)) for p in _function_files(deciding + development)]
        self._names = [n for labels in self._labels for key in labels.keys for n in key.names]
        self._ids = {name for names in self._names for name in names.last_parts}

    def search(self, files: Mapping[str, bytes | Path]) -> Iterator[Objection]:
        """All objections to these files, with at most one leak for each document."""
        named_rows: dict[tuple[object, str], list[Columns]] = defaultdict(list)
        for name, file in files.items():
            source = Source.at(file, name) if isinstance(file, Path) else in_memory(name, file)
            if same := next((file for file in self._files if file.is_same(source)), None):
                yield _copy_of(same, name)
                continue
            for document in documents(source):
                path = PurePosixPath(document.name)
                path_row, unread = tables.in_path(path, self._is_id), document.unread
                own_row: Columns = {}
                try:
                    leaks = list(self._leaks(document, path_row, own_row))
                except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
                    leaks, unread = [], DAMAGED
                if unread:
                    yield Objection((document.name,), unread, is_leak=False)
                if leaks:
                    yield max(leaks, key=lambda leak: leak.is_deciding)
                elif path_row:
                    row = {"path": [document.name]} | path_row | own_row
                    named_rows[path.parent.parts[:1], path.suffix].append(row)
        # A file for each item: together, their paths and contents are a table.
        for table in map(tables.stack, named_rows.values()):
            for labels, reason in self._told_by(table):
                names = [names.last_parts for key in labels.keys for names in key.names]
                own = (any(id_form(name) in known for known in names) for name in table["path 0"])
                paths = [path for path, is_own in zip(table["path"], own, strict=True) if is_own]
                is_deciding = labels in self._deciding
                yield Objection(tuple(paths or table["path"]), reason, is_deciding=is_deciding)

    def _is_id(self, value: object) -> bool:
        return isinstance(value, str | int) and id_form(value) in self._ids

    def _holds_id(self, value: object) -> bool:
        """Within other words, only an id of both letters and digits is telling."""
        if self._is_id(value):
            return True
        form = f" {id_form(value, None)} " if isinstance(value, str) else ""
        found = (hit for names in self._names for hit in names.within(form))
        return _is_mixed(form) and any(_is_mixed(form[end - n : end]) for end, (_, n) in found)

    def _leaks(
        self, document: Document, path_row: Columns, own_row: Columns, *, is_inner: bool = False
    ) -> Iterator[Objection]:
        """What the document gives away. `own_row` gets one row that stands for it."""
        if not (text := document.text):
            return
        yield from (_copy_of(f, document.name) for f in self._files if f.is_copied_by(text))
        inner: list[str] = []
        if (data := tables.parse_json(text)) is None:
            grid = tables.delimited(text)
            found = list(tables.in_text(text, grid, self._holds_id))
            is_data, own = tables.length(grid) >= LONG, [grid] if grid else found[:2]
        else:
            own = found = tables.in_json(data, self._holds_id, inner)
            is_long = any(tables.length(table) >= LONG for table in found)
            is_data = is_long and not document.name.endswith(".ipynb")
        shortest = min(filter(None, own), key=tables.length, default={})
        own_row |= {name: [cells[-1]] for name, cells in shortest.items() if len(cells)}
        told: list[tuple[HiddenLabels, str]] = []
        for table in found:
            beside = {name: cells * tables.length(table) for name, cells in path_row.items()}
            told += self._told_by(table | beside, but=[labels for labels, _ in told])
        for labels in self._texts.quoted_in(text, is_data=is_data) if self._texts else ():
            told.append((labels, f"a hidden text of {labels.name}"))
        for labels, reason in told:
            yield Objection((document.name,), reason, is_deciding=labels in self._deciding)
        # Such as a notebook's cells and outputs.
        for text in () if is_inner else inner if len(inner) < _MOST_TEXTS else ["\n".join(inner)]:
            yield from self._leaks(Document(document.name, text), path_row, {}, is_inner=True)

    def _told_by(
        self, table: Columns, but: Iterable[HiddenLabels] = ()
    ) -> list[tuple[HiddenLabels, str]]:
        if tables.length(table) < FEWEST_ROWS:
            return []
        cells = [Cells(column) for column in table.values()]
        told = ((labels, labels.told_by(cells)) for labels in self._labels if labels not in but)
        return [(labels, f"rows of {labels.name} ({column})") for labels, column in told if column]


def _is_mixed(form: str) -> bool:
    return len(set(map(str.isdigit, form.split()))) == 2


def _copy_of(file: HiddenFile, path: str) -> Objection:
    reason = f"a copy of {printable(file.name)}, which scoring keeps hidden"
    return Objection((path,), reason, is_deciding=True)


def _function_files(references: list[Reference]) -> set[Path]:
    stated = {r.track.folder / name for r in references for name in r.track.files}
    return {file for path in stated for file in (path, *path.rglob("*")) if file.is_file()}
