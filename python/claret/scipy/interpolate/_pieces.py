"""Piecewise polynomials, and the cubic splines among them."""

from typing import Any, Self

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from ... import _core
from ..._core import Array
from ..._core import interpolate as native
from ._grids import on_one_queue

Extrapolation = bool | str | None
_ENDS = {"not-a-knot": (0, 0), "clamped": (1, 0), "natural": (2, 0)}


class PPoly:
    """A polynomial on each interval between the rising places `x`.

    On the one from x[i], it is the sum of c[k, i] * (t - x[i]) ** (degree - k). Beyond the ends it
    goes on, or is NaN if `extrapolate` is false, or repeats if that is "periodic".
    Unlike SciPy, it takes no falling places, and lacks `roots`, `solve` and `extend`.
    """

    def __init__(
        self, c: ArrayLike, x: ArrayLike, extrapolate: Extrapolation = None, axis: int = 0
    ) -> None:
        terms, places = on_one_queue(c, x)
        self.axis = normalize_axis_index(axis, terms.ndim - 1)
        self.c = _core.moveaxis(terms, (self.axis, self.axis + 1), (0, 1))
        self.x = places.astype(places.device.default_float)
        self.extrapolate = True if extrapolate is None else extrapolate
        self._pieces().derivative(0)  # checks the shapes
        if not _core.all(_core.diff(self.x) >= 0):
            raise ValueError("PPoly: the places must rise")

    def _adopt(self, pieces: native.Pieces, extrapolate: bool | str, axis: int) -> Self:
        self.c, self.x, self.extrapolate, self.axis = pieces.c, pieces.x, extrapolate, axis
        return self

    def _pieces(self, extrapolate: Extrapolation = None) -> native.Pieces:
        mode = self.extrapolate if extrapolate is None else extrapolate
        name = mode if isinstance(mode, str) else "polynomial" if mode else "none"
        return native.pieces(self.c, self.x, name, self.axis)

    def __call__(self, x: ArrayLike, nu: int = 0, extrapolate: Extrapolation = None) -> Array:
        """Evaluates it, or its derivative of order `nu`, at these places."""
        return self._pieces(extrapolate).at(on_one_queue(x, self.x)[0], nu)

    def derivative(self, nu: int = 1) -> Self:
        """Returns its derivative of this order, or for a negative order an antiderivative."""
        pieces = self._pieces().derivative(nu) if nu >= 0 else self._pieces().antiderivative(-nu)
        extrapolate = False if nu < 0 and self.extrapolate == "periodic" else self.extrapolate
        return object.__new__(type(self))._adopt(pieces, extrapolate, self.axis)

    def antiderivative(self, nu: int = 1) -> Self:
        """Returns the antiderivative of this order that is 0 at the first place."""
        return self.derivative(-nu)

    def integrate(self, a: ArrayLike, b: ArrayLike, extrapolate: Extrapolation = None) -> Array:
        """Returns its integral from a to b."""
        return self._pieces(extrapolate).integrate(*on_one_queue(a, b, self.x)[:2])


class CubicHermiteSpline(PPoly):
    """The piecewise cubic that has these values and slopes."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        dydx: ArrayLike,
        axis: int = 0,
        extrapolate: Extrapolation = None,
    ) -> None:
        pieces = native.cubic_hermite_spline(x, y, dydx, axis)
        self._adopt(
            pieces, True if extrapolate is None else extrapolate, axis % (pieces.c.ndim - 1)
        )


def _end(condition: Any) -> tuple[int, Any]:
    if isinstance(condition, str) and condition in _ENDS:
        return _ENDS[condition]
    if isinstance(condition, str) or len(condition) != 2 or condition[0] not in (1, 2):
        raise ValueError(
            f"CubicSpline: an end must be {', '.join(_ENDS)}, or a derivative's order and value, "
            f"not {condition!r}"
        )
    return condition[0], condition[1]


class CubicSpline(CubicHermiteSpline):
    """The cubic spline through samples at rising places.

    `bc_type` is "periodic", or the condition of both ends, or a pair of conditions. One is
    "not-a-knot", "clamped", "natural", or the order and the value of a derivative.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        axis: int = 0,
        bc_type: Any = "not-a-knot",
        extrapolate: Extrapolation = None,
    ) -> None:
        is_named = isinstance(bc_type, str)
        periodic = is_named and bc_type == "periodic"
        start, end = ("clamped" if periodic else bc_type,) * 2 if is_named else bc_type
        pieces = native.cubic_spline(x, y, axis, *_end(start), *_end(end), periodic)
        default = "periodic" if periodic else True
        self._adopt(
            pieces, default if extrapolate is None else extrapolate, axis % (pieces.c.ndim - 1)
        )
