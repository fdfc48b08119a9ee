"""Settings: what an organizer changes of a track without declaring a new one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from affectbench.reading.table import fold

FORMAT = 1
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    """A key of `settings.yaml`. `parse` raises a ValueError that says what is expected."""

    name: str
    default: Any
    about: str
    parse: Callable[[Any], Any]
    signed: bool = False
    """Whether the signature shows it, because it changes scores."""
    public: bool = True
    """Whether a kit holds it."""


def one_of(*allowed: object) -> Callable[[Any], Any]:
    """A `Setting.parse` for a fixed list of values."""

    def parse(value: Any) -> Any:
        if not any(type(value) is type(option) and value == option for option in allowed):
            names = ("null" if option is None else str(option).lower() for option in allowed)
            raise ValueError(f"use one of {', '.join(names)}")
        return value

    return parse


def class_names(value: Any) -> list[str]:
    """A `Setting.parse` for a list of classes."""
    if not isinstance(value, list) or not all(isinstance(v, str) and v.strip() for v in value):
        raise ValueError("write a list of class names, such as [negative, positive]")
    names = [fold(name.strip()) for name in value]
    if not names or len(set(names)) < len(names):
        raise ValueError("name at least one class, and each once")
    return names


def parse_format(value: Any) -> int:
    """The version of a stored format."""
    if value != FORMAT or isinstance(value, bool):
        raise ValueError(f"this release reads format {FORMAT}; a later one needs a later release")
    return FORMAT


def _key(value: Any) -> str | None:
    if not isinstance(value, str | None):
        raise ValueError("write the key of a score")
    return value


def _frame_rate(value: Any) -> Any:
    rates = value.values() if isinstance(value, dict) else [] if value is None else [value]
    if not all(type(rate) in (int, float) and 0 < rate < 1e6 for rate in rates):
        raise ValueError("write frames a second, such as 30 or {cas: 30, samm: 200}")
    return {fold(str(k)): v for k, v in value.items()} if isinstance(value, dict) else value


_FLAG = one_of(True, False)
COMMON = (
    Setting("format", FORMAT, "The version of the folder's format.", parse_format),
    Setting("demo", False, "Marks synthetic labels; reports then say DEMO.", _FLAG),
    Setting("headline", None, "The score that ranks, in place of the first.", _key, public=False),
    Setting("show_constant", True, "Reports show a constant's score.", _FLAG, public=False),
    Setting("frame_rate", None, "The videos' frames a second, or each dataset's.", _frame_rate),
)
STRICT, PUBLISHED = "strict", "strs-2024"
OF_INTERVALS = (
    Setting(
        "protocol",
        STRICT,
        "`strict` matches one to one; `strs-2024` reproduces the published STRS script.",
        one_of(STRICT, PUBLISHED),
        signed=True,
    ),
    Setting(
        "first_frame",
        None,
        "Whether a video's first frame is 0 or 1 in the labels. The pages state it.",
        one_of(0, 1, None),
    ),
)
