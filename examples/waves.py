"""Recovers the speed of waves inside a plate from what is recorded near its edges.

Usage: waves.py PLOT.png. The simulation is a plain stencil loop, and its gradient is automatic.
"""

import sys

from matplotlib.figure import Figure

import claret as cr
from claret.scipy import optimize

(result,) = sys.argv[1:] or sys.exit(__doc__)
SIZE, STEPS = 48, 150
y, x = cr.mgrid[-1 : 1 : SIZE * 1j, -1 : 1 : SIZE * 1j]


def spot(across: float, down: float, width: float) -> cr.Array:
    return cr.exp(-((x - across) ** 2 + (y - down) ** 2) / width**2)


#: Four experiments run side by side. In each, the plate is struck near one of its edges.
strikes = cr.stack([spot(*place, 0.12) for place in [(-0.8, 0), (0.8, 0), (0, -0.8), (0, 0.8)]])


def record(speed: cr.Array) -> cr.Array:
    """The heights along two rows and two columns, at each step."""
    u, v = strikes.copy(), cr.zeros_like(strikes)
    traces = []
    for _ in range(STEPS):
        around = u[:, 2:, 1:-1] + u[:, :-2, 1:-1] + u[:, 1:-1, 2:] + u[:, 1:-1, :-2]
        v[:, 1:-1, 1:-1] += speed[1:-1, 1:-1] ** 2 * (around - 4 * u[:, 1:-1, 1:-1])
        u += v
        traces.append(cr.stack([u[:, 3], u[:, -4], u[:, :, 3], u[:, :, -4]]))
    return cr.stack(traces)


truth = 0.5 + 0.06 * spot(-0.3, -0.25, 0.25) - 0.06 * spot(0.3, 0.3, 0.3)
guess = cr.full_like(truth, 0.5)
recorded = record(truth)
found = optimize.minimize(
    lambda speed: ((record(speed) - recorded) ** 2).sum(),
    guess,
    bounds=[(0.4, 0.6)],  # a speed above 0.7 would make the steps unstable
    options={"maxiter": 40},
)
left = cr.linalg.norm(found.x - truth) / cr.linalg.norm(guess - truth)
print(f"after {found.nit} iterations, {left:.0%} of the error is left")

figure = Figure(figsize=(7, 3), layout="constrained")
for axes, speed, title in zip(
    figure.subplots(1, 2), (truth, found.x), ("true speed", "recovered speed"), strict=True
):
    shades = axes.imshow(speed.get(), cmap="RdBu_r", vmin=0.44, vmax=0.56)
    axes.set(title=title, xticks=[], yticks=[])
figure.colorbar(shades, label="cells per step")
figure.savefig(result)
