from random import Random

import pytest

from epicrisis import RefusalError, Status, load
from tests.generated import any_value, some_inputs
from tests.support import examples


@pytest.fixture(scope="module")
def veins():
    return load("venous_disease", research=True)


def test_no_thermometry_result_changes_the_advice_from_wells(veins):
    random, inputs = Random(0), veins.pack.inputs
    thermometry = {"assessed_leg", "leg_pain", "leg_edema", "skin_change"}
    thermometry |= {name for name, each in inputs.items() if each.accepts.kind == "series"}
    patterns, advice = set(), set()
    for _ in range(40):
        clinical = some_inputs(veins, [name for name in inputs if name not in thermometry], random)
        alone = veins.decide(clinical).findings
        drawn = {name: any_value(name, inputs[name].accepts, random) for name in sorted(thermometry)}
        for readings in (drawn, *examples("venous_disease").values()):
            found = veins.decide(clinical | {name: readings[name] for name in thermometry}).findings
            assert (found["next_test"], found["wells_score"]) == (alone["next_test"], alone["wells_score"])
            patterns.add(found["venous_pattern"].value)
        advice.add(alone["next_test"].value)
    assert (len(patterns), advice) == (5, {"ultrasound", "d_dimer", None})


def test_swapping_the_legs_changes_nothing(veins):
    def other(text):
        return text.replace("left", "<>").replace("right", "left").replace("<>", "right")

    for inputs in examples("venous_disease").values():
        mirrored = {other(name): value for name, value in inputs.items()} | {
            "assessed_leg": other(inputs["assessed_leg"])
        }
        first, second = ([each.value for each in veins.decide(given).findings.values()] for given in (inputs, mirrored))
        assert first == second


def test_the_reason_shows_each_stage_asked_and_the_points_that_stood_out(veins):
    findings = veins.decide(examples("venous_disease")["acute_thrombosis"]).findings
    because = findings["venous_pattern"].because
    assert [f"Stage {stage}: " in because for stage in (1, 2, 3)] == [True, True, False]
    assert f"the depth at point {findings['deep_warmest_point_lying'].value:g} (" in because
    assert findings["varicose_net"].status is Status.NOT_NEEDED


def test_each_net_has_the_papers_number_of_features(veins):
    nets = [
        veins.pack.findings[name].body.model.card
        for name in ("post_thrombotic_net", "thrombosis_net", "varicose_net", "illness_net")
    ]
    assert [sum(feature.length for feature in card.inputs) for card in nets] == [14, 10, 7, 24 + 3 + 39]


def test_a_series_of_the_wrong_length_is_refused(veins):
    with pytest.raises(RefusalError, match="left_skin_lying: it has 11 values, but must have 12"):
        veins.decide({"left_skin_lying": [32] * 11})
