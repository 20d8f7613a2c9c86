"""Views at strides of your own."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, _publish
from .._core import Array, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]

_publish.publish(globals())


def as_strided(
    x: ArrayLike,
    shape: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
    *,
    check_bounds: bool | None = None,
) -> Array:
    """Returns a view with this shape and these strides, in bytes.

    Unlike NumPy, the view must stay within the array that `x` is a view of, whatever `check_bounds`
    says, and it is read-only if it repeats items.
    """
    a = _core.asanyarray(x)
    shape = a.shape if shape is None else shape
    if strides is None:
        strides = (
            _core.empty(shape, a.dtype, device=a.device) if a.flags.c_contiguous else a
        ).strides
    return _core._as_strided(a, shape, strides, writeable and not isinstance(x, np.ndarray))
