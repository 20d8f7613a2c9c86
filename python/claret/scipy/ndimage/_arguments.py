"""From SciPy's arguments to those of the extension, which has an entry for each axis."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ... import _core
from ..._core import Array
from ..._core import ndimage as native

Output = Array | NDArray[Any] | DTypeLike | None
Modes = str | Sequence[str]
Ints = int | Sequence[int]
Floats = float | Sequence[float]


def dtype_of(output: Output) -> Any:
    return output.dtype if isinstance(output, (Array, np.ndarray)) else output


def deliver(result: Array, output: Output) -> Array:
    """The result as the dtype `output`, or written to that array."""
    if not isinstance(output, (Array, np.ndarray)):
        return result if output is None else result.astype(output, copy=False)
    if output.shape != result.shape:
        raise ValueError(f"output must have shape {result.shape}, not {output.shape}")
    output[...] = result
    return cast(Array, output)


class Image:
    """An input, and the axes that a filter works along."""

    def __init__(self, input: ArrayLike, axes: Ints | None = None) -> None:
        self.array = _core.asanyarray(input)
        self.rank = self.array.ndim
        self.axes = normalize_axis_tuple(
            range(self.rank) if axes is None else axes, self.rank, "axes"
        )

    def listed(self, name: str, given: Any) -> list[Any]:
        """One value for all of those axes, or one for each, as the latter."""
        values = (
            list(given)
            if isinstance(given, (list, tuple)) or np.ndim(given)
            else [given] * len(self.axes)
        )
        if len(values) != len(self.axes):
            raise ValueError(f"{name} has {len(values)} entries for {len(self.axes)} axes")
        return values

    def spread(self, name: str, given: Any, neutral: Any) -> list[Any]:
        """The same, with a neutral value for each other axis."""
        values = dict(zip(self.axes, self.listed(name, given), strict=True))
        return [values.get(axis, neutral) for axis in range(self.rank)]

    def box(self, name: str, shape: Sequence[int]) -> list[int]:
        """The shape of a window along those axes, in the image's rank."""
        if len(shape) != len(self.axes):
            raise ValueError(f"{name} has {len(shape)} axes, but must have {len(self.axes)}")
        sides = iter(shape)
        return [next(sides) if axis in self.axes else 1 for axis in range(self.rank)]

    def weights(self, name: str, given: ArrayLike) -> Array:
        weights = _core.asanyarray(given, device=self.array.device)
        return weights.reshape(self.box(name, weights.shape))

    def footprint(self, size: Ints | None, footprint: ArrayLike | None) -> native.Footprint:
        if footprint is not None:
            mask = np.asarray(footprint, bool)
            return native.footprint(self.box("the footprint", mask.shape), mask.ravel().tolist())
        if size is None:
            raise ValueError("a filter needs a size or a footprint")
        return native.footprint(self.spread("size", size, 1), [])

    def options(
        self, output: Output, mode: Modes, cval: float, origin: Ints = 0
    ) -> native.FilterOptions:
        return native.filter_options(
            self.spread("mode", mode, "nearest"),
            float(cval),
            self.spread("origin", origin, 0),
            dtype_of(output),
        )
