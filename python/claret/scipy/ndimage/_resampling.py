"""The values of an image between its items, by splines of order 0, 1 or 3."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..._core import Array
from ..._core import ndimage as native
from ._arguments import Floats, Image, Output, deliver, dtype_of


def _spline(
    output: Output, order: int, mode: str, cval: float, prefilter: bool
) -> native.SplineOptions:
    return native.spline_options(order, mode, float(cval), bool(prefilter), dtype_of(output))


def _numbers(image: Image, name: str, given: Floats) -> list[float]:
    return [float(number) for number in image.listed(name, given)]


def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Interpolates the image at any points.

    The first axis of the coordinates runs through the image's axes.
    Unlike SciPy, it supports only the orders 0, 1 and 3.
    """
    spline = _spline(output, order, mode, cval, prefilter)
    return deliver(native.map_coordinates(input, coordinates, spline), output)


def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: Floats = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Resamples the image, so that item i of the result comes from matrix @ i + offset.

    The matrix may be just its diagonal, or have the offset as a last column.
    Unlike SciPy, it supports only the orders 0, 1 and 3.
    """
    image = Image(input)
    if output_shape is None:
        output_shape = (
            output.shape if isinstance(output, (Array, np.ndarray)) else image.array.shape
        )
    factors = np.asarray(matrix, float)
    factors = np.diag(factors) if factors.ndim == 1 else np.atleast_2d(factors)
    rank = len(output_shape)
    if factors.shape == (image.rank + 1, rank + 1) and factors[-1].tolist() == [0] * rank + [1]:
        factors = factors[:-1]
    if factors.shape == (image.rank, rank + 1):
        factors, offset = factors[:, :-1], factors[:, -1].tolist()
    if factors.shape != (image.rank, rank):
        raise ValueError(
            f"affine_transform: a matrix of shape {factors.shape} does not map these axes"
        )
    spline = _spline(output, order, mode, cval, prefilter)
    offsets = _numbers(image, "offset", offset)
    return deliver(
        native.affine_transform(
            image.array, factors.ravel().tolist(), offsets, output_shape, spline
        ),
        output,
    )


def shift(
    input: ArrayLike,
    shift: Floats,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Moves the image by any distance along each axis.

    Unlike SciPy, it supports only the orders 0, 1 and 3.
    """
    image = Image(input)
    spline = _spline(output, order, mode, cval, prefilter)
    return deliver(native.shift(image.array, _numbers(image, "shift", shift), spline), output)


def zoom(
    input: ArrayLike,
    zoom: Floats,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Scales the image. With `grid_mode` its edges stay in place, and else its outer items do.

    Unlike SciPy, it supports only the orders 0, 1 and 3.
    """
    image = Image(input)
    spline = _spline(output, order, mode, cval, prefilter)
    return deliver(
        native.zoom(image.array, _numbers(image, "zoom", zoom), bool(grid_mode), spline), output
    )


def rotate(
    input: ArrayLike,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    """Turns the plane of two axes by some degrees. With `reshape` the result holds all of it.

    Unlike SciPy, it supports only the orders 0, 1 and 3.
    """
    spline = _spline(output, order, mode, cval, prefilter)
    return deliver(native.rotate(input, float(angle), axes, bool(reshape), spline), output)
