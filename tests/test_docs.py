"""The docs' examples run, and their figures are the models' own."""

import json
import re
import shlex
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.support import ROOT, run, served

DEFAULT_ADDRESS = "127.0.0.1:50051"
REPORTS = sorted(ROOT.glob("models_onnx/*/report.html"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def address():
    with served() as (_, address):
        yield address


@pytest.mark.parametrize(
    ("page", "printed"),
    [("README.md", "-2.7 at the femoral neck, is at most -2.5."), ("docs/calling.md", "did you mean `weight`?")],
)
def test_python_examples(page, printed, address, capsys):
    (example,) = blocks(page, "python")
    exec(example.replace(DEFAULT_ADDRESS, address))
    assert printed in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_needs_no_files(address):
    (command,) = blocks("docs/calling.md", "sh")
    reply = subprocess.check_output(command.replace(DEFAULT_ADDRESS, address), shell=True)
    assert json.loads(reply)["decision"]["findings"][0]["value"] == "expected"


def test_the_example_pack_passes_its_cases(pack):
    header, *_, cases = blocks("docs/packs.md", "yaml")
    assert "2 cases passed" in run("check", pack.write(header).write(cases, "cases.yaml").path).out


def edit(folder, change):
    """Make a change that is written as a diff, in whichever file it fits."""
    lines = change.splitlines(keepends=True)
    old, new = "".join(line[1:] for line in lines if line[0] != "+"), "".join(line[1:] for line in lines)
    (path,) = (path for path in folder.glob("*.yaml") if old in path.read_text())
    path.write_text(path.read_text().replace(old, new))


def test_the_first_pack_goes_as_its_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/first-pack.md").read_text(encoding="utf-8")
    printed, address = "", DEFAULT_ADDRESS
    with ExitStack() as running:
        for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if language == "text":
                assert all(" ".join(part.split()) in " ".join(printed.split()) for part in block.split("...")), printed
            elif language == "diff":
                edit(tmp_path / "clinic", block)
            elif language != "sh":
                (tmp_path / {"yaml": "patient.yaml", "csv": "patients.csv"}[language]).write_text(block)
            for line in block.replace(DEFAULT_ADDRESS, address).splitlines() if language == "sh" else ():
                program, *arguments = shlex.split(line)
                if program != "epicrisis":
                    subprocess.run([program, *arguments], check=True)
                elif arguments[0] == "serve":
                    _, address = running.enter_context(served(*arguments[1:]))
                else:
                    status, printed, complaints = run(*arguments)
                    assert (status, complaints) == (0, "")
    assert address != DEFAULT_ADDRESS


def test_the_tutorial(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    (tmp_path / "CTG.xls").symlink_to(data / "methods/CTG.xls")
    train, serve, decide = (shlex.split(line)[1:] for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines())
    assert run(*train).status == 0
    with served(*serve[1:-1]) as (_, address):
        answer = run(*decide[:-1], address).out
    assert answer.split()[:3] == ["Fetal", "state", "suspect"]
    assert "Stage 2: the suspect model" in answer
    scores = json.loads((tmp_path / "ctg/models/fetal_state_suspect/card.json").read_text())["metrics"]["test"][
        "scores"
    ]
    stated = dict(re.findall(r"\| ([a-z ]+) \| (0\.\d+) \|", (ROOT / "docs/tutorial.md").read_text()))
    assert {name: score["accuracy"][0] for name, score in scores.items()} == pytest.approx(
        {name: float(figure) for name, figure in stated.items()}, abs=0.015
    )


@pytest.mark.parametrize(
    "card", [each for each in REPORTS if each.with_name("card.json").exists()], ids=lambda path: path.parent.name
)
def test_the_results_page_has_each_cards_figures(card):
    page = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    for score in json.loads(card.with_name("card.json").read_text())["metrics"]["test"]["scores"].values():
        assert f"{(score.get('auc') or score['accuracy'])[0]:.3f}" in page


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text(encoding="utf-8").lower()


def test_the_example_space_answers(pack):
    (example,) = blocks("docs/spaces.md", "yaml")
    decider = pack.write(example).load()
    assert [decider.decide({"a": a, "b": a}).findings["state"].value for a in (0, 3)] == ["well", "ill"]
