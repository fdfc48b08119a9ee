"""Read the data in a pickle without importing or calling anything that it names."""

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
    """Stands in for every class and function, and only keeps what it is given."""

    name = ""
    parts: list[Any]
    fields: dict[Any, Any]

    def __new__(cls, *arguments: object, **named: object) -> "_Inert":
        inert = super().__new__(cls)
        inert.parts, inert.fields = list(arguments), dict(named)
        return inert

    def __setstate__(self, state: object) -> None:
        self.parts.append(state)

    def __setitem__(self, key: object, value: object) -> None:
        self.fields[key] = value

    def extend(self, values: list[object]) -> None:
        self.parts += values


class _InertUnpickler(pickle.Unpickler):
    only_plain = False

    def find_class(self, module: str, name: str) -> type:
        if self.only_plain and name not in _OF_NUMPY:
            raise pickle.UnpicklingError("not plain data")
        # A class of its own each time, since a pickle can set attributes on what it names.
        return type("Inert", (_Inert,), {"name": name})

    def persistent_load(self, key: object) -> None:
        return None


def load(content: bytes, *, only_plain: bool = False) -> Any:
    """Dictionaries, lists, arrays and scalars.

    Any other object becomes a list of its parts or, with `only_plain`, an error.
    """
    unpickler = _InertUnpickler(io.BytesIO(content), encoding="latin-1")
    unpickler.only_plain = only_plain
    return _plain(unpickler.load(), set())


def load_npy(content: bytes, *, only_plain: bool = False) -> Any:
    """The array in an `.npy` file, which is a pickle if it holds Python objects."""
    stream = io.BytesIO(content)
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    if read_header(stream)[2].hasobject:
        return load(stream.read(), only_plain=only_plain)
    return np.load(io.BytesIO(content), allow_pickle=False)


def read_dictionaries(path: Path) -> list[dict[str, Any]] | None:
    """The dictionaries of plain values in an `.npz` file. None if it holds anything else."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNZIPPED_BYTES:
                return None
            found = [load_npy(archive.read(n), only_plain=True).item() for n in archive.namelist()]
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
    return _plain(value.fields, parents) if value.fields else parts
