"""Keep encoded references on disk, under a hash of the model and the content.

Entries are plain arrays in `.npz` files, whose checksums reveal damage. Vectors can be turned back
into text, so the folders are as secret as the labels.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from affectbench.files import atomic
from affectbench.version import __version__

VARIABLE = "AFFECTBENCH_CACHE"


def folders(beside_labels: Path) -> list[Path]:
    """Where entries are looked for. They are written to the first that takes them."""
    shipped = [beside_labels] if beside_labels.is_dir() else []
    # Scoring works without a home folder too, only more slowly.
    with suppress(OSError, RuntimeError):
        return [*shipped, own_folder()]
    return shipped


def own_folder() -> Path:
    """This user's cache folder, which is made if need be."""
    chosen = os.environ.get(VARIABLE)
    base = chosen or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(chosen or Path(base, "affectbench"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Another user could have laid out a folder of this name, with vectors of their choice.
    if sys.platform != "win32" and not chosen and folder.stat().st_uid != os.getuid():
        raise PermissionError(f"{folder} is another user's. Set {VARIABLE} to a cache folder.")
    return folder


def cached(
    places: Sequence[Path], content: object, compute: Callable[[], list[np.ndarray]]
) -> list[np.ndarray]:
    """The arrays stored for `content` (any JSON value); computed and stored if there are none."""
    key = hashlib.sha256(json.dumps([__version__, content]).encode()).hexdigest()
    for place in places:
        # Damage shows as many kinds of exception, and the cure for all is to compute again.
        with suppress(Exception), (place / f"{key}.npz").open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            if stored["key"] == key:
                return np.split(stored["values"], stored["ends"][:-1])
    arrays = compute()
    values, ends = np.concatenate(arrays), np.cumsum([len(array) for array in arrays])
    for place in places:
        with suppress(OSError):
            path = place / f"{key}.npz"
            with atomic.replacing(path, private=True) as draft, draft.open("wb") as file:
                np.savez(file, key=key, values=values, ends=ends)
            break
    return arrays
