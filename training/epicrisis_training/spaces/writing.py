"""A fitted space as pack YAML."""

from collections.abc import Sequence
from typing import Any

from ruamel.yaml.scalarstring import LiteralScalarString

from epicrisis.language.curves import Polyline
from epicrisis.language.kinds.fuzzy import Combined, Membership, Over
from epicrisis.language.shapes import Path, Polygon
from epicrisis.language.yaml_text import flow, yaml_text
from epicrisis_training.recipe_spec import DataSpec
from epicrisis_training.spaces.estimator import ClassificationSpace
from epicrisis_training.spaces.terms import formula
from epicrisis_training.task import Task

_HEADING = "# Fitted by `epicrisis train`. Edit it freely, and then revise its evidence and its note.\n"


def axis_names(task: Task) -> list[str]:
    return [f"{task.name}_y1", f"{task.name}_y2"]


def space_yaml(task: Task, space: ClassificationSpace, data: DataSpec, performance: str) -> str:
    classes, names = task.label.type.choices, axis_names(task)
    basis = {"source": data.description, "evidence": data.evidence}
    memberships = {classes[int(each.name)]: _membership(each.membership, names) for each in space.fuzzy_classes_}
    findings: dict[str, Any] = {
        task.name: {
            "label": task.spec.title,
            **basis,
            "space": flow(names),
            "fuzzy": {name: memberships[name] for name in classes},
            "trust": space.trust,
            "priority": flow(list(memberships)),
            "note": performance,
        }
    }
    for axis, name in enumerate(names):
        text = formula(space.terms_, space.coefficients_[:, axis], space.constants_[axis], task.features)
        findings[name] = {"label": f"Y{axis + 1}", **basis, "working": True, "formula": LiteralScalarString(text)}
    return _HEADING + yaml_text({"findings": findings})


def _pairs(pairs: Sequence[Sequence[float]]) -> object:
    return flow([list(pair) for pair in pairs])


def _membership(membership: Membership, axes: Sequence[str]) -> object:
    if isinstance(membership, Combined):
        return {membership.how: [_membership(part, axes) for part in membership.parts]}
    assert isinstance(membership.curve, Polyline), "fitting makes no other curve"
    points = _pairs(membership.curve.points)
    if isinstance(membership, Over):
        return flow({"over": axes[membership.axis], "points": points})
    (shape,) = membership.shapes
    assert isinstance(shape, Path | Polygon), "fitting makes no other shape"
    if len(shape.corners) == 1:
        return {"near": [{"point": flow(list(shape.corners[0]))}], "points": points}
    return {
        "near": [{"polygon" if isinstance(shape, Polygon) else "polyline": _pairs(shape.corners)}],
        "points": points,
    }
