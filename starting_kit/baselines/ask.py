"""Let a vision-language or chat model answer questions, write captions or name classes."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from affectbench.neural.locating import file_hash
from affectbench.problems import Findings, describe
from affectbench.reading.sources import Source
from affectbench.reading.text import read_prose
from affectbench.targets import Target
from affectbench.targets.target import QUESTION
from baselines import CHAT_MODEL, VISION_MODEL
from baselines.console import InputError, first_few, note, using
from baselines.data import Data
from baselines.encoders.cache import cached
from baselines.reading.faces import face_crops
from baselines.reading.inputs import main_modality, videos
from baselines.reading.transcripts import find_texts
from baselines.reading.videos import Video

_HERE = Path(__file__).parent
_VISUAL = {"video", "image"}
_FRAMES = {
    1: "The image is the middle frame of a clip.",
    3: "The images are the first, the middle and the last frame of a clip.",
}
_OTHER_FRAMES = "The images are frames of a clip, evenly spread from its first to its last."
_IMAGE_SIZE = 448, 448
_LOCAL_TOKENS, _SERVER_TOKENS = 96, 2048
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
    frames: int
    whole: bool


def _with_images(asked: _Shown | str) -> tuple[tuple[str, list[Image.Image]], bool]:
    """The prompt and its images, and False if a face was sought in vain."""
    if isinstance(asked, str):
        return (asked, []), True
    video = Video(asked.path)
    count = 1 if video.frame_count() == 1 else asked.frames
    read = 3 if count == 1 else count
    frames, found = (video.key_frames(read), True) if asked.whole else face_crops(video, read)
    images = list(map(Image.fromarray, frames))
    for image in images:
        image.thumbnail(_IMAGE_SIZE)
    return (asked.prompt, images[1:2] if count == 1 else images), found


def _hint(target: Any) -> str:
    classes = target.scored_classes if target.has_classes and target.is_single else target.classes
    return _HINTS[target.type].format(", ".join(classes))


def _hints(data: Data, target: Any) -> np.ndarray:
    """For each row, the form that the scorer expects its answer in."""
    if not target.is_text:
        about = target.about if target.has_classes else target.columns[0].about
        return np.full(len(data.rows), f"{about} {_hint(target)}".strip(), object)
    hints = np.full(len(data.rows), "" if QUESTION in data.rows else target.about, object)
    for read in data.track.targets.values():
        if read.reading and read.reading.source == target.name:
            hints[read.reading.asks(data.rows[QUESTION])] = _hint(read)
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


def _replies(chat: Any, name: str, asked: Sequence[_Shown | str]) -> list[str]:
    def compute(new: Sequence[_Shown | str]) -> Iterator[tuple[np.ndarray, bool]]:
        for at in range(0, len(new), chat.BATCH):
            batch, found = zip(*map(_with_images, new[at : at + chat.BATCH]), strict=True)
            for reply, has_face in zip(chat.reply(batch), found, strict=True):
                yield np.array([reply] if reply else [], str), has_face

    recipe = *chat.recipe, file_hash(Path(inspect.getfile(type(chat))))
    return ["".join(reply) for reply in cached(name, compute, asked, *recipe)]


def _media(data: Data, modalities: set[str], frames: int) -> tuple[list[Path], list[str]]:
    """For each row: the recording to show, if any `frames` are, and what `$media` becomes."""
    paths, media = [], [""] * len(data.rows)
    given = ["the prompt"]
    if frames and _VISUAL & modalities:
        found = videos(data)
        told = [_FRAMES.get(frames, _OTHER_FRAMES) * (video.frame_count() != 1) for video in found]
        paths = [found[at].path for at in data.recording_of_row]
        media = [told[at] for at in data.recording_of_row]
        given.append("the frames")
    if "text" in modalities:
        pairs = zip(media, find_texts(data), strict=True)
        media = [f'{shown} The speaker says: "{text}"'.strip() for shown, text in pairs]
        given.append("the text")
    if "audio" in modalities or (_VISUAL & modalities and not frames):
        note(f"The model cannot take all of the media. It gets only {' and '.join(given)}.")
    return paths, media


def _cells(target: Any, replies: Sequence[str]) -> Sequence[Any]:
    """Texts as they are, and the class or number that each other reply gives."""
    if silent := replies.count(""):
        note(
            f"Warning: {target.name}: {silent:,} of {len(replies):,} replies are empty, or end "
            "before an answer. Run this again to ask for them anew, or raise --max-tokens."
        )
    if target.is_text:
        return replies
    values, clear = zip(*map(target.read_answer, replies), strict=True)
    # An entry has no blank cells.
    first = target.columns[0].examples[0]
    if unclear := [reply for reply, is_clear in zip(replies, clear, strict=True) if not is_clear]:
        guess = f"They become {first}" if target.has_classes else target.unclear[1].rstrip(".")
        told = f"{target.name}: {len(unclear):,} of {len(replies):,} replies are unclear"
        if len(unclear) == len(replies):
            raise InputError(f"{told}: {first_few(unclear)}. Change the prompt or the model.")
        note(f"Warning: {told}: {first_few(unclear)}. {guess}.")
    return [first if value is None else value for value in values]


def ask(
    data: Data,
    model: str | None,
    server: str | None,
    timeout: float,
    prompt: Path | None,
    max_tokens: int | None,
    frames: int,
    whole_frames: bool,
    only: str | None,
) -> pd.DataFrame:
    """The entry's rows."""
    track, columns = data.track, {}
    targets = [target for target in track.answered if not target.optional]
    is_timed = track.kind != "items" or data.first_frame is not None
    if is_timed or not all(target.is_text or target.is_single for target in targets):
        raise InputError("`ask` gives one text, class or number for a clip. Use `train`.")
    modalities = {only} if only else set(track.modalities or [main_modality(data)])
    name = model or (VISION_MODEL if frames and _VISUAL & modalities else CHAT_MODEL)
    if server is not None:
        from baselines.server import Server

        chat: Any = Server(server, model, max_tokens or _SERVER_TOKENS, timeout)
    else:
        with using(name):
            from baselines.chat import Chat

            chat = Chat(name, max_tokens or _LOCAL_TOKENS)
    paths, media = _media(data, modalities, frames * chat.sees)
    for target in targets:
        kind = "label" if not target.is_text else "question" if QUESTION in data.rows else "caption"
        if kind == "label" and not (prompt or paths or any(media)):
            raise InputError("The model would get nothing of a recording. Use `train`.")
        prompts = _prompts(data, target, prompt or _HERE / "prompts" / f"{kind}.txt", media)
        shown = [_Shown(*pair, frames, whole_frames) for pair in zip(paths, prompts, strict=False)]
        columns[target.name] = _cells(target, _replies(chat, name, shown or prompts))
    return data.rows.assign(**columns)
