"""Read an earlier `ranking.csv`, and find what has moved since."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.declarations import BUILT_IN
from affectbench.errors import raise_problems
from affectbench.files import atomic
from affectbench.problems import Findings
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.reading.table import Table, fold
from affectbench.stats.comparison import Tables
from affectbench.stats.estimates import NOISE
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.entries import Entry, team_name
from affectbench_toolkit.showing.cells import as_cell
from affectbench_toolkit.showing.sentences import tidy

RANKING = "ranking.csv"
_COLUMNS = (*map(Column, ("track", "team", "rank", "score")), Column("by", optional=True))
_MOST_ROWS = 100_000


@dataclass(frozen=True)
class Place:
    """A rank and its score."""

    rank: int
    score: float


Ranking = dict[str, dict[str, Place]]
"""Places by the key of the score that ranks, and by team."""


def read_ranking(
    path: Path, entries: Sequence[Entry], scores: Tables, headlines: Mapping[str, str]
) -> Ranking:
    """The places in a `ranking.csv` or its folder, for the tables that `scores` give today.

    A file without the column `by` was ranked by the keys in `headlines`. Today's `entries` help to
    restore names that a spreadsheet mangled.
    """
    path = path / RANKING if path.is_dir() else path
    atomic.check_finished(path)
    teams = {entry.team for entry in entries}
    # A ranking that was made without `collect`'s index knows a team by its file's name.
    renamed = {old: e.team for e in entries if (old := team_name(e.path)) not in teams}
    findings = Findings()
    table = read_delimited(Source.at(path), _COLUMNS, findings, _MOST_ROWS)
    rows = pd.DataFrame() if table is None else _rows(table, teams, scores, headlines)
    raise_problems(findings, "the earlier ranking")
    ranking: Ranking = {}
    for key, team, rank, value in rows.itertuples(index=False):
        ranking.setdefault(key, {})[renamed.get(team, team)] = Place(int(rank), float(value))
    return ranking


def _rows(
    table: Table, teams: Iterable[str], scores: Tables, headlines: Mapping[str, str]
) -> pd.DataFrame:
    # A baseline has no rank, and so cannot move.
    table = table.take(table.text("rank") != "")
    if not len(table):
        table.findings.add("The file has no rows", "Give a ranking.csv.", file=table.file)
    names = {fold(name): name for name in scores}
    rows = pd.DataFrame({"track": table.map("track", lambda text: names.get(fold(text), ""))})
    rows["team"] = from_cells(table.names("team"), teams)
    rows["rank"] = table.whole_numbers("rank", 1, _MOST_ROWS)
    rows["score"] = values = table.numbers("score")
    if (rows["track"] == "").all():
        fix = f"Give an earlier ranking of {' or '.join(scores)}."
        table.flag(
            ~np.isin(table.text("track"), list(BUILT_IN)), "A track is unknown", fix, "track"
        )
    rows["key"] = ""
    for name, ranking in scores.items():
        own = (rows["track"] == name).to_numpy()
        keys = table.map("by", fold) if "by" in table else fold(headlines.get(name, name))
        for score in ranking:
            rows.loc[at := own & (keys == fold(score.key)), "key"] = score.key
            outside = at & ((values < score.low) | (values > score.high))
            fix = f"Keep it from {score.low:g} to {score.high:g}, as `rank` wrote it."
            table.flag(outside, "A score is out of range", fix, "score")
        if (rows["key"][own] == "").all():
            fix = "Give both runs the same --by, or leave out --previous."
            table.flag(own, f"It ranks {name} by another score than {ranking[0].key}", fix)
    today = (rows["key"] != "").to_numpy()
    twice = today & rows.duplicated(["key", "team"]).to_numpy()
    table.flag(twice, "A team appears twice in one track", "Keep one row.", "team")
    return rows.loc[today, ["key", "team", "rank", "score"]]


def from_cells(cells: Iterable[str], teams: Iterable[str]) -> list[str]:
    """The teams that cells name, whether or not a spreadsheet saved them in between."""
    ours = {as_cell(team): team for team in teams}
    # Some spreadsheets drop the apostrophe, and Excel takes UTF-8 for the system's code page.
    known = {team: team for team in ours.values()} | ours
    for page in ("cp1252", "gb18030"):
        known = {tidy(c.encode().decode(page, "replace")): t for c, t in ours.items()} | known
    names = [known.get(cell, cell.removeprefix("'")) for cell in map(tidy, cells)]
    # A name retyped in other letter case is the same team, unless that could be someone else.
    today = set(ours.values())
    alike = Counter(map(fold, [*today, *set(names)]))
    retyped = {fold(team): team for team in today - set(names) if alike[fold(team)] == 2}
    return [retyped.get(fold(name), name) for name in names]


@dataclass(frozen=True)
class Move:
    """A team whose place has changed. It has none on a side where it is not ranked."""

    team: str
    before: Place | None
    now: Place | None

    @property
    def change(self) -> str:
        """The change of score, with enough digits to show."""
        if not (self.before and self.now):
            return ""
        gap = self.now.score - self.before.score
        return f"{gap:+.4f}" if abs(gap) >= 5e-5 else f"{gap:+.1e}" if abs(gap) > NOISE else "0"

    def exceeds(self, rounding: float) -> bool:
        """Whether more has changed than the rounding of the score."""
        old, new = self.before, self.now
        return not (old and new) or old.rank != new.rank or abs(old.score - new.score) > rounding

    def __str__(self) -> str:
        if self.before and self.now:
            ranks = f"from rank {self.before.rank} to {self.now.rank}"
            ranks = ranks if self.before.rank != self.now.rank else f"still rank {self.now.rank}"
            return f"{ranks}, score {self.before.score:.4f} to {self.now.score:.4f} ({self.change})"
        if self.before:
            return f"no longer ranked, was rank {self.before.rank}"
        return f"new at rank {self.now and self.now.rank}"


def find_moves(earlier: Ranking, boards: Iterable[Board], tables: Tables) -> dict[str, list[Move]]:
    """What moved in each of `tables` that either ranking has."""
    today = {
        b.score.key: {row.name: Place(row.rank, row.score) for row in b.standings if row.rank}
        for b in boards
    }
    scores = np.array([place.score for places in earlier.values() for place in places.values()])
    # A spreadsheet saves only the decimals that it shows, and that is no movement.
    decimals = next((n for n in range(4, 10) if (scores.round(n) == scores).all()), 10)
    found = {}
    for track, key in ((name, score.key) for name, own in tables.items() for score in own):
        before, now = earlier.get(key, {}), today.get(key, {})
        name = f"{track}, by {key}" if tables[track][1:] else track
        if before or now:
            every = (Move(team, before.get(team), now.get(team)) for team in now | before)
            found[name] = [move for move in every if move.exceeds(0.501 * 10.0**-decimals)]
    return found
