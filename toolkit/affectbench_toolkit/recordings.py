"""Which recording or text each row is about. Baselines, demo media and imports share this."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from affectbench.metrics.tokens import tokenize
from affectbench.reading.columns import media_stem
from affectbench.targets.target import QUESTION
from affectbench.track import DATASET, Track

USUAL_FRAME_RATE = 30
_TEXT_NAMES = ("text", "transcript", "utterance", "sentence", "tweet")
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Recording:
    """Its dataset and its subject may be empty."""

    dataset: str
    subject: str
    """The id column before the one that names it, which may be a folder or begin a file's name."""
    name: str
    rows: np.ndarray = field(default_factory=lambda: np.array([], int), compare=False)
    """The positions of its rows."""
    stated_rate: float | None = None
    """The setting `frame_rate`."""
    above: tuple[str, ...] = ()
    """The id columns before the subject."""

    def __str__(self) -> str:
        return "/".join(filter(None, (self.dataset, self.subject, self.name)))

    @property
    def flat_name(self) -> str:
        """Its id as one name."""
        return "_".join(filter(None, (*self.above, self.subject, self.name)))

    @property
    def marked_name(self) -> str:
        """That name with a mark of its own, for ids such as `a/1` and `b/1`, or `A` and `a`."""
        whole = json.dumps([self.dataset, *self.above, self.subject, self.name])
        return f"{self.flat_name}~{hashlib.sha256(whole.encode()).hexdigest()[:12]}"

    @property
    def frame_rate(self) -> float:
        """The stated rate, or a usual one. That is enough to follow a video by frame numbers."""
        return self.stated_rate or USUAL_FRAME_RATE


def text_column(track: Track, rows: pd.DataFrame) -> str | None:
    """The public column with a usual name for a text, or else the first that holds sentences."""
    public = [name for name in track.public if name != QUESTION]
    named = [name for name in public if name.casefold() in _TEXT_NAMES]

    def holds_sentences(name: str) -> bool:
        some = rows[name].iloc[:1000].astype(str)
        is_prose = (some.str.contains(" ") | ~some.map(str.isascii)).mean() > 0.5
        return bool(is_prose and some.map(tokenize).map(len).mean() >= _FEWEST_WORDS)

    return next(iter(named), None) or next(filter(holds_sentences, public), None)


def recordings_of(track: Track, rows: pd.DataFrame) -> list[Recording]:
    """The distinct recordings, named by the declaration's `recording` or else by their id."""
    by_dataset, naming = [DATASET] * bool(track.datasets), track.recording_columns(rows)
    columns = list(dict.fromkeys([*by_dataset, *naming]))
    groups = rows.groupby(columns, observed=True, sort=False).indices
    positions = sorted(groups.values(), key=lambda at: at[0])
    first = rows.iloc[[at[0] for at in positions]]
    blank = [""] * len(first)
    datasets = first[DATASET] if by_dataset else blank
    parts = [track.recordings(first)] if track.recording else [first[name] for name in naming]
    *above, subjects, names = [blank] * (len(parts) < 2) + parts
    return [
        Recording(
            dataset, str(subject), str(name), at, track.frame_rate(dataset), tuple(map(str, ids))
        )
        for dataset, subject, name, at, *ids in zip(
            datasets, subjects, names, positions, *above, strict=True
        )
    ]


def transcript_names(recordings: Sequence[Recording]) -> list[str]:
    """Their names in a table of transcripts. These differ even without case, folder and suffix."""
    uses = Counter(media_stem(recording.flat_name) for recording in recordings)
    return [r.marked_name if uses[media_stem(r.flat_name)] > 1 else r.flat_name for r in recordings]
