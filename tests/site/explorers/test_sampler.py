"""The sampler explorer: its integrator against NumPy, its chains, and its controls."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from scipy import special

import hard_edges as he
from support.browser.explorer import WALL, X_EXTREMES
from support.browser.gestures import drag_with_mouse
from support.browser.pages import pause_clock

N, SMALLEST, LARGEST = X_EXTREMES
# The supports of (left, right).
LOWER, UPPER = np.array([WALL[0], LARGEST]), np.array([SMALLEST, WALL[1]])
RUN_DURATION_MS = 5000


@pytest.fixture
def sampler(open_explorer):
    return open_explorer("sampler")


def compute_original_potential(edges):
    return N * np.log(edges[1] - edges[0])


def compute_transformed_potential(z):
    fraction = 1 / (1 + np.exp(-z))
    jacobian = np.prod((UPPER - LOWER) * fraction * fraction * np.exp(-z))
    return compute_original_potential(LOWER + (UPPER - LOWER) * fraction) - np.log(jacobian)


def integrate_leapfrog(space, edges, momentum, step_size, step_count=120):
    """Return positions and energy errors, using complex-step gradients as an independent check."""
    position, momentum = np.array(edges, float), np.array(momentum, float)
    compute_potential = compute_original_potential
    if space == "transformed":
        position = special.logit((position - LOWER) / (UPPER - LOWER))
        compute_potential = compute_transformed_potential

    def compute_gradient(x):
        return np.array([compute_potential(x + 1e-30j * axis).imag for axis in np.eye(2)]) / 1e-30

    positions, energies = [position], [compute_potential(position) + momentum @ momentum / 2]
    for _ in range(step_count):
        momentum = momentum - step_size / 2 * compute_gradient(position)
        position = position + step_size * momentum
        positions.append(position)
        if space == "original" and not np.all((position > LOWER) & (position < UPPER)):
            energies.append(np.inf)
            break
        momentum = momentum - step_size / 2 * compute_gradient(position)
        energies.append(compute_potential(position) + momentum @ momentum / 2)
    return np.array(positions), np.array(energies) - energies[0]


def assert_only_original_diverges(sampler, step_size):
    start, momentum = sampler.read_position("Start"), sampler.read_position("Momentum")
    positions, _ = integrate_leapfrog("original", start, momentum, step_size)
    expected_status = f"Diverged at step {len(positions) - 1}:"
    expect(sampler.get_part("original-status")).to_contain_text(expected_status)
    expect(sampler.get_part("transformed-status")).to_contain_text("No divergence by step 120")
    assert sampler.read_number("original-divergent-trials") == 100
    assert sampler.read_number("transformed-divergent-trials") == 0


@pytest.mark.parametrize("space", ["original", "transformed"])
@pytest.mark.parametrize(
    "edges, momentum, step_size, step_count",
    [
        ([-1, 1.7], [0, 2], 0.06, 120),
        ([-1.5, 2.8], [-2, 2], 0.02, 120),
        ([-0.15, 1.46], [-3, 0], 0.3, 120),
        ([-0.6, 2], [0, 0], 1, 15),  # this step size quickly amplifies rounding error
    ],
)
def test_leapfrog_matches_numpy(evaluate_js, space, edges, momentum, step_size, step_count):
    js_space = space.upper()
    actual = evaluate_js(
        ["sampler/spaces", "sampler/leapfrog"],
        f"""integrateLeapfrog(
            {js_space}, {js_space}.fromEdges({edges}), {momentum}, {step_size}, {step_count})""",
    )
    positions, energy_errors = integrate_leapfrog(space, edges, momentum, step_size, step_count)
    assert actual["diverged"] == (space == "original")
    assert_allclose(actual["positions"], positions, rtol=0, atol=1e-8)
    assert_allclose(actual["energyErrors"], energy_errors, rtol=0, atol=1e-8)


@pytest.mark.parametrize("space", ["ORIGINAL", "TRANSFORMED"])
def test_chain_matches_exact_marginal(evaluate_js, space):
    exact = he.Edges.from_extremes(*X_EXTREMES, wall=WALL).upper
    x = exact.ppf([0.1, 0.5, 0.99])
    actual = evaluate_js(
        ["sampler/spaces", "sampler/chain", "shared/random"],
        f"""({{pdf: x.map(computeRightEdgePdf), chains: [1, 2, 3, 4].map((seed) => {{
            const [chain, rng] = [new Chain({space}, [-0.3, 1.6]), createRng(1e6 * seed)];
            for (let i = 0; i < 20000; i++) chain.sampleDraw(rng, 0.06);
            return chain.draws.map((position) => {space}.toEdges(position)[1]);
        }})}})""",
        x=x.tolist(),
    )
    assert_allclose(actual["pdf"], exact.pdf(x))
    he.checks.agree({"r": xr.DataArray(actual["chains"], dims=["chain", "draw"])}, {"r": exact})


@pytest.mark.parametrize("label", ["Start", "Momentum"])
def test_moving_handle_updates_trajectories(open_explorer, input_method, label):
    sampler = open_explorer("sampler", input_method)
    assert_only_original_diverges(sampler, 0.06)
    initial_position, initial_snapshot = sampler.read_position(label), sampler.take_snapshot()
    sampler.move_handle_diagonally(label, input_method, 24)
    assert np.all(np.greater(sampler.read_position(label), initial_position))
    # Both panels and the energy plot change; the histograms do not.
    pairs = zip(sampler.take_snapshot(), initial_snapshot, strict=True)
    assert sum(new != old for new, old in pairs) == 3
    assert_only_original_diverges(sampler, 0.06)


def test_panels_share_start_position(sampler):
    z = special.logit((sampler.read_position("Start") - LOWER) / (UPPER - LOWER))
    sampler.get_part("transformed-handles").get_by_role("button").first.press("Shift+ArrowRight")
    expected = LOWER + (UPPER - LOWER) * special.expit(z + [0.5, 0])
    assert_allclose(sampler.read_position("Start"), expected, rtol=0, atol=0.005)


@pytest.mark.parametrize("key, step_size", [("Home", 0.02), ("End", 1)])
def test_divergence_persists_at_step_size_limits(sampler, key, step_size):
    sampler.root.get_by_role("slider", name="Step size").press(key)
    assert_only_original_diverges(sampler, step_size)


def test_divergence_marker_is_unclipped_at_every_step_size(sampler):
    for hundredths in range(2, 101, 7):
        sampler.get_part("step-size").fill(f"{hundredths / 100:g}")
        assert sampler.is_unclipped("original-plot", ".divergence"), hundredths


def test_energy_curve_height_increases_with_step_size(sampler):
    heights = []
    for step_size in ["0.02", "0.05", "0.11", "0.3", "0.6"]:
        sampler.get_part("step-size").fill(step_size)
        heights.append(sampler.measure_height("energy", ".transformed"))
    assert heights == sorted(heights)


def test_momentum_handle_is_draggable_at_minimum_length(sampler):
    tip, start = sampler.scroll_to_handle("Momentum"), sampler.scroll_to_handle("Start")
    drag_with_mouse(sampler.page, tip, start + [0, -1])
    start_position = sampler.read_position("Start")
    sampler.drag_handle("Momentum", [0, -40])
    assert sampler.read_position("Start") == start_position
    assert sampler.read_position("Momentum")[1] > 1.5


def test_playback_pauses_resumes_and_stops_at_last_step(sampler):
    initial_snapshot, clock = sampler.take_snapshot(), pause_clock(sampler.page)
    sampler.press_keys("Play", "Enter")
    clock.run_for(250)
    sampler.press_keys("Pause", "Enter")
    clock.run_for(1000)
    assert sampler.read_number("step-value") == 5
    expect(sampler.get_part("original-status")).to_contain_text("No divergence by step 5")
    sampler.press_keys("Play", "Enter")
    clock.fast_forward(500)
    assert sampler.read_number("step-value") == 15
    clock.fast_forward(7000)
    expect(sampler.get_part("play")).to_have_text("Play")
    assert sampler.take_snapshot() == initial_snapshot


def test_chains_count_divergences(sampler):
    clock = pause_clock(sampler.page)
    sampler.press_keys("Run the chains", "Enter")
    clock.fast_forward(RUN_DURATION_MS)
    assert sampler.read_number("transformed-draws") == 1000
    assert sampler.read_number("original-divergences") > 700
    assert sampler.read_number("transformed-divergences") == 0


@pytest.mark.parametrize("elapsed_ms", [1000, RUN_DURATION_MS], ids=["running", "finished"])
def test_new_start_or_step_size_discards_chains(sampler, elapsed_ms):
    clock = pause_clock(sampler.page)
    for control, key, is_discarded in [
        (sampler.get_button("Start"), "ArrowUp", True),
        (sampler.get_part("step-size"), "ArrowRight", True),
        (sampler.get_button("Larger steps"), "Enter", True),
        (sampler.get_button("Resample momentum"), "Enter", False),
    ]:
        sampler.press_keys("Run the chains", "Enter")
        clock.fast_forward(elapsed_ms)
        expect(sampler.get_part("original-chain")).to_be_visible()
        control.press(key)
        clock.fast_forward(RUN_DURATION_MS)
        assert (sampler.root.locator(".draw").count() == 0) == is_discarded
        assert sampler.get_part("original-no-chain").is_visible() == is_discarded


def test_experiments_act_on_changed_state(sampler):
    pause_clock(sampler.page)
    sampler.press_keys("Start", *["Shift+ArrowUp"] * 10)
    sampler.press_keys("Momentum", "Shift+ArrowRight")
    sampler.get_part("step-size").fill("0.9")
    start, momentum = sampler.read_position("Start"), sampler.read_position("Momentum")
    for label, step_size in [("Larger", 1), ("Smaller", 0.33), ("Smaller", 0.11)]:
        sampler.press_keys(label, "Enter")
        assert sampler.read_number("step-size-value") == step_size
        assert sampler.read_position("Momentum") == momentum
    sampler.press_keys("Aim away", "Enter")
    assert sampler.read_position("Start") == start
    assert sampler.read_number("step-size-value") == 0.11
    direction = (LOWER + UPPER) / 2 - start
    expected = direction * np.hypot(*momentum) / np.hypot(*direction)
    assert_allclose(sampler.read_position("Momentum"), expected, rtol=0, atol=0.01)


def test_chains_do_not_depend_on_frame_rate(open_explorer):
    snapshots = []
    for frame_durations_ms in [[50, 50, 400, 1500, 3000], [1250, 60_000]]:
        sampler = open_explorer("sampler")
        clock, elapsed_ms = pause_clock(sampler.page), 0
        sampler.press_keys("Run the chains", "Enter")
        for duration_ms in frame_durations_ms:
            clock.fast_forward(duration_ms)
            elapsed_ms += duration_ms
            expected_draws = 1000 * min(elapsed_ms, RUN_DURATION_MS) // RUN_DURATION_MS
            assert sampler.read_number("transformed-draws") == expected_draws
        expect(sampler.get_part("run")).to_have_text("Run the chains")
        snapshots.append(sampler.take_snapshot())
    assert snapshots[0] == snapshots[1]
