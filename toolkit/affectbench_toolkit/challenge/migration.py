"""Read a challenge folder of release 0.1 or 0.2, into which `init` copied all of our files.

Nothing on disk changes. A copy that was never edited is known by its checksum, and passed over.
"""

import hashlib
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from affectbench.declarations import BUILT_IN
from affectbench.files.yaml_file import read_yaml
from affectbench_toolkit.challenge import BASELINES, KIT, PROGRAMS

# A folder that is made today may have a few such files too: pages that have not changed since.
_FEWEST_OUTDATED = 4
_MOVED = {
    f"pages/shared/{corpus}.md": f"pages/corpora/{corpus}.md"
    for corpus in ("emotiontalk", "megc", "msp-podcast")
}
_OPTIONAL = (f"{KIT}/walkthrough.ipynb", "pages/style.css", *(f"pages/{t}.md" for t in BUILT_IN))
# In 0.1 each track was a Python module, and its page read constants from that.
_CONSTANTS = {
    "(?:ATTRIBUTES|DIMENSIONS)": "(track.targets | list)",
    "CLASSES": "dict(track.targets.EmoClass.vocabulary.aliases.items() | map('reverse'))",
    "FOUR": "track.targets.emotion4.scored_classes",
    "SEVEN": "track.targets.emotion7.classes",
    "LOW": "(track.targets.EmoAct.low | int)",
    "HIGH": "(track.targets.EmoAct.high | int)",
    "MAX_ANSWER_LENGTH": "track.targets.answer.max_length",
    "MAX_CAPTION_LENGTH": "track.targets.overall.max_length",
    r"QUESTIONS\.(\w+)": r"track.targets.\1.reading.question",
    r"answer_class\((\w+), (\S+), \w+\)": r"track.targets[\2].read_answer(\1)[0]",
    "frames": "dict(STEP=track.time.step, TOLERANCE=track.time.tolerance, TAIL=track.time.tail)",
}


def page_source(text: str) -> str:
    """A template's text, with today's names."""
    for constant, expression in _CONSTANTS.items():
        text = re.sub(rf"(?<![\w.])module\.{constant}(?!\w)", expression, text)
    if "{% macro score_table(" in text and "{% macro task(" not in text:
        text += "{% macro task(track) %}{{ track.title | text }}{% endmacro %}"
    signed = 'in track.options if (setting.signed or setting.name == "first_frame")'
    text = text.replace("in track.settings if setting.signed", signed)
    return text.replace(" in track.settings ", " in track.options ")


@cache
def _releases() -> list[dict[str, str]]:
    return list(read_yaml(Path(__file__).with_name("released.yaml")).value.values())


def _checksum(path: Path | None) -> str | None:
    if not (path and path.is_file()):
        return None
    # git on Windows changes line ends.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


class Migration:
    """How a folder is read, given today's default files."""

    def __init__(self, folder: Path, defaults: Mapping[str, Path]) -> None:
        self.instead: dict[str, Path | None] = {}
        """For these names, the file to take in place of the folder's, or None to take none."""
        self.deleted: list[str] = []
        """What the organizer has removed, and a bundle can do without."""
        self.notes: list[str] = []
        self.faults: list[str] = []
        self._folder, self._defaults = folder, defaults
        names = {name for release in _releases() for name in release}
        self._found = {name: found for name in sorted(names) if (found := _checksum(folder / name))}
        self.unedited = {name for release in _releases() for name in self._copies_from(release)}
        self.instead |= {name: defaults.get(name) for name in self.unedited}
        self._follow_moves()
        if sum(self._found[n] != self._today(n) for n in self.unedited) >= _FEWEST_OUTDATED:
            release = max(_releases(), key=lambda release: len(self._copies_from(release)))
            self.deleted = [n for n in _OPTIONAL if n in release and n not in self._found]
            self.deleted += [] if (folder / BASELINES).exists() else [BASELINES]
            for part in (*PROGRAMS, BASELINES):
                self._check_edited_code(part, release)

    def _copies_from(self, release: Mapping[str, str]) -> list[str]:
        return [name for name, checksum in self._found.items() if checksum == release.get(name)]

    def _today(self, name: str) -> str | None:
        return _checksum(self._defaults.get(name))

    def _follow_moves(self) -> None:
        """Edited pages use the old name and ours the new one, so both lead to the same file."""
        for old, new in _MOVED.items():
            if old in self._found and new not in self._found:
                path = self._defaults[new] if old in self.unedited else self._folder / old
                self.instead |= {old: path, new: path}

    def _check_edited_code(self, part: str, release: Mapping[str, str]) -> None:
        """An edit fits today's other files only if we have not changed the edited one since."""
        names = [name for name in release if name.startswith(f"{part}/") and name in self._found]
        if self.unedited.isdisjoint(names):
            return
        for name in (name for name in names if name.endswith(".py") and name not in self.unedited):
            if self._today(name) in (release[name], self._found[name]):
                continue
            problem = f"you edited {name} of an earlier release, and it does not fit this one"
            fix = (
                f"move {part}/ out of the challenge folder, copy today's file in with "
                "`affectbench customize`, and repeat your change there"
            )
            if part in PROGRAMS:
                # Scores may rest on the edit.
                self.faults.append(f"{problem}. Fix: {fix}.")
                continue
            self.instead |= {name: self._defaults.get(name), f"{name}.txt": self._folder / name}
            self.notes.append(
                f"{problem}. The kit has today's baselines, and your file beside them as "
                f"{Path(name).name}.txt. To make it count, {fix}."
            )
