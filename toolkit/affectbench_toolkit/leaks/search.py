"""Go through public files, and say which give labels away and which could not be read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path, PurePosixPath

from affectbench.problems import printable
from affectbench.reading.sources import Source
from affectbench.reference import Reference
from affectbench.zips import Files
from affectbench_toolkit.leaks import tables
from affectbench_toolkit.leaks.cells import Cells, id_form
from affectbench_toolkit.leaks.hidden import HiddenLabels
from affectbench_toolkit.leaks.opening import MEDIA, Document, documents, in_memory
from affectbench_toolkit.leaks.quotes import HiddenFile, HiddenTexts
from affectbench_toolkit.leaks.tables import Columns

_DATA_ROWS = 20
_EMBEDDED_DEPTH, _EMBEDDED_BYTES = 2, 256
_FIX = "Fix: remove the file, or the labels in it."


class Secrets:
    """The labels of some references, and the files that their functions read."""

    def __init__(self, references: Iterable[Reference]) -> None:
        references = list(references)
        self._labels = [HiddenLabels(reference) for reference in references]
        self._texts = HiddenTexts(self._labels)
        self._files = [HiddenFile(Source.at(path)) for path in _function_files(references)]
        self._ids = {
            name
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
        for name, content in files.items():
            if (name, content) in self._searched:
                continue
            self._searched.add((name, content))
            is_path = isinstance(content, Path)
            source = (
                Source.at(content, name) if isinstance(content, Path) else in_memory(name, content)
            )
            for document in documents(source):
                path_row = self._path_row(document.name)
                found, first_row = self._search(document, path_row)
                if found:
                    origin = f" (from {content!s})" if is_path else ""
                    shown = printable(document.name)
                    messages.append(f"{shown}{origin} is public and holds {found}. {_FIX}")
                elif path_row:
                    path = PurePosixPath(document.name)
                    group = path.parent.parts[:1], path.suffix
                    named_rows[group].append({"path": [document.name]} | path_row | first_row)
        # A file for each item: together, their paths and contents are a table.
        for (_, suffix), rows in named_rows.items():
            if found := self._told_by(tables.stack(rows)):
                messages.append(
                    f"{printable(rows[0]['path'][0])} and the {len(rows) - 1:,} other {suffix} "
                    f"files that are named after items are public, and their paths or contents "
                    f"hold {found}. Fix: rename or remove them."
                )
        return messages

    @property
    def unsearched(self) -> list[str]:
        """Notes that list what `leaks` could not read. Media are counted by folder."""
        notes = []
        for reason, names in self._unread.items():
            if reason == MEDIA:
                folders = defaultdict(list)
                for name in names:
                    folders["/".join(name.split("/")[:4][: name.count("/")])].append(name)
                names = [
                    f"{f}/ ({len(n):,} files)" if n[3:] else ", ".join(n)
                    for f, n in folders.items()
                ]
            listed = ", ".join(map(printable, dict.fromkeys(names)))
            notes.append(f"Not searched for hidden labels ({reason}); check by hand: {listed}")
        return notes

    def _is_id(self, value: object) -> bool:
        return isinstance(value, str | int) and id_form(value) in self._ids

    def _search(
        self, document: Document, path_row: Columns, depth: int = _EMBEDDED_DEPTH
    ) -> tuple[str | None, Columns]:
        """What the document gives away, if anything, and its first row."""
        for file in self._files:
            if file.is_copied_by(document.content, document.text):
                return f"a copy of {printable(file.name)}, which scoring keeps hidden", {}
        if document.unread:
            self._unread[document.unread].append(document.name)
            return None, {}
        embedded: list[str | bytes] = []
        if document.data is None:
            found = list(tables.in_text(document.text or "", self._is_id))
        else:
            found = tables.in_data(document.data, self._is_id, embedded)
        for table in found:
            rows = tables.length(table)
            if told := self._told_by(table | {name: c * rows for name, c in path_row.items()}):
                return told, {}
        texts = (c for table in found for cells in table.values() for c in cells if type(c) is str)
        # Prose has lines too, but only a table or nested data can be a corpus's training labels.
        is_table = document.data is not None or len(found) == 1
        is_data = is_table and max(map(tables.length, found), default=0) >= _DATA_ROWS
        is_data &= not document.name.endswith(".ipynb")
        if self._texts and (
            owner := self._texts.quoted_in(document.text or "\n".join(texts), is_data=is_data)
        ):
            return f"a hidden text of {owner}", {}
        for inner in self._embedded(document.name, embedded) if depth else ():
            if told := self._search(inner, path_row, depth - 1)[0]:
                return told, {}
        first = min(filter(None, found), key=tables.length, default={})
        return None, {name: [cells[-1]] for name, cells in first.items() if len(cells)}

    @staticmethod
    def _embedded(name: str, contents: list[str | bytes]) -> Iterator[Document]:
        """The texts in nested data, such as a notebook's outputs, and files saved as bytes."""
        texts = [text for text in contents if isinstance(text, str) and text.count("\n") >= 2]
        yield from (
            Document(name, text=text) for text in (texts if len(texts) < 1000 else ["".join(texts)])
        )
        for content in contents:
            if isinstance(content, bytes) and len(content) >= _EMBEDDED_BYTES:
                yield from documents(in_memory(name, content))

    def _told_by(self, table: Columns) -> str | None:
        if tables.length(table) < 3:
            return None
        cells = [Cells(column) for column in table.values()]
        for labels in self._labels:
            if column := labels.told_by(cells):
                return f"rows of {labels.name} (what tells {column})"
        return None

    def _path_row(self, name: str) -> Columns:
        """If a path names an item: that id, the rest of the file's name, and its folders."""
        path = PurePosixPath(name)
        cuts = [0, *(m.end() for m in re.finditer(r"[-_. ]", path.stem)), len(path.stem) + 1][:20]
        spans = (path.stem[start : end - 1] for start, end in combinations(cuts, 2))
        folders = path.parent.parts[:-4:-1]
        named = max(filter(self._is_id, spans), key=len, default=None)
        if not (named := named or next(filter(self._is_id, folders), None)):
            return {}
        cells = (named, path.stem.replace(named, "", 1), *folders)
        return {f"path {at}": [cell] for at, cell in enumerate(cells)}


def _function_files(references: list[Reference]) -> set[Path]:
    paths = {r.track.folder / name for r in references for name in r.track.files}
    return {file for path in paths for file in (path, *path.rglob("*")) if file.is_file()}
