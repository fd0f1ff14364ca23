def test_two_models_that_change_places_change_the_fingerprint(pack):
    first, second = pack.model("first", {"x": 1}), pack.model("second", {"x": -1})
    before = pack.load("one: {model: first}\nother: {model: second}").pack.fingerprint
    spare = first.rename(pack.path / "spare")
    second.rename(first)
    spare.rename(second)
    assert pack.load().pack.fingerprint != before
