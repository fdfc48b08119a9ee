"""A trained model: plain arrays in an `.npz` file, whose loading runs no code."""

import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from scipy import sparse

from affectbench.files import atomic
from baselines.console import InputError
from baselines.upgrade import from_format_1

Parameters = dict[str, Any]
"""Arrays of numbers or strings by name, sparse matrices, or further such dictionaries."""

FORMAT = 3
_SPARSE = ("data", "indices", "indptr", "shape")


def _flat(parameters: Parameters, prefix: str = "") -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name, value in parameters.items():
        key = prefix + quote(name, safe="")
        if sparse.issparse(value):
            value = dict(
                zip(_SPARSE, (value.data, value.indices, value.indptr, value.shape), strict=True)
            )
        if isinstance(value, dict):
            arrays |= _flat(value, f"{key}/")
        else:
            array = np.asarray(value)
            arrays[key] = array.astype(str) if array.dtype == object else array
    return arrays


def _with_matrices(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tuple(tree) == _SPARSE:
        *parts, shape = tree.values()
        return sparse.csr_matrix(tuple(parts), shape=tuple(shape))
    return {name: _with_matrices(value) for name, value in tree.items()}


def save(path: Path, track: str, parameters: Parameters) -> None:
    """Write the parameters with the name of their track."""
    with atomic.replacing(path) as draft, draft.open("wb") as file:
        tree = {"format": FORMAT, "track": track, "parameters": parameters}
        np.savez_compressed(file, **_flat(tree))


def load(path: Path) -> tuple[str, Parameters]:
    """The track's name and the parameters in a file that `save` wrote."""
    tree: Parameters = {}
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            for key in arrays:
                *folders, name = map(unquote, key.split("/"))
                branch = tree
                for folder in folders:
                    branch = branch.setdefault(folder, {})
                branch[name] = arrays[key]
        if (version := int(tree["format"])) > FORMAT:
            raise InputError(f"{path} was written by a later release. Train again with this one.")
        parameters = _with_matrices(tree["parameters"])
        parameters = from_format_1(parameters) if version == 1 else parameters
        # A model must see faces as they were cropped for its training.
        return str(tree["track"]), parameters | ({"frontal": True} if version < 3 else {})
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is damaged, or was not written by `train`.") from None


def by_track(paths: Iterable[Path]) -> dict[str, Path]:
    """Several model files by their tracks. Each must be for another track."""
    found: dict[str, Path] = {}
    for path in paths:
        if (track := load(path)[0]) in found:
            raise InputError(f"{path} is a second model for {track}. Give one for each track.")
        found[track] = path
    return found
