"""The smallest gap between two entries that a test set can tell apart.

It is the minimum detectable difference of the test that `rank` uses, two-sided at the 5% level,
with 80% power: about 2.8 standard errors of the paired difference in score, and more with few
groups. The error depends on the entries, so pairs of them are simulated.
"""

from collections.abc import Sequence

import numpy as np

from affectbench.errors import OrganizerError
from affectbench.stats.estimates import estimates, t_quantile
from affectbench_toolkit.analysis.audit import entries
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.analysis.audit.scorer import Entry, audited_scores

MOST_PAIRS, RESAMPLES = 10, 200
_SKILLS = (0.5, 0.7, 0.9)
_ROWS_OF_ALL_PAIRS = 40_000
"""One pair says little about a small test set, and many cost much on a large one."""
_TITLE = "The smallest gap that can be told apart"


def smallest_gap(
    paired: Sequence[Entry], key: str, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """The entries' mean score, and the gap at that score. Each two of them are a pair."""
    statistics = [entry.statistics([key]) for entry in paired]
    found = [of[key] for of in estimates(statistics, resamples, keys={key})]
    gaps = []
    for one, other in zip(found[::2], found[1::2], strict=True):
        error, freedom = (one - other).error()
        gaps.append(error * (t_quantile(0.975, freedom) + t_quantile(0.8, freedom)))
    return float(np.mean([estimate.value for estimate in found])), float(np.mean(gaps))


def gaps(best: Entry, priors: Sequence[Entry], rng: np.random.Generator) -> Section:
    """For entries of three skills, whose errors are scattered or fall on whole groups."""
    reference, key = best.reference, audited_scores(best.reference)[0].key
    if reference.group_count == max(len(reference.track.datasets_in(reference.truth)), 1):
        return Section(_TITLE, "There is none: a single group cannot be resampled.")
    if best.predictions.empty:
        return Section(_TITLE, "There is none: the labels have no events.")
    if (thin := entries.thinned(reference)) is not reference:
        best, *priors = (
            Entry.of(thin, e.predictions.loc[thin.truth.index]) for e in (best, *priors)
        )
    about = (
        f"The true gap in {key} that the ranking's paired test finds 4 times in 5, for a pair of "
        "simulated entries that each know a share of the answers and guess the rest."
    )
    try:
        header, table = _table(best, priors, key, rng)
    except OrganizerError:
        return Section(_TITLE, f"It is not known: {key} fails on simulated entries.")
    return Section(_TITLE, about, header, table, bar_columns=len(header) - 2)


def _table(
    best: Entry, priors: Sequence[Entry], key: str, rng: np.random.Generator
) -> tuple[list[str], list[list[str]]]:
    reference, count = best.reference, len(best.predictions)
    groups = reference.groups[reference.truth.index.get_indexer(best.predictions.index)]
    finest = entries.stretches(reference) if reference.track.time else np.arange(count)
    ways = {"Gap": groups}
    if finest.max() + 1 > len(np.unique(groups)):
        ways = {"Gap, errors scattered": finest, "Gap, errors by whole group": groups}
    pairs, resamples = int(np.clip(_ROWS_OF_ALL_PAIRS // count, 1, MOST_PAIRS)), RESAMPLES
    if best.statistics([key]).is_recomputed:
        pairs, resamples = 1, RESAMPLES // 2
    # The two entries of a pair guess differently.
    guessed = [priors[at % len(priors)] for at in range(2 * pairs)]
    rows = []
    for skill in _SKILLS:
        found = [
            smallest_gap(
                [best.blend(guess, units, skill, rng) for guess in guessed], key, resamples
            )
            for units in ways.values()
        ]
        rows.append([f"{skill:.0%}", f"{found[0][0]:z.2f}", *(f"{gap:.3f}" for _, gap in found)])
    return ["Share known", "Score", *ways], rows
