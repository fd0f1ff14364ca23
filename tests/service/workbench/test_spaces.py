import sys

import pytest

from tests.service.workbench.pages import Caller, clouds
from tests.support import run

TABLE = clouds(150)
FITTED = {"features": ["x", "y", "a"]}


def started(caller, how, pack="trial", table=TABLE):
    cohort = {"table": caller.load("trial", table)["token"], "label": "state", "pack": pack}
    return cohort | caller.ask("space/start", **cohort, **how)


def scored(caller, space):
    return caller.ask("space/score", **space, frame=caller.ask("space/place", **space)["frame"])


@pytest.mark.parametrize(
    ("pack_name", "how"),
    [
        ("trial", FITTED | {"shapes": "axes"}),
        ("prostate_surgery", FITTED | {"shapes": "polygons", "quadratic": True}),
        ("", FITTED | {"shapes": "skeletons"}),
        ("trial", {"axes": ["x", "y"], "shapes": "polygons"}),
        ("", {"axes": ["x", "100 * y + x"], "rescaled": True, "shapes": "points"}),
    ],
)
def test_a_saved_space_classes_each_patient_as_the_page_showed(caller, tmp_path, pack_name, how):
    space = started(caller, how, pack_name)
    assert float(scored(caller, space)["accuracy"].rstrip("%")) > 75
    # A class with little trust, and one that leaves some patients in no class.
    space["drawing"] |= {"trusts": [1, 0.6, 1], "priority": [2, 0, 1]}
    space["drawing"]["memberships"][0] = {
        "near": [{"circle": {"centre": [0, 0], "radius": 0.3}}],
        "triangle": [0, 0, 1],
    }
    calls = scored(caller, space)["calls"]
    saved = caller.ask("space/save", **space, name="drawn")
    (tmp_path / "patients.csv").write_text(TABLE)
    decisions = run("decide", tmp_path / saved["pack"], tmp_path / "patients.csv", "--json").lines
    found = [each.get("value") for decision in decisions for each in decision["findings"] if each["name"] == "drawn"]
    assert found == [["early", "late", "well", None][call] for call in calls]


def test_the_figures(caller):
    rows = ["0,0,no", "0,1,No", "4,0,no", "9,0,no", "4,1,yes", "5,0,yes", ",0,yes", "1,1,", "many,0,yes"]
    space = started(caller, {"axes": ["x", "y"], "shapes": "points"}, table="\n".join(["x,y,state", *rows]))
    space["drawing"]["memberships"] = [{"over": "y1", "triangle": corners} for corners in ([-1, 0, 1], [3, 4, 6])]
    figures = scored(caller, space)
    assert figures["confusion"] == [[2, 1, 1], [0, 2, 0]]
    assert (figures["accuracy"], figures["rates"]) == ("66.7%", [["50.0%", "100.0%"], ["100.0%", "75.0%"]])
    assert caller.ask("space/place", **space)["left_out"] == [
        "1 row with a value missing",
        "1 row with no class",
        '1 row refused, such as line 10 (x: "many" is not a number)',
    ]


def test_a_saved_space_can_be_saved_again_and_drawn_on_again(caller):
    table = TABLE.replace(",y,", ",depth,")
    space = started(caller, {"axes": ["x", "x + depth"], "shapes": "polygons"}, table=table)
    version = caller.ask("space/save", **space, name="drawn")["version"]
    assert "already has a file" in caller.ask("space/save", **space, name="drawn")["error"]
    assert "defined twice" in caller.ask("space/save", **space, name="level")["error"]
    assert "cannot be its name" in caller.ask("space/save", **space, name="../drawn")["error"]
    assert "error" not in caller.ask("space/save", **space, name="drawn", version=version)
    assert scored(caller, started(caller, {"existing": "drawn"}, table=table)) == scored(caller, space)


def test_a_class_keeps_a_name_that_yaml_would_read_otherwise(caller):
    names = ["#1", "010", "a: b", "true", "~"]
    space = started(caller, {"axes": ["x", "y"], "shapes": "points"}, table=clouds(50, names))
    caller.ask("space/save", **space, name="drawn")
    answer = caller.ask("decide", pack="trial", inputs={"x": "0", "y": "0"}, opened=["drawn"])
    assert [bar["label"] for bar in answer["findings"]["drawn"]["pictures"][-1]["bars"]] == names


def test_columns_become_inputs(caller):
    table = "Ferritin (ng/ml);Пульс;Ward;if;state\n" + "".join(
        f"{row},5;{60 + row % 7};{'EW'[row % 2]};{row % 3};{'well' if row < 10 else 'ill'}\n" for row in range(20)
    )
    space = started(caller, {"features": ["ferritin_ng_ml", "column_2", "ward", "column_4"]}, "", table)
    text = caller.ask("space/text", **space, name="drawn")["text"]
    assert "column_2: {type: number, label: Пульс}" in text
    assert scored(caller, space)["accuracy"] == "100.0%"


@pytest.mark.parametrize(
    ("how", "told"),
    [
        ({"axes": ["x", "wieght"]}, "did you mean `weight`?"),
        ({"axes": ["x", "a"]}, "must be a number"),
        ({"axes": ["x", "2"]}, "every patient has the same"),
        ({"axes": ["x", "age"]}, "150 rows with a value missing"),
        ({"features": ["x"]}, "at least two columns"),
        ({"existing": "level"}, "has no space"),
    ],
)
def test_what_cannot_be_drawn_says_why(caller, how, told):
    assert told in started(caller, how)["error"]


def test_a_saved_space_reads_the_column_that_it_was_drawn_on(caller, tmp_path):
    (tmp_path / "patients.csv").write_text(table := TABLE.replace("id,x,y,", "id,Cells %,Cells #,"))
    space = started(caller, {"axes": ["cells_percent", "cells"], "shapes": "points"}, "", table)
    caller.ask("space/save", **space, name="drawn")
    decisions = run("decide", tmp_path / "drawn", tmp_path / "patients.csv", "--json").lines
    calls = [["early", "late", "well"][call] for call in scored(caller, space)["calls"]]
    assert [each["findings"][0]["value"] for each in decisions] == calls


def test_a_new_input_is_not_named_as_another_column_is(caller):
    table = TABLE.replace("id,x,y,", "id,Cells+,Cells #,")
    cohort = {"table": caller.load("trial", table)["token"], "label": "state", "pack": ""}
    assert [each["name"] for each in caller.ask("space/columns", **cohort)["features"]] == ["column_2", "cells", "a"]


def test_the_name_that_is_suggested_is_free(caller):
    space = started(caller, {"axes": ["x", "y"], "shapes": "points"})
    caller.ask("space/save", **space, name="state_space")
    assert caller.ask("space/columns", **space)["name"] == "state_space_2"


@pytest.mark.parametrize("shapes", ["points", "axes", "polygons", "skeletons"])
@pytest.mark.parametrize("rescaled", [False, True])
def test_narrow_axes_far_from_zero_start_as_well_as_any(caller, shapes, rescaled):
    def accuracy(*axes):
        space = started(caller, {"axes": axes, "shapes": shapes, "rescaled": rescaled})
        return float(scored(caller, space)["accuracy"].rstrip("%"))

    assert accuracy("7.4 + x / 1000", "2015 + y / 1000") == pytest.approx(accuracy("x", "y"), abs=2)


def test_a_simulated_axis_needs_research(trial):
    trial.with_findings("guess: {formula: x + y, evidence: simulated}")
    how = {"axes": ["x", "guess"], "shapes": "points"}
    assert "--research" in started(Caller(trial.path), how)["error"]
    caller = Caller(trial.path, research=True)
    assert caller.ask("space/place", **started(caller, how))["simulated"]


def test_only_fitting_needs_the_training_extra(caller, monkeypatch):
    monkeypatch.setitem(sys.modules, "epicrisis_training.spaces.in_parts", None)
    assert "`training` extra" in started(caller, FITTED)["error"]
    assert "drawing" in started(caller, {"axes": ["x", "y"], "shapes": "points"})


def test_a_closed_table_is_gone(caller):
    space = started(caller, {"axes": ["x", "y"], "shapes": "points"})
    caller.ask("forget", table=space["table"])
    assert "load it again" in caller.ask("space/place", **space)["error"]
