"""Interpolation between samples, as in scipy.interpolate."""

from ... import _missing
from ._grids import RegularGridInterpolator, interp1d, interpn
from ._pieces import CubicHermiteSpline, CubicSpline, PPoly

__all__ = [
    "CubicHermiteSpline",
    "CubicSpline",
    "PPoly",
    "RegularGridInterpolator",
    "interp1d",
    "interpn",
]

_missing.explain(globals(), "scipy.interpolate")
