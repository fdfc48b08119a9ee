"""The columns of `labels.csv` that a declaration names."""

from dataclasses import dataclass, field

import numpy as np

from affectbench.expressions import Condition, parse_conditions
from affectbench.files.yaml_file import Field, near
from affectbench.problems import printable
from affectbench.reading.columns import plain
from affectbench.reading.table import to_number
from affectbench.targets import ClassTarget, Target
from affectbench.track import SCORED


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
        if target and not target.is_single:
            place.fail(f"{name} is a target of type {target.type}. Name a column of single values.")
        if target and target.optional:
            place.fail(f"{name} is optional, so the labels may not have it. Name another column.")
        return name

    def conditions(self, place: Field) -> tuple[Condition, ...]:
        """The comparisons of a `where`."""
        found = []
        for condition in place.attempt(parse_conditions, place.text()) if place else ():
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
            elif isinstance(target, ClassTarget) and not target.is_numbered:
                place.fail(f"the classes of {column} are not numbers. Compare with == or !=.")
            found.append(Condition(column, condition.comparison, constant))
        return tuple(found)
