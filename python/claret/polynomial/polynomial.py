"""Power series, as in numpy.polynomial.polynomial."""

import numpy as np

from ._series import Series, fill


class Polynomial(Series, np.polynomial.Polynomial):
    """A power series, which is fitted and evaluated on the device."""


fill(globals(), "poly", Polynomial)
