"""Parts of SciPy that run on the device, under SciPy's names.

They do not need SciPy, apart from the few functions that run on the host.
"""

from typing import TYPE_CHECKING

from .. import _missing

if TYPE_CHECKING:
    from . import fft, interpolate, linalg, ndimage, optimize, signal, sparse, spatial, special

__all__ = [
    "fft",
    "interpolate",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "sparse",
    "spatial",
    "special",
]

_missing.explain(globals(), "scipy", lazy=__all__)
