"""What a compiled function gets in place of Python's numbers while it is recorded.

Arithmetic on them is noted, and Python repeats it for each later call, so the results are exact.
Any other use needs the number's value, and so ties the recording to that value.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core

PLAIN = (bool, int, float, complex)


class Arithmetic:
    """The arithmetic that one function has done on its numbers, as a list of steps."""

    def __init__(self, values: Sequence[Any], variables: Sequence[_core._Variable]) -> None:
        self.arguments = [
            Number(self, place, *pair)
            for place, pair in enumerate(zip(values, variables, strict=True))
        ]
        # An operand is the place of an earlier number, or else None and a constant.
        self._steps: list[tuple[Callable[..., Any], list[tuple[int | None, Any]]]] = []
        self._known: dict[tuple[Any, ...], Number] = {}

    def apply(self, function: Callable[..., Any], *given: Any) -> "Number":
        operands = [
            (x._place_if_current(), None) if type(x) is Number else (None, x) for x in given
        ]
        # A formula that is written twice gives one number, so that two masks made of it are equal.
        key = (function, repr(operands))
        if key not in self._known:
            value = function(*[x._value if type(x) is Number else x for x in given])
            place = len(self.arguments) + len(self._steps)
            self._known[key] = Number(self, place, value, _core._Variable._derived(value))
            self._steps.append((function, operands))
        return self._known[key]

    def __call__(self, numbers: list[Any]) -> list[Any]:
        """The results of the steps, from another call's arguments."""
        try:
            for function, operands in self._steps:
                numbers.append(function(*[x if k is None else numbers[k] for k, x in operands]))
        except (ArithmeticError, TypeError, ValueError):
            return []  # recording the function again raises it, if the function gets that far
        return numbers[len(self.arguments) :]


class Number(_core._Variable):
    def __init__(
        self, arithmetic: Arithmetic, place: int, value: Any, variable: _core._Variable
    ) -> None:
        super().__init__(variable)
        self._arithmetic, self._place, self._value = arithmetic, place, value

    def _place_if_current(self) -> int:
        self._check()
        return self._place

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """This lets isinstance() take it for the number that it stands for."""
        return type(self._value)

    def __bool__(self) -> bool:
        return bool(fixed(self._arithmetic.apply(bool, self)))

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other  # type: ignore[operator]

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def __getattr__(self, name: str) -> Any:
        getattr(self._value, name)  # a search for what no number has does not need its value
        return getattr(fixed(self), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(fixed(self), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(x, _core.Array) for x in (*inputs, *options.get("out", ()))):
            return NotImplemented
        return getattr(ufunc, method)(*map(fixed, inputs), **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self._value), (fixed(self),)


def fixed(x: Any) -> Any:
    """The value of a Number, or anything else as it is."""
    if type(x) is not Number:
        return x
    x._fix()
    return x._value


def _binary(function: Callable[..., Any], reflected: bool) -> Callable[..., Any]:
    def method(self: Number, other: Any) -> Any:
        if isinstance(other, _core.Array):
            return NotImplemented
        operands = (other, self) if reflected else (self, other)
        if type(other) is Number or type(other) in PLAIN:
            return self._arithmetic.apply(function, *operands)
        return function(*map(fixed, operands))

    return method


def _noted(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *more: self._arithmetic.apply(function, self, *more)


def _by_value(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *more: function(fixed(self), *more)


def _define_operators() -> None:
    for name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():
        setattr(Number, f"__{name}__", _binary(getattr(operator, f"__{name}__"), False))
        setattr(Number, f"__r{name}__", _binary(getattr(operator, f"__{name}__"), True))
    for name in "eq ne lt le gt ge".split():
        setattr(Number, f"__{name}__", _binary(getattr(operator, name), False))
    noted: list[Callable[..., Any]] = [operator.neg, operator.pos, operator.invert, abs, round]
    for function in [*noted, math.floor, math.ceil, math.trunc]:
        setattr(Number, f"__{function.__name__}__", _noted(function))
    by_value: list[Callable[..., Any]] = [int, float, complex, operator.index, hash, str, repr]
    for function in [*by_value, format]:
        setattr(Number, f"__{function.__name__}__", _by_value(function))


_define_operators()
