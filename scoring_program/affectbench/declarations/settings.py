"""The settings that a declaration offers, with the values that are stated for them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from affectbench.files.yaml_file import Field, near
from affectbench.settings import Setting, class_names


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
                option = replace(option, default=default.attempt(option.parse, default.value))
            places = self.stated.get(option.name, [])
            values = [place.attempt(option.parse, place.value) for place in places]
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
