"""Answer questions or write captions with a vision-language or chat model, with no training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from affectbench.entries.entry_files import render
from affectbench.neural.locating import file_hash, locate
from affectbench.problems import Findings, describe
from affectbench.reading.sources import Source
from affectbench.reading.text import read_prose
from affectbench.targets import Target
from affectbench.targets.target import QUESTION
from baselines import CHAT_MODEL, VISION_MODEL
from baselines.console import InputError, note, using
from baselines.data import Data
from baselines.encoders.cache import cached
from baselines.reading.faces import face_crops
from baselines.reading.inputs import main_modality, videos
from baselines.reading.transcripts import find_texts
from baselines.reading.videos import Video

_HERE = Path(__file__).parent
_VISUAL = {"video", "image"}
_FRAMES = "The images are the first, the middle and the last frame of a clip."
_LANGUAGES = {"en": "English", "zh": "Chinese"}
_HINTS = {
    "class": "Answer with one of: {}.",
    "number": "Answer with one number.",
    "set": "List the names, with commas between them.",
}


@dataclass(frozen=True)
class _Shown:
    """A prompt that comes with a recording's frames."""

    path: Path
    prompt: str


def _frames(shown: _Shown) -> list[np.ndarray]:
    video = Video(shown.path)
    count = 1 if video.frame_count() == 1 else 3
    return list(face_crops(video.key_frames(count)))


def _hints(data: Data, target: Target) -> np.ndarray:
    """For each row, the form that the scorer expects its answer in."""
    hints = np.full(len(data.rows), "" if QUESTION in data.rows else target.about, object)
    for read in data.track.targets.values():
        if read.reading and read.reading.source == target.name:
            hint = _HINTS[read.type].format(", ".join(read.classes))
            hints[read.reading.asks(data.rows[QUESTION])] = hint
    return hints


def _prompts(data: Data, target: Target, file: Path, media: Sequence[str]) -> list[str]:
    """The prompt file, filled in for each row."""
    findings = Findings()
    if (text := read_prose(Source.at(file, known=data.track.known()), findings)) is None:
        raise InputError(f"{file} cannot be used.\n{describe(findings.problems)}")
    template = Template(text)
    language = data.track.language or "en"
    rows = data.rows.astype(str).assign(
        media=media,
        hint=_hints(data, target),
        target=target.name,
        language=_LANGUAGES.get(language, f"the language with the code '{language}'"),
    )
    if not template.template.strip():
        raise InputError(f"{file} holds no prompt. Write one, and save it as text.")
    if not template.is_valid() or not set(template.get_identifiers()) <= set(rows):
        known = ", ".join(f"${name}" for name in rows)
        raise InputError(f"{file} has an unknown $name. Use {known}, and $$ for a dollar sign.")
    return [template.substitute(row).strip() for row in rows.to_dict("records")]


def _replies(chat: Any, name: str, asked: Sequence[_Shown | str], tokens: int) -> list[str]:
    def compute(new: Sequence[_Shown | str]) -> Iterator[np.ndarray]:
        for at in range(0, len(new), chat.BATCH):
            batch = new[at : at + chat.BATCH]
            pairs = [(a, []) if isinstance(a, str) else (a.prompt, _frames(a)) for a in batch]
            with using(name):
                yield from (np.array([reply]) for reply in chat.reply(pairs, tokens))

    recipe = chat.model.signature, str(tokens), file_hash(_HERE / "chat.py")
    return [str(reply[0]) for reply in cached(name, compute, asked, *recipe)]


def _media(
    data: Data, modalities: set[str], name: str, *, sees: bool
) -> tuple[list[Path], list[str]]:
    """For each row: the recording to show, if the model `sees`, and what `$media` becomes."""
    paths, media = [], [""] * len(data.rows)
    given = ["the prompt"]
    if sees and _VISUAL & modalities:
        found = videos(data)
        told = ["" if video.frame_count() == 1 else _FRAMES for video in found]
        paths = [found[at].path for at in data.recording_of_row]
        media = [told[at] for at in data.recording_of_row]
        given.append("the frames")
    if "text" in modalities:
        pairs = zip(media, find_texts(data), strict=True)
        media = [f'{frames} The speaker says: "{text}"'.strip() for frames, text in pairs]
        given.append("the text")
    if "audio" in modalities or (_VISUAL & modalities and not sees):
        note(f"{name} cannot take all of this track's media. It gets only {' and '.join(given)}.")
    return paths, media


def ask(data: Data, model: str | None, prompt: Path | None, max_tokens: int) -> dict[str, bytes]:
    """The entry's files, with the model's replies as they came."""
    track, columns = data.track, {}
    targets = [target for target in track.answered if not target.optional]
    if track.kind != "items" or any(not target.is_text for target in targets):
        raise InputError(f"`ask` writes texts, and {track.name} takes other values. Use `train`.")
    default = _HERE / "prompts" / ("question.txt" if QUESTION in data.rows else "caption.txt")
    modalities = set(track.modalities or [main_modality(data)])
    name = model or (VISION_MODEL if _VISUAL & modalities else CHAT_MODEL)
    with using(name):
        from baselines.chat import Chat

        chat = Chat(locate(name))
    paths, media = _media(data, modalities, name, sees=chat.sees)
    for target in targets:
        prompts = _prompts(data, target, prompt or default, media)
        asked = list(map(_Shown, paths, prompts)) if paths else prompts
        columns[target.name] = _replies(chat, name, asked, max_tokens)
    return render(track, data.rows.assign(**columns))
