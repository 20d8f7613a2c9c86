"""The minimize and least_squares of scipy.optimize, with automatic derivatives.

The unknowns stay on the device, and keep the shape of `x0`.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, _missing
from .._core import Array
from .._core import optimize as _native

__all__ = ["OptimizeResult", "least_squares", "minimize"]

_Function = Callable[..., Any]
_OPTIONS = ("ftol", "gtol", "maxiter", "maxfun", "maxls", "maxcor")
#: SciPy's ways to estimate a derivative. Each gives the automatic one.
_ESTIMATES = (None, False, "2-point", "3-point", "cs")


class OptimizeResult(dict[str, Any]):
    """What an optimiser has found. Its entries are its attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _of_unknowns(function: _Function, args: Any, kwargs: Mapping[str, Any]) -> _Function:
    others = args if isinstance(args, tuple) else (args,)
    return lambda x: _core.asarray(function(x, *others, **kwargs), device=x.device)


def _derivative(name: str, jac: Any, args: Any, kwargs: Mapping[str, Any]) -> _Function | None:
    if callable(jac):
        return _of_unknowns(jac, args, kwargs)
    if jac not in _ESTIMATES:
        raise ValueError(f"{name}: jac must be a function, or be left out, not {jac!r}")
    return None


def _halves(both: _Function) -> tuple[_Function, _Function]:
    """A function that returns its value and its gradient, as two that are called in turn."""
    gradients = []

    def value(*arguments: Any) -> Any:
        number, gradient = both(*arguments)
        gradients.append(gradient)
        return number

    return value, lambda *_: gradients.pop()


def _limits(bounds: Any, x0: Array) -> list[Array | None]:
    """The lower and the upper bounds, from SciPy's Bounds or from a pair for each unknown."""
    if bounds is None:
        return [None, None]
    if hasattr(bounds, "lb"):
        return [_core.asarray(side, device=x0.device) for side in (bounds.lb, bounds.ub)]
    pairs = [
        (-np.inf if low is None else low, np.inf if high is None else high) for low, high in bounds
    ]
    if len(pairs) not in (1, x0.size):
        raise ValueError(f"minimize: {x0.size} unknowns need as many bounds, not {len(pairs)}")
    sides = _core.asarray(pairs, device=x0.device).T
    return list(sides.reshape(2, *(x0.shape if len(pairs) > 1 else ())))


def _watcher(callback: _Function) -> Callable[[Array, float], bool]:
    """As in SciPy, the name of a callback's parameter says what it gets."""
    wants_result = "intermediate_result" in inspect.signature(callback).parameters

    def watch(x: Array, value: float) -> bool:
        try:
            if wants_result:
                callback(intermediate_result=OptimizeResult(x=x, fun=value))
            else:
                callback(x)
        except StopIteration:
            return False
        return True

    return watch


def minimize(
    fun: _Function,
    x0: ArrayLike,
    args: Any = (),
    method: str | None = None,
    jac: _Function | bool | str | None = None,
    *,
    bounds: Sequence[tuple[float | None, float | None]] | Any = None,
    tol: float | None = None,
    callback: _Function | None = None,
    options: Mapping[str, Any] | None = None,
) -> OptimizeResult:
    """Finds a local minimum of `fun(x, *args)` by L-BFGS, which is SciPy's method "L-BFGS-B".

    The gradient is automatic, unless `jac` is a function, or is True because `fun` returns both.
    The options are ftol, gtol, maxiter, maxfun, maxls and maxcor, and `tol` sets the first two.
    """
    if method is not None and method.upper() not in ("L-BFGS", "L-BFGS-B"):
        raise ValueError(f"minimize: the only method is 'L-BFGS-B', not {method!r}")
    chosen: dict[str, Any] = {} if tol is None else {"ftol": tol, "gtol": tol}
    chosen.update(options or {})
    chosen.pop("disp", None)  # it does nothing in SciPy either
    if unknown := chosen.keys() - set(_OPTIONS):
        raise TypeError(f"minimize: has no option {min(unknown)!r}, only {', '.join(_OPTIONS)}")
    if jac is True:
        fun, jac = _halves(fun)
    start = _core.atleast_1d(_core.asarray(x0))
    lower, upper = _limits(bounds, start)
    found = _native.minimize(
        _of_unknowns(fun, args, {}),
        start,
        _derivative("minimize", jac, args, {}),
        lower,
        upper,
        None if callback is None else _watcher(callback),
        **chosen,
    )
    fields = ("x", "fun", "jac", "nit", "nfev", "status", "success", "message")
    result = OptimizeResult(zip(fields, found, strict=True))
    result["njev"] = result.nfev
    return result


def least_squares(
    fun: _Function,
    x0: ArrayLike,
    jac: _Function | str | None = None,
    *,
    method: str = "lm",
    ftol: float | None = 1e-8,
    xtol: float | None = 1e-8,
    gtol: float | None = 1e-8,
    max_nfev: int | None = None,
    args: Any = (),
    kwargs: Mapping[str, Any] | None = None,
) -> OptimizeResult:
    """Minimises the sum of the squares of `fun(x, *args, **kwargs)`.

    The method is Levenberg and Marquardt's. The Jacobian is automatic, unless `jac` is a function.
    """
    if method != "lm":
        raise ValueError(f"least_squares: the only method is 'lm', not {method!r}")
    found = _native.least_squares(
        _of_unknowns(fun, args, kwargs or {}),
        _core.atleast_1d(_core.asarray(x0)),
        _derivative("least_squares", jac, args, kwargs or {}),
        ftol or 0,
        xtol or 0,
        gtol or 0,
        max_nfev,
    )
    fields = "x cost fun jac grad optimality nfev njev status success message"
    return OptimizeResult(zip(fields.split(), found, strict=True))


_missing.explain(globals(), "scipy.optimize")
