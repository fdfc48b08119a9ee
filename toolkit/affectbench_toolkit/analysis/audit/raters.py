"""How well the raters agree, as far as `labels.csv` tells."""

import numpy as np
import pandas as pd

from affectbench.reading.table import to_number
from affectbench.targets import ClassTarget
from affectbench.track import Track
from affectbench_toolkit.agreement import krippendorff_alpha
from affectbench_toolkit.analysis.audit.further_columns import ALPHA, RATERS, VOTES
from affectbench_toolkit.analysis.audit.report import Section
from affectbench_toolkit.showing.sentences import listed

_TITLE = "Rater agreement"


def agreement(track: Track, further: pd.DataFrame) -> list[Section]:
    """Of votes for classes, and of traces."""
    found = [
        section for section in (_of_votes(track, further), _of_traces(track, further)) if section
    ]
    return found or [Section(_TITLE, "The labels name no raters.")]


def _of_votes(track: Track, further: pd.DataFrame) -> Section | None:
    """Each rater's class of the first class target, with spaces between."""
    target = next((t for t in track.answered if isinstance(t, ClassTarget)), None)
    if target is None:
        return None

    def meaning(word: str) -> str:
        return target.classes[code] if (code := target.vocabulary.code(word)) >= 0 else word

    cells = (cell.casefold().split() for cell in further.get(VOTES.name, ()))
    if not (votes := [list(map(meaning, words)) for words in cells if len(words) > 1]):
        return None
    unanimous = np.mean([len(set(of_item)) == 1 for of_item in votes])
    found = krippendorff_alpha(votes, "nominal")
    alpha = "undefined" if found is None else f"{found:z.3f}"
    row = (target.truth, f"{len(votes):,}", f"{np.mean(list(map(len, votes))):.1f}", alpha)
    header = ("Label", "Items", "Raters", "Krippendorff's alpha", "Unanimous")
    return Section(_TITLE, "", header, [(*row, f"{unanimous:.1%}")])


def _by_recording(track: Track, further: pd.DataFrame, column: str) -> pd.Series:
    """The first number that a column has for each recording."""
    if column not in further:
        return pd.Series(dtype=float)
    rows = further[further[column] != ""].drop_duplicates(list(track.id))
    names = ["/".join(ids) for ids in rows[list(track.id)].to_numpy()]
    return pd.Series(map(to_number, rows[column]), names, float).dropna()


def _of_traces(track: Track, further: pd.DataFrame) -> Section | None:
    rows, alerts = [], []
    for name in track.targets:
        alphas, raters = (_by_recording(track, further, c.format(name)) for c in (ALPHA, RATERS))
        if len(alphas):
            span = f"{raters.min():.0f} to {raters.max():.0f}" if len(raters) else "not known"
            summary = (f"{x:z.3f}" for x in (alphas.mean(), alphas.median(), alphas.min()))
            rows.append((name, f"{len(alphas):,}", span, *summary))
        if at_odds := list(alphas.index[alphas < 0]):
            alerts.append(f"The raters of {name} disagree (alpha under 0) in {listed(at_odds)}.")
    about = f"Cronbach's alpha of the raters' traces within each {track.item_name}."
    header = ("Label", "Recordings", "Raters", "Mean", "Median", "Lowest")
    return Section(_TITLE, about, header, rows, alerts) if rows else None
