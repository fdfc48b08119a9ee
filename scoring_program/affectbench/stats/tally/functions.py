"""Scores that the organizer's own Python computes. Checking an entry never comes here."""

import contextlib
import importlib.util
import io
import math
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.files.yaml_file import near
from affectbench.metrics.counting import Bins, Counting, unsummed
from affectbench.problems import printable
from affectbench.reading.table import to_number
from affectbench.reference import Reference, once_per_reference
from affectbench.track import DATASET, Score

Function = Callable[[pd.DataFrame, pd.DataFrame], float]


@contextlib.contextmanager
def _running(path: Path, what: str) -> Iterator[None]:
    """What the code prints or raises may quote labels, and the log is public."""
    sink = io.StringIO()
    sys.path.insert(0, str(path.parent))
    bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with (
            contextlib.redirect_stdout(sink),
            contextlib.redirect_stderr(sink),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        module = f" ({error.name})" if isinstance(error, ModuleNotFoundError) else ""
        raise OrganizerError(
            f"{path.name}{f', line {line}' if line else ''}: {what} stopped with "
            f"{printable(type(error).__name__)}{module}. Its message is withheld, since it may "
            "quote a label."
        ) from None
    finally:
        sys.dont_write_bytecode = bytecode
        sys.path.remove(str(path.parent))


def load_function(reference: Reference, score: Score) -> Function:
    """The function that a score names, which may raise only `OrganizerError`."""
    assert score.function
    file, name = score.function
    path = reference.files[file].resolve()
    names = _import(reference, path)
    if not callable(function := names.get(name)):
        own = [key for key, value in names.items() if callable(value) and key[0] != "_"]
        raise OrganizerError(f"{score.key}: {file} defines no function {name}.{near(name, own)}")

    def call(truth: pd.DataFrame, prediction: pd.DataFrame) -> float:
        with _running(path, name):
            value = function(truth, prediction)
        if not isinstance(value, int | float | np.number | np.bool_):
            raise OrganizerError(f"{file}: {name} must return a float, not {type(value).__name__}.")
        return float(value)

    return call


@once_per_reference
def _import(reference: Reference, path: Path) -> dict[str, object]:
    spec = importlib.util.spec_from_file_location(f"_affectbench_rules_{abs(hash(path))}", path)
    assert spec and spec.loader
    before = set(sys.modules)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        with _running(path, "loading it"):
            spec.loader.exec_module(module)
    finally:
        # Another track may have a file of the same name beside its own rules.
        for name in set(sys.modules) - before:
            if (path.parent / f"{name}.py").is_file():
                del sys.modules[name]
    return vars(module)


def _plain(column: pd.Series, *, is_text: bool) -> pd.Series:
    """Text as strings, and numbers as floats."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(float) if column.dtype.kind in "fi" else column
    texts = column.array.categories.tolist()
    numbers = list(map(to_number, texts))
    are_numbers = any(texts) and all(
        not text or (math.isfinite(number) and not (text[0] == "0" and text[1:2].isdigit()))
        for text, number in zip(texts, numbers, strict=True)
    )
    if are_numbers and not is_text:
        values = np.array([*numbers, np.nan])
    else:
        values = np.array([*texts, None], object)
    return pd.Series(values[column.array.codes], column.index, values.dtype)


def function_counting(
    reference: Reference,
    score: Score,
    predictions: pd.DataFrame,
    items: pd.Index,
    left_out: Sequence[str],
) -> Counting:
    """For these items of the manifest. An item with several references has a row for each."""
    track, function = reference.track, load_function(reference, score)
    labels = reference.labels.rows[reference.labels.rows.index.isin(items)]
    labels = labels[~labels[DATASET].isin(left_out)] if left_out else labels
    labels, given = labels.reset_index(drop=True), predictions.loc[labels.index]
    item_of_row = items.get_indexer(given.index)
    given = pd.concat([labels[list(track.key)], given.reset_index(drop=True)], axis=1)
    text = {*track.id, *track.targets, *(target.truth for target in track.answered)}
    sides = [
        pd.DataFrame({name: _plain(cells, is_text=name in text) for name, cells in side.items()})
        for side in (labels, given)
    ]

    def scores(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
        times = 1 if bins.weights is None else np.rint(bins.weights[item_of_row]).astype(int)
        rows = np.repeat(np.arange(len(labels)), times)
        found = np.zeros(bins.count)
        for part, at in pd.Series(rows).groupby(bins.of_row[item_of_row[rows]]).indices.items():
            try:
                found[part] = function(*(s.take(rows[at]).reset_index(drop=True) for s in sides))
            except OrganizerError:
                # A resample may lack what the function needs, such as both classes.
                if bins.weights is None:
                    raise
                found[part] = np.nan
        return found, bins.sizes > 0

    return unsummed(score.definition.name, scores)
