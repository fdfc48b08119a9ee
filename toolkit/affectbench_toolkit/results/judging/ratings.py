"""Each team's mean rating with its interval, and the judges' agreement."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from affectbench.reference import Reference
from affectbench.stats.estimates import Estimate
from affectbench.stats.statistics import FEW_GROUPS, RESAMPLES
from affectbench_toolkit.agreement import krippendorff_alpha
from affectbench_toolkit.results.judging.key import Key
from affectbench_toolkit.results.judging.returned import Returned
from affectbench_toolkit.results.judging.sample import scored_items
from affectbench_toolkit.showing.sentences import counted

# Krippendorff's own lower limit for drawing even tentative conclusions.
_LOW_AGREEMENT = 0.667


@dataclass(frozen=True)
class TeamRating:
    """The mean over a team's rated answers, each of which counts with its judges' mean."""

    mean: float
    interval: tuple[float, float] | None
    answers: int

    def __str__(self) -> str:
        interval = " ({:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
        return f"{self.mean:.2f}{interval}"


@dataclass(frozen=True)
class Ratings:
    """What the judges made of one track."""

    key: Key
    teams: dict[str, TeamRating]
    alpha: float | None
    summary: str
    warnings: list[str]


def team_ratings(
    returned: Returned,
    reference: Reference,
    predictions: Mapping[str, pd.DataFrame],
    seed: int,
) -> Ratings:
    """Give each team the ratings of its texts.

    Teams are found by their texts, not their names. So a renamed team keeps its ratings, and an
    entry that was replaced after judging gets none.
    """
    key, ratings = returned.key, returned.ratings
    positions, warnings = scored_items(reference), list(returned.warnings)
    # Items that were withdrawn after judging count for no team.
    kept = {
        (a.item, a.target, a.text): at for at, a in enumerate(key.answers) if a.item in positions
    }
    asked = list(dict.fromkeys((item, target) for item, target, _ in kept))
    groups = reference.groups[reference.truth.index.get_indexer([positions[i] for i, _ in asked])]
    means = pd.DataFrame(ratings).mean(axis=1).to_numpy()

    teams, fewest_groups = {}, FEW_GROUPS
    for team, rows in sorted(predictions.items()):
        # An entry may leave an optional target or a dataset out.
        answered = {
            n: (i, target)
            for n, (i, target) in enumerate(asked)
            if target in rows and positions[i] in rows.index
        }
        own = [kept.get((i, t, rows.at[positions[i], t]), -1) for i, t in answered.values()]
        if -1 in own:
            warnings.append(f"{team} has no rating: its answers are not those that were judged.")
        elif (rated := np.isfinite(means[own])).any():
            rated_groups = groups[list(answered)][rated]
            teams[team] = _mean(means[own][rated], rated_groups, key, seed)
            fewest_groups = min(fewest_groups, len(set(rated_groups)))
        else:
            warnings.append(f"{team} has no rating: none of its answers was rated.")

    valid = ratings[list(kept.values())]
    given = np.isfinite(valid).sum(axis=0)
    if (given < len(valid)).any():
        done = ", ".join(f"{name} {n:,}" for name, n in zip(key.judges, given, strict=True))
        warnings.append(f"The judges have not rated all {len(valid):,} answers: {done}.")
    if len({rating.answers for rating in teams.values()}) > 1:
        warnings.append("The teams were not all rated on the same items, so compare with care.")
    if fewest_groups < FEW_GROUPS:
        warnings.append(
            f"Ratings rest on under {FEW_GROUPS} groups: read their intervals as rough."
        )
    alpha = krippendorff_alpha((row[np.isfinite(row)] for row in valid), "interval")
    if alpha is not None and alpha < _LOW_AGREEMENT:
        warnings.append(f"The judges agree little: alpha is under {_LOW_AGREEMENT}.")

    agreement = "is not defined" if alpha is None else f"is {alpha:z.3f}"
    judges, items = int((given > 0).sum()), len({item for item, _ in asked})
    summary = (
        f"{counted(judges, 'judge')} gave {given.sum():,} ratings, on a scale "
        f"from {min(key.scale)} to {max(key.scale)}, to the answers for a sample of {items:,} "
        f"items. Their agreement (Krippendorff's alpha, interval) {agreement}."
    )
    return Ratings(key, teams, alpha, summary, warnings)


def _mean(values: np.ndarray, groups: np.ndarray, key: Key, seed: int) -> TeamRating:
    """The interval is that of every other score: whole groups are resampled and left out."""
    members = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(members, values), np.bincount(members)
    mean, count = float(values.mean()), len(sizes)
    if count == 1:
        return TeamRating(mean, None, len(values))
    drawn = np.random.default_rng(seed).integers(count, size=(RESAMPLES, count))
    without = (sums.sum() - sums) / (sizes.sum() - sizes)
    estimate = Estimate(
        mean,
        replicates=sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1),
        influences=(without.mean() - without) * (1 - 1 / count) ** 0.5,
    )
    return TeamRating(mean, estimate.interval(min(key.scale), max(key.scale)), len(values))
