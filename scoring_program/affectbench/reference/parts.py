"""A track's public side, its hidden side, and the two together."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from affectbench.errors import OrganizerError
from affectbench.neural import settings as models
from affectbench.problems import Finding
from affectbench.settings import Settings
from affectbench.track import DATASET, Score, Track

Side = Literal["private", "public"]
_Arguments = ParamSpec("_Arguments")
_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Manifest:
    """A track's public side: all that checking an entry may see."""

    track: Track
    items: pd.DataFrame
    """One row an item, sorted by key, so that the order cannot leak labels."""

    @property
    def settings(self) -> Settings:
        """The track's settings in this phase."""
        return self.track.settings

    def left_out(self, predictions: pd.DataFrame) -> list[str]:
        """The datasets for which a partial entry's checked predictions have no row."""
        if not self.track.partial:
            return []
        entered = set(self.items[DATASET].take(predictions.index).unique())
        return [name for name in self.track.datasets_in(self.items) if name not in entered]


@dataclass(frozen=True)
class Labels:
    """A track's hidden side."""

    rows: pd.DataFrame
    """The scored rows of `labels.csv`, indexed by their item's position in the manifest."""
    folder: Path
    """Where they were read; for labels held in memory, the current folder."""


@dataclass(frozen=True)
class Reference:
    """A track's manifest with its labels. If some rows are private, it covers those alone."""

    manifest: Manifest
    labels: Labels
    truth: pd.DataFrame
    """Like the labels' rows, but one for each scored item, and with a column for each target."""
    groups: np.ndarray
    """For each row of the truth, the number of the group that it is resampled with."""
    grouped_by: str
    """The columns that say what a group is."""
    scores: tuple[Score, ...]
    """Every score that an entry can get, headline first."""
    warnings: tuple[Finding, ...]
    """Warnings about the labels and the declaration. They quote no label."""
    side: Side | None = None
    """The rows that it covers, if not all. The labels in a bundle have only the public ones."""
    has_private_rows: bool = False
    """Whether the file that it was read from marks any row as private."""
    people: pd.Categorical | None = field(default=None, compare=False)
    """For each row of the truth, who was recorded, if only that tells its group."""
    all_rows: "Reference | None" = field(default=None, compare=False)
    load_public: "Callable[[], Reference] | None" = field(default=None, compare=False)
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False)

    def __repr__(self) -> str:
        return (
            f"<the labels of {self.track.name}: {len(self.truth):,} {self.side or 'scored'} items>"
        )

    @cached_property
    def public(self) -> "Reference | None":
        """The public rows, as the site scores them. None unless this covers private rows."""
        return self.load_public() if self.load_public else None

    @property
    def whole(self) -> "Reference":
        """The rows of both sides together."""
        return self.all_rows or self

    @property
    def track(self) -> Track:
        """The track that the labels are for."""
        return self.manifest.track

    @property
    def group_count(self) -> int:
        """How many groups have a scored item."""
        return int(self.groups.max()) + 1

    def beside_truth(self, predictions: pd.DataFrame, left_out: Sequence[str]) -> pd.DataFrame:
        """The predictions for the rows of the truth. Blanks stand in for a dataset left out."""
        if self.track.kind == "intervals":
            return predictions
        if not left_out:
            is_whole = len(predictions) == len(self.truth)
            return predictions if is_whole else predictions.take(self.truth.index)
        found = predictions.reindex(self.truth.index)
        is_absent = ~self.truth.index.isin(predictions.index)
        for target in self.track.targets.values():
            for column in (column for column in target.columns if column.name in found):
                nothing = frozenset[str]() if column.separator else "" if target.is_text else None
                values = found[column.name].values.copy()
                values[is_absent] = target.as_column([0 if column.numeric else nothing])[0]
                found[column.name] = pd.Series(values, found.index, values.dtype)
        return found

    def behind(self, keys: Iterable[str]) -> list[Score]:
        """The scores of these keys, each after all that its formula takes."""
        scores = (self._by_key[key] for key in keys if key in self._by_key)
        return [part for score in scores for part in (*self.behind(score.parts), score)]

    @cached_property
    def _by_key(self) -> dict[str, Score]:
        return {score.key: score for score in self.scores}

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of the scored labels that ignores how their file was saved."""
        digest = hashlib.sha256()
        unscored = [column.name for column in self.track.optional_manifest_columns]
        for name, column in self.labels.rows.items():
            if name in unscored:
                continue
            texts = []
            if column.dtype.kind == "f":
                # Parsers may differ in a float's last bit, which single precision drops.
                with np.errstate(over="ignore"):
                    values = column.to_numpy().astype("<f4", copy=False) + np.float32(0)
                np.fmin(values, np.float32(np.inf), out=values)
            else:
                codes, distinct = pd.factorize(column)
                values = codes.astype("<i4")
                texts = [t if isinstance(t, str) else repr(sorted(t)) for t in distinct.tolist()]
            digest.update("\0".join([str(name), *texts]).encode())
            digest.update(values.data)
        return digest.hexdigest()[:12]

    @property
    def setup(self) -> models.Setup:
        """Where the models and synonyms that the settings name are found."""
        return models.Setup(self.track.settings, self.labels.folder)

    @property
    def files(self) -> dict[str, Path]:
        """The further files and folders that scoring reads. They travel with the labels."""
        found = {name: self.track.folder / name for name in self.track.own_files}
        for path in found.values():
            if not path.exists():
                raise OrganizerError(f"{path} is missing, and {self.track.name} declares it.")
        names = models.reference_files(self.track.models, self.setup)
        return found | {name: self.labels.folder / name for name in names}

    @property
    def scoring_seconds(self) -> float:
        """A rough time for one entry on two CPU cores. Without a model it is negligible."""
        texts = sum(target.is_text for target in self.track.answered) * len(self.truth)
        each = sum(model.seconds for model in self.track.models)
        return models.LOADING_SECONDS + texts * each if self.track.models else 0


def once_per_reference(
    work: Callable[Concatenate[Reference, _Arguments], _Found],
) -> Callable[Concatenate[Reference, _Arguments], _Found]:
    """Keep what a function works out from the labels alone, for the next entry."""

    @wraps(work)
    def kept(reference: Reference, /, *args: _Arguments.args, **named: _Arguments.kwargs) -> _Found:
        if (key := (work, *args, *named.items())) not in reference._kept:
            # Of two threads, both get what the first has found.
            reference._kept.setdefault(key, work(reference, *args, **named))
        found: _Found = reference._kept[key]
        return found

    return kept
