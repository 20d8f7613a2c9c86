"""OpenCL's vector types. For each, such as float4, there is a dtype and a make_float4(x, y, z, w).

They are NumPy records with the fields s0, s1, ... and x, y, z, w, equal to PyOpenCL's.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._core import vector_dtype

_LANE_TYPES = {
    "bool": np.bool,
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "half": np.float16,
    "float": np.float32,
    "double": np.float64,
}
_VECTORS = {
    f"{name}{lanes}": (lane, lanes)
    for name, lane in _LANE_TYPES.items()
    for lanes in (2, 3, 4, 8, 16)
}


def _maker(name: str) -> Callable[..., np.void]:
    lane, lanes = _VECTORS[name]

    def make(*values: float) -> np.void:
        if len(values) != lanes:
            raise TypeError(f"make_{name}: takes {lanes} values, but got {len(values)}")
        padding = (0,) if lanes == 3 else ()
        return np.void(values + padding, vector_dtype(lane, lanes))

    make.__doc__ = f"Returns one {name} value, given a number for each of its {lanes} lanes."
    return make


def __getattr__(name: str) -> Any:
    if name in _VECTORS:
        return vector_dtype(*_VECTORS[name])
    if name.removeprefix("make_") in _VECTORS:
        return _maker(name.removeprefix("make_"))
    raise AttributeError(f"module 'claret.vec' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [prefix + name for name in _VECTORS for prefix in ("", "make_")]
