"""Functions of scipy.signal. Design filters with SciPy, and run them here."""

import functools
import operator
from collections.abc import Mapping
from typing import Any, TypeGuard, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, _publish
from .._core import Array
from .._core import signal as _native
from .._core.signal import fftconvolve, hilbert

__all__ = [
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "fftconvolve",
    "get_window",
    "hilbert",
    "lfilter",
    "resample_poly",
    "sosfilt",
    "sosfiltfilt",
    "stft",
]

_publish.publish(globals())
fftconvolve.__module__ = hilbert.__module__ = __name__

_T = TypeVar("_T")
_Window = str | float | tuple[str, float]

_WINDOWS: dict[str, Any] = {
    "bartlett": _core.bartlett,
    "blackman": _core.blackman,
    "boxcar": _core.ones,
    "hamming": _core.hamming,
    "hann": _core.hanning,
    "kaiser": _core.kaiser,
}
_EXTENSIONS = {
    "odd": _native.boundary("reflect", odd=True),
    "even": _native.boundary("reflect"),
    "constant": _native.boundary("edge"),
}


def _chosen(parameter: str, given: Any, choices: Mapping[Any, _T]) -> _T:
    if given not in choices:
        raise ValueError(
            f"{parameter} must be one of {', '.join(map(repr, choices))}, not {given!r}"
        )
    return choices[given]


def _names_a_window(window: object) -> TypeGuard[_Window]:
    return isinstance(window, (str, tuple, float, int))


def get_window(window: _Window, Nx: int, fftbins: bool = True, *, device: Any = None) -> Array:
    """Returns a window by its name, or by ("kaiser", beta). With `fftbins` it is periodic.

    Unlike SciPy, it knows only bartlett, blackman, boxcar, hamming, hann and kaiser.
    """
    parts: tuple[Any, ...] = window if isinstance(window, tuple) else (window,)
    name, *parameters = parts
    if not isinstance(name, str):
        name, parameters = "kaiser", [name]
    fftbins = name.endswith("_periodic") or (fftbins and not name.endswith("_symmetric"))
    make = _chosen("window", name.removesuffix("_periodic").removesuffix("_symmetric"), _WINDOWS)
    result: Array = make(Nx + (fftbins and Nx > 1), *parameters, device=device)[:Nx]
    return result


def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """Convolves two arrays of one rank, by direct sums or by Fourier transforms."""
    return _native.convolve(in1, in2, mode, method)


def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """Convolves the first array with the reversed conjugate of the second."""
    return _native.correlate(in1, in2, mode, method)


def _boundary(boundary: str, fillvalue: complex) -> _native.Boundary:
    modes = {
        "fill": "constant",
        "pad": "constant",
        "wrap": "wrap",
        "circular": "wrap",
        "symm": "symmetric",
        "symmetric": "symmetric",
    }
    return _native.boundary(_chosen("boundary", boundary, modes), fillvalue)


def convolve2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> Array:
    """Convolves two matrices. Past its edges, the first goes on as `boundary` says."""
    return _native.convolve2d(in1, in2, mode, _boundary(boundary, fillvalue))


def correlate2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str = "full",
    boundary: str = "fill",
    fillvalue: complex = 0,
) -> Array:
    """Correlates two matrices. Past its edges, the first goes on as `boundary` says."""
    return _native.correlate2d(in1, in2, mode, _boundary(boundary, fillvalue))


def lfilter(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None
) -> Any:
    """Runs a recursive filter. With a first state `zi`, it returns the last state too."""
    y, state = _native.lfilter(b, a, x, axis, zi)
    return y if zi is None else (y, state)


def _sections(sos: ArrayLike) -> ArrayLike:
    return _core.atleast_2d(sos) if isinstance(sos, Array) else np.atleast_2d(sos)


def sosfilt(sos: ArrayLike, x: ArrayLike, axis: int = -1, zi: ArrayLike | None = None) -> Any:
    """Runs second-order sections in turn. With states `zi`, it returns the last states too."""
    y, state = _native.sosfilt(_sections(sos), x, axis, zi)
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
        padlen = _native.default_margin((np.ravel(sos) != 0).astype(float).tolist())
    return _native.sosfiltfilt(
        _sections(sos), x, padlen, axis, _chosen("padtype", padtype, _EXTENSIONS)
    )


def resample_poly(
    x: ArrayLike,
    up: int,
    down: int,
    axis: int = 0,
    window: _Window | ArrayLike = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: float | None = None,
) -> Array:
    """Resamples the signal at up / down times its rate.

    `window` names a window, or is the filter itself.
    Unlike SciPy, it lacks the padtypes "line", "smooth", "antisymmetric" and "antireflect".
    """
    if cval is not None and padtype != "constant":
        raise ValueError(f"resample_poly: cval needs the padtype 'constant', not {padtype!r}")
    signal = _core.asanyarray(x)
    design: dict[str, Any] = {"filter": window}
    if _names_a_window(window):
        design = {
            "window": functools.partial(get_window, window, fftbins=False, device=signal.device)
        }
    return _native.resample_poly(signal, up, down, axis, padtype, cval or 0, **design)


def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: _Window | ArrayLike = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:
    """Returns the frequencies, the times and the spectra of overlapping segments."""
    signal = _core.asanyarray(x)
    queue = signal.device
    taper: Any = window
    if _names_a_window(window):
        length = min(256 if nperseg is None else nperseg, _core.moveaxis(signal, axis, 0).shape[0])
        taper = get_window(taper, length, device=queue)
    else:
        taper = _core.asanyarray(taper, device=queue)
        if nperseg not in (None, taper.size):
            raise ValueError(f"stft: nperseg is {nperseg}, but the window has {taper.size} items")
    length = taper.size
    hop = length - (length // 2 if noverlap is None else operator.index(noverlap))
    nfft = length if nfft is None else nfft
    ends = _chosen(
        "boundary", boundary, {**_EXTENSIONS, "zeros": _native.boundary("constant"), None: None}
    )
    trend = _chosen("detrend", detrend, {False: "none", "constant": "constant", "linear": "linear"})
    is_density = _chosen("scaling", scaling, {"spectrum": False, "psd": True})
    spectra = _native.stft(
        signal,
        taper,
        hop,
        nfft,
        trend,
        bool(return_onesided),
        ends,
        bool(padded),
        axis,
        is_density,
        float(fs),
    )
    is_half = return_onesided and signal.dtype.kind != "c"
    frequencies = (_core.fft.rfftfreq if is_half else _core.fft.fftfreq)(
        nfft, d=1 / fs, device=queue
    )
    starts = _core.arange(spectra.shape[-1], device=queue) * hop
    return frequencies, (starts + (length / 2 if ends is None else 0)) / fs, spectra
