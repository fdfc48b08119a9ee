"""Keep the pages of earlier releases' challenge folders working, and true."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, FileSystemLoader

from affectbench.track import Track
from affectbench_toolkit.folders import installed_challenge

# The CRC-32 in 0.1 and 0.2 of each page that says how the site treats an entry.
_RELEASED = {
    "pages/overview.md": (0xDB02C638, 0x7D0AC847),
    "pages/rules.md": (0x3F93D8A6, 0x96A72F4D),
    "pages/submitting.md": (0x92C994C5, 0x4751FA1B),
    "pages/faq.md": (0x978798EC, 0xADBE2095),
}


class PageLoader(FileSystemLoader):
    """Gives today's text for such a page, unless the organizer has edited it."""

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        """The text comes with plain line ends, whatever git or an editor made of them."""
        found = super().get_source(environment, template)
        is_released = zlib.crc32(found[0].encode()) in _RELEASED.get(template, ())
        if is_released and (today := installed_challenge()):
            return FileSystemLoader(today).get_source(environment, template)
        return found


class PageTrack:
    """A track. Three of its fields keep the meaning that they have always had in templates."""

    def __init__(self, track: Track) -> None:
        self._track = track
        # A page points out each signed setting that differs between phases.
        self.settings = [
            replace(s, signed=s.signed or s.name == "first_frame") for s in track.options
        ]
        self.files = track.files_for()
        self.datasets = {name: dataset.title for name, dataset in track.datasets.items()}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._track, name)


def module_of(track: Track) -> SimpleNamespace:
    """What released pages read from `module`, when each track was a Python module."""
    return SimpleNamespace(**_MODULES.get(track.name, lambda _: {})(track))


def _answer_class(track: Any) -> Callable[[str, str, object], str | None]:
    return lambda answer, target, classes: track.targets[target].read_answer(answer)[0]


_MODULES: dict[str, Callable[[Any], dict[str, Any]]] = {
    "megc-vqa": lambda track: {
        "MAX_ANSWER_LENGTH": track.targets["answer"].max_length,
        "QUESTIONS": {name: t.reading.question for name, t in track.targets.items() if t.reading},
        "answer_class": _answer_class(track),
    },
    "msp-conversation": lambda track: {
        "frames": {
            "STEP": track.time.step,
            "TOLERANCE": track.time.tolerance,
            "TAIL": track.time.tail,
        },
        "ATTRIBUTES": tuple(track.targets),
    },
    "emotiontalk-recognition": lambda track: {
        "FOUR": track.targets["emotion4"].scored_classes,
        "SEVEN": track.targets["emotion7"].classes,
    },
    "emotiontalk-caption": lambda track: {
        "DIMENSIONS": tuple(track.targets),
        "MAX_CAPTION_LENGTH": track.targets["overall"].max_length,
    },
    "msp-podcast-categorical": lambda track: {
        "CLASSES": {to: name for name, to in track.targets["EmoClass"].vocabulary.aliases.items()},
    },
    "msp-podcast-attributes": lambda track: {
        "LOW": int(track.targets["EmoAct"].low),
        "HIGH": int(track.targets["EmoAct"].high),
    },
}
