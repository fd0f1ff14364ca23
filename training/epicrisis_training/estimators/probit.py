"""Probit regression. scikit-learn has the logit, but not this."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtr

from epicrisis_training.arrays import Floats
from epicrisis_training.estimators.base import ProbabilisticClassifier, both_classes


class Probit(ProbabilisticClassifier):
    binary_only = True

    def __init__(self, penalty: float = 1.0) -> None:
        self.penalty = penalty

    def fit(self, X: Any, y: Any) -> Self:
        rows, labels = self._training_rows(X, y)
        signed = np.column_stack([rows, np.ones(len(rows))]) * (2 * labels - 1)[:, np.newaxis]
        penalties = np.append(np.full(rows.shape[1], self.penalty), 0)

        def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
            margins = signed @ weights
            logs = log_ndtr(margins)
            hazards = np.exp(-0.5 * margins**2 - logs) / np.sqrt(2 * np.pi)
            return 0.5 * penalties @ weights**2 - logs.sum(), penalties * weights - signed.T @ hazards

        weights = minimize(loss_and_gradient, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B").x
        self.coef_, self.intercept_ = weights[:-1], weights[-1]
        return self

    def predict_proba(self, X: Any) -> Floats:
        return both_classes(ndtr(self._rows(X) @ self.coef_ + self.intercept_))
