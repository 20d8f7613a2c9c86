"""Gradients of whole loops, by all of their first state. The loss is the last state's squares.

Claret differentiates each step as it stands. JAX gets the loop compiled whole, and keeps the
quicker of two forms, with and without a checkpoint around the step.
"""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import claret as cr

from .measure import SETTLING_CALLS, medians
from .programs import State, descent, pendulums
from .workloads import Array, Formula, HostArray, Namespace

INNER = (slice(1, -1), slice(1, -1))
#: A gradient's product with a direction may differ this much from NumPy's central difference.
TOLERANCE = 1e-5


def added(a: Array, index: Any, change: Array) -> Array:
    """`a[index] += change`, which JAX spells in another way."""
    if hasattr(a, "at"):
        return a.at[index].add(change)
    a[index] += change
    return a


def waves(xp: Namespace, u: Array, v: Array) -> State:
    """A membrane with a restoring force that is not linear."""
    bend = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[INNER]
    v = added(v, INNER, 0.1 * bend - 0.01 * u[INNER] / (1 + u[INNER] ** 2) - 0.01 * v[INNER])
    return u + v, v


def traffic(xp: Namespace, density: Array) -> State:
    """Each road's flux is taken from upwind."""
    ahead = xp.roll(density, -1, 1)
    flux = xp.where(density + ahead < 1, density * (1 - density), ahead * (1 - ahead))
    return (density - 0.2 * (flux - xp.roll(flux, 1, 1)),)


def tracers(xp: Namespace, place: Array, wind: Array) -> State:
    """Particles drift in a wind that is interpolated from a table."""
    cell = place.astype("int32") % (len(wind) - 1)
    share = place - xp.floor(place)
    return place + 0.1 * ((1 - share) * wind[cell] + share * wind[cell + 1]), wind


def smoothing(xp: Namespace, field: Array) -> State:
    """A reaction in space, and a blur by transforms."""
    spectrum = xp.fft.rfft2(field + 0.1 * xp.tanh(field))
    return (xp.fft.irfft2(spectrum / (1 + 1e-3 * xp.arange(spectrum.shape[1]) ** 2), field.shape),)


def attention(xp: Namespace, tokens: Array, keys: Array, values: Array) -> State:
    """One head of attention, with a residual connection."""
    scores = tokens @ keys @ tokens.swapaxes(1, 2) / keys.size
    weights = xp.exp(scores - scores.max(-1, keepdims=True))
    mixed = weights / weights.sum(-1, keepdims=True) @ tokens
    return tokens + xp.tanh(mixed @ values / len(values)), keys, values


def swarm(xp: Namespace, place: Array) -> State:
    """Each point is drawn to all the others."""
    gaps = place[None] - place[:, None]
    pull = gaps / xp.sqrt(0.1 + (gaps * gaps).sum(-1, keepdims=True))
    return (place + 0.01 * pull.mean(1),)


@dataclass(frozen=True)
class Loop:
    step: Formula
    steps: int
    shapes: list[tuple[int, ...]]

    def loss(self, xp: Namespace, state: State) -> Array:
        state = tuple(a.copy() for a in state)
        for _ in range(self.steps):
            state = self.step(xp, *state)
        return squares(state)


def squares(state: State) -> Array:
    return sum((a * a).sum() for a in state)


def loops(on_gpu: bool, scale: float) -> dict[str, Loop]:
    n = max(8, round((1024 if on_gpu else 256) * scale**0.5))
    table = [
        Loop(waves, 200, [(n, n)] * 2),
        Loop(traffic, 200, [(n // 4, n // 4)]),
        Loop(descent, 20, [(n, n)] * 2),
        Loop(tracers, 20, [(4 * n * n,), (1000,)]),
        Loop(smoothing, 50, [(n // 2, n // 2)]),
        Loop(attention, 2, [(8, n // 2, n // 2), (n // 2, n // 2), (n // 2, n // 2)]),
        Loop(swarm, 10, [(2 * n, 3)]),
        Loop(pendulums, 300, [(2, 100)]),
    ]
    return {loop.step.__name__: loop for loop in table}


Calls = dict[str, Callable[[], Any]]


def finished(function: Formula, state: State) -> Any:
    result = function(state)
    cr.eval(*(result if isinstance(result, tuple) else [result]))
    cr.synchronize()
    return result


def own_calls(loop: Loop, hosts: list[HostArray]) -> Calls:
    step = cr.compile(partial(loop.step, cr))

    def repeated(state: State) -> Array:
        result = step.repeat(loop.steps, *(a.copy() for a in state))
        return squares(result)

    forms: dict[str, Formula] = {
        "forward": cr.compile(repeated),
        "plain": cr.grad(partial(loop.loss, cr)),
        "compiled": cr.compile(cr.grad(repeated)),
    }
    state = tuple(cr.array(host) for host in hosts)
    return {name: partial(finished, form, state) for name, form in forms.items()}


def jax_calls(loop: Loop, hosts: list[HostArray]) -> Calls:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    jax.config.update("jax_enable_x64", True)

    def step(state: State) -> State:
        result: State = loop.step(jax.numpy, *state)
        return result

    def call(body: Formula) -> Callable[[], Any]:
        gradient = jax.jit(
            jax.grad(lambda s: squares(jax.lax.fori_loop(0, loop.steps, lambda _, t: body(t), s)))
        )
        state = tuple(jax.numpy.asarray(host) for host in hosts)
        return lambda: jax.block_until_ready(gradient(state))

    return {"jax": call(step), "jax.checkpoint": call(jax.checkpoint(step, prevent_cse=False))}


def check(name: str, loop: Loop, hosts: list[HostArray], gradient: State) -> None:
    """Along the gradient itself, NumPy's loss must rise by the gradient's length."""
    slopes = [np.asarray(part) for part in gradient]
    length = np.sqrt(squares(tuple(slopes)))
    ahead, behind = (
        loop.loss(np, tuple(a + step / length * s for a, s in zip(hosts, slopes, strict=True)))
        for step in (1e-6, -1e-6)
    )
    if not abs((ahead - behind) / 2e-6 - length) <= TOLERANCE * length:
        raise ArithmeticError(f"{name}: {length} differs from NumPy's {(ahead - behind) / 2e-6}")


def measure(loop: Loop, with_jax: bool, seconds: float) -> dict[str, float]:
    """The median milliseconds of the compiled forward run, and of each form of the gradient."""
    random = np.random.default_rng(0)
    hosts = [0.4 * random.random(shape) for shape in loop.shapes]
    calls = own_calls(loop, hosts) | (jax_calls(loop, hosts) if with_jax else {})
    for name, call in calls.items():
        for _ in range(1 + SETTLING_CALLS):
            result = call()
            cr.finish_builds()
        if name != "forward":
            check(f"{loop.step.__name__}, {name}", loop, hosts, result)
    times = medians(calls, seconds)
    if with_jax:
        times["jax"] = min(times["jax"], times.pop("jax.checkpoint"))
    return times


def summary(rows: list[dict[str, float]]) -> Iterator[str]:
    for above, below in ("compiled", "forward"), ("jax", "compiled"), ("jax", "plain"):
        if ratios := [row[above] / row[below] for row in rows if above in row]:
            mean = statistics.geometric_mean(ratios)
            yield f"{above} over {below}: geometric mean {mean:.2f}, lowest {min(ratios):.2f}"


def long_run(scale: float) -> str:
    """The cost of checkpoints, in a plain loop that is far too long to keep whole."""
    loop = Loop(waves, round(10_000 * scale), [(512, 512)] * 2)
    random = cr.random.default_rng(0)
    state = tuple(random.random(shape) for shape in loop.shapes)
    seconds = []
    for form in (lambda f: f), cr.grad:
        for steps in (loop.steps // 10, loop.steps):
            cr.finish_builds()
            cr.default_queue().reset_peak()
            start = time.perf_counter()
            finished(form(partial(Loop(waves, steps, loop.shapes).loss, cr)), state)
        seconds.append(time.perf_counter() - start)
    return (
        f"{loop.steps} steps of waves on 512 x 512: forward {seconds[0]:.2f} s, gradient "
        f"{seconds[1]:.2f} s and {cr.stats().peak_bytes >> 20} MiB"
    )
