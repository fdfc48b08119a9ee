"""A competition's pages and settings as flat values, so that site and bundle can be compared."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from affectbench.problems import printable
from affectbench_toolkit.bundle.schema import Competition
from affectbench_toolkit.codabench import site
from affectbench_toolkit.codabench.built_bundle import DATASETS, PHASE_SETTINGS, BuiltBundle
from affectbench_toolkit.codabench.site import LiveCompetition

PAGE, PAGE_ORDER, LOGO, COLUMN = "page", "order of the pages", "logo", "column"
COLUMN_DEFAULTS = {"title": None, "index": 0, "sorting": "desc", "hidden": False, "precision": 2}
_BOARD_DEFAULTS = {"title": None, "submission_rule": None, "primary_index": 0, "hidden": False}
# The API wants these in another form than the bundle has them, or not at all.
_NOT_PLAIN = {"version", "image", "terms", "queue", "pages", "tasks", "phases", "leaderboards"}
_DEFAULTS = {
    key: None if field.is_required() else field.default
    for key, field in Competition.model_fields.items()
    if key not in {*_NOT_PLAIN, "affectbench"}
}


class Field(NamedTuple):
    """One thing that can be edited on the site. `name` says which phase, page or column."""

    part: Literal["Phase", "Leaderboard", "Competition"]
    key: str
    name: str = ""

    def __str__(self) -> str:
        key, name = PHASE_SETTINGS.get(self.key, self.key), printable(self.name)
        if key in DATASETS:
            key = key.replace("_", " ")
        if self.part == "Phase":
            return f"{name}: {key}"
        return f"{self.part}: {key} '{name}'" if name else f"{self.part}: {key}"


Values = dict[Field, Any]


def of_bundle(bundle: BuiltBundle) -> Values:
    """What the site makes of a bundle, with its defaults for what the bundle leaves out."""
    content = bundle.content
    return _flat(
        {name: bundle.settings(name) for name in bundle.phases},
        bundle.board,
        _DEFAULTS | content.model_dump() | {"terms": bundle.text(content.terms)},
        [(page.title, bundle.text(page.file)) for page in content.pages],
        bundle.archive.read(content.image),
    )


def left_out(bundle: BuiltBundle) -> set[Field]:
    """The settings that a bundle does not mention."""
    return {
        Field("Phase", key, name)
        for name, phase in bundle.phases.items()
        for key, stated in PHASE_SETTINGS.items()
        if stated not in phase.model_fields_set
    } | {Field("Competition", key) for key in _DEFAULTS.keys() - bundle.content.model_fields_set}


def of_site(competition: LiveCompetition, logo: bytes | None) -> Values:
    """What the site holds."""
    pages = sorted(competition.pages, key=lambda page: page.index)
    return _flat(
        {phase.name: phase.model_dump() for phase in competition.phases},
        competition.leaderboards[0].model_dump(),
        _DEFAULTS | competition.model_dump(),
        [(page.title, page.content) for page in pages],
        logo,
    )


def _flat(
    phases: Mapping[str, Mapping[str, Any]],
    board: Mapping[str, Any],
    settings: Mapping[str, Any],
    pages: Iterable[tuple[str, str]],
    logo: bytes | None,
) -> Values:
    values: Values = {
        Field("Phase", key, name): phase.get(key)
        for name, phase in phases.items()
        for key in PHASE_SETTINGS
    }
    values |= {Field("Leaderboard", k): board.get(k, v) for k, v in _BOARD_DEFAULTS.items()}
    for column in board["columns"]:
        stated = {key: column.get(key, default) for key, default in COLUMN_DEFAULTS.items()}
        values[Field("Leaderboard", COLUMN, column["key"])] = stated
    values |= {Field("Competition", key): settings.get(key) for key in (*_DEFAULTS, "terms")}
    seen: Counter[str] = Counter()
    for title, text in ((title.strip(), text) for title, text in pages):
        seen[title] += 1
        name = title if seen[title] == 1 else f"{title} ({seen[title]})"
        values[Field("Competition", PAGE, name)] = {"text": _stored(text)}
    values[Field("Competition", PAGE_ORDER)] = [f.name for f in values if f.key == PAGE]
    values[Field("Competition", LOGO)] = logo and {"sha256": hashlib.sha256(logo).hexdigest()}
    return values


def _stored(value: Any) -> Any:
    """The site trims texts, and its editor saves other line ends."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    return value.replace("\r\n", "\n").strip() or None if isinstance(value, str) else value


def digest(value: Any) -> str:
    """Equal for values that the site stores alike."""
    return hashlib.sha256(json.dumps(_stored(value), sort_keys=True).encode()).hexdigest()[:16]


def line(field: Field, before: Any, after: Any) -> str:
    """One difference in words."""
    if field.key in (PAGE, COLUMN) and (before is None or after is None):
        return f"{field} {'added' if after else 'removed'}"
    old, new = _shown(before), _shown(after)
    return f"{field} {old} -> {new}" if old and new else f"{field} changed"


def _shown(value: Any) -> str | None:
    """A value for a line of the plan, if it is short enough."""
    if isinstance(value, datetime):
        return site.utc(value)
    if isinstance(value, dict | list):
        return None
    text = "none" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 and text.isprintable() else None
