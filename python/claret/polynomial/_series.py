"""What the modules of the six bases share."""

import operator
import warnings
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, _host_work, _missing
from .._core import Array
from .._core import series as native


class Basis:
    """Each method is the function whose name is the basis's prefix and then the method's."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def val(self, x: ArrayLike, c: ArrayLike, tensor: bool = True) -> Array:
        """Evaluates the series whose coefficients run along the first axis of c."""
        return native.val(self._prefix, x, c, tensor)

    def val2d(self, x: ArrayLike, y: ArrayLike, c: ArrayLike) -> Array:
        """Evaluates a series in two variables at the points (x, y)."""
        return self._at_points(c, x, y)

    def val3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, c: ArrayLike) -> Array:
        """Evaluates a series in three variables at the points (x, y, z)."""
        return self._at_points(c, x, y, z)

    def grid2d(self, x: ArrayLike, y: ArrayLike, c: ArrayLike) -> Array:
        """Evaluates a series in two variables at each x with each y."""
        return self.val(y, self.val(x, c))

    def grid3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, c: ArrayLike) -> Array:
        """Evaluates a series in three variables at each x with each y and each z."""
        return self.val(z, self.grid2d(x, y, c))

    def vander(self, x: ArrayLike, deg: int) -> Array:
        """Returns the value of each polynomial up to this degree, along a new last axis."""
        return native.vander(self._prefix, x, deg)

    def vander2d(self, x: ArrayLike, y: ArrayLike, deg: Sequence[int]) -> Array:
        """Returns the products of the polynomials of x and of y, along a new last axis."""
        return self._products(deg, x, y)

    def vander3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, deg: Sequence[int]) -> Array:
        """Returns the products of the polynomials of x, y and z, along a new last axis."""
        return self._products(deg, x, y, z)

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        deg: int | Sequence[int],
        rcond: float | None = None,
        full: bool = False,
        w: ArrayLike | None = None,
    ) -> Any:
        """Returns the coefficients of the series that fits the points best.

        `full` adds a list of the residuals, the rank, the singular values and rcond.
        """
        degrees = sorted(map(operator.index, deg)) if np.iterable(deg) else range(int(deg) + 1)
        coefficients, *facts = native.fit(self._prefix, x, y, degrees, rcond, w)
        if not full and facts[1] != len(degrees):
            warnings.warn("fit: the fit is poorly conditioned", np.exceptions.RankWarning, 2)
        return (coefficients, facts) if full else coefficients

    def _at_points(self, c: ArrayLike, first: ArrayLike, *others: ArrayLike) -> Array:
        values = self.val(first, c)
        for coordinate in others:
            if _core.shape(coordinate) != _core.shape(first):
                raise ValueError(f"{self._prefix}val: the coordinates differ in shape")
            values = self.val(coordinate, values, tensor=False)
        return values

    def _products(self, degrees: Sequence[int], *coordinates: ArrayLike) -> Array:
        first, *others = (self.vander(*pair) for pair in zip(coordinates, degrees, strict=True))
        for factor in others:
            pairs = first[..., :, None] * factor[..., None, :]
            first = pairs.reshape(*pairs.shape[:-2], pairs.shape[-2] * pairs.shape[-1])
        return first


class Series:
    """Moves the work on many points to the device, for a subclass of one of NumPy's series."""

    _basis: ClassVar[Basis]
    coef: Any
    mapparms: Callable[..., Any]
    window: Any

    def __call__(self, arg: Any) -> Any:
        """Evaluates the series. An argument on the host is left to NumPy."""
        if not isinstance(arg, Array):
            return super().__call__(arg)  # type: ignore[misc]
        offset, scale = self.mapparms()
        return self._basis.val(offset + scale * arg, self.coef.tolist())

    @classmethod
    def _fitted(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        deg: int | Sequence[int],
        domain: Any = None,
        rcond: float | None = None,
        full: bool = False,
        w: ArrayLike | None = None,
        window: Any = None,
        symbol: str = "x",
    ) -> Self | tuple[Self, list[Any]]:
        """Returns the series that fits the points best, on a domain that by default spans them."""
        points = _core.asanyarray(x, device=y.device if isinstance(y, Array) else None)
        if domain is None:
            low, high = points.min().item(), points.max().item()
            domain = (low, high) if low != high else (low - 1, high + 1)
        make: Any = cls
        frame = {"domain": domain if len(domain) else None, "window": window, "symbol": symbol}
        offset, scale = make([0], **frame).mapparms()
        found = cls._basis.fit(offset + scale * points, y, deg, rcond, full, w)
        series: Self = make((found[0] if full else found).get(), **frame)
        return (series, found[1]) if full else series

    fit: Any = _fitted  # NumPy's annotations have an overload for each `full`


def fill(namespace: dict[str, Any], prefix: str, series: type[Series]) -> None:
    """Gives a basis's module its functions."""
    series._basis = basis = Basis(prefix)
    namespace |= {prefix + name: getattr(basis, name) for name in vars(Basis) if name[0] != "_"}
    original = namespace["__name__"].replace("claret", "numpy")
    _host_work.mirror(namespace, original, uploads=True)
    _missing.explain(namespace, original)
