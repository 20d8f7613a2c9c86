"""Legendre series, as in numpy.polynomial.legendre."""

import numpy as np

from ._series import Series, fill


class Legendre(Series, np.polynomial.Legendre):
    """A Legendre series, which is fitted and evaluated on the device."""


fill(globals(), "leg", Legendre)
