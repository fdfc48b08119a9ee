"""Limits on input, set well above ten times a real entry."""

UNZIPPED_BYTES = 400_000_000
FILES = 1_000
FOLDER_DEPTH = 20
ROWS = 5_000_000
USUAL_ROWS = 200_000
"""An entry of items or intervals may have so many rows, or twice as many as its manifest."""
TEXT_LENGTH = 10_000
WORDS = 200
BREAKDOWN_VALUES = 100
CELLS = 50_000_000
COLUMNS = 1_000
LINE_LENGTH = 100_000
TABLE_MEMORY_BYTES = 650_000_000
"""A file's size, plus that of the texts read from it as Python holds them."""
JSON_BYTES = UNZIPPED_BYTES
JSON_RECORDS = 100_000
JSON_DEPTH = 20
WORKBOOK_BYTES = 150_000_000
WORKBOOK_CELLS = 5_000_000
WORKBOOK_CHARACTERS = 50_000_000


def exceeded(what: str, limit: int) -> str:
    """The kind of problem for input past a limit."""
    return f"Past the limit of {limit:,} {what}"
