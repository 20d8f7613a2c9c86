"""A Poisson solve: recovers a landscape from its curvature, and plots how two solvers converge.

Usage: poisson.py PLOT.png. The heights are the survey of the Jacksboro fault that comes with
Matplotlib.
"""

import sys
from typing import Any

from matplotlib import cbook
from matplotlib.figure import Figure

import claret as cr
from claret.scipy import sparse
from claret.scipy.sparse import linalg

(result,) = sys.argv[1:] or sys.exit(__doc__)
survey: Any = cbook.get_sample_data("jacksboro_fault_dem.npz")
heights = cr.asarray(survey["elevation"][::2, ::2], dtype=cr.default_queue().default_float)

down, across = (
    sparse.diags_array([-1, 2, -1], offsets=[-1, 0, 1], shape=(n, n)) for n in heights.shape
)
laplacian = sparse.kronsum(across, down)
curvature = laplacian @ heights.ravel()

figure = Figure(figsize=(10, 4), layout="constrained")
progress, landscape = figure.subplots(1, 2)
for solve in (linalg.cg, linalg.bicgstab):
    # The residuals stay on the device until they are plotted.
    residuals: list[cr.Array] = []

    def watch(x: cr.Array, residuals: list[cr.Array] = residuals) -> None:
        residuals.append(cr.linalg.norm(curvature - laplacian @ x))
        cr.eval(residuals[-1])

    x, info = solve(laplacian, curvature, rtol=1e-6, callback=watch)
    error = float(abs(x - heights.ravel()).max())
    print(
        f"{solve.__name__}: status {info}, {len(residuals)} iterations, largest error {error:.2f} m"
    )
    progress.semilogy((cr.stack(residuals) / cr.linalg.norm(curvature)).get(), label=solve.__name__)

progress.set(xlabel="iteration", ylabel="relative residual")
progress.legend()
figure.colorbar(
    landscape.imshow(x.reshape(heights.shape).get(), cmap="terrain"), label="height in metres"
)
figure.savefig(result)
