"""NumPy's objects that build or walk arrays through Python's subscripts and iteration."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Array, asanyarray

__all__ = ["broadcast", "c_", "flatiter", "mgrid", "ndenumerate", "ogrid", "r_"]


def _points(span: slice) -> Array:
    """An imaginary step is a number of points, which include the stop."""
    start = 0 if span.start is None else span.start
    if np.iscomplexobj(span.step):
        return _core.linspace(start, span.stop, int(abs(span.step)))  # type: ignore[no-any-return]
    return _core.arange(start, span.stop, 1 if span.step is None else span.step)


class _Grid:
    """The coordinates of a grid, from a slice for each axis, as in mgrid[0:4, -1:1:50j].

    An imaginary step is a number of points, which include the stop. mgrid stacks the coordinates
    in one array, and ogrid gives an array for each axis, in shapes that broadcast together.
    """

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return _points(key)
        axes = [_points(span) for span in key]
        dtype = _core.result_type(*axes)
        grid = _core.meshgrid(
            *(axis.astype(dtype) for axis in axes), indexing="ij", sparse=self.sparse
        )
        return grid if self.sparse else _core.stack(grid)


class _Joiner:
    """Joins arrays, numbers and slices, as in r_[0, a, 1:5].

    r_ joins along the first axis, and c_ along the last, with 1-d arrays as columns.
    A first entry such as "0,2,-1" gives the axis, the least rank, and where the axes of an entry
    of a lower rank go.
    """

    def __init__(self, axis: int, rank: int, place: int) -> None:
        self.layout = axis, rank, place

    def __getitem__(self, key: Any) -> Array:
        entries = list(key) if isinstance(key, tuple) else [key]
        axis, rank, place = self.layout
        if entries and isinstance(entries[0], str):
            given = [int(number) for number in entries.pop(0).split(",")]
            axis, rank, place = (*given, *self.layout[len(given) :])
        device = next((entry.device for entry in entries if isinstance(entry, Array)), None)

        def convert(entry: Any) -> Any:
            if entry.__class__ in (bool, int, float, complex):
                return entry
            return asanyarray(_points(entry) if isinstance(entry, slice) else entry, device=device)

        def widen(part: Array) -> Array:
            spare = max(rank - part.ndim, 0)
            before = min(place, spare) if place >= 0 else max(spare + place + 1, 0)
            return part.reshape((1,) * before + part.shape + (1,) * (spare - before))

        parts = [convert(entry) for entry in entries]
        dtype = _core.result_type(*parts, _core.empty(0, np.bool, device=device))
        return _core.concat([widen(asanyarray(part, dtype, device=device)) for part in parts], axis)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)
r_ = _Joiner(0, 1, -1)
c_ = _Joiner(-1, 2, 0)


class flatiter:
    """An array's items in row-major order, which can be walked, indexed and assigned to."""

    def __init__(self, base: Array) -> None:
        self.base = base
        self.index = 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> "flatiter":
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self.base[self._coordinates(self.index - 1)]

    @property
    def coords(self) -> tuple[int, ...]:
        """The coordinates of the next item."""
        return self._coordinates(self.index)

    def _coordinates(self, position: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(position, self.base.shape)))

    def __getitem__(self, key: Any) -> Array:
        """Returns a copy of the items at these row-major positions."""
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, values: ArrayLike) -> None:
        """Assigns to the items at these row-major positions."""
        _core.put(self.base, _core.arange(len(self), device=self.base.device)[key], values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.copy().__array__(dtype, copy)

    def copy(self) -> Array:
        """Returns a copy of the items as a 1-d array."""
        return self.base.flatten()


class ndenumerate:
    """An iterator over the coordinates and the value of each item. It downloads the array once."""

    def __init__(self, arr: ArrayLike) -> None:
        self._items = np.ndenumerate(_core._to_numpy("ndenumerate", arr))

    def __iter__(self) -> "ndenumerate":
        return self

    def __next__(self) -> tuple[tuple[int, ...], Any]:
        return next(self._items)


class broadcast:
    """The shape that some arrays broadcast to. It can be walked, which gives tuples of items."""

    def __init__(self, *arrays: ArrayLike) -> None:
        self.iters = tuple(flatiter(view) for view in _core.broadcast_arrays(*arrays))
        self.shape = self.iters[0].base.shape if arrays else ()
        self.ndim = self.nd = len(self.shape)
        self.size = math.prod(self.shape)
        self.numiter = len(arrays)

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return zip(*self.iters, strict=True)


def install() -> None:
    def assign(self: Array, values: ArrayLike) -> None:
        flatiter(self)[:] = values

    Array.flat = property(flatiter, assign)  # type: ignore[attr-defined]
