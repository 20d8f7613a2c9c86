"""Timing a function, as cupyx.profiler does."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _core, _host_work
from ..cuda import Device, Event, get_elapsed_time

__all__ = ["benchmark", "time_range"]


@dataclasses.dataclass(repr=False)
class Timings:
    """The seconds of each call on the host, and a row of those on each device."""

    name: str
    cpu_times: NDArray[np.float64]
    gpu_times: NDArray[np.float64]
    devices: Sequence[int]

    def to_str(self, show_gpu: bool = False) -> str:
        """Returns the mean, the deviation and the range of the times, as a line of text."""
        rows = {"CPU": self.cpu_times}
        if show_gpu:
            rows |= {f"GPU-{k}": row for k, row in zip(self.devices, self.gpu_times, strict=True)}
        cells = (
            f"{label}: {row.mean() * 1e6:9.3f} us +/- {row.std() * 1e6:6.3f} "
            f"(min: {row.min() * 1e6:9.3f} / max: {row.max() * 1e6:9.3f}) us"
            for label, row in rows.items()
        )
        return f"{self.name:<20}:    {'    '.join(cells)}"

    def __repr__(self) -> str:
        return self.to_str(show_gpu=True)


def _record(device: Any) -> Event:
    with device:
        event = Event()
        event.record()
    return event


def benchmark(
    func: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    n_repeat: int = 10000,
    *,
    name: str | None = None,
    n_warmup: int = 10,
    max_duration: float = math.inf,
    devices: Sequence[int] | None = None,
) -> Timings:
    """Times calls of a function, once its kernels are built.

    What it returns or keeps is computed. An array that it makes and drops is not.
    """
    if n_repeat < 1:
        raise ValueError(f"benchmark: needs at least one call, not {n_repeat}")
    chosen: list[Any] = [Device()] if devices is None else [Device(k) for k in devices]

    def call() -> list[float]:
        starts = [_record(device) for device in chosen]
        began = time.perf_counter()
        result = func(*args, **(kwargs or {}))
        ends = [_record(device) for device in chosen]
        spent = time.perf_counter() - began
        del result  # only now, since nobody would need it otherwise
        return [spent, *(get_elapsed_time(*pair) / 1e3 for pair in zip(starts, ends, strict=True))]

    for _ in range(n_warmup):
        call()
    _core.finish_builds()
    deadline = time.perf_counter() + max_duration
    calls = [call()]
    while len(calls) < n_repeat and time.perf_counter() < deadline:
        calls.append(call())
    times = np.transpose(calls)
    label = name or getattr(func, "__name__", repr(func))
    return Timings(str(label), times[0], times[1:], [device.id for device in chosen])


def time_range(
    message: str = "range",
    color_id: int | None = None,
    argb_color: int | None = None,
    sync: bool = False,
) -> contextlib.AbstractContextManager[None]:
    """Returns a context manager or a decorator, whose time on the host shows in a Profile."""
    return _host_work.profiled(message)
