"""Read a table in whichever format its name says."""

from collections.abc import Sequence

from affectbench import limits
from affectbench.problems import Findings
from affectbench.reading import JSON_SUFFIXES, WORKBOOK_SUFFIXES
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.jsonl import read_jsonl
from affectbench.reading.sources import Source
from affectbench.reading.table import Table
from affectbench.reading.workbook import read_workbook


def format_of(name: str) -> str:
    """The usual suffix of the format in which a file of this name is read."""
    families = (JSON_SUFFIXES, WORKBOOK_SUFFIXES)
    return next((each[0] for each in families if name.strip().lower().endswith(each)), ".csv")


def read_table(
    source: Source, columns: Sequence[Column], findings: Findings, max_rows: int = limits.ROWS
) -> Table | None:
    """The declared columns of a workbook, JSON or a delimited file. None after a problem."""
    read = {".csv": read_delimited, ".jsonl": read_jsonl, ".xlsx": read_workbook}
    return read[format_of(source.name)](source, columns, findings, max_rows)
