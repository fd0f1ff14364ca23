import pytest

from epicrisis.language.units import conversion, same_unit


@pytest.mark.parametrize(
    ("source", "target", "scale"),
    [
        ("kPa", "mm[Hg]", 7.5006),
        ("10*3/uL", "/uL", 1000),
        ("10*9/L", "10*3/uL", 1),
        ("/mm3", "/uL", 1),
        ("/s", "bpm", 60),
    ],
)
def test_ucum_pressures_counts_and_rates_convert(source, target, scale):
    assert conversion(source, target) == pytest.approx((scale, 0), rel=1e-4)


def test_two_spellings_are_one_unit_despite_rounding():
    assert same_unit("/mm3", "/uL")
    assert not same_unit("/mL", "/uL")


def test_a_rate_is_no_mass():
    assert conversion("/min", "kg") is None
