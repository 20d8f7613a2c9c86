"""NumPy's polyfit, whose results depend on its flags, and its class of polynomials."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Array, linalg

__all__ = ["poly1d", "polyfit"]


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | str = False,
) -> Any:
    """Returns the coefficients of the polynomial that fits the points best, highest power first.

    `full` adds the residuals, the rank, the singular values and rcond. Otherwise `cov` adds the
    covariance of the coefficients, which is scaled by the residuals unless it is "unscaled".
    """
    wanted = "none" if full or not cov else cov if isinstance(cov, str) else "scaled"
    fit = linalg.fit_polynomial(x, y, int(deg), rcond, w, wanted)
    coefficients, _, rank, _, _, covariance = fit
    if full:
        return fit[:-1]
    if rank <= deg:
        warnings.warn("polyfit: the fit is poorly conditioned", np.exceptions.RankWarning, 2)
    return (coefficients, covariance) if cov else coefficients


class poly1d:
    """A polynomial from its coefficients, highest power first, or with `r` from its roots.

    It waits for the device, in order to drop the leading zeros.
    """

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        given = _core.atleast_1d(_core.poly(c_or_r) if r else _coefficients(c_or_r))
        if given.ndim > 1:
            raise ValueError(f"poly1d: needs one axis of coefficients, not shape {given.shape}")
        trimmed = _core.trim_zeros(given, "f")
        self.coeffs: Array = trimmed if trimmed.size else _core.zeros_like(given, shape=1)
        self.variable = variable or "x"

    c = coef = coefficients = property(lambda self: self.coeffs, doc="The coefficients.")
    o = order = property(lambda self: self.coeffs.size - 1, doc="The degree of the polynomial.")
    r = roots = property(lambda self: _core.roots(self.coeffs), doc="The roots of the polynomial.")

    def __call__(self, val: Any) -> Any:
        """Evaluates the polynomial at some points, or composes it with another."""
        if not isinstance(val, poly1d):
            return _core.polyval(self.coeffs, val)
        result = poly1d(self.coeffs[:1])
        for coefficient in self.coeffs[1:]:
            result = result * val + coefficient
        return result

    def deriv(self, m: int = 1) -> "poly1d":
        """Returns the derivative of order m."""
        return poly1d(_core.polyder(self.coeffs, m))

    def integ(self, m: int = 1, k: ArrayLike = 0) -> "poly1d":
        """Returns the integral of order m, with the constants k."""
        return poly1d(_core.polyint(self.coeffs, m, k))

    def __getitem__(self, power: int) -> Any:
        """Returns the coefficient of this power."""
        return self.coeffs[-1 - power] if 0 <= power <= len(self) else self.coeffs.dtype.type(0)

    def __len__(self) -> int:
        return self.coeffs.size - 1

    def __iter__(self) -> Iterator[Array]:
        return iter(self.coeffs)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.coeffs.__array__(dtype, copy)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, poly1d) and _core.array_equal(self.coeffs, other.coeffs)

    def __neg__(self) -> "poly1d":
        return poly1d(-self.coeffs)

    def __add__(self, other: Any) -> "poly1d":
        return poly1d(_core.polyadd(self.coeffs, _coefficients(other)))

    def __sub__(self, other: Any) -> "poly1d":
        return poly1d(_core.polysub(self.coeffs, _coefficients(other)))

    def __rsub__(self, other: Any) -> "poly1d":
        return poly1d(-self + other)

    def __mul__(self, other: Any) -> "poly1d":
        return poly1d(_core.polymul(self.coeffs, _coefficients(other)))

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if not isinstance(other, poly1d) and np.ndim(other) == 0:
            return poly1d(self.coeffs / other)
        return tuple(map(poly1d, _core.polydiv(self.coeffs, _coefficients(other))))

    def __pow__(self, exponent: int) -> "poly1d":
        if exponent < 0:
            raise ValueError("poly1d: a power must not be negative")
        result = poly1d(_core.ones_like(self.coeffs, shape=1))
        for _ in range(exponent):
            result *= self
        return result

    def __repr__(self) -> str:
        return repr(np.poly1d(self.coeffs.get()))

    def __str__(self) -> str:
        return str(np.poly1d(self.coeffs.get(), variable=self.variable))


def _coefficients(p: Any) -> Any:
    return p.coeffs if isinstance(p, poly1d) else p
