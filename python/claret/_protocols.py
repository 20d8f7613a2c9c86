"""Makes NumPy's functions run on the device when they are handed Claret arrays."""

import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from ._core import Array


def _twin(module: str, name: str) -> Any:
    """Claret's function of the same name, in the submodule of the same name."""
    package, *path = module.removesuffix(".lib.stride_tricks").split(".")
    found: Any = sys.modules["claret"] if package == "numpy" else None
    for part in (*path, *name.split(".")):
        found = getattr(found, part, None)
    if not callable(found):
        raise TypeError(
            f"{module}.{name} is not implemented by Claret; to run it on the host, "
            "download its arguments with numpy.asarray()"
        )
    return found


def _is_foreign(kind: type, protocol: str) -> bool:
    """Whether another library, such as Dask, should get the call instead."""
    return hasattr(kind, protocol) and not issubclass(kind, (Array, np.ndarray))


def _array_ufunc(self: Array, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    if any(_is_foreign(type(x), "__array_ufunc__") for x in (*inputs, *options.get("out", ()))):
        return NotImplemented
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    return _twin("numpy", name)(*inputs, **options)


def _array_function(
    self: Array,
    function: Callable[..., Any],
    types: Collection[type],
    arguments: tuple[Any, ...],
    options: Mapping[str, Any],
) -> Any:
    if any(_is_foreign(kind, "__array_function__") for kind in types):
        return NotImplemented
    return _twin(function.__module__, function.__name__)(*arguments, **options)


def install() -> None:
    Array.__array_ufunc__ = _array_ufunc  # type: ignore[attr-defined]
    Array.__array_function__ = _array_function  # type: ignore[attr-defined]
    Array.__array_priority__ = 1.0  # type: ignore[attr-defined]
