"""Particle swarm optimisation."""

from collections.abc import Callable

import numpy as np

from epicrisis_training.arrays import Floats

# The usual constriction values, with which a swarm settles without a limit on its speed.
_INERTIA = 0.7298
_ATTRACTION = 1.49618


def swarm_minimum(
    cost: Callable[[Floats], float],
    dimensions: int,
    *,
    bound: float,
    particles: int,
    generations: int,
    random: np.random.RandomState,
) -> Floats:
    """Search the cube from -bound to bound. Each particle is drawn to its own best place and to the swarm's."""
    positions = random.uniform(-bound, bound, (particles, dimensions))
    velocities = np.zeros_like(positions)
    bests, best_costs = positions.copy(), np.array([cost(position) for position in positions])
    for _ in range(generations):
        own, shared = _ATTRACTION * random.uniform(size=(2, *positions.shape))
        leader = bests[best_costs.argmin()]
        velocities = _INERTIA * velocities + own * (bests - positions) + shared * (leader - positions)
        positions = np.clip(positions + velocities, -bound, bound)
        costs = np.array([cost(position) for position in positions])
        better = costs < best_costs
        bests[better], best_costs[better] = positions[better], costs[better]
    best: Floats = bests[best_costs.argmin()]
    return best
