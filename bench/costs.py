"""What is measured beside the workloads: copy speed, transfers, memory, growth and overhead."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import claret as cr

from . import workloads
from .libraries import Library
from .measure import Result, Timing, medians, run
from .workloads import Workload

COPY = """kernel void copy(global const V* a, global V* b) {
  b[get_global_id(0)] = a[get_global_id(0)];
}"""


def copy_speed(source: workloads.HostArray, on_gpu: bool, seconds: float) -> float:
    """Bytes read and written per millisecond, by a kernel whose accesses suit the device."""
    lanes = 4 if on_gpu else 16
    kernel = cr.Program(COPY, f"-D V=float{lanes}").kernel("copy")
    a = cr.asarray(source)

    def copy() -> None:
        b = cr.empty_like(a)
        kernel(a.size // lanes, a, b, local_size=256)
        b.finish()

    copy()
    return 2 * a.nbytes / medians({"copy": copy}, seconds)["copy"]


def transfers(host: workloads.HostArray, libraries: list[Library], seconds: float) -> list[Result]:
    """Uploads of ordinary host memory, and downloads to new host arrays."""

    def upload(library: Library) -> object:
        array = library.upload(host)
        library.finish(array)
        return array

    # JAX remembers a download, and the two kinds of PyTorch move data alike.
    movers = [library for library in libraries if library.name not in ("jax.jit", "torch.compile")]
    uploads = {library.name: partial(upload, library) for library in movers}
    downloads = {library.name: partial(library.download, upload(library)) for library in movers}
    for name, download in downloads.items():
        if not np.array_equal(download(), host):
            raise RuntimeError(f"{name} changed an array on its way to the device and back")
    return [
        Result(
            name,
            "transfers",
            None,
            {k: Timing(median_ms=ms) for k, ms in medians(dict(calls), seconds).items()},
        )
        for name, calls in (("upload", uploads), ("download", downloads))
    ]


def footprint(whole: Workload, tenth: Workload, seconds: float) -> dict[str, float]:
    """Claret's launches, peak memory over the inputs and output, and time over a tenth's."""
    queue = cr.default_queue()

    def prepare(workload: Workload) -> partial[cr.Array]:
        arrays = [cr.asarray(host) for host in workload.inputs()]
        return partial(run, partial(workload.formula, cr), arrays, 1, cr.Array.finish)

    others = queue.stats().bytes_in_use
    call = prepare(whole)
    call()
    cr.finish_builds()
    queue.reset_peak()
    launches = queue.stats().launches
    needed = call().nbytes + sum(host.nbytes for host in whole.inputs())
    stats = queue.stats()
    smaller = prepare(tenth)
    smaller()
    cr.finish_builds()
    times = medians({"whole": call, "tenth": smaller}, seconds)
    return {
        "launches": stats.launches - launches,
        "peak": (stats.peak_bytes - others) / needed,
        "growth": times["whole"] / times["tenth"],
    }


def own_function(
    a: workloads.HostArray, b: workloads.HostArray, seconds: float
) -> dict[str, float]:
    """The milliseconds of sum(f(a, b) * 2), with f as a Function and as array code."""
    function = cr.Function("T a, T b", "T c", "sqrt(a * a + b * b)")
    x, y = cr.asarray(a), cr.asarray(b)
    totals: dict[str, Callable[[], object]] = {
        "a Function": lambda: cr.sum(function(x, y) * 2).item(),
        "array code": lambda: cr.sum(cr.sqrt(x * x + y * y) * 2).item(),
    }
    if len({total() for total in totals.values()}) != 1:
        raise RuntimeError("a Function and its spelling as array code disagree")
    cr.finish_builds()
    return medians(totals, seconds)


def builds_in_two_processes() -> list[int]:
    """Programs built from source by two processes that run the main rows with one fresh cache."""
    with tempfile.TemporaryDirectory() as cache:
        command = ["env", f"CLARET_CACHE_DIR={cache}", sys.executable, "-m", __name__]
        return [
            int(subprocess.check_output(command, cwd=Path(__file__).parents[1])) for _ in range(2)
        ]


def overhead(program: str) -> dict[str, float]:
    """The microseconds that overhead.cpp measures."""
    figures: dict[str, float] = json.loads(subprocess.check_output([program]))
    return figures


if __name__ == "__main__":
    for row in workloads.rows(on_gpu=False, scale=1 / 64):
        if row.name != "matmul":  # its library builds its own kernels
            arrays = [cr.asarray(host) for host in row.inputs()]
            run(partial(row.formula, cr), arrays, row.steps, cr.Array.finish)
    cr.finish_builds()
    print(cr.stats().compiles)
