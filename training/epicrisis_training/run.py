"""Runs a recipe: reads the data, trains and tests each task, and writes everything at the end or nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from joblib import Parallel, parallel_config
from threadpoolctl import threadpool_limits

from epicrisis.engine.decider import Decider
from epicrisis.language.folders import HEADER_FILE, MODELS_FOLDER
from epicrisis_training.cohort import Cohort, build_cohort
from epicrisis_training.datasets.nhanes import read_nhanes
from epicrisis_training.datasets.rows import Known, work_out
from epicrisis_training.datasets.table import read_rows
from epicrisis_training.errors import TrainingError
from epicrisis_training.evaluation.measures import YES_OR_NO, Prediction, Truth, graded
from epicrisis_training.evaluation.results import evaluate
from epicrisis_training.export.cards import Files
from epicrisis_training.export.publish import SPACE_FILE, check_destination, publish
from epicrisis_training.export.starter import starter_pack
from epicrisis_training.export.trained import model_names, task_folders
from epicrisis_training.fitting import fit
from epicrisis_training.leaks import refuse_leaks
from epicrisis_training.recipe import Recipe
from epicrisis_training.simulators.patients import simulate
from epicrisis_training.spaces.folder import space_folder
from epicrisis_training.splits import held_out_parts, method
from epicrisis_training.summary import Trained
from epicrisis_training.task import Task

Progress = Callable[[Task, float], None]  # the share of the task that is done

_MOST_WORKERS = 4


def models_folder(recipe: Recipe, out: Path) -> Path:
    """A recipe that names no pack makes `out` one."""
    return out if recipe.spec.pack else out / MODELS_FOLDER


def with_data(recipe: Recipe, path: Path | None) -> Recipe:
    """A recipe's simulator stands in until there is a real table, and its description is then no longer true."""
    data = recipe.spec.data
    if data.simulator is None:
        if path is None:
            raise TrainingError("this recipe has no simulator, so it needs --data")
        return recipe
    changes = {"simulated": True} if path is None else {"description": f"The patients in {path.name}"}
    return replace(recipe, spec=recipe.spec.model_copy(update={"data": data.model_copy(update=changes)}))


def train(recipe: Recipe, data: Path | None, out: Path, progress: Progress = lambda *_: None) -> Iterator[Trained]:
    """Yield each task as it is done. The files are written after the last."""
    recipe = with_data(recipe, data)
    names = [name for task in recipe.tasks for each in task.models for name in model_names(task, each)]
    names += [task.name for task in recipe.tasks]
    if clash := next((name for name in names if names.count(name) > 1 or name in _own_names(recipe)), None):
        raise TrainingError(f"the name `{clash}` would be used twice; rename the task or its model")
    check_destination(models_folder(recipe, out), names)
    rows = _read(recipe, data)
    prepared = [_Job(task, recipe, rows) for task in recipe.tasks]  # so that any refusal comes before the long part
    folders: dict[str, Files] = {}
    # One thread in each process makes the sums, and so the models, the same on any number of cores.
    with threadpool_limits(1), parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(n_jobs=min(_MOST_WORKERS, os.cpu_count() or 1))
        for job in prepared:
            trained = job.run(parallel, progress)
            folders |= (space_folder if trained.task.is_space else task_folders)(trained, recipe.spec.data)
            yield trained
    publish(models_folder(recipe, out), folders)
    if not recipe.spec.pack:
        spaces = {f"{task.name}.yaml": folders[task.name][SPACE_FILE] for task in recipe.tasks if task.is_space}
        for name, content in (spaces | {HEADER_FILE: starter_pack(recipe).encode()}).items():
            if not (out / name).exists():  # one that is there may hold its author's edits
                (out / name).write_bytes(content)


def _own_names(recipe: Recipe) -> Sequence[str]:
    return () if recipe.spec.pack else recipe.pack.order


def _read(recipe: Recipe, path: Path | None) -> list[Known]:
    data, pack = recipe.spec.data, recipe.pack
    if path is None:
        assert data.simulator, "`with_data` refuses a recipe with neither"
        rows = simulate(data.simulator, pack, recipe.spec.seed)
    elif data.reader == "nhanes":
        rows = read_nhanes(path, pack.inputs)
    else:
        options = {"patient": data.patient, "extra": data.time, "sheet": data.sheet}
        rows = read_rows(path, pack, **options, renamed=data.columns, header=data.header)
    return work_out(rows, Decider(pack, research=data.simulated))


class _Job:
    def __init__(self, task: Task, recipe: Recipe, rows: Sequence[Known]) -> None:
        self._task = task
        self._who = "unseen simulated patient" if recipe.spec.data.simulated else "unseen patient"
        self._cohort, self._left_out = build_cohort(task, rows)
        self._parts = held_out_parts(task, self._cohort)
        refuse_leaks(task, recipe.pack, self._cohort[~self._parts[0]])

    def run(self, parallel: Parallel, progress: Progress) -> Trained:
        task, cohort, cross_validated = self._task, self._cohort, len(self._parts) > 1
        done, total = count(1), (len(self._parts) + cross_validated) * len(task.learners)

        def advance() -> None:
            progress(task, next(done) / total)

        progress(task, 0)
        tested, predictions = [], []
        for held in self._parts:
            fitted = fit(task, cohort[~held], parallel, advance)
            rows = np.flatnonzero(held & fitted.answers_for(cohort))
            if len(rows):
                tested.append(rows)
                predictions.append(fitted.predict(cohort[rows]))
        if not tested:
            raise TrainingError(f"every test row of `{task.name}` is outside the training range; see `clamp`")
        if cross_validated:
            fitted = fit(task, cohort, parallel, advance)
        test = cohort[np.concatenate(tested)]
        joined = [_joined(parts) for parts in zip(*predictions, strict=True)]
        evaluation = evaluate(_truth(task, test), joined, task.seed, self._who)
        outside = int(np.sum(self._parts)) - len(test)
        left_out = self._left_out | ({"a feature outside the training range": outside} if outside else {})
        return Trained(fitted, evaluation, method(task), left_out)


def _truth(task: Task, test: Cohort) -> Truth:
    if task.kind == "number":
        classes, calls = tuple(band.name for band in task.grades), graded(test.labels, task.grades)
    else:
        classes, calls = task.label.type.choices or YES_OR_NO, test.labels.astype(np.intp)
    return Truth(task.kind, test.labels, classes, calls, test.patients, test.groups)


def _joined(parts: Sequence[Prediction]) -> Prediction:
    calls = [part.calls for part in parts if part.calls is not None]
    scores = np.concatenate([part.scores for part in parts])
    return replace(parts[0], scores=scores, calls=np.concatenate(calls) if calls else None)
