"""The Array API standard's inspection API, and its results with named fields."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Array, Device, Queue

__all__ = [
    "__array_api_version__",
    "__array_namespace_info__",
    "unique_all",
    "unique_counts",
    "unique_inverse",
]

__array_api_version__ = "2025.12"

_DTYPES = (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float32", "float64", "complex64", "complex128",
)  # fmt: skip


class __array_namespace_info__:
    """What this library and its devices can do."""

    def capabilities(self) -> dict[str, Any]:
        """Returns which optional parts of the standard Claret has, and its highest rank."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Queue:
        """Returns the default queue."""
        return _core.default_queue()

    def devices(self) -> tuple[Queue, ...]:
        """Returns a queue for each device."""
        return tuple(map(_core.default_queue, _core.devices()))

    def default_dtypes(self, *, device: Queue | Device | str | None = None) -> dict[str, Any]:
        """Returns the dtypes that a device uses where none is given."""
        real = _core.default_queue(device).default_float
        return {
            "real floating": real,
            "complex floating": _core.promote_types(real, np.complex64),
            "integral": np.dtype(np.int64),
            "indexing": np.dtype(np.int64),
        }

    def dtypes(
        self,
        *,
        device: Queue | Device | str | None = None,
        kind: str | tuple[str, ...] | None = None,
    ) -> dict[str, Any]:
        """Returns the standard's dtypes that a device has, or those of one kind, by name."""
        doubles = _core.default_queue(device).default_float == np.float64
        return {
            name: np.dtype(name)
            for name in _DTYPES
            if doubles or name not in ("float64", "complex128")
            if kind is None or _core.isdtype(name, kind)
        }


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """Returns the distinct items, where each first occurs, each item's place among them, and
    counts, as a named tuple of `values`, `indices`, `inverse_indices` and `counts`.
    """
    return UniqueAllResult(*_core.unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """Returns a named tuple of the distinct `values`, and the `counts` of each."""
    return UniqueCountsResult(*_core.unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """Returns a named tuple of the distinct `values`, and `inverse_indices`, each item's place."""
    return UniqueInverseResult(*_core.unique(x, return_inverse=True, equal_nan=False))
