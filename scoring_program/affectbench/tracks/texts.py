"""The checks that tracks with free text share."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from affectbench import limits
from affectbench.metrics.tokens import is_empty
from affectbench.reading.table import Table


def read_texts(table: Table, columns: Sequence[str], max_length: int) -> dict[str, np.ndarray]:
    """An entry's texts. One without tokens comes back as the empty string."""
    texts = {}
    for column in columns:
        long = table.map(column, lambda text: _is_longer(text, max_length), bool)
        table.flag(long, limits.exceeded("characters a text", max_length), "Shorten it.", column)
        texts[column] = table.map(column, lambda t: "" if is_empty(t[:max_length]) else t)
    if all((values == "").all() for values in texts.values()):
        fix = f"Fill in {', '.join(columns)} on every line."
        table.findings.add("Every text in the file is empty", fix, file=table.file)
    else:
        for column, values in texts.items():
            kind = "An empty text scores 0"
            table.flag(values == "", kind, "Write words in it.", column, warning=True)
    return texts


def _is_longer(text: str, length: int) -> bool:
    # Normalizing can lengthen a text many times over, so the limit applies afterwards too.
    return len(text) > length or len(unicodedata.normalize("NFKC", text)) > length


def read_references(table: Table, column: str) -> np.ndarray:
    """Reference texts, none of which may be empty."""
    empty = table.map(column, is_empty, bool)
    table.flag(empty, "A reference text is empty", "Fill it in or remove the row.", column)
    return table.text(column)
