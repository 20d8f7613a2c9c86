"""Parts of SciPy that run on the device, under SciPy's names. They do not need SciPy."""

from . import linalg, ndimage, optimize, signal, sparse, special

__all__ = ["linalg", "ndimage", "optimize", "signal", "sparse", "special"]
