"""Functions of scipy.special, for real numbers. They fuse with the code around them."""

from numpy.typing import ArrayLike

from .. import _core, _publish
from .._core import (
    Array,
    cbrt,
    erf,
    erfc,
    exp2,
    exp10,
    expm1,
    gamma,
    i0,
    jn,
    log1p,
    round,
    sinc,
    yn,
)
from .._core import lgamma as gammaln
from .._core import special as _native
from .._core.special import (
    digamma,
    erfcinv,
    erfinv,
    expit,
    log_softmax,
    logit,
    ndtr,
    ndtri,
    softmax,
    xlogy,
)

__all__ = [
    "cbrt",
    "digamma",
    "erf",
    "erfc",
    "erfcinv",
    "erfinv",
    "exp2",
    "exp10",
    "expit",
    "expm1",
    "gamma",
    "gammaln",
    "i0",
    "jn",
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
    "yn",
]

psi = digamma

_publish.publish(globals())
for _name in dir(_native):
    if _name in __all__ and _name in globals():
        globals()[_name].__module__ = __name__


def logsumexp(
    a: ArrayLike,
    axis: int | tuple[int, ...] | None = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Array | tuple[Array, Array]:
    """log(sum(b * exp(a))) without overflow. `return_sign` gives a negative sum's sign apart."""
    if b is None and not return_sign:
        return _native.logsumexp(a, axis, keepdims)
    log, sign = _native.weighted_logsumexp(a, True if b is None else b, axis, keepdims)
    return (log, sign) if return_sign else _core.where(sign < 0, float("nan"), log)
