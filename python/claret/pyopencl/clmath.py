"""The functions of pyopencl.clmath. Each takes an optional queue last."""

from collections.abc import Callable
from typing import Any

import claret

from ._array import Array, Queue
from ._functions import apply

__all__ = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "cos", "cosh",
    "exp", "exp2", "expm1", "fabs", "floor", "fmod", "log", "log1p", "log2", "log10", "rint",
    "round", "sin", "sinh", "sqrt", "tan", "tanh", "trunc",
]  # fmt: skip


def _unary(function: Callable[..., claret.Array]) -> Callable[..., Array]:
    def call(array: Any, queue: Queue = None) -> Array:
        return apply(function, array, queue=queue)

    return call


def _round_half_away(x: claret.Array) -> claret.Array:
    whole = claret.trunc(x)
    return claret.where(
        claret.abs(claret.subtract(x, whole)) == 0.5, whole + claret.sign(x), claret.round(x)
    )


acos = _unary(claret.acos)
acosh = _unary(claret.acosh)
asin = _unary(claret.asin)
asinh = _unary(claret.asinh)
atan = _unary(claret.atan)
atanh = _unary(claret.atanh)
cbrt = _unary(claret.cbrt)
ceil = _unary(claret.ceil)
cos = _unary(claret.cos)
cosh = _unary(claret.cosh)
exp = _unary(claret.exp)
exp2 = _unary(claret.exp2)
expm1 = _unary(claret.expm1)
fabs = _unary(claret.abs)
floor = _unary(claret.floor)
log = _unary(claret.log)
log1p = _unary(claret.log1p)
log2 = _unary(claret.log2)
log10 = _unary(claret.log10)
rint = _unary(claret.rint)
round = _unary(_round_half_away)
sin = _unary(claret.sin)
sinh = _unary(claret.sinh)
sqrt = _unary(claret.sqrt)
tan = _unary(claret.tan)
tanh = _unary(claret.tanh)
trunc = _unary(claret.trunc)


def atan2(y: Any, x: Any, queue: Queue = None) -> Array:
    return apply(claret.atan2, y, x, queue=queue)


def fmod(arg: Any, mod: Any, queue: Queue = None) -> Array:
    return apply(claret.fmod, arg, mod, queue=queue)
