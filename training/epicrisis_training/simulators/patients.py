"""Simulated patients with yes-or-no signs, for a recipe that has no real ones. The recipe states every number."""

import numpy as np

from epicrisis.language.pack import Pack
from epicrisis.records.cells import from_text
from epicrisis_training.datasets.rows import Row
from epicrisis_training.recipe_spec import SimulatorSpec


def simulate(spec: SimulatorSpec, pack: Pack, seed: int) -> list[Row]:
    """Classes are equally common. Each patient takes after one other class too, so that the classes overlap."""
    random = np.random.RandomState(seed)  # this generator's stream never changes
    classes = pack.inputs[spec.label].accepts.choices
    chances = np.array([sign.chances for sign in spec.signs.values()]).T
    rows = []
    for index in range(spec.patients):
        own = index % len(classes)
        other, likeness = (own + random.randint(1, len(classes))) % len(classes), random.uniform(0, spec.likeness)
        present = random.uniform(size=len(spec.signs)) < (1 - likeness) * chances[own] + likeness * chances[other]
        inputs = {
            name: from_text(sign.present if has else sign.absent, pack.inputs[name].accepts)
            for (name, sign), has in zip(spec.signs.items(), present, strict=True)
        }
        rows.append(Row(f"simulated patient {index + 1}", str(index), {**inputs, spec.label: classes[own]}))
    return rows
