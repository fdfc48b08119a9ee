"""The three kinds of track: how an entry's rows meet the manifest's."""

from collections.abc import Callable, Mapping

import pandas as pd

from affectbench.kinds import intervals, items, traces
from affectbench.kinds.ids import Tables
from affectbench.track import Track

Checks = Mapping[str, Callable[[Track, pd.DataFrame, Tables], pd.DataFrame]]
CHECKS: Checks = {"items": items.check, "traces": traces.check, "intervals": intervals.check}
"""Each gives an entry's predictions, indexed by their item's position in the manifest.

None of them sees a label. A result counts only if no problem was reported.
"""
