"""The entries that the audit simulates: the constant, the prior and the perfect one.

Each is a DataFrame of predictions as the scorer holds them: a row for each row of the truth, or
for intervals a row for each interval, indexed by its recording.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from affectbench.kinds.ids import codes_of, names_of, own_ids
from affectbench.kinds.intervals import INTERVAL, outcome_columns
from affectbench.kinds.traces import recording_of
from affectbench.metrics.tokens import tokenize
from affectbench.reference import Labels, Reference
from affectbench.reference.manifest_rows import changes
from affectbench.stats import guesses
from affectbench.stats.guesses import questions_of, rows_by_bin
from affectbench.targets import Target
from affectbench.targets.target import QUESTION, Arrays
from affectbench.track import DATASET, OFFSET, ONSET, Track

STRETCH_SECONDS = 10
"""In a trace, a guess is right or wrong for this long."""
_MOST_TILES = 100_000
_ENOUGH_FRAMES, _FEWEST_FRAMES_A_STRETCH = 10_000, 5


def part_of(reference: Reference, rows: np.ndarray) -> Reference:
    """As if only these rows of the truth were scored. Their positions must ascend."""
    truth, labels = reference.truth.iloc[rows], reference.labels
    kept = Labels(labels.rows[labels.rows.index.isin(truth.index)], labels.folder)
    groups = pd.factorize(reference.groups[rows])[0]
    return replace(reference, labels=kept, truth=truth, groups=groups)


def thinned(reference: Reference) -> Reference:
    """Errors in a trace last a whole stretch, so a few of its frames say as much as all."""
    if not (time := reference.track.time):
        return reference
    most = round(STRETCH_SECONDS / time.step) // _FEWEST_FRAMES_A_STRETCH
    stride = min(most, len(reference.truth) // _ENOUGH_FRAMES)
    return (
        part_of(reference, np.arange(0, len(reference.truth), stride)) if stride > 1 else reference
    )


def item_names(track: Track, rows: pd.DataFrame) -> list[str]:
    """What the report calls these rows of the truth or the labels."""
    names = names_of(rows, own_ids(track))
    return (
        [f"{d} {n}" for d, n in zip(rows[DATASET], names, strict=True)] if track.datasets else names
    )


def example(reference: Reference, row: int) -> str:
    """The item at this position in the truth, with its time or question."""
    track, rows = reference.track, reference.truth.iloc[[row]]
    time = f" at {rows[track.time.column].iloc[0]:g} s" if track.time else ""
    question = f' ("{rows[QUESTION].iloc[0]}")' if QUESTION in rows else ""
    return f"{item_names(track, rows)[0]}{time}{question}"


def labelled_targets(reference: Reference) -> list[Target]:
    """The targets that an entry fills in and these labels have."""
    return [t for t in reference.track.answered if t.columns[0].name in reference.truth]


def yes_or_no(reference: Reference, target: Target) -> dict[str, np.ndarray]:
    """The positions of the questions whose true answer is "yes", and "no", if there are any."""
    if not target.is_text or QUESTION not in reference.truth:
        return {}
    words = reference.truth[target.name].map(lambda t: " ".join(tokenize(t[0])), "ignore")
    return {word: at for word in ("no", "yes") if len(at := np.flatnonzero(words == word))}


def as_entry(reference: Reference, columns: Arrays) -> pd.DataFrame:
    """The columns of the answered targets, with those that are read out of them."""
    read = {
        name: target.read_answers(reference.truth[QUESTION], columns[target.reading.source])[0]
        for name, target in reference.track.targets.items()
        if target.reading and target.reading.source in columns
    }
    return pd.DataFrame(columns | read, reference.truth.index, copy=False)


def of_rows(reference: Reference, rows: pd.DataFrame) -> pd.DataFrame:
    """From an entry that has a row for each item of the manifest."""
    names = [column.name for target in labelled_targets(reference) for column in target.columns]
    return as_entry(reference, {name: rows[name].values[reference.truth.index] for name in names})


def perfect(reference: Reference) -> pd.DataFrame:
    """The truth, with a constant answer where it is not scored."""
    rows = guesses.perfect(reference)
    if reference.track.kind == "intervals":
        return rows[[*INTERVAL, *outcome_columns(reference.track)]]
    return of_rows(reference, rows)


def constant(reference: Reference, best: pd.DataFrame) -> pd.DataFrame:
    """One answer for all rows, or for each question. For intervals, tiles of one length."""
    if reference.track.kind != "intervals":
        return of_rows(reference, guesses.constant(reference))
    if best.empty:
        return best
    length = _lengths(reference, best).groupby(_datasets(reference, best)).transform("median")
    length = length if reference.track.in_seconds else length.round().astype(int)
    recordings = best.assign(length=length.to_numpy(), end=_ends(best)).groupby(level=0).first()
    counts = (recordings["end"] // recordings["length"] + 1).clip(
        1, _MOST_TILES // len(recordings) + 1
    )
    tiles = recordings.loc[recordings.index.repeat(counts.astype(int))]
    onset = tiles.groupby(level=0).cumcount().to_numpy() * tiles["length"].to_numpy()
    offset = onset + tiles["length"].to_numpy() - reference.track.last_frame
    tiles = tiles.assign(onset=onset, offset=offset)
    averaged = {name for score in reference.scores for name in score.classes}
    for name in reference.track.targets:
        counted = best[name][best[name].isin(averaged)]
        usual_class = (counted if len(counted) else best[name]).mode().iloc[0]
        tiles[name] = pd.Categorical([usual_class] * len(tiles), dtype=best[name].dtype)
    return tiles[list(best)]


def prior(reference: Reference, best: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """For each row, the label of another, drawn at random. It has the rows of `best`."""
    if reference.track.kind == "intervals":
        drawn = best.iloc[_drawn(_datasets(reference, best), np.ones(len(best), bool), rng)]
        onset = (rng.random(len(best)) * _ends(best)).astype(best[ONSET.name].dtype)
        offset = onset + (drawn[OFFSET.name] - drawn[ONSET.name]).to_numpy()
        return drawn.assign(onset=onset, offset=offset).set_axis(best.index)
    if reference.track.time:
        stretch = stretches(reference)
        shifts = rng.integers(len(best), size=stretch[-1] + 1)
        return best.take((np.arange(len(best)) + shifts[stretch]) % len(best)).set_axis(best.index)
    columns: Arrays = {}
    questions = questions_of(reference)
    for target in labelled_targets(reference):
        others = _drawn(questions, target.is_scored(reference.truth), rng)
        columns |= {column.name: best[column.name].values[others] for column in target.columns}
    return as_entry(reference, columns)


def stretches(reference: Reference) -> np.ndarray:
    """For each frame of the truth, the number of its stretch of time."""
    track, truth = reference.track, reference.truth
    assert track.time
    seconds = truth[track.time.column].to_numpy()
    return np.cumsum(changes(recording_of(track, truth)) | changes(seconds // STRETCH_SECONDS)) - 1


def _drawn(bins: np.ndarray, eligible: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row, an eligible row of its bin; itself, if there is none."""
    drawn = np.arange(len(bins))
    for rows in rows_by_bin(bins):
        if eligible[rows].any():
            drawn[rows] = rng.choice(rows[eligible[rows]], len(rows))
    return drawn


def _lengths(reference: Reference, events: pd.DataFrame) -> pd.Series:
    return events[OFFSET.name] - events[ONSET.name] + reference.track.last_frame


def _ends(events: pd.DataFrame) -> np.ndarray:
    """Labels need not state a recording's length, so here it ends with its last event."""
    return np.asarray(events[OFFSET.name].groupby(level=0).transform("max"))


def _datasets(reference: Reference, events: pd.DataFrame) -> np.ndarray:
    if not reference.track.datasets:
        return np.zeros(len(events), np.intp)
    return codes_of(reference.manifest.items, [DATASET])[events.index]
