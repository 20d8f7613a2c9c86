"""What a compiled function gets in place of numbers and NumPy scalars while it is recorded.

Arithmetic on them is noted, and Python repeats it for each later call, so the results are exact.
Any other use needs the number's value, and so ties the recording to that value.
"""

import contextlib
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core

# The place of an earlier number, or else None and a constant.
_Operand = tuple[int | None, Any]


class Arithmetic:
    """The arithmetic that one function has done on its numbers, as a list of steps."""

    def __init__(self, values: Sequence[Any], variables: Sequence[_core._Variable]) -> None:
        self.arguments = [
            Number(self, place, *pair)
            for place, pair in enumerate(zip(values, variables, strict=True))
        ]
        self._types = [type(value) for value in values]
        self._steps: list[tuple[Callable[..., Any], list[_Operand], type]] = []
        self._known: dict[tuple[Any, ...], Number] = {}

    def apply(self, function: Callable[..., Any], *given: Any) -> Any:
        operands: list[_Operand] = [
            (x._place_if_current(), None) if type(x) is Number else (None, x) for x in given
        ]
        # A formula that is written twice gives one number, so that two masks made of it are equal.
        key = (function, repr(operands))
        if key not in self._known:
            try:
                value = function(*map(peeked, given))
            except Exception:
                for x in given:  # the function may catch it, and go another way
                    fixed(x)
                raise
            place = len(self.arguments) + len(self._steps)
            self._known[key] = Number(self, place, value, _core._Variable._derived(value))
            self._steps.append((function, operands, type(value)))
        # A truth value must be the real thing, so the recording depends on the answer.
        number = self._known[key]
        return fixed(number) if isinstance(number._value, bool | np.bool) else number

    def __call__(self, given: list[Any]) -> list[Any]:
        """The steps' results for another call's arguments, as far as they keep their types."""
        numbers = [kind(x) for kind, x in zip(self._types, given, strict=True)]
        # Recording the function again raises the error, if the function gets that far.
        with contextlib.suppress(ArithmeticError, TypeError, ValueError):
            for function, operands, kind in self._steps:
                value = function(*[x if k is None else numbers[k] for k, x in operands])
                if type(value) is not kind:
                    break
                numbers.append(value)
        return numbers[len(given) :]


class Number(_core._Variable):
    def __init__(
        self, arithmetic: Arithmetic, place: int, value: Any, variable: _core._Variable
    ) -> None:
        super().__init__(variable, getattr(value, "dtype", None))
        self._arithmetic, self._place, self._value = arithmetic, place, value

    def _place_if_current(self) -> int:
        self._check()
        return self._place

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """This lets isinstance() take it for the number that it stands for."""
        return type(self._value)

    def __bool__(self) -> bool:
        return bool(self._arithmetic.apply(bool, self))

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._value, name)  # a search for what it lacks does not need its value
        return found if name in ("dtype", "shape", "ndim", "size") else getattr(fixed(self), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(fixed(self), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(x, _core.Array) for x in (*inputs, *options.get("out", ()))):
            return NotImplemented
        if (
            method == "__call__"
            and ufunc.nout == 1
            and not options
            and all(map(_is_number, inputs))
        ):
            return self._arithmetic.apply(ufunc, *inputs)
        return getattr(ufunc, method)(*map(fixed, inputs), **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self._value), (fixed(self),)


def fixed(x: Any) -> Any:
    """The value of a Number, or anything else as it is."""
    if type(x) is not Number:
        return x
    x._fix()
    return x._value


def peeked(x: Any) -> Any:
    """The same, for a caller that looks at the type alone."""
    return x._value if type(x) is Number else x


def applied(function: Callable[..., Any], given: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Calls a pure function. If it makes a number from Numbers, that is noted as arithmetic."""
    variable = next((x for x in given if type(x) is Number), None)
    if variable is None or options or any(isinstance(x, list | tuple) for x in given):
        return function(*given, **options)
    if not _is_number(function(*map(peeked, given))):
        return function(*map(fixed, given))
    return variable._arithmetic.apply(function, *given)


def _is_number(x: Any) -> bool:
    return type(x) in (Number, bool, int, float, complex) or isinstance(x, np.number | np.bool)


def _binary(function: Callable[..., Any], reflected: bool) -> Callable[..., Any]:
    def method(self: Number, other: Any, *modulus: Any) -> Any:
        if isinstance(other, _core.Array):
            return NotImplemented
        operands = (other, self, *modulus) if reflected else (self, other, *modulus)
        if all(map(_is_number, operands)):
            return self._arithmetic.apply(function, *operands)
        return function(*map(fixed, operands))

    return method


def _noted(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *more: self._arithmetic.apply(function, self, *more)


def _by_value(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *more: function(fixed(self), *more)


def _define_operators() -> None:
    arithmetic = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
    for name in [*arithmetic, "and", "or", "xor", "lshift", "rshift"]:
        function: Any = pow if name == "pow" else getattr(operator, f"__{name}__")
        setattr(Number, f"__{name}__", _binary(function, False))
        setattr(Number, f"__r{name}__", _binary(function, True))
    for name in ["eq", "ne", "lt", "le", "gt", "ge"]:
        setattr(Number, f"__{name}__", _binary(getattr(operator, name), False))
    roundings = [round, math.floor, math.ceil, math.trunc]
    for function in [operator.neg, operator.pos, operator.invert, abs, *roundings]:
        setattr(Number, f"__{function.__name__}__", _noted(function))
    for function in [int, float, complex, operator.index, hash, str, repr, format]:
        setattr(Number, f"__{function.__name__}__", _by_value(function))


_define_operators()
