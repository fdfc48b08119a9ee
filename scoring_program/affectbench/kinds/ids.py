"""Find the manifest's item that a row names."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from affectbench.problems import SHOWN_PER_FILE, Findings, printable, suggestion
from affectbench.reading.columns import media_stem
from affectbench.reading.table import Table, to_number
from affectbench.track import DATASET, EntryFile, Track

Tables = Sequence[tuple[EntryFile, Table]]
_WHOLE = re.compile(r"0*([0-9]+?)(?:\.0*)?")
_MOST_SUGGESTED_FROM = 5_000
_SEVERAL = 5
"""If so many ids are all unknown, the cause is no typing slip."""


def numbered_name(text: str) -> str:
    """`001`, `1` and `1.0` are one name; other names count in lower case."""
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    number = to_number(text)
    return str(int(number)) if number.is_integer() and abs(number) < 2**53 else text.casefold()


def _any_case(name: str) -> str:
    return name.casefold().replace("\\", "/")


def _without_zeros(name: str) -> str:
    """A spreadsheet drops the zeros of `007`, and a float column turns it into `7.0`."""
    return match[1] if (match := _WHOLE.fullmatch(name)) else name


_LOOSER: tuple[Callable[[str], str], ...] = (
    _any_case,
    media_stem,
    lambda name: _without_zeros(media_stem(name)),
)


def combined(columns: Sequence[tuple[np.ndarray, int]]) -> np.ndarray:
    """One number for each distinct row of several columns of codes, given with their counts."""
    key, count = columns[0][0].astype(np.int64), columns[0][1]
    for codes, more in columns[1:]:
        if count * more >= 2**62:
            key, count = pd.factorize(key)[0], len(key)
        key *= more
        key += codes
        count *= more
    return key


def codes_of(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Like `combined`, for a DataFrame's Categoricals."""
    arrays = [rows[name].array for name in columns]
    return combined([(array.codes, len(array.categories)) for array in arrays])


def own_ids(track: Track) -> list[str]:
    """The id columns that an entry's file has."""
    return [name for name in track.id if not (track.datasets and name == DATASET)]


def rows_for(file: EntryFile, items: pd.DataFrame) -> pd.DataFrame:
    """The rows of the manifest that a file covers."""
    return items[items[DATASET] == file.dataset] if file.dataset else items


def names_of(items: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """What messages call these items."""
    return ["/".join(row) for row in zip(*(items[name] for name in columns), strict=True)]


def row_names(track: Track, rows: pd.DataFrame, columns: Sequence[str] = ()) -> list[str]:
    """Like `names_of`, by default with all ids, and with the time if the rows have one."""
    names = names_of(rows, columns or track.id)
    if not (track.time and track.time.column in rows):
        return names
    return list(map("{} at {:g} s".format, names, rows[track.time.column]))


def _find(
    items: pd.DataFrame,
    given: dict[str, tuple[np.ndarray, list[str]]],
    spell: Callable[[str], str] | None,
) -> np.ndarray:
    """Positions in `items`, or -1. A looser spelling counts only if it fits one item."""
    pairs = []
    for name, (codes, texts) in given.items():
        known, names = items[name].array.codes, items[name].array.categories
        if spell:
            merged, names = pd.factorize(pd.Index(list(map(spell, names.tolist())), object))
            known, texts = merged[known], list(map(spell, texts))
        found = names.get_indexer(pd.Index(texts, object)).astype(known.dtype)[codes]
        pairs.append((known, found, len(names)))
    if not spell and all(np.array_equal(known, found) for known, found, _ in pairs):
        return np.arange(len(items))
    columns = [(np.concatenate(both, dtype=np.int32) + 1, count + 1) for *both, count in pairs]
    keys, asked = np.split(combined(columns), [len(items)])
    single = np.flatnonzero(~pd.Index(keys).duplicated(keep=False)) if spell else slice(None)
    positions = np.append(np.arange(len(items))[single], -1)
    return positions[pd.Index(keys[single]).get_indexer(asked)]


def locate(table: Table, track: Track, items: pd.DataFrame, noun: str = "item") -> np.ndarray:
    """Each row's position in `items`, which has each id once; -1 where it was reported."""
    if len(names := own_ids(track)) == 1:
        own, cells = items[names[0]].array, table.cells[names[0]]
        if isinstance(cells, pd.Categorical) and cells.categories is own.categories:
            place = np.full(len(own.categories), -1)
            place[own.codes] = np.arange(len(items))
            if ((found := place[cells.codes]) >= 0).all():
                return found
    given = {name: table.distinct(name) for name in own_ids(track)}
    for name in given.keys() & set(track.numbered):
        given[name] = given[name][0], list(map(numbered_name, given[name][1]))
    positions = _find(items, given, None)
    for spell in _LOOSER:
        lost = positions < 0
        if not lost.any():
            break
        used = {
            name: np.flatnonzero(np.bincount(codes[lost])) for name, (codes, _) in given.items()
        }
        # So many names cannot all be spellings of the manifest's, and trying would take long.
        if max(map(len, used.values())) > 10 * len(items) + 1000:
            break
        rest = {
            name: (np.searchsorted(used[name], codes[lost]), [texts[at] for at in used[name]])
            for name, (codes, texts) in given.items()
        }
        positions[lost] = _find(items, rest, spell)

    def name_at(row: int) -> str:
        return "/".join(texts[codes[row]] for codes, texts in given.values())

    def fix(row: int) -> str:
        known = names_of(items[:_MOST_SUGGESTED_FROM], list(given))
        hint = suggestion(name_at(row), known)
        if (positions < 0).all() and max(len(texts) for _, texts in given.values()) >= _SEVERAL:
            hint = (
                f" No row has one, such as '{printable(known[0])}'. Is the entry for another phase?"
            )
        return f"Use the {'/'.join(given)} values in this phase's manifest.{hint}"

    kind = f"{one(noun)} is not in the manifest"
    table.flag(positions < 0, kind, fix, list(given)[-1], value=name_at)
    return positions


def one(noun: str) -> str:
    """The noun as the start of a sentence."""
    return f"{'An' if noun[0] in 'aeiou' else 'A'} {noun}"


def report_missing(
    missing: pd.DataFrame, track: Track, kind: str, file: str, findings: Findings
) -> None:
    """Report the rows of the manifest that the entry lacks, unless broken lines may hold them."""
    if len(missing) <= findings.unread[file]:
        return
    shown = missing[:SHOWN_PER_FILE]
    names = row_names(track, shown, own_ids(track))
    for at, name in enumerate(names):
        count = len(missing) - len(shown) + 1 if at == 0 else 1
        fix = "Predict everything in this phase's manifest; the template lists it."
        findings.add(kind, fix, file=file, value=name, count=count)
