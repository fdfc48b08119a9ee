"""Read an earlier `ranking.csv`, and find what has moved since."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.problems import Findings, describe
from affectbench.reading.columns import Column
from affectbench.reading.delimited import read_delimited
from affectbench.reading.sources import Source
from affectbench.statistics import NOISE
from affectbench.tracks import all_tracks
from affectbench_toolkit.ranking.boards import Board
from affectbench_toolkit.ranking.teams import from_cells

_COLUMNS = tuple(Column(name, "") for name in ("track", "team", "rank", "score"))
_MOST_ROWS = 100_000


@dataclass(frozen=True)
class Place:
    """A rank and its score."""

    rank: int
    score: float


Ranking = dict[str, dict[str, Place]]
"""Places by track and team."""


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

    def __str__(self) -> str:
        if self.before and self.now:
            ranks = f"from rank {self.before.rank} to {self.now.rank}"
            ranks = ranks if self.before.rank != self.now.rank else f"still rank {self.now.rank}"
            return f"{ranks}, score {self.before.score:.4f} to {self.now.score:.4f} ({self.change})"
        if self.before:
            return f"no longer ranked, was rank {self.before.rank}"
        return f"new at rank {self.now and self.now.rank}"


def read_ranking(path: Path, teams: Iterable[str]) -> Ranking:
    """The places in a `ranking.csv`. Today's `teams` help to restore names that were mangled."""
    findings, tracks = Findings(), {name: name for name in all_tracks()}
    table = read_delimited(Source.at(path), _COLUMNS, findings, _MOST_ROWS)
    rows = pd.DataFrame()
    if table is not None:
        rows["track"] = table.choices("track", tracks)
        rows["team"] = from_cells(table.names("team"), teams)
        rows["rank"] = table.whole_numbers("rank", 1, _MOST_ROWS)
        rows["score"] = table.numbers("score")
        twice = rows.duplicated(["track", "team"]).to_numpy()
        table.flag(twice, "A team appears twice in one track", "Keep one row.", "team")
        if not len(table):
            findings.add("The file has no rows", "Give a ranking.csv.", file=path.name)
        for track in all_tracks().values():
            low, high, score = track.headline.low, track.headline.high, rows["score"].to_numpy()
            outside = (rows["track"] == track.name).to_numpy() & ((score < low) | (score > high))
            fix = f"Keep it from {low:g} to {high:g}, as `rank` wrote it."
            table.flag(outside, "A score is out of range", fix, "score")
    if findings.problems:
        raise OrganizerError(f"the earlier ranking cannot be used.\n{describe(findings.problems)}")
    ranking: Ranking = {}
    for name, team, rank, value in rows.itertuples(index=False):
        ranking.setdefault(name, {})[team] = Place(int(rank), float(value))
    return ranking


def moves(
    earlier: Ranking, boards: Iterable[Board], tracks: Iterable[str]
) -> dict[str, list[Move]]:
    """What moved in each of `tracks` that either ranking has."""
    today = {b.track.name: {s.team: Place(s.rank, s.score) for s in b.standings} for b in boards}
    scores = np.array([place.score for places in earlier.values() for place in places.values()])
    # A spreadsheet saves only the decimals that it shows, and that is no movement.
    decimals = next((n for n in range(4, 10) if (scores.round(n) == scores).all()), 10)
    found = {}
    for track in tracks:
        before, now = earlier.get(track, {}), today.get(track, {})
        if before or now:
            every = (Move(team, before.get(team), now.get(team)) for team in now | before)
            found[track] = [move for move in every if _moved(move, 0.501 * 10.0**-decimals)]
    return found


def _moved(move: Move, rounding: float) -> bool:
    if not (move.before and move.now):
        return True
    return move.before.rank != move.now.rank or abs(move.before.score - move.now.score) > rounding
