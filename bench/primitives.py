"""Rows for the algorithms that have kernels of their own: products, scatters and transforms."""

from collections.abc import Callable

import numpy as np

from .workloads import Array, Formula, HostArray, Namespace, Workload, arrays, random_items

Inputs = Callable[[], list[HostArray]]


def product(xp: Namespace, a: Array, b: Array) -> Array:
    return a @ b


def dense_layer(xp: Namespace, x: Array, w: Array, b: Array) -> Array:
    return xp.maximum(x @ w + b, 0)


def add_at(xp: Namespace, values: Array, places: Array, *, bins: int) -> Array:
    sums = xp.zeros(bins, values.dtype)
    xp.add.at(sums, places, values)
    return sums


def put(xp: Namespace, target: Array, places: Array, values: Array) -> Array:
    target[places] = values
    return target


def shaped(*shapes: tuple[int, ...]) -> Inputs:
    return lambda: [arrays(k + 1, *shape)()[k] for k, shape in enumerate(shapes)]


def binned(count: int, bins: int) -> Inputs:
    places = np.random.default_rng
    return lambda: [*arrays(1, count)(), places(0).integers(bins, size=count, dtype=np.int32)]


def permuted(count: int) -> Inputs:
    def inputs() -> list[HostArray]:
        target, values = arrays(2, count)()
        return [target, np.random.default_rng(0).permutation(count).astype(np.int32), values]

    return inputs


def integers(side: int) -> Inputs:
    return lambda: [
        random_items(side**2, "uint32", k).view("i4").reshape(side, side) for k in (0, 1)
    ]


def rows(on_gpu: bool, scale: float = 1) -> list[Workload]:
    """A CPU gets a 64th of a GPU's work."""
    scale /= 1 if on_gpu else 64

    def side(length: int, power: int = 1) -> int:
        return max(2 * round(length * scale ** (1 / power) / 2), 2) - length % 2

    def squares(length: int, dtype: str = "float32") -> Inputs:
        return arrays(2, side(length, 3), side(length, 3), dtype=dtype)

    def complex_items(length: int, rank: int) -> Inputs:
        return arrays(1, *[side(length, rank)] * rank, dtype="complex64")

    n, bins = side(2**24), side(2**20)
    cases: list[tuple[str, Formula, Inputs]] = [
        ("product/float32", product, squares(4096)),
        ("product/float64", product, squares(4096, "float64")),
        ("product/float16", product, squares(4096, "float16")),
        ("product/complex64", product, squares(2048, "complex64")),
        ("product/int32", product, integers(side(1024, 3))),
        *((f"product/{length}", product, squares(length)) for length in (256, 1000, 4095)),
        ("product/batched", product, arrays(2, side(4096), 64, 64)),
        ("product/tall", lambda xp, a: a.T @ a, arrays(1, side(2**20), 32)),
        ("product/a.T@b", lambda xp, a, b: a.T @ b, squares(4096)),
        ("product/a@b.T", lambda xp, a, b: a @ b.T, squares(4096)),
        ("product/a.T@b.T", lambda xp, a, b: a.T @ b.T, squares(4096)),
        ("product/layer", dense_layer, shaped((side(16384), 256), (256, 1024), (1024,))),
        ("scatter/add.at", lambda xp, *a: add_at(xp, *a, bins=bins), binned(2 * n, bins)),
        ("scatter/put", put, permuted(n)),
        ("scatter/bincount", lambda xp, w, i: xp.bincount(i, w), binned(2 * n, 1000)),
        ("select/median", lambda xp, a: xp.median(a), arrays(1, n)),
        ("select/partition", lambda xp, a: xp.partition(a, n // 3)[n // 3], arrays(1, n)),
        ("transform/fft", lambda xp, a: xp.fft.fft(a), complex_items(2**24, 1)),
        ("transform/fft2", lambda xp, a: xp.fft.fft2(a), complex_items(4096, 2)),
        ("transform/rfft2", lambda xp, a: xp.fft.rfft2(a), arrays(1, *[side(4096, 2)] * 2)),
        ("transform/fftn", lambda xp, a: xp.fft.fftn(a), complex_items(256, 3)),
        ("convolve", lambda xp, a, v: xp.convolve(a, v), shaped((n // 2,), (101,))),
        ("stack", lambda xp, *parts: xp.stack(parts, -1), arrays(3, n)),
    ]
    return [Workload(name, "primitives", f, inputs, streams=False) for name, f, inputs in cases]
