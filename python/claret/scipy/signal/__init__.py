"""Functions of scipy.signal.

Those that design a filter or describe one are SciPy's own. They run on the host, and their results
are uploaded.
"""

from ... import _host_work, _missing, _publish
from ..._core.signal import fftconvolve, hilbert, lfilter_zi, oaconvolve, sosfilt_zi
from . import windows
from ._filters import (
    convolve,
    convolve2d,
    correlate,
    correlate2d,
    filtfilt,
    lfilter,
    savgol_coeffs,
    savgol_filter,
    sosfilt,
    sosfiltfilt,
)
from ._spectra import csd, detrend, periodogram, resample, resample_poly, stft, welch
from .windows import get_window

_ON_THE_HOST = """bessel bilinear bilinear_zpk butter buttord cheb1ord cheb2ord cheby1 cheby2 ellip
    ellipord firls firwin firwin2 freqz freqz_sos group_delay iircomb iirdesign
    iirfilter iirnotch iirpeak kaiser_atten kaiser_beta kaiserord minimum_phase
    remez sos2tf sos2zpk sosfreqz tf2sos tf2zpk zpk2sos zpk2tf""".split()

__all__ = [
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "csd",
    "detrend",
    "fftconvolve",
    "filtfilt",
    "get_window",
    "hilbert",
    "lfilter",
    "lfilter_zi",
    "oaconvolve",
    "periodogram",
    "resample",
    "resample_poly",
    "savgol_coeffs",
    "savgol_filter",
    "sosfilt",
    "sosfilt_zi",
    "sosfiltfilt",
    "stft",
    "welch",
    "windows",
]
__all__ += _ON_THE_HOST

_publish.publish(globals())
for _function in (fftconvolve, hilbert, lfilter_zi, oaconvolve, sosfilt_zi):
    _function.__module__ = __name__
globals().update({name: _host_work.on_host("scipy.signal", name) for name in _ON_THE_HOST})
_missing.explain(globals(), "scipy.signal")
