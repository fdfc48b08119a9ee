"""Read EmotionTalk's three kinds of file into facts: an utterance, a field and its value."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from affectbench.problems import Findings
from affectbench.reading.code_pages import Known
from affectbench.reading.columns import Column, media_stem, plain
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reading.text import read_prose
from affectbench_toolkit.agreement import VOTES
from affectbench_toolkit.importers.pickles import read_records

SEVEN = ("neutral", "happy", "sad", "angry", "surprised", "disgusted", "fearful")
"""In the order of the release's class numbers."""
UTTERANCE = re.compile(r"(?P<dialogue>(?P<session>G\d{5})_\d+)_(?P<speaker>\d+)_\d+")
TABLES = {
    "mm": "emotion",
    "audio": "audio_emotion",
    "video": "video_emotion",
    "transcription": "text_emotion",
}
"""The label release's tables, each with the column that its `emotion` becomes."""
VOTES_OF = {name: VOTES.format(name) for name in TABLES.values()} | {"emotion": "votes"}
CAPTIONS = {
    "spe_cap": "speaker",
    "style_cap": "style",
    "emo_cap": "emotion",
    **{f"caption_{number}": "overall" for number in range(1, 6)},
}
_FOLDERS = {"multimodal": "emotion", **{m: f"{m}_emotion" for m in ("text", "audio", "video")}}
_CHINESE = Known("zh")
_NAME = Column("file_name", aliases=("name", "file_path", "id"))


class Fact(NamedTuple):
    """One value that one file gives. An empty value is no fact."""

    id: str
    field: str
    value: str
    file: str
    line: int | None = None


def utterance_id(name: str) -> str:
    """The id in a file's name or path."""
    return media_stem(name).upper()


def read_table(name: str, path: Path, findings: Findings) -> Iterator[Fact]:
    """A table of the label release. The field `listed` marks each row, filled in or not."""
    kind = path.stem.lower()
    columns = [_NAME, Column("emotion")]
    columns += [Column("chinese", optional=True)] * (kind == "transcription")
    columns += [Column("content", optional=True)] * (kind == "audio")
    if (table := read_delimited(Source.at(path, name, _CHINESE), columns, findings)) is None:
        return
    cells = {column: table.text(column) for column in table.cells}
    for row, line in enumerate(table.lines.tolist()):
        values = {"listed": "yes", TABLES[kind]: cells["emotion"][row]}
        if "chinese" in cells:
            values["chinese"] = cells["chinese"][row]
        if "content" in cells:
            values |= _captions(cells["content"][row], name, line, findings)
        utterance = utterance_id(cells[_NAME.name][row])
        yield from (Fact(utterance, *pair, name, line) for pair in values.items())


def read_archive(name: str, path: Path, findings: Findings) -> Iterator[Fact]:
    """`mm_label.npz`: for each partition, `{id: {"emo": class number, "val": sentiment}}`."""
    if not (entries := read_records(path)):
        fix = "Use the release's own file. Nothing in this one was run."
        findings.add("The file is damaged, or holds more than plain labels", fix, file=name)
        return
    classes = {str(number): emotion for number, emotion in enumerate(SEVEN)}
    for key, entry in entries:
        emotion = _text(entry.get("emo"))
        yield Fact(utterance_id(key), "emotion", classes.get(emotion, emotion), name)
        yield Fact(utterance_id(key), "sentiment", _text(entry.get("val")), name)


def read_record(name: str, path: Path, findings: Findings) -> Iterator[Fact]:
    """The full release's JSON for one utterance and modality."""
    if (text := read_prose(Source.at(path, name, _CHINESE), findings)) is None:
        return
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        findings.add("The file is not valid JSON", "Unpack it again.", file=name, line=line)
        return
    fields = {plain(key): v for key, v in record.items()} if isinstance(record, dict) else {}
    if "emotionresult" not in fields:
        fix = "Give each utterance's file the release's fields."
        findings.add("A field is missing", fix, file=name, column="emotion_result")
        return
    column = _modality(path, fields)
    values = {
        "listed": "yes",
        column: _text(fields["emotionresult"]),
        "sentiment": _text(fields.get("continuouslabelresult")),
        "chinese": _text(fields.get("content")) if column != "emotion" else "",
        VOTES_OF[column]: _votes(fields.get("data")),
        **_captions(fields.get("sourceattr"), name, None, findings),
    }
    stated = _text(fields.get("filename") or fields.get("filepath"))
    utterance = utterance_id(path.name)
    if stated and utterance_id(stated) != utterance:
        fix = "Name the file after the utterance in its file_name."
        findings.add("A file describes another utterance than its name says", fix, file=name)
    yield from (Fact(utterance, *pair, name) for pair in values.items())


def _modality(path: Path, fields: Mapping[str, Any]) -> str:
    """The label column of a record: by the release's folders or, outside them, by its fields."""
    folders = (folder.name.lower() for folder in path.parents)
    top = next((name for name in folders if not re.fullmatch(r"json|g[\d_]+", name)), "")
    if "continuouslabelresult" in fields:
        return "emotion"
    if "sourceattr" in fields:
        return "audio_emotion"
    return _FOLDERS.get(top, "text_emotion" if "content" in fields else "video_emotion")


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode().strip()
    # Whatever is neither text nor a number fails as a label later, with its place.
    return "" if value is None else str(value) if isinstance(value, int | float) else "?"


def _votes(raters: object) -> str:
    answers = raters.values() if isinstance(raters, dict) else []
    votes = (_text(answer.get("emotion")) for answer in answers if isinstance(answer, dict))
    return " ".join(sorted(vote.casefold() for vote in votes if vote.isalpha()))


def _captions(stated: object, file: str, line: int | None, findings: Findings) -> dict[str, str]:
    """Captions from a dictionary, or from one written out as Python or JSON."""
    if isinstance(stated, str) and stated.lstrip().startswith("{"):
        stated = _literal(stated.strip())
        if not isinstance(stated, dict):
            fix = "Write them as {'spe_cap': '...', 'style_cap': '...'}."
            findings.add("The captions cannot be read", fix, file=file, line=line)
    if not isinstance(stated, dict):
        return {}
    return {key: _text(stated[key]) for key in CAPTIONS if isinstance(stated.get(key), str)}


def _literal(text: str) -> object:
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            continue
    return None
