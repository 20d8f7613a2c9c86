"""Series of polynomials, lowest degree first, as in numpy.polynomial.

The functions that evaluate, such as chebval, chebgrid2d and chebvander, and those that fit, run on
the device. The others only combine a few coefficients, and are NumPy's own, on the host. A class
such as Chebyshev keeps its coefficients there too.
"""

from .. import _missing
from . import chebyshev, hermite, hermite_e, laguerre, legendre, polynomial
from .chebyshev import Chebyshev
from .hermite import Hermite
from .hermite_e import HermiteE
from .laguerre import Laguerre
from .legendre import Legendre
from .polynomial import Polynomial

__all__ = [
    "Chebyshev",
    "Hermite",
    "HermiteE",
    "Laguerre",
    "Legendre",
    "Polynomial",
    "chebyshev",
    "hermite",
    "hermite_e",
    "laguerre",
    "legendre",
    "polynomial",
]

_missing.explain(globals(), "numpy.polynomial")
