"""SciPy's sparse classes, around the extension's one."""

import importlib
import operator
from types import EllipsisType
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ... import _core
from ..._core import Array
from ..._core import sparse as native
from ..._trees import SparseBase
from . import _sharing

_Shape = tuple[int, int]

# The values are the only part that can change, and so the only one that `compile` follows.
native.Matrix._guarded = ("data",)  # type: ignore[attr-defined]


def as_shape(given: Any) -> _Shape:
    """Two extents as plain integers, from any sequence or array of them."""
    extents = [operator.index(extent) for extent in given]
    if len(extents) != 2:
        raise ValueError(f"sparse: a shape must have two extents, not {tuple(extents)}")
    return extents[0], extents[1]


def _extent_for(coordinates: Array) -> int:
    if coordinates.size == 0:
        raise ValueError("sparse: a matrix with no entries needs a shape")
    return max(int(coordinates.max()) + 1, 0)


def _from_parts(
    parts: tuple[Any, ...], format: str, shape: _Shape | None, dtype: DTypeLike | None, device: Any
) -> native.Matrix:
    """From a shape, from (data, (rows, columns)), or from (data, indices, indptr)."""
    if len(parts) == 2 and not isinstance(parts[1], (tuple, list)) and np.ndim(parts[1]) == 0:
        nothing = _core.zeros(0, device=device)
        return native.from_coordinates(nothing, [], [], as_shape(parts)).to_format(format)
    if len(parts) != 2 and (len(parts) != 3 or format == "coo"):
        raise TypeError(f"sparse: a tuple of {len(parts)} parts makes no {format} matrix")
    data = _core.asanyarray(parts[0], dtype=dtype, device=device)
    first, second = (
        _core.asanyarray(part, device=data.device)
        for part in (parts[1] if len(parts) == 2 else parts[1:])
    )
    if len(parts) == 2:
        return native.from_coordinates(
            data, first, second, shape or (_extent_for(first), _extent_for(second))
        ).to_format(format)
    extents = shape or (second.size - 1, _extent_for(first))[:: 1 if format == "csr" else -1]
    return native.from_compressed(data, first, second, extents, format)


def _is_any_sparse(given: object) -> bool:
    """Whether it is a sparse matrix of Claret's or of SciPy's."""
    return hasattr(given, "tocoo")


def _is_scipys(given: object) -> bool:
    return _is_any_sparse(given) and not isinstance(given, Sparse)


class Sparse(SparseBase):
    """A matrix with two axes, whose structure is checked when it is made and is then read-only."""

    format: ClassVar[str]
    _matrix: native.Matrix
    ndim = 2
    __array_ufunc__ = None

    def __init__(
        self,
        arg1: Any,
        shape: _Shape | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        device: Any = None,
    ) -> None:
        """Takes a dense or a sparse matrix, SciPy's too, or one of SciPy's tuples."""
        shape = None if shape is None else as_shape(shape)
        if _is_scipys(arg1):
            given = arg1 if arg1.format == self.format else arg1.asformat(self.format)
            parts = (
                (given.data, given.coords)
                if self.format == "coo"
                else (given.data, given.indices, given.indptr)
            )
            matrix = _from_parts(parts, self.format, given.shape, dtype, device)
        elif isinstance(arg1, tuple):
            matrix = _from_parts(arg1, self.format, shape, dtype, device)
        elif isinstance(arg1, Sparse):
            matrix = (
                arg1._matrix.to_format(self.format)
                if device is None
                else _from_parts((arg1.data, arg1.coords), self.format, arg1.shape, dtype, device)
            )
        else:
            dense = _core.asarray(arg1, dtype=dtype, device=device)
            matrix = native.from_dense(
                dense[None] if dense.ndim == 1 and isinstance(self, spmatrix) else dense
            ).to_format(self.format)
        if shape is not None and shape != matrix.shape:
            raise ValueError(
                f"sparse: the shape {shape} does not match the matrix's {matrix.shape}"
            )
        self._matrix = matrix.with_data(matrix.data.astype(dtype or matrix.data.dtype, copy=copy))
        _sharing.enrol(self)

    def _like(self, matrix: native.Matrix, format: str | None = None) -> Any:
        return wrap(matrix, format or self.format, isinstance(self, spmatrix))

    def _with(self, data: Array) -> Self:
        result: Self = self._like(self._matrix.with_data(data))
        return result

    def _dense(self, other: Any) -> Array:
        return _core.asanyarray(other, device=self.data.device)

    def _sparse(self, other: Any) -> native.Matrix:
        return (
            other._matrix
            if isinstance(other, Sparse)
            else csr_array(other, device=self.data.device)._matrix
        )

    @property
    def shape(self) -> _Shape:
        """The numbers of rows and of columns."""
        rows, columns = self._matrix.shape
        return rows, columns

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the values."""
        return self.data.dtype

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return self.data.size

    size = nnz

    @property
    def data(self) -> Array:
        """The values of the entries, which may be written to."""
        return self._matrix.data

    @data.setter
    def data(self, values: ArrayLike) -> None:
        self._matrix = self._matrix.with_data(self._dense(values))

    @property
    def coords(self) -> tuple[Array, Array]:
        """The row and the column of each entry."""
        return self._matrix.rows(), self._matrix.columns()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.dtype}, shape {self.shape}, {self.nnz} entries>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._parts(), self.shape)

    def _parts(self) -> tuple[Any, ...]:
        return self.data, self.coords

    # Conversion.

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """Returns the matrix as "csr", "csc" or "coo"."""
        result = self if format in (None, self.format) else self._like(self._matrix, format)
        return result.copy() if copy else result

    def tocsr(self, copy: bool = False) -> Any:
        """Returns the matrix in the CSR format, whose entries are in the order of their rows."""
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Any:
        """Returns the matrix in the CSC format, whose entries are in the order of their columns."""
        return self.asformat("csc", copy)

    def tocoo(self, copy: bool = False) -> Any:
        """Returns the matrix in the COO format, whose entries may be in any order."""
        return self.asformat("coo", copy)

    def toarray(self) -> Array:
        """Returns the dense array, in which the entries of one place add up."""
        return self._matrix.to_dense()

    todense = toarray

    def get(self) -> Any:
        """Downloads it as SciPy's class of the same name."""
        kind = getattr(
            importlib.import_module("scipy.sparse"),
            f"{self.format}_{'matrix' if isinstance(self, spmatrix) else 'array'}",
        )
        data, *indices = self._parts()
        return kind((data.get(), *map(np.array, indices)), self.shape)

    def astype(self, dtype: DTypeLike, casting: str = "unsafe", copy: bool = True) -> Self:
        """Returns the matrix with its values cast to a dtype."""
        return self._with(self.data.astype(dtype, casting=casting, copy=copy))

    def copy(self) -> Self:
        """Returns a matrix with the same structure and a copy of the values."""
        return self._with(self.data.copy())

    def sum_duplicates(self) -> None:
        """Sorts the entries, and adds up those of each place."""
        _sharing.restructure(self, native.Matrix.sum_duplicates)

    def eliminate_zeros(self) -> None:
        """Removes the entries whose value is zero, in place."""
        _sharing.restructure(self, native.Matrix.eliminate_zeros)

    def sort_indices(self) -> None:
        """Sorts the entries of each row or column, in place."""
        if not self.has_sorted_indices:
            _sharing.restructure(self, native.Matrix.sorted_indices)

    def sorted_indices(self) -> Any:
        """Returns a copy whose entries are sorted."""
        return self._like(self._matrix.sorted_indices())

    @property
    def has_sorted_indices(self) -> bool:
        """Whether the entries are sorted. It waits for the device."""
        return self._matrix.has_sorted_indices()

    @property
    def has_canonical_format(self) -> bool:
        """Whether they are sorted, and no two share a place. It waits for the device."""
        return self._matrix.has_canonical_format()

    def setdiag(self, values: ArrayLike, k: int = 0) -> None:
        """Sets diagonal k, or as much of it as the values fill."""
        changed = native.with_diagonal(self._matrix, self._dense(values), k)
        is_same = self.format != "coo" and changed.data.size == self.nnz
        if is_same and self.has_canonical_format and self.data.flags.writeable:
            self.data[...] = changed.data  # so that those who share the values see it
        else:
            self._matrix = changed

    def reshape(self, *shape: Any, order: str = "C", copy: bool = False) -> Any:
        """Returns a COO matrix that has the same items and another shape."""
        extents = as_shape(shape[0] if len(shape) == 1 and np.ndim(shape[0]) else shape)
        if extents == self.shape:
            return self.copy() if copy else self
        return self._like(native.reshape(self._matrix, extents, order), "coo")

    def nonzero(self) -> tuple[Array, Array]:
        """Returns the row and the column of each entry that is not zero."""
        kept = self._matrix.eliminate_zeros()
        return kept.rows().copy(), kept.columns().copy()

    def count_nonzero(self) -> int:
        """Returns the number of items that are not zero."""
        return int(_core.count_nonzero(self._matrix.sum_duplicates().data))

    def transpose(self, axes: _Shape | None = None, copy: bool = False) -> Any:
        """Returns the transpose, which shares the values.

        CSR becomes CSC, and the other way round.
        """
        if axes is not None and tuple(axes) != (1, 0):
            raise ValueError(f"transpose: axes must be (1, 0), not {axes}")
        result = self._like(self._matrix.transpose(), {"csr": "csc", "csc": "csr"}.get(self.format))
        return result.copy() if copy else result

    T = property(transpose, doc="The transpose, which shares the values.")

    def __getitem__(self, key: Any) -> Any:
        """Selects by integers and slices, and along one axis by positions or a mask."""
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > 2:
            raise IndexError(f"sparse: needs one or two indices, not {len(keys)}")
        matrix = native.select(self._matrix, (*keys, ..., ...)[:2])
        integers = sum(
            not isinstance(own, slice | EllipsisType) and np.ndim(own) == 0 for own in keys
        )
        if integers == 2:
            return native.sum(matrix).astype(self.dtype)
        # There is no sparse array of one axis.
        is_vector = integers == 1 and isinstance(self, sparray)
        return matrix.to_dense().ravel() if is_vector else self._like(matrix)

    # Arithmetic.

    def sum(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None
    ) -> Array:
        """Returns the sum of all entries, of each column for axis 0, or of each row for axis 1.

        Unlike SciPy, it does not support `out`.
        """
        if out is not None:
            raise ValueError("sum: out is not supported")
        total = native.sum(self._matrix if dtype is None else self.astype(dtype)._matrix, axis)
        total = total if dtype is None else total.astype(dtype)
        return (
            _core.expand_dims(total, axis)
            if axis is not None and isinstance(self, spmatrix)
            else total
        )

    def mean(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """Returns the mean of the matrix, of each column for axis 0, or of each row for axis 1.

        The zeros that are not stored count too.
        """
        count = self.shape[0] * self.shape[1] if axis is None else self.shape[axis]
        result = self.sum(axis) / count
        return result if dtype is None else result.astype(dtype)

    def _extreme(self, find: Any, axis: int | None, out: None, explicit: bool) -> Any:
        if out is not None:
            raise ValueError("sparse: out is not supported")
        found = find(self._matrix, axis, explicit)
        is_sparse = axis is not None and isinstance(self, spmatrix)
        return coo_matrix(_core.expand_dims(found, axis or 0)) if is_sparse else found

    def max(self, axis: int | None = None, out: None = None, *, explicit: bool = False) -> Any:
        """Returns the greatest item of all, of each column for axis 0, or of each row for axis 1.

        The zeros that are not stored count too, unless `explicit`.
        Unlike SciPy, a sparse array gives a dense one along an axis.
        """
        return self._extreme(native.max, axis, out, explicit)

    def min(self, axis: int | None = None, out: None = None, *, explicit: bool = False) -> Any:
        """Returns the least item, as max does the greatest."""
        return self._extreme(native.min, axis, out, explicit)

    def diagonal(self, k: int = 0) -> Array:
        """Returns diagonal k as a dense array."""
        return native.diagonal(self._matrix, k)

    def trace(self, offset: int = 0) -> Array:
        """Returns the sum of a diagonal."""
        return self.diagonal(offset).sum()

    def conjugate(self) -> Self:
        """Returns the matrix with the complex conjugates of its values."""
        return self._with(_core.conj(self.data))

    conj = conjugate

    def __neg__(self) -> Self:
        return self._with(-self.data)

    def __abs__(self) -> Self:
        single: Self = self._like(self._matrix.sum_duplicates())
        return single._with(abs(single.data))

    def _paired(self, function: str, other: Any) -> Any:
        """Applies a ufunc item by item. With a dense array, the result is dense."""
        if _is_any_sparse(other):
            matrix = native.with_sparse(function, self._matrix, self._sparse(other))
        elif np.ndim(other) == 0:
            matrix = native.with_number(function, self._matrix, other)
        else:
            return getattr(_core, function)(self.toarray(), other)
        return self._like(matrix, self._compressed())

    def maximum(self, other: Any) -> Any:
        """Returns the larger of each item and that of a number or of another matrix."""
        return self._paired("maximum", other)

    def minimum(self, other: Any) -> Any:
        """Returns the smaller of each item and that of a number or of another matrix."""
        return self._paired("minimum", other)

    def power(self, n: complex, dtype: DTypeLike | None = None) -> Any:
        """Raises each entry to a power other than 0."""
        return self._like(native.power((self if dtype is None else self.astype(dtype))._matrix, n))

    def multiply(self, other: Any) -> Any:
        """Multiplies item by item, by a number, a sparse matrix, or a dense array that broadcasts.

        Unlike SciPy, it does not broadcast two sparse matrices.
        """
        if _is_any_sparse(other):
            return self._paired("multiply", other)
        if np.ndim(other) == 0:
            return self._with(self.data * other)
        return self._with(native.multiply(self._matrix, self._dense(other)).data)

    def __truediv__(self, other: Any) -> Any:
        if _is_any_sparse(other):
            raise TypeError("sparse: the divisor must be a number or a dense array")
        return (
            self._with(self.data / other)
            if np.ndim(other) == 0
            else self.multiply(1 / self._dense(other))
        )

    def __add__(self, other: Any) -> Any:
        if _is_any_sparse(other):
            return self._like(native.add(self._matrix, self._sparse(other)), self._compressed())
        if np.ndim(other) > 0:
            return self.toarray() + other
        if other != 0:
            raise TypeError("sparse: adding a number would fill the matrix; call toarray() first")
        return self.copy()

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if _is_any_sparse(other):
            difference = native.minus_sparse(self._matrix, self._sparse(other))
            return self._like(difference, self._compressed())
        if np.ndim(other) > 0:
            return native.minus_dense(self._matrix, self._dense(other))
        return self + other  # which takes only 0

    def __rsub__(self, other: Any) -> Any:
        if _is_any_sparse(other):
            difference = native.minus_sparse(self._sparse(other), self._matrix)
            return self._like(difference, self._compressed())
        if np.ndim(other) > 0:
            return native.dense_minus(self._dense(other), self._matrix)
        return -self + other

    def __imul__(self, other: Any) -> Any:
        if np.ndim(other) > 0:
            return NotImplemented
        self.data *= other
        return self

    def __itruediv__(self, other: Any) -> Any:
        if np.ndim(other) > 0:
            return NotImplemented
        self.data /= other
        return self

    def __eq__(self, other: Any) -> Any:
        return self._paired("equal", other)

    def __ne__(self, other: Any) -> Any:
        return self._paired("not_equal", other)

    def __lt__(self, other: Any) -> Any:
        return self._paired("less", other)

    def __le__(self, other: Any) -> Any:
        return self._paired("less_equal", other)

    def __gt__(self, other: Any) -> Any:
        return self._paired("greater", other)

    def __ge__(self, other: Any) -> Any:
        return self._paired("greater_equal", other)

    def __bool__(self) -> bool:
        raise ValueError("sparse: the truth of a matrix is ambiguous; test nnz or toarray()")

    def _compressed(self) -> str:
        return "csc" if self.format == "csc" else "csr"

    def __matmul__(self, other: Any) -> Any:
        if _is_any_sparse(other):
            return self._like(
                native.times_sparse(self._matrix, self._sparse(other)), self._compressed()
            )
        if hasattr(other, "rmatvec"):
            return NotImplemented
        return native.times_dense(self._matrix, self._dense(other))

    def __rmatmul__(self, other: Any) -> Any:
        if _is_scipys(other):
            return self._like(self._sparse(other)) @ self
        return native.dense_times(self._dense(other), self._matrix)

    def dot(self, other: Any) -> Any:
        """Returns the product with a number, a vector, or a dense or sparse matrix."""
        return self.multiply(other) if np.ndim(other) == 0 else self @ other


class sparray(Sparse):
    """The base of the sparse arrays, for which * and ** work item by item."""

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other)

    __rmul__ = __mul__

    def __pow__(self, exponent: complex) -> Any:
        return self.power(exponent)


class spmatrix(Sparse):
    """The base of the sparse matrices, for which * is the matrix product and ** its power."""

    def __mul__(self, other: Any) -> Any:
        return self.dot(other)

    def __rmul__(self, other: Any) -> Any:
        return self.multiply(other) if np.ndim(other) == 0 else self.__rmatmul__(other)

    def __pow__(self, exponent: int) -> Any:
        return self._like(native.matrix_power(self._matrix, exponent), self._compressed())

    def getnnz(self) -> int:
        """Returns the number of stored entries."""
        return self.nnz

    def getcol(self, j: int) -> Any:
        """Returns one column as a sparse matrix."""
        return self[:, operator.index(j)]

    def getrow(self, i: int) -> Any:
        """Returns one row as a sparse matrix."""
        return self[operator.index(i)]


class _Compressed(Sparse):
    @property
    def indices(self) -> Array:
        """The column of each entry of a CSR matrix, or the row of each of a CSC one."""
        return self.coords[self.format == "csr"]

    @property
    def indptr(self) -> Array:
        """Where the entries of each row or column start, and then their number."""
        return self._matrix.starts()

    def _parts(self) -> tuple[Any, ...]:
        return self.data, self.indices, self.indptr


class _Coordinates(Sparse):
    format = "coo"

    @property
    def row(self) -> Array:
        """The row of each entry."""
        return self._matrix.rows()

    @property
    def col(self) -> Array:
        """The column of each entry."""
        return self._matrix.columns()


class csr_array(_Compressed, sparray):
    """A sparse array whose entries are in the order of their rows."""

    format = "csr"


class csc_array(_Compressed, sparray):
    """A sparse array whose entries are in the order of their columns."""

    format = "csc"


class coo_array(_Coordinates, sparray):
    """A sparse array whose entries are in any order."""


class csr_matrix(_Compressed, spmatrix):
    """A sparse matrix whose entries are in the order of their rows."""

    format = "csr"


class csc_matrix(_Compressed, spmatrix):
    """A sparse matrix whose entries are in the order of their columns."""

    format = "csc"


class coo_matrix(_Coordinates, spmatrix):
    """A sparse matrix whose entries are in any order."""


_CLASSES: dict[str, tuple[type[Sparse], type[Sparse]]] = {
    "csr": (csr_array, csr_matrix),
    "csc": (csc_array, csc_matrix),
    "coo": (coo_array, coo_matrix),
}
for _pair in _CLASSES.values():
    _pair[0].__module__ = _pair[1].__module__ = __name__.rpartition(".")[0]


def wrap(matrix: native.Matrix, format: str, is_matrix: bool) -> Any:
    converted = matrix.to_format(format)
    result = object.__new__(_CLASSES[format][is_matrix])
    result._matrix = converted
    _sharing.enrol(result)
    return result


def issparse(x: object) -> bool:
    """Returns whether it is one of Claret's sparse arrays or matrices."""
    return isinstance(x, Sparse)


def isspmatrix(x: object) -> bool:
    """Returns whether it is one of Claret's sparse matrices."""
    return isinstance(x, spmatrix)


def isspmatrix_csr(x: object) -> bool:
    """Returns whether it is one of Claret's CSR matrices."""
    return isinstance(x, csr_matrix)


def isspmatrix_csc(x: object) -> bool:
    """Returns whether it is one of Claret's CSC matrices."""
    return isinstance(x, csc_matrix)


def isspmatrix_coo(x: object) -> bool:
    """Returns whether it is one of Claret's COO matrices."""
    return isinstance(x, coo_matrix)
