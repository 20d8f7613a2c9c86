"""The functions of numpy.linalg. They take the matrices in the last two axes of their arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, DTypeLike

from . import _core, _host, _missing, _publish
from ._core import Array, cross, matmul, matrix_transpose, outer, tensordot, vecdot, vector_norm
from ._core import linalg as _native
from ._core.linalg import (
    cholesky,
    cond,
    det,
    eigvals,
    eigvalsh,
    inv,
    lstsq,
    matrix_norm,
    matrix_power,
    multi_dot,
    norm,
    solve,
    svdvals,
    tensorinv,
    tensorsolve,
)

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]

_publish.publish(globals())


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """Returns a read-only view of a diagonal of the matrices in the last two axes."""
    return _core.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """Returns the sums along a diagonal of the matrices in the last two axes."""
    return _core.sum(diagonal(x, offset=offset), -1, dtype=dtype)


def eig(a: ArrayLike) -> EigResult:
    """Returns the complex eigenvalues and the eigenvectors of a square matrix.

    The result is a named tuple of `eigenvalues` and `eigenvectors`.
    """
    return EigResult(*_native.eig(a))


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """Returns the ascending eigenvalues of a Hermitian matrix and their vectors.

    Only one triangle of the matrix is read. The result is a named tuple of `eigenvalues` and
    `eigenvectors`.
    """
    return EighResult(*_native.eigh(a, UPLO))


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    """Returns a named tuple of orthonormal columns Q and an upper triangle R, with a == Q @ R.

    The mode "complete" makes Q square, "r" gives R alone, and "raw" gives LAPACK's reflectors.
    """
    parts = _native.qr(a, mode)
    return parts[0] if mode == "r" else parts if mode == "raw" else QRResult(*parts)


def _matrices(a: ArrayLike, hermitian: bool) -> ArrayLike:
    return _native.as_hermitian(a) if hermitian else a


def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """Returns a named tuple of U, the descending singular values S, and Vh: a == U @ diag(S) @ Vh.

    Without `compute_uv` it gives S alone. With `hermitian`, only the lower triangle is read.
    """
    a = _matrices(a, hermitian)
    return SVDResult(*_native.svd(a, bool(full_matrices))) if compute_uv else svdvals(a)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """Returns the determinant as a named tuple of `sign` and `logabsdet`, which cannot overflow."""
    return SlogdetResult(*_native.slogdet(a))


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """Returns how many singular values exceed `tol`, or `rtol` times the largest.

    With `hermitian`, only the lower triangle is read.
    """
    return _native.matrix_rank(_matrices(A, hermitian and np.ndim(A) > 1), tol, rtol)


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> Array:
    """Returns the pseudo-inverse. Singular values up to `rtol` times the largest count as zero.

    With `hermitian`, only the lower triangle is read.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: rcond is another name for rtol, so give only one of them")
    return _native.pinv(_matrices(a, hermitian), rtol if rcond is None else rcond)


_host.route(globals(), "numpy.linalg")

_missing.explain(globals(), "numpy.linalg")
