"""The logistic perceptron, and the nets whose weights a swarm or a pod of whales finds before back-propagation."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.utils import check_random_state

from epicrisis_training.arrays import Floats
from epicrisis_training.estimators.base import Estimator, ProbabilisticClassifier, Regressor
from epicrisis_training.estimators.layers import Objective, activations
from epicrisis_training.estimators.swarm import swarm_minimum
from epicrisis_training.estimators.whales import whale_minimum

_SEARCH_BOUND = 1.0  # inputs are standardised, so larger starting weights only saturate the units


class Network(Estimator):
    """With no `particles` it starts from random weights, and keeps the best of `starts` runs.

    Back-propagation's gradients drive L-BFGS.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = 16,
        penalty: float = 1.0,
        epochs: int = 200,
        particles: int = 0,
        generations: int = 50,
        search: Literal["swarm", "whales"] = "swarm",
        starts: int = 1,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.penalty = penalty
        self.epochs = epochs
        self.particles = particles
        self.generations = generations
        self.search = search
        self.starts = starts
        self.random_state = random_state

    def _train(self, rows: Floats, targets: Floats, classify: bool) -> None:
        objective = Objective(rows, targets, np.atleast_1d(self.hidden).tolist(), self.penalty, softmax=classify)
        random = check_random_state(self.random_state)
        options = {"maxiter": self.epochs, "gtol": 1e-6, "ftol": 1e-12}
        starts = (self._start(objective, random) for _ in range(self.starts))
        runs = (
            minimize(objective.loss_and_gradient, each, jac=True, method="L-BFGS-B", options=options) for each in starts
        )
        self.layers_ = objective.layers(min(runs, key=lambda run: run.fun).x)

    def _start(self, objective: Objective, random: np.random.RandomState) -> Floats:
        if not self.particles:
            return objective.random_start(random)
        # Each search minimises what its paper has it minimise.
        find, cost = (
            (swarm_minimum, objective.loss) if self.search == "swarm" else (whale_minimum, objective.squared_error)
        )
        effort = {"particles": self.particles, "generations": self.generations}
        return find(cost, objective.size, bound=_SEARCH_BOUND, random=random, **effort)

    def _outputs(self, X: Any) -> Floats:
        rows = self._rows(X)
        return activations(self.layers_, rows)[-1]


class NetworkClassifier(ProbabilisticClassifier, Network):
    """One output for each class."""

    def fit(self, X: Any, y: Any) -> Self:
        rows, labels = self._training_rows(X, y)
        self._train(rows, np.eye(len(self.classes_))[labels], classify=True)
        return self

    def predict_proba(self, X: Any) -> Floats:
        probabilities: Floats = softmax(self._outputs(X), axis=1)
        return probabilities


class NetworkRegressor(Regressor, Network):
    def fit(self, X: Any, y: Any) -> Self:
        rows, targets = self._training_rows(X, y)
        # Learning a standardised target makes `penalty` mean the same whatever the target's unit.
        mean, spread = targets.mean(), targets.std() or 1.0
        self._train(rows, ((targets - mean) / spread)[:, np.newaxis], classify=False)
        weights, biases = self.layers_[-1]
        self.layers_[-1] = weights * spread, biases * spread + mean
        return self

    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]
