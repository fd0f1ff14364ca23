"""The whale optimisation algorithm of Mirjalili and Lewis (2016)."""

from collections.abc import Callable

import numpy as np

from epicrisis_training.arrays import Floats


def whale_minimum(
    cost: Callable[[Floats], float],
    dimensions: int,
    *,
    bound: float,
    particles: int,
    generations: int,
    random: np.random.RandomState,
) -> Floats:
    """Search the cube from -bound to bound. Each whale closes on a target, or spirals round the best place so far."""
    whales = random.uniform(-bound, bound, (particles, dimensions))
    costs = [cost(whale) for whale in whales]
    best, least = whales[np.argmin(costs)], min(costs)
    for reach in np.linspace(2, 0, generations):
        first, second, coin, turn = random.uniform(size=(4, particles, 1))
        step, turn = reach * (2 * first - 1), 2 * turn - 1
        # A long step is taken from a random whale, and so explores.
        targets = np.where(np.abs(step) < 1, best, whales[random.randint(particles, size=particles)])
        closing = targets - step * np.abs(2 * second * targets - whales)
        spiralling = best + np.abs(best - whales) * np.exp(turn) * np.cos(2 * np.pi * turn)
        whales = np.clip(np.where(coin < 0.5, closing, spiralling), -bound, bound)
        costs = [cost(whale) for whale in whales]
        if min(costs) < least:
            best, least = whales[np.argmin(costs)], min(costs)
    found: Floats = best
    return found
