"""Sparse matrices from diagonals and from other matrices. By default they are CSR."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ... import _core
from ..._core import sparse as native
from ._matrices import Sparse, coo_array, sparray, wrap


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    device: Any = None,
) -> Any:
    """Returns a sparse array with these diagonals, each of which may be one number."""
    is_single = (
        np.ndim(offsets) == 0
        and (not isinstance(diagonals, (list, tuple)) or np.ndim(diagonals[:1]) < 2)
        and getattr(diagonals, "ndim", 1) < 2
    )
    places = np.atleast_1d(offsets).tolist()
    lines = [
        _core.asanyarray(line, dtype=dtype, device=device)
        for line in ([diagonals] if is_single else diagonals)
    ]
    if shape is None:
        shape = (lines[0].size + abs(places[0]),) * 2 if lines and places else (0, 0)
    result = wrap(native.diags(lines, places, shape), format or "csr", False)
    # As in SciPy, integers become floats unless a dtype is asked for.
    return result * 1.0 if dtype is None and result.dtype.kind in "iu" else result


def _as_matrix(array: Sparse) -> Any:
    return wrap(array._matrix, array.format, True)


def diags(
    diagonals: Any,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    device: Any = None,
) -> Any:
    """Returns a sparse matrix with these diagonals, each of which may be one number."""
    return _as_matrix(
        diags_array(
            diagonals, offsets=offsets, shape=shape, format=format, dtype=dtype, device=device
        )
    )


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    format: str | None = None,
    device: Any = None,
) -> Any:
    """Returns a sparse array with ones on its k-th diagonal.

    Unlike SciPy, it gives the CSR format by default.
    """
    matrix = native.eye((m, m if n is None else n), k, dtype, device)
    return wrap(matrix, format or "csr", False)


def eye(
    m: int,
    n: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    format: str | None = None,
    *,
    device: Any = None,
) -> Any:
    """Returns a sparse matrix with ones on its k-th diagonal.

    Unlike SciPy, it gives the CSR format by default.
    """
    return _as_matrix(eye_array(m, n, k=k, dtype=dtype, format=format, device=device))


def identity(
    n: int, dtype: DTypeLike | None = None, format: str | None = None, *, device: Any = None
) -> Any:
    """Returns the sparse identity matrix."""
    return eye(n, dtype=dtype, format=format, device=device)


def _combined(combine: Callable[..., native.Matrix], a: Any, b: Any, format: str | None) -> Any:
    """Calls it with both as sparse matrices, on the queue of one that is so already."""
    queue = next((x.data.device for x in (a, b) if isinstance(x, Sparse)), None)
    first, second = (x if isinstance(x, Sparse) else coo_array(x, device=queue) for x in (a, b))
    is_array = isinstance(a, sparray) or isinstance(b, sparray)
    return wrap(combine(first._matrix, second._matrix), format or "csr", not is_array)


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    """Returns the Kronecker product.

    It is a sparse array if either operand is one, and else a matrix.
    """
    return _combined(native.kron, A, B, format)


def kronsum(A: Any, B: Any, format: str | None = None) -> Any:
    """Returns kron(I, A) + kron(B, I), of square matrices."""
    return _combined(native.kronsum, A, B, format)
