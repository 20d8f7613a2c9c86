"""CuPy's array class, and its functions that NumPy lacks."""

import abc
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core
from ..scipy.sparse import issparse


class _ArrayClass(abc.ABCMeta):
    def __getattr__(cls, name: str) -> Any:
        return getattr(_core.Array, name)


class ndarray(metaclass=_ArrayClass):
    """Makes an empty array. Every Array is an instance, the 0-d results of reductions too."""

    __class_getitem__ = vars(_core.Array)["__class_getitem__"]

    def __new__(
        cls,
        shape: Any,
        dtype: DTypeLike | None = None,
        memptr: None = None,
        strides: None = None,
        order: str = "C",
    ) -> Any:
        if cls is not ndarray or memptr is not None or strides is not None:
            raise TypeError("ndarray: takes no memptr and no strides, and has no subclasses")
        return _core.empty(shape, dtype, order)


ndarray.register(_core.Array)
_download, _upload = _core.Array.get, _core.Array.set


@functools.wraps(_download, updated=())
def _get(
    self: _core.Array,
    stream: Any = None,
    order: Any = "C",
    out: Any = None,
    blocking: bool = True,
) -> Any:
    """Claret's own get takes `out` first."""
    if isinstance(stream, np.ndarray):
        out = stream
    return np.asarray(_download(self), order=order) if out is None else _download(self, out)


@functools.wraps(_upload, updated=())
def _set(self: _core.Array, source: NDArray[Any], stream: Any = None) -> None:
    _upload(self, source)


_core.Array.get, _core.Array.set = _get, _set  # type: ignore[method-assign,assignment]


def asnumpy(
    a: Any,
    stream: Any = None,
    order: Any = "C",
    out: NDArray[Any] | None = None,
    *,
    blocking: bool = True,
) -> NDArray[Any]:
    """Downloads an Array. Anything else goes through numpy.asarray."""
    result: NDArray[Any] = (
        _get(a, None, order, out) if isinstance(a, _core.Array) else np.asarray(a, order=order)
    )
    return result


def _converting(convert: Callable[..., _core.Array]) -> Callable[..., _core.Array]:
    """As in CuPy, a subclass of NumPy's array gives its numbers, without any mask or units."""

    @functools.wraps(convert, updated=())
    def function(a: Any, *arguments: Any, blocking: bool = False, **options: Any) -> _core.Array:
        return convert(np.asarray(a) if isinstance(a, np.ndarray) else a, *arguments, **options)

    return function


array = _converting(_core.array)
asarray = _converting(_core.asarray)


def has_device_array(arguments: Iterable[Any]) -> bool:
    return any(isinstance(x, _core.Array) or issparse(x) for x in arguments)


def fuse(function: Callable[..., Any] | None = None, /, *, kernel_name: str | None = None) -> Any:
    """Returns the function as it is, since all of Claret's array code fuses."""
    return fuse if function is None else function


def memoize(for_each_device: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Returns a decorator that keeps a function's results, if asked apart for each device."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        kept = functools.cache(lambda _queue, *given, **options: function(*given, **options))

        @functools.wraps(function)
        def remembering(*arguments: Any, **options: Any) -> Any:
            return kept(_core.default_queue() if for_each_device else None, *arguments, **options)

        return remembering

    return decorate
