"""A system is the mean of its runs. Other seeds would move it, and so would other test items."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from affectbench.stats.estimates import NOISE, Estimate, p_value, t_quantile


@dataclass(frozen=True)
class System(Estimate):
    """The mean of two runs or more. Its replicates and influences cover only the test items."""

    runs: Sequence[Estimate]

    @property
    def seeds(self) -> tuple[float, int]:
        """The variance that the mean has from its runs, and the degrees of freedom for it."""
        count = len(self.runs)
        return float(np.var([run.value for run in self.runs], ddof=1)) / count, count - 1

    @property
    def shared(self) -> float:
        """The variance that both sources hold: runs are right on different items."""
        count = len(self.runs)
        return sum((run - self).error()[0] ** 2 for run in self.runs) / (count * (count - 1))

    def interval(self, lowest: float = -math.inf, highest: float = math.inf) -> tuple[float, float]:
        """That for the test items, widened for the seeds."""
        variance, freedom = self.seeds
        seeds = t_quantile(0.975, freedom) * math.sqrt(variance)
        below, above = (math.hypot(end - self.value, seeds) for end in super().interval())
        return max(self.value - below, lowest), min(self.value + above, highest)


def mean_of_runs(runs: Sequence[Estimate]) -> Estimate:
    """For paired estimates."""
    if len(runs) == 1:
        return runs[0]
    replicates, influences = (
        np.mean([run.replicates for run in runs], axis=0),
        np.mean([run.influences for run in runs], axis=0),
    )
    return System(float(np.mean([run.value for run in runs])), replicates, influences, runs)


def by_system(found: Mapping[str, Estimate], systems: Mapping[str, str]) -> dict[str, Estimate]:
    """`systems` names the system of each run that is not one by itself."""
    runs = defaultdict(list)
    for name, estimate in found.items():
        runs[systems.get(name, name)].append(estimate)
    return {name: mean_of_runs(own) for name, own in runs.items()}


def p_of_systems(one: Estimate, other: Estimate) -> float:
    """Like `p_value`, but it covers the seeds of each side that is a `System`.

    Each source of variance gets Student's quantile for its own degrees of freedom (Banerjee's
    test). Pooling them, as Welch does, finds too many differences with two or three runs.
    """
    of_items, systems = p_value(one, other), [s for s in (one, other) if isinstance(s, System)]
    if not systems or of_items == 1:
        return of_items
    from scipy.optimize import brentq
    from scipy.special import stdtrit

    gap = one - other
    error, freedom = gap.error()
    items = max(error**2 - sum(system.shared for system in systems), NOISE**2), freedom
    variances, freedoms = np.array([items, *(system.seeds for system in systems)]).T

    def excess(log_p: float) -> float:
        return float(variances @ stdtrit(freedoms, math.exp(log_p) / 2) ** 2 - gap.value**2)

    # Seeds never make a difference surer than the test items do.
    least = math.log(max(of_items, 1e-16))
    return of_items if excess(least) <= 0 else math.exp(brentq(excess, least, 0))
