import os
from pathlib import Path

import pytest
from hypothesis import settings

from epicrisis import load
from tests.support import PackFolder

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("quick")


@pytest.fixture
def pack(tmp_path):
    return PackFolder(tmp_path / "trial")


@pytest.fixture(scope="session")
def bone():
    return load("osteoporosis")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the repository does not hold."""
    if not os.environ.get("EPICRISIS_DATA"):
        pytest.skip("set EPICRISIS_DATA to the folder of public data sets")
    return Path(os.environ["EPICRISIS_DATA"]).resolve()
