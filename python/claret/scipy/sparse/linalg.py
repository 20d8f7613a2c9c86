"""The operators, iterative solvers and norms of scipy.sparse.linalg.

A solver waits for the device only once in several iterations, unless it has a callback.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike

from ... import _core, _missing
from ..._core import Array
from ..._core import sparse as _native
from ..._rehearsing import call_for_loop
from ._matrices import Sparse, as_shape, coo_array

__all__ = ["LinearOperator", "aslinearoperator", "bicgstab", "cg", "eigsh", "gmres", "lsqr", "norm"]

_Product = Callable[[Array], ArrayLike]
_Callback = Callable[[Array], object]
_Lowering = Callable[[], _native.Operator]


class LinearOperator:
    """LinearOperator(shape, matvec, rmatvec=None, matmat=None, dtype=None, rmatmat=None)

    A matrix that is known by its products with vectors.

    Pass the products as functions of arrays, or subclass it and define `_matvec` and `_rmatvec`.
    Without a dtype, it takes that of its product with zeros.
    """

    ndim = 2
    __array_ufunc__ = None
    _queue: Any = None
    _lowering: _Lowering | None = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # As in SciPy, a subclass passes (dtype, shape).
        if type(self) is LinearOperator:
            self._define(*arguments, **options)
        else:
            given = dict(zip(("dtype", "shape"), arguments, strict=False)) | options
            self._define(**given)

    def _define(
        self,
        shape: tuple[int, int],
        matvec: _Product | None = None,
        rmatvec: _Product | None = None,
        matmat: _Product | None = None,
        dtype: DTypeLike | None = None,
        rmatmat: _Product | None = None,
    ) -> None:
        self.shape = as_shape(shape)
        products = {"_matvec": matvec, "_rmatvec": rmatvec, "_matmat": matmat, "_rmatmat": rmatmat}
        vars(self).update({name: product for name, product in products.items() if product})
        self.dtype = (
            self.matvec(_core.zeros(shape[1], np.int8)).dtype if dtype is None else np.dtype(dtype)
        )

    def _matvec(self, x: Array) -> ArrayLike:
        if "_matmat" not in vars(self) and type(self)._matmat is LinearOperator._matmat:
            raise NotImplementedError("LinearOperator: it has no matvec")
        return self._matmat(x.reshape(-1, 1))

    def _rmatvec(self, x: Array) -> ArrayLike:
        return self._adjoint().matvec(x)

    def _adjoint(self) -> "LinearOperator":
        raise NotImplementedError("LinearOperator: it has no rmatvec")

    def _matmat(self, x: Array) -> ArrayLike:
        return _core.stack([self.matvec(column) for column in x.T], axis=1)

    def _rmatmat(self, x: Array) -> ArrayLike:
        return _core.stack([self.rmatvec(column) for column in x.T], axis=1)

    def _apply(self, product: _Product, x: ArrayLike, shape: tuple[int, ...]) -> Array:
        operand = _core.asanyarray(x, device=self._queue)
        if operand.ndim not in (1, 2) or len(operand) != shape[1]:
            raise ValueError(f"LinearOperator: shapes {shape} and {operand.shape} do not align")
        return _core.asanyarray(product(operand), device=operand.device).reshape(
            shape[0], *operand.shape[1:]
        )

    def matvec(self, x: ArrayLike) -> Array:
        """Returns the product with a vector."""
        return self._apply(self._matvec, x, self.shape)

    def rmatvec(self, x: ArrayLike) -> Array:
        """Returns the product of the conjugate transpose with a vector."""
        return self._apply(self._rmatvec, x, self.shape[::-1])

    def matmat(self, X: ArrayLike) -> Array:
        """Returns the product with a dense matrix."""
        return self._apply(self._matmat, X, self.shape)

    def rmatmat(self, X: ArrayLike) -> Array:
        """Returns the product of the conjugate transpose with a dense matrix."""
        return self._apply(self._rmatmat, X, self.shape[::-1])

    def _lowered(self) -> _native.Operator:
        """The library's operator. It calls back into Python only for products defined there."""
        if self._lowering is not None:
            return self._lowering()
        return _native.operator(self.shape, self.dtype, self.matvec, self.rmatvec)

    def adjoint(self) -> "LinearOperator":
        """Returns the conjugate transpose, as an operator."""
        return _wrap(lambda: self._lowered().adjoint(), self._queue)

    def transpose(self) -> "LinearOperator":
        """Returns the transpose, as an operator."""
        return _wrap(lambda: self._lowered().transpose(), self._queue)

    H = property(adjoint, doc="The conjugate transpose, as an operator.")
    T = property(transpose, doc="The transpose, as an operator.")

    def dot(self, x: Any) -> Any:
        """Returns the product with a number, a vector, a matrix or another operator."""
        if isinstance(x, (LinearOperator, Sparse)):
            other = aslinearoperator(x)
            return _wrap(lambda: _native.compose(self._lowered(), other._lowered()), self._queue)
        if np.ndim(x) == 0:
            return _wrap(lambda: _native.scale(self._lowered(), x), self._queue)
        return self.matvec(x) if np.ndim(x) == 1 else self.matmat(x)

    __matmul__ = __mul__ = __call__ = dot

    def __rmatmul__(self, x: Any) -> Any:
        return self.dot(x) if np.ndim(x) == 0 else (self.T @ x.T).T

    __rmul__ = __rmatmul__

    def __truediv__(self, x: complex) -> Any:
        return self.dot(1 / x)

    def __add__(self, x: Any) -> "LinearOperator":
        other = aslinearoperator(x)
        return _wrap(lambda: _native.superpose(self._lowered(), other._lowered()), self._queue)

    def __neg__(self) -> "LinearOperator":
        return aslinearoperator(self.dot(-1))

    def __sub__(self, x: Any) -> "LinearOperator":
        return self + -aslinearoperator(x)


def _wrap(lower: _Lowering, queue: Any) -> LinearOperator:
    """An operator of the library's, which `lower` makes afresh for each use.

    One that was kept would miss changes to its matrices, and hide them from `compile`.
    """
    first = lower()
    result = LinearOperator(
        first.shape, lambda x: lower().matvec(x), lambda x: lower().rmatvec(x), dtype=first.dtype
    )
    result._lowering, result._queue = lower, queue
    return result


def aslinearoperator(A: Any) -> LinearOperator:
    """Returns a dense or a sparse matrix, or anything with a shape and a matvec, as an operator."""
    if isinstance(A, LinearOperator):
        return A
    if hasattr(A, "matvec"):
        return LinearOperator(
            A.shape, A.matvec, getattr(A, "rmatvec", None), dtype=getattr(A, "dtype", None)
        )
    if hasattr(A, "tocoo"):
        sparse = A if isinstance(A, Sparse) else coo_array(A).tocsr()
        result = _wrap(lambda: _native.Operator(sparse._matrix), sparse.data.device)
    else:
        dense = _core.asanyarray(A)
        result = _wrap(lambda: _native.Operator(dense), dense.device)
    # A matrix multiplies all the columns of another at once.
    vars(result).update(_matmat=result._matvec, _rmatmat=result._rmatvec)
    return result


def _solve(
    solver: Any,
    A: Any,
    b: ArrayLike,
    x0: ArrayLike | None,
    rtol: float,
    atol: float,
    maxiter: int | None,
    M: Any,
    *rest: Any,
) -> tuple[Array, int]:
    operator = aslinearoperator(A)
    side = _core.asanyarray(b, device=operator._queue)

    def solve(a: LinearOperator, m: LinearOperator | None) -> Any:
        preconditioner = None if m is None else m._lowered()
        return solver(a._lowered(), side, x0, rtol, atol, maxiter, preconditioner, *rest)

    x, info = call_for_loop(solve, operator, None if M is None else aslinearoperator(M))
    return x, info


def cg(
    A: Any,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
) -> tuple[Array, int]:
    """Solves a Hermitian, positive definite system by conjugate gradients.

    The second result is 0 for success, the iterations if they ran out, and negative for a
    breakdown.
    """
    return _solve(_native.cg, A, b, x0, rtol, atol, maxiter, M, callback)


def bicgstab(
    A: Any,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
) -> tuple[Array, int]:
    """Solves a square system by stabilised biconjugate gradients. Its results are those of cg."""
    return _solve(_native.bicgstab, A, b, x0, rtol, atol, maxiter, M, callback)


def gmres(
    A: Any,
    b: ArrayLike,
    x0: ArrayLike | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
    callback_type: str | None = None,
) -> tuple[Array, int]:
    """Solves a square system by GMRES, in up to `maxiter` cycles of `restart` iterations.

    Unlike SciPy, it takes a callback only with callback_type="x".
    """
    if callback is not None and callback_type != "x":
        raise ValueError(f"gmres: callback_type must be 'x', not {callback_type!r}")
    return _solve(
        _native.gmres,
        A,
        b,
        x0,
        rtol,
        atol,
        maxiter,
        M,
        callback,
        20 if restart is None else restart,
    )


def lsqr(
    A: Any,
    b: ArrayLike,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: ArrayLike | None = None,
) -> tuple[Any, ...]:
    """Solves a least-squares problem.

    It gives x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm and var.
    Unlike SciPy, it does not support `show`.
    """
    if show:
        raise ValueError("lsqr: show is not supported")
    operator = aslinearoperator(A)
    *results, var = _native.lsqr(
        operator._lowered(),
        _core.asanyarray(b, device=operator._queue),
        damp,
        atol,
        btol,
        conlim,
        iter_lim,
        x0,
    )
    return *results, var if calc_var else _core.zeros_like(var)


def eigsh(
    A: Any,
    k: int = 6,
    M: None = None,
    sigma: None = None,
    which: str = "LM",
    v0: ArrayLike | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
) -> Any:
    """Returns k eigenvalues of a Hermitian matrix in ascending order, and their vectors.

    Unlike SciPy, it supports neither `M` nor `sigma`, and so has no `Minv`, `OPinv` or `mode`.
    It has no `rng` either.
    """
    if M is not None or sigma is not None:
        raise ValueError(f"eigsh: {'M' if sigma is None else 'sigma'} is not supported")
    operator = aslinearoperator(A)
    values, vectors = _native.eigsh(
        operator._lowered(), k, which, v0, ncv, maxiter, tol, operator._queue
    )
    return (values, vectors) if return_eigenvectors else values


def norm(
    x: Sparse, ord: float | str | None = None, axis: int | tuple[int, int] | None = None
) -> Array:
    """Returns a norm of the matrix, of each column for axis 0, or of each row for axis 1.

    Unlike SciPy, it does not support `ord=2` for the whole matrix.
    """
    if not isinstance(x, Sparse):
        raise TypeError(f"norm: needs a sparse matrix, not {type(x).__name__}")
    axes = normalize_axis_tuple((0, 1) if axis is None else axis, 2, "axis")
    if ord in (None, "fro", "f") and len(axes) == 2:
        return _native.frobenius_norm(x._matrix)
    if isinstance(ord, str):
        raise ValueError(f"norm: the ord {ord!r} is not supported here")
    if len(axes) != 2:
        return _native.vector_norm(x._matrix, 2 if ord is None else ord, *axes)
    return _native.norm((x if axes[0] == 0 else x.T)._matrix, ord or 0)


_missing.explain(globals(), "scipy.sparse.linalg")
