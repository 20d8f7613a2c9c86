"""The part of scipy.spatial that measures distances between all pairs of points."""

from ... import _missing
from . import distance

__all__ = ["distance"]

_missing.explain(globals(), "scipy.spatial")
