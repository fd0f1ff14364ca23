import pytest

from tests.support import answer, finding

WHO = """
t: {formula: (x - 0.858) / 0.120, label: the T-score}
density:
  classify: t
  bands: {osteoporosis: at most -2.5, low: above -2.5 and below -1.0, normal: at least -1.0}
"""


@pytest.mark.parametrize(
    ("bmd", "band", "because"),
    [
        (0.558, "osteoporosis", "The T-score, -2.5, is at most -2.5."),
        (0.5592, "low", "The T-score, -2.49, is above -2.5 and below -1.0."),
        (0.5580001, "low", "The T-score, -2.499999, is above -2.5 and below -1.0."),
        (0.738, "normal", "The T-score, -1, is at least -1.0."),
    ],
)
def test_noise_never_moves_a_boundary(pack, bmd, band, because):
    found = finding(pack.load(WHO), "density", x=bmd)
    assert (found.value, found.because) == (band, because)


def test_bands_of_whole_numbers_need_cover_only_what_can_occur(pack):
    bands = "{none: exactly 0, mild: at least 1 and at most 7, worse: at most 36 and at least 8}"
    decider = pack.load(f"total: {{formula: n + count(a)}}\ngrade: {{classify: total, bands: {bands}}}")
    assert [answer(decider, "grade", n=n, a=False) for n in (0, 7, 8)] == ["none", "mild", "worse"]


def test_words_that_yaml_would_change_stay_words(pack):
    decider = pack.load("it: {classify: x, bands: {no: below 0, 010: at least 0 and below 1e3, on: at least 1e3}}")
    assert [answer(decider, "it", x=x) for x in (-1, 999, 1000)] == ["no", "010", "on"]
