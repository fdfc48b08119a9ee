"""The organizer's private key: what each code on the judges' pages stands for."""

import hashlib
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from affectbench.errors import OrganizerError
from affectbench.files import atomic
from affectbench_toolkit.results.judging.sample import Facts, Item, ItemId
from affectbench_toolkit.results.judging.scale import Scale

KEY_FILE = "private-key.json"
# A spreadsheet takes no run of consonants for a number or a date.
_CONSONANTS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstv")
_PAGE_DATA = re.compile(rb'<script id="data" type="application/json">([^<]*)</script>')


class Answer(BaseModel, frozen=True):
    """One text to rate. Teams that gave the same text share it."""

    code: str
    item: ItemId
    """The values of the track's id columns."""
    target: str
    text: str
    teams: tuple[str, ...]
    facts: str | None = None
    """The `fingerprint` of the question and references that it is shown with."""

    @property
    def identity(self) -> tuple[ItemId, str, str]:
        """What stays the same when its reference is corrected."""
        return self.item, self.target, self.text


class Key(BaseModel, frozen=True):
    """All that `rank` needs to turn the judges' files into the teams' ratings."""

    format: Literal[1, 2] = 2
    """Format 1 has no `folder`, and its answers have no `facts`."""
    folder: str | None = None
    """A random name that tells this folder's pages and CSV files from those of any other."""
    track: str
    criterion: str
    scale: Scale = Field(min_length=2)
    seed: int
    judges: tuple[str, ...] = Field(min_length=1)
    answers: tuple[Answer, ...] = Field(min_length=1)
    earlier: tuple[Answer, ...] = ()
    """Answers that only earlier pages of this folder had. Their ratings do not count."""
    unchecked: bool = False
    """Some ratings may come from pages whose references are not known."""


def fingerprint(facts: Facts) -> str:
    """A hash that ignores the order of the references, and spacing."""
    return _code(sorted(" ".join(text.split()) for texts in facts.values() for text in texts))


def page_files(folder: Path) -> list[Path]:
    """The judges' pages in a folder."""
    return sorted(p for p in folder.glob("*.html") if re.fullmatch(r"judge-\d+", p.stem))


def make_key(
    folder: Path,
    items: Sequence[Item],
    *,
    track: str,
    criterion: str,
    scale: Scale,
    seed: int,
    judges: int,
    overwrite: bool,
) -> Key:
    """The key for new pages in `folder`. It still knows every code that the folder has had."""
    atomic.finish(folder)
    try:
        old = read_key(folder)
    except OrganizerError:
        if (folder / KEY_FILE).exists() and not overwrite:
            raise
        old = None
    before = {answer.code: answer for answer in (*old.earlier, *old.answers)} if old else {}
    name, shown = (old.folder, {c: a.facts for c, a in before.items()}) if old else _pages(folder)
    answers = tuple(_coded(items, scale, criterion, shown))
    codes = {answer.code for answer in answers}
    key = Key(
        folder=name or _code(secrets.token_hex()),
        track=track,
        criterion=criterion,
        scale=scale,
        seed=seed,
        judges=tuple(f"judge-{number}" for number in range(1, judges + 1)),
        answers=answers,
        earlier=tuple(answer for code, answer in before.items() if code not in codes),
        unchecked=bool(old and old.unchecked and codes & set(before)),
    )
    if old and not overwrite and (loss := _loss(old, key)):
        raise OrganizerError(
            f"{folder} holds pages with {loss}, so ratings made on them would stop counting. "
            "Name another folder, or give --overwrite."
        )
    return key


def read_key(folder: Path) -> Key:
    """The key in a folder that `judge` wrote."""
    path = folder / KEY_FILE
    if not path.is_file():
        raise OrganizerError(
            f"{folder} has no {KEY_FILE}. Put the judges' files into the folder that `judge` "
            "wrote, and give that folder."
        )
    try:
        key = Key.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError:
        raise OrganizerError(
            f"{path} is damaged. Run `judge` again as before, with --overwrite: the same entries "
            "and options give the same key."
        ) from None
    if key.format == 1:
        # The pages beside it still tell what the judges saw.
        shown = _pages(folder)[1]
        answers = tuple(a.model_copy(update={"facts": shown.get(a.code)}) for a in key.answers)
        unchecked = any(answer.facts is None for answer in answers)
        return key.model_copy(update={"answers": answers, "unchecked": unchecked})
    return key


def _code(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12].translate(_CONSONANTS)


def _coded(
    items: Sequence[Item], scale: Scale, criterion: str, shown: Mapping[str, str | None]
) -> Iterator[Answer]:
    """Each distinct answer. `shown` has the facts of each code that was handed out.

    The code is a hash of what the judge sees. So it tells nothing about the team, and a rating
    stays valid when the sample grows or a team is added, but not when a reference changes.
    """
    for item in items:
        facts, teams = fingerprint(item.facts), defaultdict(list)
        for team, text in sorted(item.answers.items()):
            teams[text].append(team)
        for text, names in teams.items():
            seen = [item.id, item.target, text, scale, criterion]
            # A code of format 1 leaves the facts out. It stays while they are the same.
            if shown.get(code := _code(seen), "") not in (facts, None):
                code = _code([*seen, facts])
            yield Answer(
                code=code,
                item=item.id,
                target=item.target,
                text=text,
                teams=tuple(names),
                facts=facts,
            )


def _pages(folder: Path) -> tuple[str | None, Mapping[str, str | None]]:
    """The folder's name and each code's facts, from the first of its pages that is whole."""
    for path in page_files(folder):
        if found := _PAGE_DATA.search(path.read_bytes()):
            with suppress(ValueError):
                data: dict[str, Any] = json.loads(found[1])
                return data.get("folder"), {
                    answer["code"]: fingerprint(dict(item["facts"]))
                    for item in data["items"]
                    for answer in item["answers"]
                }
    return None, {}


def _loss(old: Key, new: Key) -> str | None:
    """What the old pages have and the new ones lack. A corrected reference is no such thing."""
    losses = {
        "another track": old.track != new.track,
        "another scale": old.scale != new.scale,
        "another criterion": old.criterion != new.criterion,
        "more judges": set(old.judges) - set(new.judges),
        "other answers": {a.identity for a in old.answers} - {a.identity for a in new.answers},
    }
    return next((loss for loss, found in losses.items() if found), None)
