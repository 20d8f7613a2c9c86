"""Whole programs as NumPy's users write them: loops with partial writes, masks, joins and scans.

Each function is one step, which takes the state and returns it. None calls `eval`.
"""

import itertools
from collections.abc import Callable

import numpy as np

from .workloads import Array, HostArray, Namespace, Workload

State = tuple[Array, ...]


def maxwell(xp: Namespace, e: Array, h: Array) -> State:
    """Yee's scheme for the two fields of a box, each of shape (3, n, n, n)."""

    def part(field: Array, component: int, ahead: int | None = None) -> Array:
        return field[component, *(slice(1, None) if k == ahead else slice(-1) for k in range(3))]

    def behind(component: int, axis: int | None = None) -> Array:
        return h[component, *(slice(-1) if k == axis else slice(1, None) for k in range(3))]

    for i, j, k in (0, 1, 2), (1, 2, 0), (2, 0, 1):
        h[i, :-1, :-1, :-1] -= 0.3 * (part(e, k, j) - part(e, k) - part(e, j, k) + part(e, j))
    for i, j, k in (0, 1, 2), (1, 2, 0), (2, 0, 1):
        e[i, 1:, 1:, 1:] += 0.3 * (behind(k) - behind(k, j) - behind(j) + behind(j, k))
    e[2, 5, 5, 5] += 0.01
    return e, h


def cavity(xp: Namespace, swirl: Array, stream: Array) -> State:
    """The flow under a sliding lid, as its vorticity and stream function."""

    def around(a: Array) -> Array:
        return a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]

    for _ in range(3):
        stream[1:-1, 1:-1] = 0.25 * (around(stream) + swirl[1:-1, 1:-1])
    swirl[0], swirl[-1] = -2 * stream[1], -2 * stream[-2] - 0.2
    swirl[:, 0], swirl[:, -1] = -2 * stream[:, 1], -2 * stream[:, -2]
    across = (stream[2:, 1:-1] - stream[:-2, 1:-1]) * (swirl[1:-1, 2:] - swirl[1:-1, :-2])
    along = (stream[1:-1, 2:] - stream[1:-1, :-2]) * (swirl[2:, 1:-1] - swirl[:-2, 1:-1])
    swirl[1:-1, 1:-1] += 0.1 * (around(swirl) - 4 * swirl[1:-1, 1:-1]) + 0.01 * (along - across)
    return swirl, stream


def ghost_cells(xp: Namespace, q: Array) -> State:
    """Five species drift through a periodic grid of four axes, whose borders are copied."""
    inner = (slice(1, -1),) * 4
    for species, axis in itertools.product(range(5), range(4)):
        before = (species, *[slice(None)] * axis)
        q[*before, 0] = q[*before, -2]
        q[*before, -1] = q[*before, 1]
    change = xp.zeros_like(q)
    for species, axis in itertools.product(range(5), range(4)):
        upwind = (*inner[:axis], slice(-2), *inner[axis + 1 :])
        change[species, *inner] += (
            0.02 * (species + axis) * (q[species, *upwind] - q[species, *inner])
        )
    q += change
    return (q,)


def streaming(xp: Namespace, f: Array, solid: Array) -> State:
    """Six populations relax towards their mean, turn back at obstacles, and move one cell."""
    relaxed = f + 0.8 * (f.mean(axis=0) - f)
    for k in range(6):
        relaxed[k, solid] = f[k ^ 1, solid]
    moved = [xp.roll(relaxed[k], 1 - 2 * (k % 2), axis=k // 2) for k in range(6)]
    return xp.stack(moved), solid


def escape_times(xp: Namespace, age: Array, z: Array, c: Array) -> State:
    """The Mandelbrot iteration, for only those points that are still near."""
    near = z.real**2 + z.imag**2 < 4
    z[near] = z[near] ** 2 + c[near]
    age[near] += 1
    return age, z, c


def descent(xp: Namespace, x: Array, residual: Array) -> State:
    """Steepest descent for a screened Poisson equation."""
    wide = xp.pad(residual, 1)
    image = 4.5 * residual - wide[2:, 1:-1] - wide[:-2, 1:-1] - wide[1:-1, 2:] - wide[1:-1, :-2]
    length = (residual * residual).sum() / (residual * image).sum()
    x += length * residual
    return x, residual - length * image


def pendulums(xp: Namespace, state: Array) -> State:
    """Heun's method for a few damped pendulums, so few that the host's work is all that counts."""

    def rate(s: Array) -> Array:
        return xp.stack([s[1], -xp.sin(s[0]) - 0.1 * s[1]])

    first = rate(state)
    return (state + 0.005 * (first + rate(state + 0.01 * first)),)


def crowding(xp: Namespace, speed: Array, place: Array) -> State:
    """Particles deposit their speeds on a ring of cells, and each is pushed by its cell's total."""
    cell = place.astype("int32") % 1000
    ahead = xp.cumsum(xp.bincount(cell, speed, minlength=1000))
    return 0.99 * speed + 0.01 * (ahead / ahead[-1])[cell], place + 1.5


def rows(on_gpu: bool, scale: float = 1) -> list[Workload]:
    """The rows of the group `programs`, with about `scale` times the usual number of items."""
    items = scale * (2**20 if on_gpu else 2**16)

    def grid(rank: int) -> tuple[int, ...]:
        return (max(round(items ** (1 / rank)), 6),) * rank

    def noise(*shapes: tuple[int, ...]) -> list[HostArray]:
        random = np.random.default_rng(0)
        return [random.random(shape) for shape in shapes]

    def with_obstacles() -> list[HostArray]:
        populations, chance = noise((6, *grid(3)), grid(3))
        return [populations, chance < 0.05]

    def plane() -> list[HostArray]:
        x, y = noise(grid(2), grid(2))
        return [np.zeros(grid(2), np.int32), 0j * x, 3 * x - 2 + 1j * y]

    def particles() -> list[HostArray]:
        speed, place = noise(grid(1), grid(1))
        return [speed, 1000 * place]

    table: list[tuple[Callable[..., State], int, Callable[[], list[HostArray]]]] = [
        (maxwell, 30, lambda: noise((3, *grid(3)), (3, *grid(3)))),
        (cavity, 50, lambda: noise(grid(2), grid(2))),
        (ghost_cells, 10, lambda: noise((5, *grid(4)))),
        (streaming, 30, with_obstacles),
        (escape_times, 20, plane),
        (descent, 20, lambda: noise(grid(2), grid(2))),
        (pendulums, 300, lambda: noise((2, 100))),
        (crowding, 20, particles),
    ]
    return [
        Workload(step.__name__, "programs", step, inputs, steps, streams=False)
        for step, steps, inputs in table
    ]
