"""Interpolation on a grid, and along one axis."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ... import _core
from ..._core import Array
from ..._core import interpolate as native

_DEGREES = {"nearest": 0, "linear": 1, "slinear": 1, "cubic": 3, "quintic": 5}
_KINDS = ("previous", "linear", "quadratic", "cubic", "quartic", "quintic")


def on_one_queue(*given: ArrayLike) -> list[Array]:
    queue = next((own.device for own in given if isinstance(own, Array)), None)
    return [own if isinstance(own, Array) else _core.asanyarray(own, device=queue) for own in given]


class RegularGridInterpolator:
    """Interpolates the values on a grid, which has a list of points for each axis.

    The method is "nearest", "linear", "slinear", "cubic" or "quintic". A point outside the grid is
    an error, or gets `fill_value`, or if that is None is extrapolated.
    Unlike SciPy, it lacks the method "pchip", and solves for a spline exactly.
    """

    def __init__(
        self,
        points: Sequence[ArrayLike],
        values: ArrayLike,
        method: str = "linear",
        bounds_error: bool = True,
        fill_value: ArrayLike | None = math.nan,
    ) -> None:
        *grid, samples = on_one_queue(*points, values)
        self.grid = tuple(grid)
        self.method = method
        self.bounds_error = bounds_error
        self.fill_value = fill_value
        self.values = samples

    @property
    def values(self) -> Array:
        """The values at the grid's points."""
        return self._values

    @values.setter
    def values(self, values: ArrayLike) -> None:
        samples = on_one_queue(values, *self.grid)[0]
        self._prepared = self.method, self._prepare(samples, self.method)
        self._values = samples

    def _prepare(self, values: Array, method: str) -> native.Grid:
        if method not in _DEGREES:
            raise ValueError(f"the method must be one of {', '.join(_DEGREES)}, not {method!r}")
        return native.grid(self.grid, values, _DEGREES[method])

    def __call__(
        self, xi: Any, method: str | None = None, *, nu: Sequence[int] | None = None
    ) -> Array:
        """Interpolates at the points along the last axis of an array, or at a tuple of coordinates.

        `nu` is the order of a derivative to take along each axis.
        """
        own, grid = self._prepared
        if (method or self.method) != own:
            grid = self._prepare(self.values, method or self.method)
        if not isinstance(xi, tuple) or len(xi) != len(self.grid):
            points = on_one_queue(
                xi[0] if isinstance(xi, tuple) and len(xi) == 1 else xi, self.values
            )[0]
            xi = _core.unstack(
                points.reshape(-1, len(self.grid)) if points.ndim < 2 else points, axis=-1
            )
        coordinates = on_one_queue(*xi, self.values)[:-1]
        return native.on_grid(
            grid, coordinates, self.bounds_error, self.fill_value, () if nu is None else nu
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.grid, self.values, self.method, self.bounds_error, self.fill_value)


def interpn(
    points: Sequence[ArrayLike],
    values: ArrayLike,
    xi: Any,
    method: str = "linear",
    bounds_error: bool = True,
    fill_value: ArrayLike | None = math.nan,
) -> Array:
    """Makes a RegularGridInterpolator, and calls it once."""
    return RegularGridInterpolator(points, values, method, bounds_error, fill_value)(xi)


class interp1d:
    """Interpolates along one axis, between samples in any order.

    The kind is "linear", "nearest", "nearest-up", "previous", "next", or a spline by its name or
    its degree. A place outside the samples is an error, unless `bounds_error` is false. It then
    gets `fill_value`, which may be a pair for the two sides, or "extrapolate".
    Unlike SciPy, it takes no degree above 5.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        kind: str | int = "linear",
        axis: int = -1,
        copy: bool = True,
        bounds_error: bool | None = None,
        fill_value: Any = math.nan,
        assume_sorted: bool = False,
    ) -> None:
        extrapolates = isinstance(fill_value, str) and fill_value == "extrapolate"
        if extrapolates and bounds_error:
            raise ValueError("interp1d: cannot both extrapolate and raise an error")
        places, values = on_one_queue(x, y)
        self._samples = places.copy(), values.copy()
        self.axis = axis
        self.bounds_error = not extrapolates if bounds_error is None else bounds_error
        self.fill_value = math.nan if fill_value is None else fill_value
        names: dict[Any, str] = dict(enumerate(_KINDS))
        names |= {"zero": "previous", "slinear": "linear"}
        self._kind = kind
        self._line = native.line(*self._samples, names.get(kind, str(kind)), axis)

    @property
    def x(self) -> Array:
        """The places of the samples, in rising order. They are read-only."""
        return self._sorted(self._samples[0], 0)

    @property
    def y(self) -> Array:
        """The samples in that order. They are read-only."""
        return self._sorted(self._samples[1], self.axis)

    def _sorted(self, items: Array, axis: int) -> Array:
        order = _core.argsort(self._samples[0])
        return _core.broadcast_to(_core.take(items, order, axis), items.shape)

    def __call__(self, x: ArrayLike) -> Array:
        """Interpolates at these places, whose axes take the place of the samples' axis."""
        fill = None if isinstance(self.fill_value, str) else self.fill_value
        below, above = fill if isinstance(fill, tuple) and len(fill) == 2 else (fill, fill)
        given = self._samples[0]
        places = on_one_queue(x, given)[0]
        if fill is None and self._kind in ("zero", 0):  # unlike "previous", it reaches back
            places = _core.maximum(places, given.min())
        return native.on_line(
            self._line,
            places,
            self.bounds_error,
            *(None if own is None else on_one_queue(own, given)[0] for own in (below, above)),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (
            *self._samples,
            self._kind,
            self.axis,
            True,
            self.bounds_error,
            self.fill_value,
        )
