"""Makes the scalars on a device act as NumPy's do among Python's numbers."""

import math
import numbers
from collections.abc import Callable
from typing import Any

from ._core import ndarray
from ._core.scalars import ComplexScalar, IntegerScalar, RealScalar, Scalar

#: Registries that go by the exact class need every one of these.
CLASSES = (ndarray, Scalar, IntegerScalar, RealScalar, ComplexScalar)


def _hash(self: Scalar) -> int:
    item = self.item()
    # Python hashes a NaN by its identity, and each download is another object.
    return hash(item) if item == item else object.__hash__(self)


def _of_item(function: Callable[[Any], Any]) -> Callable[[Scalar], Any]:
    return lambda self: function(self.item())


_REAL: dict[str, Any] = {
    "__ceil__": _of_item(math.ceil),
    "__floor__": _of_item(math.floor),
    "__trunc__": _of_item(math.trunc),
    "as_integer_ratio": _of_item(lambda item: item.as_integer_ratio()),
}
_MEMBERS: dict[type, dict[str, Any]] = {
    Scalar: {"__hash__": _hash},
    RealScalar: _REAL | {"hex": _of_item(float.hex), "is_integer": _of_item(float.is_integer)},
    IntegerScalar: _REAL
    | {
        "bit_count": _of_item(int.bit_count),
        "denominator": 1,
        "is_integer": lambda self: True,
        "numerator": property(int),
    },
}


def install() -> None:
    numbers.Integral.register(IntegerScalar)
    numbers.Real.register(RealScalar)
    numbers.Complex.register(ComplexScalar)
    for kind, members in _MEMBERS.items():
        for name, member in members.items():
            setattr(kind, name, member)
