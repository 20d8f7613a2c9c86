"""Filters that multiply a spectrum. An `n` from 0 up is a real signal's length along `axis`."""

from typing import Any

from numpy.typing import ArrayLike

from ..._core import Array
from ..._core import ndimage as native
from ._arguments import Floats, Image, Output, deliver


def _filtered(
    filter: Any, input: ArrayLike, sizes: Floats, n: int, axis: int, output: Output
) -> Array:
    image = Image(input)
    return deliver(
        filter(image.array, list(map(float, image.listed("the size", sizes))), n, axis), output
    )


def fourier_gaussian(
    input: ArrayLike, sigma: Floats, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies a spectrum by that of a Gaussian bell."""
    return _filtered(native.fourier_gaussian, input, sigma, n, axis, output)


def fourier_uniform(
    input: ArrayLike, size: Floats, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies a spectrum by that of a box."""
    return _filtered(native.fourier_uniform, input, size, n, axis, output)


def fourier_ellipsoid(
    input: ArrayLike, size: Floats, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Multiplies a spectrum of up to three axes by that of an ellipsoid."""
    return _filtered(native.fourier_ellipsoid, input, size, n, axis, output)


def fourier_shift(
    input: ArrayLike, shift: Floats, n: int = -1, axis: int = -1, output: Output = None
) -> Array:
    """Returns the spectrum of the image moved by a distance along each axis."""
    return _filtered(native.fourier_shift, input, shift, n, axis, output)
