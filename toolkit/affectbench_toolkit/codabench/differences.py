"""Compare the values that a site holds with those that a bundle states, and word the result."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from affectbench.problems import printable
from affectbench_toolkit.codabench import site

TITLES = {
    "reference_data": "reference data",
    "scoring_program": "scoring program",
    "ingestion_program": "ingestion program",
    "input_data": "input data",
    "starting_kit": "starting kit",
    "public_data": "public data",
    "max_submissions_per_person": "max_submissions",
}
"""What the organizer knows a field of the API as."""


def changed_values(
    held: Mapping[str, Any], wanted: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The wanted values that the site does not hold, and a line for each."""

    def stored(value: Any) -> Any:
        return value.strip() or None if isinstance(value, str) else value

    values = {key: new for key, new in wanted.items() if stored(held.get(key)) != stored(new)}
    lines = []
    for key, new in values.items():
        before, after = _shown(held.get(key)), _shown(new)
        lines.append(TITLES.get(key, key) + (f" {before} -> {after}" if before and after else ""))
    return values, lines


def item_lines(
    noun: str, held: Mapping[str, Mapping[str, Any]], wanted: Mapping[str, Mapping[str, Any]]
) -> list[str]:
    """A line for each page or column that is added, removed, moved or changed."""
    fates = {name: "removed" for name in held if name not in wanted}
    for name, item in wanted.items():
        if name not in held:
            fates[name] = "added"
        elif changed := changed_values(held[name], item)[0]:
            fates[name] = "moved" if list(changed) == ["index"] else "changed"
    return [f"{noun} '{printable(name)}' {fate}" for name, fate in fates.items()]


def _shown(value: Any) -> str | None:
    """A value for a line of the plan, if it is short enough."""
    if isinstance(value, datetime):
        return site.utc(value)
    text = "none" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 and text.isprintable() else None
