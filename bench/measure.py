"""Checks one workload's results, and then times it."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import numpy as np

from .libraries import OWN, OWN_COMPILED, Library
from .workloads import Array, Formula, HostArray, Workload

#: The error allowed, as a share of the largest right item, by the bytes of a float.
TOLERANCES = {2: 4e-3, 4: 1e-5, 8: 1e-13}
#: The same for a float64 decomposition. Close eigenvalues leave their vectors this uncertain.
FACTOR_TOLERANCE = 1e-8
#: Peers promise no accuracy, and some sum naively. They count unless they are plainly wrong.
PEER_TOLERANCE = 1e-2
#: The libraries take turns, so that a change in the machine's speed meets them all.
ROUNDS = 3
SETTLING_CALLS = 2


@dataclass
class Timing:
    first_ms: float | None = None
    median_ms: float | None = None
    error: float | None = None
    #: Why there is no median.
    failure: str | None = None


@dataclass
class Result:
    name: str
    group: str
    #: Those of the inputs and the output, if that is a fair measure of the work.
    bytes: int | None = None
    timings: dict[str, Timing] = field(default_factory=dict)

    @property
    def own_ms(self) -> float | None:
        return self.timings[OWN].median_ms

    @property
    def peers_ms(self) -> dict[str, float]:
        timed = {name: t.median_ms for name, t in self.timings.items() if t.median_ms}
        return {name: ms for name, ms in timed.items() if name not in (OWN, OWN_COMPILED)}

    @property
    def ratio(self) -> float | None:
        """The fastest peer's time over Claret's."""
        return min(self.peers_ms.values()) / self.own_ms if self.peers_ms and self.own_ms else None


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = call()  # it is freed after the clock has been read
    elapsed = time.perf_counter() - start
    del result
    return 1000 * elapsed


def medians(calls: dict[str, Callable[[], object]], seconds: float) -> dict[str, float]:
    """Runs each call for about `seconds`, and at least once in each round."""
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            end = time.perf_counter() + seconds / ROUNDS
            samples[name].append(milliseconds(call))
            while time.perf_counter() < end:
                samples[name].append(milliseconds(call))
    return {name: statistics.median(times) for name, times in samples.items()}


def run(
    function: Formula, arrays: list[Array], steps: int, finish: Callable[[Array], object]
) -> Array:
    for _ in range(steps):
        result = function(*arrays)
        arrays = list(result) if isinstance(result, tuple) else [result]
    for array in arrays:
        finish(array)
    return arrays[0]


def reference(workload: Workload, inputs: list[HostArray]) -> HostArray:
    """NumPy's result in double precision."""
    wide = [a.astype(np.result_type(a, "f8") if a.dtype.kind in "fc" else a.dtype) for a in inputs]
    return np.asarray(run(partial(workload.formula, np), wide, workload.steps, lambda _: None))


def relative_error(got: HostArray, right: HostArray) -> float:
    if got.shape != right.shape:
        return np.inf

    def extremes(part: HostArray, right_part: HostArray) -> tuple[float, float]:
        difference = np.subtract(part, right_part, dtype=np.result_type(right, np.float64))
        return np.abs(difference).max(), np.abs(right_part).max()

    parts = 1 + right.size // 2**18
    with ThreadPoolExecutor() as pool:
        pieces = pool.map(extremes, *(np.array_split(a.reshape(-1), parts) for a in (got, right)))
        error, scale = np.max(list(pieces), axis=0)
    return float(error / scale)


def tolerance(library: Library, workload: Workload, dtype: np.dtype) -> float:
    if dtype.kind not in "fc":
        return 0
    if not library.is_own:
        return PEER_TOLERANCE
    return FACTOR_TOLERANCE if workload.is_factor else TOLERANCES[np.finfo(dtype).bits // 8]


def measure(
    workload: Workload, libraries: list[Library], seconds: float, progress: Callable[[str], None]
) -> Result:
    progress("the reference")
    inputs = workload.inputs()
    right = reference(workload, inputs)
    result = Result(workload.name, workload.group)
    calls: dict[str, Callable[[], object]] = {}
    for library in libraries:
        if library.repeats and workload.steps == 1:
            continue
        progress(library.name)
        timing = result.timings[library.name] = Timing()
        try:
            function = library.prepare(workload.formula, inputs)
            arrays = [library.upload(host) for host in inputs]
            library.finish(arrays[-1])
            steps = workload.steps
            if library.repeats:
                function, steps = partial(cast(Any, function).repeat, steps), 1
            call = partial(run, function, arrays, steps, library.finish)
            start = time.perf_counter()
            output = call()
            timing.first_ms = 1000 * (time.perf_counter() - start)
            # A loop of small steps may take a few calls to show that it is worth a batch kernel.
            for _ in range(SETTLING_CALLS if library.is_own else 0):
                library.settle()
                # A loop may write its arrays, so each call that is checked gets them afresh.
                arrays[:] = [library.upload(host) for host in inputs]
                output = call()
            library.settle()
            got = library.download(output)
        except Exception as error:  # each library has its own ways to refuse
            timing.failure = f"cannot: {type(error).__name__}: {error}".splitlines()[0]
            continue
        if workload.streams:
            result.bytes = got.nbytes + sum(host.nbytes for host in inputs)
        compared = (abs(got), abs(right)) if workload.is_factor else (got, right)
        timing.error = relative_error(*compared)
        if timing.error <= tolerance(library, workload, inputs[0].dtype):
            calls[library.name] = call
        else:
            timing.failure = f"wrong: off by {timing.error:.1e}"
    progress("timing")
    for name, median in medians(calls, seconds).items():
        result.timings[name].median_ms = median
    return result
