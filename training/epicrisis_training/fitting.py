"""Fits a whole task to its training rows: each estimator, the ensemble's weights and the cut-offs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from joblib import Parallel

from epicrisis_training.arrays import Floats, Indices, Mask
from epicrisis_training.cohort import Cohort
from epicrisis_training.estimators.combination import Combination
from epicrisis_training.evaluation.measures import Prediction, graded
from epicrisis_training.learning import Tuned, scores_of, tune
from epicrisis_training.splits import folds
from epicrisis_training.task import Task

ENSEMBLE = "ensemble"
EVERYONE = ""

_INNER_FOLDS = 5
_FEWEST_CASES = 10  # in a group, for a cut-off of its own
_WEIGHT_DECIMALS = 4


@dataclass(frozen=True)
class Fitted:
    task: Task
    training: Cohort
    tuned: tuple[Tuned, ...]  # the task's models, then those that they are compared with
    weights: Floats

    @property
    def models(self) -> tuple[Tuned, ...]:
        return self.tuned[: len(self.task.models)]

    def answers_for(self, cohort: Cohort) -> Mask:
        """The rows that the service would answer: within the training range, or clamped to it."""
        low, high = self.training.features.min(axis=0), self.training.features.max(axis=0)
        free = [
            [self.task.clamps(each.name, side) or not each.type.numeric for each in self.task.features]
            for side in ("below", "above")
        ]
        answered: Mask = (((cohort.features >= low) | free[0]) & ((cohort.features <= high) | free[1])).all(axis=1)
        return answered

    def predict(self, cohort: Cohort) -> list[Prediction]:
        """What is shipped comes first."""
        numeric = [each.type.numeric for each in self.task.features]
        trained_on = self.training.features
        features = np.where(
            numeric, cohort.features.clip(trained_on.min(axis=0), trained_on.max(axis=0)), cohort.features
        )
        scores = self._titled([scores_of(self.task, each.pipeline, features) for each in self.tuned], cohort)
        ready_made = [each.label for each in self.task.scores]
        labels = {each.learner.title: each.pipeline.predict(features) for each in self.tuned}
        return [
            Prediction(title, each, self._calls(title, each, labels, cohort), calibrated=title not in ready_made)
            for title, each in scores.items()
        ]

    def cutoffs(self, title: str) -> dict[str, float]:
        """For each group, the highest cut-off that reaches the task's sensitivity on out-of-fold scores."""
        training = self.training
        scores = self._titled([each.out_of_fold for each in self.tuned], training)[title]
        cases = (training.labels == 1) & ~np.isnan(scores)
        members = {EVERYONE: cases} | {
            str(name): cases & (training.groups == name) for name in np.unique(training.groups)
        }
        return {
            group: _rounded_down(np.quantile(scores[rows], 1 - self.task.spec.sensitivity, method="lower"))
            for group, rows in members.items()
            if rows.sum() >= (1 if group == EVERYONE else _FEWEST_CASES)
        }

    def _titled(self, scores: list[Floats], cohort: Cohort) -> dict[str, Floats]:
        count = len(self.models)
        combined = {ENSEMBLE: np.column_stack(scores[:count]) @ self.weights} if count > 1 else {}
        own = {each.learner.title: column for each, column in zip(self.tuned, scores, strict=True)}
        return combined | own | {each.label: cohort.scores[:, index] for index, each in enumerate(self.task.scores)}

    def _calls(self, title: str, scores: Floats, labels: Mapping[str, Indices], cohort: Cohort) -> Indices | None:
        if self.task.kind == "class":
            return labels[title]
        if self.task.kind == "number":
            return graded(scores, self.task.grades)
        cutoffs = self.cutoffs(title)
        limits = [cutoffs.get(group, cutoffs.get(EVERYONE, math.inf)) for group in cohort.groups]
        return (scores >= limits).astype(np.intp)


def fit(task: Task, training: Cohort, parallel: Parallel, advance: Callable[[], None]) -> Fitted:
    inner = folds(task, training, _INNER_FOLDS)
    tuned = []
    for learner in task.learners:
        tuned.append(tune(task, learner, training, inner, parallel))
        advance()
    return Fitted(task, training, tuple(tuned), _weights(task, tuned[: len(task.models)], training))


def _weights(task: Task, members: list[Tuned], training: Cohort) -> Floats:
    if len(members) == 1:
        return np.ones(1)
    combination = Combination("absolute" if task.kind == "number" else "log")
    combination.fit(np.column_stack([each.out_of_fold for each in members]), training.labels)
    # Rounding the running total keeps the sum at 1.
    return np.diff(np.cumsum(combination.weights_).round(_WEIGHT_DECIMALS), prepend=0).round(_WEIGHT_DECIMALS)


def _rounded_down(cutoff: float) -> float:
    """To two significant digits, since an author copies it into a pack."""
    decimals = 1 - math.floor(math.log10(abs(cutoff))) if cutoff else 0
    return round(math.floor(round(cutoff * 10.0**decimals, 9)) / 10.0**decimals, decimals)
