"""The workloads: plain array code that every library runs, with `xp` as its namespace."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

Array = Any
Namespace = Any
HostArray = np.typing.NDArray[Any]
Formula = Callable[..., Array]


@dataclass(frozen=True)
class Workload:
    name: str
    group: str
    formula: Formula
    inputs: Callable[[], list[HostArray]]
    #: A loop calls the formula this often, each time on what the last call returned. Compilers get
    #: one step, as they would in a program that decides after each whether to go on.
    steps: int = 1
    #: Whether each input and output crossing the memory bus once is a fair measure of its work.
    streams: bool = True
    #: Whether its result is a factor of a matrix, whose signs are free and whose error grows with
    #: the condition of the problem.
    is_factor: bool = False


def add(xp: Namespace, a: Array, b: Array) -> Array:
    return a + b


def headline(xp: Namespace, x: Array, y: Array) -> Array:
    z = xp.cos(xp.sin(x) * xp.sin(y))
    return z**z


def black_scholes(xp: Namespace, a: Array, b: Array, c: Array) -> Array:
    def cdf(x: Array) -> Array:
        return 0.5 + 0.5 * xp.tanh(0.79788456 * (x + 0.044715 * x * x * x))

    v = 0.3 * xp.sqrt(c)
    d = (xp.log(a / b) + 0.065 * c) / v
    return a * cdf(d) - b * xp.exp(-0.02 * c) * cdf(d - v)


def total(xp: Namespace, a: Array) -> Array:
    return xp.sum(a)


def sqdist(xp: Namespace, a: Array, b: Array) -> Array:
    return xp.sum((a - b) * (a - b))


def sum_along(xp: Namespace, m: Array, *, axis: int) -> Array:
    return xp.sum(m, axis=axis)


def softmax(xp: Namespace, m: Array, *, axis: int = 1) -> Array:
    e = xp.exp(m - xp.amax(m, axis=axis, keepdims=True))
    return e / xp.sum(e, axis=axis, keepdims=True)


def layernorm(xp: Namespace, m: Array) -> Array:
    centred = m - xp.mean(m, axis=1, keepdims=True)
    return centred / xp.sqrt(xp.mean(centred * centred, axis=1, keepdims=True) + 1e-5)


def stencil5(xp: Namespace, m: Array) -> Array:
    return 0.2 * (m[1:-1, 1:-1] + m[:-2, 1:-1] + m[2:, 1:-1] + m[1:-1, :-2] + m[1:-1, 2:])


def transpose(xp: Namespace, m: Array) -> Array:
    return xp.ascontiguousarray(m.T + 1)


def jacobi(xp: Namespace, old: Array, new: Array) -> Array:
    new[1:-1, 1:-1] = 0.25 * (old[:-2, 1:-1] + old[2:, 1:-1] + old[1:-1, :-2] + old[1:-1, 2:])
    return new, old


@lru_cache(maxsize=4)
def random_items(size: int, dtype: str, seed: int) -> HostArray:
    """Uniform in [0.5, 1.5), or for integers in [0, 100)."""
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "u":
        return random.integers(100, size=size, dtype=dtype)
    if dtype == "complex64":
        return random_items(2 * size, "float32", seed).view(dtype)
    return (random.random(size, np.float32) + 0.5).astype(dtype, copy=False)


def arrays(count: int, *shape: int, dtype: str = "float32") -> Callable[[], list[HostArray]]:
    return lambda: [random_items(math.prod(shape), dtype, k).reshape(shape) for k in range(count)]


def rows(on_gpu: bool, scale: float = 1) -> list[Workload]:
    """The main rows, with `scale` times the usual number of items."""
    height, width = (8192, 16384) if on_gpu else (4096, 4096)
    height = round(height * scale)
    n = height * width
    side = round((4096 if on_gpu else 1024) * scale ** (1 / 3))
    matrix = arrays(1, height, width)

    def ramps() -> list[HostArray]:
        i = np.arange(round(9_000_000 * scale), dtype=np.float32)
        return [i * 10, i / 20]

    def with_indices() -> list[HostArray]:
        return [*arrays(1, n)(), np.random.default_rng(0).integers(n, size=n // 4, dtype=np.int32)]

    grids = arrays(2, *[round(1000 * math.sqrt(scale))] * 2, dtype="float64")
    return [
        Workload("add", "fused", add, arrays(2, n)),
        Workload("headline", "fused", headline, ramps),
        Workload("black_scholes", "fused", black_scholes, arrays(3, n)),
        Workload("sum", "fused", total, arrays(1, n)),
        Workload("sqdist", "fused", sqdist, arrays(2, n)),
        Workload("colsum", "fused", partial(sum_along, axis=0), matrix),
        Workload("softmax", "fused", softmax, matrix),
        Workload("layernorm", "fused", layernorm, matrix),
        Workload("stencil5", "fused", stencil5, matrix),
        Workload("cumsum", "other", lambda xp, a: xp.cumsum(a), arrays(1, n)),
        Workload("sort", "other", lambda xp, a: xp.sort(a), arrays(1, n)),
        Workload("take", "other", lambda xp, a, i: xp.take(a, i), with_indices, streams=False),
        Workload("transpose", "other", transpose, matrix),
        Workload("matmul", "other", lambda xp, a, b: a @ b, arrays(2, side, side), streams=False),
        Workload("small", "other", lambda xp, t: t * 0.5 + 1, arrays(1, 1024), 100, streams=False),
        Workload("jacobi", "other", jacobi, grids, 200, streams=False),
    ]


def on_cluster(scale: float = 1) -> Workload:
    """Large enough for chunks of a size that Dask is meant for."""
    inputs = arrays(3, round(2**26 * scale))
    return Workload("dask/black_scholes", "dask", black_scholes, inputs, streams=False)


def sweep(on_gpu: bool, scale: float = 1) -> list[Workload]:
    """Sizes, views, dtypes and shapes where a library's speed could fall off a cliff."""

    def scaled(*shape: int) -> tuple[int, ...]:
        longest = shape.index(max(shape))
        return (*shape[:longest], round(shape[longest] * scale), *shape[longest + 1 :])

    height, width = scaled(8192, 4096) if on_gpu else scaled(2048, 2048)
    n = height * width
    odd = arrays(1, height - 1, width + 3)
    cases: list[tuple[str, Formula, Callable[[], list[HostArray]]]] = [
        ("odd/add", add, arrays(2, n + 37)),
        ("odd/sum", total, arrays(1, n + 37)),
        ("odd/colsum", partial(sum_along, axis=0), odd),
        ("odd/softmax", softmax, odd),
        ("odd/transpose", transpose, odd),
        ("offset/sum", lambda xp, a: xp.sum(a[1:]), arrays(1, n)),
        ("offset/softmax", lambda xp, m: softmax(xp, m[:, 1:]), arrays(1, height, width)),
        ("reversed/add", lambda xp, a, b: xp.flip(a, (0,)) + b, arrays(2, n)),
        ("reversed/sqdist", lambda xp, a, b: sqdist(xp, xp.flip(a, (0,)), b), arrays(2, n)),
        ("strided/add", lambda xp, a, b: a[::2] + b[::2], arrays(2, n)),
        ("strided/sum", lambda xp, a: xp.sum(a[::3]), arrays(1, n)),
    ]
    for dtype in ("float32", "float16", "uint8"):
        pair = arrays(2, n, dtype=dtype)
        cases.append((f"offset/add-{dtype}", lambda xp, a, b: a[1:] + b[1:], pair))
    for dtype in ("float64", "float16", "uint8", "complex64"):
        matrix = arrays(1, height, width, dtype=dtype)
        cases.append((f"{dtype}/madd", lambda xp, a, b: a * b + a, arrays(2, n, dtype=dtype)))
        cases.append((f"{dtype}/rowsum", partial(sum_along, axis=1), matrix))
        cases.append((f"{dtype}/colsum", partial(sum_along, axis=0), matrix))
        if dtype.startswith("float"):
            cases.append((f"{dtype}/softmax", softmax, matrix))
    for shape in [
        (2**22, 3),
        (3, 2**22),
        (2**16, 100),
        (64, 2**18),
        (256, 256, 256),
        (2**14, 33, 31),
    ]:
        for axis in (0, 1) if len(shape) == 2 else (1,):
            name = "x".join(map(str, shape))
            inputs = arrays(1, *scaled(*shape))
            cases.append((f"{name}/sum{axis}", partial(sum_along, axis=axis), inputs))
            cases.append((f"{name}/softmax{axis}", partial(softmax, axis=axis), inputs))
    return [
        Workload(name, "sweep", formula, inputs, streams=False) for name, formula, inputs in cases
    ]
