"""A stand-in for CuPy, which runs libraries that were written for it on any OpenCL device.

It has all of Claret's names, and CuPy's own that are listed here. Import it in CuPy's place, or
call install() so that `import cupy` and `import cupyx` give it. `python -m claret.cupy script.py`
does that for a whole program.
"""

import sys as _sys
from typing import Any as _Any

import numpy as _np

import claret as _claret

from .. import _missing
from . import _basics, cuda, fft, random
from ._basics import array, asarray, asnumpy, fuse, memoize, ndarray
from ._imports import install
from ._kernels import ElementwiseKernel, RawKernel, RawModule, ReductionKernel
from .cuda import is_available
from .cuda.memory import get_default_memory_pool, get_default_pinned_memory_pool

__all__ = [
    "ElementwiseKernel",
    "RawKernel",
    "RawModule",
    "ReductionKernel",
    "array",
    "asarray",
    "asnumpy",
    "cuda",
    "fft",
    "fuse",
    "get_array_module",
    "get_default_memory_pool",
    "get_default_pinned_memory_pool",
    "install",
    "is_available",
    "memoize",
    "ndarray",
    "random",
]

#: The version of CuPy whose interface this follows.
__version__ = "14.0.0"


def get_array_module(*args: _Any) -> _Any:
    """Returns this module if any argument is on a device, and else NumPy."""
    return _sys.modules[__name__] if _basics.has_device_array(args) else _np


_missing.borrow(globals(), _claret, "numpy")
