"""Entries that look at no recording, and the perfect one, scored as any entry is."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from affectbench.entry import check_entry
from affectbench.problems import Findings
from affectbench.reading.table import to_number
from affectbench.scoring import ScoredTrack, score_track
from affectbench_toolkit.audit.parts import Labelled, particular
from affectbench_toolkit.entry_files import render


def truth(labels: Labelled) -> pd.DataFrame | None:
    """A perfect entry's rows. Without the track's help, that takes columns of the same names."""
    track = labels.track
    if own := particular(track, "truth"):
        return own(labels)
    columns = [column for column in track.files[0].columns if column.name in labels.stated]
    required = {column.name for column in track.files[0].columns if not column.optional}
    if not track.one_label_row or not required <= set(labels.stated):
        return None
    rows = labels.stated[list(dict.fromkeys(c.name for c in (*track.manifest_columns, *columns)))]
    numbers = {
        column.name: rows[column.name].map(to_number)
        for column in columns
        if column.numeric and rows[column.name].dtype.kind not in "iuf"
    }
    return rows.assign(**numbers)


def answer_columns(labels: Labelled, rows: pd.DataFrame) -> list[str]:
    """The columns that a participant fills in."""
    return [name for name in rows if name not in labels.reference.manifest.items]


def _usual(values: pd.Series) -> object:
    return values.mean() if values.dtype.kind in "iuf" else values.mode().iloc[0]


def _guess(labels: Labelled, rows: pd.DataFrame, rng: np.random.Generator | None) -> pd.DataFrame:
    alike = list(particular(labels.track, "ALIKE", ()))
    strata = rows.groupby(alike, observed=True).indices.values() if alike else [slice(None)]
    guesses = {}
    for name in answer_columns(labels, rows):
        numeric = rows[name].dtype.kind in "iuf"
        guesses[name] = guess = np.empty(len(rows), float if numeric else object)
        for at in strata:
            pool = rows[name].iloc[at].dropna()
            if pool.empty:  # Nothing is scored here, so any valid answer does.
                guess[at] = next(
                    c for c in labels.track.files[0].columns if c.name == name
                ).examples[0]
            else:
                guess[at] = rng.choice(pool.to_numpy(), len(guess[at])) if rng else _usual(pool)
    return rows.assign(**guesses)


def constant(labels: Labelled, perfect: pd.DataFrame) -> pd.DataFrame:
    """The most frequent label of each column, or the mean of a numeric one."""
    own = particular(labels.track, "constant")
    return own(labels) if own else _guess(labels, perfect, None)


def prior(labels: Labelled, perfect: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """For each item, the label of an item drawn at random."""
    own = particular(labels.track, "prior")
    return own(labels, rng) if own else _guess(labels, perfect, rng)


def scored(labels: Labelled, rows: pd.DataFrame) -> ScoredTrack:
    """Write the rows as an entry's files, check them and score them."""
    track, manifest = labels.track, labels.reference.manifest
    with TemporaryDirectory() as folder:
        for name, content in render(track, rows).items():
            Path(folder, name).write_bytes(content)
        entry = check_entry([Path(folder)], {track.name: manifest})
    return score_track(entry.predictions[track.name], labels.reference, Findings())
