"""What work in a spreadsheet leaves in a table: failed formulas, and a row of totals."""

import re
from collections.abc import Sequence

import numpy as np

from affectbench.reading.columns import Column, plain
from affectbench.reading.table import Table
from affectbench_toolkit.importers.log import ImportLog

_FAILED_FORMULA = r"#(N/A|NV|NULL!|DIV/0!|VALUE!|WERT!|REF!|BEZUG!|NAME\?|NUM!|SPILL!|ERROR!)"
_NO_NAME = re.compile(rf"{_FAILED_FORMULA}|n/a|<na>|nan|null", re.IGNORECASE)
_NO_VALUE = re.compile(_FAILED_FORMULA, re.IGNORECASE)
_SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "合计", "总计", "平均"}


def doubt_placeholders(table: Table, columns: Sequence[Column], log: ImportLog) -> None:
    """Doubt cells such as `#N/A`, which would otherwise pass as a name or a text."""
    for column in columns:
        if column.name in table and table.cells[column.name].dtype == object:
            codes, texts = table.distinct(column.name)
            pattern = _NO_NAME if column.is_id else _NO_VALUE
            found = np.array([bool(pattern.fullmatch(text)) for text in texts], bool)[codes]
            reason = f"The {column.name} is a mark for a missing value or a failed formula"
            log.doubt(table, found, reason)


def without_totals(table: Table, columns: Sequence[Column], log: ImportLog) -> Table:
    """The table without its last rows, as far as they are named "Total", "Mean" or the like."""
    names = [table.cells[c.name] for c in columns if c.is_id and c.name in table]
    end = len(table)
    while end and any(plain(str(cells[end - 1])) in _SUMMARIES for cells in names):
        end -= 1
    return log.drop(table, np.arange(len(table)) >= end, "The row sums up the rows above")
