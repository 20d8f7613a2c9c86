"""Makes NumPy's functions run on the device when they are handed Claret arrays."""

import sys
import types
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from . import _host_work
from ._core import Array, _has_own_rules, _Variable

_SCIPY_TWINS = {"cbrt", "erf", "erfc", "exp10", "exp2", "expm1", "gamma", "log1p", "round", "yn"}


def _twin(module: str, name: str) -> Any:
    """Claret's function of the same name, in the submodule of the same name."""
    package, *path = module.split(".")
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
    return hasattr(kind, protocol) and not issubclass(kind, (Array, np.ndarray, _Variable))


def _ask_subclasses(protocol: str, operands: Iterable[Any], *arguments: Any, **options: Any) -> Any:
    """The answer of the first ndarray subclass that overrides the protocol and takes the call."""
    for operand in operands:
        method = getattr(type(operand), protocol) if isinstance(operand, np.ndarray) else None
        if method is not None and method is not getattr(np.ndarray, protocol):
            answer = method(operand, *arguments, **options)
            if answer is not NotImplemented:
                return answer
    return NotImplemented


def _has_twin(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> bool:
    """Whether Claret's function of the same name is the same function."""
    name = ufunc.__name__
    if any(
        getattr(module, name, None) is ufunc for module in (np, sys.modules["numpy._core.umath"])
    ):
        return True
    # SciPy's differ from Claret's in the dtypes that they give for anything but floats.
    is_scipys = getattr(sys.modules.get("scipy.special._ufuncs"), name, None) is ufunc
    dtypes = [x.dtype for x in inputs if isinstance(x, Array)]
    return is_scipys and name in _SCIPY_TWINS and all(d in (np.float32, np.float64) for d in dtypes)


def _on_host(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Runs a ufunc on downloads, and uploads whatever it writes to an Array."""
    downloads: dict[int, Any] = {}

    def download(x: Any) -> Any:
        if isinstance(x, tuple):
            return tuple(map(download, x))
        return downloads.setdefault(id(x), x.get()) if isinstance(x, Array) else x

    operands, keywords = download(inputs), {k: download(v) for k, v in options.items()}
    with _host_work.profiled(ufunc.__name__):
        result = getattr(ufunc, method)(*operands, **keywords)
    written = {}
    for target in inputs[:1] if method == "at" else options.get("out", ()):
        if isinstance(target, Array):
            target.set(downloads[id(target)])
            written[id(downloads[id(target)])] = target
    if isinstance(result, tuple):
        return tuple(written.get(id(part), part) for part in result)
    return written.get(id(result), result)


def _array_ufunc(self: Array, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    operands = (*inputs, *options.get("out", ()))
    if any(_is_foreign(type(x), "__array_ufunc__") for x in operands):
        return NotImplemented
    answer = _ask_subclasses("__array_ufunc__", operands, ufunc, method, *inputs, **options)
    if answer is not NotImplemented:
        return answer
    if not _has_twin(ufunc, inputs) or any(map(_has_own_rules, operands)):
        return _on_host(ufunc, method, inputs, options)
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    return _twin("numpy", name)(*inputs, **options)


def _is_numeric(x: Any) -> bool:
    return isinstance(x, Array) or np.asarray(x).dtype.kind not in "OSU"


def _array_function(
    self: Array,
    function: Callable[..., Any],
    kinds: Collection[type],
    arguments: tuple[Any, ...],
    options: Mapping[str, Any],
) -> Any:
    if any(_is_foreign(kind, "__array_function__") for kind in kinds):
        return NotImplemented
    if any(kind is not np.ndarray and issubclass(kind, np.ndarray) for kind in kinds):
        given = (*arguments, *options.values())
        operands = [x for y in given for x in (y if isinstance(y, list | tuple) else [y])]
        answer = _ask_subclasses(
            "__array_function__", operands, function, kinds, arguments, options
        )
        if answer is not NotImplemented:
            return answer
    if function is np.broadcast_arrays and not all(map(_is_numeric, arguments)):
        # Matplotlib broadcasts its styles with its data. Each stays where it is.
        shape = np.broadcast_shapes(*map(np.shape, arguments))
        return tuple(np.broadcast_to(x, shape) for x in arguments)
    return _twin(function.__module__, function.__name__)(*arguments, **options)


def install() -> None:
    Array.__array_ufunc__ = _array_ufunc  # type: ignore[attr-defined]
    Array.__array_function__ = _array_function  # type: ignore[attr-defined]
    Array.__class_getitem__ = classmethod(types.GenericAlias)  # type: ignore[attr-defined]
    Array.__array_priority__ = 1.0  # type: ignore[attr-defined]
