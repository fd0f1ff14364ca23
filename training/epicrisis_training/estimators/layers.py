"""A feed-forward net of logistic units as a function of one flat vector of weights, which any optimiser can search."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import log_softmax

from epicrisis_training.arrays import Floats

Layer = tuple[Floats, Floats]  # weights and biases


def logistic(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * values)  # never overflows, and is quicker than scipy's expit


def activations(layers: Sequence[Layer], rows: Floats) -> list[Floats]:
    """The rows, then each hidden layer's output, then the last layer's, which is linear."""
    found = [rows]
    for weights, biases in layers[:-1]:
        found.append(logistic(found[-1] @ weights + biases))
    weights, biases = layers[-1]
    return [*found, found[-1] @ weights + biases]


@dataclass(frozen=True)
class Objective:
    """The mean of log loss after a softmax, or of half the squared error, plus a penalty on the squared weights."""

    rows: Floats
    targets: Floats
    hidden: Sequence[int]
    penalty: float
    softmax: bool

    @property
    def shapes(self) -> list[tuple[int, int]]:
        return list(pairwise([self.rows.shape[1], *self.hidden, self.targets.shape[1]]))

    @property
    def size(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in self.shapes)

    def layers(self, flat: Floats) -> list[Layer]:
        found = []
        for inputs, outputs in self.shapes:
            block, flat = np.split(flat, [(inputs + 1) * outputs])
            found.append((block[:-outputs].reshape(inputs, outputs), block[-outputs:]))
        return found

    def random_start(self, random: np.random.RandomState) -> Floats:
        """Glorot's scale, which leaves no unit saturated."""
        blocks = [random.uniform(-1, 1, (n + 1) * m) * np.sqrt(6 / (n + m)) for n, m in self.shapes]
        return np.concatenate(blocks)

    def _loss(self, layers: Sequence[Layer], outputs: Floats) -> tuple[float, Floats]:
        """Also return the slope of the summed loss at each output."""
        decay = 0.5 * self.penalty * sum(np.vdot(weights, weights) for weights, _ in layers)
        if self.softmax:
            logs = log_softmax(outputs, axis=1)
            misfit, slope = -np.vdot(self.targets, logs), np.exp(logs) - self.targets
        else:
            slope = outputs - self.targets
            misfit = 0.5 * np.vdot(slope, slope)
        return float(misfit + decay) / len(self.rows), slope

    def loss(self, flat: Floats) -> float:
        layers = self.layers(flat)
        return self._loss(layers, activations(layers, self.rows)[-1])[0]

    def squared_error(self, flat: Floats) -> float:
        outputs = activations(self.layers(flat), self.rows)[-1]
        return float(
            np.square((np.exp(log_softmax(outputs, axis=1)) if self.softmax else outputs) - self.targets).mean()
        )

    def loss_and_gradient(self, flat: Floats) -> tuple[float, Floats]:
        """Back-propagation."""
        layers = self.layers(flat)
        *inputs, outputs = activations(layers, self.rows)
        loss, slope = self._loss(layers, outputs)
        gradient: list[Floats] = []
        for (weights, _), fed in zip(reversed(layers), reversed(inputs), strict=True):
            gradient[:0] = [(fed.T @ slope + self.penalty * weights).ravel(), slope.sum(axis=0)]
            if fed is not self.rows:
                slope = (slope @ weights.T) * fed * (1 - fed)
        return loss, np.concatenate(gradient) / len(self.rows)
