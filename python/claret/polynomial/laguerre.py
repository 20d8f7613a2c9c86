"""Laguerre series, as in numpy.polynomial.laguerre."""

import numpy as np

from ._series import Series, fill


class Laguerre(Series, np.polynomial.Laguerre):
    """A Laguerre series, which is fitted and evaluated on the device."""


fill(globals(), "lag", Laguerre)
