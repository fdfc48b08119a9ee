"""What a team gains by sending entries only to read their scores.

This is the boosting attack of Blum and Hardt (2015). The team has two guesses for each item, and
sends random mixes of them. It keeps the mixes that score above average, and lets those vote.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affectbench.reference import Reference
from affectbench.reference.selection import covered
from affectbench.stats.statistics import SEED
from affectbench.track import Score
from affectbench.worker.disclosure import hidden_keys
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import Entry, scores_without_models, share_gained
from affectbench_toolkit.showing.alerts import Alert, Severity

_TITLE = "What probing the board gains"
MOST_ENTRIES, _ENOUGH_ENTRIES, _MOST_ROUNDS = 500, 200, 10
"""A small quota is tried in several rounds, since one says little."""
_MOST_WORK, _WORK_OF_A_SCORE = 100_000_000, 10_000
"""In rows scored. Large test sets with many scores get fewer entries."""
_DRAWS = 8
_SMALL_GAIN, _LARGE_GAIN = 0.02, 0.1
"""Shares of the way from a random entry's score to the perfect one's."""


@dataclass(frozen=True)
class Board:
    """What the site lets a team do with one phase's labels."""

    name: str
    entries: float
    """How many it scores for one team: 0 in a blind phase, and infinite without a limit."""
    decimals: int
    decides: bool
    """These are the labels of the last phase."""


def probing(reference: Reference, boards: Sequence[Board]) -> Section:
    """A row for each board. Of private rows, the site scores the public side."""
    if not boards:
        said = "No valid competition.yaml gives this phase a quota."
        alert = Alert(
            Severity.NOTE,
            "The board was not checked",
            said,
            why="If the site shows the scores that decide, teams can probe them for the labels.",
            action="Run the audit in your challenge folder. `affectbench bundle` names the faults "
            "of its competition.yaml.",
        )
        return Section(_TITLE, f"It is not known. {said}", alerts=[alert])
    if not (boards := [board for board in boards if board.entries]):
        return Section(_TITLE, "Nothing: the phase is blind, unless you use `post --live`.")
    on_site, headline = reference.public or reference, reference.track.headline
    if reference.track.kind == "intervals":
        return _unknown(reference, boards, "random intervals say nothing of a search for events")
    if headline.key not in (score.key for score in scores_without_models(on_site)):
        return _unknown(reference, boards, f"{headline.key} needs a model, and none is run")
    team, rows, alerts = _Team(entries.thinned(on_site)), [], []
    for board in sorted(boards, key=lambda board: -board.entries):
        sent = int(min(board.entries, team.most_entries))
        start, end = team.probe(sent, board.decimals)
        if np.isnan(end - start):
            return _unknown(reference, boards, f"{headline.key} fails on random entries")
        gain = max((end - start) * (1 if headline.better == "higher" else -1), 0)
        quota = "no limit" if np.isinf(board.entries) else f"{board.entries:,.0f}"
        quota += f" ({sent:,} tried)" * (sent < board.entries)
        private = ["none"] * bool(reference.public)
        rows.append((board.name, quota, str(len(team.cells)), f"{gain:#.2g}", *private))
        share = share_gained(end, start, team.best) if gain else 0
        what = (
            f"With {sent:,} entries to {board.name}, a team that only guesses can raise its "
            f"{headline.key} by about {gain:#.2g}."
        )
        alerts += _alerts(what, share, decides=board.decides and not reference.public)
    about = (
        "A team with two guesses for each item sends random mixes of them, and lets those that "
        "score above average vote. A cleverer team, or one with several accounts, gains more."
    )
    header = ["Board", "Entries", "Scores used", f"Gain in {headline.key}"]
    return Section(_TITLE, about, header + ["On private rows"] * len(private), rows, alerts[:1])


def _alerts(what: str, share: float, *, decides: bool) -> list[Alert]:
    if decides and share >= _SMALL_GAIN:
        return [
            Alert(
                Severity.LEAK if share >= _LARGE_GAIN else Severity.WEAKNESS,
                "The deciding board can be probed",
                what,
                why="A team can rise in the final ranking without a better system.",
                action="List the phase under `affectbench.blind` in competition.yaml, or import "
                "with "
                "`--private`. A lower `max_submissions` only lessens the gain.",
            )
        ]
    if share >= _LARGE_GAIN:
        return [
            Alert(
                Severity.NOTE,
                "An open board can be probed",
                what,
                why="It does not decide the ranking, but its top scores may flatter.",
                action="Give no prize on these scores, and do not quote them as results.",
            )
        ]
    return []


def _unknown(reference: Reference, boards: Sequence[Board], cause: str) -> Section:
    """It alerts only where the answer could change the ranking."""
    said = f"The audit cannot estimate what probing gains: {cause}."
    if reference.public:
        return Section(_TITLE, f"{said} On the private rows, it gains nothing.")
    alert = Alert(
        Severity.WEAKNESS,
        "The deciding board is open",
        said,
        why="Each score that a team sees tells it something of the labels that rank it.",
        action="List the phase under `affectbench.blind` in competition.yaml, or import with "
        "`--private`.",
    )
    return Section(_TITLE, said, alerts=[alert] * any(board.decides for board in boards))


class _Team:
    """Knows no label of an item, but how often each label occurs."""

    def __init__(self, reference: Reference) -> None:
        self.rng, self.key = np.random.default_rng(SEED), reference.track.headline.key
        true = entries.perfect(reference)
        self.best = Entry.of(reference, true).scores([self.key])[self.key]
        self.one, other, *more = (
            Entry.of(reference, entries.prior(reference, true, self.rng)) for _ in range(_DRAWS)
        )
        self.targets = [target.name for target in entries.labelled_targets(reference)]
        for drawn in more:
            other = drawn.mixed(other, {name: self._same(other, name) for name in self.targets})
        self.other = Entry.of(reference, other.predictions)
        self.units = entries.stretches(reference) if reference.track.time else np.arange(len(true))
        self.cells = _finest_scores(reference, self.targets)
        work = len(self.cells) * _WORK_OF_A_SCORE + len(true) * len(self.targets)
        self.most_entries = int(np.clip(_MOST_WORK // work, 2, MOST_ENTRIES))

    def _same(self, other: Entry, target: str) -> np.ndarray:
        names = [column.name for column in other.reference.track.targets[target].columns]
        one, two = (entry.predictions[names].to_numpy() for entry in (self.one, other))
        return np.asarray((one == two).all(axis=1))

    def _scores(self, choices: np.ndarray, keys: list[str]) -> list[float]:
        rows = dict(zip(self.targets, choices[:, self.units], strict=True))
        return list(self.one.mixed(self.other, rows).scores(keys).values())

    def probe(self, sent: int, decimals: int) -> tuple[float, float]:
        """The mean headline of the random entries, and of those made from their scores."""
        enough = min(_ENOUGH_ENTRIES, self.most_entries)
        rounds = int(np.clip(enough // sent, 1, _MOST_ROUNDS))
        start, end = np.mean([self._round(sent, decimals) for _ in range(rounds)], axis=0)
        return start, end

    def _round(self, sent: int, decimals: int) -> tuple[float, float]:
        shape = len(self.targets), self.units[-1] + 1
        choices = self.rng.integers(2, size=(sent, *shape), dtype=bool)
        keys = list(dict.fromkeys([self.key, *(score.key for score in self.cells)]))
        found = np.array([self._scores(choice, keys) for choice in choices])
        # The fraction breaks ties.
        votes = self.rng.random(shape) - 0.5
        for score, (targets, rows) in self.cells.items():
            seen = found[:, keys.index(score.key)].round(decimals)
            seen *= 1 if score.better == "higher" else -1
            kept = np.flatnonzero(seen > seen.mean())
            targets, units = np.unique([targets, self.units[rows]], axis=1)
            votes[targets, units] += 2 * choices[:, targets, units][kept].sum(axis=0) - len(kept)
        return found[:, 0].mean(), self._scores(votes > 0, [self.key])[0]


def _finest_scores(reference: Reference, targets: list[str]) -> dict[Score, tuple[np.ndarray, ...]]:
    """Each cell is judged by the shown score that covers fewest others. Gives a score's cells.

    That is the headline, or one that counts as a part of it does, on items that a team can tell.
    """
    track, truth, headline = reference.track, reference.truth, reference.track.headline

    def rule(score: Score) -> tuple[object, ...]:
        return score.metric, score.function, score.map, score.per, score.words

    def is_public(score: Score) -> bool:
        columns = [c.column for c in score.where] + [track.breakdown] * bool(score.breakdown)
        return all(name in reference.manifest.items for name in columns)

    def cells_of(score: Score) -> np.ndarray:
        cells = np.full((len(targets), len(truth)), not score.targets)
        for name, rows in zip(score.targets, covered(track, truth, score), strict=False):
            source = reading.source if (reading := track.targets[name].reading) else name
            cells[targets.index(source)] |= rows
        return cells

    parts = [part for part in reference.behind([headline.key]) if not part.formula]
    rules, hidden = set(map(rule, parts)), hidden_keys(reference)
    counts = np.any(list(map(cells_of, parts)), axis=0)
    scores, judge = [headline], np.zeros(counts.shape, np.intp)
    sizes = np.full(counts.shape, counts.sum())
    for score in reference.scores:
        if rule(score) in rules and score.key not in hidden and is_public(score):
            size = (cells := cells_of(score)).sum()
            is_finer = cells & (size < sizes)
            judge[is_finer], sizes[is_finer] = len(scores), size
            scores.append(score)
    return {scores[at]: np.nonzero(counts & (judge == at)) for at in np.unique(judge[counts])}
