"""NumPy's functions that call a function of yours. That gets arrays on the device, and so fuses."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core, _host_work
from ._archives import uploaded
from ._core import Array, asanyarray

__all__ = [
    "apply_along_axis",
    "apply_over_axes",
    "fromfunction",
    "mask_indices",
    "piecewise",
    "vectorize",
]


def along_lines(a: Array, axis: int) -> Iterator[Array]:
    """A view of each line along an axis."""
    lines = _core.moveaxis(a, axis, -1)
    return (lines[index] for index in np.ndindex(lines.shape[:-1]))


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> Array:
    """Calls a function for each line along an axis. Its result's axes replace that one."""
    a = asanyarray(arr)
    axis = np.lib.array_utils.normalize_axis_index(axis, a.ndim)
    results = [
        asanyarray(func1d(line, *args, **kwargs), device=a.device) for line in along_lines(a, axis)
    ]
    if not results:
        raise ValueError(f"apply_along_axis: shape {a.shape} has no lines along axis {axis}")
    own = results[0].shape
    joined = _core.stack(results, dtype=results[0].dtype, casting="unsafe")
    joined = joined.reshape(a.shape[:axis] + a.shape[axis + 1 :] + own)
    return _core.moveaxis(joined, range(-len(own), 0), range(axis, axis + len(own))).copy()


def apply_over_axes(func: Callable[..., Any], a: ArrayLike, axes: int | Sequence[int]) -> Array:
    """Calls func(a, axis) for each axis in turn, and keeps the rank."""
    value = asanyarray(a)
    for axis in np.atleast_1d(axes).tolist():
        result = func(value, axis % value.ndim)
        if result.ndim not in (value.ndim, value.ndim - 1):
            raise ValueError("apply_over_axes: the function must keep the rank, or drop one axis")
        value = result if result.ndim == value.ndim else _core.expand_dims(result, axis)
    return value


def fromfunction(
    function: Callable[..., Any],
    shape: Sequence[int],
    *,
    dtype: DTypeLike | None = None,
    like: Array | None = None,
    **kwargs: Any,
) -> Any:
    """Calls a function once, with the coordinates of every point of a grid."""
    queue = _core.default_queue() if like is None else like.device
    return function(*_core.indices(shape, dtype or queue.default_float, device=queue), **kwargs)


def mask_indices(n: int, mask_func: Callable[..., Any], k: int = 0) -> tuple[Array, ...]:
    """Returns the rows and the columns of the items that a function such as triu keeps."""
    return _core.nonzero(mask_func(_core.ones((n, n), np.int8), k))


def piecewise(x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Applies each function or constant where its condition holds, and one more elsewhere."""
    items = asanyarray(x)
    masks = asanyarray(condlist, np.bool, device=items.device)
    conditions = list(masks) if masks.ndim > items.ndim else [masks]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~functools.reduce(_core.logical_or, conditions))
    if len(funclist) != len(conditions):
        raise ValueError(
            f"piecewise: {len(funclist)} functions do not suit {len(conditions)} conditions"
        )
    result = _core.zeros_like(items)
    for condition, piece in zip(conditions, funclist, strict=True):
        result[condition] = piece(items[condition], *args, **kw) if callable(piece) else piece
    return result


class vectorize(np.vectorize):
    """NumPy's vectorize, between a download and an upload: the function runs on the host.

    claret.Function makes an elementwise function that runs on the device.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Downloads the arguments, calls the function for each item, and uploads the results."""
        arrays = [x for x in (*args, *kwargs.values()) if isinstance(x, Array)]
        device = arrays[0].device if arrays else None

        def download(x: Any) -> Any:
            return x.get() if isinstance(x, Array) else x

        args, kwargs = tuple(map(download, args)), {k: download(v) for k, v in kwargs.items()}
        with _host_work.profiled("numpy.vectorize"):
            result = super().__call__(*args, **kwargs)
        if isinstance(result, tuple):
            return tuple(uploaded(part, device) for part in result)
        return result if result is self else uploaded(result, device)
