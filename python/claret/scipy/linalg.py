"""Functions of scipy.linalg. They take stacks of matrices too.

With `check_finite`, a function waits for the device and refuses infinities and NaNs. The
`overwrite_` flags only give a permission, which no function uses.
"""

from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from .. import _core, _missing, _publish
from .._core import Array
from .._core import linalg as _native
from .._core.linalg import block_diag, circulant, expm, hankel, toeplitz

__all__ = [
    "LinAlgError",
    "block_diag",
    "cho_factor",
    "cho_solve",
    "circulant",
    "expm",
    "hankel",
    "lu",
    "lu_factor",
    "lu_solve",
    "solve_banded",
    "solve_triangular",
    "toeplitz",
]

_publish.publish(globals())
for _function in (block_diag, circulant, expm, hankel, toeplitz):
    _function.__module__ = __name__


def _form(trans: int | str) -> str:
    return trans if isinstance(trans, str) else {0: "N", 1: "T", 2: "C"}.get(trans, str(trans))


def _operands(*given: ArrayLike, check_finite: bool) -> list[Array]:
    """The operands on the queue of the first that is on a device, so that each is uploaded once."""
    queue = next((own.device for own in given if isinstance(own, Array)), None)
    arrays = [
        own if isinstance(own, Array) else _core.asanyarray(own, device=queue) for own in given
    ]
    if check_finite:
        _native.check_finite(arrays)
    return arrays


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with one triangle of `a`, or by `trans` 1 or 2 with its transpose or its adjoint."""
    a, b = _operands(a, b, check_finite=check_finite)
    return _native.solve_triangular(a, b, _form(trans), bool(lower), bool(unit_diagonal))


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """Returns the Cholesky factor from one triangle of `a`, in the form that cho_solve takes."""
    (a,) = _operands(a, check_finite=check_finite)
    return _native.cholesky(a, upper=not lower), lower


def cho_solve(
    c_and_lower: tuple[ArrayLike, bool],
    b: ArrayLike,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with the result of cho_factor."""
    factor, lower = c_and_lower
    factor, b = _operands(factor, b, check_finite=check_finite)
    return _native.cho_solve(factor, b, bool(lower))


def lu(
    a: ArrayLike,
    permute_l: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    p_indices: bool = False,
) -> tuple[Array, ...]:
    """Returns P, L and U with a == P @ L @ U.

    With `p_indices`, P lists the rows of L to take. With `permute_l`, the result is P @ L and U.
    """
    (a,) = _operands(a, check_finite=check_finite)
    rows, lower, upper = _native.lu(a, bool(p_indices or permute_l))
    if permute_l:
        return _core.take_along_axis(lower, rows[..., None], axis=-2), upper
    return rows, lower, upper


def lu_factor(
    a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array]:
    """Returns L and U in one matrix, and the row that each step of the elimination swapped with."""
    (a,) = _operands(a, check_finite=check_finite)
    return _native.lu_factor(a)


def lu_solve(
    lu_and_piv: tuple[ArrayLike, ArrayLike],
    b: ArrayLike,
    trans: int | str = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with the result of lu_factor, or by `trans` 1 or 2 with its transpose or adjoint."""
    factors, pivots = lu_and_piv
    factors, pivots, b = _operands(factors, pivots, b, check_finite=check_finite)
    return _native.lu_solve(factors, pivots, b, _form(trans))


def solve_banded(
    l_and_u: tuple[int, int],
    ab: ArrayLike,
    b: ArrayLike,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with a matrix of l diagonals below the main one and u above it.

    Its item (i, j) is ab[u + i - j, j].
    """
    lower, upper = l_and_u
    ab, b = _operands(ab, b, check_finite=check_finite)
    return _native.solve_banded(lower, upper, ab, b)


_missing.explain(globals(), "scipy.linalg")
