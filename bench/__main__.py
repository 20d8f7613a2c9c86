"""Times Claret beside each peer that is installed, after checking their results."""

import argparse
import datetime
import importlib.util
import json
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

import claret as cr

from . import (
    costs,
    first,
    gradients,
    libraries,
    linalg,
    primitives,
    programs,
    ranks,
    science,
    stencils,
    streaming,
    workloads,
)
from .libraries import Library
from .measure import Result, measure
from .report import Report, columns


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    option = parser.add_argument
    option(
        "rows",
        nargs="*",
        help="rows such as softmax or uint8/madd, families such as uint8, or "
        "the groups fused, other, programs, primitives, linalg, science, sweep, transfers, costs "
        "and dask; all but dask by default. Or first, gradients or stencils, and perhaps some of "
        "their rows; ranks, and perhaps their counts; overlap; or streaming",
    )
    option("--peers", help="only these, separated by commas; 'none' for Claret alone")
    option("--seconds", type=float, default=0.3, help="spent timing each library on each row")
    option("--scale", type=float, default=1, help="times the usual number of items")
    option("--out", type=Path, default=Path("build/bench"), help="for results.json and chart.svg")
    option("--overhead", help="the program that is built from overhead.cpp")
    arguments = parser.parse_args()
    if not arguments.scale >= 0.01:
        parser.error("--scale must be at least 0.01")
    return arguments


def load_libraries(device: cr.Device, wanted: str | None) -> list[Library]:
    peers = libraries.CPU_PEERS if device.type == "cpu" else libraries.GPU_PEERS
    names = list(peers) if wanted is None else [] if wanted == "none" else wanted.split(",")
    loaded = [libraries.claret(device), libraries.claret_compiled(device)]
    for name in names:
        if name not in peers:
            sys.exit(f"bench: '{name}' is none of this device's peers: {', '.join(peers)}")
        try:
            loaded.append(peers[name](device))
        except Exception as error:  # not installed, or not for this device
            print(f"bench: going without {name}: {error}", file=sys.stderr)
    return loaded


def show_progress(row: str, stage: str = "") -> None:
    """A line that the next one replaces. Without a terminal, the table's lines are the progress."""
    if sys.stderr.isatty():
        print(f"\r\033[K{row} {stage}".rstrip(" "), end="", file=sys.stderr, flush=True)


def chosen_rows(arguments: argparse.Namespace, kind: str, names: list[str]) -> list[str]:
    """Those that follow the name of their group, or else all."""
    chosen = arguments.rows[1:] or names
    if unknown := set(chosen) - set(names):
        sys.exit(f"bench: no {kind} is named {min(unknown)}; there are: {' '.join(names)}")
    return chosen


def time_first_runs(arguments: argparse.Namespace, on_gpu: bool) -> None:
    chosen = chosen_rows(arguments, "first run", first.names())
    peers = ["NumPy", "CuPy"] if on_gpu and importlib.util.find_spec("cupy") else ["NumPy"]
    print(f"{cr.default_device().name}\nMilliseconds of one run each. A peer's is its second.\n")
    print(columns(["", "cold", "first", "second", *peers]), flush=True)
    with tempfile.TemporaryDirectory() as caches:
        bench = first.Bench(Path(caches), on_gpu, arguments.scale)
        for row in bench.measure(chosen, peers):
            times = [row.cold_ms, row.first_ms, row.second_ms, *row.peers_ms.values()]
            print(columns([row.name, *(f"{ms:.1f}" for ms in times)]), flush=True)
    print("", *bench.runs.summary(), sep="\n")
    write_json(arguments.out / "first.json", asdict(bench.runs))


def time_gradients(arguments: argparse.Namespace, on_gpu: bool) -> None:
    loops = gradients.loops(on_gpu, arguments.scale)
    chosen = chosen_rows(arguments, "gradient", [*loops, "long"])
    with_jax = arguments.peers != "none" and importlib.util.find_spec("jax") is not None
    print(f"{cr.default_device().name}\nMedian milliseconds. The forward run is compiled.\n")
    print(columns(["", "forward", "plain", "compiled", "jax" * with_jax]), flush=True)
    rows = {}
    for name in filter(loops.__contains__, chosen):
        rows[name] = gradients.measure(loops[name], with_jax, arguments.seconds)
        print(columns([name, *(f"{ms:.1f}" for ms in rows[name].values())]), flush=True)
    print("", *gradients.summary(list(rows.values())), sep="\n")
    if "long" in chosen:
        print(gradients.long_run(arguments.scale))
    write_json(arguments.out / "gradients.json", rows)


def time_stencils(arguments: argparse.Namespace, on_gpu: bool) -> None:
    loops = stencils.loops(on_gpu, arguments.scale)
    chosen = chosen_rows(arguments, "stencil", [*loops, "until"])
    has_numba = importlib.util.find_spec("numba") is not None
    with_numba = has_numba and not on_gpu and arguments.peers != "none"
    print(f"{cr.default_device().name}\nMedian milliseconds of a step.\n")
    print(
        columns(["", "plain", "compiled", "separate", "memory", "Numba" * with_numba]), flush=True
    )
    rows = {}
    for name in filter(loops.__contains__, chosen):
        rows[name] = stencils.measure(loops[name], with_numba, arguments.seconds)
        print(columns([name, *(f"{ms:.3g}" for ms in rows[name].values())]), flush=True)
    if "until" in chosen:
        print("", stencils.looks(arguments.seconds, arguments.scale), sep="\n")
    write_json(arguments.out / "stencils.json", rows)


def time_overlap(arguments: argparse.Namespace, on_gpu: bool) -> None:
    from .cluster import time_map_overlap

    time_map_overlap(int((4000 if on_gpu else 400) * arguments.scale), on_gpu)


def time_streaming(arguments: argparse.Namespace, on_gpu: bool) -> None:
    streaming.main(int((2**30 if on_gpu else 2**25) * arguments.scale), arguments.seconds)


def write_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=1) + "\n")
    print(f"Wrote {path}")


def main() -> None:
    arguments = parse_arguments()
    device = cr.default_queue().device
    on_gpu = device.type != "cpu"
    apart = {
        "first": time_first_runs,
        "gradients": time_gradients,
        "stencils": time_stencils,
        "ranks": lambda arguments, _: ranks.main(arguments.rows[1:]),
        "overlap": time_overlap,
        "streaming": time_streaming,
    }
    if arguments.rows and arguments.rows[0] in apart:
        apart[arguments.rows[0]](arguments, on_gpu)
        return
    rows = workloads.rows(on_gpu, arguments.scale)
    everything = rows + programs.rows(on_gpu, arguments.scale)
    everything += primitives.rows(on_gpu, arguments.scale)
    everything += linalg.rows(on_gpu, arguments.scale)
    everything += science.rows(on_gpu, arguments.scale)
    everything += workloads.sweep(on_gpu, arguments.scale)
    labels = {w.name: {w.name, w.group, w.name.partition("/")[0]} for w in everything}
    known = {"transfers", "costs"}.union(*labels.values())
    chosen = set(arguments.rows) or known
    if unknown := chosen - known - {"dask"}:
        sys.exit(f"bench: no row is named {min(unknown)}; there are: {' '.join(labels)}")
    arguments.out.mkdir(parents=True, exist_ok=True)

    loaded = load_libraries(device, arguments.peers)
    versions = {library.name: library.version for library in loaded}
    if "dask" in chosen:
        versions["NumPy"] = np.__version__
    items = rows[0].inputs()[0]
    report = Report(
        device.name,
        datetime.date.today().isoformat(),
        versions,
        costs.copy_speed(items, on_gpu, arguments.seconds),
    )
    print(report.heading(), flush=True)

    def record(result: Result) -> None:
        report.results.append(result)
        report.save(arguments.out / "results.json")
        show_progress("")
        print(report.line(result), flush=True)
        for library in loaded:
            library.trim()

    selected = [workload for workload in everything if labels[workload.name] & chosen]
    for number, workload in enumerate(selected, 1):
        progress = partial(show_progress, f"[{number}/{len(selected)}] {workload.name}:")
        record(measure(workload, loaded, arguments.seconds, progress))
    if "dask" in chosen:
        from .cluster import measure_on_cluster

        workload = workloads.on_cluster(arguments.scale)
        record(
            measure_on_cluster(workload, 10 * arguments.seconds, partial(show_progress, "dask:"))
        )
    if "transfers" in chosen and on_gpu:
        show_progress("transfers")
        for result in costs.transfers(items, loaded, arguments.seconds):
            record(result)
    if "costs" in chosen:
        scale = arguments.scale * (1 if on_gpu else 10)  # so that a tenth does not fit in a cache
        for row, tenth in zip(
            *(workloads.rows(on_gpu, s) for s in (scale, scale / 10)), strict=True
        ):
            if row.streams:
                show_progress("memory and growth:", row.name)
                report.footprints[row.name] = costs.footprint(row, tenth, arguments.seconds)
        show_progress("overhead")
        a, b = rows[0].inputs()
        report.function_ms = costs.own_function(a, b, arguments.seconds)
        report.overhead_us = costs.overhead(arguments.overhead) if arguments.overhead else {}
        report.builds = costs.builds_in_two_processes()
        show_progress("")
    print(report.summary())
    save(report, arguments.out)

    failures = [
        f"bench: {result.name}: {timing.failure}"
        for result in report.results
        for name, timing in result.timings.items()
        if timing.failure and name in (libraries.OWN, libraries.OWN_COMPILED)
    ]
    if failures:
        sys.exit("\n".join(failures))


def save(report: Report, folder: Path) -> None:
    report.save(folder / "results.json")
    print(f"Wrote {folder / 'results.json'}")
    try:
        from . import chart
    except ImportError as error:
        print(f"bench: going without a chart: {error}", file=sys.stderr)
        return
    chart.draw([report], folder / "chart.svg")
    print(f"Wrote {folder / 'chart.svg'}")


if __name__ == "__main__":
    try:
        main()
    except (ArithmeticError, cr.DeviceError, ImportError, OSError) as error:
        sys.exit(f"bench: {error}")
