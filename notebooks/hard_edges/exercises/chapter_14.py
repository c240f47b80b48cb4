"""Checks for chapter 14."""

from .assertions import assert_close, label_values, run_cases
from .marking import Function


def check_exercise_1(answer: object) -> None:
    known_errors = {
        "That is how far it moves east or west. The boar also moves north and south.": [282],
        "That is the mean distance. We asked for the root of the mean square.": [353.4346],
    }
    assert_close(label_values(answer, "the distance"), [398.8082], known_errors, rtol=0.02)


def check_exercise_2(answer: object) -> None:
    hint = "That is a 95% interval for one coordinate. A circle must hold both at once."
    known_errors = {hint: [92.4898]}
    assert_close(label_values(answer, "the radius"), [115.506], known_errors, rtol=0.03)


def check_exercise_3(answer: object) -> None:
    known_errors = {
        "Give the scale of the earlier part first.": [6.003, 1.9799],
        "That leaves out the 58 m error, which is most of a resting boar's movement.": [
            3.7797,
            7.0022,
        ],
    }
    actual = label_values(answer, "the earlier scale", "the later scale")
    assert_close(actual, [1.9799, 6.003], known_errors, atol=0.15)


def check_exercise_4(touch_probability: Function) -> None:
    actual = run_cases(
        touch_probability,
        a=[60, 20, 1.0],
        c=[60, 300, 0.5],
        scale=[4.7, 4.7, 1.0],
        duration=[600, 1200, 4.0],
    )
    hint = (
        "That is the probability of being past the road halfway. A path can touch it at any time."
    )
    known_errors = {hint: [0.14863, 0.024681, 0.22663]}
    # `atol` allows for a simulation, which misses some crossings between its time steps.
    assert_close(actual, [0.58087, 0.63591, 0.7788], known_errors, atol=0.04)
