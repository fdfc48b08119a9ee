"""The one reading layer, for entries, labels and corpora, as people really save them.

This module, `columns` and `prediction_files` use only the standard library: the ingestion program
imports them too.
"""

import re

DELIMITED_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")
JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, *WORKBOOK_SUFFIXES)

_JUNK = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


def path_parts(path: str) -> list[str]:
    """A path's folders and name. Some Windows programs write backslashes into zips."""
    return [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]


def is_junk(path: str) -> bool:
    """Whether a name or relative path is hidden, or left behind by a system or an editor."""
    return any(part.lower() in _JUNK or part.startswith((".", "~$")) for part in path_parts(path))
