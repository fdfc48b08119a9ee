"""The `targets` of a declaration."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from affectbench import limits
from affectbench.declarations.columns import Columns
from affectbench.declarations.settings import SettingValues
from affectbench.problems import printable
from affectbench.reading.columns import plain
from affectbench.reading.table import to_number
from affectbench.targets import (
    ClassTarget,
    LabelsTarget,
    NumberTarget,
    Reading,
    SetTarget,
    Target,
    TextTarget,
)
from affectbench.targets.numbers import LARGEST
from affectbench.targets.target import spelling
from affectbench.targets.words import Vocabulary
from affectbench.yaml_file import Field, near

_OF_A_COLUMN = ("ignore", "optional", "truth", "examples")
_KEYS = {
    "class": ("classes", "aliases", "by_sign", *_OF_A_COLUMN),
    "number": ("range", *_OF_A_COLUMN),
    "labels": ("columns", "threshold", "ignore", "optional"),
    "set": ("separator", "classes", "aliases", *_OF_A_COLUMN),
    "text": ("max_length", "rows", *_OF_A_COLUMN),
}
_KEYS_OF_READ = {
    "class": ("classes", "aliases", "after"),
    "number": ("range",),
    "set": ("separator", "classes", "aliases"),
}
_EVERY_KEY = sorted({"type", "about", "from", "question", "after"}.union(*_KEYS.values()))


def declared_targets(place: Field, columns: Columns, settings: SettingValues) -> dict[str, Target]:
    """The targets, which `columns` gets too."""
    fields = place.entries()
    targets = {name: _target(name, field, settings) for name, field in fields.items()}
    for name, target in targets.items():
        for column in target.columns:
            columns.define(column.name, fields[name])
        if isinstance(target, LabelsTarget) and plain(name) not in columns.named:
            columns.define(name, fields[name])
    for name, target in targets.items():
        sharing = [t for t in targets.values() if t.truth == target.truth]
        if target.truth not in targets and target is sharing[0]:
            columns.define(target.truth, fields[name].at("truth"))
        if any(other.type != target.type for other in sharing):
            fields[name].at("truth").fail("targets that share a column must have one type.")
    columns.targets = targets
    for name, target in list(targets.items()):
        if isinstance(target, TextTarget):
            rows = columns.conditions(fields[name].at("rows"))
            read = [t for t in targets.values() if t.reading and t.reading.source == name]
            if any(condition.column not in columns.hidden for condition in rows):
                fields[name].at("rows").fail("compare a hidden column that is no target.")
            if read and (rows or target.optional):
                fields[name].fail("a text that others are read from takes no `rows` or `optional`.")
            has_numbers = any(other.type == "number" for other in read)
            targets[name] = replace(target, rows=rows, takes_numbers=has_numbers)
        if target.reading:
            fields[name].at("from").choice([t.name for t in targets.values() if t.type == "text"])
    return targets


def _target(name: str, field: Field, settings: SettingValues) -> Target:
    field.entries(_EVERY_KEY)
    is_read = bool(field.at("from"))
    type_ = field.at("type").choice(_KEYS_OF_READ if is_read else _KEYS)
    keys = ("from", "question", *_KEYS_OF_READ[type_]) if is_read else _KEYS[type_]
    field.entries(("type", "about", *keys))
    reading = None
    if is_read:
        source, question, after = (field.at(key) for key in ("from", "question", "after"))
        reading = Reading(source.text(), question.text(), after.text("") or None)
    common: dict[str, Any] = {
        "name": name,
        "truth": field.at("truth").text(name),
        "about": field.at("about").text(""),
        "examples": tuple(item.text() for item in field.at("examples").items()),
        "optional": field.at("optional").flag(),
        "ignore": tuple(item.text("") for item in field.at("ignore").items()),
        "reading": reading,
    }
    if type_ == "class":
        return _class_target(field, settings, common)
    if type_ == "number":
        low, high = read_range(field.at("range"), LARGEST)
        for item in field.at("examples").items():
            if not low <= to_number(item.text()) <= high:
                item.fail("write a number within the range.")
        return NumberTarget(low=low, high=high, **common)
    if type_ == "labels":
        threshold = field.at("threshold").number() if field.at("threshold") else None
        if threshold is not None and not 0 <= threshold < 1:
            field.at("threshold").fail("write a number from 0 to under 1.")
        if not (names := tuple(item.text() for item in field.at("columns").items())):
            field.at("columns").fail("list the names of the columns, such as [joy, anger].")
        return LabelsTarget(names=names, threshold=threshold, **common)
    if type_ == "set":
        separator = field.at("separator")
        closed = field.at("classes") or field.at("aliases")
        return SetTarget(
            # A space is a separator too, so this is not stripped.
            separator=separator.text("") or (separator and str(separator.value)) or ";",
            vocabulary=_vocabulary(field, settings) if closed else None,
            **common,
        )
    length = field.at("max_length").number(limits.TEXT_LENGTH)
    if length % 1 or not 1 <= length <= limits.TEXT_LENGTH:
        field.at("max_length").fail(f"write a whole number from 1 to {limits.TEXT_LENGTH}.")
    return TextTarget(max_length=int(length), **common)


def _class_target(field: Field, settings: SettingValues, common: Mapping[str, Any]) -> ClassTarget:
    vocabulary, by_sign = _vocabulary(field, settings), field.at("by_sign").flag()
    target = ClassTarget(vocabulary=vocabulary, by_sign=by_sign, **common)
    if by_sign and len(target.classes) != 2:
        field.at("by_sign").fail("this needs two classes: that of numbers below 0, then above.")
    if not target.scored_classes:
        field.at("ignore").fail("this leaves no class to score.")
    for item in field.at("examples").items():
        item.choice(vocabulary.names)
    return target


def _vocabulary(field: Field, settings: SettingValues) -> Vocabulary:
    place, aliases = field.at("classes"), field.at("aliases").entries()
    typed = [item.text() for item in place.items()]
    for at, item in enumerate(place.items()):
        if spelling(typed[at]) in map(spelling, typed[:at]):
            item.fail(f"'{printable(typed[at])}' is in the list twice.")
    # A setting may name a class by an alias, or one that the list has already.
    names = (
        n if n in typed or n not in aliases else aliases[n].text() for n in settings.classes(place)
    )
    classes = tuple(dict.fromkeys(names))
    if not classes or (len(typed) == 1 and "," in typed[0]):
        place.fail("list the classes in square brackets, such as [happy, sad].")
    meanings = {}
    for alias, meant in aliases.items():
        if (code := Vocabulary(classes).code(meant.text())) < 0:
            meant.fail(f"an alias must stand for one of the classes.{near(meant.text(), classes)}")
        if spelling(alias) in map(spelling, classes[:code] + classes[code + 1 :]):
            meant.fail(f"'{printable(alias)}' is a class itself, so it cannot stand for another.")
        meanings[alias] = classes[code]
    return Vocabulary(classes, meanings)


def read_range(place: Field, largest: float) -> tuple[float, float]:
    """The two ends of a `range`, no further out than `largest`."""
    ends = [item.number(infinite=True) for item in place.items()] if place else [-np.inf, np.inf]
    if len(ends) != 2 or max(ends[0], -largest) >= min(ends[1], largest):
        place.fail("write the lowest and the highest value, such as [-1, 1].")
    return max(ends[0], -largest), min(ends[1], largest)
