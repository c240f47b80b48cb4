"""*Your window* and *Your path*, run with papermill on synthetic files."""

import os
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

from support.repository import ROOT

NOTEBOOK_DIRECTORY = ROOT / "notebooks"
PREVIOUS_RESULT = "a previous result\n"


@pytest.fixture
def run_notebook(tmp_path):
    """A function that runs a notebook on a table, and returns its output and results file."""
    data_file, results_file = tmp_path / "data.csv", tmp_path / "results.csv"
    executed_file = tmp_path / "report.ipynb"

    def run_notebook(name, table, *options, expect_failure=False):
        content = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
        data_file.write_bytes(content)
        results_file.write_text(PREVIOUS_RESULT)
        command = [sys.executable, "-m", "papermill", NOTEBOOK_DIRECTORY / f"{name}.ipynb"]
        command += [executed_file, "-p", "data_file", data_file.name]
        command += ["-p", "results_file", results_file.name, *options]
        environment = os.environ | {"PYTHONPATH": str(NOTEBOOK_DIRECTORY)}
        process = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert bool(process.returncode) == expect_failure, process.stderr[-3000:]
        cells = nbformat.read(executed_file, 4).cells
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        text = " ".join(output.get("text", output.get("evalue", "")) for output in outputs)
        return " ".join(text.split()), results_file

    return run_notebook


def test_window_reproduces_published_result_from_european_csv(run_notebook):
    x, y = np.linspace(-0.130085, 1.441607, 10), np.linspace(-0.060750, 1.765035, 10)
    table = pd.DataFrame({" X": x, "Höhe": y}).to_csv(sep=";", decimal=",")
    options = ["-p", "columns", "x,höhe", "-p", "wall", "-3,3"]
    output, results_file = run_notebook(
        "your_window", f"Nacht 1\n\n{table}".encode("cp1252"), *options
    )
    summary = pd.read_csv(results_file, index_col="edge").loc[["left", "right", "bottom", "top"]]
    np.testing.assert_allclose(
        summary["mean"], [-0.352977, 1.658854, -0.317378, 2.002796], atol=1e-6
    )
    np.testing.assert_allclose(summary["sd"], [0.252439, 0.231195, 0.287972, 0.234553], atol=1e-6)
    assert "do not look uniform" in output  # these stars lie on a diagonal
    assert "PyMC agrees" in output


def test_window_handles_rounding_and_missing_value(run_notebook):
    x = np.random.default_rng(0).uniform(10.3, 59.7, 1000).round()
    table = pd.DataFrame({"x": [np.nan, *x]})
    output, results_file = run_notebook(
        "your_window", table, "-p", "columns", "x", "-p", "wall", "0,100"
    )
    summary = pd.read_csv(results_file)
    assert (np.abs(summary["mean"] - [10.3, 59.7]) < 3 * summary["sd"]).all()
    assert summary["sd"].max() < 0.2
    for expected in ["1 of 1,001 rows (row 2)", "rounded to the nearest 1,", "PyMC agrees"]:
        assert expected in output
    assert "Warning" not in output


def test_path_with_tolerance_handles_iso_dates_and_large_offset(run_notebook):
    # The increment's sd far exceeds the tolerance, so each height is approximately uniform.
    table = pd.DataFrame({"day": ["2024-03-05", "2024-03-01"], "y": [1.7e9 + 2, 1.7e9]})
    options = ["-y", "{columns: [day, y], tolerance: 1e-2, error: None, scale: 3, grid_size: 5}"]
    output, results_file = run_notebook("your_path", table, *options)
    summary = pd.read_csv(results_file, index_col="time")
    assert summary.index.tolist() == [f"2024-03-0{day}" for day in range(1, 6)]
    np.testing.assert_allclose(summary["mean"] - 1.7e9, [0, 0.5, 1, 1.5, 2], atol=1e-4)
    np.testing.assert_allclose(summary["sd"].iloc[[0, 2]], [0.01 / np.sqrt(3), 3], rtol=1e-3)
    np.testing.assert_allclose(
        (summary["upper_95"] - 1.7e9).iloc[[0, 2]], [0.0095, 6.88], rtol=1e-3
    )
    assert "PyMC agrees" in output


def test_path_recovers_truth_with_gaussian_error_and_unknown_scale(run_notebook):
    rng = np.random.default_rng(0)
    times = np.repeat(1871 + np.arange(60), 2)
    truth = 900 + 40 * rng.normal(size=60).cumsum()
    table = pd.DataFrame({"year": times, "flow": np.repeat(truth, 2) + rng.normal(0, 120, 120)})
    options = ["-p", "columns", "year,flow", "-p", "error", "120", "-p", "grid_size", "60"]
    output, results_file = run_notebook("your_path", table, *options, "-p", "scale", "None")
    summary = pd.read_csv(results_file, index_col="time")
    np.testing.assert_allclose(summary.index, times[::2])
    assert np.abs((summary["mean"] - truth) / summary["sd"]).max() < 4.5
    assert summary["sd"].max() < 120 / np.sqrt(2)
    assert "PyMC agrees" in output


def test_path_recovers_quarterly_growth_with_log_values_and_drift(run_notebook):
    rng = np.random.default_rng(0)
    quarters = pd.date_range("1990", periods=40, freq="QS")
    truth = 5 + rng.normal(0.1, 0.02, 40).cumsum()
    rows = {"day": ["date", *quarters.date], "y": ["kg", *np.exp(rng.normal(truth, 0.05))]}
    options = [
        "-y",
        "{columns: [day, y], log_values: true, drift: true, error: 0.05, skip_rows: 1}",
    ]
    output, results_file = run_notebook("your_path", pd.DataFrame(rows), *options)
    summary = pd.read_csv(results_file, index_col="time", parse_dates=True)
    assert summary.index.tolist() == quarters.tolist()
    assert np.abs((np.log(summary["geometric_mean"]) - truth) / summary["sd_of_log"]).max() < 4.5
    assert "PyMC agrees" in output and "do not rely" not in output


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("your_window", b"x,y\n0,1\n4,2\n", "row 3, column 'x': the star at 4 is on or outside"),
        ("your_path", b"x,y\n0,1\n0,2\n1,3\n", "two exact values at one time"),
    ],
)
def test_invalid_input_fails_early_and_preserves_previous_result(run_notebook, name, text, message):
    output, results_file = run_notebook(name, text, "-p", "columns", "x,y", expect_failure=True)
    assert output.startswith("data.csv, row")  # nothing was printed before it
    assert message in output
    assert results_file.read_text() == PREVIOUS_RESULT


@pytest.mark.slow
@pytest.mark.parametrize("x", [[0.5], [0, 1], [0, 0.4, 1]])
def test_window_warns_of_wall_influence_for_few_stars_at_large_offset(run_notebook, x):
    table = pd.DataFrame({"t": 1.7e9 + np.array(x)})
    output, results_file = run_notebook(
        "your_window", table, "-p", "columns", "t", "-p", "wall", "1.699e9,1.701e9"
    )
    left, right = pd.read_csv(results_file)["median"]
    assert left + right == pytest.approx(3.4e9 + 1, abs=0.5)
    assert "the wall, and not the data, decides" in output
    assert "do not rely" not in output


@pytest.mark.slow
def test_window_scales_to_a_million_stars(run_notebook):
    stars = np.random.default_rng(0).uniform([-1, -0.5], [1.5, 2], (1_000_000, 2))
    output, results_file = run_notebook("your_window", pd.DataFrame(stars, columns=["x", "y"]))
    summary = pd.read_csv(results_file)
    np.testing.assert_allclose(summary["mean"], [-1, 1.5, -0.5, 2], atol=3e-5)
    np.testing.assert_allclose(summary["sd"], 2.5e-6, rtol=1e-3)
    assert "PyMC agrees" in output


@pytest.mark.slow
@pytest.mark.parametrize("noise_model", ["exact", "error", "tolerance"])
def test_path_scales_to_ten_thousand_points(run_notebook, noise_model):
    rng, n = np.random.default_rng(0), 10_000
    truth = 50 + 0.2 * rng.normal(size=n).cumsum()
    noise = {"exact": 0, "error": rng.normal(0, 0.3, n), "tolerance": rng.uniform(-0.3, 0.3, n)}
    table = pd.DataFrame({"t": pd.date_range("1990", periods=n), "y": truth + noise[noise_model]})
    options = [] if noise_model == "exact" else ["-p", noise_model, "0.3"]
    output, results_file = run_notebook("your_path", table, "-p", "columns", "t,y", *options)
    summary = pd.read_csv(results_file)
    nearest = truth[(pd.to_datetime(summary["time"]) - table["t"][0]).dt.days]
    assert np.abs(summary["mean"] - nearest).max() < 1  # about five sds
    assert float(output.split("one day, is near ")[1].split(",")[0]) == pytest.approx(0.2, rel=0.07)
    assert "PyMC agrees" in output
