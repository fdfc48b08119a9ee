"""Trained parameters: plain arrays in an `.npz` file, whose loading runs no code."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from affectbench import atomic
from affectbench.tracks import all_tracks
from affectbench.tracks.declaration import Track
from baselines.console import InputError

Parameters = dict[str, Any]
"""Arrays of numbers or strings by name, or further such dictionaries."""

FORMAT = 1


def _flat(parameters: Parameters, prefix: str = "") -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name, value in parameters.items():
        if isinstance(value, dict):
            arrays |= _flat(value, f"{prefix}{name}/")
        else:
            array = np.asarray(value)
            arrays[prefix + name] = array.astype(str) if array.dtype == object else array
    return arrays


def save(path: Path, track: Track, parameters: Parameters) -> None:
    """Write the parameters with the name of their track."""
    with atomic.replacing(path) as draft, draft.open("wb") as file:
        tree = {"format": FORMAT, "track": track.name, "parameters": parameters}
        np.savez_compressed(file, **_flat(tree))


def load(path: Path) -> tuple[Track, Parameters]:
    """The track and the parameters in a file that `save` wrote."""
    tree: Parameters = {}
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            for key in arrays:
                *folders, name = key.split("/")
                branch = tree
                for folder in folders:
                    branch = branch.setdefault(folder, {})
                branch[name] = arrays[key]
        if int(tree["format"]) != FORMAT:
            raise InputError(f"{path} was written by a later release. Train again with this one.")
        return all_tracks()[str(tree["track"])], tree["parameters"]
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is damaged, or was not written by `train`.") from None


def load_each(paths: Iterable[Path]) -> dict[Path, tuple[Track, Parameters]]:
    """Several files' tracks and parameters. Each must be for another track."""
    loaded: dict[Path, tuple[Track, Parameters]] = {}
    for path in paths:
        track, parameters = load(path)
        if any(track is other for other, _ in loaded.values()):
            raise InputError(f"{path} is a second model for {track.name}. Give one for each track.")
        loaded[path] = track, parameters
    return loaded
