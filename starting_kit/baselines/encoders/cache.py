"""Keep features on disk, so that a second run costs seconds and a killed one resumes."""

import hashlib
import inspect
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from affectbench.files import atomic, git
from affectbench.files.walking import files_in
from affectbench.neural.cache import own_folder
from affectbench.neural.locating import file_hash
from baselines.console import first_few, note, progress
from baselines.reading.audio import Sound
from baselines.reading.videos import Video

Compute = Callable[[Sequence[Any]], Iterable[np.ndarray | tuple[np.ndarray, bool]]]
"""Gives an array for each input, in their order. For a video, with whether it shows a face."""

_READING = Path(__file__).parents[1] / "reading"
_DECODERS = {str: (), Sound: ("audio.py",)}
_VISUAL_DECODERS = "faces.py", "videos.py"
_FACELESS = ".faceless"
_SIZES: dict[type, Callable[[Any], float]] = {Sound: Sound.seconds, Video: Video.frame_count}


def with_face(result: np.ndarray | tuple[np.ndarray, bool]) -> tuple[np.ndarray, bool]:
    """Either result of a `Compute` as a pair."""
    return result if isinstance(result, tuple) else (result, True)


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _content(given: Any) -> str:
    """A hash of a text, or of a recording: a file's bytes, but not its name, and other fields."""
    if isinstance(given, str):
        return _hash(given)
    path, *fields = astuple(given)
    if not path.is_dir():
        return _hash([file_hash(path), *fields])
    # A corpus has millions of frames, so a folder is known by its place and their dates.
    stats = [(file.name, file.stat()) for file in files_in(path).values()]
    version = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
    return _hash([str(path.resolve()), version, *fields])


def _is_whole(path: Path) -> bool:
    try:
        # The empty text of a model that gave no reply is worth asking for again.
        return np.load(path, mmap_mode="r", allow_pickle=False).shape != (0,)
    except (OSError, ValueError, EOFError):
        return False


def _report_faceless(videos: Sequence[Path], stored: Sequence[Path], folder: Path) -> None:
    pairs = zip(videos, stored, strict=True)
    if faceless := sorted({str(v) for v, path in pairs if path.with_suffix(_FACELESS).exists()}):
        atomic.write(listed := folder / "faceless.txt", os.fsencode("\n".join([*faceless, ""])))
        note(
            f"No face was found in {len(faceless):,} of {len(set(videos)):,} recordings, so their "
            "whole frames are used. That is right if they are already cropped to the face: "
            f"{first_few([Path(video).name for video in faceless])}. {listed} lists them."
        )


def cached(
    name: str, compute: Compute, inputs: Sequence[Any], *recipe: str
) -> Iterator[np.ndarray]:
    """An array for each input. Those not yet stored are computed first, from the smallest up.

    `name` is shown with the progress. `recipe` tells this computation from the others in its file.
    That file and the inputs' decoders count too, so your changes to them take effect.
    """
    kind = type(inputs[0]) if inputs else str
    decoders = (_READING / file for file in _DECODERS.get(kind, _VISUAL_DECODERS))
    code = map(file_hash, (Path(inspect.getfile(compute)), *decoders))
    git.ignore(root := own_folder(), ["features"])
    folder = root / "features" / _hash([*recipe, *code])
    # Sizes come first: they open each file, and say what is wrong with one.
    sizes = list(map(_SIZES.get(kind, lambda given: len(str(given))), inputs))
    paths = [folder / f"{_content(given)}.npy" for given in inputs]
    first = {path: at for at, path in reversed(list(enumerate(paths)))}
    missing = sorted(
        (at for path, at in first.items() if not _is_whole(path)), key=sizes.__getitem__
    )
    if 0 < len(missing) < len(first):
        note(f"{name}: {len(first) - len(missing):,} of {len(first):,} are in the cache.")
    if missing:
        arrays = map(with_face, compute([inputs[at] for at in missing]))
        for at, (array, has_face) in zip(progress(missing, name), arrays, strict=True):
            if not has_face:
                atomic.write(paths[at].with_suffix(_FACELESS), b"")
            with atomic.replacing(paths[at]) as draft, draft.open("wb") as file:
                np.save(file, array)
    if kind not in _DECODERS:
        _report_faceless([given.path for given in inputs], paths, folder)
    return (np.load(path, allow_pickle=False) for path in paths)
