"""Stencil loops on grids that fit no cache, where several steps share a pass over memory.

Each is timed plain and compiled, with a launch for each step, and beside one bare pass over its
state for each step. On a CPU, Numba runs the same arithmetic as parallel loops.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import claret as cr

from .measure import SETTLING_CALLS, medians
from .workloads import Array, HostArray

State = tuple[Array, ...]


def heat(u: Array) -> State:
    around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
    u[1:-1, 1:-1] += 0.2 * (around - 4 * u[1:-1, 1:-1])
    u[:, 0] = u[:, 1]
    return (u,)


def seven_points(u: Array) -> State:
    c = slice(1, -1)
    around = u[2:, c, c] + u[:-2, c, c] + u[c, 2:, c] + u[c, :-2, c] + u[c, c, 2:] + u[c, c, :-2]
    u[c, c, c] = 0.25 * u[c, c, c] + 0.125 * around
    return (u,)


def acoustics(p: Array, u: Array, v: Array) -> State:
    """The pressure is at the centres of cells, and the two velocities at their faces."""
    u[1:-1] -= 0.3 * (p[1:] - p[:-1])
    v[:, 1:-1] -= 0.3 * (p[:, 1:] - p[:, :-1])
    p -= 0.3 * (u[1:] - u[:-1] + v[:, 1:] - v[:, :-1])
    return p, u, v


def numba_steps() -> dict[str, Callable[..., State]]:
    """Those that cannot work in place take a spare array too, and return the two swapped."""
    from numba import njit, prange

    def heat(u: Any, new: Any) -> State:
        for i in prange(1, len(u) - 1):
            for j in range(1, u.shape[1] - 1):
                around = u[i + 1, j] + u[i - 1, j] + u[i, j + 1] + u[i, j - 1]
                new[i, j] = u[i, j] + 0.2 * (around - 4 * u[i, j])
            new[i, 0] = new[i, 1]
        new[0, 0], new[-1, 0] = new[0, 1], new[-1, 1]
        return new, u

    def seven_points(u: Any, new: Any) -> State:
        for i in prange(1, len(u) - 1):
            for j in range(1, u.shape[1] - 1):
                for k in range(1, u.shape[2] - 1):
                    around = u[i + 1, j, k] + u[i - 1, j, k] + u[i, j + 1, k] + u[i, j - 1, k]
                    around = around + u[i, j, k + 1] + u[i, j, k - 1]
                    new[i, j, k] = np.float32(0.25) * u[i, j, k] + np.float32(0.125) * around
        return new, u

    def acoustics(p: Any, u: Any, v: Any) -> State:
        for i in prange(1, len(p)):
            for j in range(p.shape[1]):
                u[i, j] -= 0.3 * (p[i, j] - p[i - 1, j])
        for i in prange(len(p)):
            for j in range(1, p.shape[1]):
                v[i, j] -= 0.3 * (p[i, j] - p[i, j - 1])
            for j in range(p.shape[1]):
                p[i, j] -= 0.3 * (u[i + 1, j] - u[i, j] + v[i, j + 1] - v[i, j])
        return p, u, v

    return {step.__name__: njit(parallel=True)(step) for step in (heat, seven_points, acoustics)}


@dataclass(frozen=True)
class Loop:
    step: Callable[..., State]
    steps: int
    shapes: list[tuple[int, ...]]
    dtype: str = "f8"


def loops(on_gpu: bool, scale: float = 1) -> dict[str, Loop]:
    side, cube = round(4096 * scale ** (1 / 2)), round((512 if on_gpu else 256) * scale ** (1 / 3))
    n = side // 2
    table = [
        Loop(heat, 100, [(side, side)]),
        Loop(seven_points, 100, [(cube,) * 3], "f4"),
        Loop(acoustics, 100, [(n, n), (n + 1, n), (n, n + 1)]),
    ]
    return {loop.step.__name__: loop for loop in table}


def repeated(step: Callable[..., State], steps: int, *state: Array) -> State:
    for _ in range(steps):
        state = step(*state)
    return state


def bare_pass(*state: Array) -> State:
    """It reads and writes each item once, in place."""
    for array in state:
        array *= -1
    cr.eval(*state)
    return state


def finished(run: Callable[..., State], state: State) -> State:
    state = run(*state)
    cr.eval(*state)
    state[0].device.finish()
    return state


def numba_call(loop: Loop, hosts: list[HostArray]) -> Callable[[], State]:
    state = [host.copy() for host in (hosts * 2 if len(hosts) == 1 else hosts)]
    return partial(repeated, numba_steps()[loop.step.__name__], loop.steps, *state)


def measure(loop: Loop, with_numba: bool, seconds: float) -> dict[str, float]:
    """The median milliseconds of a step in each form.

    All must give the bits of separate steps. NumPy is slow, so it judges only the first of those.
    """
    random = np.random.default_rng(0)
    hosts = [random.random(shape).astype(loop.dtype) for shape in loop.shapes]
    usual, step_by_step = cr.default_queue(), cr.Queue(traits="passes=0")
    state = loop.step(*(cr.array(host, device=step_by_step) for host in hosts))
    if not np.array_equal(state[0].get(), loop.step(*(host.copy() for host in hosts))[0]):
        raise ArithmeticError(f"{loop.step.__name__}: its first step differs from NumPy's")
    right = repeated(loop.step, loop.steps - 1, *state)[0].get()
    forms = {
        "plain": (partial(repeated, loop.step, loop.steps), usual),
        "compiled": (partial(cr.compile(loop.step).repeat, loop.steps), usual),
        "separate": (partial(cr.compile(loop.step).repeat, loop.steps), step_by_step),
        "memory": (partial(repeated, bare_pass, loop.steps), usual),
    }
    calls: dict[str, Callable[[], object]] = {}
    for name, (run, queue) in forms.items():
        for _ in range(1 + SETTLING_CALLS):
            state = tuple(cr.array(host, device=queue) for host in hosts)
            got = finished(run, state)[0]
            queue.finish_builds()
        if name != "memory" and not np.array_equal(got.get(), right):
            raise ArithmeticError(f"{loop.step.__name__}, {name}: it differs from separate steps")
        calls[name] = partial(finished, run, state)
    if with_numba:
        call = calls["Numba"] = numba_call(loop, hosts)
        if not np.array_equal(call()[0], right):
            raise ArithmeticError(f"{loop.step.__name__}, Numba: it differs from separate steps")
    return {name: ms / loop.steps for name, ms in medians(calls, seconds).items()}


def looks(seconds: float, scale: float) -> str:
    """What a loop with a condition gains from seldom looking at it, on a small grid."""
    side = max(round(64 * scale**0.5), 8)

    @cr.compile
    def relax(u: Array, _: Array) -> State:
        wide = cr.pad(u, 1)
        new = 0.25 * (wide[2:, 1:-1] + wide[:-2, 1:-1] + wide[1:-1, 2:] + wide[1:-1, :-2] + 1e-3)
        return new, abs(new - u).max()

    def is_steady(_: Array, change: Array) -> Array:
        return change < 1e-4

    def looking(*state: Array) -> State:
        while not is_steady(*state):
            state = relax(*state)
        return state

    start = cr.zeros((side, side)), cr.ones(())
    runs: dict[str, Callable[..., State]] = {
        "while": looking,
        "repeat_until": partial(relax.repeat_until, is_steady, 10**6),
    }
    calls: dict[str, Callable[[], object]] = {}
    for name, run in runs.items():
        calls[name] = partial(finished, run, start)
        for _ in range(1 + SETTLING_CALLS):
            calls[name]()
            cr.finish_builds()
    if not cr.array_equal(*(finished(run, start)[0] for run in runs.values())):
        raise ArithmeticError("repeat_until differs from the while loop")
    times = ", ".join(f"{name} {ms:.1f} ms" for name, ms in medians(calls, seconds).items())
    return f"Relaxing {side} x {side} points until they are steady: {times}"
