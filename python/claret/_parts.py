"""map_parts: finds room on the host for the results. The library runs the loop."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Array, Device, Queue

__all__ = ["map_parts"]


class _Joined:
    """Results one after another along the first axis of `out`, which grows if it is not given."""

    def __init__(self, arrays: list[Any], out: NDArray[Any] | None) -> None:
        self.arrays = arrays
        self.out: Any = out
        self.grows = out is None
        self.filled = 0

    def place(self, shape: tuple[int, ...], dtype: np.dtype[Any], last: int) -> Any:
        count, *row = shape or (1,)
        first, end = self.filled, self.filled + count
        if self.out is None:
            self.out = np.empty((0, *row), dtype)
        if list(self.out.shape[1:]) != row or self.out.dtype != dtype:
            raise ValueError(
                f"map_parts: a result is {dtype} {shape}, which cannot be joined to "
                f"{self.out.dtype} rows of shape {self.out.shape[1:]}"
            )
        if end > len(self.out):
            self._grow(end, last)
        room = self.out[first:end]
        held = (array for array in self.arrays if isinstance(array, np.ndarray))
        if any(np.may_share_memory(room, array[last:]) for array in held):
            raise ValueError("map_parts: a result would overwrite later rows of an input")
        self.filled = end
        return room

    def _grow(self, needed: int, last: int) -> None:
        if not self.grows:
            raise ValueError(f"map_parts: the results have more rows than out's {len(self.out)}")
        expected = math.ceil(needed * self.arrays[0].shape[0] / max(last, 1))
        length = max(needed, expected, 2 * len(self.out))
        larger = np.empty((length, *self.out.shape[1:]), self.out.dtype)
        larger[: self.filled] = self.out[: self.filled]
        self.out = larger

    def result(self) -> Any:
        if self.grows:
            self.out.resize((self.filled, *self.out.shape[1:]), refcheck=False)
        elif self.filled < len(self.out):
            raise ValueError(
                f"map_parts: the results have {self.filled} rows, but out has {len(self.out)}"
            )
        return self.out


def map_parts(
    f: Callable[..., Array],
    *arrays: Any,
    out: NDArray[Any] | None = None,
    rows: int | None = None,
    device: Queue | Device | str | None = None,
) -> NDArray[Any]:
    """Calls f on successive rows of host arrays, and returns its results, joined on the host.

    The device computes one part while its neighbours are on their way. An input may be anything
    whose slices are NumPy arrays, such as a mapped file. The results are joined along their first
    axis, and a scalar counts as one row. `out` may be one of the inputs; an error leaves it partly
    written. By default a part's rows follow from the device's free memory.
    """
    inputs = [x if hasattr(x, "dtype") else _core._to_numpy("map_parts", x) for x in arrays]
    if any(isinstance(x, Array) for x in inputs):
        raise TypeError("map_parts: takes host arrays; let the function capture one on the device")
    if out is not None and not (
        isinstance(out, np.ndarray) and out.ndim and out.flags.c_contiguous and out.flags.writeable
    ):
        raise ValueError("map_parts: out must be a writable NumPy array in row-major order")

    def checked(*parts: Array) -> Array:
        if not isinstance(result := f(*parts), Array):
            raise TypeError(f"map_parts: the function must return an Array, not {type(result)}")
        return result

    rows = rows if rows is None else operator.index(rows)
    joined = _Joined(inputs, out)
    _core._map_parts(checked, inputs, joined.place, rows, _core.default_queue(device))
    result: NDArray[Any] = joined.result()
    return result
