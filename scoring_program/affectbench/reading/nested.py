"""Follow a path through nested JSON to its rows, which are decoded one at a time."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from affectbench import limits
from affectbench.reading.columns import plain
from affectbench.reading.jsonl import NOT_JSON, Fields, Row, is_too_deep
from affectbench.reading.lists import Record

EACH = "*"
_SPACE = re.compile(r"\s*")
_LIST_OF_OBJECTS = re.compile(r"\[\s*[{\]]")
_DECODER = json.JSONDecoder(object_pairs_hook=Record)


def key_column(step: str) -> str:
    """The column in which `{clip}` keeps the keys, or `[turn]` the positions. Else empty."""
    return step[1:-1] if step[:1] + step[-1:] in ("{}", "[]") else ""


def enters_list(step: str) -> bool:
    """Whether the step takes each element of a list."""
    return step == EACH or (step.startswith("[") and bool(key_column(step)))


class _Unreadable(Exception):
    """Its arguments are the kind of problem, its fix and the path."""


class Nested:
    """The rows of a file. One of the `headers` names the values of a row that is no object."""

    def __init__(
        self, content: bytes, steps: Sequence[str], headers: Sequence[Sequence[str]], fields: Fields
    ) -> None:
        self._steps, self._headers, self._fields = steps, headers, fields
        self._fix = f"Put the rows at {'/'.join(steps)}." if steps else "Write one row a line."
        # The decoder sees only a window, so that no value can fill the memory.
        self._stream = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="\n")
        self._window, self._at, self._line, self._is_whole = "", 0, 1, False
        self._count = self._held_bytes = 0

    def rows(self, keep_empty: bool) -> Iterator[Row]:
        """With `keep_empty`, an empty list gives a blank row. The first fault ends the reading."""
        fields, records = self._fields, 0
        try:
            while mark := self._next():
                steps, records = list(self._steps), records + 1
                position: dict[str | None, Any] = {}
                # A list of records is as good as a record a line, with a first `*` or without.
                if steps and enters_list(steps[0]):
                    if mark == "{" and (column := fields.name_of(key_column(steps.pop(0)))):
                        position = {column: str(records)}
                elif _LIST_OF_OBJECTS.match(self._window, self._at):
                    steps = [EACH, *steps]
                for row in self._rows(steps, "", 0):
                    self._held_bytes = 0
                    row.values.update(position)
                    if not row.is_blank:
                        yield row
                    elif keep_empty:
                        yield row._replace(values=dict.fromkeys(fields.required) | row.values)
                if self._next() == ",":
                    self._move(self._at + 1)
        except _Unreadable as fault:
            kind, fix, path = fault.args
            fields.refuse(kind, fix, line=self._line, path=path)
        fields.may_be_empty = self._count > 0

    def _rows(self, steps: Sequence[str], path: str, depth: int) -> Iterator[Row]:
        self._next()
        if not steps:
            line = self._line
            yield self._row(line, path, self._named(self._value(path, depth), path))
        elif steps[0] == EACH or key_column(steps[0]):
            line, count = self._line, self._count
            column = self._fields.name_of(key_column(steps[0]))
            is_list = enters_list(steps[0])
            for at, key in enumerate(self._keys("[]" if is_list else "{}", path, depth), 1):
                for row in self._rows(steps[1:], f"{path}/{key}", depth + 1):
                    row.values.update({column: str(at) if is_list else key} if column else {})
                    yield row
            if self._count == count:
                yield self._row(line, path, {})._replace(is_blank=True)
        else:
            yield from self._in_field(steps, path, depth)

    def _in_field(self, steps: Sequence[str], path: str, depth: int) -> Iterator[Row]:
        """The rows wait for the object's end, since their id may come last."""
        rows, beside, name = list[Row](), Record(), _loose(steps[0])
        for key in self._keys("{}", path, depth):
            if _loose(key) != name:
                value = self._value(f"{path}/{key}", depth + 1)
                beside += [(key, value)] if self._fields.name_of(key) else []
                continue
            if rows:
                raise _Unreadable("A field appears twice", "Keep one.", f"{path}/{key}")
            held = self._held_bytes
            for row in self._rows(steps[1:], f"{path}/{key}", depth + 1):
                rows.append(row)
                held = self._held_bytes = held + _size([row.path, *row.values.values()]) + 400
                if held > limits.TABLE_MEMORY_BYTES:
                    kind = limits.exceeded("bytes in memory", limits.TABLE_MEMORY_BYTES)
                    raise _Unreadable(kind, "Shorten the values.", row.path)
        if not rows:
            raise _Unreadable("A field is missing", self._fix, f"{path}/{steps[0]}")
        shared = self._fields.named(beside)
        if len(steps) == 2 and enters_list(steps[1]):
            self._deal_out(shared, rows, steps[0], path)
        return (row._replace(values=shared | row.values) for row in rows)

    def _deal_out(
        self, beside: dict[str | None, Any], rows: list[Row], field: str, path: str
    ) -> None:
        """A list beside that of the rows gives each its element, if a cell takes no list."""
        rows = [row for row in rows if not row.is_blank]
        for name, values in list(beside.items()):
            if type(values) is not list or self._fields.lists(name or ""):
                continue
            if len(values) != len(rows):
                self._line = rows[0].line if rows else self._line
                fix = f"Give {name} one value for each of {field}."
                raise _Unreadable("Lists that belong together differ in length", fix, path)
            for row, value in zip(rows, beside.pop(name), strict=True):
                row.values.setdefault(name, value)

    def _row(self, line: int, path: str, values: dict[str | None, Any]) -> Row:
        self._count += 1
        if self._count > (most := self._fields.max_rows):
            raise _Unreadable(limits.exceeded("rows", most), "Remove surplus rows.", path)
        return Row(line, values, path)

    def _named(self, value: Any, path: str) -> dict[str | None, Any]:
        if isinstance(value, Record):
            return self._fields.named(value)
        count = len(value) if type(value) is list else 1
        places = next((names for names in self._headers if len(names) == count), self._headers[0])
        is_one = type(value) is not list or (len(places) == 1 and self._fields.lists(places[0]))
        values = [value] if is_one else value
        if not places:
            raise _Unreadable("A row is not a JSON object", self._fix, path)
        if len(values) != len(places):
            fix = f"Give every row these values, in this order: {', '.join(places)}."
            raise _Unreadable("A row has another number of values than expected", fix, path)
        return self._fields.named(Record(zip(places, values, strict=True)))

    def _keys(self, brackets: str, path: str, depth: int) -> Iterator[str]:
        """Stop before each value of a list or an object, with its position or key."""
        if self._next() != brackets[0]:
            if self._value(path, depth) is None:
                return
            kind = f"A value is not a JSON {'list' if brackets == '[]' else 'object'}"
            raise _Unreadable(kind, self._fix, path)
        self._move(self._at + 1)
        seen: set[str] = set()
        count = 0
        while self._next() != brackets[1]:
            if count:
                self._expect(",", path)
            key = str(count) if brackets == "[]" else self._value(path, depth)
            if brackets == "{}":
                self._expect(":" if isinstance(key, str) else "no key", path)
                if key in seen:
                    raise _Unreadable("A field appears twice", "Keep one.", f"{path}/{key}")
                if len(seen) > self._fields.max_rows:
                    kind = limits.exceeded("fields an object", self._fields.max_rows)
                    raise _Unreadable(kind, "Remove surplus fields.", path)
                seen.add(key)
            yield key
            count += 1
        self._move(self._at + 1)

    def _expect(self, mark: str, path: str) -> None:
        if self._next() != mark:
            raise _Unreadable(*NOT_JSON, path)
        self._move(self._at + 1)

    def _value(self, path: str, depth: int) -> Any:
        self._next()
        window, start, levels = self._window, self._at, limits.JSON_DEPTH - depth
        too_deep = limits.exceeded("levels of nesting", limits.JSON_DEPTH), self._fix, path
        too_long = limits.exceeded("characters in one JSON value", limits.LINE_LENGTH)
        try:
            value, end = _DECODER.raw_decode(window, start)
        except RecursionError:
            raise _Unreadable(*too_deep) from None
        except ValueError as error:
            end = len(window) if "Unterminated" in str(error) else getattr(error, "pos", start)
            if end - start < limits.LINE_LENGTH:
                self._move(end)
                raise _Unreadable(*NOT_JSON, path) from None
            raise _Unreadable(too_long, self._fix, path) from None
        if end - start > limits.LINE_LENGTH:
            raise _Unreadable(too_long, self._fix, path)
        brackets = window.count("[", start, end) + window.count("{", start, end)
        if brackets > levels and is_too_deep(value, levels):
            raise _Unreadable(*too_deep)
        self._move(end)
        return value

    def _next(self) -> str:
        """The next character that is no space, with room for a whole value after it."""
        while True:
            space = _SPACE.match(self._window, self._at)
            self._move(space.end() if space else self._at)
            if self._is_whole or len(self._window) - self._at > 2 * limits.LINE_LENGTH:
                return self._window[self._at : self._at + 1]
            more = self._stream.read(2 * limits.LINE_LENGTH)
            self._window, self._at, self._is_whole = self._window[self._at :] + more, 0, not more

    def _move(self, to: int) -> None:
        self._line, self._at = self._line + self._window.count("\n", self._at, to), to


@lru_cache(2**8)
def _loose(key: str) -> str:
    return plain(key) or key


def _size(value: Any) -> int:
    return sys.getsizeof(value) + (sum(map(_size, value)) if isinstance(value, list | tuple) else 0)
