"""Functions of scipy.special, for real numbers. They fuse with the code around them."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from .. import _core, _host, _missing, _publish
from .._core import Array, round
from .._core import special as _native
from .._core.special import (
    beta,
    betainc,
    betaincc,
    betaln,
    digamma,
    erfcinv,
    erfcx,
    erfinv,
    expit,
    gammainc,
    gammaincc,
    gammaln,
    i0e,
    i1,
    i1e,
    j0,
    j1,
    k0,
    k0e,
    k1,
    k1e,
    log_softmax,
    logit,
    ndtr,
    ndtri,
    softmax,
    xlogy,
    y0,
    y1,
)

__all__ = [
    "beta",
    "betainc",
    "betaincc",
    "betaln",
    "cbrt",
    "digamma",
    "erf",
    "erfc",
    "erfcinv",
    "erfcx",
    "erfinv",
    "exp2",
    "exp10",
    "expit",
    "expm1",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammaln",
    "i0",
    "i0e",
    "i1",
    "i1e",
    "j0",
    "j1",
    "jn",
    "k0",
    "k0e",
    "k1",
    "k1e",
    "log1p",
    "log_softmax",
    "logit",
    "logsumexp",
    "ndtr",
    "ndtri",
    "psi",
    "round",
    "sinc",
    "softmax",
    "xlogy",
    "y0",
    "y1",
    "yn",
]

psi = digamma

_publish.publish(globals())
for _name in dir(_native):
    if _name in __all__ and _name in globals():
        globals()[_name].__module__ = __name__


def _floats(x: ArrayLike) -> Array:
    """Integers become the default float, where NumPy would take the least float that holds them."""
    items = _core.asanyarray(x)
    return items if items.dtype.kind in "fc" else items.astype(items.device.default_float)


def _on_floats(name: str, native: Any, difference: str = "") -> Callable[..., Array]:
    def function(x: ArrayLike, out: Array | None = None) -> Array:
        result: Array = native(_floats(x))
        return result if out is None else _core.positive(result, out=out)

    function.__name__ = function.__qualname__ = name
    description = native.__doc__.partition("\n\n")[2]  # without the native signature
    function.__doc__ = f"{description} {difference}".strip()
    return function


_REAL_ONLY = "Unlike SciPy, it takes real numbers only."

cbrt = _on_floats("cbrt", _core.cbrt)
erf = _on_floats("erf", _core.erf, _REAL_ONLY)
erfc = _on_floats("erfc", _core.erfc, _REAL_ONLY)
exp2 = _on_floats("exp2", _core.exp2)
exp10 = _on_floats("exp10", _core.exp10)
expm1 = _on_floats("expm1", _core.expm1)
gamma = _on_floats("gamma", _core.gamma, _REAL_ONLY)
i0 = _on_floats("i0", _core.i0)
log1p = _on_floats("log1p", _core.log1p)
sinc = _on_floats("sinc", _core.sinc)


def jn(n: ArrayLike, x: ArrayLike) -> Array:
    """Returns Bessel's function of the first kind.

    Unlike SciPy, it refuses an order that is not whole.
    """
    result: Array = _core.jn(n, _floats(x))
    return result


def yn(n: ArrayLike, x: ArrayLike) -> Array:
    """Returns Bessel's function of the second kind.

    Unlike SciPy, it refuses an order that is not whole.
    """
    result: Array = _core.yn(n, _floats(x))
    return result


def logsumexp(
    a: ArrayLike,
    axis: int | tuple[int, ...] | None = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Array | tuple[Array, Array]:
    """Returns log(sum(b * exp(a))) without overflow.

    `return_sign` gives a negative sum's sign apart.
    """
    if b is None and not return_sign:
        return _native.logsumexp(a, axis, keepdims)
    log, sign = _native.weighted_logsumexp(a, True if b is None else b, axis, keepdims)
    return (log, sign) if return_sign else _core.where(sign < 0, float("nan"), log)


_host.route_special(globals())

_missing.explain(globals(), "scipy.special")
