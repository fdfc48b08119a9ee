"""Find each recording's sound: its audio file or else its video, or its part of a conversation."""

from collections.abc import Sequence

import numpy as np

from affectbench.problems import Findings, describe
from affectbench.reading.columns import media_stem
from affectbench.reading.sources import Source
from affectbench.reading.table import to_number
from affectbench.reading.text import read_text
from affectbench_toolkit.recordings import Recording
from baselines.console import InputError
from baselines.folders import AUDIO, VIDEO, Media
from baselines.reading.audio import Sound

_PARTS_FILE = "conversation_parts.txt"
_SLACK_SECONDS = 1


def _conversation(part: str) -> str:
    return part.rpartition("_")[0]


def _part_times(media: Media) -> dict[str, tuple[float, float]]:
    """Each part's start and end, from every file whose name ends in `conversation_parts.txt`."""
    times: dict[str, tuple[float, float]] = {}
    for path in (path for path in media.files([".txt"]) if path.name.lower().endswith(_PARTS_FILE)):
        findings = Findings()
        if (text := read_text(Source.at(path), findings)) is None:
            raise InputError(f"{path} cannot be used.\n{describe(findings.problems)}")
        separator = next((mark for mark in ";\t" if mark in text), ",")
        for number, line in enumerate(text.split("\n"), 1):
            name, *cells = (cell.strip(' \t"') for cell in line.rstrip(";, \t").split(separator))
            span = list(map(to_number, cells))
            if name and len(span) == 2 and 0 <= span[0] < span[1]:
                if times.setdefault(media_stem(name), (span[0], span[1])) != tuple(span):
                    raise InputError(
                        f"{path}, line {number}: other times were given for this part. Keep one."
                    )
            # A line without a digit is blank or a header.
            elif any(map(str.isdigit, line)):
                raise InputError(f"{path}, line {number}: write part;start;end, in seconds.")
    return times


def find_sounds(media: Media, recordings: Sequence[Recording]) -> list[Sound]:
    """The sound of each recording."""
    files = media.files(AUDIO)
    own = media.candidates(recordings, files)
    if all(own) or not (times := _part_times(media)):
        films = media.candidates(recordings, media.files(VIDEO))
        found = [a or b for a, b in zip(own, films, strict=True)]
        return list(map(Sound, media.distinct(recordings, found, "audio or video file")))
    parts = [media_stem(recording.name) for recording in recordings]
    wholes = media.candidates([Recording("", "", _conversation(part)) for part in parts], files)
    found = [a or b * (part in times) for part, a, b in zip(parts, own, wholes, strict=True)]
    what = f"audio file (nor a conversation's and a line in {_PARTS_FILE})"
    sounds = list(map(Sound, media.one_each(recordings, found, what)))
    return [
        sound if is_own else _cut(sound, part, times)
        for sound, is_own, part in zip(sounds, own, parts, strict=True)
    ]


def _cut(whole: Sound, part: str, times: dict[str, tuple[float, float]]) -> Sound:
    """The times count from the podcast's start, and the file from the conversation's."""
    spans = np.array(
        [times[other] for other in times if _conversation(other) == _conversation(part)]
    )
    if abs(whole.seconds() - np.ptp(spans)) > _SLACK_SECONDS:
        raise InputError(
            f"{whole.path} lasts {whole.seconds():.1f} s, but its parts span {np.ptp(spans):.1f} s "
            f"in {_PARTS_FILE}. Cut it into a file for each part, named after the part."
        )
    return Sound(whole.path, *(float(time - spans.min()) for time in times[part]))
