"""The CSR, CSC and COO arrays and matrices of scipy.sparse, on the device."""

from . import linalg
from ._construction import diags, diags_array, eye, eye_array, identity, kron, kronsum
from ._matrices import (
    coo_array,
    coo_matrix,
    csc_array,
    csc_matrix,
    csr_array,
    csr_matrix,
    issparse,
    isspmatrix,
    sparray,
    spmatrix,
)

__all__ = [
    "coo_array",
    "coo_matrix",
    "csc_array",
    "csc_matrix",
    "csr_array",
    "csr_matrix",
    "diags",
    "diags_array",
    "eye",
    "eye_array",
    "identity",
    "issparse",
    "isspmatrix",
    "kron",
    "kronsum",
    "linalg",
    "sparray",
    "spmatrix",
]
