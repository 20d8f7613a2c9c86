"""Physicists' Hermite series, as in numpy.polynomial.hermite."""

import numpy as np

from ._series import Series, fill


class Hermite(Series, np.polynomial.Hermite):
    """A physicists' Hermite series, which is fitted and evaluated on the device."""


fill(globals(), "herm", Hermite)
