import pytest

from epicrisis.authoring.review import review
from epicrisis.catalog import pack_folders

GRADES = "it: {rules: [{when: n >= 10, then: high}, {when: 5 <= n, then: middle}], otherwise: low}"
BANDS = "it: {classify: 2 * age, bands: {young: below 80, old: at least 80}}"
CASCADE = "it: {cascade: [{ask: a, then: p}, {ask: x, then: q}], otherwise: r}"
FUZZY = "it: {fuzzy: {p: {over: x, triangle: [0, 0, 9]}, q: {over: x, triangle: [0, 9, 9]}}}"


@pytest.mark.parametrize(
    ("findings", "patients", "left"),
    [
        (GRADES, [], "rule 1, rule 2, `otherwise`, n = 10 and n = 5"),
        (GRADES, ["n: 10", "n: 6", "n: 99"], "`otherwise` and n = 5"),
        (GRADES, ["n: 10", "n: 5", "n: 0"], ""),
        (BANDS, ["age: 30"], "the band `old` and 2 * age = 80"),
        (BANDS, ["age: 30", "age: 40"], ""),
        (FUZZY, ["x: 1"], "the class `q`"),
        (CASCADE, ["a: no, x: 0"], "stage 1, stage 2 and x = 0.5"),
        ("it: {formula: x > 1, applies_when: age >= 18}", ["age: 17, x: 1"], "age = 18 and x = 1"),
        # What no case could reach, or hit exactly, is not asked for.
        ("net: {model: toy}\nit: {classify: net, bands: {p: below 0.3, q: at least 0.3}}", ["x: 0"], "the band `p`"),
        ("it: {formula: exp(x) > 2 or n > 4.5 or age > 130 or 2 * n == 7}", [], ""),
        ("it: {rules: [{when: a, then: p}, {when: not a, then: q}], otherwise: r}", ["a: yes", "a: no"], ""),
    ],
)
def test_what_the_cases_leave(pack, findings, patients, left):
    pack.model("toy", {"x": 1})
    cases = "".join(f"- {{name: trial, given: {{{each}}}, does_not_ask: [c]}}\n" for each in patients)
    found = review(pack.with_findings(findings).path, {"cases.yaml": f"cases:\n{cases}"} if cases else {})
    assert [remark.message for remark in found.unreached] == ([f"`it`: {left}"] if left else [])


@pytest.mark.parametrize("folder", pack_folders(), ids=lambda folder: folder.name)
def test_a_shipped_pack_is_proved_whole_and_its_cases_reach_everything(folder):
    found = review(folder)
    assert (found.problems, found.unproved, found.unreached) == ([], [], [])
    assert all(case.passed for case in found.cases)


def test_cases_that_cannot_be_read_are_not_said_to_miss_anything(pack):
    found = review(pack.with_findings(GRADES).write("cases: [", "cases.yaml").path)
    assert ([error.code for error in found.errors], found.unreached) == (["yaml-syntax"], [])
