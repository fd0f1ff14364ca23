from tests.support import answer


def test_the_fingerprint_follows_the_pack_and_its_models_but_not_its_cases_or_line_ends(pack):
    pack.model("toy", {"x": 1})
    first = pack.load("net: {model: toy}").pack.fingerprint
    pack.write("cases: []", "cases.yaml")
    header = pack.path / "pack.yaml"
    header.write_bytes(b"\xef\xbb\xbf" + header.read_bytes().replace(b"\n", b"\r\n"))
    assert pack.load().pack.fingerprint == first
    pack.model("toy", {"x": 2})
    retrained = pack.load().pack.fingerprint
    assert len({first, retrained, pack.load("net: {model: toy, applies_when: a}").pack.fingerprint}) == 3


def test_a_pack_keeps_the_name_of_its_link(pack, tmp_path):
    pack.with_findings("it: {formula: x}")
    (tmp_path / "current").symlink_to(pack.path)
    pack.path = tmp_path / "current"
    assert pack.load().pack.name == "current"


def test_a_note_may_quote_a_later_finding_when_the_formula_does_too(pack):
    decider = pack.load("it: {formula: p, note: 'With {q}.'}\np: {formula: x}\nq: {formula: y}")
    assert decider.decide({"x": 1, "y": 2}).findings["it"].because.endswith("With 2.")


def test_typography_from_a_word_processor_is_read(pack):
    decider = pack.load("it:\n  formula:\xa0x ≥ −2 × y and sex == “female”")
    assert answer(decider, "it", x=-2, y=1, sex="female") is True


def test_one_unit_may_be_spelt_two_ways(pack):
    assert answer(pack.load("it: {formula: age - then}", "then: {type: number, unit: year}"), "it", age=9, then=4) == 5


def test_a_packs_own_model_wins_over_a_bundled_one(pack):
    pack.model("osteoporosis_screen_net", {"x": 1})
    assert answer(pack.load("net: {model: osteoporosis_screen_net}"), "net", x=0) == 0.5
