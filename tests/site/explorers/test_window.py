"""The window explorer: its numerics against `he.Edges`, and its controls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

import hard_edges as he
from support.browser.explorer import WALL, X_EXTREMES, Y_EXTREMES
from support.browser.gestures import drag_with_touch

EXTREMES = [X_EXTREMES, Y_EXTREMES]
CHANGED_BOUNDS = [(-1.4, X_EXTREMES[2]), Y_EXTREMES[1:]]


@pytest.fixture
def window(open_explorer):
    return open_explorer("window")


def assert_table_matches(window, extremes_by_axis, prior="flat"):
    edge_names = [("left", "right"), ("bottom", "top")]
    for names, extremes in zip(edge_names, extremes_by_axis, strict=True):
        exact = he.Edges.from_extremes(*extremes, wall=WALL, prior=prior)
        for name, edge, bound in zip(names, [exact.lower, exact.upper], extremes[1:], strict=True):
            row = window.read_numbers([f"{name}-extreme", f"{name}-mean", f"{name}-sd"])
            assert_allclose(row, [bound, edge.mean(), edge.std()], rtol=0, atol=0.000501)


@pytest.mark.parametrize("prior", ["flat", "sequential"])
@pytest.mark.parametrize(
    "n, smallest, largest",
    [
        *EXTREMES,
        (1, 0.4, 0.4),
        (1, 2.95, 2.95),
        (2, -1, 0.5),
        (2, 0.3, 0.300001),
        (3, -2.95, 2.95),
        (40, -2.95, -2.94),
        (40, 1, 1.000001),
    ],
)
def test_compute_edges_matches_package(evaluate_js, n, smallest, largest, prior):
    exact = he.Edges.from_extremes(n, smallest, largest, wall=WALL, prior=prior)
    levels = [0.01, 0.3, 0.7, 0.99]
    x = np.r_[np.linspace(-2.99, 2.99, 20), exact.lower.ppf(levels), exact.upper.ppf(levels)]
    actual = evaluate_js(
        ["window/edges"],
        """(({lower, upper, computeCoverage}) => ({
            coverage: x.map(computeCoverage),
            edges: [lower, upper].map(({mean, std, pdf}) => ({mean, std, pdf: x.map(pdf)})),
        }))(computeEdges(extremes, [-3, 3], prior))""",
        extremes={"n": n, "smallest": smallest, "largest": largest},
        prior=prior,
        x=x.tolist(),
    )
    assert_allclose(actual["coverage"], exact.covers(x), atol=1e-6)
    for edge, marginal in zip(actual["edges"], [exact.lower, exact.upper], strict=True):
        assert_allclose(edge["mean"], marginal.mean(), rtol=0, atol=1e-6 * marginal.std())
        assert_allclose(edge["std"], marginal.std(), rtol=1e-6)
        assert_allclose(edge["pdf"], marginal.pdf(x), rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("level", [0.05, 0.5])
def test_compute_contour_follows_coverage_level(evaluate_js, level):
    contour = evaluate_js(
        ["window/edges", "window/tables"],
        """computeContour(...extremes.map(([n, smallest, largest]) =>
            tabulateAxis(computeEdges({n, smallest, largest}, [-3, 3], "flat"))), level)""",
        extremes=[list(extremes) for extremes in EXTREMES],
        level=level,
    )
    x_edges, y_edges = (he.Edges.from_extremes(*extremes, wall=WALL) for extremes in EXTREMES)
    x, y = np.transpose(contour)
    assert_allclose(x_edges.covers(x) * y_edges.covers(y), level, rtol=0.01)


def test_prior_selection_updates_posterior_and_reset_restores_it(window):
    assert_table_matches(window, EXTREMES)
    initial_snapshot = window.take_snapshot()
    window.get_part("flat").press("ArrowRight")
    assert_table_matches(window, EXTREMES, "sequential")
    assert window.take_snapshot()[0] != initial_snapshot[0]
    window.get_button("Reset").click()
    assert window.take_snapshot() == initial_snapshot


def test_moving_interior_star_leaves_posterior_unchanged(open_explorer, input_method):
    window = open_explorer("window", input_method)
    initial_snapshot, initial_position = window.take_snapshot(), window.read_position("Star 5 ")
    window.move_handle_diagonally("Star 5 ", input_method, 18)
    assert np.all(np.greater(window.read_position("Star 5 "), initial_position))
    assert window.take_snapshot() == initial_snapshot
    expect(window.live_region).to_contain_text("moving it changes nothing")


def test_moving_extreme_star_updates_posterior(open_explorer, input_method):
    window = open_explorer("window", input_method)
    window.move_handle_diagonally("Star 2 ", input_method, 24)
    is_keyboard = input_method == "keyboard"
    largest = X_EXTREMES[2] + 0.05 if is_keyboard else window.read_position("Star 2 ")[0]
    assert largest > 1.49
    assert_table_matches(window, [(10, X_EXTREMES[1], largest), Y_EXTREMES])
    mean_text = window.get_part("right-mean").inner_text()
    expect(window.live_region).to_contain_text(f"right {mean_text}")


@pytest.mark.parametrize("input_method", ["mouse", "touch"])
def test_add_and_remove_star_with_pointer(open_explorer, input_method):
    window = open_explorer("window", input_method)
    initial_snapshot = window.take_snapshot()
    page, remove_button = window.page, window.get_button("Remove")
    point = window.scroll_to_handle("Star 1 ") + [-70, 70]
    (page.touchscreen.tap if input_method == "touch" else page.mouse.click)(*point)
    expect(window.get_part("count")).to_have_text("11 stars")
    x, y = window.read_position("Star 11 ")
    assert_table_matches(window, [(11, x, X_EXTREMES[2]), (11, y, Y_EXTREMES[2])])
    (remove_button.tap if input_method == "touch" else remove_button.click)()
    # The click that a tap generates can arrive after `tap` returns.
    expect(window.get_part("count")).to_have_text("10 stars")
    assert window.take_snapshot() == initial_snapshot


def test_add_and_remove_star_with_keyboard(window):
    initial_snapshot = window.take_snapshot()
    window.press_keys("Add a star", "Enter")
    expect(window.get_part("count")).to_have_text("11 stars")
    window.press_keys("Star 11 ", "Delete")
    expect(window.get_button("Star 10 ")).to_be_focused()
    assert window.take_snapshot() == initial_snapshot


def test_small_samples_and_improper_posterior(window):
    window.press_keys("Remove", *["Enter"] * 7)
    assert_table_matches(window, [(3, *extremes[1:]) for extremes in EXTREMES])
    window.press_keys("Star 3 ", "Delete")
    assert_table_matches(window, [(2, *X_EXTREMES[1:]), (2, Y_EXTREMES[1], 1.05)])
    for label in ["Star 1 ", "Star 2 "]:
        window.drag_handle(label, [0, -300])
    expect(window.get_part("note")).to_contain_text("share one y")
    expect(window.get_part("top-mean")).to_have_text("none")
    window.press_keys("Star 2 ", "Delete", "Delete")
    expect(window.get_part("note")).to_contain_text("The last star stays")
    window.get_part("sequential").check()
    assert_table_matches(window, [(1, -0.130085, -0.130085), (1, 2.95, 2.95)], "sequential")


def test_star_position_and_count_are_bounded(window):
    window.drag_handle("Star 5 ", [400, -400])
    assert_table_matches(window, [(10, smallest, 2.95) for _, smallest, _ in EXTREMES])
    window.press_keys("Add a star", *["Enter"] * 31)
    expect(window.get_part("note")).to_contain_text("at most 40 stars")
    expect(window.get_part("count")).to_have_text("40 stars")


@pytest.mark.parametrize("input_method, offset_px", [("mouse", 11), ("touch", 16)])
def test_click_inside_grab_target_selects_star(open_explorer, input_method, offset_px):
    window = open_explorer("window", input_method)
    page = window.page
    point = window.scroll_to_handle("Star 1 ") + [-offset_px, 0]
    page.evaluate("addEventListener('click', () => (window.isClicked = true))")
    (page.touchscreen.tap if input_method == "touch" else page.mouse.click)(*point)
    page.wait_for_function("window.isClicked")
    expect(window.get_button("Star 1 ")).to_contain_class("selected")
    expect(window.get_part("count")).to_have_text("10 stars")


def test_touch_drag_on_background_scrolls_page(open_explorer):
    window = open_explorer("window", "touch")
    start = window.scroll_to_handle("Star 1 ") + [-70, 70]
    initial_scroll_y = window.page.evaluate("scrollY")
    drag_with_touch(window.page, start, start + [0, -150])
    window.page.wait_for_function(f"scrollY > {initial_scroll_y}")
    expect(window.get_part("count")).to_have_text("10 stars")


def test_moving_extreme_star_along_its_edge_reports_no_change(window):
    window.press_keys("Star 2 ", "ArrowUp")
    expect(window.get_part("note")).to_contain_text("slid along its own edge")


def test_tab_navigation_preserves_selection(window):
    window.press_keys("Star 8 ", "Enter", *["Tab"] * 5, "Enter")
    expect(window.get_part("note")).to_contain_text("Star 8 has gone")


@pytest.fixture
def changed_window(window):
    """Nine stars under the sequential prior, with a different star at each of CHANGED_BOUNDS."""
    window.press_keys("Star 10 ", "Delete")
    window.press_keys("Star 4 ", *["Shift+ArrowLeft"] * 6)
    window.get_part("sequential").check()
    assert_table_matches(window, [(9, *bounds) for bounds in CHANGED_BOUNDS], "sequential")
    return window


def test_moving_inner_stars_preserves_changed_posterior(changed_window):
    window, labels = changed_window, [f"Star {number} " for number in range(1, 10)]
    snapshot, positions = window.take_snapshot(), list(map(window.read_position, labels))
    window.get_part("resample-inner").click()
    is_moved = np.not_equal(list(map(window.read_position, labels)), positions).any(axis=1)
    assert is_moved.tolist() == [False] * 4 + [True] * 5
    assert window.take_snapshot() == snapshot
    expect(window.get_part("note")).to_have_text("5 stars have moved, and no edge has.")


@pytest.mark.parametrize(
    "button, star_count, prior, expected_note",
    [
        ("three-stars", 3, "sequential", "from 9 to 3 stars in the same box lets the edges out"),
        ("forty-stars", 40, "sequential", "from 9 to 40 stars in the same box draws the edges in"),
        ("other-prior", 9, "flat", "The flat prior"),
    ],
)
def test_experiment_preserves_changed_extremes(
    changed_window, button, star_count, prior, expected_note
):
    changed_window.get_part(button).click()
    assert_table_matches(changed_window, [(star_count, *each) for each in CHANGED_BOUNDS], prior)
    expect(changed_window.get_part("note")).to_contain_text(expected_note)


def test_experiments_report_when_they_change_nothing(window):
    window.get_part("three-stars").click()
    snapshot = window.take_snapshot()
    for button, note in [("three-stars", "already"), ("resample-inner", "no inner star")]:
        window.get_part(button).click()
        expect(window.get_part("note")).to_contain_text(note)
        assert window.take_snapshot() == snapshot
