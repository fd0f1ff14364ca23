"""The delay embedding of a series: each value set against the one a fixed delay later."""

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import validate_data

from epicrisis_training.arrays import Floats
from epicrisis_training.estimators.base import Estimator

CELLS = 12  # along each side of the grid


class PhasePortrait(TransformerMixin, Estimator):  # type: ignore[misc]
    """Each row is one series. The delay is the first lag at which the training rows' autocorrelation is under 1/e.

    `pairs` lists both coordinates of every point, which only repeats the series. `grid` gives the share of time spent
    near each node of a grid, which no longer depends on where the beats fall.
    """

    def __init__(self, form: Literal["pairs", "grid"] = "grid") -> None:
        self.form = form

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64, ensure_min_features=2)
        centred = rows - rows.mean(axis=1, keepdims=True)
        lags = range(1, rows.shape[1] // 2 + 1)
        faded = (lag for lag in lags if np.mean(centred[:, lag:] * centred[:, :-lag]) < centred.var() / np.e)
        self.delay_ = next(faded, lags[-1])
        self.low_, self.step_ = rows.min(), np.ptp(rows) / (CELLS - 1) or 1.0
        embedded = self._embedded(rows)
        self.mean_ = embedded.mean(axis=0)
        self.scale_ = np.sqrt(np.square(embedded - self.mean_).mean()) or 1.0  # one scale, as the columns are alike
        return self

    def _embedded(self, rows: Floats) -> Floats:
        places = (rows - self.low_) / self.step_
        if self.form == "pairs":
            return np.hstack([places[:, : -self.delay_], places[:, self.delay_ :]])
        # A point is shared among its neighbouring nodes, so that a small change in the series makes a small one here.
        shares = np.maximum(0, 1 - np.abs(places[:, :, np.newaxis] - np.arange(CELLS)))
        visits: Floats = shares[:, : -self.delay_].transpose(0, 2, 1) @ shares[:, self.delay_ :]
        return np.log1p(visits).reshape(len(rows), -1)

    def transform(self, X: Any) -> Floats:
        embedded: Floats = (self._embedded(self._rows(X)) - self.mean_) / self.scale_
        return embedded
