"""What has moved since an earlier ranking."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from affectbench.estimates import NOISE
from affectbench_toolkit.ranking.boards import Board
from affectbench_toolkit.ranking.earlier import Place, Ranking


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


def find_moves(
    earlier: Ranking, boards: Iterable[Board], tracks: Iterable[str]
) -> dict[str, list[Move]]:
    """What moved in each of `tracks` that either ranking has."""
    today = {
        board.track: {row.name: Place(row.rank, row.score) for row in board.standings if row.rank}
        for board in boards
    }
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
