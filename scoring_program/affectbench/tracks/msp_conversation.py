"""MSP-Conversation: follow arousal, valence and dominance through a conversation."""

import numpy as np
import pandas as pd

from affectbench import limits
from affectbench.metrics.concordance import ccc_of_moments, moments
from affectbench.metrics.ratios import ratio
from affectbench.problems import SHOWN_PER_FILE, Findings
from affectbench.reading.columns import Column
from affectbench.reading.items import locate, report_missing
from affectbench.reading.table import Table
from affectbench.tracks import frames
from affectbench.tracks.declaration import Arrays, EntryFile, Labels, Score, Settings, Tally, Track

PART, TIME = "Conversation_part", "Central_Time"
ATTRIBUTES = ("Arousal", "Valence", "Dominance")
_SMALL_SCALE = 10

_FRAME = (
    Column(PART, "The conversation part, as in the manifest."),
    Column(TIME, "Seconds from the part's start, one row every 0.1 s.", numeric=True),
)
_VALUES = (
    Column("Arousal", "From -100 (calm) to 100 (active).", (25.5, 27.0, 24.25), numeric=True),
    Column("Valence", "From -100 (negative) to 100 (positive).", (-4.5, 12.0), numeric=True),
    Column("Dominance", "From -100 (weak) to 100 (strong).", (30.0, 33.5, 31.0), numeric=True),
)


def _read_times(table: Table) -> np.ndarray:
    return table.numbers(TIME, -frames.MAX_TIME, frames.MAX_TIME)


def _read_values(table: Table) -> Arrays:
    return {name: table.numbers(name, -100, 100) for name in ATTRIBUTES}


def _timeline(items: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    codes, names = pd.factorize(items[PART])
    return list(names), frames.timeline(codes, items[TIME].to_numpy())


def _read_labels(table: Table, items: pd.DataFrame, settings: Settings) -> Arrays:
    fix = "Give each part a frame every 0.1 s; only its last may be off that grid."
    table.flag(frames.badly_spaced(_timeline(items)[1]), "A frame is off the grid", fix, TIME)
    return _read_values(table)


def _check(
    tables: list[tuple[EntryFile, Table]], manifest: pd.DataFrame, settings: Settings
) -> Arrays:
    names, due = _timeline(manifest)
    pieces, columns, present = [], [], np.zeros(len(names), bool)
    for _, table in tables:
        part, time, values = locate(table, PART, names), _read_times(table), _read_values(table)
        present[part[part >= 0]] = True
        placed = (part >= 0) & ~np.isnan(time)
        piece = {PART: part, TIME: time, **values}
        columns.append(piece if placed.all() else {k: v[placed] for k, v in piece.items()})
        pieces.append(table.take(placed))
    rows = columns[0]
    if len(columns) > 1:
        rows = {name: np.concatenate([piece[name] for piece in columns]) for name in rows}
    alignment = frames.align(due, frames.timeline(rows[PART], rows[TIME]))

    findings, files = pieces[0].findings, ", ".join(table.file for table in pieces)
    absent = [name for name, found in zip(names, present, strict=True) if not found]
    report_missing(absent, "A conversation part is missing", files, findings)
    missing = np.flatnonzero(alignment.row < 0)
    missing = missing[present[pd.factorize(manifest[PART])[0][missing]]] if absent else missing
    if len(missing) or alignment.stray.any():
        _explain_times(rows, manifest, files, findings)
    shown = manifest.iloc[missing[:SHOWN_PER_FILE]]
    described = [f"{part} at {time:g} s" for part, time in shown.itertuples(index=False)]
    report_missing(described, "A frame has no row", files, findings, len(missing))
    _report_spare_rows(pieces, alignment)
    if findings.problems:
        return {}
    predictions = {name: rows[name][alignment.row] for name in ATTRIBUTES}
    for name, values in predictions.items():
        _warn_of_scale(values, name, files, findings)
    return predictions


def _explain_times(rows: Arrays, manifest: pd.DataFrame, files: str, findings: Findings) -> None:
    """Name a wrong rate or origin, which would otherwise show only as thousands of bad rows."""
    order = np.lexsort((rows[TIME], rows[PART]))
    part, time = rows[PART][order], rows[TIME][order]
    gaps = np.diff(time)[np.diff(part) == 0]
    if (gaps > 0).any() and abs((step := np.median(gaps[gaps > 0])) - frames.STEP) > 0.002:
        fix = f"The rows are {step:.4g} apart. Write one every 0.1, with the time in seconds."
        findings.add("The frame rate is wrong", fix, file=files, column=TIME)
    firsts = np.flatnonzero(np.diff(part, prepend=-1))
    due = manifest.drop_duplicates(PART)[TIME].to_numpy()[part[firsts]]
    shifted = np.flatnonzero(np.abs(time[firsts] - due) > frames.TOLERANCE + 1e-6)
    if 2 * len(shifted) >= len(firsts) > 0:
        found, expected = time[firsts[shifted[0]]], due[shifted[0]]
        fix = f"A part starts at {found:g}, not {expected:g}. Count from each part's own start."
        findings.add("The time origin is wrong", fix, file=files, column=TIME)


def _report_spare_rows(pieces: list[Table], alignment: frames.Alignment) -> None:
    cuts = np.cumsum([len(table) for table in pieces])[:-1]
    for mask, kind, fix in (
        (alignment.repeated, "A frame has two rows", "Keep one, and each part in one file."),
        (alignment.stray, "A row is at no frame", "Use the manifest's times, within 0.02 s."),
        (
            alignment.tail,
            "Rows in the 3 s after a part's last frame are ignored",
            "Leave them out: raters react late, so the end has no labels.",
        ),
    ):
        for table, where in zip(pieces, np.split(mask, cuts), strict=True):
            table.flag(where, kind, fix, TIME, warning=mask is alignment.tail)


def _warn_of_scale(values: np.ndarray, column: str, files: str, findings: Findings) -> None:
    low, high = values.min(), values.max()
    if low < high and max(-low, high) <= _SMALL_SCALE:
        fix = f"They lie from {low:.3g} to {high:.3g}. Map them to -100..100: CCC punishes scale."
        kind = "The values look like another scale"
        findings.add(kind, fix, file=files, column=column, warning=True)


def _reduce(predictions: pd.DataFrame, labels: Labels, findings: Findings) -> Tally:
    starts = np.flatnonzero(np.diff(pd.factorize(labels.rows[PART])[0], prepend=-1))
    pairs = ((labels.rows[name].to_numpy(), predictions[name].to_numpy()) for name in ATTRIBUTES)
    sums = np.stack([moments(truth, prediction, starts) for truth, prediction in pairs], axis=1)
    per_part = ccc_of_moments(sums).mean(axis=1)
    return Tally(starts, {"moments": sums, "ccc": per_part, "parts": np.ones(len(starts))})


def _finish(sums: Arrays, settings: Settings) -> Arrays:
    joined = ccc_of_moments(sums["moments"])
    return {
        "msp_ccc": joined.mean(axis=-1),
        **{f"msp_ccc_{name.lower()}": joined[:, at] for at, name in enumerate(ATTRIBUTES)},
        "msp_ccc_per_part": ratio(sums["ccc"], sums["parts"]),
    }


TRACK = Track(
    name="msp-conversation",
    title="MSP-Conversation continuous attributes",
    position=30,
    files=(
        EntryFile(
            "msp_conversation_pred.csv",
            (*_FRAME, *_VALUES),
            max_rows=limits.ROWS,
            any_name=True,
            in_pieces=True,
        ),
    ),
    manifest_columns=_FRAME,
    label_columns=_VALUES,
    key=(PART, TIME),
    unit=(PART,),
    entries_per_day=1,
    read_items=lambda table: {PART: table.names(PART), TIME: _read_times(table)},
    read_labels=_read_labels,
    check=_check,
    reduce=_reduce,
    finish=_finish,
    scores=lambda settings: (
        Score("msp_ccc", "Mean CCC", "The mean of the three attributes' CCCs.", low=-1),
        *(
            Score(
                f"msp_ccc_{name.lower()}",
                f"{name} CCC",
                f"CCC of {name.lower()} over all frames joined (our choice).",
                low=-1,
            )
            for name in ATTRIBUTES
        ),
        Score("msp_ccc_per_part", "CCC per part", "CCC within each part, averaged.", low=-1),
    ),
)
