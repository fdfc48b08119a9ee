"""Turn annotated micro-expression clips into questions and answers."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from affectbench.declarations.catalogue import built_in
from affectbench_toolkit.importers.corpora.megc.sheets import COARSE, OTHERS

QUESTIONS = {
    name: target.reading.question
    for name, target in built_in("megc-vqa").targets.items()
    if target.reading
}
"""The questions from whose answers the coarse and the fine class are read."""
# The names of the Facial Action Coding System (Ekman and Friesen, 1978).
_UNITS = {
    **{1: "inner brow raiser", 2: "outer brow raiser", 4: "brow lowerer", 5: "upper lid raiser"},
    **{6: "cheek raiser", 7: "lid tightener", 8: "lips toward each other", 9: "nose wrinkler"},
    **{10: "upper lip raiser", 11: "nasolabial deepener", 12: "lip corner puller"},
    **{13: "sharp lip puller", 14: "dimpler", 15: "lip corner depressor"},
    **{16: "lower lip depressor", 17: "chin raiser", 18: "lip pucker", 19: "tongue show"},
    **{20: "lip stretcher", 21: "neck tightener", 22: "lip funneler", 23: "lip tightener"},
    **{24: "lip pressor", 25: "lips part", 26: "jaw drop", 27: "mouth stretch", 28: "lip suck"},
    **{29: "jaw thrust", 30: "jaw sideways", 31: "jaw clencher", 32: "lip bite", 33: "cheek blow"},
    **{34: "cheek puff", 35: "cheek suck", 36: "tongue bulge", 37: "lip wipe"},
    **{38: "nostril dilator", 39: "nostril compressor", 41: "lid droop", 42: "slit"},
    **{43: "eyes closed", 44: "squint", 45: "blink", 46: "wink"},
    **{51: "head turn left", 52: "head turn right", 53: "head up", 54: "head down"},
    **{55: "head tilt left", 56: "head tilt right", 57: "head forward", 58: "head back"},
    **{61: "eyes turn left", 62: "eyes turn right", 63: "eyes up", 64: "eyes down"},
}
# Before the number: left, right, top, bottom, unilateral or asymmetric. After it: the intensity.
_CODE = re.compile(r"(?:a[ud] ?)?[lrtbua]{0,2} ?(\d{1,2})[a-e]?(?: ?\([lra]\)| ?[lr])?")
_COMMON, _ASKED = 5, 2


def action_units(codes: str) -> tuple[str, ...] | None:
    """The names in a cell such as `4+L10B`, in FACS order. None if any code is unknown."""
    pieces = filter(None, map(str.strip, re.split(r"[+,;]", codes.casefold())))
    numbers = {int(match[1]) if (match := _CODE.fullmatch(piece)) else 0 for piece in pieces}
    return tuple(_UNITS[n] for n in sorted(numbers)) if numbers <= _UNITS.keys() else None


def _sort_key(video: str, text: str) -> str:
    """Shuffles a clip's questions by what is public about them."""
    return hashlib.sha256(f"{video}/{text}".encode()).hexdigest()


def renumbered(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with new ids, in an order that only clip and question decide."""
    rows = rows.assign(_order=list(map(_sort_key, rows["video"], rows["question"])))
    rows = rows.sort_values(["dataset", "video", "_order"], kind="stable")
    number = rows.groupby(["dataset", "video"]).cumcount() + 1
    # With the q, an entry that uses the old ids is rejected, and not scored on other questions.
    ids = rows["dataset"] + "_" + rows["video"] + "_q" + number.astype(str)
    return rows.assign(video_id=ids, source_id=rows["video_id"])


def _pairs(
    video: str, emotion: str, units: Sequence[str], common: Sequence[str]
) -> Iterator[tuple[str, str]]:
    coarse = COARSE.get(emotion, OTHERS)
    has_fine = coarse != OTHERS and emotion not in ("positive", "negative")
    if coarse != OTHERS:
        yield QUESTIONS["coarse"], coarse
    if has_fine:
        yield QUESTIONS["fine"], emotion
    if not units:
        return
    yield "Which action units move?", ", ".join(units)
    # Questions are public, so the units that they name owe nothing to this clip's own.
    order = sorted(common, key=lambda unit: _sort_key(video, unit))
    for unit in order[:_ASKED]:
        yield f"Does the face show the action unit {unit}?", "yes" if unit in units else "no"
    if has_fine:
        yield (
            "Name the action units, then the fine-grained and the coarse class.",
            f"The face shows {', '.join(units)}. "
            f"The fine-grained class is {emotion} and the coarse class is {coarse}.",
        )


def questions(clips: pd.DataFrame) -> pd.DataFrame:
    """Up to six questions for each row of `dataset,subject,video,emotion,units`."""
    counts = Counter(unit for units in clips["units"] for unit in units)
    common = sorted(counts, key=lambda unit: (-counts[unit], unit))[:_COMMON]
    rows = [
        {**clip, "video_id": f"{clip['dataset']}_{clip['video']}_{at}", "question": q, "answer": a}
        for clip in clips.to_dict("records")
        for at, (q, a) in enumerate(
            _pairs(clip["video"], clip["emotion"], clip["units"], common), 1
        )
    ]
    return pd.DataFrame(rows, columns=[*clips, "video_id", "question", "answer"])
