"""Read raters' ratings over time, in the layouts that annotation tools and corpora have."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affectbench.problems import Findings
from affectbench.reading import JSON_SUFFIXES
from affectbench.reading.columns import Column, plain, spellings
from affectbench.reading.header import find_header
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reference import label_header
from affectbench.track import SCORED, Track
from affectbench_toolkit.importers import any_corpus, carma, layout
from affectbench_toolkit.importers.fusion import Scale, is_rater_column
from affectbench_toolkit.importers.log import ImportLog
from affectbench_toolkit.importers.sheets import sheet_texts

RATER = Column("rater", optional=True, is_id=True)


@dataclass(frozen=True)
class RaterTable:
    """A table of ratings, in any of the layouts."""

    table: Table
    attributes: dict[str, str]
    """The attribute that each column of ratings holds."""
    scale: Scale | None
    raters: Sequence[str] = ()
    """The columns of ratings that are named after no attribute, but after their rater."""


class RaterFiles:
    """Brings each layout of ratings into a `RaterTable`."""

    def __init__(self, track: Track, options: layout.Reader, log: ImportLog) -> None:
        assert track.time
        self.track, self.time, self.layout, self.log = track, track.time.column, options, log
        # The file's name may tell the recording, and its folder the attribute.
        optional = {*track.targets, track.id[-1]}
        columns = [
            replace(column, optional=column.optional or column.name in optional)
            for column in (*label_header(track), RATER)
            if column.name != SCORED.name
        ]
        self.columns = any_corpus.with_usual_columns(track, columns)
        options.check(self.columns)

    def read(self, file: str, path: Path, scale: Scale | None) -> Iterator[RaterTable]:
        """A file's sheets. `scale` counts for those that state none."""
        texts = {}
        if not file.lower().endswith(JSON_SUFFIXES):
            # A first look. Whatever is wrong with the file is reported when it is read below.
            first = Findings()
            texts = sheet_texts(Source.at(path, file, self.track.known()), first)
            self.log.findings.guessed |= first.guessed
        text = next(iter(texts.values()), "")
        if len(texts) == 1 and (carma.is_export(text) or not text.strip()):
            yield from self._export(text, file, path)
            return
        raters = self._rater_columns(text)
        columns = [*self.columns, *(Column(name, numeric=True) for name in raters)]
        for table in self.layout.read(file, path, columns, self.track, self.log):
            attributes = {name: name for name in self.track.targets if name in table}
            attributes = attributes or dict.fromkeys(raters, self._attribute_of(path))
            used = [name for name in raters if name in attributes]
            is_one_raters = RATER.name not in table and len(raters) < 2
            recording = _without_rater(path.stem) if is_one_raters else path.stem
            yield from self._sheet(RaterTable(table, attributes, scale, used), recording)

    def _export(self, text: str, file: str, path: Path) -> Iterator[RaterTable]:
        if (export := carma.read_export(text, file, self.log)) is None:
            return
        cells = export.table.cells | {self.time: export.table.cells[carma.TIME]}
        table = replace(export.table, cells=cells)
        table.cells.update(self.layout.made_from_name(table, path, self.columns, self.log))
        if export.axes == (carma.RATING,):
            attributes = {carma.RATING: self._attribute_of(path)}
        else:
            attributes = {axis: name for axis in export.axes if (name := self._attribute(axis))}
        is_named = export.recording and re.match(
            rf"{re.escape(export.recording)}(\W|_|$)", path.stem
        )
        recording = export.recording if is_named else _without_rater(path.stem)
        yield from self._sheet(RaterTable(table, attributes, export.scale), recording)

    def _sheet(self, sheet: RaterTable, recording: str) -> Iterator[RaterTable]:
        """The sheet, with `recording` as its id if it has none, and without dropped rows."""
        if sheet.attributes and all(sheet.attributes.values()):
            ids = {self.track.id[-1]: np.full(len(sheet.table), recording, dtype=object)}
            table = replace(sheet.table, cells=ids | sheet.table.cells)
            yield replace(sheet, table=self.layout.without_drops(table, self.columns, self.log))
            return
        fix = (
            f"Name its column, folder or file after one of {', '.join(self.track.targets)}, or "
            "add --rename OLD=NEW."
        )
        self.log.findings.add("The rated attribute is not known", fix, file=sheet.table.file)

    def _attribute(self, name: str) -> str:
        """The attribute that a column, an axis or a folder is named after, or nothing."""
        renamed = {plain(old): plain(new) for old, new in self.layout.rename}
        attributes = {plain(attribute): attribute for attribute in self.track.targets}
        return attributes.get(renamed.get(plain(name), plain(name)), "")

    def _attribute_of(self, path: Path) -> str:
        if len(self.track.targets) == 1:
            return next(iter(self.track.targets))
        in_name = set(map(self._attribute, re.split(r"[\W_]+", path.stem))) - {""}
        in_folders = (self._attribute(folder.name) for folder in path.parents[:2])
        return in_name.pop() if len(in_name) == 1 else next(filter(None, in_folders), "")

    def _rater_columns(self, text: str) -> list[str]:
        """In a table without a column for an attribute, each unknown column holds ratings."""
        olds = [Column(old) for old, _ in self.layout.rename]
        header = find_header(text, [*self.columns, *olds])
        names = self.layout.names or (header.names if header and header.known else [])
        if any(map(self._attribute, names)):
            return []
        known = {*spellings([*self.columns, *olds]), *map(plain, self.layout.fields)}
        return [name for name in names if plain(name) not in known and is_rater_column(name)]


def _without_rater(stem: str) -> str:
    return stem.rpartition("_")[0] or stem
