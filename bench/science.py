"""Rows for sparse products, image filters and signals. NumPy's column is SciPy."""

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


def filtered(name: str, *arguments: Any, **options: Any) -> Formula:
    return lambda xp, *arrays: getattr(scipy(xp, "ndimage"), name)(*arrays, *arguments, **options)


def edges(xp: Namespace, image: Array) -> Array:
    return xp.hypot(filtered("sobel", 0)(xp, image), filtered("sobel", 1)(xp, image))


def regions(xp: Namespace, image: Array) -> Array:
    return filtered("label")(xp, image > 0.5)[0]


def recursive(xp: Namespace, x: Array) -> Array:
    return scipy(xp, "signal").lfilter(xp.asarray([0.2, 0.3]), xp.asarray([1, -0.5, 0.1]), x)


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
    ]
    return [
        Workload(f"science/{name}", "science", formula, inputs, streams=False)
        for name, formula, inputs in cases
    ]
