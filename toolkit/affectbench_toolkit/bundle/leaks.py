"""Search a bundle's public files for hidden labels. No message quotes one."""

import html
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import ahocorasick
import pandas as pd

from affectbench.problems import Findings, printable
from affectbench.reading.delimited import read_delimited
from affectbench.reading.columns import media_stem
from affectbench.reading.sources import READ_ERRORS, Source
from affectbench.reading.text import read_text
from affectbench.reference import LABELS, Reference
from affectbench.zips import Files

# Shorter texts, such as "brow lowerer", turn up anywhere by chance.
_SHORTEST_FREE_TEXT, _SHORTEST_OTHER_TEXT = 8, 80
_TELLING_ROWS, _TELLING_SHARE = 3, 0.95
_SAMPLED_LINES = 2_000
_SEARCHED_CELLS = 20
_ARCHIVE_DEPTH = 3
_WORD = re.compile(r"[^\W_]+")
_CELL_END = re.compile(r"\s*[,;\t|]\s*")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


class Secrets:
    """The rows and the longer texts of hidden label files."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._rows: dict[int, str] = {}
        self._needed: dict[str, int] = {}
        self._classes: dict[str, tuple[str, set[str]]] = {}
        self._texts = ahocorasick.Automaton()
        self._searched: set[bytes | Path] = set()
        for reference in references:
            path = reference.labels.folder / LABELS
            name = "/".join(path.parts[-3:])
            rows = _hidden_rows(reference, path)
            self._rows |= dict.fromkeys(rows, name)
            self._needed[name] = min(_TELLING_ROWS, len(rows))
            self._classes |= {item: (name, of) for item, of in _hidden_classes(reference)}
            for text in _hidden_texts(reference):
                self._texts.add_word(text, name)
        self._texts.make_automaton()

    def leaks(self, files: Files) -> Iterator[str]:
        """A message for each file that gives labels away, unless an earlier call searched it."""
        for name, content in files.items():
            if content in self._searched:
                continue
            self._searched.add(content)
            if isinstance(content, Path):
                source = Source.at(content, name)
            else:
                source = Source(name, len(content), partial(io.BytesIO, content))
            for inner, text in _texts_in(source, _ARCHIVE_DEPTH):
                if found := self._search(text):
                    origin = f" (from {content})" if isinstance(content, Path) else ""
                    yield (
                        f"{printable(inner)}{origin} is public and holds {found}. "
                        "Fix: remove the file, or the labels in it."
                    )

    def _search(self, text: str) -> str | None:
        lines = text.split("\n")
        sample = {*lines[:_SAMPLED_LINES], *lines[:: len(lines) // _SAMPLED_LINES + 1]}
        # Also without the first word, which may be an added index.
        rows = {_row(words[skip:]) for words in map(_words, sample) for skip in (0, 1)}
        owners = [self._rows[row] for row in rows if row in self._rows]
        named = list(filter(None, map(self._named_item, sample)))
        labelled = [name for name, has_class in named if has_class]
        # A system's predictions have the right class too, but not for nearly every item.
        if len(labelled) >= _TELLING_SHARE * len(named):
            owners += labelled
        for name in sorted(set(owners)):
            if owners.count(name) >= self._needed[name]:
                return f"rows of {name}"
        if len(self._texts):
            for _, name in self._texts.iter(_bare(_unescaped(text))):
                return f"a hidden text of {name}"
        return None

    def _named_item(self, line: str) -> tuple[str, bool] | None:
        """The label file of the item in a corpus's own row, and whether the row has its class."""
        cells = [cell.strip("\"' ") for cell in _CELL_END.split(line.casefold(), _SEARCHED_CELLS)]
        found = next(filter(None, (self._classes.get(media_stem(cell)) for cell in cells)), None)
        return found and (found[0], not found[1].isdisjoint(cells))


def _hidden_classes(reference: Reference) -> Iterator[tuple[str, set[str]]]:
    """Each item that has a name of its own, with its classes."""
    track, rows = reference.manifest.track, reference.labels.rows
    present = (column.name for column in track.label_columns if column.name in rows)
    classes = [name for name in present if rows[name].dtype.kind not in "fiub"]
    if classes and track.one_label_row and len(track.key) == 1:
        for item, *labels in rows[[*track.key, *classes]].to_numpy():
            yield media_stem(item), {label.casefold() for label in labels}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _row(words: list[str]) -> int:
    """Equal for two rows whatever their separator, quotes, case, padding and column order."""
    return hash(tuple(sorted([word.lstrip("0") for word in words])))


def _bare(text: str) -> str:
    return "".join(_words(unicodedata.normalize("NFKC", text)))


def _unescaped(text: str) -> str:
    return html.unescape(_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " ", text))


def _hidden_rows(reference: Reference, path: Path) -> set[int]:
    """The rows as saved and as pandas writes them, less those that the manifest has too."""
    track = reference.manifest.track
    lines = (read_text(Source.at(path), Findings()) or "").split("\n")
    header = set(_words(" ".join(c.name for c in track.label_columns if not c.optional)))
    start = next((at for at, line in enumerate(lines) if header <= set(_words(line))), 0)
    hidden = set(lines[start + 1 :])
    columns = (*track.manifest_columns, *track.label_columns)
    if table := read_delimited(Source.at(path), columns, Findings(secret=True)):
        hidden |= _written(pd.DataFrame(table.cells))
    public = () if track.one_label_row else _written(reference.manifest.items)
    return _rows_of(hidden) - _rows_of(public)


def _rows_of(lines: Iterable[str]) -> set[int]:
    return {_row(words) for words in map(_words, lines) if words}


def _written(rows: pd.DataFrame) -> set[str]:
    """Lines with the dataset and, as in an entry's files, without."""
    forms = [rows, *([rows.drop(columns="dataset")] if "dataset" in rows else [])]
    texts = (form.to_csv(index=False, header=False, lineterminator="\n") for form in forms)
    return {line for text in texts for line in text.split("\n")}


def _hidden_texts(reference: Reference) -> set[str]:
    track, rows = reference.manifest.track, reference.labels.rows
    texts = set()
    for column in track.label_columns:
        if column.name in rows and rows[column.name].dtype.kind not in "fiub":
            shortest = (
                _SHORTEST_FREE_TEXT if column.name in track.free_text else _SHORTEST_OTHER_TEXT
            )
            bare = (_bare(str(value)) for value in rows[column.name].unique())
            texts |= {text for text in bare if len(text) >= shortest}
    examples = (value for file in track.files for c in file.columns for value in c.examples)
    return texts - {_bare(str(value)) for value in examples}


def _texts_in(source: Source, depth: int) -> Iterator[tuple[str, str]]:
    """The text of a file, or of each file in it if it is a zip. Recordings are passed over."""
    with source.open() as stream:
        head = stream.read(4096)
    if head.startswith(b"PK\x03\x04") and depth:
        try:
            with source.open() as stream, zipfile.ZipFile(stream) as archive:
                for member in archive.infolist():
                    name = f"{source.name}/{member.filename}"
                    inner = Source(name, member.file_size, partial(archive.open, member))
                    yield from _texts_in(inner, depth - 1)
        except READ_ERRORS:
            return
    elif b"\0" not in head or head.startswith(_WIDE_MARKS):
        yield source.name, read_text(source, Findings()) or ""
