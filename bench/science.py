"""Rows for sparse products, images, signals and the rest of SciPy. NumPy's column is SciPy."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from .workloads import Array, Formula, HostArray, Namespace, Workload

Inputs = Callable[[], list[HostArray]]
Entries = tuple[HostArray, HostArray, HostArray]


def scipy(xp: Namespace, part: str) -> Any:
    root = {"numpy": "scipy", "cupy": "cupyx.scipy", "claret": "claret.scipy"}[xp.__name__]
    return importlib.import_module(f"{root}.{part}")


def uniform(dtype: str, *shapes: tuple[int, ...]) -> Inputs:
    return lambda: [np.random.default_rng(k).random(s).astype(dtype) for k, s in enumerate(shapes)]


def grid(side: int) -> Entries:
    """The five-point Laplacian of a square whose edges wrap round."""
    places = np.arange(side * side).reshape(side, side)
    beside = [np.roll(places, step, axis) for axis in (0, 1) for step in (1, -1)]
    values = np.repeat([4.0, -1, -1, -1, -1], places.size)
    return values, np.tile(places.ravel(), 5), np.ravel([places, *beside])


def skewed(order: int) -> Entries:
    """Sixteen entries to a row on average, of which the first sixteenth of the rows have half."""
    values, rows, columns = np.random.default_rng(0).random((3, 16 * order))
    return values, (order * rows**4).astype(int), (order * columns).astype(int)


def product_with(entries: Callable[[], Entries], order: int) -> Formula:
    @functools.cache
    def matrix(xp: Namespace) -> Any:
        values, rows, columns = map(xp.asarray, entries())
        return scipy(xp, "sparse").csr_matrix((values, (rows, columns)), (order, order))

    return lambda xp, x: matrix(xp) @ x


def called(part: str, name: str, *arguments: Any, **options: Any) -> Formula:
    return lambda xp, *arrays: getattr(scipy(xp, part), name)(*arrays, *arguments, **options)


filtered = functools.partial(called, "ndimage")


def edges(xp: Namespace, image: Array) -> Array:
    return xp.hypot(filtered("sobel", 0)(xp, image), filtered("sobel", 1)(xp, image))


def regions(xp: Namespace, image: Array) -> Array:
    return filtered("label")(xp, image > 0.5)[0]


def recursive(xp: Namespace, x: Array) -> Array:
    return scipy(xp, "signal").lfilter(xp.asarray([0.2, 0.3]), xp.asarray([1, -0.5, 0.1]), x)


def both_ways(xp: Namespace, x: Array) -> Array:
    return scipy(xp, "signal").filtfilt(xp.asarray([0.2, 0.3]), xp.asarray([1, -0.5, 0.1]), x)


def spots(side: int) -> Inputs:
    """An image with a zero in one of 2000 places."""
    return lambda: [np.random.default_rng(0).random((side, side)) > 5e-4]


def tiles(side: int) -> Inputs:
    """An image, the labels of its squares of side 64, and a list of those."""
    across = np.arange(side, dtype="i4") // 64
    count = int(across[-1]) + 1
    return lambda: [
        *uniform("f4", (side, side))(),
        across[:, None] * count + across,
        np.arange(count**2, dtype="i4"),
    ]


def on_grid(xp: Namespace, values: Array, points: Array) -> Array:
    axes = tuple(xp.linspace(0, 1, extent) for extent in values.shape)
    return scipy(xp, "interpolate").RegularGridInterpolator(axes, values)(points)


def distances(xp: Namespace, a: Array, b: Array) -> Array:
    if xp.__name__ == "cupy":  # its own cdist needs a further library, cuVS
        squares = xp.ReductionKernel(
            "T u, T v", "T d", "(u - v) * (u - v)", "a + b", "d = sqrt(a)", "0"
        )
        return squares(a[:, None], b, axis=2)
    return scipy(xp, "spatial.distance").cdist(a, b)


def rows(on_gpu: bool, scale: float = 1) -> list[Workload]:
    """A CPU gets a sixteenth of a GPU's items."""
    side = 4 * max(round((1024 if on_gpu else 256) * scale**0.5), 4)
    items = side * side
    image = uniform("f4", (side, side))
    cases: list[tuple[str, Formula, Inputs]] = [
        (
            "spmv_poisson",
            product_with(lambda: grid(side // 2), items // 4),
            uniform("f8", (items // 4,)),
        ),
        (
            "spmv_skewed",
            product_with(lambda: skewed(items // 16), items // 16),
            uniform("f8", (items // 16,)),
        ),
        ("gaussian", filtered("gaussian_filter", 3), image),
        ("convolve_7", filtered("convolve"), uniform("f4", (side, side), (7, 7))),
        ("median_5", filtered("median_filter", 5), image),
        ("sobel", edges, image),
        ("zoom", filtered("zoom", 1.5, order=1, mode="nearest"), image),
        ("label", regions, image),
        (
            "fftconvolve",
            lambda xp, x, taps: scipy(xp, "signal").fftconvolve(x, taps),
            uniform("f4", (items,), (4097,)),
        ),
        ("lfilter", recursive, uniform("f4", (items,))),
        ("dctn", called("fft", "dctn"), image),
        ("j1", lambda xp, x: called("special", "j1")(xp, 30 * x), uniform("f4", (4 * items,))),
        (
            "gammainc",
            lambda xp, a, x: called("special", "gammainc")(xp, 20 * a, 20 * x),
            uniform("f8", (items,), (items,)),
        ),
        ("distance_transform", filtered("distance_transform_edt"), spots(side)),
        ("maximum_by_label", filtered("maximum"), tiles(side)),
        ("filtfilt", both_ways, uniform("f8", (items,))),
        ("oaconvolve", called("signal", "oaconvolve"), uniform("f4", (items,), (255,))),
        (
            "welch",
            lambda xp, x: called("signal", "welch", nperseg=1024)(xp, x)[1],
            uniform("f4", (items,)),
        ),
        ("grid_interpolation", on_grid, uniform("f8", (128, 128, 128), (items // 4, 3))),
        ("cdist", distances, uniform("f8", (side, 32), (side, 32))),
    ]
    return [
        Workload(f"science/{name}", "science", formula, inputs, streams=False)
        for name, formula, inputs in cases
    ]
