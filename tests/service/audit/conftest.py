import pytest

from tests.postgres import postgres  # noqa: F401
from tests.service.audit.support import RULES


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, file_url):
    """Where there is no log yet."""
    return file_url if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def file_url(tmp_path):
    return f"sqlite:///{tmp_path}/audit.sqlite"


@pytest.fixture
def decider(pack):
    pack.model("toy", {"x": 1})
    return pack.load(RULES)
