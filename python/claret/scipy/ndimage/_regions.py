"""Connected regions, and measures of them."""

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


def _regions(
    image: Array, labels: ArrayLike | None, index: ArrayLike | None
) -> tuple[ArrayLike, ArrayLike]:
    """Without an index, all positive labels make one region. Without labels, all items do."""
    if labels is None:
        return True, True
    return (
        (_core.asanyarray(labels, device=image.device) > 0, True)
        if index is None
        else (labels, index)
    )


def sum_labels(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the sum of the items that have it."""
    image = _core.asanyarray(input)
    return native.sum_labels(image, *_regions(image, labels, index))


sum = sum_labels


def mean(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the mean of the items that have it."""
    image = _core.asanyarray(input)
    return native.mean(image, *_regions(image, labels, index))


def center_of_mass(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Array:
    """Returns, for each label in `index`, the centre of mass of the items that have it."""
    image = _core.asanyarray(input)
    return native.center_of_mass(image, *_regions(image, labels, index))
