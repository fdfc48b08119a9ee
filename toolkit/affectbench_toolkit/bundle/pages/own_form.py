"""Rows of a track's own columns, written in its `layout`: the steps of reading, backwards."""

import json
import re
from dataclasses import replace
from itertools import groupby
from typing import Any

from affectbench.reading.columns import plain
from affectbench.reading.fields import fields_in, matched
from affectbench.reading.formats import format_of
from affectbench.reading.layout import ROW, Layout
from affectbench.reading.lists import with_lists
from affectbench.reading.nested import EACH, enters_list, key_column
from affectbench.track import EntryFile, Track

_ANY = "..."
Cells = dict[str, Any]
"""A row of the source, by the `plain` names of its columns."""


def own_form(track: Track, file: EntryFile, rows: list[dict[str, Any]]) -> str:
    """The start of a file. What an example's value cannot tell is shown as `<name>`."""
    layout, is_json = track.layout_of(file), format_of(file.name) == ".jsonl"
    layout = replace(layout, header=layout.short_header)
    # In nested JSON, a row has one word of a set.
    marks = {c.name: c.separator for c in file.columns if c.separator and layout.rows}
    rows = [row | {n: row[n].split(marks[n])[0] for n in marks if n in row} for row in rows]
    asked = layout.asked(with_lists(file.columns), ["file"])
    stated = {*map(plain, (*layout.header, *(old for old, _ in layout.rename), *layout.fields))}
    needed = [
        c.list_field if plain(c.list_field or "") in stated else c.name
        for c in asked
        if not c.optional
    ]
    names = {plain(name): name for name in needed if name}
    for field in {column.list_field for column in file.columns if column.list_field}:
        own = [column.name for column in file.columns if column.list_field == field]
        rows = [{field: [row[name] for name in own if name in row], **row} for row in rows]
    sources = [_source(layout, row) for row in rows]
    sources = [{name: cells.get(name, f"<{names[name]}>") for name in names} for cells in sources]
    lines = [_ANY] * layout.skip
    if not is_json:
        header = layout.header or list(names.values())
        mark = "," if file.name.endswith(".csv") else "\t"
        table = [[cells.get(plain(name), f"<{name}>") for name in header] for cells in sources]
        shown = table if layout.header else [header, *table]
        return "\n".join([*lines, *(mark.join(map(str, row)) for row in shown)])
    steps = layout.steps
    inside = {*map(plain, (*layout.header, *map(key_column, steps)))}
    beside = [name for name in names if name not in inside]
    if not layout.header:
        # An id that several rows share stands beside them.
        ids = layout.origins([c for c in file.columns if c.name in track.id]).values()
        shared = [plain(c.name) for c in ids][
            : None if track.unions or track.kind != "items" else -1
        ]
        beside = [name for name in beside if name in shared]
    beside = beside if any(step != EACH and not key_column(step) for step in steps) else []

    def nest(steps: list[str], rows: list[Cells], beside: list[str], used: set[str]) -> list[Any]:
        """The values in which these rows lie."""
        if not steps and layout.header:
            lists = [[row.get(plain(n), f"<{n}>") for n in layout.header] for row in rows]
            return [values if values[1:] else values[0] for values in lists]
        if not steps:
            return [{names[n]: row[n] for n in names if n not in used} for row in rows]
        if steps[0] == EACH:
            return [nest(steps[1:], rows, beside, used)]
        if key := plain(key_column(steps[0])):
            groups = groupby(rows, lambda row: str(row.get(key, f"<{key_column(steps[0])}>")))
            inner = {k: nest(steps[1:], list(g), beside, {*used, key})[0] for k, g in groups}
            return [list(inner.values()) if enters_list(steps[0]) else inner]
        return [
            {**dict(shared), steps[0]: inner}
            for shared, group in groupby(rows, lambda row: [(names[n], row[n]) for n in beside])
            for inner in nest(steps[1:], list(group), [], {*used, *beside})
        ]

    records = [json.dumps(r, ensure_ascii=False) for r in nest(steps, sources, beside, set())]
    if records[1:] and not file.is_jsonl and records[0].startswith("{"):
        records = ["[", ",\n".join(f" {record}" for record in records), "]"]
    return "\n".join([*lines, *records])


def _source(layout: Layout, row: dict[str, Any]) -> Cells:
    cells = {plain(name): value for name, value in row.items()}
    for name, template in layout.set:
        fields = matched(template, str(cells.pop(plain(name), ""))) or {}
        cells |= {field: value for field, value in fields.items() if field != ROW}
    for name, pattern in layout.extract:
        text = pattern.replace("*", _ANY)
        for field in fields_in([(name, pattern)]):
            before, after = re.split(rf"\{{{re.escape(field)}(?::0\d)?\}}", text, maxsplit=1)
            text = f"{before}{cells.get(plain(field), f'<{field}>')}{after}"
        cells[plain(name)] = text
    return cells | {
        plain(old): cells[plain(new)] for old, new in layout.rename if plain(new) in cells
    }
