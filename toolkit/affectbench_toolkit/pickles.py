"""Read the pickled dictionaries of an `.npz` file without importing or calling what they name."""

import io
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from affectbench import limits

# What pickles of numpy's arrays and scalars name. `_plain` rebuilds those by itself.
_OF_NUMPY = ("encode", "dtype", "scalar", "ndarray", "_frombuffer", "_reconstruct")


class _Inert:
    """Stands in for those classes and functions, and only keeps what it is given."""

    name = ""
    parts: list[Any]

    def __new__(cls, *arguments: object) -> "_Inert":
        inert = super().__new__(cls)
        inert.parts = list(arguments)
        return inert

    def __setstate__(self, state: object) -> None:
        self.parts.append(state)


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if name not in _OF_NUMPY:
            raise pickle.UnpicklingError("not plain data")
        # A class of its own each time, since a pickle can set attributes on what it names.
        return type("Inert", (_Inert,), {"name": name})


def _unpickled(content: bytes) -> Any:
    """The one object in an `.npy` file."""
    stream = io.BytesIO(content)
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    if not read_header(stream)[2].hasobject:
        return None
    return _plain(_InertUnpickler(stream, encoding="latin-1").load(), set()).item()


def read_dictionaries(path: Path) -> list[dict[str, Any]] | None:
    """The dictionaries of plain values in an `.npz` file. None if it holds anything else."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNZIPPED_BYTES:
                return None
            found = [_unpickled(archive.read(name)) for name in archive.namelist()]
    except Exception:  # A damaged pickle can raise any kind.
        return None
    return found if all(isinstance(member, dict) for member in found) else None


def _plain(value: Any, parents: set[int]) -> Any:
    if isinstance(value, type) or id(value) in parents:
        return None
    if not isinstance(value, dict | list | tuple | set | frozenset | _Inert):
        return value
    parents = parents | {id(value)}
    if isinstance(value, dict):
        keys = (_plain(key, parents) for key in value)
        return {str(k): _plain(v, parents) for k, v in zip(keys, value.values(), strict=True)}
    if not isinstance(value, _Inert):
        return [_plain(item, parents) for item in value]
    parts = _plain(value.parts, parents)
    match value.name, parts:
        case "encode", [str(text), _]:
            return text.encode("latin-1")
        case "dtype", [str(code), _, _, [_, str(byte_order), *_]]:
            return byte_order + code
        case "scalar", [str(dtype), bytes(data)]:
            return np.frombuffer(data, dtype)[0].item()
        case "_frombuffer", [data, str(dtype), shape, order, *_]:
            return np.frombuffer(data, dtype).reshape(shape, order=order)
        case "_reconstruct", [*_, [_, shape, _, _, list(objects)]]:
            return np.fromiter(objects, object, len(objects)).reshape(shape)
        case "_reconstruct", [*_, [_, shape, str(dtype), is_fortran, bytes(data)]]:
            return np.frombuffer(data, dtype).reshape(shape, order="F" if is_fortran else "C")
    return parts
