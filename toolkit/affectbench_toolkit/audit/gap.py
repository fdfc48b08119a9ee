"""The smallest gap between two entries that a test set can tell apart.

It is the minimum detectable difference of a two-sided test at the 5% level with 80% power:
(1.96 + 0.84) times the standard error of the difference in score, from the paired bootstrap
over groups. The error depends on the entries, so pairs of them are simulated.
"""

from statistics import NormalDist

import numpy as np

from affectbench.scoring import ScoredTrack
from affectbench.statistics import Statistics, bootstrap
from affectbench.tracks.declaration import Tally

_FACTOR = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)
PAIRS, RESAMPLES = 20, 200


def blend(perfect: ScoredTrack, guess: ScoredTrack, knows: np.ndarray) -> Statistics:
    """The statistics of an entry that is perfect on the items in `knows`, and guesses the rest."""
    sides = [(perfect.tally, knows[perfect.tally.items]), (guess.tally, ~knows[guess.tally.items])]
    items = np.concatenate([tally.items[keep] for tally, keep in sides])
    sums = {
        name: np.concatenate([tally.sums[name][keep] for tally, keep in sides])
        for name in perfect.tally.sums
    }
    return Statistics.of(Tally(items, sums), perfect.reference)


def smallest_gap(
    perfect: ScoredTrack,
    guesses: list[ScoredTrack],
    skill: float,
    rng: np.random.Generator,
    *,
    by_group: bool,
) -> tuple[float, float]:
    """The mean headline score of entries that know a share `skill`, and the gap at that score.

    An entry knows single items or, with `by_group`, whole groups.
    """
    reference = perfect.reference
    key, groups = reference.manifest.track.headline.key, reference.groups
    unit = groups if by_group else np.arange(len(groups))
    entries = [
        blend(perfect, guesses[at % len(guesses)], (rng.random(unit.max() + 1) < skill)[unit])
        for at in range(2 * PAIRS)
    ]
    replicates = np.array([of[key] for of in bootstrap(entries, RESAMPLES)])
    variance = (replicates[::2] - replicates[1::2]).var(axis=1, ddof=1).mean()
    return float(np.mean([entry.scores()[key] for entry in entries])), _FACTOR * variance**0.5
