"""Write entry files: blank templates, constant examples, and a system's predictions."""

import json
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from affectbench.reading.formats import format_of
from affectbench.reference import Manifest
from affectbench.track import DATASET, EntryFile, Track

_NEEDS_QUOTES = re.compile(r'[",\t\r\n]')


def render(track: Track, rows: pd.DataFrame, items: pd.DataFrame | None = None) -> dict[str, bytes]:
    """The track's files, by name, from rows with the manifest's and the entry's columns.

    With the manifest's `items`, a dataset without rows gets its file too, if entries need it.
    """
    files = track.files_for(rows if items is None or track.partial else items)
    return {file.written_name: _content(track, file, rows) for file in files}


def _joined(words: str | Iterable[str], separator: str) -> str:
    return words if isinstance(words, str) else separator.join(sorted(words))


def _content(track: Track, file: EntryFile, rows: pd.DataFrame) -> bytes:
    if file.dataset:
        dropped = [DATASET, *track.dataset(file.dataset).without]
        rows = rows[rows[DATASET] == file.dataset].drop(columns=dropped, errors="ignore")
    joined = {
        column.name: [_joined(cell, column.separator) for cell in rows[column.name]]
        for column in file.columns
        if column.separator and column.name in rows
    }
    rows = rows.assign(**joined)
    if format_of(file.name) != ".jsonl":
        return to_csv(rows, "\t" if file.name.endswith((".tsv", ".tab")) else ",")
    lines = [json.dumps(record, ensure_ascii=False) for record in rows.to_dict("records")]
    if file.is_jsonl:
        return "\n".join([*lines, ""]).encode()
    return "[\n{}\n]\n".format(",\n".join(lines)).encode()


def to_csv(rows: pd.DataFrame, separator: str = ",") -> bytes:
    """As pandas writes it without the index, but faster: each distinct value is formatted once."""
    columns = []
    for name, column in rows.items():
        codes, values = pd.factorize(column)
        texts = map(str, np.asarray(values))
        # A missing value has the code -1.
        cells = np.array(
            [*(texts if column.dtype.kind in "fiub" else map(_quoted, texts)), ""], object
        )
        columns.append([_quoted(str(name)), *cells[codes].tolist()])
    return "\n".join([*map(separator.join, zip(*columns, strict=True)), ""]).encode()


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def filled(manifest: Manifest, *, examples: bool) -> pd.DataFrame:
    """The manifest with an entry's other columns, blank or with placeholders."""
    items = manifest.items
    columns = {
        column.name: np.resize(column.examples, len(items)) if examples else ""
        for column in manifest.track.entry_columns
        if not column.optional and column.name not in items
    }
    return items.assign(**columns)


def template(manifest: Manifest) -> dict[str, bytes]:
    """A row for each item with the predictions left blank, also under the challenge's own names."""
    files = render(manifest.track, filled(manifest, examples=False))
    handed_out = manifest.track.files_for(manifest.items)
    return files | {f.template_name: files[f.written_name] for f in handed_out if f.template_name}


def example(manifest: Manifest) -> dict[str, bytes]:
    """A valid entry of placeholder predictions, made without the labels."""
    return render(manifest.track, filled(manifest, examples=True))
