"""The benchmark's own logic, on small inputs. No test here depends on how long anything takes."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import claret as cr
from bench import costs, libraries, workloads
from bench.measure import Result, Timing, measure
from bench.scripts import SCRIPTS
from judge import needs_doubles

ROOT = Path(__file__).parents[2]


def bench(*arguments):
    command = [sys.executable, "-m", "bench", "--scale=0.01", "--seconds=0", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_a_run_prints_a_table_and_writes_its_files(tmp_path):
    run = bench("add", "offset/sum", "--peers=none", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    assert "offset/sum" in run.stdout
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert [result["name"] for result in results] == ["add", "offset/sum"]
    assert all(result["timings"]["Claret"]["error"] < 1e-6 for result in results)
    assert "<svg" in (tmp_path / "chart.svg").read_text()


@needs_doubles
def test_loops_are_timed_plain_and_compiled(tmp_path):
    run = bench("pendulums", "--peers=none", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    (result,) = json.loads((tmp_path / "results.json").read_text())["results"]
    assert all(result["timings"][name]["median_ms"] for name in ("Claret", "cr.compile"))


@needs_doubles
def test_gradients_are_checked_and_timed(tmp_path):
    run = bench("gradients", "swarm", "long", "--peers=none", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    assert "100 steps of waves" in run.stdout
    rows = json.loads((tmp_path / "gradients.json").read_text())
    assert list(rows["swarm"]) == ["forward", "plain", "compiled"]


@needs_doubles
def test_a_loop_that_writes_its_arrays_is_checked_on_fresh_ones(tmp_path):
    run = bench("cavity", "--peers=none", "--out", tmp_path)
    assert (run.returncode, "wrong" in run.stderr) == (0, False), run.stderr


@needs_doubles
def test_stencils_are_checked_and_timed(tmp_path):
    run = bench("stencils", "acoustics", "until", "--peers=none", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    assert "repeat_until" in run.stdout
    rows = json.loads((tmp_path / "stencils.json").read_text())
    assert list(rows["acoustics"]) == ["plain", "compiled", "separate", "memory"]


def test_chunks_of_both_kinds_are_timed_on_a_cluster(tmp_path):
    run = bench("dask", "--peers=none", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    (result,) = json.loads((tmp_path / "results.json").read_text())["results"]
    assert list(result["timings"]) == ["Claret", "NumPy"]
    assert all(timing["error"] < 1e-5 for timing in result["timings"].values())


@needs_doubles
def test_first_runs_are_timed_in_processes_of_their_own(tmp_path):
    run = bench("first", "series", "--out", tmp_path)
    assert run.returncode == 0, run.stderr
    (row,) = json.loads((tmp_path / "first.json").read_text())["rows"]
    assert (row["name"], next(iter(row["peers_ms"]))) == ("series", "NumPy")
    assert "NumPy's second run over Claret's first" in run.stdout


@needs_doubles
@pytest.mark.parametrize("name", SCRIPTS)
def test_the_scripts_of_first_runs_agree_with_numpy(name):
    np.testing.assert_allclose(SCRIPTS[name](cr, 4096).get(), SCRIPTS[name](np, 4096), 1e-4)


def test_an_unknown_row_or_peer_is_refused(tmp_path):
    for argument, message in [
        ("softmux", "no row is named softmux"),
        ("--peers=X", "'X' is none of"),
    ]:
        run = bench(argument, "--out", tmp_path)
        assert run.returncode == 1
        assert message in run.stderr


def test_only_right_results_are_timed():
    device = cr.default_device()
    right = libraries.numpy(device)
    peers = [
        right,
        dataclasses.replace(right, name="off", download=lambda a: a * 1.1),
        dataclasses.replace(right, name="nan", download=lambda a: np.append(a[:-1], np.nan)),
        dataclasses.replace(right, name="unable", prepare=lambda *_: None),
    ]
    row = workloads.rows(on_gpu=False, scale=0.01)[0]
    result = measure(row, [libraries.claret(device), *peers], 0, lambda _: None)
    failures = {name: (t.failure or "").partition(":")[0] for name, t in result.timings.items()}
    assert failures == {
        "Claret": "",
        "NumPy": "",
        "off": "wrong",
        "nan": "wrong",
        "unable": "cannot",
    }
    assert list(result.peers_ms) == ["NumPy"]


def test_the_ratio_is_to_the_fastest_peer():
    times = {"Claret": 2, "slow": 8, "fast": 3, "unable": None}
    assert (
        Result("row", "fused", None, {k: Timing(median_ms=t) for k, t in times.items()}).ratio
        == 1.5
    )


def test_a_fused_row_needs_little_memory_beyond_its_inputs_and_output():
    for row in workloads.rows(on_gpu=False, scale=0.1):
        if row.group == "fused":
            found = costs.footprint(row, row, 0)
            assert found["launches"] <= 2, row.name
            assert 1 <= found["peak"] <= 1.1, row.name
