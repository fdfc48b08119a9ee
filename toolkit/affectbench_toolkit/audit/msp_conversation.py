"""The audit of MSP-Conversation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from affectbench.reading.columns import Column
from affectbench.tracks.msp_conversation import ATTRIBUTES, PART
from affectbench_toolkit.audit.parts import Labelled, Section, listed
from affectbench_toolkit.corpora.msp_conversation.importer import conversation_of

COLUMNS = tuple(
    Column(f"{attribute}_{fact}", numeric=True, optional=True)
    for attribute in ATTRIBUTES
    for fact in ("raters", "alpha")
)
SUBJECTS = "conversations"
_SMALL_SCALE = 10
_STRETCH = 100


def subjects(labels: Labelled) -> pd.Series:
    """Speakers are not in the labels, so conversations stand in for them."""
    return pd.Series(labels.stated[PART].unique()).map(conversation_of)


def simulate(labels: Labelled, skill: float, rng: np.random.Generator) -> pd.DataFrame:
    """Each stretch of 10 s is right, or else holds the traces of some other moment."""
    frames = np.arange(len(labels.rows))
    stretch = frames // _STRETCH
    shifts = rng.integers(len(frames), size=stretch[-1] + 1)
    shifts[rng.random(len(shifts)) < skill] = 0
    taken = (frames + shifts[stretch]) % len(frames)
    return pd.DataFrame({name: labels.rows[name].to_numpy()[taken] for name in ATTRIBUTES})


def _by_part(labels: Labelled, column: str) -> pd.Series:
    if column not in labels.stated:
        return pd.Series(dtype=float)
    numbers = pd.to_numeric(labels.stated[column], errors="coerce")
    return numbers.groupby(labels.stated[PART]).first().dropna()


def oddities(labels: Labelled) -> Iterator[str]:
    """Flat traces, another scale, raters at odds, and parts that are resampled apart."""
    rows = labels.rows
    parts = rows.groupby(PART, observed=True)
    for name in ATTRIBUTES:
        if flat := list(parts[name].max().index[parts[name].max() == parts[name].min()]):
            yield f"{name} never changes in {listed(flat)}, where a moving trace scores 0 per part."
        if rows[name].abs().max() <= _SMALL_SCALE:
            yield f"{name} stays within ±{_SMALL_SCALE}; participants are told -100 to 100."
        alphas = _by_part(labels, f"{name}_alpha")
        if at_odds := list(alphas.index[alphas < 0]):
            yield f"The raters of {name.lower()} disagree (alpha under 0) in {listed(at_odds)}."
    if "group" not in rows and subjects(labels).duplicated().any():
        yield "Parts of one conversation are resampled apart. Add a group column that joins them."


def agreement(labels: Labelled) -> Section | None:
    """From the columns `<attribute>_raters` and `<attribute>_alpha`, which hold a value a part."""
    rows = []
    for name in ATTRIBUTES:
        alphas, raters = (_by_part(labels, f"{name}_{fact}") for fact in ("alpha", "raters"))
        if len(alphas):
            span = f"{raters.min():.0f} to {raters.max():.0f}" if len(raters) else "not known"
            rows.append(
                (
                    name,
                    f"{len(alphas):,}",
                    span,
                    *(f"{x:.3f}" for x in (alphas.mean(), alphas.median(), alphas.min())),
                )
            )
    about = "Cronbach's alpha of the raters' traces within each part."
    header = ("Attribute", "Parts", "Raters", "Mean", "Median", "Lowest")
    return Section("Rater agreement", about, header, rows) if rows else None
