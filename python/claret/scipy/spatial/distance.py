"""Distances between points, which are the rows of matrices.

The metric is braycurtis, canberra, chebyshev, cityblock, correlation, cosine, euclidean, hamming,
jaccard, mahalanobis, minkowski, seuclidean or sqeuclidean. Its keywords are p, w, V and VI.
"""

from typing import Any

from numpy.typing import ArrayLike

from ... import _core, _missing
from ..._core import Array
from ..._core import distance as _native

__all__ = ["cdist", "pdist", "squareform"]

_OWNERS = {"p": "minkowski", "V": "seuclidean", "VI": "mahalanobis"}


def _between(
    a: ArrayLike, b: ArrayLike | None, metric: str, out: Array | None, options: dict[str, Any]
) -> Array:
    if not isinstance(metric, str):
        raise TypeError("a metric must be given by its name; write any other as array code")
    metric = metric.lower()
    if unfit := [key for key in options if key != "w" and _OWNERS.get(key) != metric]:
        raise TypeError(f"the metric {metric!r} takes no {unfit[0]!r}")
    distances = _native.between(a, b, metric, **options)
    if out is not None and out.shape != distances.shape:
        raise ValueError(f"out must have shape {distances.shape}, not {out.shape}")
    return distances if out is None else _core.positive(distances, out=out)


def cdist(
    XA: ArrayLike,
    XB: ArrayLike,
    metric: str = "euclidean",
    *,
    out: Array | None = None,
    **kwargs: Any,
) -> Array:
    """Returns the matrix of distances from each row of XA to each row of XB."""
    return _between(XA, XB, metric, out, kwargs)


def pdist(
    X: ArrayLike, metric: str = "euclidean", *, out: Array | None = None, **kwargs: Any
) -> Array:
    """Returns the distances between all pairs of rows, those of the first row first."""
    return _between(X, None, metric, out, kwargs)


def squareform(X: ArrayLike, force: str = "no", checks: bool = True) -> Array:
    """Turns a result of pdist into the symmetric matrix of distances, or that matrix back."""
    rank = {"tomatrix": 1, "tovector": 2}.get(force.lower(), _core.ndim(X))
    if rank != _core.ndim(X):
        raise ValueError(f"squareform: {force!r} does not suit shape {_core.shape(X)}")
    return _native.squareform(X, checks)


_missing.explain(globals(), "scipy.spatial.distance")
