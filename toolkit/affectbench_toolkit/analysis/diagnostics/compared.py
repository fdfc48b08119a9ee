"""The truth beside the prediction, for each target that was scored."""

from collections.abc import Callable, Iterator

import pandas as pd

from affectbench.api import mistakes
from affectbench.api.scoring import ScoredTrack
from affectbench.kinds.ids import names_of
from affectbench.targets import Target
from affectbench.track import Track


def compared(
    scored: ScoredTrack, fits: Callable[[Target], bool]
) -> Iterator[tuple[Target, pd.DataFrame, pd.DataFrame]]:
    """Each target that `fits`, with its scored rows of the truth and of the entry."""
    return mistakes.compared(scored.reference, scored.predictions, fits)


def row_names(track: Track, rows: pd.DataFrame) -> list[str]:
    """What the page calls some rows of the truth."""
    names = names_of(rows, track.id)
    if not track.time:
        return names
    return list(map("{} at {:g} s".format, names, rows[track.time.column]))
