"""NumPy's polyfit, whose results depend on its flags."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._core import linalg

__all__ = ["polyfit"]


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | str = False,
) -> Any:
    """The coefficients of the polynomial that fits the points best, highest power first.

    `full` adds the residuals, the rank, the singular values and rcond. Otherwise `cov` adds the
    covariance of the coefficients, which is scaled by the residuals unless it is "unscaled".
    """
    wanted = "none" if full or not cov else cov if isinstance(cov, str) else "scaled"
    fit = linalg.fit_polynomial(x, y, deg, rcond, w, wanted)
    coefficients, _, rank, _, _, covariance = fit
    if full:
        return fit[:-1]
    if rank <= deg:
        warnings.warn("polyfit: the fit is poorly conditioned", np.exceptions.RankWarning, 2)
    return (coefficients, covariance) if cov else coefficients
