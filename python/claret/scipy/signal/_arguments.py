"""From SciPy's arguments to those of the extension."""

from collections.abc import Mapping
from typing import Any, TypeGuard, TypeVar

from ..._core import signal as native

_T = TypeVar("_T")
Window = str | float | tuple[Any, ...]

EXTENSIONS = {
    "odd": native.boundary("reflect", odd=True),
    "even": native.boundary("reflect"),
    "constant": native.boundary("edge"),
}


def chosen(parameter: str, given: Any, choices: Mapping[Any, _T]) -> _T:
    if given not in choices:
        raise ValueError(
            f"{parameter} must be one of {', '.join(map(repr, choices))}, not {given!r}"
        )
    return choices[given]


def names_a_window(window: object) -> TypeGuard[Window]:
    return isinstance(window, (str, tuple, float, int))
