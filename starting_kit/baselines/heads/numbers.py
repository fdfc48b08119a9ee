"""Ridge regression for a target that is a number."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.linear_model import Ridge

from affectbench.metrics.concordance import ccc
from baselines.heads.head import Head, Matrix, standardizer
from baselines.model_file import Parameters

# Least squares shrinks towards the mean, which these metrics punish.
_NEED_SPREAD = ("ccc", "quadratic_kappa")


class NumberHead(Head):
    """Its one output is the number."""

    def names(self, rows: pd.DataFrame) -> list[str]:
        return [self.target.name]

    def truth(self, rows: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
        return rows[list(names)].to_numpy(float)

    def first_penalty(self, features: Matrix) -> float:
        return 3 if issparse(features) else features.shape[0] / 10

    def solve(self, features: Matrix, truth: np.ndarray, penalty: float) -> tuple[Any, Any]:
        weights = Ridge(alpha=penalty).fit(features, truth).coef_.reshape(1, -1).astype(float)
        if self.metric in _NEED_SPREAD:
            weights *= truth.std() / standardizer(features @ weights.T)[1]
        return weights, (truth - features @ weights.T).mean(axis=0)

    def link(self, sums: np.ndarray) -> np.ndarray:
        return sums

    def loss(self, outputs: np.ndarray, truth: np.ndarray) -> float:
        """1 - CCC where the spread counts, else the mean squared error."""
        if self.metric in _NEED_SPREAD:
            return 1 - ccc(truth[:, 0], outputs[:, 0])
        return float(np.mean((outputs - truth) ** 2))

    def decision(self, outputs: np.ndarray, truth: np.ndarray) -> Parameters:
        """Enough decimals for a thousandth of the spread."""
        return {"decimals": max(3, 3 - int(np.floor(np.log10(np.nanstd(truth) or 1))))}

    def columns(self, model: Parameters, outputs: np.ndarray) -> dict[str, Any]:
        values = outputs[:, 0].round(int(model["decimals"]))
        return {self.target.name: values.clip(self.target.low, self.target.high)}
