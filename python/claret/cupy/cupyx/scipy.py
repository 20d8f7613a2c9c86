"""claret.scipy, with CuPy's way to choose between it and SciPy."""

import importlib
import sys
from typing import Any

from ... import _missing
from ... import scipy as _scipy
from .._basics import has_device_array

__all__ = ["get_array_module"]


def get_array_module(*args: Any) -> Any:
    """Returns this module if any argument is on a device, and else SciPy."""
    return sys.modules[__name__] if has_device_array(args) else importlib.import_module("scipy")


_missing.borrow(globals(), _scipy, "scipy")
