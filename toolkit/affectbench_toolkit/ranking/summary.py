"""What `rank` prints."""

from collections.abc import Iterator, Mapping, Sequence

from affectbench_toolkit.ranking.boards import Board
from affectbench_toolkit.ranking.earlier import Move


def lines(boards: Sequence[Board], moves: Mapping[str, Sequence[Move]] | None) -> Iterator[str]:
    """Each track's standings, then what moved."""
    if any(board.demo for board in boards):
        yield "DEMO: synthetic labels, so these are not real results."
    for board in boards:
        yield f"\n{board.track.name}, by {board.track.headline.key}"
        width = board.decimals + 3
        # The team comes last, because its letters may have any width.
        yield f"rank {'score':>{width}}  {'95% interval':>18}  {'plausible':>9}  team"
        for row in board.standings:
            span = "{:z.4f} to {:z.4f}".format(*row.interval) if row.interval else "none"
            ranks = " to ".join(map(str, dict.fromkeys([row.rank_low, row.rank_high])))
            score = f"{row.score:z{width}.{board.decimals}f}"
            yield f"{row.rank:>4} {score}  {span:>18}  {ranks:>9}  {row.team}"
    if moves is not None:
        yield "\nSince the earlier ranking:"
        for track, moved in moves.items():
            yield f"{track}:{'' if moved else ' nothing moved.'}"
            yield from (f"  {move.team}: {move}" for move in moved)
