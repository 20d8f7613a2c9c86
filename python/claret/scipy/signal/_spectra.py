"""Resampling, and the spectra of segments."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from ... import _core
from ..._core import Array
from ..._core import signal as native
from ._arguments import EXTENSIONS, Window, chosen, names_a_window
from .windows import get_window


def resample(
    x: ArrayLike,
    num: int,
    t: ArrayLike | None = None,
    axis: int = 0,
    window: Window | ArrayLike | Callable[[Array], ArrayLike] | None = None,
    domain: str = "time",
) -> Any:
    """Resamples a periodic signal to `num` items. Given its times `t`, it returns the new ones too.

    `window` tapers the spectrum. It is a name, a factor for each frequency, or a function of those.
    """
    signal = _core.asanyarray(x)
    length, queue = _length(signal, axis), signal.device
    factors: Any = window
    if callable(window):
        factors = window(_core.fft.fftfreq(length, device=queue))
    elif names_a_window(window):
        factors = _core.fft.fftshift(get_window(window, length, device=queue))
    y = native.resample(
        signal, num, axis, factors, chosen("domain", domain, {"time": False, "freq": True})
    )
    if t is None:
        return y
    times = _core.asanyarray(t, device=queue)
    return y, times[0] + (times[1] - times[0]) * (length / num) * _core.arange(num, device=queue)


def resample_poly(
    x: ArrayLike,
    up: int,
    down: int,
    axis: int = 0,
    window: Window | ArrayLike = ("kaiser", 5.0),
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
    if names_a_window(window):
        design = {
            "window": functools.partial(get_window, window, fftbins=False, device=signal.device)
        }
    return native.resample_poly(signal, up, down, axis, padtype, cval or 0, **design)


def detrend(
    data: ArrayLike, axis: int = -1, type: str = "linear", bp: int = 0, overwrite_data: bool = False
) -> Array:
    """Subtracts from each line its mean, or the straight line that fits it best.

    Unlike SciPy, it takes no break points.
    """
    if not isinstance(bp, int) or bp != 0:
        raise ValueError("detrend: break points are not supported; call it for each stretch")
    return native.detrend(data, {"l": "linear", "c": "constant"}.get(type, type), axis)


def _length(signal: Array, axis: int) -> int:
    return _core.moveaxis(signal, axis, 0).shape[0]


def _trend(detrend: str | bool) -> str:
    return chosen(
        "detrend",
        detrend,
        {False: "none", None: "none", "constant": "constant", "linear": "linear"},
    )


class _Segments:
    """How a signal of some length is cut up."""

    def __init__(
        self,
        signal: Array,
        window: Window | ArrayLike,
        nperseg: int | None,
        noverlap: int | None,
        nfft: int | None,
        axis: int,
    ) -> None:
        if names_a_window(window):
            length = min(256 if nperseg is None else int(nperseg), _length(signal, axis))
            self.taper = get_window(window, length, device=signal.device)
        else:
            self.taper = _core.asanyarray(window, device=signal.device)
            if nperseg not in (None, self.taper.size):
                raise ValueError(
                    f"nperseg is {nperseg}, but the window has {self.taper.size} items"
                )
        length = self.taper.size
        self.hop = length - (length // 2 if noverlap is None else int(noverlap))
        self.nfft = length if nfft is None else operator.index(nfft)

    def frequencies(self, fs: float, is_half: bool) -> Array:
        make = _core.fft.rfftfreq if is_half else _core.fft.fftfreq
        return make(self.nfft, d=1 / fs, device=self.taper.device)


def stft(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike = "hann",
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
    cut = _Segments(signal, window, nperseg, noverlap, nfft, axis)
    ends = chosen(
        "boundary", boundary, {**EXTENSIONS, "zeros": native.boundary("constant"), None: None}
    )
    is_density = chosen("scaling", scaling, {"spectrum": False, "psd": True})
    spectra = native.stft(
        signal,
        cut.taper,
        cut.hop,
        cut.nfft,
        _trend(detrend),
        bool(return_onesided),
        ends,
        bool(padded),
        axis,
        is_density,
        float(fs),
    )
    starts = _core.arange(spectra.shape[-1], device=signal.device) * cut.hop
    times = (starts + (cut.taper.size / 2 if ends is None else 0)) / fs
    return cut.frequencies(fs, return_onesided and signal.dtype.kind != "c"), times, spectra


def csd(
    x: ArrayLike,
    y: ArrayLike | None,
    fs: float = 1.0,
    window: Window | ArrayLike = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """Returns the frequencies and the cross spectrum, as an average over windowed segments."""
    queue = next((own.device for own in (x, y) if isinstance(own, Array)), None)
    signals = [_core.asanyarray(own, device=queue) for own in (x, y) if own is not None]
    if any(own.size == 0 for own in signals):
        length = min(_length(own, axis) for own in signals)
        lines = _core.broadcast_arrays(*(_core.moveaxis(x, axis, 0)[:length].T for x in signals))
        nothing = _core.empty(_core.moveaxis(lines[0].T, 0, axis).shape, device=queue)
        return nothing, nothing.copy()
    longest = max(signals, key=lambda own: _length(own, axis))
    cut = _Segments(longest, window, nperseg, noverlap, nfft, axis)
    is_density = chosen("scaling", scaling, {"spectrum": False, "density": True})
    power = native.csd(
        signals[0],
        None if y is None else signals[1],
        cut.taper,
        cut.hop,
        cut.nfft,
        _trend(detrend),
        bool(return_onesided),
        axis,
        is_density,
        float(fs),
        average,
    )
    is_real = all(own.dtype.kind != "c" for own in (*signals, cut.taper))
    return cut.frequencies(fs, return_onesided and is_real), power


def welch(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """Returns the frequencies and the power at each, as an average over windowed segments."""
    return csd(
        x,
        None,
        fs,
        window,
        nperseg,
        noverlap,
        nfft,
        detrend,
        return_onesided,
        scaling,
        axis,
        average,
    )


def periodogram(
    x: ArrayLike,
    fs: float = 1.0,
    window: Window | ArrayLike | None = "boxcar",
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
) -> tuple[Array, Array]:
    """Returns the frequencies and the power at each, of the signal as one segment."""
    signal = _core.moveaxis(_core.moveaxis(x, axis, 0)[:nfft], 0, axis)
    taper = "boxcar" if window is None else window
    return welch(
        signal, fs, taper, _length(signal, axis), 0, nfft, detrend, return_onesided, scaling, axis
    )
