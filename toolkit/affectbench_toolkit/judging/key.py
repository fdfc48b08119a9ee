"""The organizer's private key: what each code on the judges' pages stands for."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from affectbench import atomic
from affectbench.errors import OrganizerError
from affectbench_toolkit.judging.sample import Item, ItemId
from affectbench_toolkit.judging.scale import Scale

KEY_FILE = "private-key.json"
# A spreadsheet takes no run of consonants for a number or a date.
_CONSONANTS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstv")


class Answer(BaseModel, frozen=True):
    """One text to rate. Teams that gave the same text share it."""

    code: str
    item: ItemId
    """The values of the track's id columns."""
    target: str
    text: str
    teams: tuple[str, ...]


class Key(BaseModel, frozen=True):
    """All that `rank` needs to turn the judges' files into the teams' ratings."""

    format: Literal[1] = 1
    track: str
    criterion: str
    scale: Scale = Field(min_length=2)
    seed: int
    judges: tuple[str, ...] = Field(min_length=1)
    answers: tuple[Answer, ...] = Field(min_length=1)


def coded_answers(items: Sequence[Item], scale: Scale, criterion: str) -> tuple[Answer, ...]:
    """Each distinct answer, with a code.

    The code is a hash of what the judge sees. So it tells nothing about the team, and a rating
    stays valid when the sample grows or a team is added, but not when the scale changes.
    """
    answers = []
    for item in items:
        teams = defaultdict(list)
        for team, text in sorted(item.answers.items()):
            teams[text].append(team)
        for text, names in teams.items():
            seen = json.dumps([item.id, item.target, text, scale, criterion])
            code = hashlib.sha256(seen.encode()).hexdigest()[:12].translate(_CONSONANTS)
            answers.append(
                Answer(code=code, item=item.id, target=item.target, text=text, teams=tuple(names))
            )
    return tuple(answers)


def read_key(folder: Path) -> Key:
    """The key in a folder that `judge` wrote."""
    path = folder / KEY_FILE
    if not path.is_file():
        raise OrganizerError(
            f"{folder} has no {KEY_FILE}. Put the judges' files into the folder that `judge` "
            "wrote, and give that folder."
        )
    try:
        return Key.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError:
        raise OrganizerError(
            f"{path} is damaged. Run `judge` again as before, with --overwrite: the same entries "
            "and options give the same key."
        ) from None


def check_nothing_is_lost(key: Key, folder: Path) -> None:
    """Refuse to replace a key if ratings made for it could no longer be read."""
    atomic.finish(folder)
    if not (folder / KEY_FILE).exists():
        return
    old = read_key(folder)
    lost_codes = {answer.code for answer in old.answers} - {answer.code for answer in key.answers}
    if lost_codes or set(old.judges) - set(key.judges):
        raise OrganizerError(
            f"{folder} holds the key to other pages, whose ratings could not be read with the new "
            "key. Name another folder, or give --overwrite if no judge has those pages."
        )
