"""claret.fft, with CuPy's settings of its cache of plans."""

from ... import _missing
from ... import fft as _fft
from . import config

__all__ = ["config"]

_missing.borrow(globals(), _fft, "numpy.fft")
