"""Puts a card's inputs on a common scale, inside the model."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import validate_data

from epicrisis_training.arrays import Floats
from epicrisis_training.estimators.base import Estimator


class Encoder(TransformerMixin, Estimator):  # type: ignore[misc]
    """Standardises numbers. `levels` gives the columns that hold codes 0, 1, ... and how many each has.

    A code becomes indicators, which are centred but not scaled: scaling would let a rare sign outweigh all else.
    """

    def __init__(self, levels: Mapping[int, int] | None = None) -> None:
        self.levels = levels

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64)
        columns: list[tuple[int, float]] = []  # where each comes from, and the code that it marks or NaN for a number
        for source in range(rows.shape[1]):
            count = (self.levels or {}).get(source)
            codes = [np.nan] if count is None else [1] if count == 2 else range(count)
            columns += [(source, code) for code in codes]
        self.sources_ = np.array([source for source, _ in columns])
        self.codes_ = np.array([code for _, code in columns], dtype=np.float64)
        spread = (expanded := self._expanded(rows)).std(axis=0)
        self.mean_ = expanded.mean(axis=0)
        self.scale_ = np.where(np.isnan(self.codes_) & (spread > 1e-12), spread, 1.0)
        return self

    def _expanded(self, rows: Floats) -> Floats:
        picked = rows[:, self.sources_]
        return np.where(np.isnan(self.codes_), picked, picked == self.codes_)

    def transform(self, X: Any) -> Floats:
        encoded: Floats = (self._expanded(self._rows(X)) - self.mean_) / self.scale_
        return encoded
