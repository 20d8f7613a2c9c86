"""Convolutions, recursive filters and smoothing."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import _core
from ..._core import Array
from ..._core import signal as native
from ._arguments import EXTENSIONS, chosen


def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """Convolves two arrays of one rank, by direct sums or by Fourier transforms."""
    return native.convolve(in1, in2, mode, method)


def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """Convolves the first array with the reversed conjugate of the second."""
    return native.correlate(in1, in2, mode, method)


def _boundary(boundary: str, fillvalue: complex) -> native.Boundary:
    modes = {
        "fill": "constant",
        "pad": "constant",
        "wrap": "wrap",
        "circular": "wrap",
        "symm": "symmetric",
        "symmetric": "symmetric",
    }
    return native.boundary(chosen("boundary", boundary, modes), fillvalue)


def convolve2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> Array:
    """Convolves two matrices. Past its edges, the first goes on as `boundary` says."""
    return native.convolve2d(in1, in2, mode, _boundary(boundary, fillvalue))


def correlate2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> Array:
    """Correlates two matrices. Past its edges, the first goes on as `boundary` says."""
    return native.correlate2d(in1, in2, mode, _boundary(boundary, fillvalue))


def lfilter(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None
) -> Any:
    """Runs a recursive filter. With a first state `zi`, it returns the last state too."""
    y, state = native.lfilter(b, a, x, axis, zi)
    return y if zi is None else (y, state)


def _sections(sos: ArrayLike) -> ArrayLike:
    return _core.atleast_2d(sos) if isinstance(sos, Array) else np.atleast_2d(sos)


def sosfilt(sos: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None) -> Any:
    """Runs second-order sections in turn. With states `zi`, it returns the last states too."""
    y, state = native.sosfilt(_sections(sos), x, axis, zi)
    return y if zi is None else (y, state)


def sosfiltfilt(
    sos: ArrayLike,
    x: ArrayLike,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
) -> Array:
    """Runs second-order sections forwards and then backwards, so that nothing is delayed."""
    if padtype is None:
        padtype, padlen = "even", 0
    if padlen is None and not isinstance(sos, Array):  # they need not come back from the device
        padlen = native.default_margin((np.ravel(sos) != 0).astype(float).tolist())
    return native.sosfiltfilt(
        _sections(sos), x, padlen, axis, chosen("padtype", padtype, EXTENSIONS)
    )


def filtfilt(
    b: ArrayLike,
    a: ArrayLike,
    x: ArrayLike,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
) -> Array:
    """Runs a recursive filter forwards and then backwards, so that nothing is delayed.

    Unlike SciPy, it lacks the method "gust".
    """
    chosen("method", method, {"pad": None})
    if padtype is None:
        padtype, padlen = "even", 0
    return native.filtfilt(b, a, x, padlen, axis, chosen("padtype", padtype, EXTENSIONS))


def savgol_filter(
    x: ArrayLike,
    window_length: int,
    polyorder: int,
    deriv: int = 0,
    delta: float = 1.0,
    axis: int = -1,
    mode: str = "interp",
    cval: float = 0.0,
) -> Array:
    """Fits a polynomial to a window around each item, and returns its value or a derivative."""
    modes = {
        "interp": None,
        "mirror": "reflect",
        "nearest": "edge",
        "constant": "constant",
        "wrap": "wrap",
    }
    padding = chosen("mode", mode, modes)
    boundary = None if padding is None else native.boundary(padding, cval)
    return native.savgol_filter(x, window_length, polyorder, deriv, float(delta), axis, boundary)


def savgol_coeffs(
    window_length: int,
    polyorder: int,
    deriv: int = 0,
    delta: float = 1.0,
    pos: float | None = None,
    use: str = "conv",
    *,
    device: Any = None,
) -> Array:
    """Returns the weights of savgol_filter, in the order for a convolution or for "dot"."""
    weights = native.savgol_coeffs(window_length, polyorder, deriv, float(delta), pos)
    return _core.asarray(weights[:: chosen("use", use, {"conv": 1, "dot": -1})], device=device)
