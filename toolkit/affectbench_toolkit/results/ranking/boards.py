"""A results table: a comparison of the teams, with all else that is shown beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from affectbench.api.loading import is_demo
from affectbench.api.scoring import ScoredTrack
from affectbench.reference import Reference
from affectbench.stats.comparison import Comparison, compare_entries, without_noise
from affectbench.track import OVERALL, Score
from affectbench.version import __version__
from affectbench_toolkit.agreement import Raters
from affectbench_toolkit.results.judging.ratings import Ratings, team_ratings
from affectbench_toolkit.results.judging.returned import Returned
from affectbench_toolkit.results.ranking.scoring import Outcome

TeamScores = dict[str, dict[str, float]]
"""By team and key."""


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
    """The table of one track, or of `overall`."""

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

    @property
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
            and (score.parent == self.score.key or not (score.partial or score.breakdown))
        ]


def make_boards(
    outcomes: Sequence[Outcome],
    references: Mapping[str, Reference],
    scores: Mapping[str, Score],
    returned: Returned | None,
    resamples: int | None,
    seed: int,
) -> list[Board]:
    """A board for each of `scores` that a valid entry has."""
    entered: dict[str, dict[str, ScoredTrack]] = {}
    public: TeamScores = {}
    for outcome in outcomes:
        entered.setdefault(outcome.entry.team, {}).update(outcome.tracks)
        public.setdefault(outcome.entry.team, {}).update(outcome.public)
    statistics = {t: {name: s.statistics for name, s in of.items()} for t, of in entered.items()}
    baselines = {outcome.entry.team for outcome in outcomes if outcome.entry.baseline}

    boards = []
    for found in compare_entries(statistics, references, scores, baselines, resamples, seed):
        if found.track == OVERALL:
            shown, title = references, "Overall"
            version = f"affectbench {__version__} overall={','.join(references)}"
            declared = [found.score] + [
                replace(loaded.track.headline, title=loaded.track.title, parent=OVERALL)
                for loaded in references.values()
            ]
        else:
            shown = {found.track: references[found.track]}
            title, version = shown[found.track].track.title, f"affectbench {__version__}"
            declared = list(shown[found.track].scores)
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
        if returned and returned.key.track == found.track:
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
            )
        )
    return boards


def _one_rater(reference: Reference | None, key: str) -> float | None:
    raters = Raters.of(reference) if reference else None
    return raters.one_against_the_rest([key])[0].get(key) if raters and raters.votes else None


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
