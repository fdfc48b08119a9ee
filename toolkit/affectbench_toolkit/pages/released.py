"""Names that the first release gave to templates, for the pages of its challenge folders."""

from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from affectbench.track import Track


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
