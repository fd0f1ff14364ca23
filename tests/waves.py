"""Pulses of known shape. Each runs from 0 at the foot to 1 at the peak, over a phase from 0 to 1."""

import numpy as np


def _fall(phase):
    return np.clip((phase - 0.25) / 0.75, 0, 1)


def _after_a_rise(fall):
    return lambda phase: np.where(phase < 0.25, np.sin(2 * np.pi * phase) ** 2, fall(_fall(phase)))


SHAPES = {
    "power": _after_a_rise(lambda fall: (1 - fall) ** 1.35),
    "exponential": _after_a_rise(lambda fall: (np.exp(-2 * fall) - np.exp(-2)) / (1 - np.exp(-2))),
    "resting": _after_a_rise(lambda fall: np.cos(np.pi / 2 * np.minimum(1, 1.6 * fall)) ** 2),
    "sine": lambda phase: np.sin(np.pi * phase) ** 2,
}


def wave(shape="power", peak=45, end=15, per_minute=140, rate=200, seconds=5, start=0, noise=0, seed=0):
    phase = (start + np.arange(round(seconds * rate)) / rate * per_minute / 60) % 1
    return end + (peak - end) * (SHAPES[shape](phase) + np.random.RandomState(seed).normal(0, noise, len(phase)))


def true_pi(shape, peak, end):
    return (peak - end) / (end + (peak - end) * SHAPES[shape](np.linspace(0, 1, 10_000, endpoint=False)).mean())
