"""SciPy's .npz files of sparse matrices."""

from typing import Any

import numpy as np

from ... import _archives, _core
from ._matrices import Sparse, coo_array, csc_array, csr_array, sparray, wrap


def save_npz(file: _archives.File, matrix: Sparse, compressed: bool = True) -> None:
    """Writes a sparse matrix to a file that SciPy's load_npz reads too."""
    if not isinstance(matrix, Sparse):
        raise TypeError(f"save_npz: needs a sparse matrix, not a {type(matrix).__name__}")
    names = ("row", "col") if matrix.format == "coo" else ("indices", "indptr")
    members: dict[str, Any] = {name: getattr(matrix, name) for name in ("data", "shape", *names)}
    members["format"] = matrix.format.encode()
    if isinstance(matrix, sparray):
        members["_is_array"] = True
    (_archives.savez_compressed if compressed else _archives.savez)(file, **members)


def load_npz(file: _archives.File, *, device: Any = None) -> Any:
    """Reads a sparse matrix that this module or SciPy has saved.

    Unlike SciPy, it refuses the formats BSR and DIA.
    """
    members = _archives.load(file, device=device)
    if not isinstance(members, _archives.NpzFile) or not {"format", "shape"} <= members.keys():
        raise ValueError(f"load_npz: {file} holds no sparse matrix")
    with members:
        format = np.asarray(members["format"]).astype(str).item()
        if format not in ("csr", "csc", "coo"):
            raise ValueError(f"load_npz: the format {format!r} is not supported; save it as CSR")
        parts: tuple[Any, ...]
        if format != "coo":
            parts = members["data"], members["indices"], members["indptr"]
        elif "coords" in members:
            parts = members["data"], _core.unstack(members["coords"])
        else:
            parts = members["data"], (members["row"], members["col"])
        kind = {"csr": csr_array, "csc": csc_array, "coo": coo_array}[format]
        array = kind(parts, members["shape"].tolist())
        return wrap(array._matrix, format, not members.get("_is_array", False))
