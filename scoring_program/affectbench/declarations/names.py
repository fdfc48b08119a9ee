"""What a declaration's names stand for: columns of `labels.csv`, and settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from affectbench.expressions import Condition, parse_conditions
from affectbench.problems import printable
from affectbench.reading.columns import plain
from affectbench.reading.table import to_number
from affectbench.settings import Setting, class_names
from affectbench.targets import ClassTarget, Target
from affectbench.track import SCORED
from affectbench.yaml_file import Field, near


@dataclass
class Columns:
    """The columns that the declaration has named so far."""

    named: dict[str, str] = field(default_factory=dict)
    """By their plain spelling, which is how a header is read."""
    targets: dict[str, Target] = field(default_factory=dict)
    hidden: dict[str, str] = field(default_factory=dict)
    """Those that are only referred to, with the first place that does."""

    def define(self, name: str, place: Field) -> str:
        """Claim a name for an id, a public column or a target."""
        if not plain(name):
            place.fail("a column's name needs a letter or a digit.")
        if plain(name) == SCORED.name:
            place.fail("`scored` is the column that withdraws items. Use another name.")
        if other := self.named.get(plain(name)):
            place.fail(f"'{printable(name)}' is taken by the column {other}. Use another name.")
        self.named[plain(name)] = name
        return name

    def refer(self, name: str, place: Field) -> str:
        """A column with one value a row. If nothing defines it, `labels.csv` must have it."""
        if plain(name) not in self.named:
            self.hidden[self.define(name, place)] = place.where
        name = self.named[plain(name)]
        shared = (t.name for t in self.targets.values() if t.truth == name and not t.reading)
        target = self.targets.get(name) or self.targets.get(next(shared, ""))
        if target and target.type not in ("class", "number"):
            place.fail(f"{name} is a target of type {target.type}. Name a column of single values.")
        if target and target.optional:
            place.fail(f"{name} is optional, so the labels may not have it. Name another column.")
        return name

    def conditions(self, place: Field) -> tuple[Condition, ...]:
        """The comparisons of a `where`."""
        found = []
        for condition in attempt(place, parse_conditions, place.text()) if place else ():
            column, constant = self.refer(condition.column, place), condition.constant
            if condition.is_bare and plain(constant) in self.named:
                place.fail(f"two columns cannot be compared. If {constant} is a value, quote it.")
            target = self.targets.get(column)
            is_ordered = condition.comparison not in ("==", "!=")
            is_number = bool(np.isfinite(to_number(constant)))
            if isinstance(target, ClassTarget) and not is_ordered:
                if (code := target.vocabulary.code(constant)) < 0:
                    place.fail(f"{column} has no such class.{near(constant, target.classes)}")
                constant = target.classes[code]
            elif not is_number and (is_ordered or target):
                place.fail(f"compare {column} with a number, not with '{printable(constant)}'.")
            elif isinstance(target, ClassTarget) and not has_numbered_classes(target):
                place.fail(f"the classes of {column} are not numbers. Compare with == or !=.")
            found.append(Condition(column, condition.comparison, constant))
        return tuple(found)


def has_numbered_classes(target: ClassTarget) -> bool:
    """Whether every class is a number, so that arithmetic makes sense."""
    return all(np.isfinite(to_number(name)) for name in target.classes)


def attempt(place: Field, parse: Callable[..., Any], *arguments: object) -> Any:
    """Call a parser, and give its ValueError a place."""
    try:
        return parse(*arguments)
    except ValueError as error:
        place.fail(str(error).removesuffix(".") + "." * (not str(error).endswith("?")))


@dataclass
class SettingValues:
    """The settings that the track has so far, and their values."""

    defaults: Mapping[str, Field]
    """From the declaration's `settings`."""
    stated: Mapping[str, list[Field]]
    """From `settings.yaml` and `competition.yaml`."""
    options: dict[str, Setting] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    def offer(self, options: Iterable[Setting]) -> None:
        """Give the track these settings."""
        for option in options:
            if (default := self.defaults.get(option.name)) is not None:
                option = replace(option, default=attempt(default, option.parse, default.value))
            places = self.stated.get(option.name, [])
            values = [attempt(place, option.parse, place.value) for place in places]
            if any(value != values[0] for value in values):
                places[0].fail(f"{places[-1].where} says otherwise. Fix: state it in one place.")
            self.options[option.name] = option
            self.values[option.name] = values[0] if values else option.default

    def classes(self, place: Field) -> list[str]:
        """A list of classes, in which `$name` stands for those of a setting."""
        names: list[str] = []
        for item in place.items():
            if not (name := item.text()).startswith("$"):
                names += [name]
                continue
            if name[1:] not in self.defaults:
                item.fail(f"`settings` has no {name[1:]}.{near(name[1:], self.defaults)}")
            about = f"The classes of {place.path[-2]}."
            self.offer([Setting(name[1:], None, about, class_names, signed=True)])
            names += self.values[name[1:]]
        return names

    def place_of(self, name: str) -> Field:
        """Where a setting gets its value."""
        return self.stated[name][0] if name in self.stated else self.defaults[name]
