"""Find recordings by name, however deeply a corpus nests them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from affectbench.files.walking import walk
from affectbench.reading.columns import media_stem
from affectbench_toolkit.recordings import Recording
from baselines.console import InputError, first_few

AUDIO = (".wav", ".flac", ".mp3", ".ogg")
VIDEO = (".mp4", ".avi", ".mov", ".mkv", ".m4v", ".mpg", ".mpeg", ".wmv", ".webm")
IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")

# Some corpora keep a video's frames in color/, beside depth/.
_COLOUR_FOLDERS = ("color", "rgb")
_NUMBERED_SUBJECT = re.compile(r"(?:s|sub|subject|spno)?[ ._-]?0*([0-9]+)")

Candidate = tuple[Path, tuple[str, ...]]
"""A file or folder, and the names of the folders above it."""


def _subject(name: str) -> str:
    """`015`, `s15`, `sub15` and `spNO.15` are all subject 15."""
    number = _NUMBERED_SUBJECT.fullmatch(name.casefold())
    return number[1] if number else name.casefold()


class Media:
    """The files under some folders. Links are followed, and letter case does not count."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = list(roots)

    def __str__(self) -> str:
        return " or ".join(map(str, self.roots))

    def _walk(self) -> Iterator[tuple[Path, list[str]]]:
        if not any(root.is_dir() for root in self.roots):
            raise InputError(f"There is no folder {self}. Put the media there, or give --media.")
        return walk(*self.roots, strict=False)

    @cached_property
    def _listing(self) -> tuple[list[Path], list[Path]]:
        files: list[Path] = []
        frame_folders = []
        for folder, names in self._walk():
            # A corpus has millions of frames, so only their folders are kept.
            others = [name for name in names if not name.lower().endswith(IMAGES)]
            files += (folder / name for name in others)
            if len(names) - len(others) > 1:
                frame_folders.append(folder)
        return files, frame_folders

    @property
    def frame_folders(self) -> list[Path]:
        """The folders that hold several images."""
        return self._listing[1]

    @cached_property
    def images(self) -> list[Path]:
        """Every image."""
        inside = ((folder, name) for folder, names in self._walk() for name in names)
        return [folder / name for folder, name in inside if name.lower().endswith(IMAGES)]

    def files(self, suffixes: Collection[str]) -> list[Path]:
        """The files with these suffixes, which are not those of images."""
        return [path for path in self._listing[0] if path.suffix.lower() in suffixes]

    def _index(self, paths: Iterable[Path]) -> dict[str, list[Candidate]]:
        """Each path under its name in lower case, and under `<folder>_<name>`."""
        index = defaultdict(list)
        for path in paths:
            root = next(root for root in self.roots if path.is_relative_to(root))
            *above, name = map(str.casefold, (root.resolve().name, *path.relative_to(root).parts))
            if not path.is_dir():
                name = Path(name).stem
            elif name in _COLOUR_FOLDERS and above:
                name = above.pop()
            for key in (name, *(f"{folder}_{name}" for folder in above[-1:])):
                index[key].append((path, tuple(above)))
        return index

    def candidates(
        self, recordings: Sequence[Recording], paths: Iterable[Path]
    ) -> list[list[Path]]:
        """For each recording, those of `paths` that its name, subject and dataset fit best."""
        index, found = self._index(paths), []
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

    def find(self, recordings: Sequence[Recording], paths: Iterable[Path], what: str) -> list[Path]:
        """The one of `paths` for each recording. `what` names that kind of file in a message."""
        return self.distinct(recordings, self.candidates(recordings, paths), what)

    def distinct(self, names: Sequence[object], found: list[list[Path]], what: str) -> list[Path]:
        """Like `one_each`, where no file may serve two names."""
        paths = self.one_each(names, found, what)
        if repeated := [path for path, times in Counter(paths).items() if times > 1]:
            raise InputError(f"{repeated[0]} fits several items. Use <dataset>/<subject>/<name>.")
        return paths

    def one_each(self, names: Sequence[object], found: list[list[Path]], what: str) -> list[Path]:
        """The one candidate for each name. Reports all that are missing before any is read."""
        pairs = list(zip(names, found, strict=True))
        if missing := [name for name, paths in pairs if not paths]:
            raise InputError(
                f"{self} has no {what} for {len(missing):,} of {len(names):,} items: "
                f"{first_few(missing)}. Name each after its item, in any subfolder."
            )
        for name, paths in pairs:
            if len(paths) > 1:
                raise InputError(
                    f"Several recordings could be {name}: {first_few(paths)}. "
                    "Keep one, or give a narrower --media."
                )
        return [paths[0] for paths in found]
