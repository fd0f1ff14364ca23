"""An ensemble's weights: not negative, and adding up to 1."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from scipy.optimize import linprog, minimize

from epicrisis_training.arrays import Floats
from epicrisis_training.estimators.base import Regressor


class Combination(Regressor):
    """Each column of X is one member's out-of-fold predictions.

    The absolute loss suits a continuous target. On a label of 0 or 1 it tends to put all the weight on one member, so
    probabilities are combined by log loss.
    """

    def __init__(self, loss: Literal["absolute", "log"] = "absolute") -> None:
        self.loss = loss

    def fit(self, X: Any, y: Any) -> Self:
        predictions, targets = self._training_rows(X, y)
        solve = _least_absolute_error if self.loss == "absolute" else _least_log_loss
        weights = solve(predictions, targets).clip(0)
        self.weights_ = weights / weights.sum()
        return self

    def predict(self, X: Any) -> Floats:
        combined: Floats = self._rows(X) @ self.weights_
        return combined

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on columns that are not predictions
        return tags


def _least_absolute_error(predictions: Floats, targets: Floats) -> Floats:
    """A linear program in the weights and in each row's error above and below."""
    count, members = predictions.shape
    errors = sparse.identity(count)
    equalities = sparse.bmat([[predictions, errors, -errors], [np.ones((1, members)), None, None]])
    costs = np.concatenate([np.zeros(members), np.ones(2 * count)])
    solution: Floats = linprog(costs, A_eq=equalities, b_eq=np.append(targets, 1)).x
    return solution[:members]


def _least_log_loss(probabilities: Floats, labels: Floats) -> Floats:
    likelihoods = np.where(labels[:, np.newaxis] > 0.5, probabilities, 1 - probabilities).clip(1e-12)
    members = likelihoods.shape[1]
    weights: Floats = minimize(
        lambda weights: -np.log((likelihoods @ weights).clip(1e-12)).mean(),
        np.full(members, 1 / members),
        method="SLSQP",
        bounds=[(0, 1)] * members,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-14,
    ).x
    return weights
