"""Read the pickled dictionaries of an `.npz` file without importing or calling what they name."""

import io
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from affectbench import limits

# What pickles of numpy's arrays and scalars name. Only their parts are looked at.
_OF_NUMPY = ("encode", "dtype", "scalar", "ndarray", "_reconstruct")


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


def read_records(path: Path) -> list[tuple[str, dict[str, Any]]] | None:
    """The pairs of an `.npz` file's members, each a `{name: {field: value}}`. Else None."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNZIPPED_BYTES:
                return None
            return [
                (str(_plain(name)), {_plain(field): _plain(v) for field, v in record.items()})
                for member in archive.namelist()
                for name, record in _unpickled(archive.read(member)).items()
            ]
    except Exception:  # A damaged pickle can raise any kind.
        return None


def _unpickled(content: bytes) -> Any:
    """The one object in an `.npy` file."""
    stream = io.BytesIO(content)
    is_first_version = npy.read_magic(stream) == (1, 0)
    (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(stream)
    # An array's state is its last part, and ends with the list of its objects.
    (only,) = _InertUnpickler(stream, encoding="latin-1").load().parts[-1][-1]
    return only


def _plain(value: Any) -> Any:
    """One of numpy's scalars as a number or a text. Anything else stays as it is."""
    if not isinstance(value, _Inert):
        return value
    match value.name, value.parts:
        case "encode", [str(text), _]:
            return text.encode("latin-1")
        case "dtype", [str(code), _, _, [_, str(byte_order), *_]]:
            return byte_order + code
        case "scalar", [dtype, data]:
            return np.frombuffer(_plain(data), _plain(dtype))[0].item()
    return value
