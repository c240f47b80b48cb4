"""The spline explorer: its numerics against `he.Gates` and `he.Bridge`, and its controls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from scipy import stats

import hard_edges as he
from support.browser.pages import PHONE, wait_for_layout

TIMES, VALUES = [0.25, 0.5, 0.75, 1], [0.05, 0.15, 0.5, 0.3]
CHANGED_VALUES = [-0.45, 0.15, 0.7, 0.3]
TIME_GRID = np.arange(201) / 200
DATASETS = {
    "default": (TIMES, VALUES),
    "large_increments": ([0.05, 0.1, 0.15, 0.2], [1.1, -0.7, 1.1, -0.7]),
    "uneven_spacing": ([0.05, 0.9, 0.95, 1], [-0.2, 0.9, 0.85, 0.1]),
}
SUPERSCRIPT_TO_ASCII = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


@pytest.fixture
def spline(open_explorer):
    return open_explorer("spline")


def make_exact_posterior(times, values, tolerance):
    return he.Gates(times, values, tolerance) if tolerance else he.Bridge(times, values)


def read_column(spline, column):
    return spline.read_numbers([f"{column}-{index}" for index in range(4)])


def assert_readouts_match(spline, times, values, tolerance):
    exact = make_exact_posterior(times, values, tolerance)
    for column, method in [("mean", exact.mean), ("sd", exact.std), ("mode", exact.mode)]:
        assert_allclose(read_column(spline, column), method(times), rtol=0, atol=0.000501)
    mantissa, _, superscript = spline.get_part("probability").inner_text().partition("\xa0×\xa010")
    exponent = int(superscript.translate(SUPERSCRIPT_TO_ASCII) or 0)
    expected = np.exp(exact.log_probability) if tolerance else 0
    assert_allclose(float(mantissa) * 10.0**exponent, expected, rtol=0.005)


@pytest.mark.parametrize("tolerance", [0, 0.005, 0.05, 0.1, 0.5])
@pytest.mark.parametrize("dataset", DATASETS)
def test_gates_match_package(evaluate_js, dataset, tolerance):
    times, values = DATASETS[dataset]
    is_near_gate = (abs(TIME_GRID[:, None] - times) < 0.006).any(axis=1)
    t = TIME_GRID[is_near_gate | np.isin(np.arange(201) % 30, [0, 10])]
    actual = evaluate_js(
        ["spline/gates", "spline/band"],
        """((gates) => ({
            logProbability: gates.logProbability,
            mean: t.map((time) => gates.mean(time)),
            std: t.map((time) => gates.std(time)),
            band: t.map((time) => computeCredibleInterval(gates, time)),
            mode: gates.mode(),
        }))(new Gates(times, values, tolerance))""",
        times=times,
        values=values,
        tolerance=tolerance,
        t=t.tolist(),
    )
    exact = make_exact_posterior(times, values, tolerance)
    assert_allclose(actual["logProbability"], exact.log_probability if tolerance else -np.inf, 1e-6)
    assert_allclose(actual["mean"], exact.mean(t), rtol=0, atol=1e-6)
    assert_allclose(actual["std"], exact.std(t), rtol=0, atol=1e-6)
    assert_allclose(actual["mode"], exact.mode([0, *times]), rtol=0, atol=1e-9)
    # The band is only plotted, and one pixel is at least 0.006.
    expected_band = exact.ppf([[0.05], [0.95]], t)
    assert_allclose(np.transpose(actual["band"]), expected_band, rtol=0, atol=0.003)


@pytest.mark.parametrize("tolerance", [0, 0.005, 0.5])
@pytest.mark.parametrize("dataset", DATASETS)
def test_posterior_paths_match_exact_distribution(evaluate_js, dataset, tolerance):
    times, values = DATASETS[dataset]
    t = np.array([*times, 0.025, 0.6, 0.975])
    paths = evaluate_js(
        ["spline/gates", "spline/paths", "shared/random"],
        """((rng) => computePosteriorPaths(
            new Gates(times, values, tolerance),
            Array.from({length: 2000}, () => sampleNoise(rng, 4))
        ))(createRng(12345)).map((path) => t.map((time) => path[TIME_GRID.indexOf(time)]))""",
        times=times,
        values=values,
        tolerance=tolerance,
        t=t.tolist(),
    )
    paths = np.array(paths)
    assert np.abs(paths[:, :4] - values).max() <= tolerance + 1e-12
    exact = make_exact_posterior(times, values, tolerance)
    exact_paths = exact.sample(t, 20_000, rng=np.random.default_rng(1))
    # Increments test the dependence between gates. All cases total fewer than 100 comparisons.
    actual, expected = (np.c_[draws, np.diff(draws[:, :4])] for draws in (paths, exact_paths))
    is_random = expected.std(axis=0) > 1e-9
    result = stats.ks_2samp(actual[:, is_random], expected[:, is_random], method="asymp")
    assert result.pvalue.min() > 1e-5


def test_prior_path_acceptance_rate_matches_exact_probability(evaluate_js):
    passed_counts = evaluate_js(
        ["spline/gates", "spline/paths", "spline/prior", "shared/random"],
        """((gates, rng) => Array.from({length: 5000}, () =>
            truncateAtRejection(gates, sampleWienerPath(rng)).passedCount
        ))(new Gates(times, values, 0.4), createRng(5))""",
        times=TIMES,
        values=VALUES,
    )
    for gate_count in range(1, 5):
        exact = he.Gates(TIMES[:gate_count], VALUES[:gate_count], 0.4)
        accepted_count = sum(count >= gate_count for count in passed_counts)
        he.checks.count_agrees(accepted_count, 5000, np.exp(exact.log_probability))


def test_tolerance_slider_updates_readouts(spline):
    assert_readouts_match(spline, TIMES, VALUES, 0.1)
    expect(spline.get_part("note")).to_contain_text("about 441 would pass")
    for key, tolerance in [("Home", 0), ("ArrowRight", 0.005), ("End", 0.5)]:
        spline.root.get_by_role("slider", name="Tolerance").press(key)
        assert_readouts_match(spline, TIMES, VALUES, tolerance)
    expect(spline.live_region).to_contain_text(spline.get_part("probability").inner_text())


def test_moving_point_updates_readouts_and_reset_restores_them(open_explorer, input_method):
    spline = open_explorer("spline", input_method)
    initial_snapshot = spline.take_snapshot()
    spline.move_handle_diagonally("Point 2 ", input_method, 30)
    time, value = spline.read_position("Point 2 ")
    assert time > 0.5 and value > 0.15
    assert_readouts_match(spline, [0.25, time, 0.75, 1], [0.05, value, 0.5, 0.3], 0.1)
    spline.get_button("Reset").click()
    assert spline.take_snapshot() == initial_snapshot


def test_point_is_clamped_between_neighbors(spline):
    spline.drag_handle("Point 2 ", [400, -400])
    assert spline.read_position("Point 2 ") == [0.7, 1.1]
    spline.drag_handle("Point 1 ", [-400, 400])
    assert spline.read_position("Point 1 ") == [0.05, -0.7]


def test_resampling_changes_only_paths_and_checkboxes_hide_layers(spline):
    paths_plot, *other_parts = spline.take_snapshot()
    spline.get_button("New paths").click()
    new_paths_plot, *new_other_parts = spline.take_snapshot()
    assert new_paths_plot != paths_plot
    assert new_other_parts == other_parts
    selectors = {"paths": ".path", "band": ".band", "mean": ".mean", "mode": ".mode"}
    for layer, selector in selectors.items():
        elements = spline.get_part("plot").locator(selector)
        assert elements.count() > 0
        spline.get_part(layer).uncheck()
        expect(elements).to_have_count(0)


@pytest.fixture
def changed_spline(spline):
    """The spline with CHANGED_VALUES and a tolerance of 0.15."""
    spline.press_keys("Point 1 ", *["Shift+ArrowDown"] * 5)
    spline.press_keys("Point 3 ", *["Shift+ArrowUp"] * 2)
    spline.get_part("tolerance").fill("0.15")
    assert_readouts_match(spline, TIMES, CHANGED_VALUES, 0.15)
    return spline


def test_experiments_keep_changed_points(changed_spline):
    spline = changed_spline
    spline.get_part("rejection-sampling").click()
    assert_readouts_match(spline, TIMES, CHANGED_VALUES, 0.15)
    expect(spline.get_part("plot").locator(".rejection, .accepted")).to_have_count(150)
    for button, tolerance in [("zero-tolerance", 0), ("max-tolerance", 0.5)]:
        spline.get_part(button).click()
        assert_readouts_match(spline, TIMES, CHANGED_VALUES, tolerance)
        expect(spline.get_part("plot").locator(".mean, .mode")).to_have_count(2)
    expect(spline.get_part("note")).to_contain_text("the string is not flat")
    spline.get_button("Reset").click()
    spline.get_part("max-tolerance").click()
    expect(spline.get_part("note")).to_have_text("The string lies flat, and the mean does not.")


@pytest.mark.parametrize("fixture_name, index", [("spline", 0), ("changed_spline", 1)])
def test_shifting_inactive_gate_moves_mean_and_not_mode(request, fixture_name, index):
    spline = request.getfixturevalue(fixture_name)
    initial_mode, mean_part = read_column(spline, "mode"), spline.get_part(f"mean-{index}")
    for _ in range(2):
        previous_mean = mean_part.inner_text()
        spline.get_part("inactive-constraint").click()
        assert read_column(spline, "mode") == initial_mode
        assert mean_part.inner_text() != previous_mean
        expected_note = f"from {previous_mean} to {mean_part.inner_text()}"
        expect(spline.live_region).to_contain_text(expected_note)
    spline.page.set_viewport_size(PHONE)
    wait_for_layout(spline.page)
    expect(spline.get_part("note")).to_contain_text(expected_note)


def test_no_gate_is_shifted_when_all_are_active(spline):
    spline.get_part("tolerance").fill("0.01")
    snapshot = spline.take_snapshot()
    spline.get_part("inactive-constraint").click()
    expect(spline.get_part("note")).to_contain_text("touches every gate")
    assert spline.take_snapshot() == snapshot


def test_gates_are_unclipped_at_value_limits(spline):
    spline.get_part("tolerance").press("End")
    spline.press_keys("Point 1 ", *["Shift+ArrowDown"] * 9)
    spline.press_keys("Point 3 ", *["Shift+ArrowUp"] * 9)
    assert spline.is_unclipped("plot", ".gate")


def test_layers_match_checkboxes_after_history_navigation(spline, sample_site):
    spline.get_part("band").uncheck()
    spline.page.goto((sample_site / "book/index.html").as_uri())
    spline.page.go_back()
    wait_for_layout(spline.page)
    # Poll both in one script, because the browser restores form state asynchronously.
    spline.page.wait_for_function(
        """() => document.querySelectorAll("#spline-explorer svg .band").length
            === Number(document.querySelector("#spline-explorer [data-part=band]").checked)"""
    )
