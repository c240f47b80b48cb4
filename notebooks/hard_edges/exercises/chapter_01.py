"""Checks for chapter 1. They test properties of the density: support, shape and integral."""

import numpy as np

from ..window import WALL
from .assertions import assert_all, assert_close, convert_to_array
from .marking import Function


def check_exercise_2(density: Function) -> None:
    grid = np.linspace(*WALL, 601)
    x, y = np.meshgrid(grid, grid)
    integrals = {}
    for centre, radius in [((0.0, 0.0), 1.0), ((0.5, -1.0), 1.7)]:
        case = f"centre = {centre}, radius = {radius}"
        values = convert_to_array(density(x.copy(), y.copy(), centre, radius), x.shape)
        distance = np.hypot(x - centre[0], y - centre[1]) / radius
        inside = values[distance < 0.999]
        hint = f"For {case}, a star behind the wall has a density."
        assert_all(values[distance > 1.001] == 0, hint)
        assert_all(inside > 0, f"For {case}, some of the glass has no density.")
        assert_all(np.isclose(inside, inside[0]), f"For {case}, some of the glass is favoured.")
        integrals[f"the integral when {case}"] = values.sum() * (grid[1] - grid[0]) ** 2
    known_errors = {
        "That divides by the area of a square.": [0.7854, 0.7854],
        "That is the sky's density on the glass. What is Pr(seen)?": [0.087266, 0.2522],
    }
    assert_close(integrals, [1, 1], known_errors, rtol=0.01)


def check_exercise_3(density: Function) -> None:
    y, integrals = (np.arange(600) + 0.5) / 100 + WALL[0], {}
    for bottom, top in [(-0.5, 2.0), (-2.5, -1.0)]:
        case = f"bottom = {bottom}, top = {top}"
        values = convert_to_array(density(y.copy(), bottom, top), y.shape)
        is_inside = (bottom < y) & (y < top)
        assert_all(values[~is_inside] == 0, f"For {case}, a star behind the wall has a density.")
        density_ratio = values[is_inside] / (y[is_inside] - WALL[0])
        hint = f"For {case}, the haze has lost its shape."
        assert_all(np.isclose(density_ratio, density_ratio[0]), hint)
        integrals[f"the integral when {case}"] = values.sum() / 100
    known_errors = {
        "That is the faulty density still. It does not integrate to 1.": [0.52083, 0.10417],
        "You divided by the height. What is the probability that a star is seen?": [
            0.20833,
            0.069444,
        ],
    }
    assert_close(integrals, [1, 1], known_errors, rtol=0.001)
