"""The packs whose fuzzy findings were fitted to simulated patients."""

import json
import shutil
from random import Random

import pandas as pd
import pytest

from epicrisis import Evidence, Status, load
from epicrisis_training.datasets.simulator import simulate
from epicrisis_training.recipe import load_recipe
from tests.generated import any_value
from tests.support import ROOT, run

pytestmark = pytest.mark.parametrize(
    ("name", "fuzzy"), [("vibration_disease", "stage"), ("welding_disease", "differential")]
)


def examples(name):
    patients = [json.loads(path.read_text()) for path in sorted(ROOT.glob(f"kb/{name}/examples/*.json"))]
    return {patient.pop("id"): patient for patient in patients}


def simulated(name, seed):
    recipe = load_recipe(name)
    return [row.inputs for row in simulate(recipe.spec.data.simulator, recipe.pack, seed)]


def test_by_default_the_rules_answer_and_the_space_is_withheld(name, fuzzy):
    decider = load(name)
    findings = decider.decide(examples(name)["tie"]).findings
    assert {each.name: each.status for each in findings.values() if each.status is not Status.DECIDED} == dict.fromkeys(
        [fuzzy, f"{fuzzy}_y1", f"{fuzzy}_y2"], Status.WITHHELD
    )
    assert {"long_exposure", "wheeze"}.isdisjoint(question.input for question in decider.decide({}).questions)


def test_the_examples_reach_every_class_and_an_exact_tie(name, fuzzy):
    decider = load(name, research=True)
    decisions = {reference: decider.decide(inputs).findings for reference, inputs in examples(name).items()}
    reached = {finding.value for findings in decisions.values() for finding in findings.values()}
    assert {choice for each in decider.pack.findings.values() for choice in each.subject.type.choices} <= reached
    assert "was broken by priority" in decisions["tie"][fuzzy].because


def test_any_set_of_signs_gets_a_class(name, fuzzy):
    decider, random = load(name, research=True), Random(0)
    for _ in range(200):
        inputs = {key: any_value(key, each.accepts, random) for key, each in decider.pack.inputs.items()}
        assert max(decider.decide(inputs).findings[fuzzy].degrees.values()) >= 0.5


def test_the_recipe_fits_the_shipped_space_again(name, fuzzy, tmp_path):
    assert "unseen simulated patients" in run("train", name, "--out", tmp_path / "fitted").out
    refitted = shutil.copytree(ROOT / "kb" / name, tmp_path / name)
    shutil.copy(tmp_path / "fitted" / fuzzy / "space.yaml", refitted / f"{fuzzy}.yaml")
    shipped, again = load(name, research=True), load(refitted, research=True)
    patients = [
        {key: value for key, value in row.items() if key in shipped.pack.inputs} for row in simulated(name, 7)[:200]
    ]
    agreeing = [
        shipped.decide(each).findings[fuzzy].value == again.decide(each).findings[fuzzy].value for each in patients
    ]
    assert sum(agreeing) > 190
    assert again.pack.findings[fuzzy].evidence is Evidence.SIMULATED


def test_the_same_recipe_takes_a_clinics_table(name, fuzzy, tmp_path):
    pd.DataFrame(simulated(name, 7)[:240]).rename_axis("id").to_csv(tmp_path / "clinic.csv")
    assert run("train", name, "--data", tmp_path / "clinic.csv", "--out", tmp_path / "fitted").status == 0
    fitted = (tmp_path / "fitted" / fuzzy / "space.yaml").read_text()
    assert "source: The patients in clinic.csv\n    evidence: validated" in fitted
    assert "imulated" not in fitted
