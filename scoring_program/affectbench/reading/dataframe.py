"""Read a DataFrame as if it were a file, so that both get the same checks."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from affectbench.metrics.arrays import as_array
from affectbench.problems import Findings
from affectbench.reading.columns import Column, header_faults, plain, spellings
from affectbench.reading.lists import as_text, unpacked, with_lists
from affectbench.reading.table import Table


def read_dataframe(
    frame: pd.DataFrame, name: str, columns: Sequence[Column], findings: Findings
) -> Table | None:
    """The declared columns, of which some may be in the index. None after a problem."""
    findings.dataframes.add(name)
    asked = with_lists(columns)
    declared = spellings(asked)
    titles = {plain(str(title)) for title in frame.columns}
    given = [*frame.items()] + [
        (title, frame.index.get_level_values(at))
        for at, title in enumerate(frame.index.names)
        if title is not None and plain(str(title)) not in titles
    ]
    found = [
        (declared[key], cells) for title, cells in given if (key := plain(str(title))) in declared
    ]
    required = [column.name for column in columns if not column.optional]
    faults = header_faults(asked, [column.name for column, _ in found])
    for kind, title in faults:
        fix = f"Give the DataFrame each of these once: {', '.join(required)}."
        findings.add(kind, fix, file=name, column=title)
    if faults:
        return None
    table = Table(name, {}, np.arange(len(frame)), findings)
    for column, cells in found:
        table.cells[column.name] = _cells(cells, column, table)
    return unpacked(table, columns)


def _cells(cells: pd.Series | pd.Index, column: Column, table: Table) -> np.ndarray:
    coded = cells.array
    is_coded = isinstance(coded, pd.Categorical) and coded.categories.inferred_type == "string"
    if is_coded and column.is_id and not coded.isna().any():
        return cast(np.ndarray, coded.copy())
    values = np.asarray(cells)
    if column.numeric and values.dtype.kind in "biuf":
        # A copy, so that a loaded reference stays as it is when the caller edits the DataFrame.
        return values.astype(np.uint8) if values.dtype == bool else values.copy()
    if values.dtype.kind in "iuf":
        return _as_text(values)
    if pd.api.types.infer_dtype(values) in ("datetime", "datetime64"):
        # As `to_csv` writes them: days have no time.
        moments = pd.Series(values)
        return np.where(moments.isna(), "", moments.astype(str).to_numpy(object))
    values = values.astype(object, copy=False)
    if pd.api.types.infer_dtype(values, skipna=False) == "string":
        return values
    texts = [_text(value, column) for value in values]
    unfit = np.array([text is None for text in texts], bool)
    kind, fix = "A cell holds several values", "Give one value a cell."
    table.flag(unfit, kind, fix, column.name, value=values.__getitem__)
    return np.array(texts, object)


def _as_text(numbers: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(numbers)
    return np.array([*(str(number).removesuffix(".0") for number in distinct), ""], object)[codes]


def _text(value: object, column: Column) -> str | None:
    if isinstance(value, str):
        return value
    value = as_array(value).tolist() if hasattr(value, "shape") else value
    if column.holds_list and isinstance(value, list | tuple | dict):
        return as_text(value)
    if isinstance(value, list | tuple | set | frozenset):
        return column.separator.join(map(str, value)) if column.separator else None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if isinstance(value, dict) else "" if pd.isna(value) else str(value)
