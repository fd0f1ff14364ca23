import pytest

from tests.service.workbench.pages import Caller

BANDS = """
level:  # a comment
  classify: x
  bands:
    low: below 2
    high: at least 2
"""


@pytest.fixture
def trial(pack):
    return pack.with_findings(BANDS)


@pytest.fixture
def caller(trial):
    """Its folder holds the pack `trial`."""
    return Caller(trial.path.parent)
