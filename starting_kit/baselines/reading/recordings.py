"""Find the file or folder that holds each recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from affectbench.reading.columns import media_stem
from affectbench_toolkit.recordings import Recording
from baselines.console import InputError
from baselines.folders import Media

# Some corpora keep a video's frames in color/, beside depth/.
_COLOUR_FOLDERS = ("color", "rgb")
_NUMBERED_SUBJECT = re.compile(r"(?:s|sub|subject|spno)?[ ._-]?0*([0-9]+)")

Candidate = tuple[Path, tuple[str, ...]]
"""A file or folder, and the names of the folders above it."""


def _subject(name: str) -> str:
    """`015`, `s15`, `sub15` and `spNO.15` are all subject 15."""
    number = _NUMBERED_SUBJECT.fullmatch(name.casefold())
    return number[1] if number else name.casefold()


def _index(media: Media, paths: Iterable[Path]) -> dict[str, list[Candidate]]:
    """Each path under its name, and under `<folder>_<name>`."""
    index = defaultdict(list)
    for path in paths:
        *above, name = media.parts(path)
        if not path.is_dir():
            name = Path(name).stem
        elif name in _COLOUR_FOLDERS and above:
            name = above.pop()
        for key in (name, *(f"{folder}_{name}" for folder in above[-1:])):
            index[key].append((path, tuple(above)))
    return index


def candidates(
    media: Media, recordings: Sequence[Recording], paths: Iterable[Path]
) -> list[list[Path]]:
    """For each recording, those of `paths` that its name, subject and dataset fit best."""
    index, found = _index(media, paths), []
    datasets = {recording.dataset for recording in recordings}
    subjects = {_subject(recording.subject) for recording in recordings}
    uses = Counter((recording.dataset, media_stem(recording.name)) for recording in recordings)

    def owner(folders: Sequence[str]) -> str:
        """The subject whose folder is nearest above a recording."""
        named = (_subject(folder) for folder in reversed(folders))
        return next((name for name in named if name in subjects or name.isdigit()), "")

    for recording in recordings:
        dataset, name = recording.dataset, media_stem(recording.name)
        fits = index.get(name, [])
        if subject := _subject(recording.subject):
            # Names may repeat across subjects: never take another subject's recording.
            own = [fit for fit in fits if owner(fit[1]) == subject]
            loose = [fit for fit in fits if not owner(fit[1]) and uses[dataset, name] == 1]
            joined = (index.get(f"{s}_{name}") for s in (subject, recording.subject.casefold()))
            fits = own or next(filter(None, joined), loose)
        fits = [fit for fit in fits if not (datasets - {dataset}).intersection(fit[1])]
        fits = [fit for fit in fits if any(f.startswith(dataset) for f in fit[1])] or fits
        if folders := PureWindowsPath(recording.name.casefold()).parts[:-1]:
            fits = [fit for fit in fits if fit[1][-len(folders) :] == folders] or fits
        # Where a corpus ships a video and its frames, the labels count the frames.
        found.append([path for path, _ in fits if path.is_dir()] or [path for path, _ in fits])
    return found


def find(
    media: Media, recordings: Sequence[Recording], paths: Iterable[Path], what: str
) -> list[Path]:
    """The one of `paths` for each recording. `what` names that kind of file in a message."""
    found = media.one_each(list(map(str, recordings)), candidates(media, recordings, paths), what)
    if repeated := [path for path, times in Counter(found).items() if times > 1]:
        raise InputError(f"{repeated[0]} fits several items. Use <dataset>/<subject>/<name>.")
    return found
