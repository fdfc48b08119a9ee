"""Find recordings by name, however deeply a corpus nests them."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from affectbench.files.walking import walk
from baselines.console import InputError, first_few

AUDIO = (".wav", ".flac", ".mp3", ".ogg")
VIDEO = (".mp4", ".avi", ".mov", ".mkv", ".m4v", ".mpg", ".mpeg", ".wmv", ".webm")
IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")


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

    def parts(self, path: Path) -> tuple[str, ...]:
        """The names from a media folder, itself included, down to `path`, in lower case."""
        root = next(root for root in self.roots if path.is_relative_to(root))
        return tuple(map(str.casefold, (root.resolve().name, *path.relative_to(root).parts)))

    def one_each(self, names: Sequence[str], found: Sequence[list[Path]], what: str) -> list[Path]:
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
