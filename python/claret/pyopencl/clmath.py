"""The functions of pyopencl.clmath. Each takes an optional queue last."""

from collections.abc import Callable
from typing import Any

import claret

from ._array import Array, Queue
from ._functions import apply, named, ours, summary_of

__all__ = [
    "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atan2", "atan2pi", "atanh",
    "atanpi", "bessel_jn", "bessel_yn", "cbrt", "ceil", "cos", "cosh", "cospi", "erf", "erfc",
    "exp", "exp2", "exp10", "expm1", "fabs", "floor", "fmod", "frexp", "hankel_01", "ilogb",
    "ldexp", "lgamma", "log", "log1p", "log2", "log10", "logb", "modf", "nan", "rint", "round",
    "sin", "sinh", "sinpi", "sqrt", "tan", "tanh", "tanpi", "tgamma", "trunc",
]  # fmt: skip


def _unary(function: Callable[..., claret.Array], result: str = "") -> Callable[..., Array]:
    """Wraps a ufunc, or another function together with a phrase that says what it returns."""

    def call(array: Any, queue: Queue = None) -> Array:
        return apply(function, array, queue=queue)

    call.__doc__ = f"For each item, it returns {result}." if result else summary_of(function)
    return call


def _round_half_away(x: claret.Array) -> claret.Array:
    whole = claret.trunc(x)
    return claret.where(
        claret.abs(claret.subtract(x, whole)) == 0.5, whole + claret.sign(x), claret.round(x)
    )


acos = _unary(claret.acos)
acosh = _unary(claret.acosh)
acospi = _unary(lambda x: claret.acos(x) / claret.pi, "acos(x) / pi")
asin = _unary(claret.asin)
asinh = _unary(claret.asinh)
asinpi = _unary(lambda x: claret.asin(x) / claret.pi, "asin(x) / pi")
atan = _unary(claret.atan)
atanh = _unary(claret.atanh)
atanpi = _unary(lambda x: claret.atan(x) / claret.pi, "atan(x) / pi")
cbrt = _unary(claret.cbrt)
ceil = _unary(claret.ceil)
cos = _unary(claret.cos)
cosh = _unary(claret.cosh)
cospi = _unary(claret.cospi)
erf = _unary(claret.erf)
erfc = _unary(claret.erfc)
exp = _unary(claret.exp)
exp2 = _unary(claret.exp2)
exp10 = _unary(claret.exp10)
expm1 = _unary(claret.expm1)
fabs = _unary(claret.abs)
floor = _unary(claret.floor)
ilogb = _unary(lambda x: claret.logb(x).astype(claret.int32).astype(x.dtype), "the binary exponent")
lgamma = _unary(claret.lgamma)
log = _unary(claret.log)
log1p = _unary(claret.log1p)
log2 = _unary(claret.log2)
log10 = _unary(claret.log10)
logb = _unary(claret.logb)
nan = _unary(lambda x: claret.full_like(x, claret.nan, claret.result_type(x, 1.0)), "NaN")
rint = _unary(claret.rint)
round = _unary(_round_half_away, "the nearest integer, with ties away from zero")
sin = _unary(claret.sin)
sinh = _unary(claret.sinh)
sinpi = _unary(claret.sinpi)
sqrt = _unary(claret.sqrt)
tan = _unary(claret.tan)
tanh = _unary(claret.tanh)
tanpi = _unary(lambda x: claret.sinpi(x) / claret.cospi(x), "tan(pi * x)")
tgamma = _unary(claret.gamma)
trunc = _unary(claret.trunc)


def atan2(y: Any, x: Any, queue: Queue = None) -> Array:
    """Returns the angle of each point (x, y), in radians."""
    return apply(claret.atan2, y, x, queue=queue)


def fmod(arg: Any, mod: Any, queue: Queue = None) -> Array:
    """Returns the remainder of arg / mod, which has the sign of `arg`."""
    return apply(claret.fmod, arg, mod, queue=queue)


def atan2pi(y: Any, x: Any, queue: Queue = None) -> Array:
    """Returns atan2(y, x) / pi."""
    return apply(lambda a, b: claret.atan2(a, b) / claret.pi, y, x, queue=queue)


def frexp(arg: Any, queue: Queue = None) -> tuple[Array, Array]:
    """Returns the significands and the int32 exponents."""
    return (
        apply(lambda x: claret.frexp(x)[0], arg, queue=queue),
        apply(lambda x: claret.frexp(x)[1], arg, queue=queue),
    )


def ldexp(significand: Any, exponent: Any, queue: Queue = None) -> Array:
    """Returns significand * 2 ** exponent, with the exponents cast to int32."""
    return apply(
        lambda x, n: claret.ldexp(x, n.astype(claret.int32)), significand, exponent, queue=queue
    )


def modf(arg: Any, queue: Queue = None) -> tuple[Array, Array]:
    """Returns the fractional and the whole parts."""
    return apply(lambda x: claret.modf(x)[0], arg, queue=queue), trunc(arg, queue)


def bessel_jn(n: int, x: Any, queue: Queue = None) -> Array:
    """Returns Bessel's function of the first kind and order n, of real numbers."""
    return apply(claret.jn, int(n), x, queue=queue)


def bessel_yn(n: int, x: Any, queue: Queue = None) -> Array:
    """Returns Bessel's function of the second kind and order n, of real numbers."""
    return apply(claret.yn, int(n), x, queue=queue)


def hankel_01(x: Any, queue: Queue = None) -> tuple[Array, Array]:
    """Returns Hankel's functions of the first kind and orders 0 and 1, of real numbers."""
    first, second = (bessel_jn(n, x, queue) + bessel_yn(n, x, queue) * 1j for n in (0, 1))
    return ours(first), ours(second)


named(globals())
