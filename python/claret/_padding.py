"""The forms that NumPy's pad takes for its widths and its options."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._callbacks import along_lines
from ._core import Array

__all__ = ["pad"]

_OPTION_OF_MODE = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    **dict.fromkeys(["reflect", "symmetric"], "reflect_type"),
    **dict.fromkeys(["maximum", "minimum", "mean", "median"], "stat_length"),
}


def _pairs(given: Any, rank: int) -> Any:
    """A row for each axis, with what goes before it and what goes after."""
    if isinstance(given, dict):
        pairs = np.zeros((rank, 2), int)
        for axis, pair in given.items():
            pairs[axis] = pair
        return pairs
    return np.broadcast_to(given, (rank, 2))


def pad(
    array: ArrayLike, pad_width: Any, mode: str | Callable[..., Any] = "constant", **options: Any
) -> Array:
    """Adds items around the edges, in any of NumPy's modes.

    The options are constant_values, end_values, reflect_type and stat_length. A function as the
    mode is called for each line, and writes its two ends.
    """
    rank = _core.ndim(array)
    widths = _pairs(pad_width, rank)
    if callable(mode):
        padded = pad(array, widths)
        for axis in range(rank):
            for line in along_lines(padded, axis):
                mode(line, tuple(widths[axis].tolist()), axis, options)
        return padded

    options = {name: value for name, value in options.items() if value is not None}
    option = options.pop(_OPTION_OF_MODE.get(mode, ""), None)
    if options:
        raise ValueError(f"pad: mode {mode!r} takes no {min(options)}")
    values: list[Any] = []
    lengths: Any = (None, None)
    if option is None:
        pass
    elif mode in ("constant", "linear_ramp"):
        is_one = not isinstance(option, list | tuple) and getattr(option, "ndim", 0) == 0
        values = [option] if is_one else _pairs(option, rank).tolist()
    elif _OPTION_OF_MODE[mode] == "stat_length":
        lengths = _pairs(option, rank).T
    elif option not in ("even", "odd"):
        raise ValueError(f"pad: reflect_type must be 'even' or 'odd', not {option!r}")
    is_odd = isinstance(option, str) and option == "odd"
    mode = "constant" if mode == "empty" else mode
    return _core._pad(
        array, widths[:, 0], widths[:, 1], mode, values, lengths[0], lengths[1], is_odd
    )
