import pytest

from tests.support import run
from tests.training.clinic import recipe, visits


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("epicrisis_training.evaluation.results.RESAMPLES", 100)


@pytest.fixture
def train(tmp_path):
    """Run `epicrisis train` on the simulated clinic. The pack is written to `train.out`."""

    def train(table=None, **changes):
        (visits() if table is None else table).to_csv(tmp_path / "visits.csv", index=False)
        return run("train", recipe(tmp_path, **changes), "--data", tmp_path / "visits.csv", "--out", train.out)

    train.out = tmp_path / "clinic"
    return train
