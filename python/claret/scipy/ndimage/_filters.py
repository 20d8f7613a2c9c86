"""Filters that weigh or pick the neighbours of each item."""

from numpy.typing import ArrayLike

from ..._core import Array
from ..._core import ndimage as native
from ._arguments import Floats, Image, Ints, Modes, Output, deliver


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Sums the neighbours of each item, times the conjugates of the weights."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(
        native.correlate(image.array, image.weights("weights", weights), options), output
    )


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
) -> Array:
    """Correlates along one axis."""
    image = Image(input, axis)
    options = image.options(output, mode, cval, origin)
    return deliver(native.correlate1d(image.array, weights, axis, options), output)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Sums the neighbours of each item, times the reversed weights."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(native.convolve(image.array, image.weights("weights", weights), options), output)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
) -> Array:
    """Convolves along one axis."""
    image = Image(input, axis)
    options = image.options(output, mode, cval, origin)
    return deliver(native.convolve1d(image.array, weights, axis, options), output)


def _bell(
    image: Image, sigma: Floats, order: Ints, truncate: float, radius: Ints | None
) -> native.Gaussian:
    sigmas = [float(deviation) for deviation in image.spread("sigma", sigma, 0)]
    radii = image.spread("radius", radius, None)
    if any(own is not None and own < 0 for own in radii):
        raise ValueError(f"gaussian_filter: the radius must be from 0 up, not {radius}")
    radii = [-1 if own is None else own for own in radii]
    return native.gaussian(sigmas, image.spread("order", order, 0), truncate, radii)


def gaussian_filter(
    input: ArrayLike,
    sigma: Floats,
    order: Ints = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: Ints | None = None,
    axes: Ints | None = None,
) -> Array:
    """Smooths with a Gaussian bell, or with its derivative of some order along each axis."""
    image = Image(input, axes)
    bell = _bell(image, sigma, order, truncate, radius)
    options = image.options(output, mode, cval)
    return deliver(native.gaussian_filter(image.array, bell, options), output)


def gaussian_laplace(
    input: ArrayLike,
    sigma: Floats,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    truncate: float = 4.0,
    radius: Ints | None = None,
    axes: Ints | None = None,
) -> Array:
    """Returns the sum of the second derivatives, by those of a Gaussian bell."""
    image = Image(input, axes)
    bell = _bell(image, sigma, 0, truncate, radius)
    options = image.options(output, mode, cval)
    return deliver(native.gaussian_laplace(image.array, bell, image.axes, options), output)


def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Floats,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    truncate: float = 4.0,
    radius: Ints | None = None,
    axes: Ints | None = None,
) -> Array:
    """Returns the length of the gradient, by the derivatives of a Gaussian bell."""
    image = Image(input, axes)
    bell = _bell(image, sigma, 0, truncate, radius)
    options = image.options(output, mode, cval)
    return deliver(
        native.gaussian_gradient_magnitude(image.array, bell, image.axes, options), output
    )


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """Smooths with a Gaussian bell along one axis."""
    return gaussian_filter(
        input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis
    )


def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the mean of a box around each item."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(
        native.uniform_filter(image.array, image.spread("size", size, 1), options), output
    )


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
) -> Array:
    """Returns the mean of a window along one axis."""
    return uniform_filter(input, size, output, mode, cval, origin, axes=axis)


def sobel(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
) -> Array:
    """Takes a central difference along one axis, and smooths along the others by 1 2 1."""
    image = Image(input)
    return deliver(native.sobel(image.array, axis, image.options(output, mode, cval)), output)


def prewitt(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
) -> Array:
    """Takes a central difference along one axis, and smooths along the others by 1 1 1."""
    image = Image(input)
    return deliver(native.prewitt(image.array, axis, image.options(output, mode, cval)), output)


def laplace(
    input: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the sum of the second differences along the axes."""
    image = Image(input, axes)
    return deliver(
        native.laplace(image.array, image.axes, image.options(output, mode, cval)), output
    )


def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the least of the neighbours of each item."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(
        native.minimum_filter(image.array, image.footprint(size, footprint), options), output
    )


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
) -> Array:
    """Returns the least of a window along one axis."""
    return minimum_filter(input, size, None, output, mode, cval, origin, axes=axis)


def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the greatest of the neighbours of each item."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(
        native.maximum_filter(image.array, image.footprint(size, footprint), options), output
    )


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
) -> Array:
    """Returns the greatest of a window along one axis."""
    return maximum_filter(input, size, None, output, mode, cval, origin, axes=axis)


def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the median of the neighbours of each item."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(
        native.median_filter(image.array, image.footprint(size, footprint), options), output
    )


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the neighbour of this rank in ascending order.

    A negative rank counts from the greatest.
    """
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(
        native.rank_filter(image.array, rank, image.footprint(size, footprint), options), output
    )


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the neighbour that this percentage of the neighbours lie below."""
    image = Image(input, axes)
    window = image.footprint(size, footprint)
    options = image.options(output, mode, cval, origin)
    return deliver(native.percentile_filter(image.array, percentile, window, options), output)
