"""Read the data in a pickle without importing or calling anything that it names."""

import io
import pickle
from typing import Any

import numpy as np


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
    def find_class(self, module: str, name: str) -> type:
        # A class of its own each time, since a pickle can set attributes on what it names.
        return type("Inert", (_Inert,), {"name": name})

    def persistent_load(self, key: object) -> None:
        return None


def load(content: bytes) -> Any:
    """Dictionaries, lists, arrays and scalars. Any other object becomes a list of its parts."""
    return _plain(_InertUnpickler(io.BytesIO(content), encoding="latin-1").load(), set())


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
