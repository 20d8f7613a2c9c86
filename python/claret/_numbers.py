"""What a compiled function gets in place of numbers and NumPy scalars while it is recorded.

Arithmetic on them is noted, and Python repeats it for each later call, so the results are exact.
Any other use needs the number's value, and so ties the recording to that value.
"""

import contextlib
import math
import operator
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _core

# The place of an earlier number, or else None and a constant.
_Operand = tuple[int | None, Any]


class _Step(NamedTuple):
    """One with no function takes the next argument."""

    function: Callable[..., Any] | None
    operands: list[_Operand]
    kind: type


class Derivation(NamedTuple):
    steps: list[_Step]

    def __call__(self, given: list[Any]) -> list[Any]:
        """The steps' results for another call's arguments, as far as they keep their types."""
        arguments, numbers, derived = iter(given), [], []
        # Recording the function again raises the error, if the function gets that far.
        with contextlib.suppress(ArithmeticError, TypeError, ValueError):
            for function, operands, kind in self.steps:
                if function is None:
                    numbers.append(kind(next(arguments)))
                    continue
                value = function(*[x if k is None else numbers[k] for k, x in operands])
                if type(value) is not kind:
                    break
                numbers.append(value)
                derived.append(value)
        return derived


class Arithmetic:
    """The arithmetic that one function does on its numbers, as a list of steps."""

    def __init__(self, recorder: _core._Recorder) -> None:
        self.derivation = Derivation([])
        self._recorder = recorder
        self._thread: int | None = threading.get_ident()
        self._known: dict[tuple[Any, ...], Number] = {}

    def close(self) -> None:
        """From now on its Numbers act as plain ones, as they always do on other threads."""
        self._thread = None
        self._known.clear()

    def add_argument(self, value: Any) -> "Number":
        return self._add(_Step(None, [], type(value)), value, self._recorder.add_number(value))

    def apply(self, function: Callable[..., Any], *given: Any) -> Any:
        if self._thread != threading.get_ident():
            return function(*map(peeked, given))
        operands: list[_Operand] = [
            (x._place, None) if type(x) is Number and x._arithmetic is self else (None, peeked(x))
            for x in given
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
            step = _Step(function, operands, type(value))
            self._known[key] = self._add(step, value, self._recorder.derive(value))
        # A truth value must be the real thing, so the recording depends on the answer.
        number = self._known[key]
        return fixed(number) if isinstance(number._value, bool | np.bool) else number

    def _add(self, step: _Step, value: Any, variable: _core._Variable) -> "Number":
        self.derivation.steps.append(step)
        return Number(self, len(self.derivation.steps) - 1, value, variable)


class Number(_core._Variable):
    def __init__(
        self, arithmetic: Arithmetic, place: int, value: Any, variable: _core._Variable
    ) -> None:
        super().__init__(variable, getattr(value, "dtype", None))
        self._arithmetic, self._place, self._value = arithmetic, place, value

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

    def __array_function__(
        self, function: Any, kinds: Any, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        """NumPy would otherwise make an array of it, and so take a weak number for a float64."""
        if any(issubclass(kind, _core.Array) for kind in kinds):
            return NotImplemented

        def plain(x: Any) -> Any:
            if type(x) in (list, tuple):
                return type(x)(map(plain, x))
            return peeked(x) if function in (np.result_type, np.ndim, np.shape) else fixed(x)

        return function(*plain(arguments), **{name: plain(x) for name, x in options.items()})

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
