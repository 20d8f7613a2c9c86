"""The calls that are not for a device, and that NumPy answers instead.

A program that imports Claret in place of NumPy also uses it on plain numbers, as in sqrt(2.0) or
prod(shape), and on other libraries' objects. It expects a number back, or an object with its units.
"""

import functools
import importlib.util
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _core
from ._numbers import Number, applied, peeked

#: These can give a scalar. Given only numbers, such a function makes no array larger than they are.
SCALAR_FUNCTIONS = frozenset(
    """all allclose amax amin angle any argmax argmin around average bitwise_count choose clip cond
    corrcoef count_nonzero cumprod cumsum det digitize divmod dot einsum float_power frexp imag
    inner interp isclose iscomplex isneginf isposinf isreal ldexp matmul matrix_norm matrix_rank max
    mean median min modf multi_dot nan_to_num nanargmax nanargmin nanmax nanmean nanmedian nanmin
    nanpercentile nanprod nanquantile nanstd nansum nanvar norm percentile polyval prod ptp quantile
    ravel_multi_index real round searchsorted sinc slogdet spacing std sum take trace trapezoid
    unravel_index var vdot vecdot vector_norm""".split()
)
#: These describe any object, and not only an array.
QUESTIONS = frozenset(
    """array_equal array_equiv iscomplexobj isrealobj may_share_memory ndim shape shares_memory
    size""".split()
)

_NUMBERS = (int, float, complex, np.number, np.bool, Number)
_OPTIONS = (type(None), str, type, np.dtype, range)
_SCIPY_NAMES = {"jn": "jv", "lgamma": "gammaln"}


def _is_number(x: Any) -> bool:
    return isinstance(x, _NUMBERS)


def _are_numbers(arguments: Iterable[Any]) -> bool:
    """Whether all are numbers or options, or lists and tuples of them."""
    kinds = set(map(type, arguments))
    if not all(issubclass(kind, (*_NUMBERS, *_OPTIONS, list, tuple)) for kind in kinds):
        return False
    is_flat = not any(issubclass(kind, list | tuple) for kind in kinds)
    return is_flat or all(_are_numbers(x) for x in arguments if isinstance(x, list | tuple))


def _has_own_rules(x: Any) -> bool:
    """NumPy also leaves ufuncs and reductions to an object such as a Series, which skips NaNs."""
    takes_ufuncs = hasattr(type(x), "__array_ufunc__") and not isinstance(x, np.ndarray)
    return _core._has_own_rules(x) or (takes_ufuncs and type(x) is not Number)


def _has_device_array(arguments: Iterable[Any]) -> bool:
    return any(isinstance(x, _core.Array) for x in arguments)


def _is_scalar(result: Any) -> bool:
    return all(map(_is_number, result)) if isinstance(result, tuple) else _is_number(result)


def _compute(twin: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The twin's result, or NotImplemented if the call is for the device."""
    given = (*arguments, *options.values())
    if _are_numbers(given):
        try:
            result = applied(twin, arguments, options)
        except TypeError:  # a keyword of Claret's own, or else an error that Claret raises too
            return NotImplemented
        return result if _is_scalar(result) else NotImplemented
    is_foreign = not _has_device_array(given) and any(map(_has_own_rules, given))
    return twin(*arguments, **options) if is_foreign else NotImplemented


def _ask(twin: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if _has_device_array((*arguments, *options.values())):
        return NotImplemented
    return twin(*map(peeked, arguments), **options)


def _routed(function: Any, on_host: Callable[[tuple[Any, ...], dict[str, Any]], Any]) -> Any:
    @functools.wraps(function, updated=())
    def routed(*arguments: Any, **options: Any) -> Any:
        if not arguments or type(arguments[0]) is not _core.ndarray:
            result = on_host(arguments, options)
            if result is not NotImplemented:
                return result
        return function(*arguments, **options)

    return routed


_routes: dict[Any, Any] = {}


def route(namespace: dict[str, Any], module: str, more: Iterable[str] = ()) -> None:
    """Lets NumPy's twins of a module's functions take these calls. Aliases stay identical."""
    for name in SCALAR_FUNCTIONS.union(QUESTIONS, more) & namespace.keys():
        if namespace[name] not in _routes:
            twin = getattr(importlib.import_module(module), name)
            on_host = functools.partial(_ask if name in QUESTIONS else _compute, twin)
            _routes[namespace[name]] = _routed(namespace[name], on_host)
        namespace[name] = _routes[namespace[name]]


def _special_twin(name: str, on_device: Callable[..., Any]) -> Any:
    """SciPy's function of this name. Where there is none, the device computes the number."""

    def downloaded(*arguments: Any, **options: Any) -> Any:
        result = on_device(*arguments, **options)
        is_number = isinstance(result, _core.Array) and result.ndim == 0
        return result.get()[()] if is_number and not _core._is_recording() else result

    has_scipy = importlib.util.find_spec("scipy") is not None
    special = importlib.import_module("scipy.special") if has_scipy else None
    return getattr(special, _SCIPY_NAMES.get(name, name), downloaded)


def _compute_special(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if not _are_numbers(arguments):
        return NotImplemented
    return _compute(_special_twin(function.__name__, function), arguments, options)


def route_special(namespace: dict[str, Any]) -> None:
    """The same as route(), for the functions of scipy.special."""
    route(namespace, "numpy")
    for name in set(namespace["__all__"]) - SCALAR_FUNCTIONS:
        function = namespace[name]
        if function not in _routes:
            _routes[function] = _routed(function, functools.partial(_compute_special, function))
        namespace[name] = _routes[function]


def _call_ufunc(self: Any, *operands: Any, dtype: Any, casting: str) -> Any:
    """The extension calls this if no operand is on a device."""
    if not all(map(_is_number, operands)) and not any(map(_has_own_rules, operands)):
        return NotImplemented

    def on_device(*given: Any, **options: Any) -> Any:
        return self(*given[:-1], _core.asanyarray(given[-1]), **options)

    twin = getattr(np, self.__name__, None) or _special_twin(self.__name__, on_device)
    return twin(*operands) if dtype is None else twin(*operands, dtype=dtype, casting=casting)


def _reduce_ufunc(arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    twin = getattr(np, arguments[0].__name__, None)
    return NotImplemented if twin is None else _compute(twin.reduce, arguments[1:], options)


def install() -> None:
    _core.ufunc._on_host = _call_ufunc  # type: ignore[attr-defined]
    _core.ufunc.reduce = _routed(_core.ufunc.reduce, _reduce_ufunc)  # type: ignore[method-assign]
