"""Read the dictionaries in an `.npz` file without running anything that its pickles name."""

import io
import pickle
import zipfile
from pathlib import Path
from typing import Any

from numpy.lib import format as npy

from affectbench import limits

# numpy wraps a saved dictionary in an array, which takes these to rebuild.
_WRAPPING = {
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    ("numpy.core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "_reconstruct"),
}


class _Inert:
    """Stands in for numpy's wrapping, and only keeps its state."""

    state: Any = None

    def __init__(self, *arguments: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        self.state = state


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _WRAPPING:
            raise pickle.UnpicklingError("not plain data")
        # A class of its own each time, since a pickle can set attributes on what it names.
        return type("Inert", (_Inert,), {})


def read_dictionaries(path: Path) -> list[dict[Any, Any]] | None:
    """Each member's dictionary of plain values. None if the file holds anything else."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNZIPPED_BYTES:
                return None
            found = [_unwrap(io.BytesIO(archive.read(name))) for name in archive.namelist()]
    except Exception:  # A damaged pickle can raise any kind.
        return None
    return found if all(isinstance(member, dict) for member in found) else None


def _unwrap(stream: io.BytesIO) -> Any:
    old = npy.read_magic(stream) == (1, 0)
    (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    (content,) = _PlainData(stream).load().state[-1]
    return content
