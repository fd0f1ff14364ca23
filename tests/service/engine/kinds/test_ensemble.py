import json

import pytest

from epicrisis import Evidence, Status
from tests.support import answer, finding


def test_weights_are_never_rescaled_round_a_missing_member(pack):
    decider = pack.load("gated: {formula: y, applies_when: a}\nit: {ensemble: [x, gated], weights: [0.25, 0.75]}")
    found = finding(decider, "it", x=4, y=8, a=True)
    assert (found.value, found.because) == (7, "It is 7: 0.25 × x (4) + 0.75 × gated (8).")
    assert answer(decider, "it", x=4, a=True) is Status.UNKNOWN
    assert answer(decider, "it", x=4, y=8, a=False) is Status.NOT_APPLICABLE


@pytest.fixture
def fitted(pack):
    def member(name, slope, weight):
        card = json.loads((pack.model(name, {"x": slope}, last="Identity") / "card.json").read_text())
        return {"model": name, "sha256": card["sha256"], "weight": weight}

    members = [member("one", 1, 0.9), member("two", 2, 0.1)]
    (pack.path / "models/both").mkdir()
    card = {"format": 1, "title": "Both", "evidence": "validated", "data": "A cohort", "members": members}
    (pack.path / "models/both/card.json").write_text(json.dumps(card))
    return pack.with_findings("p: {model: one}\nq: {model: two}\nit: {ensemble: [q, p], weights: both}")


def test_fitted_weights_follow_their_models_in_any_order(fitted):
    found = finding(fitted.load(), "it", x=1)
    assert (found.value, found.evidence, found.source) == (pytest.approx(1.1), Evidence.VALIDATED, "A cohort")


def test_fitted_weights_refuse_a_retrained_member(fitted):
    fitted.model("two", {"x": 3}, last="Identity")
    assert [problem.code for problem in fitted.problems()] == ["bad-weights"]


def test_weights_that_only_nearly_add_up_keep_the_sum_within_its_members(pack):
    decider = pack.load("twin: {formula: n}\nit: {ensemble: [n, twin], weights: [0.5000004, 0.5000004]}")
    assert answer(decider, "it", n=35) == 35
