"""Go through public files, and say which give labels away and which could not be read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from affectbench.problems import printable
from affectbench.reading.sources import Source
from affectbench.reference import Reference
from affectbench.zips import Files
from affectbench_toolkit.leaks import tables
from affectbench_toolkit.leaks.cells import Cells, id_form
from affectbench_toolkit.leaks.evidence import FEWEST_ROWS
from affectbench_toolkit.leaks.hidden import HiddenLabels
from affectbench_toolkit.leaks.opening import UNKNOWN_LAYOUT, Document, documents, in_memory
from affectbench_toolkit.leaks.quotes import HiddenFile, HiddenTexts
from affectbench_toolkit.leaks.tables import Columns

_DATA_ROWS, _MOST_LISTED = 20, 8
_EMBEDDED_DEPTH, _EMBEDDED_BYTES, _MOST_TEXTS = 2, 256, 1_000
_FIX = "Fix: remove the file, or the labels in it."


class Secrets:
    """The labels of some references, and the files that their functions read."""

    def __init__(self, references: Iterable[Reference]) -> None:
        references = list(references)
        self._labels = [HiddenLabels(reference) for reference in references]
        self._texts = HiddenTexts(self._labels)
        self._files = [HiddenFile(Source.at(path)) for path in _function_files(references)]
        self._ids = {
            name.rpartition("/")[2]
            for labels in self._labels
            for key in labels.keys
            for names in key.names
            for name in names
        }
        self._searched: set[tuple[str, bytes | Path]] = set()
        self._unread: dict[str, list[str]] = defaultdict(list)

    def leaks(self, files: Files) -> list[str]:
        """A message for each file that gives labels away, unless an earlier call searched it."""
        messages = []
        named_rows: dict[tuple[object, str], list[Columns]] = defaultdict(list)
        for document, origin in self._new_documents(files):
            path = PurePosixPath(document.name)
            path_row = tables.in_path(path, self._is_id)
            try:
                found, own_row = self._search(document, path_row)
            except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
                self._unread[UNKNOWN_LAYOUT].append(document.name)
                continue
            if found:
                shown = printable(document.name)
                messages.append(f"{shown}{origin} is public and holds {found}. {_FIX}")
            elif path_row:
                row = {"path": [document.name]} | path_row | own_row
                named_rows[path.parent.parts[:1], path.suffix].append(row)
        # A file for each item: together, their paths and contents are a table.
        for rows in named_rows.values():
            if found := self._told_by(tables.stack(rows)):
                messages.append(
                    f"{printable(rows[0]['path'][0])} and {len(rows) - 1:,} files like it are "
                    f"public, and their paths or contents hold {found}. Fix: rename or remove them."
                )
        return messages

    @property
    def unsearched(self) -> list[str]:
        """Notes that list what `leaks` could not read."""
        return [
            f"Not searched for hidden labels ({reason}): {_by_folder(names)}"
            for reason, names in self._unread.items()
        ]

    def _new_documents(self, files: Files) -> Iterator[tuple[Document, str]]:
        """Each with the words that say where it is on disk."""
        for name, content in files.items():
            if (name, content) in self._searched:
                continue
            self._searched.add((name, content))
            if isinstance(content, Path):
                source, origin = Source.at(content, name), f" (from {content})"
            else:
                source, origin = in_memory(name, content), ""
            yield from ((document, origin) for document in documents(source))

    def _is_id(self, value: object) -> bool:
        return isinstance(value, str | int) and id_form(value) in self._ids

    def _search(
        self, document: Document, path_row: Columns, depth: int = _EMBEDDED_DEPTH
    ) -> tuple[str | None, Columns]:
        """What the document gives away, if anything, and one row that stands for it."""
        for file in self._files:
            if file.is_copied_by(document.content, document.text):
                return f"a copy of {printable(file.name)}, which scoring keeps hidden", {}
        if document.unread:
            self._unread[document.unread].append(document.name)
            return None, {}
        embedded: list[object] = []
        if document.data is None:
            found = list(tables.in_text(document.text or "", self._is_id))
        else:
            found = tables.in_data(document.data, self._is_id, embedded)
        for table in found:
            rows = tables.length(table)
            if told := self._told_by(table | {name: c * rows for name, c in path_row.items()}):
                return told, {}
        if self._texts and (owner := self._quoted_by(document, found)):
            return f"a hidden text of {owner}", {}
        for inner in _embedded_documents(document.name, embedded) if depth else ():
            if told := self._search(inner, path_row, depth - 1)[0]:
                return told, {}
        shortest = min(filter(None, found), key=tables.length, default={})
        return None, {name: [cells[-1]] for name, cells in shortest.items() if len(cells)}

    def _quoted_by(self, document: Document, found: list[Columns]) -> str | None:
        texts = (c for table in found for cells in table.values() for c in cells if type(c) is str)
        # Prose is laid out in two ways, a delimited file in one.
        is_table = (
            len(found) == 1 if document.data is None else not document.name.endswith(".ipynb")
        )
        is_data = is_table and max(map(tables.length, found), default=0) >= _DATA_ROWS
        return self._texts.quoted_in(document.text or "\n".join(texts), is_data=is_data)

    def _told_by(self, table: Columns) -> str | None:
        if tables.length(table) < FEWEST_ROWS:
            return None
        cells = [Cells(column) for column in table.values()]
        for labels in self._labels:
            if column := labels.told_by(cells):
                return f"rows of {labels.name} ({column})"
        return None


def _embedded_documents(name: str, contents: list[object]) -> Iterator[Document]:
    """What nested data holds besides tables, such as a notebook's outputs or a file as bytes."""
    texts = [text for text in contents if isinstance(text, str) and text.count("\n") >= 2]
    for text in texts if len(texts) < _MOST_TEXTS else ["\n".join(texts)]:
        yield Document(name, text=text)
    for content in contents:
        if isinstance(content, np.ndarray):
            yield Document(name, unread="arrays with many columns or axes")
        elif isinstance(content, bytes) and len(content) >= _EMBEDDED_BYTES:
            yield from documents(in_memory(name, content))


def _by_folder(paths: Iterable[str]) -> str:
    """The paths, with a count in place of the names in a folder that has many."""
    by_folder = defaultdict(list)
    for path in dict.fromkeys(paths):
        # Four levels reach input_data/<phase>/<track>/media.
        by_folder["/".join(path.split("/")[:-1][:4])].append(printable(path))
    return ", ".join(
        f"{printable(folder)}/ ({len(names):,} files)" if names[_MOST_LISTED:] else ", ".join(names)
        for folder, names in by_folder.items()
    )


def _function_files(references: list[Reference]) -> set[Path]:
    stated = {r.track.folder / name for r in references for name in r.track.files}
    return {file for path in stated for file in (path, *path.rglob("*")) if file.is_file()}
