"""A simulated clinic's table and a recipe for it. They show that the code works, and nothing about patients."""

import numpy as np
import pandas as pd
from ruamel.yaml import YAML


def visits(patients=300, seed=0):
    """Two visits for each patient, in the same year."""
    random = np.random.RandomState(seed)
    table = pd.DataFrame(
        {
            "id": [f"p{index}" for index in range(patients)],
            "year": random.choice([2020, 2021, 2022], patients),
            "age": random.randint(40, 90, patients),
            "sex": random.choice(["female", "male"], patients),
            "ward": random.choice(["east", "north", "west"], patients),
        }
    ).loc[lambda table: table.index.repeat(2)]
    table["kg"] = random.normal(75, 12, len(table)).round(1)
    level = (table.age - 65) / 12 - (table.kg - 75) / 12 + (table.ward == "north") + random.normal(0, 0.8, len(table))
    grade = np.select([level > 1.2, level > -0.5], ["high", "middle"], "low")
    return table.assign(level=level.round(2), ill=np.where(level > 0.8, "yes", "no"), grade=grade)


def recipe(folder, data=None, inputs=None, **task):
    content = {
        "format": 1,
        "title": "Clinic",
        "seed": 3,
        "data": {"description": "Our <clinic>", "columns": {"weight": "kg"}, **(data or {})},
        "inputs": {
            "age": {"type": "number", "unit": "a"},
            "sex": {"type": "choice", "of": ["female", "male"]},
            "ward": {"type": "choice", "of": ["east", "north", "west"]},
            "weight": {"type": "number", "unit": "kg", "range": [20, 300]},
            "level": {"type": "number"},
            "ill": {"type": "boolean"},
            "grade": {"type": "choice", "of": ["low", "middle", "high"]},
            **(inputs or {}),
        },
        "findings": {"stones": {"formula": "weight / 6.35"}, "raised": {"formula": "level > 0.8"}},
        "tasks": {
            "risk": {
                "title": "the risk",
                "label": "ill",
                "features": ["age", "sex", "ward", "stones"],
                "clamp": "all",
                "split": {"by": "patient", "test_share": 0.3},
                "models": {"fit": {"estimator": "logit"}},
                **task,
            }
        },
    }
    YAML().dump(content, folder / "recipe.yaml")
    return folder / "recipe.yaml"
