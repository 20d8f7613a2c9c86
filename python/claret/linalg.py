"""The products and norms of numpy.linalg. Claret has no decompositions."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from . import _core, _publish
from ._core import (
    Array,
    asarray,
    cross,
    matmul,
    matrix_transpose,
    outer,
    tensordot,
    vecdot,
    vector_norm,
)

__all__ = [
    "cross",
    "diagonal",
    "matmul",
    "matrix_transpose",
    "norm",
    "outer",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


_publish.publish(globals())


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A read-only view of a diagonal of the matrices in the last two axes."""
    return _core.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """The sums along a diagonal of the matrices in the last two axes."""
    return _core.trace(x, offset, -2, -1)


def norm(
    x: ArrayLike,
    ord: float | str | None = None,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
) -> Array:
    """A vector norm along one axis, or the Frobenius norm over several."""
    x = asarray(x)
    count = x.ndim if axis is None else len(axis) if isinstance(axis, Sequence) else 1
    if ord is None or (ord == "fro" and count == 2):
        return vector_norm(x, axis=axis, keepdims=keepdims)
    if count != 1 or isinstance(ord, str):
        raise ValueError(f"norm: order {ord!r} over {count} axes is not implemented by Claret")
    return vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
