import pytest

from epicrisis.catalog import load, load_files, pack_folders
from tests.support import examples


@pytest.mark.parametrize("name", [folder.name for folder in pack_folders()])
def test_a_pack_loads_again_from_its_files_in_any_order(name):
    first = load(name, research=True)
    again = load_files(name, dict(reversed(first.pack.files.items())), research=True)
    assert (again.pack.name, again.pack.fingerprint, again.pack.files) == (
        name,
        first.pack.fingerprint,
        first.pack.files,
    )
    for patient in examples(name).values():
        assert again.decide(patient).findings == first.decide(patient).findings
