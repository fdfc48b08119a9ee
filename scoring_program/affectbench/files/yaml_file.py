"""The one YAML loader. Every value knows its file, line and key, so that a fault can name them."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NoReturn

import yaml

from affectbench.errors import OrganizerError
from affectbench.problems import printable, suggestion

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_MOST_BYTES = 2_000_000
_MOST_LEVELS = 40


@dataclass(frozen=True)
class Field:
    """A value in a YAML file. One that is absent has no node, and the line of what holds it."""

    node: yaml.Node | None
    file: str
    line: int | None = None
    path: tuple[str | int, ...] = ()

    def __bool__(self) -> bool:
        """Whether a value is stated, and not left blank."""
        return self.node is not None and not self.node.tag.endswith(":null")

    @property
    def value(self) -> Any:
        """The value as plain Python, with YAML's own types."""
        constructor = yaml.constructor.SafeConstructor()
        return constructor.construct_document(self.node) if self.node else None

    @property
    def where(self) -> str:
        """The file, line and keys."""
        keys = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        parts = self.file, self.line and f"line {self.line}", printable(keys.lstrip("."))
        return ", ".join(str(part) for part in parts if part)

    def fail(self, problem: str) -> NoReturn:
        """Stop with a sentence about this value."""
        raise OrganizerError(f"{self.where}: {problem}")

    def attempt(self, parse: Callable[..., Any], *arguments: object) -> Any:
        """Call a parser, and turn its ValueError into a fault of this value."""
        try:
            return parse(*arguments)
        except ValueError as error:
            self.fail(str(error).removesuffix(".") + "." * (not str(error).endswith("?")))

    def at(self, *place: str | int) -> "Field":
        """The value under these keys and list positions."""
        if not place:
            return self
        inner = self._children.get(place[0])
        absent = Field(None, self.file, self.line, (*self.path, place[0]))
        return (absent if inner is None else inner).at(*place[1:])

    @cached_property
    def _children(self) -> dict[str | int, "Field"]:
        found: list[tuple[str | int, yaml.Node, yaml.Node]] = []
        if isinstance(self.node, yaml.MappingNode):
            found = [(str(key.value), key, value) for key, value in self.node.value]
        elif isinstance(self.node, yaml.SequenceNode):
            found = [(at, item, item) for at, item in enumerate(self.node.value)]
        return {
            step: Field(node, self.file, self.line and mark.start_mark.line + 1, (*self.path, step))
            for step, mark, node in found
        }

    @property
    def is_mapping(self) -> bool:
        """Whether the value has keys."""
        return isinstance(self.node, yaml.MappingNode)

    def entries(self, known: Collection[str] | None = None) -> dict[str, "Field"]:
        """The values by key. With `known`, any other key is a fault."""
        if self and not self.is_mapping:
            self.fail("write `name: value` pairs, with a space after each colon.")
        found = {str(key): field for key, field in self._children.items()}
        for key, field in found.items():
            if known is not None and key not in known:
                field.fail(f"there is no such key here.{near(key, known)}")
        return found

    def items(self) -> list["Field"]:
        """The values of a list. A single value counts as a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return list(self._children.values())
        return [self] if self else []

    def text(self, default: str | None = None) -> str:
        """The value as it is typed, so that `no` and `007` stay what they are."""
        if self and not isinstance(self.node, yaml.ScalarNode):
            self.fail("write one value. Text with a colon or a bracket needs quotes.")
        if self.node and self and (text := str(self.node.value).strip()):
            return text
        return self.fail("this needs a value.") if default is None else default

    def choice(self, known: Collection[str], default: str | None = None) -> str:
        """One of some names."""
        if (text := self.text(default or "")) not in known:
            problem = f"'{printable(text)}' is not known here" if text else "this needs a value"
            self.fail(f"{problem}.{near(text, known)}")
        return text

    def number(self, default: float | None = None, *, infinite: bool = False) -> float:
        """A number, or a fraction such as 1/30."""
        if not self and default is not None:
            return default
        text = self.text().replace(".inf", "inf")
        try:
            value = float(Fraction(text) if "/" in text else text)
        except (ValueError, ZeroDivisionError, OverflowError):
            value = math.nan
        if math.isnan(value) or (math.isinf(value) and not infinite):
            self.fail("write a number.")
        return value

    def flag(self) -> bool:
        """True or false; false if absent."""
        if self and not isinstance(self.value, bool):
            self.fail("write true or false.")
        return bool(self.value)


def near(name: str, known: Collection[str]) -> str:
    """A sentence with the nearest known name, or else with all of them."""
    return suggestion(name, known) or (f" Use one of: {', '.join(known)}." if known else "")


def read_yaml(path: Path, name: str | None = None) -> Field:
    """A file's content. Messages call the file `name`."""
    try:
        with path.open("rb") as stream:
            return parse_yaml(stream.read(_MOST_BYTES + 1), name or str(path))
    except OSError as error:
        raise OrganizerError(f"{name or path}: {error.strerror}.") from None


# One command asks for the same files many times.
@lru_cache(maxsize=64)
def parse_yaml(content: bytes, name: str) -> Field:
    """Like `read_yaml`, for a file's bytes."""
    if len(content) > _MOST_BYTES:
        raise OrganizerError(f"{name} is past the limit of {_MOST_BYTES:,} bytes.")
    try:
        depth = 0
        # Composing nests by recursion, which the C library does not bound.
        for event in yaml.parse(content, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MOST_LEVELS:
                raise OrganizerError(f"{name} is past the limit of {_MOST_LEVELS} levels.")
        root = Field(yaml.compose(content, _LOADER), name, 1)
        _check(root, set())
        # This applies the merge keys, and finds the tags that are not YAML's own.
        _ = root.value
    except (yaml.YAMLError, RecursionError, ValueError, KeyError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = printable(getattr(error, "problem", None) or error)
        raise OrganizerError(
            f"{name}{f', line {mark.line + 1}' if mark else ''}: {cause}. Fix: write YAML in "
            "UTF-8, indent with spaces, and put dates and text with a colon in quotes."
        ) from None
    return root


def from_python(value: object, name: str) -> Field:
    """A value that a program gives in place of a file."""
    try:
        return Field(yaml.representer.SafeRepresenter(sort_keys=False).represent_data(value), name)
    except yaml.YAMLError:
        raise OrganizerError(f"{name}: give plain lists, dicts, strings and numbers.") from None


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def dump_yaml(content: object) -> bytes:
    """A file's bytes, with the keys in their order."""
    return yaml.dump(content, Dumper=_WithoutAliases, allow_unicode=True, sort_keys=False).encode()


def _check(field: Field, seen: set[int]) -> None:
    """Stop at a key that is there twice, or a value that PyYAML would fail on without a line."""
    if field.node is None or id(field.node) in seen:
        return
    seen.add(id(field.node))
    if field.node.tag.endswith((":timestamp", ":int", ":float")):
        try:
            _ = field.value
        except ValueError as error:
            field.fail(f"{printable(error)}. Fix: correct it, or put it in quotes.")
    lines: dict[str, int] = {}
    for key, _ in field.node.value if field.is_mapping else ():
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines:
            twice = Field(key, field.file, line, (*field.path, name))
            twice.fail(f"this key is on line {lines[name]} too. Fix: keep one.")
        lines[name] = line
    # Not through the cache, since merge keys have yet to be applied.
    for inner in replace(field)._children.values():
        _check(inner, seen)
