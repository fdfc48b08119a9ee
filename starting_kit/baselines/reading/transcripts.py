"""Find each row's text: in a column of the manifest, or in a table of transcripts."""

import re
from collections.abc import Container
from dataclasses import replace

from affectbench.problems import Findings, describe
from affectbench.reading.columns import Column, media_stem
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench_toolkit.recordings import Recording, text_column
from baselines.console import InputError, first_few
from baselines.data import Data

TRANSCRIPTS = "transcription.csv"
# A corpus's file may have labels too. They are not among these, so they are never read.
_COLUMNS = (
    Column("name", aliases=("id", "file_name"), is_id=True),
    Column("text", aliases=("chinese", "transcript")),
)
# Marks of overlapping speech fall inside words, and would split them.
_OVERLAP = re.compile(r"\[/?over/?\]")


def _name_in(texts: Container[str], recording: Recording) -> str:
    """The fullest of its names that has a text. A table may name it by the end of its id."""
    names = recording.marked_name, recording.flat_name, replace(recording, above=()).flat_name
    return next((name for name in names if media_stem(name) in texts), recording.flat_name)


def find_texts(data: Data) -> list[str]:
    """A text for each row."""
    if column := text_column(data.track, data.rows):
        return list(map(str, data.rows[column]))
    paths = [path for path in data.media.files([".csv"]) if path.name.lower() == TRANSCRIPTS]
    if not paths:
        raise InputError(
            f"The manifest has no column of text, and {data.media} has no {TRANSCRIPTS}. "
            "Put one there, with the columns name and text."
        )
    texts: dict[str, str] = {}
    for path in paths:
        # A row's values stay out of messages, since one of them may be a label.
        findings = Findings(secret=True)
        table = read_delimited(
            Source.at(path, str(path), data.track.known(data.rows)), _COLUMNS, findings
        )
        if table is None or findings.problems:
            raise InputError(f"{path} cannot be used.\n{describe(findings.problems)}")
        for name, text in zip(table.map("name", media_stem), table.text("text"), strict=True):
            if texts.setdefault(name, text) != text:
                raise InputError(
                    f"{path} gives {first_few([name])} a second text. Keep one, or import again."
                )
    if texts and not any(texts.values()):
        raise InputError(f"Every text in {first_few(paths)} is empty. Fill in the column.")
    names = [_name_in(texts, recording) for recording in data.recordings]
    if missing := [name for name in names if media_stem(name) not in texts]:
        raise InputError(f"{first_few(paths)} has no row for {first_few(missing)}. Add them.")
    return [_OVERLAP.sub("", texts[media_stem(names[at])]) for at in data.recording_of_row]
