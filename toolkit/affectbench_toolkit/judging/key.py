"""The organizer's private key: what each code on the judges' pages stands for."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from affectbench.errors import OrganizerError
from affectbench_toolkit.judging.scale import Scale

KEY_FILE = "private-key.json"


class Answer(BaseModel, frozen=True):
    """One text to rate. Teams that gave the same text share it."""

    code: str
    item: tuple[str, ...]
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
