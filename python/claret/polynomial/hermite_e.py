"""Probabilists' Hermite series, as in numpy.polynomial.hermite_e."""

import numpy as np

from ._series import Series, fill


class HermiteE(Series, np.polynomial.HermiteE):
    """A probabilists' Hermite series, which is fitted and evaluated on the device."""


fill(globals(), "herme", HermiteE)
