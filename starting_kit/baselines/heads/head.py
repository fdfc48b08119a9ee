"""A linear model on each encoder's features, tuned on held-out rows, and their weighted mean."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import issparse
from threadpoolctl import ThreadpoolController

from affectbench.metrics.metric import OWN_RULE, Metric
from baselines.console import InputError, note, progress
from baselines.data import FOLD, splits, trained_on
from baselines.encoders.encoder import Features
from baselines.model_file import Parameters

Matrix = Any
"""A row an item: an array, or a sparse matrix."""

PROBABILITY = "<probability of {}>"
_THREADS = ThreadpoolController()
_BANDS = ("low", "middle", "top")
_BAND_CHOICES = ((1,), (2,), (1, 2), (0, 1, 2))
_PENALTY_FACTOR, _MOST_PENALTY_STEPS = 3.0, 5
_FUSION_STEPS = 10
_MANY_FEATURES = 20_000_000


def matrix(features: Features, bands: Sequence[int]) -> Matrix:
    """These bands, side by side."""
    if issparse(features):
        return features
    chosen = features[:, list(bands)].reshape(len(features), -1)
    return chosen.astype(np.result_type(chosen, np.float32), copy=False)


def standardizer(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the scale of each feature. A constant feature keeps its scale."""
    spread = features.std(axis=0, dtype=float)
    return features.mean(axis=0, dtype=float), np.where(spread > 1e-6, spread, 1)


@dataclass(frozen=True)
class Head(ABC):
    """Learns one target. Its truth and its outputs are arrays with a column for each name."""

    target: Any
    metric: Metric = OWN_RULE
    """The first metric that scores the target, which the head leans towards."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        """What these training rows give the head to predict, such as their classes."""
        return [column.name for column in self.target.columns]

    def truth(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        """The outputs that would be right. NaN where there is no label."""
        return rows[list(names)].to_numpy(float)

    def first_penalty(self, features: Matrix) -> float:
        """The L2 penalty at which the search starts. This one suits logistic regression."""
        return 0.5 if issparse(features) else features.shape[1] / 10

    @abstractmethod
    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        """The weights and the bias of each output."""

    @abstractmethod
    def link(self, sums: np.ndarray) -> np.ndarray:
        """The outputs, from the weighted sums of the features."""

    @abstractmethod
    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """What tuning makes small."""

    @abstractmethod
    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """The entry's columns."""

    def probabilities(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """Each class's probability."""
        return dict(zip(map(str, model["names"]), outputs.T, strict=True))

    def predictions(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        """The entry's columns, and one under `PROBABILITY` for each class."""
        of_class = self.probabilities(model, outputs).items()
        more = {f"{PROBABILITY.format(self.target.name)}{name}": p for name, p in of_class}
        return self.columns(model, outputs) | more

    def decision(self, outputs: np.ndarray, truth: np.ndarray) -> Parameters:
        """What else `columns` needs, from the outputs of held-out rows (NaN in the others)."""
        return {}

    def fit(self, sources: Sequence[Features], rows: pd.DataFrame) -> tuple[Parameters, np.ndarray]:
        """A tuned model, and the outputs that held-out rows got; NaN in the other rows."""
        labelled, fold = self.target.is_scored(rows), rows[FOLD].to_numpy()
        final = labelled & trained_on(fold)
        if not final.any() or not (names := self.names(rows[final])):
            raise InputError(f"No training row has a label for {self.target.name}.")
        truth = self.truth(rows, names)
        folds = splits(fold, labelled)
        if not folds:
            note(f"{self.target.name}: too few groups to tune on.")
        # The products are too small to share among threads. Whole folds are shared instead.
        with _THREADS.limit(limits=1):
            steps = progress(sources, f"Fitting {self.target.name}")
            tuned = [self._tune(features, truth, folds, final) for features in steps]
        each = np.array([outputs for _, outputs in tuned])
        held = ~np.isnan(each[0, :, 0])
        shares = self._shares(each[:, held], truth[held])
        outputs = np.tensordot(shares, each, 1)
        model = {
            "names": names,
            "shares": shares,
            "linear": {str(at): linear for at, (linear, _) in enumerate(tuned)},
        }
        return model | self.decision(outputs, truth), outputs

    def outputs(self, model: Parameters, sources: Sequence[Features]) -> np.ndarray:
        """The weighted mean of what each encoder's model gives."""
        total: Any = 0
        for at, linear in model["linear"].items():
            features = matrix(sources[int(at)], linear["bands"])
            if features.shape[1] != linear["weights"].shape[1]:
                raise InputError("The features are not as wide as those of training.")
            total = total + model["shares"][int(at)] * self._apply(linear, features)
        return total

    def _apply(self, linear: Parameters, features: Matrix) -> np.ndarray:
        return self.link(features @ linear["weights"].T + linear["bias"])

    def _linear(self, features: Matrix, truth: np.ndarray, penalty: float) -> Parameters:
        """Solve on standardized features, and fold the standardizing into the weights."""
        mean, scale = np.zeros(features.shape[1]), np.ones(features.shape[1])
        if not issparse(features):
            mean, scale = standardizer(features)
            features = (features - mean.astype(features.dtype)) / scale.astype(features.dtype)
        if issparse(features) or features.shape[1] < 1.5 * len(features):
            weights, bias = self.solve(features, truth, penalty)
        else:
            # The weights lie in the span of the rows, and a basis of that is faster to solve in.
            rows = features.astype(float)
            basis = cholesky(rows @ rows.T + 1e-6 * np.eye(len(rows)), lower=True)
            weights, bias = self.solve(basis.astype(features.dtype), truth, penalty)
            weights = solve_triangular(basis, weights.T, trans="T", lower=True).T @ rows
        return {"weights": weights / scale, "bias": bias - (weights / scale) @ mean}

    def _tune(
        self,
        features: Features,
        truth: np.ndarray,
        folds: Sequence[tuple[np.ndarray, np.ndarray]],
        final: np.ndarray,
    ) -> tuple[Parameters, np.ndarray]:
        """Choose the bands, then the penalty, by held-out loss, and fit on the `final` rows."""
        count = 1 if issparse(features) else features.shape[1]
        choices = _BAND_CHOICES if count == len(_BANDS) else (tuple(range(count)),)
        held = np.any([rows for _, rows in folds], axis=0)

        def penalty(chosen: Matrix, step: int) -> float:
            return self.first_penalty(chosen) * _PENALTY_FACTOR**step

        @cache
        def trial(bands: tuple[int, ...], step: int) -> tuple[float, np.ndarray]:
            chosen, outputs = matrix(features, bands), np.full(truth.shape, np.nan)

            def hold_out(fit: np.ndarray, rows: np.ndarray) -> None:
                linear = self._linear(chosen[fit], truth[fit], penalty(chosen, step))
                outputs[rows] = self._apply(linear, chosen[rows])

            # Each fold copies the features, so those of a large corpus take turns.
            with ThreadPoolExecutor(None if chosen.size < _MANY_FEATURES else 1) as threads:
                list(threads.map(hold_out, *zip(*folds, strict=True)))
            return self.loss(outputs[held], truth[held]) if folds else 0, outputs

        bands, step = min(choices, key=lambda bands: trial(bands, 0)[0]), 0
        # The loss has one minimum, so walk downhill.
        for way in (1, -1):
            while (
                abs(step + way) <= _MOST_PENALTY_STEPS
                and trial(bands, step + way)[0] < trial(bands, step)[0]
            ):
                step += way
        chosen, (loss, outputs) = matrix(features, bands), trial(bands, step)
        if folds:
            layers = f"{' + '.join(_BANDS[at] for at in bands)} layers, " * (len(choices) > 1)
            told = f"{layers}penalty {penalty(chosen, step):.3g}, held-out loss {loss:.4f}"
            note(f"{self.target.name}: {told}.")
        linear = self._linear(chosen[final], truth[final], penalty(chosen, step))
        return linear | {"bands": bands}, outputs

    def _shares(self, each: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Each encoder's weight: hand out tenths, each to the one that then helps most."""
        if len(each) == 1 or not len(truth):
            return np.full(len(each), 1 / len(each))
        counts = np.zeros(len(each))
        for given in range(1, _FUSION_STEPS + 1):
            total = np.tensordot(counts, each, 1)
            counts[np.argmin([self.loss((total + one) / given, truth) for one in each])] += 1
        shares = counts / _FUSION_STEPS
        note(f"{self.target.name}: the encoders' weights are {', '.join(map(str, shares))}.")
        return shares
