"""A stand-in for cupyx."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ..._core import Array
from . import profiler, scipy

__all__ = [
    "empty_like_pinned",
    "empty_pinned",
    "profiler",
    "rsqrt",
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "scipy",
    "zeros_like_pinned",
    "zeros_pinned",
]

# Claret moves ordinary host memory as quickly, through pinned stages of its own.
empty_pinned, zeros_pinned = np.empty, np.zeros


def empty_like_pinned(a: Any, dtype: Any = None) -> Any:
    """Returns a NumPy array with the shape of another, and by default its dtype."""
    return np.empty(a.shape, dtype or a.dtype)


def zeros_like_pinned(a: Any, dtype: Any = None) -> Any:
    """Returns the same, filled with zeros."""
    return np.zeros(a.shape, dtype or a.dtype)


def _scatter(combine: _core.ufunc, a: Array, slices: Any, value: ArrayLike) -> None:
    combine.at(a, slices, _core.asanyarray(value, a.dtype, device=a.device))


def scatter_add(a: Array, slices: Any, value: ArrayLike) -> None:
    """Adds the values to a[slices]. An item that is picked twice gets both."""
    _scatter(_core.add, a, slices, value)


def scatter_max(a: Array, slices: Any, value: ArrayLike) -> None:
    """Raises each item of a[slices] to the greatest of its values."""
    _scatter(_core.maximum, a, slices, value)


def scatter_min(a: Array, slices: Any, value: ArrayLike) -> None:
    """Lowers each item of a[slices] to the least of its values."""
    _scatter(_core.minimum, a, slices, value)


def rsqrt(x: ArrayLike) -> Array:
    """Returns 1 / sqrt(x)."""
    result: Array = 1 / _core.sqrt(_core.asanyarray(x))
    return result
