import pytest

from tests.postgres import postgres  # noqa: F401
from tests.serving import Certificates
from tests.support import PackFolder


@pytest.fixture
def trial(tmp_path):
    """A tiny pack, alone in its folder of packs."""
    return PackFolder(tmp_path / "kb/trial").with_findings("it: {formula: x + 1}")


@pytest.fixture
def audit(tmp_path):
    return f"sqlite:///{tmp_path}/audit.sqlite"


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))
