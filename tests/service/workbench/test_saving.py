import stat

import pytest

from epicrisis.catalog import BUNDLED_PACKS
from epicrisis.workbench import workspace
from tests.service.workbench.pages import Caller
from tests.support import PackFolder, run


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def opened(caller, file, pack="trial"):
    return caller.ask("open", pack=pack)["files"][file]


@pytest.mark.parametrize(("start", "line_end"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_only_the_edit_changes(caller, trial, start, line_end):
    path = trial.path / "topic.yaml"
    path.write_bytes(before := start + path.read_bytes().replace(b"\n", line_end))
    path.chmod(0o640)
    caller.save("trial", "topic.yaml", opened(caller, "topic.yaml")["text"].replace("2", "3"))
    assert path.read_bytes() == before.replace(b"2", b"3")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert sorted(each.name for each in trial.path.iterdir()) == ["pack.yaml", "topic.yaml"]


@pytest.mark.parametrize("meanwhile", [lambda path: path.write_text("# theirs\n"), lambda path: path.unlink()])
def test_nothing_is_saved_if_one_file_changed_on_disk(caller, trial, meanwhile):
    edits = {name: each | {"text": "# mine\n"} for name, each in caller.ask("open", pack="trial")["files"].items()}
    meanwhile(trial.path / "topic.yaml")
    before = contents(trial.path)
    assert caller.ask("save", pack="trial", edits=edits)["conflict"] == "topic.yaml"
    assert contents(trial.path) == before


def test_a_change_during_the_saving_is_not_overwritten(caller, trial, monkeypatch):
    monkeypatch.setattr(workspace.os, "fsync", lambda _: trial.write("# theirs", "topic.yaml"))
    assert caller.save("trial", "topic.yaml", "# mine")["conflict"] == "topic.yaml"
    assert (trial.path / "topic.yaml").read_text() == "# theirs"


def test_a_new_file_does_not_replace_one_that_appeared(caller):
    assert caller.ask("save", pack="trial", edits={"topic.yaml": {"text": ""}})["conflict"] == "topic.yaml"


@pytest.mark.parametrize("pack_name", ["trial", "prostate_surgery"])
def test_a_failed_write_loses_nothing_and_leaves_nothing(caller, tmp_path, monkeypatch, pack_name):
    def full(_):
        raise OSError(28, "No space left on device")

    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    monkeypatch.setattr(workspace.os, "fsync", full)
    assert "No space left" in caller.save(pack_name, "pack.yaml", "# mine\n")["error"]
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_nothing_is_written_outside_the_folder(tmp_path):
    outside = PackFolder(tmp_path / "outside").with_findings("one: {formula: 1}").path
    inside = PackFolder(tmp_path / "packs/trial").with_findings("one: {formula: 1}").path
    (inside / "linked.yaml").symlink_to(outside / "topic.yaml")
    (inside / "dangling.yaml").symlink_to(outside / "new.yaml")
    (inside.parent / "linked").symlink_to(outside)
    (inside.parent / "prostate_surgery").symlink_to(outside / "absent")
    caller, before = Caller(inside.parent), contents(tmp_path)
    files = ["../../outside/new.yaml", str(outside / "new.yaml"), "linked.yaml", "dangling.yaml", "run.py", ".a.yaml"]
    for pack, file in [*(("trial", file) for file in files), ("linked", "topic.yaml"), ("prostate_surgery", "a.yaml")]:
        assert "error" in caller.save(pack, file, "# mine\n"), (pack, file)
    for pack in ("../outside", str(outside)):
        assert "there is no pack" in caller.ask("save", pack=pack, edits={"new.yaml": {"text": ""}})["error"]
    assert contents(tmp_path) == before


def test_a_bundled_pack_is_copied_whole(tmp_path):
    caller, original = Caller(tmp_path), BUNDLED_PACKS / "prostate_surgery"
    before = contents(original)
    text = opened(caller, "pack.yaml", "prostate_surgery")["text"] + "# mine\n"
    caller.save("prostate_surgery", "pack.yaml", text)
    assert contents(original) == before
    assert contents(tmp_path / "prostate_surgery").keys() == before.keys()
    assert (tmp_path / "prostate_surgery/pack.yaml").read_text() == text
    assert caller.ask("open", pack="prostate_surgery")["bundled"] is False


@pytest.mark.parametrize("folder", ["", "trial"])
def test_a_bundled_pack_is_not_changed_even_in_its_own_folder(trial, monkeypatch, folder):
    monkeypatch.setattr(workspace, "BUNDLED_PACKS", trial.path.parent)
    before = contents(trial.path.parent)
    assert "never changed" in Caller(trial.path.parent / folder).save("trial", "pack.yaml", "")["error"]
    assert contents(trial.path.parent) == before


def test_a_folder_that_is_a_pack_offers_only_that(trial):
    caller = Caller(trial.path)
    assert [each["name"] for each in caller.ask("packs")["packs"]] == ["trial"]
    assert "versions" in caller.save("trial", "more.yaml", "# mine\n")


def test_a_pack_that_does_not_load_can_be_mended(caller, trial):
    good = (trial.path / "pack.yaml").read_text()
    trial.write("title: [")
    assert caller.ask("open", pack="trial")["outline"] is None
    assert caller.ask("review", pack="trial")["problems"][0]["file"] == "pack.yaml"
    assert caller.ask("open", pack="trial", drafts={"pack.yaml": good})["outline"]["title"] == "Trial"
    caller.save("trial", "pack.yaml", good)
    assert caller.ask("decide", pack="trial", inputs={"x": "1"})["findings"]["level"]["answer"] == "low"


def test_a_file_that_is_not_utf_8_is_never_replaced(caller, trial):
    (trial.path / "topic.yaml").write_bytes("# café\n".encode("cp1252"))
    assert opened(caller, "topic.yaml")["text"] is None
    assert "error" in caller.save("trial", "topic.yaml", "# mine\n")


CASE = "name: first\n{0}  given: {{x: 1}}  # kept\n{0}  expect: {{level: low}}"


@pytest.mark.parametrize(
    "before",
    [
        "",
        "# kept",
        "cases:\n",
        "cases: []  # kept\n",
        f"cases:\n- {CASE.format('')}",
        f"cases:\n    - {CASE.format('    ')}\n",
    ],
)
def test_a_case_joins_the_file_as_it_is_laid_out(caller, trial, before):

    (trial.path / "cases.yaml").write_text(before)
    inputs = {"x": "2.50", "weight": "130 lb", "a": "true", "trace": "1, 2 , 3.5"}
    text = caller.ask("case", pack="trial", inputs=inputs, name="it's: #2", expect=["level"])["text"]
    assert "given: {x: 2.5, a: true, weight: 130 lb, trace: [1, 2, 3.5]}\n" in text
    assert text.count("# kept") == before.count("# kept")
    caller.save("trial", "cases.yaml", text)
    assert f"{before.count('first') + 1} case" in run("check", trial.path).out


def test_a_case_is_not_added_to_a_file_that_it_would_break(caller, trial):
    trial.write("cases: [{name: first, given: {x: 1}, expect: {level: low}}]", "cases.yaml")
    assert "put that right" in caller.ask("case", pack="trial", inputs={}, name="second", expect=["level"])["error"]


@pytest.mark.parametrize("pack_name", ["osteoporosis", "umbilical_doppler", "venous_disease", "vibration_disease"])
def test_a_bundled_example_makes_a_case_that_passes(tmp_path, pack_name):
    caller = Caller(tmp_path, research=True)
    outline = caller.ask("open", pack=pack_name)["outline"]
    for example in outline["examples"]:
        request = {"pack": pack_name, "inputs": example["inputs"], "drafts": {"cases.yaml": ""}}
        text = caller.ask("case", **request, name=example["title"], expect=list(outline["findings"]))["text"]
        assert max(map(len, text.splitlines())) <= 130
