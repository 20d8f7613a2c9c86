"""Sparse matrices from diagonals, from random numbers and from other matrices."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ... import _core
from ... import random as _random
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


def _joined(join: Callable[..., native.Matrix], parts: Sequence[Any], format: str | None) -> Any:
    """Calls it with the parts as sparse matrices, on the queue of one that is on a device."""
    held = (x.data if isinstance(x, Sparse) else x for x in parts)
    queue = next((x.device for x in held if isinstance(x, _core.Array)), None)
    own = [x if x is None or isinstance(x, Sparse) else coo_array(x, device=queue) for x in parts]
    matrix = join(*(None if x is None else x._matrix for x in own))
    return wrap(matrix, format or "csr", not any(isinstance(x, sparray) for x in parts))


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    """Returns the Kronecker product.

    It is a sparse array if either operand is one, and else a matrix.
    """
    return _joined(native.kron, (A, B), format)


def kronsum(A: Any, B: Any, format: str | None = None) -> Any:
    """Returns kron(I, A) + kron(B, I), of square matrices."""
    return _joined(native.kronsum, (A, B), format)


def _typed(matrix: Sparse, dtype: DTypeLike | None) -> Any:
    return matrix if dtype is None else matrix.astype(dtype, copy=False)


def bmat(
    blocks: Sequence[Sequence[Any]], format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """Joins rows of blocks, of which one that is None is zeros. By default the result is COO."""

    def join(*parts: native.Matrix | None) -> native.Matrix:
        rest = iter(parts)
        return native.bmat([[next(rest) for _ in row] for row in blocks])

    return _typed(_joined(join, [x for row in blocks for x in row], format or "coo"), dtype)


def block_array(
    blocks: Sequence[Sequence[Any]], *, format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """Joins rows of blocks as bmat does, into a sparse array."""
    joined = bmat(blocks, format, dtype)
    return wrap(joined._matrix, joined.format, False)


def _shared_format(blocks: Sequence[Any]) -> str:
    formats = {getattr(block, "format", "coo") for block in blocks}
    return formats.pop() if len(formats) == 1 else "coo"


def hstack(blocks: Sequence[Any], format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """Joins matrices side by side. By default it keeps a format that all of them have."""
    return bmat([blocks], format or _shared_format(blocks), dtype)


def vstack(blocks: Sequence[Any], format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """Joins matrices one below the other. By default it keeps a format that all of them have."""
    return bmat([[block] for block in blocks], format or _shared_format(blocks), dtype)


def block_diag(
    mats: Sequence[Any], format: str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """Returns a matrix with these along its diagonal. By default it is COO."""
    return _typed(_joined(lambda *parts: native.block_diag(parts), mats, format or "coo"), dtype)


def tril(A: Any, k: int = 0, format: str | None = None) -> Any:
    """Returns the entries on and below diagonal k. By default they are COO."""
    return _joined(lambda a: native.tril(a, k), [A], format or "coo")


def triu(A: Any, k: int = 0, format: str | None = None) -> Any:
    """Returns the entries on and above diagonal k. By default they are COO."""
    return _joined(lambda a: native.triu(a, k), [A], format or "coo")


def random_array(
    shape: tuple[int, int],
    *,
    density: float = 0.01,
    format: str = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    data_sampler: Callable[..., ArrayLike] | None = None,
    random_state: Any = None,
) -> Any:
    """Returns a sparse array with uniform values, or those of `data_sampler(size=count)`.

    `rng` is a seed, a generator of Claret's, or one of NumPy's to draw a seed from.
    Unlike SciPy, it draws from Claret's stream, so a seed gives other entries.
    """
    seed = random_state if rng is None else rng
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        seed = int.from_bytes(seed.bytes(8))
    generator = _random.default_rng(_random._shared_state() if seed is None else seed)
    matrix = native.random(shape, density, generator, dtype or generator._queue.default_float)
    if data_sampler is not None:
        values = data_sampler(size=matrix.data.size)
        matrix = matrix.with_data(_core.asarray(values, matrix.data.dtype, device=generator._queue))
    return wrap(matrix, format or "coo", False)


def random(
    m: int,
    n: int,
    density: float = 0.01,
    format: str = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    data_rvs: Callable[[int], ArrayLike] | None = None,
    *,
    random_state: Any = None,
) -> Any:
    """Returns a sparse matrix as random_array does an array."""
    sampler = None if data_rvs is None else lambda size: data_rvs(size)
    return _as_matrix(
        random_array(
            (m, n),
            density=density,
            format=format,
            dtype=dtype,
            rng=rng,
            data_sampler=sampler,
            random_state=random_state,
        )
    )


def rand(
    m: int,
    n: int,
    density: float = 0.01,
    format: str = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    *,
    random_state: Any = None,
) -> Any:
    """Returns a sparse matrix with uniform values, as random does."""
    return random(m, n, density, format, dtype, rng, random_state=random_state)
