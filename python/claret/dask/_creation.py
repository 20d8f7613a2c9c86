"""Dask arrays whose chunks are made, or converted, on the device of the worker that runs them."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.backends import ArrayBackendEntrypoint, array_creation_dispatch
from dask.array.core import normalize_chunks
from dask.tokenize import tokenize
from numpy.typing import DTypeLike

import claret as cr

Shape = int | Sequence[int]
#: Anything that dask.array takes as `chunks`.
Chunks = Any


def _meta(ndim: int, dtype: DTypeLike) -> cr.Array:
    return cr.zeros((0,) * ndim, dtype)


def _generate(
    label: str, make: partial[cr.Array], shape: Shape, dtype: DTypeLike, chunks: Chunks
) -> da.Array:
    """Calls `make` for each chunk, with Dask's description of it."""
    shape = tuple(map(operator.index, np.atleast_1d(np.array(shape, object))))
    if any(length < 0 for length in shape):
        raise ValueError(f"{label}: shape {shape} has a negative length")
    meta = _meta(len(shape), dtype)
    chunks = normalize_chunks(chunks, shape, dtype=meta.dtype)
    name = f"claret-{label}-{tokenize(make, chunks, meta.dtype)}"
    return da.map_blocks(make, name=name, chunks=chunks, dtype=meta.dtype, meta=meta)


def _full_chunk(value: complex, block_info: Any = None) -> cr.Array:
    return cr.full(block_info[None]["chunk-shape"], value, block_info[None]["dtype"])


def _arange_chunk(start: float, step: float, block_info: Any = None) -> cr.Array:
    ((first, end),) = block_info[None]["array-location"]
    dtype = block_info[None]["dtype"]
    if dtype.kind not in "iu":
        return (start + cr.arange(first, end) * step).astype(dtype)
    # As in NumPy, the first two values are cast, and set the step.
    return (cr.arange(first, end) * (int(start + step) - int(start))).astype(dtype) + int(start)


def full(
    shape: Shape, fill_value: complex, dtype: DTypeLike | None = None, *, chunks: Chunks = "auto"
) -> da.Array:
    """Returns an array of one value."""
    if np.ndim(fill_value) != 0:
        raise ValueError(f"full: takes one number, not an array of shape {np.shape(fill_value)}")
    dtype = cr.full((), fill_value, dtype).dtype
    return _generate("full", partial(_full_chunk, fill_value), shape, dtype, chunks)


def zeros(shape: Shape, dtype: DTypeLike | None = None, *, chunks: Chunks = "auto") -> da.Array:
    """Returns an array of zeros."""
    return full(shape, 0.0, dtype, chunks=chunks)


def ones(shape: Shape, dtype: DTypeLike | None = None, *, chunks: Chunks = "auto") -> da.Array:
    """Returns an array of ones."""
    return full(shape, 1.0, dtype, chunks=chunks)


def empty(shape: Shape, dtype: DTypeLike | None = None, *, chunks: Chunks = "auto") -> da.Array:
    """Returns an array whose items are yet to be set."""
    return zeros(shape, dtype, chunks=chunks)


def arange(
    start: float = 0,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    chunks: Chunks = "auto",
) -> da.Array:
    """Returns evenly spaced values in [start, stop), or in [0, start)."""
    bounds = (0, start, step) if stop is None else (start, stop, step)
    start, stop, step = (np.asarray(bound).item() for bound in bounds)
    if step == 0:
        raise ValueError("arange: step is 0")
    if dtype is None:
        is_whole = all(isinstance(bound, int) for bound in (start, stop, step))
        dtype = np.int64 if is_whole else cr.default_queue().default_float
    length = max(math.ceil((stop - start) / step), 0)
    return _generate("arange", partial(_arange_chunk, start, step), length, dtype, chunks)


class Philox:
    """What Dask takes for a bit generator. It spawns one for each chunk, to seed a Generator."""

    def __init__(self, seed: Any = None) -> None:
        is_sequence = isinstance(seed, np.random.SeedSequence)
        self._seed_seq = seed if is_sequence else np.random.SeedSequence(seed)

    def __index__(self) -> int:
        return int(self._seed_seq.generate_state(1, np.uint64)[0])


def default_rng(seed: int | None = None) -> da.random.Generator:
    """Returns Dask's Generator, drawing with Claret's.

    The numbers depend on the seed and the chunks.
    """
    return da.random.Generator(Philox(seed))


def _upload(chunk: Any) -> cr.Array:
    if isinstance(chunk, np.ma.MaskedArray):
        raise TypeError("from_numpy: a Claret array has no mask; fill it with dask.array.ma.filled")
    return cr.asarray(chunk)


def from_numpy(x: da.Array) -> da.Array:
    """Returns a Dask array of NumPy chunks, with each uploaded to its worker's device."""
    x = da.asanyarray(x)
    if isinstance(x._meta, cr.Array):
        return x
    return x.map_blocks(_upload, meta=_upload(x._meta))


def to_numpy(x: da.Array) -> da.Array:
    """Returns a Dask array of Claret chunks, with each downloaded by its worker."""
    x = da.asanyarray(x)
    return x.map_blocks(np.asanyarray, meta=np.zeros((0,) * x.ndim, x.dtype))


def _for_dask(create: Callable[..., da.Array]) -> Any:
    """Takes, and needs none of, the hints that Dask's own creators pass to each other."""

    def method(*arguments: Any, **options: Any) -> da.Array:
        hints = ("like", "meta", "name", "order")
        return create(*arguments, **{k: v for k, v in options.items() if k not in hints})

    return staticmethod(method)


class Backend(ArrayBackendEntrypoint):
    """What dask.array creates with while its setting "array.backend" is "claret"."""

    default_bit_generator = Philox
    arange = _for_dask(arange)
    empty = _for_dask(empty)
    full = _for_dask(full)
    ones = _for_dask(ones)
    zeros = _for_dask(zeros)

    @property
    def RandomState(self) -> type:
        raise NotImplementedError("Claret has no RandomState; use dask.array.random.default_rng()")

    @classmethod
    def to_backend(cls, data: da.Array) -> da.Array:
        return from_numpy(data)


def register() -> None:
    array_creation_dispatch.register_backend("claret", Backend())
