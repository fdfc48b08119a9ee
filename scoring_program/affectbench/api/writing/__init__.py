"""Turn what a model gives into an entry's zip, once it has passed the server's checks."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import numpy as np
import pandas as pd

from affectbench.api.loading import AnyReference, TrackName, load_manifests
from affectbench.api.writing.options import ClassOrder, Options, Range, Unit, is_by_target
from affectbench.api.writing.rows import rows_of
from affectbench.entries.checking import check_entry
from affectbench.entries.entry_files import render
from affectbench.entries.in_memory import by_track, check_dataframes
from affectbench.files import atomic, ownership, zips
from affectbench.problems import Finding
from affectbench.reading.table import fold
from affectbench.reference import MANIFEST, Manifest
from affectbench.targets.model_output import PREDICTIONS
from affectbench.track import DATASET, Track


@dataclass(frozen=True)
class WrittenEntry:
    """What `write_entry` returns. It serves as a path."""

    path: Path
    changes: tuple[str, ...]
    """What was done to the predictions, a sentence each."""
    warnings: tuple[Finding, ...]

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return "\n".join([*self.changes, *map(str, self.warnings), f"Wrote {self.path}."])


def write_entry(
    predictions: Any,
    reference: AnyReference,
    output: str | PathLike[str],
    *,
    track: TrackName | None = None,
    phase: str | None = None,
    settings: Mapping[str, object] | None = None,
    ids: Any = None,
    columns: Sequence[str] | None = None,
    classes: ClassOrder | Mapping[str, ClassOrder] | None = None,
    logits: bool = False,
    rescale: Range | Mapping[str, Range] | None = None,
    hop: float | None = None,
    offset: float = 0.0,
    unit: Unit | None = None,
    quiet: bool = False,
) -> WrittenEntry:
    """Make a zip that the server accepts from a model's output, and print what was changed.

    `predictions` is an array or a tensor, a DataFrame, a mapping from id to prediction, or a
    mapping from target to values. For traces, map each recording to its array; for intervals,
    to its rows of (onset, offset, class, confidence), as far as the track has them. `reference`,
    `track`, `phase` and `settings` are as for `validate`, so manifests suffice.
    In a code entry's `predict`, `reference` is its `input_dir`, and `output` its `output_dir`.
    No order is guessed:

    ids: the item of each row, if the predictions do not say.
    columns: the target in each column of an array that holds several.
    classes: the model's classes in its own order, its `id2label` or `label2id`; or these by target.
    logits: the values of a multi-label target need the sigmoid.
    rescale: the two ends of the model's scale, to map to the track's range; or these by target.
    hop, offset: value i of a trace stands at `offset + i * hop` seconds.
    unit: what onsets and offsets count, if that is not what the track counts.

    Raises `ValueError` for unclear input or if `output` holds anything but predictions, and
    `Rejected` for an invalid entry. Then nothing is written.
    """
    if (path := Path(output)).suffix.lower() != ".zip" and not path.is_dir():
        raise ValueError(f"the output must end in .zip or be a folder, not {path.name!r}")
    if isinstance(reference, str | PathLike) and Path(reference, MANIFEST).is_file():
        reference, track = (own := Path(reference).absolute()).parent, track or own.name
    manifests = load_manifests(reference, track=track, phase=phase, settings=settings)
    options = Options(ids, columns, classes, logits, rescale, hop, offset, unit)
    rows = converted(predictions, manifests, options)
    warnings, changes = check_dataframes(rows, manifests, PREDICTIONS).warnings, options.changes
    files: dict[str, bytes] = {}
    for name, found in rows.items():
        files |= render(manifests[name].track, found, manifests[name].items)
    with TemporaryDirectory() as folder:
        # Files have limits that rows in memory do not.
        zips.write(draft := Path(folder, "entry.zip" if path.is_dir() else path.name), files)
        check_entry([draft], manifests)
        try:
            if path.is_dir():
                # A file of that name could be anyone's.
                ownership.check((path / name for name in files), lambda _: False, "write_entry")
            else:
                ownership.check_entry_zip(path, files, "write_entry")
        except FileExistsError as error:
            raise ValueError(f"{error.filename}: {error.strerror}") from None
        for name, content in files.items() if path.is_dir() else [("", draft.read_bytes())]:
            atomic.write(path / name, content)
    written = WrittenEntry(path, tuple(changes.made), (*changes.findings.warnings, *warnings))
    if not quiet:
        print(written, file=sys.stderr)
    return written


def converted(
    predictions: Any, manifests: Mapping[str, Manifest], options: Options
) -> dict[str, pd.DataFrame]:
    """A model's output as each track's rows, which are yet to be checked."""
    entered = by_track(predictions, manifests)
    if isinstance(options.columns, str):
        options = replace(options, columns=[options.columns])
    _check_options(options, [manifests[name].track for name in entered])
    return {name: _rows(given, manifests[name], options) for name, given in entered.items()}


def _check_options(options: Options, tracks: Sequence[Track]) -> None:
    """An option that nothing reads would be dropped in silence."""
    kinds = {track.kind for track in tracks}
    targets = {target.name: target for track in tracks for target in track.answered}
    if options.unit not in (None, *get_args(Unit)):
        raise ValueError(f"unit= is one of {', '.join(get_args(Unit))}")
    if options.hop is not None and not (options.hop > 0 and np.isfinite(options.hop)):
        raise ValueError("hop= is the seconds from one value to the next, so it is above 0")
    if not np.isfinite(options.offset) or (options.offset and options.hop is None):
        raise ValueError("offset= is the first value's time in seconds, and goes with hop=")
    if isinstance(options.classes, str | set | frozenset):
        raise ValueError("classes= takes a list, in the model's order")
    for name, is_given, has_use in (
        ("hop", options.hop is not None, "traces" in kinds),
        ("unit", options.unit not in (None, "frames"), "intervals" in kinds),
        ("rescale", options.rescale is not None, any(t.is_continuous for t in targets.values())),
        ("classes", options.classes is not None, any(t.has_classes for t in targets.values())),
    ):
        if is_given and not has_use:
            raise ValueError(f"{name}= has no use in {', '.join(track.name for track in tracks)}")
    by_target = options.classes if is_by_target(options.classes) else None
    for name, stated in (("rescale", options.rescale), ("classes", by_target)):
        for key in stated if isinstance(stated, Mapping) else ():
            if key not in targets:
                raise ValueError(f"{name}= has {key!r}, but the targets are {', '.join(targets)}")


def _rows(given: Any, manifest: Manifest, options: Options) -> pd.DataFrame:
    """A track's rows, from its predictions or from those of each of its datasets."""
    track, items = manifest.track, manifest.items
    datasets = track.datasets_in(items)
    if not (isinstance(given, Mapping) and given and all(fold(str(k)) in datasets for k in given)):
        return rows_of(given, track, items, options)
    if options.ids is not None:
        raise ValueError("with predictions by dataset, give each dataset's ids in its predictions")
    return pd.concat(
        rows_of(part, track, items[items[DATASET] == fold(name)], options)
        for name, part in given.items()
    )
