"""Read the CSV files that the judges send back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from affectbench.errors import OrganizerError, raise_problems
from affectbench.files import atomic
from affectbench.problems import Findings
from affectbench.reading import TABLE_SUFFIXES, is_junk
from affectbench.reading.columns import Column, plain
from affectbench.reading.formats import read_table
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, fold, to_number
from affectbench.reference import Reference
from affectbench_toolkit.results.judging.key import KEY_FILE, Key, fingerprint, read_key
from affectbench_toolkit.results.judging.sample import ItemId, facts_of, name_items, scored_items
from affectbench_toolkit.terminal import warn

_COLUMNS = (*map(Column, ("judge", "code", "rating")), Column("folder", optional=True))
_UNREADABLE = (".xls", ".ods", ".numbers", ".zip")


@dataclass(frozen=True)
class Returned:
    """The key and the ratings in a folder."""

    folder: Path
    files: list[Path]
    key: Key
    ratings: np.ndarray
    """A row for each of the key's answers and a column for each judge; NaN where not rated."""
    warnings: list[str]
    """For the results, which may be published. So they name no item."""


def read_returned(folder: Path, tracks: Mapping[str, Reference]) -> Returned:
    """Read every table under the folder that `judge` wrote for one of `tracks`."""
    atomic.check_finished(folder)
    key = read_key(folder)
    if key.track not in tracks:
        raise OrganizerError(
            f"the ratings in {folder} are of {key.track}, which is not ranked here."
        )
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (*TABLE_SUFFIXES, *_UNREADABLE)
        and path.name != KEY_FILE
        and not is_junk(path.relative_to(folder).as_posix())
    ]
    ratings, outdated = _still_valid(_merged(folder, files, key), key, tracks[key.track])
    warnings = []
    if outdated:
        what = "the reference, question, answer, scale or sample has changed since"
        cause = (
            f"for {name_items(outdated)}, {what} they were rated. Run `judge` again into {folder}, "
            "and send the judges their new pages: they rate only what has changed."
        )
        if np.isnan(ratings).all():
            raise OrganizerError(f"no rating counts: {cause}")
        warn(f"Ratings are left out: {cause}")
        warnings.append(f"{len(outdated):,} ratings are left out, because {what}.")
    if key.unchecked:
        warnings.append(
            "It is not known whether the judges saw these references: their pages were not beside "
            "the key. If a reference has changed, have the answers judged again in a new folder."
        )
    return Returned(folder, files, key, ratings, warnings)


def _still_valid(
    ratings: np.ndarray, key: Key, reference: Reference
) -> tuple[np.ndarray, list[ItemId]]:
    """The ratings of the key's answers that still hold, and the item of each other rating.

    A rating that its judge has made again, or of a withdrawn item, is not missed.
    """
    positions, valid = scored_items(reference), ratings[: len(key.answers)].copy()
    for at, answer in enumerate(key.answers):
        if answer.facts and answer.item in positions:
            facts = facts_of(reference, positions[answer.item], answer.target)
            if answer.facts != fingerprint(facts):
                valid[at] = np.nan
    counts = {a.identity: np.isfinite(row) for a, row in zip(key.answers, valid, strict=True)}
    outdated = []
    for answer, row in zip((*key.answers, *key.earlier), ratings, strict=True):
        if answer.item in positions:
            missed = np.isfinite(row) & ~counts.get(answer.identity, np.False_)
            outdated += [answer.item] * int(missed.sum())
    return valid, outdated


def _merged(folder: Path, paths: Sequence[Path], key: Key) -> np.ndarray:
    """A judge may send several files, such as a partial one and the full one, if they agree."""
    findings = Findings()
    ratings = np.full((len(key.answers) + len(key.earlier), len(key.judges)), np.nan)
    origins: dict[tuple[int, int], str] = {}
    for path in paths:
        source = Source.at(path, path.relative_to(folder).as_posix())
        if path.suffix.lower() in _UNREADABLE:
            fix = "If it holds ratings, save or unpack them as CSV. Then move it out of the folder."
            findings.add("A file is in a format that is not read", fix, file=source.name)
        elif (table := read_table(source, _COLUMNS, findings)) is not None:
            for line, cell, rating in _rated(table, key):
                if cell not in origins:
                    ratings[cell], origins[cell] = rating, f"{source.name}, line {line}"
                elif ratings[cell] != rating:
                    kind = "A judge rated one answer in two ways"
                    fix = f"It differs from {origins[cell]}. Keep only the judge's latest file."
                    findings.add(kind, fix, file=source.name, line=line)
    raise_problems(findings, "the ratings")
    if not origins:
        raise OrganizerError(
            f"{folder} holds no ratings yet. Put the CSV files that the judges saved into it."
        )
    return ratings


def _rated(table: Table, key: Key) -> list[tuple[int, tuple[int, int], float]]:
    """The line, the answer and judge, and the rating of each sound row that has a rating."""
    table = table.take(table.text("rating") != "")
    if "folder" in table:
        own = table.map("folder", lambda text: fold(text) in ("", key.folder), bool)
        fix = "Move it to that folder. If that folder is lost, delete the file's column `folder`."
        table.flag(~own, "A rating comes from the pages of another judging folder", fix, "folder")
        table = table.take(own)
    codes = {answer.code: at for at, answer in enumerate((*key.answers, *key.earlier))}
    answers = table.map("code", lambda text: codes.get(fold(text), -1), int)
    fix = f"The file belongs to other pages than this {KEY_FILE}, or its codes were edited."
    table.flag(answers < 0, "An answer's code is unknown", fix, "code")

    names = {plain(judge): at for at, judge in enumerate(key.judges)}
    judges = table.map("judge", lambda text: names.get(plain(text), -1), int)
    table.flag(judges < 0, "A judge is unknown", f"Use one of: {', '.join(key.judges)}.", "judge")

    labels = {fold(label): point for point, label in key.scale.items()}
    values = table.map("rating", lambda text: labels.get(fold(text), to_number(text)), float)
    on_scale = np.isin(values, list(key.scale))
    fix = f"Write a whole number from {min(key.scale)} to {max(key.scale)}, or leave it empty."
    table.flag(~on_scale, "A rating is not on the scale", fix, "rating")
    sound = np.flatnonzero(on_scale & (answers >= 0) & (judges >= 0))
    return [(int(table.lines[at]), (answers[at], judges[at]), values[at]) for at in sound]
