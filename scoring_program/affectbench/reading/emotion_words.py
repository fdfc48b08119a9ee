"""Read an organizer's table of words and their families of emotion."""

import re
from pathlib import Path

from affectbench import limits
from affectbench.errors import OrganizerError
from affectbench.metrics.emotions import NO_FAMILY, EmotionWords
from affectbench.metrics.mentions import Phrase, words_of
from affectbench.metrics.tokens import is_empty
from affectbench.problems import Findings, describe
from affectbench.reading.code_pages import Known
from affectbench.reading.columns import Column
from affectbench.reading.formats import read_table
from affectbench.reading.sources import Source
from affectbench.reading.table import fold

_SEPARATOR = re.compile("[,;|/，；、\n]")
_COLUMNS = (
    Column("word", is_id=True, aliases=("words",)),
    Column("family", is_id=True, aliases=("emotion",)),
)


def read_emotion_words(path: Path, language: str | None) -> EmotionWords:
    """No message quotes the table, which may be licensed, or made from the references."""
    if not path.is_file():
        raise OrganizerError(f"words: {path} is missing. Put it beside the declaration.")
    findings = Findings(secret=True)
    table = read_table(
        Source.at(path, known=Known(language)), _COLUMNS, findings, limits.USUAL_ROWS
    )
    listed: dict[Phrase, tuple[str, str]] = {}
    if table is not None:
        families = table.names("family", lambda name: " ".join(fold(name).rstrip(".。").split()))
        for cell, family, line in zip(table.text("word"), families, table.lines, strict=True):
            words = {words_of(word): word for word in _SEPARATOR.split(cell) if not is_empty(word)}
            kept = {listed.setdefault(key, (word, family))[1] for key, word in words.items()}
            if not words:
                findings.add("A row has no word", "Fill it in.", file=table.file, line=int(line))
            elif kept != {family}:
                kind = "A word has another family in an earlier row"
                findings.add(kind, "Keep one of them.", file=table.file, line=int(line))
    if findings.problems:
        raise OrganizerError(f"words: {path} cannot be used.\n{describe(findings.problems)}")
    if all(family == NO_FAMILY for _, family in listed.values()):
        raise OrganizerError(f"words: {path} lists no word of emotion.")
    return EmotionWords(dict(listed.values()))
