"""Erosion, dilation and what is made of them, and distances."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ... import _core
from ..._core import Array
from ..._core import ndimage as native
from ._arguments import Floats, Image, Ints, Modes, Output, deliver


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


def distance_transform_edt(
    input: ArrayLike,
    sampling: Floats | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Output = None,
    indices: Output = None,
) -> Any:
    """Returns the distance from each item to the nearest zero, that zero's coordinates, or both.

    One that is given an array to fill is not returned.
    """
    if not (return_distances or return_indices):
        raise ValueError("distance_transform_edt: neither distances nor indices are asked for")
    image = Image(_core.atleast_1d(input))
    spacings = image.listed("sampling", 1 if sampling is None else sampling)
    found = native.distance_transform_edt(image.array, list(map(float, spacings)))
    results = []
    for part, is_wanted, output in zip(
        found, (return_distances, return_indices), (distances, indices), strict=True
    ):
        if output is not None and not is_wanted:
            raise ValueError("distance_transform_edt: an array is given for what is not asked for")
        if output is not None:
            deliver(part, output)
        elif is_wanted:
            results.append(part)
    return tuple(results) if len(results) == 2 else next(iter(results), None)


def _grey(name: str, doc: str) -> Callable[..., Array]:
    def function(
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
        image = Image(input, axes)
        heights = None if structure is None else image.weights("the structure", structure)
        window = (
            native.footprint(heights.shape, [])
            if heights is not None and footprint is None
            else image.footprint(size, footprint)
        )
        options = image.options(output, mode, cval, origin)
        return deliver(getattr(native, name)(image.array, window, heights, options), output)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


grey_erosion = _grey(
    "grey_erosion",
    "Returns the least neighbour, after the heights of the structure are subtracted.",
)
grey_dilation = _grey(
    "grey_dilation",
    "Returns the greatest neighbour, with the footprint reversed and the heights added.",
)
grey_opening = _grey("grey_opening", "Applies an erosion, and then a dilation.")
grey_closing = _grey("grey_closing", "Applies a dilation, and then an erosion.")
white_tophat = _grey("white_tophat", "Returns the image less its opening.")
black_tophat = _grey("black_tophat", "Returns the closing less the image.")
morphological_gradient = _grey("morphological_gradient", "Returns the dilation less the erosion.")
morphological_laplace = _grey(
    "morphological_laplace", "Returns the dilation plus the erosion, less twice the image."
)
