"""NumPy's other spellings of what the library does: each rearranges its arguments for one call."""

import types
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._core import Array, asanyarray

__all__ = [
    "array_equiv",
    "asarray_chkfinite",
    "block",
    "common_type",
    "diag_indices",
    "diag_indices_from",
    "dsplit",
    "ediff1d",
    "float_power",
    "histogram2d",
    "histogramdd",
    "hsplit",
    "iscomplex",
    "isfortran",
    "isreal",
    "isscalar",
    "min_scalar_type",
    "require",
    "rollaxis",
    "shares_memory",
    "tril_indices_from",
    "triu_indices_from",
    "vsplit",
]

Sections = int | Sequence[int]


# Splitting and joining.


def _split(name: str, ary: ArrayLike, sections: Sections, axis: int) -> list[Array]:
    if _core.ndim(ary) <= axis:
        raise ValueError(f"{name}: needs at least {axis + 1} axes, not shape {_core.shape(ary)}")
    return _core.split(ary, sections, axis)


def vsplit(ary: ArrayLike, indices_or_sections: Sections) -> list[Array]:
    """Splits along the first of two or more axes."""
    if _core.ndim(ary) < 2:
        raise ValueError(f"vsplit: needs at least 2 axes, not shape {_core.shape(ary)}")
    return _core.split(ary, indices_or_sections)


def hsplit(ary: ArrayLike, indices_or_sections: Sections) -> list[Array]:
    """Splits along the second axis, or along the only one."""
    return _split("hsplit", ary, indices_or_sections, int(_core.ndim(ary) > 1))


def dsplit(ary: ArrayLike, indices_or_sections: Sections) -> list[Array]:
    """Splits along the third axis."""
    return _split("dsplit", ary, indices_or_sections, 2)


def block(arrays: Any) -> Array:
    """Joins nested lists of blocks: the innermost along the last axis, and so on outwards."""
    leaves: list[Any] = []

    def depth_of(entry: Any) -> int:
        if isinstance(entry, tuple):
            raise TypeError("block: the blocks must be arranged in lists, not tuples")
        if not isinstance(entry, list):
            leaves.append(entry)
            return 0
        depths = {depth_of(inner) for inner in entry}
        if len(depths) != 1:
            raise ValueError("block: a list is empty, or holds lists of different depths")
        return 1 + depths.pop()

    def join(entry: Any, depth: int) -> Array:
        if depth == 0:
            return _core.array(entry, ndmin=rank, subok=True, device=device)
        return _core.concat([join(inner, depth - 1) for inner in entry], -depth)

    whole_depth = depth_of(arrays)
    rank = max(whole_depth, *map(np.ndim, leaves))
    device = next((leaf.device for leaf in leaves if isinstance(leaf, Array)), None)
    return join(arrays, whole_depth)


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> Array:
    """Returns a view with an axis moved to lie before the one at `start`."""
    rank = _core.ndim(a)
    axis = np.lib.array_utils.normalize_axis_index(axis, rank)
    if not -rank <= start <= rank:
        raise np.exceptions.AxisError(start, rank, "rollaxis")
    start += rank if start < 0 else 0
    return _core.moveaxis(a, axis, start - (axis < start))


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> Array:
    """Returns the differences between neighbours in the flat array, with any items before and
    after.
    """
    steps = _core.diff(_core.ravel(ary))
    parts = [
        asanyarray(part, device=steps.device).ravel()
        for part in (to_begin, steps, to_end)
        if part is not None
    ]
    return _core.concat(parts, dtype=steps.dtype)


# Indices.


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """Returns the indices of the main diagonal of an array with `ndim` axes of extent n."""
    return (_core.arange(n),) * ndim


def diag_indices_from(arr: ArrayLike) -> tuple[Array, ...]:
    """Returns the indices of an array's main diagonal."""
    a = asanyarray(arr)
    if a.ndim < 2 or len(set(a.shape)) > 1:
        raise ValueError(f"diag_indices_from: needs two or more axes of one extent, not {a.shape}")
    return (_core.arange(len(a), device=a.device),) * a.ndim


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """Returns the indices of a matrix's items on and below diagonal k."""
    rows, columns = (a := asanyarray(arr)).shape
    return _core.tril_indices(rows, k, columns, device=a.device)


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[Array, ...]:
    """Returns the indices of a matrix's items on and above diagonal k."""
    rows, columns = (a := asanyarray(arr)).shape
    return _core.triu_indices(rows, k, columns, device=a.device)


# Values.


def float_power(
    x1: ArrayLike, x2: ArrayLike, /, out: Array | None = None, *, where: ArrayLike = True
) -> Array:
    """Returns x1 ** x2, computed in the device's widest float."""
    queue = next((x.device for x in (x1, x2) if isinstance(x, Array)), _core.default_queue())
    dtype = _core.result_type(
        asanyarray(x1, device=queue), asanyarray(x2, device=queue), queue.default_float
    )
    return _core.pow(x1, x2, out=out, where=where, dtype=dtype)


def iscomplex(x: ArrayLike) -> Array:
    """Returns whether each item has an imaginary part other than zero."""
    return _core.not_equal(_core.imag(x), 0)


def isreal(x: ArrayLike) -> Array:
    """Returns whether each item's imaginary part is zero."""
    return _core.equal(_core.imag(x), 0)


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Returns whether the shapes broadcast, and all items are then equal."""
    try:
        _core.broadcast_shapes(np.shape(a1), np.shape(a2))
    except ValueError:
        return False
    return bool(_core.all(_core.equal(a1, a2)))


def asarray_chkfinite(
    a: ArrayLike, dtype: DTypeLike | None = None, order: str | None = None
) -> Array:
    """Converts as asarray does. It waits for the device to check that all items are finite."""
    items = _core.asarray(a, dtype, order)
    if not _core.all(_core.isfinite(items)):
        raise ValueError("asarray_chkfinite: the array must not contain infinities or NaNs")
    return items


def require(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    requirements: Any = None,
    *,
    like: Array | None = None,
) -> Array:
    """Returns the array, or a copy if it lacks a property such as "C", "F", "W" or "O"."""
    wanted = {name[0].upper() for name in requirements or ()}
    if not wanted <= set("CFAWOE") or wanted >= set("CF"):
        raise ValueError(f"require: cannot meet {requirements!r}")
    order = min(wanted & set("CF"), default=None)
    items = asanyarray(a, dtype, order, like=like)
    must_copy = "O" in wanted or ("W" in wanted and not items.flags.writeable)
    return items.copy(order or "A") if must_copy else items


def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, list[Array]]:
    """Returns the counts of points in a grid, and its edges.

    A point is a row, or an item of each sequence.
    """
    points = asanyarray(sample) if getattr(sample, "ndim", 0) == 2 else _core.atleast_2d(sample).T
    count = points.shape[1]
    all_bins = list(bins) if np.iterable(bins) else [bins] * count
    ranges = [None] * count if range is None else range
    if len(all_bins) != count or len(ranges) != count:
        raise ValueError(f"histogramdd: needs bins and ranges for each of {count} coordinates")
    edges = [
        _core.histogram_bin_edges(*given) for given in zip(points.T, all_bins, ranges, strict=True)
    ]
    return _core._histogramdd(points, edges, bool(density), weights), edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """Returns the counts of the points (x, y) in a grid, and its edges along x and along y."""
    is_shared = np.iterable(bins) and len(list(bins)) != 2
    points = _core.stack([x, y], 1)
    counts, (across, down) = histogramdd(
        points, [bins] * 2 if is_shared else bins, range, density, weights
    )
    return counts, across, down


# Facts about arrays.


def isscalar(element: object) -> bool:
    """Returns whether it is a number. The 0-d results of reductions and of indexing count."""
    return isinstance(element, _core.scalars.Scalar) or np.isscalar(element)


def isfortran(a: Array) -> bool:
    """Returns whether the array is in Fortran's order, and not in C's too."""
    return a.flags.f_contiguous and not a.flags.c_contiguous


def common_type(*arrays: Any) -> Any:
    """Returns the inexact scalar type that all the arrays can be computed in."""
    return np.common_type(*(np.empty(0, a.dtype) for a in arrays))


def min_scalar_type(a: ArrayLike, /) -> Any:
    """Returns the smallest dtype that holds a number, or else an array's own."""
    return a.dtype if isinstance(a, Array) and a.ndim else np.min_scalar_type(np.asarray(a))


def shares_memory(a: ArrayLike, b: ArrayLike, /, max_work: Any = -1) -> bool:
    """Returns whether two arrays have a byte in common. Unlike may_share_memory, it is exact."""
    if not (isinstance(a, Array) and isinstance(b, Array) and _core.may_share_memory(a, b)):
        return False

    def outline(x: Array) -> Any:
        """A NumPy array of the same layout at a made-up address, whose items are never read."""
        interface = {"data": (4096 + x.offset, True), "typestr": f"|V{x.itemsize}", "version": 3}
        layout = {"shape": x.shape, "strides": x.strides}
        return np.asarray(types.SimpleNamespace(__array_interface__=interface | layout))

    return np.shares_memory(outline(a), outline(b), max_work)
