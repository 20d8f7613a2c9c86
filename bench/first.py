"""First runs. Each row has a new process, whose kernel caches hold only what `claret warm` left.

The clock runs from the first upload to the result on the host, once the device is open. The row is
then run a second time. A cold run starts from empty caches, as the first after an install does.
"""

import importlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import programs
from .scripts import SCRIPTS
from .workloads import Array, Namespace

#: Claret's own, and those of the drivers and peers.
CACHES = ("CLARET_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR")
#: The row of a first `arange(5) + 1`.
SMALLEST = "arange"


@dataclass
class FirstRun:
    name: str
    cold_ms: float
    first_ms: float
    second_ms: float
    #: The second run of each peer.
    peers_ms: dict[str, float]


@dataclass
class FirstRuns:
    warm_seconds: float
    smallest_cold_ms: float
    rows: list[FirstRun]

    def summary(self) -> list[str]:
        slowest = max(self.rows, key=lambda row: row.first_ms)
        lines = [
            f"claret warm takes {self.warm_seconds:.1f} s, and a first arange(5) + 1 without it "
            f"{self.smallest_cold_ms:.0f} ms",
            f"the slowest first run takes {slowest.first_ms:.0f} ms ({slowest.name})",
        ]
        for peer in self.rows[0].peers_ms:
            mean = statistics.geometric_mean(r.peers_ms[peer] / r.first_ms for r in self.rows)
            lines.append(f"{peer}'s second run over Claret's first: geometric mean {mean:.2f}")
        return lines


def names() -> list[str]:
    return [row.name for row in programs.rows(on_gpu=False)] + list(SCRIPTS)


def script_named(name: str, on_gpu: bool, scale: float) -> Callable[[Namespace], Array]:
    if name == SMALLEST:
        return lambda xp: xp.arange(5) + 1
    if name in SCRIPTS:
        return lambda xp: SCRIPTS[name](xp, round(scale * (2**20 if on_gpu else 2**16)))
    (row,) = (row for row in programs.rows(on_gpu, scale) if row.name == name)
    inputs = row.inputs()

    def loop(xp: Namespace) -> Array:
        state = [xp.array(host) for host in inputs]
        for _ in range(row.steps):
            state = row.formula(xp, *state)
        return state[0]

    return loop


def run_twice(library: str, name: str, on_gpu: bool, scale: float) -> tuple[list[float], float]:
    """The milliseconds of both runs, and the mean magnitude of the result."""
    xp = importlib.import_module(library)
    download = getattr(xp, "asnumpy", np.asarray)
    script = script_named(name, on_gpu, scale)
    download(xp.asarray(np.zeros(1)))
    times = []
    for _ in range(2):
        start = time.perf_counter()
        result = download(script(xp))
        times.append(1000 * (time.perf_counter() - start))
    return times, float(np.abs(result).mean())


def in_process(arguments: list[str], caches: Path) -> str:
    variables = os.environ | {variable: str(caches / variable) for variable in CACHES}
    command = [sys.executable, "-m", *arguments]
    return subprocess.check_output(command, env=variables, cwd=Path(__file__).parents[1], text=True)


class Bench:
    def __init__(self, folder: Path, on_gpu: bool, scale: float) -> None:
        self.warmed, self.settings = folder, (on_gpu, scale)
        start = time.perf_counter()
        in_process(["claret", "warm"], folder)
        self.runs = FirstRuns(time.perf_counter() - start, self.times("claret", SMALLEST)[0][0], [])

    def times(self, library: str, name: str, warm: bool = False) -> tuple[list[float], float]:
        with tempfile.TemporaryDirectory() as caches:
            if warm:
                shutil.copytree(self.warmed, caches, dirs_exist_ok=True)
            job = json.dumps([library, name, *self.settings])
            times, size = json.loads(in_process([__name__, job], Path(caches)))
        return times, size

    def measure(self, chosen: list[str], peers: list[str]) -> Iterator[FirstRun]:
        for name in chosen:
            (cold, _), cold_size = self.times("claret", name)
            (first, second), size = self.times("claret", name, warm=True)
            theirs = {peer: self.times(peer.lower(), name) for peer in peers}
            if size != cold_size or not all(np.isclose(size, s, 1e-4) for _, s in theirs.values()):
                raise RuntimeError(f"{name}: the results differ")
            row = FirstRun(name, cold, first, second, {k: t[1] for k, (t, _) in theirs.items()})
            self.runs.rows.append(row)
            yield row


if __name__ == "__main__":
    print(json.dumps(run_twice(*json.loads(sys.argv[1]))))
