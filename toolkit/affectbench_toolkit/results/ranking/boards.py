"""A results table: a comparison of the teams, with all else that is shown beside it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from affectbench.api.loading import is_demo
from affectbench.api.scoring import ScoredTrack
from affectbench.reference import Reference, once_per_reference
from affectbench.reference.selection import values_of
from affectbench.stats.comparison import (
    Comparison,
    Standing,
    Tables,
    compare_entries,
    ranked_scores,
    without_noise,
)
from affectbench.stats.estimates import NOISE
from affectbench.stats.guesses import is_defined
from affectbench.track import DATASET, OVERALL, Score, Track
from affectbench.version import __version__
from affectbench_toolkit.agreement import Raters
from affectbench_toolkit.results.judging.ratings import Ratings, team_ratings
from affectbench_toolkit.results.judging.returned import Returned
from affectbench_toolkit.results.ranking.scoring import Outcome

TeamScores = dict[str, dict[str, float]]
"""By team and key."""
MEAN_RANK = Score(
    "mean_rank",
    "Mean rank",
    "The mean of a team's ranks in the tracks. Where it has none, it comes after all that do.",
    1,
    math.inf,
    "lower",
)
_SHORT_TITLE = 10


@dataclass(frozen=True)
class PublicPlace:
    """A team's place on the public rows. A baseline has no rank, and so does not move."""

    score: float
    rank: int | None
    moved: int | None
    """How many ranks higher the private rows put the team."""

    @property
    def move(self) -> str:
        """The same in words."""
        if not self.moved:
            return "" if self.moved is None else "same"
        return f"{'up' if self.moved > 0 else 'down'} {abs(self.moved)}"


@dataclass(frozen=True)
class Board(Comparison):
    """One table of a track, or across the tracks."""

    title: str
    scores: list[Score]
    """Every score that some team has."""
    values: TeamScores
    signature: str
    demo: bool
    ratings: Ratings | None = None
    is_private: bool = False
    """Whether private rows decide the ranks."""
    public: Mapping[str, PublicPlace] = field(default_factory=dict)
    """By team. Empty without private rows, or if the public ones lack the score."""
    one_rater: float | None = None
    """What one rater scores against the rest, if the labels keep the votes."""
    number: int = 1
    """Its place among the tables of its track."""
    is_part: bool = False
    """Whether it ranks a part of the items, and another table ranks all by the same score."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """A short name for each dataset, value of the breakdown or track, by the key of its score."""

    @property
    def name(self) -> str:
        """For links and LaTeX labels."""
        return self.track if self.number == 1 else f"{self.track}.{self.number}"

    @property
    def teams(self) -> list[Standing]:
        """The standings without the baselines."""
        return [row for row in self.standings if row.rank]

    @property
    def is_tested(self) -> bool:
        """Whether it has paired tests of its own."""
        return self.score != MEAN_RANK

    def pairs(self) -> list[tuple[str, str, float, float, float]]:
        return super().pairs() if self.is_tested else []

    def best(self, score: Score) -> list[str]:
        """The teams that lead on any of its scores."""
        sign = -1 if score.better == "lower" else 1
        rows = (row.name for row in self.teams if score.key in self.values[row.name])
        merits = {team: sign * self.values[team][score.key] for team in rows}
        most = max(merits.values(), default=0)
        return [team for team, merit in merits.items() if merit >= most - NOISE]

    @property
    def part_scores(self) -> list[Score]:
        """The scores of `parts`."""
        return [score for score in self.scores if score.key in self.parts]

    @property
    def other_scores(self) -> list[Score]:
        """The main scores that are not those of `parts`."""
        return [score for score in self.main_scores if score.key not in self.parts]

    @cached_property
    def decimals(self) -> int:
        """Four, or as many as it takes for different scores to look different."""
        scores = {standing.score for standing in self.standings}
        apart = (n for n in range(4, 11) if len({round(s, n) for s in scores}) == len(scores))
        return next(apart, 11)

    @property
    def main_scores(self) -> list[Score]:
        """The further scores for a paper: no optional ones, and only the ranking score's parts."""
        return [
            score
            for score in self.scores
            if score.key != self.score.key
            and not score.optional
            and (
                score.parent == self.score.key
                or (not score.partial and score.breakdown == self.score.breakdown)
            )
        ]


def chosen_tables(references: Mapping[str, Reference], by: Collection[str]) -> Tables:
    """What `--by` asks for, and each dataset of a track with `partial`. Raises `CannotRank`."""
    known = {score.key for loaded in references.values() for score in loaded.scores}
    across = {MEAN_RANK.key} & set(by) - known
    tables = ranked_scores(references, [key for key in by if key not in across])
    for name in (name for name, loaded in references.items() if loaded.track.partial):
        keys = {score.key for score in tables[name]}
        tables[name] = [
            replace(score, about=f"{score.about} A dataset that a team left out counts 0.")
            if not (score.formula or score.needs(references[name].track.datasets))
            else score
            for score in references[name].scores
            if score.key in keys
            or (score.breakdown and score.parent in keys and _has_value(references[name], score))
        ]
    return {OVERALL: [*tables.pop(OVERALL, []), MEAN_RANK]} | tables if across else tables


def _has_value(reference: Reference, score: Score) -> bool:
    """False for a part in which every entry gets 0, such as an AUC without a positive case."""
    if not (score.breakdown and score.parent):
        return True
    return score.breakdown not in _undefined_parts(reference, score.parent)


@once_per_reference
def _undefined_parts(reference: Reference, key: str) -> set[str]:
    track = reference.track
    column = values_of(track, reference.truth, str(track.breakdown))
    bins, values = pd.factorize(column, use_na_sentinel=False)
    return set(values[~is_defined(reference, key, bins)])


def make_boards(
    outcomes: Sequence[Outcome],
    references: Mapping[str, Reference],
    tables: Tables,
    returned: Returned | None,
    resamples: int | None,
    seed: int,
) -> list[Board]:
    """A board for each of `tables` that a valid entry has."""
    entered: dict[str, dict[str, ScoredTrack]] = {}
    public: TeamScores = {}
    for outcome in outcomes:
        entered.setdefault(outcome.entry.team, {}).update(outcome.tracks)
        public.setdefault(outcome.entry.team, {}).update(outcome.public)
    statistics = {t: {name: s.statistics for name, s in of.items()} for t, of in entered.items()}
    baselines = {outcome.entry.team for outcome in outcomes if outcome.entry.baseline}

    tested = {name: scores for name, scores in tables.items() if scores != [MEAN_RANK]}
    comparisons = compare_entries(statistics, references, tested, baselines, resamples, seed)
    firsts = {found.track: found for found in reversed(comparisons) if found.track != OVERALL}
    if MEAN_RANK in tables.get(OVERALL, ()) and any(
        set(entered[t]) for t in {*entered} - baselines
    ):
        comparisons.insert(OVERALL in tested, _mean_ranks([*firsts.values()][::-1]))

    boards: list[Board] = []
    for found in comparisons:
        before = [board.score.key for board in boards if board.track == found.track]
        if found.track == OVERALL:
            shown, title = references, "Overall" if found.score != MEAN_RANK else MEAN_RANK.title
            version = f"affectbench {__version__} overall={','.join(references)}"
            of_tracks = {
                name: firsts[name].score if found.score == MEAN_RANK else loaded.track.headline
                for name, loaded in references.items()
                if name in firsts
            }
            parts = {score.key: name for name, score in of_tracks.items()}
            declared = [found.score] + [
                replace(score, title=references[name].track.title, parent=found.score.key)
                for name, score in of_tracks.items()
            ]
        else:
            shown = {found.track: references[found.track]}
            title, version = shown[found.track].track.title, f"affectbench {__version__}"
            title += f": {found.score.title}" * bool(before)
            declared = [
                score
                for score in shown[found.track].scores
                if score.parent != found.score.key or _has_value(shown[found.track], score)
            ]
            parts = _short_names(shown[found.track].track, found.score, declared)
        scored = {
            row.name: [track for name, track in entered[row.name].items() if name in shown]
            for row in found.standings
        }
        values = {
            row.name: {key: v for track in scored[row.name] for key, v in track.scores.items()}
            | {found.score.key: row.score}
            for row in found.standings
        }
        signatures = sorted({track.signature for tracks in scored.values() for track in tracks})
        is_private = any(loaded.side for loaded in shown.values())
        ratings = None
        if returned and returned.key.track == found.track and not before:
            predictions = {team: tracks[0].predictions for team, tracks in scored.items()}
            ratings = team_ratings(returned, references[found.track], predictions, seed)
        boards.append(
            Board(
                **vars(found),
                title=title,
                scores=[s for s in declared if any(s.key in of for of in values.values())],
                values=values,
                signature=" | ".join([version, *signatures]),
                demo=is_demo(shown),
                ratings=ratings,
                one_rater=_one_rater(references.get(found.track), found.score.key),
                is_private=is_private,
                public=_public_places(found, public, shown) if is_private else {},
                number=len(before) + 1,
                is_part=bool(found.score.breakdown) and found.score.parent in before,
                parts=parts,
            )
        )
    return boards


def _one_rater(reference: Reference | None, key: str) -> float | None:
    raters = Raters.of(reference) if reference else None
    return raters.one_against_the_rest([key])[0].get(key) if raters and raters.votes else None


def _short_names(track: Track, whole: Score, scores: Sequence[Score]) -> dict[str, str]:
    names = {s.key: s.breakdown for s in scores if s.breakdown and s.parent == whole.key}
    if not (track.datasets and track.breakdown == DATASET):
        return names
    titles = {key: track.dataset(name).title for key, name in names.items()}
    return titles if all(len(title) <= _SHORT_TITLE for title in titles.values()) else names


def _mean_ranks(tracks: Sequence[Comparison]) -> Comparison:
    """A rank jumps with the slightest change, so resampling would give no sound test of this.

    One team is surely ahead of another if it is so with its worst plausible rank in every track,
    and the other with its best.
    """
    places = [
        {r.name: [r.rank, *r.plausible_ranks] for r in of.standings if r.rank and r.plausible_ranks}
        for of in tracks
    ]
    means = {
        team: np.mean([of.get(team, [len(of) + 1] * 3) for of in places if of], axis=0)
        for team in sorted({team for of in places for team in of})
    }
    every, best, worst = np.transpose([*means.values()])
    standings = [
        Standing(
            team,
            round(float(mean), 12),
            None,
            1 + int((every < mean).sum()),
            (1 + int((worst < low).sum()), int((best <= high).sum())),
        )
        for team, (mean, low, high) in sorted(means.items(), key=lambda pair: pair[1][0])
    ]
    order = np.argsort(every, kind="stable")
    # In place of p-values: 0 for teams that are surely apart, and 1 for the others.
    close = 1.0 * ((best[:, None] <= worst) & (best <= worst[:, None]))[np.ix_(order, order)]
    warnings = list(dict.fromkeys(warning for of in tracks for warning in of.warnings))
    return Comparison(OVERALL, MEAN_RANK, standings, close, close, 0, 0, warnings)


def _public_places(
    found: Comparison, public: TeamScores, shown: Mapping[str, Reference]
) -> dict[str, PublicPlace]:
    """Among the same entries, and by the same score."""
    headlines = [loaded.track.headline.key for loaded in shown.values()]
    values = []
    for row in found.standings:
        of = dict(public[row.name])
        of[OVERALL] = sum(of.get(key, 0) for key in headlines) / len(headlines)
        if found.score.key not in of:
            return {}
        values.append(of[found.score.key])
    sign = -1 if found.score.better == "lower" else 1
    rows = list(zip(found.standings, without_noise(values), strict=True))
    places = {}
    for row, value in rows:
        rank = 1 + sum(sign * other > sign * value for rival, other in rows if rival.rank)
        ranks = (rank, rank - row.rank) if row.rank else (None, None)
        places[row.name] = PublicPlace(value, *ranks)
    return places
