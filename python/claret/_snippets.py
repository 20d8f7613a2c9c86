"""Snippets of OpenCL C as ordinary ops, which broadcast, take any view, and fuse."""

from collections.abc import Sequence
from typing import Any, ClassVar, SupportsIndex

from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._core import Array

__all__ = ["Function", "Reduction", "Scan"]


class _Snippet:
    """It pickles as the arguments that made it."""

    __name__: str
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __getstate__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return self._arguments

    def __setstate__(self, arguments: tuple[tuple[Any, ...], dict[str, Any]]) -> None:
        type(self).__init__(self, *arguments[0], **arguments[1])

    def __repr__(self) -> str:
        return f"<claret.{type(self).__name__} '{self.__name__}'>"


class Function(_Snippet):
    """An elementwise function.

        blend = Function("T x, T y, float weight", "T z", "z = x + weight * (y - x)")

    A type is an OpenCL C scalar type, cfloat_t, cdouble_t, the name of a dtype, or a capital
    letter. A letter stands for the promoted dtype of the inputs that have it. The body sets the
    outputs; if there is only one, it may also return it, or be just an expression. The preamble
    holds functions, types, constants and macros for the body.

    The first call with new dtypes builds the snippet, and raises BuildError if that fails.
    """

    def __init__(
        self, inputs: str, outputs: str, body: str, *, name: str = "function", preamble: str = ""
    ) -> None:
        self._native = _core._Function(inputs, outputs, body, name, preamble)
        self._arguments = (inputs, outputs, body), {"name": name, "preamble": preamble}
        self.__name__ = name

    def __call__(self, *inputs: ArrayLike) -> Any:
        """Returns the output, or a tuple of them if there are several."""
        results = self._native.apply(self.__name__, inputs)
        return results[0] if len(results) == 1 else results


class _Combiner(_Snippet):
    _kind: ClassVar[Any]

    def __init__(
        self,
        combine: str,
        neutral: complex | str,
        *,
        name: str = "",
        preamble: str = "",
        dtype: DTypeLike | None = None,
    ) -> None:
        self.__name__ = name or self._kind.__name__[1:].lower()
        self._native = self._kind(combine, neutral, self.__name__, preamble, dtype)
        self._arguments = (combine, neutral), {"name": name, "preamble": preamble, "dtype": dtype}


class Reduction(_Combiner):
    """A reduction by an expression in `a` and `b` of type T, or by statements that return one.

        norm = Reduction("hypot(a, b)", 0)

    Items are combined in any order, so it must be associative and commutative. The neutral value is
    a number, or OpenCL C such as "T_LOWEST". Items are cast to `dtype`, if one is given.
    """

    _kind = _core._Reduction

    def __call__(
        self,
        a: ArrayLike,
        axis: SupportsIndex | Sequence[SupportsIndex] | None = None,
        dtype: DTypeLike | None = None,
        *,
        keepdims: bool = False,
        initial: complex | None = None,
    ) -> Array:
        """Combines the items along some axes, or all. An empty axis gives the neutral value."""
        result: Array = self._native.reduce(a, axis, dtype, keepdims, initial)
        return result


class Scan(_Combiner):
    """Running results along an axis, from the arguments that a Reduction takes.

        last_nonzero = Scan("b != 0 ? b : a", 0)

    `a` always comes from earlier items than `b`, so the snippet need only be associative. Without
    an axis, the array is flattened.
    """

    _kind = _core._Scan

    def inclusive(
        self, a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Returns running results, each of which covers the items up to and including its own."""
        result: Array = self._native.scan(a, axis, dtype, False)
        return result

    def exclusive(
        self, a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Returns running results, each of which covers the items before its own.

        The first is therefore the neutral value.
        """
        result: Array = self._native.scan(a, axis, dtype, True)
        return result


for _class in (Function, Reduction, Scan):
    _class.__module__ = "claret"
