"""The smallest gap between two entries that a test set can tell apart.

It is the minimum detectable difference of the test that `rank` uses, two-sided at the 5% level,
with 80% power: about 2.8 standard errors of the paired difference in score, and more with few
groups. The error depends on the entries, so pairs of them are simulated.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import stdtrit

from affectbench.scoring import ScoredTrack
from affectbench.statistics import Estimate, Statistics, estimates
from affectbench.tracks.declaration import Tally

PAIRS, RESAMPLES = 10, 200


def blend(
    perfect: ScoredTrack,
    guesses: Sequence[ScoredTrack],
    units: np.ndarray,
    rng: np.random.Generator,
    skill: float,
) -> Statistics:
    """An entry that is perfect on a random share `skill` of the units, and guesses on the rest.

    `units` has a number for each item of the manifest. Statistics add up, so nothing is scored.
    """
    knows = (rng.random(units.max() + 1) < skill)[units]
    guess = guesses[int(rng.integers(len(guesses)))].tally
    sides = [(perfect.tally, knows[perfect.tally.items]), (guess, ~knows[guess.items])]
    items = np.concatenate([tally.items[keep] for tally, keep in sides])
    sums = {
        name: np.concatenate([tally.sums[name][keep] for tally, keep in sides])
        for name in perfect.tally.sums
    }
    return Statistics.of(Tally(items, sums), perfect.reference)


def smallest_gap(simulate: Callable[[float], Statistics], skill: float) -> tuple[float, float]:
    """The mean headline score of simulated entries of this skill, and the gap at that score."""
    entries = [simulate(skill) for _ in range(2 * PAIRS)]
    key = entries[0].manifest.track.headline.key
    found = [of[key] for of in estimates(entries, RESAMPLES, keys={key})]
    gaps = []
    for one, other in zip(found[::2], found[1::2], strict=True):
        difference = one.replicates - other.replicates, one.influences - other.influences
        error, freedom = Estimate(0, *difference).error()
        gaps.append(error * (stdtrit(freedom, 0.975) + stdtrit(freedom, 0.8)))
    return float(np.mean([estimate.value for estimate in found])), float(np.mean(gaps))
