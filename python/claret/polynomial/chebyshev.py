"""Chebyshev series, as in numpy.polynomial.chebyshev."""

import numpy as np

from ._series import Series, fill


class Chebyshev(Series, np.polynomial.Chebyshev):
    """A Chebyshev series, which is fitted and evaluated on the device."""


fill(globals(), "cheb", Chebyshev)
