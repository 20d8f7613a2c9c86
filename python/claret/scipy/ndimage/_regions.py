"""Connected regions, and measures of them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ..._core import Array
from ..._core import ndimage as native
from ._arguments import Image, Output, deliver, dtype_of


def label(input: ArrayLike, structure: ArrayLike | None = None, output: Output = None) -> Any:
    """Numbers the connected regions of nonzero items from 1, and gives the labels and their count.

    With an array as `output`, it gives only the count. It waits for the device, to give the count
    as an int.

    Unlike SciPy, inside a compiled function it gives the count as a 0-d array.
    """
    image = Image(input)
    labels, counted = native.label(
        image.array, None if structure is None else image.footprint(None, structure)
    )
    _core.eval(labels, counted)
    count = counted if _core._is_recording() else int(counted)
    dtype = np.dtype(dtype_of(output) or labels.dtype)
    if not np.can_cast(labels.dtype, dtype) and np.asarray(int(count)).astype(dtype) != count:
        raise ValueError(f"label: an output of {dtype} cannot hold {count} labels")
    labels = deliver(labels, output)
    return count if labels is output else (labels, count)


def find_objects(input: ArrayLike, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """Returns the slices of the least box around each label from 1 up, or None if no item has it.

    It waits for the device.
    """
    boxes = native.find_objects(input, max_label if max_label > 0 else None).tolist()
    return [tuple(slice(*side) for side in box) if not box or box[0][1] else None for box in boxes]


def _measure(
    measure: Callable[..., Array],
    input: ArrayLike,
    labels: ArrayLike | None,
    index: ArrayLike | None,
    *options: Any,
) -> Array:
    """Without an index, all positive labels make one region. Without labels, all items do."""
    image = _core.asanyarray(input)
    if labels is None:
        labels, index = True, True
    elif index is None:
        labels, index = _core.asanyarray(labels, device=image.device) > 0, True
    return measure(image, *options, labels, index)


def _positions(found: Array) -> Any:
    return (
        tuple(found.tolist())
        if found.ndim == 1
        else [
            tuple(row)
            for row in found.reshape(math.prod(found.shape[:-1]), found.shape[-1]).tolist()
        ]
    )


def sum_labels(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the sum of the items that have it."""
    return _measure(native.sum_labels, input, labels, index)


def mean(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the mean of the items that have it."""
    return _measure(native.mean, input, labels, index)


def variance(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the variance of the items that have it."""
    return _measure(native.variance, input, labels, index)


def standard_deviation(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the standard deviation of the items that have it."""
    return _measure(native.standard_deviation, input, labels, index)


def minimum(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the least of the items that have it."""
    return _measure(native.minimum, input, labels, index)


def maximum(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the greatest of the items that have it."""
    return _measure(native.maximum, input, labels, index)


def median(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the median of the items that have it."""
    return _measure(native.median, input, labels, index)


def center_of_mass(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the centre of mass of the items that have it."""
    return _measure(native.center_of_mass, input, labels, index)


def minimum_position(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Returns, for each label in `index`, the coordinates of its least item as a tuple.

    It waits for the device.
    """
    return _positions(_measure(native.minimum_position, input, labels, index))


def maximum_position(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Returns, for each label in `index`, the coordinates of its greatest item as a tuple.

    It waits for the device.
    """
    return _positions(_measure(native.maximum_position, input, labels, index))


def extrema(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> tuple[Array, Array, Any, Any]:
    """Returns the results of minimum, maximum, minimum_position and maximum_position.

    It waits for the device.
    """
    given = (_core.asanyarray(input), labels, index)
    return minimum(*given), maximum(*given), minimum_position(*given), maximum_position(*given)


def histogram(
    input: ArrayLike,
    min: float,
    max: float,
    bins: int,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
) -> Array:
    """Returns, for each label in `index`, the counts of its items in equal bins from min to max."""
    return _measure(native.histogram, input, labels, index, float(min), float(max), bins)


sum = sum_labels
