"""The `targets` of a declaration."""

from dataclasses import replace

from affectbench.declarations.columns import Columns
from affectbench.declarations.settings import SettingValues
from affectbench.files.yaml_file import Field
from affectbench.reading.columns import plain
from affectbench.targets import TYPES, Reading, Target, TextTarget

_READ = {name: kind for name, kind in TYPES.items() if kind.keys_if_read}
_KEYS = {key for kind in TYPES.values() for key in (*kind.keys, *kind.keys_if_read)}
_EVERY_KEY = sorted({"type", "about", "from", "question", *_KEYS})


def declared_targets(place: Field, columns: Columns, settings: SettingValues) -> dict[str, Target]:
    """The targets, which `columns` gets too."""
    fields = place.entries()
    targets = {name: _target(name, field, settings) for name, field in fields.items()}
    for name, target in targets.items():
        for column in target.columns:
            columns.define(column.name, fields[name])
        if target.is_wide and plain(name) not in columns.named:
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
            has_numbers = any(other.is_continuous for other in read)
            targets[name] = replace(target, rows=rows, takes_numbers=has_numbers)
        if target.reading:
            fields[name].at("from").choice([t.name for t in targets.values() if t.is_text])
    return targets


def _target(name: str, field: Field, settings: SettingValues) -> Target:
    field.entries(_EVERY_KEY)
    is_read = bool(field.at("from"))
    kind = TYPES[field.at("type").choice(_READ if is_read else TYPES)]
    keys = ("from", "question", *kind.keys_if_read) if is_read else kind.keys
    field.entries(("type", "about", *keys))
    reading = None
    if is_read:
        source, question, after = (field.at(key) for key in ("from", "question", "after"))
        reading = Reading(source.text(), question.text(), after.text("") or None)
    return kind.declared(
        field,
        settings.classes,
        name=name,
        truth=field.at("truth").text(name),
        about=field.at("about").text(""),
        examples=tuple(item.text() for item in field.at("examples").items()),
        optional=field.at("optional").flag(),
        ignore=tuple(item.text("") for item in field.at("ignore").items()),
        reading=reading,
    )
