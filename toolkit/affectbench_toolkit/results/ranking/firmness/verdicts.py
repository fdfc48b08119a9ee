"""Say in plain words whether each table's winner is clear, and whether it stays the winner."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from affectbench.api.scoring import ScoredTrack
from affectbench.reference import Reference
from affectbench.stats.comparison import LEVEL
from affectbench.stats.estimates import NOISE
from affectbench.stats.statistics import (
    MOST_GROUPS,
    MOST_RECOMPUTED_JACKKNIFE,
    Replicates,
    Statistics,
)
from affectbench.track import OVERALL
from affectbench_toolkit.results.ranking.boards import Board
from affectbench_toolkit.results.ranking.scoring import Outcome
from affectbench_toolkit.showing.sentences import counted, listed


def verdicts(
    boards: Sequence[Board], outcomes: Sequence[Outcome], references: Mapping[str, Reference]
) -> dict[str, list[str]]:
    """A few sentences for each board, by its name. They name no group and no item."""
    sole = [b for b in boards if b.teams[1:] and b.teams[1].rank != 1]
    overtakers = _overtakers([b for b in sole if b.teams[0].interval], outcomes, references)
    found = {board.name: list(_lead(board)) for board in boards}
    for board in sole:
        found[board.name] += _other_scores(board)
        if board.name in overtakers:
            shown = [r for name, r in references.items() if board.track in (name, OVERALL)]
            is_pooled = any(loaded.group_count > MOST_GROUPS for loaded in shown)
            found[board.name].append(_groups(overtakers[board.name], is_pooled))
    return found


def _lead(board: Board) -> Iterator[str]:
    first = [row.name for row in board.teams if row.rank == 1]
    if not first:
        return
    at = board.standings.index(board.teams[0])
    rivals = zip(board.standings[at + 1 :], board.p_holm[at, at + 1 :], strict=True)
    close = [row.name for row, p in rivals if row.rank and p > LEVEL]
    if first[1:]:
        yield f"There is no single winner: {listed(first)} share the first rank."
    elif not board.teams[1:]:
        yield f"{first[0]} is the only team."
    elif board.is_tested and not board.teams[0].interval:
        yield f"{first[0]} is first, but there are too few groups to test its lead."
    elif close:
        yield f"{first[0]} is first, but its lead over {listed(close)} could be chance."
    else:
        yield f"{first[0]} is the clear winner: chance does not explain its lead over any team."
    if ahead := [row.name for row in board.standings[:at]]:
        yield f"A baseline scores better than every team: {listed(ahead)}."


def _other_scores(board: Board) -> Iterator[str]:
    winner = board.teams[0].name
    # To be first by a score that no other team has says nothing.
    rivals = {key for row in board.teams[1:] for key in board.values[row.name]}
    leaders = {
        score.title: board.best(score) for score in board.other_scores if score.key in rivals
    }
    lost = [f"{title} ({listed(best)})" for title, best in leaders.items() if winner not in best]
    if lost:
        yield f"Another team would win by {listed(lost)}."
    elif leaders:
        yield f"It is also first by every other main score: {listed(leaders)}."
    if parts := [best for score in board.part_scores if (best := board.best(score))]:
        whole = counted(len(parts), "track" if board.track == OVERALL else "part")
        whole += " of the test set" * (board.track != OVERALL)
        yield f"It is first in {sum(winner in best for best in parts)} of the {whole}."


def _groups(overtakers: list[str] | None, is_pooled: bool) -> str:
    if overtakers is None:
        return "This score is too slow to compute again without each group."
    group = "small random pool of groups" if is_pooled else "group"
    if not overtakers:
        return f"No team overtakes it when any one {group} is left out."
    return (
        f"Leaving out one {group} can put {listed(dict.fromkeys(overtakers))} first, as it does "
        f"in {counted(len(overtakers), 'case')}."
    )


def _overtakers(
    boards: Sequence[Board], outcomes: Sequence[Outcome], references: Mapping[str, Reference]
) -> dict[str, list[str] | None]:
    """For each group without which another team leads, that team. None if that is not known."""
    entered: dict[str, dict[str, ScoredTrack]] = {}
    for outcome in (outcome for outcome in outcomes if not outcome.entry.baseline):
        entered.setdefault(outcome.entry.team, {}).update(outcome.tracks)
    sizes = {name: s.statistics.groups.count for of in entered.values() for name, s in of.items()}
    headlines = {name: r.track.headline.key for name, r in references.items() if name in sizes}
    keys = {board.score.key for board in boards}
    keys |= {*headlines.values()} if OVERALL in keys else set()

    # Only the winner's scores and the best of the others' are kept, whatever the number of teams.
    own: Replicates = {}
    best: Replicates = {}
    whose: Replicates = {}
    unknown = set()
    for team, tracks in sorted(entered.items()):
        moves = {k: v for s in tracks.values() for k, v in _moves(s.statistics, keys).items()}
        if OVERALL in keys and all(headlines[name] in moves for name in tracks):
            each = [moves.get(key, np.zeros(sizes[name])) for name, key in headlines.items()]
            moves[OVERALL] = np.concatenate(each) / len(references)
        for board in (board for board in boards if team in board.values):
            if (key := board.score.key) not in moves:
                unknown.add(key)
                continue
            merits = board.values[team][key] + moves[key]
            merits *= -1 if board.score.better == "lower" else 1
            if team == board.teams[0].name:
                own[key] = merits
            else:
                whose[key] = np.where(merits > best.get(key, -np.inf), team, whose.get(key, ""))
                best[key] = np.fmax(merits, best.get(key, -np.inf))
    return {
        name: None if key in unknown else whose[key][best[key] > own[key] + NOISE].tolist()
        for name, key in ((board.name, board.score.key) for board in boards)
    }


def _moves(statistics: Statistics, keys: Collection[str]) -> Replicates:
    """How far leaving out each group moves each of these scores, unless that is too slow."""
    statistics = statistics.only(keys)
    if statistics.groups.count > MOST_RECOMPUTED_JACKKNIFE:
        keys = [key for key in keys if statistics.only([key]).has_sums]
    statistics = statistics.only(keys)
    whole, without = statistics.scores(keys), statistics.without_each(keys, stand_in=False)
    return {key: without[key] - whole[key] for key in whole}
