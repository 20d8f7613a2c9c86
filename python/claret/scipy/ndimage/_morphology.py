"""Erosion, dilation and what is made of them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core import Array
from ..._core import ndimage as native
from ._arguments import Image, Ints, Modes, Output, deliver


def generate_binary_structure(rank: int, connectivity: int) -> NDArray[np.bool_]:
    """Returns the neighbourhood of a filter, as a host array of bools with a side of 3.

    It marks the centre, and what differs from that along up to `connectivity` axes.
    """
    return np.reshape(native.generate_binary_structure(rank, connectivity).mask, (3,) * rank)


def _structure(image: Image, given: ArrayLike | None) -> native.Footprint:
    chosen = generate_binary_structure(len(image.axes), 1) if given is None else given
    return image.footprint(None, chosen)


def _binary(
    operation: Any,
    image: Image,
    structure: ArrayLike | None,
    iterations: int,
    mask: ArrayLike | None,
    border_value: int,
    origin: Ints,
) -> Array:
    result: Array = operation(
        image.array,
        _structure(image, structure),
        iterations,
        mask,
        bool(border_value),
        image.spread("origin", origin, 0),
    )
    return result


def _grey(
    operation: Any,
    image: Image,
    size: Ints | None,
    footprint: ArrayLike | None,
    structure: ArrayLike | None,
    options: native.FilterOptions,
) -> Array:
    heights = None if structure is None else image.weights("the structure", structure)
    window = (
        native.footprint(heights.shape, [])
        if heights is not None and footprint is None
        else image.footprint(size, footprint)
    )
    result: Array = operation(image.array, window, heights, options)
    return result


def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns whether all the neighbours are nonzero. `brute_force` has no effect."""
    image = Image(input, axes)
    return deliver(
        _binary(native.binary_erosion, image, structure, iterations, mask, border_value, origin),
        output,
    )


def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns whether any neighbour is nonzero. `brute_force` has no effect."""
    image = Image(input, axes)
    return deliver(
        _binary(native.binary_dilation, image, structure, iterations, mask, border_value, origin),
        output,
    )


def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Applies an erosion, and then a dilation."""
    image = Image(input, axes)
    return deliver(
        _binary(native.binary_opening, image, structure, iterations, mask, border_value, origin),
        output,
    )


def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Applies a dilation, and then an erosion."""
    image = Image(input, axes)
    return deliver(
        _binary(native.binary_closing, image, structure, iterations, mask, border_value, origin),
        output,
    )


def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Output = None,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Sets the zeros that cannot be reached from outside the image."""
    image = Image(input, axes)
    filled = native.binary_fill_holes(
        image.array, _structure(image, structure), image.spread("origin", origin, 0)
    )
    return deliver(filled, output)


def grey_erosion(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the least neighbour, after the heights of the structure are subtracted."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(_grey(native.grey_erosion, image, size, footprint, structure, options), output)


def grey_dilation(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Returns the greatest neighbour, with the footprint reversed and the heights added."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(_grey(native.grey_dilation, image, size, footprint, structure, options), output)


def grey_opening(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Applies an erosion, and then a dilation."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(_grey(native.grey_opening, image, size, footprint, structure, options), output)


def grey_closing(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Applies a dilation, and then an erosion."""
    image = Image(input, axes)
    options = image.options(output, mode, cval, origin)
    return deliver(_grey(native.grey_closing, image, size, footprint, structure, options), output)
