"""Recording a function once, so that later calls cost the host almost nothing."""

import functools
import operator
import sys
import threading
import types
import weakref
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from . import _core
from ._numbers import Arithmetic
from ._trees import Leaves, Structure, entries_of, rebuild, types_of_numbers

__all__ = ["Compiled", "compile"]

_P = ParamSpec("_P")
_R = TypeVar("_R")

# The arrays, the numbers, the number of the structure as arguments, and that of it as a result.
_Flat = tuple[Any, ...]

_MOST_STRUCTURES = 256
_NO_KEYWORDS = Leaves().add({})


class _Cache:
    """The recordings of a function, and the structures that they refer to by number."""

    def __init__(self) -> None:
        self.recordings = _core._Recordings()
        self.structures: list[Structure] = []
        self._numbers: dict[Structure, int] = {}
        self._lock = threading.Lock()

    def number_of(self, structure: Structure) -> int:
        number = self._numbers.get(structure)
        if number is None:
            with self._lock:
                number = self._numbers[structure] = len(self.structures)
                self.structures.append(structure)
        return number

    def flatten_arguments(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> _Flat:
        leaves = Leaves()
        form = self._form(leaves.add(arguments), leaves.add(keywords) if keywords else _NO_KEYWORDS)
        return leaves.arrays, leaves.numbers, form, 0

    def flatten_result(self, result: Any, given: tuple[Any, ...]) -> _Flat:
        """`given` are the positional arguments that it was made from."""
        leaves = Leaves()
        structure = leaves.add(result)
        form = "" if result is None else self._form(Leaves().add(_fed_back(result, given)))
        return leaves.arrays, leaves.numbers, form, self.number_of(structure)

    def result_of(self, flat: _Flat) -> Any:
        arrays, numbers, _, note = flat
        return rebuild(self.structures[note], arrays, iter(numbers))

    def _form(self, positional: Structure, keywords: Structure = _NO_KEYWORDS) -> str:
        return str(self.number_of((tuple, (), positional, keywords)))


class _Shared:
    """What lasts from one call to the next."""

    def __init__(self) -> None:
        self.cache = _Cache()
        self.recordings = 0


def _fed_back(result: Any, given: tuple[Any, ...]) -> tuple[Any, ...]:
    """A result as the arguments of the next call. A single argument may come back bare."""
    if not isinstance(result, tuple | list):
        return (result,)
    if len(given) == 1 and (len(result) != 1 or Leaves().add(result) == Leaves().add(given[0])):
        return (result,)
    return tuple(result)


def _check_count(state: tuple[Any, ...], wanted: int) -> None:
    if len(state) != wanted:
        raise TypeError(
            f"repeat: the function must return an entry for each of its {wanted} arguments, but it "
            f"returns {len(state)}"
        )


class Compiled(Generic[_P, _R]):
    """A function that is recorded once and then replayed, as `compile` returns it."""

    def __init__(self, function: Callable[_P, _R]) -> None:
        if not callable(function):
            raise TypeError(f"compile: expected a function, but got {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self._function: Callable[..., Any] = function
        self._shared = _Shared()
        self._instances: dict[int, _Shared] = {}

    def __call__(self, *arguments: _P.args, **keywords: _P.kwargs) -> _R:
        """Replays the recording that suits these arguments, and first records one if need be."""
        result: _R
        if _core._is_recording():
            result = self._function(*arguments, **keywords)
        else:
            cache, body = self._start()
            flat = cache.flatten_arguments(arguments, keywords)
            result = cache.result_of(cache.recordings.call(body, flat))
        return result

    def repeat(self, count: int, /, *state: Any) -> Any:
        """Calls the function `count` times, each time with the last results as its arguments.

        A function that returns None gets the same arguments each time. The result is that of the
        last call, or the state itself if there is none.
        """
        count = operator.index(count)
        if count < 0:
            raise ValueError(f"repeat: cannot make {count} calls")
        if count == 0 or _core._is_recording():
            return self._repeat_plainly(count, state)
        cache, body = self._start(len(state))
        flat = cache.flatten_arguments(state, {})
        return cache.result_of(cache.recordings.repeat(body, count, flat))

    def explain(self, *arguments: _P.args, **keywords: _P.kwargs) -> str:
        """Describes the kernels that a call with these arguments would launch, and runs nothing."""
        cache, body = self._start()
        return _core._Recordings.explain(body, cache.flatten_arguments(arguments, keywords))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """A method has recordings of its own for each instance, until that instance goes away."""
        if instance is None:
            return self
        if id(instance) not in self._instances:
            if not type(instance).__weakrefoffset__:
                kind = type(instance).__name__
                raise TypeError(f"compile: a method needs '__weakref__' in the __slots__ of {kind}")
            weakref.finalize(instance, self._instances.pop, id(instance), None)
            self._instances[id(instance)] = _Shared()
        bound: Compiled[..., _R] = object.__new__(Compiled)
        bound._function = vars(bound)["__wrapped__"] = types.MethodType(self._function, instance)
        bound._shared = self._instances[id(instance)]
        return bound

    @property
    def recordings(self) -> int:
        """How many times the function has been called in order to record it."""
        return self._shared.recordings

    def __reduce__(self) -> Any:
        """A function that has been decorated goes by its name, as other functions do."""
        found: Any = sys.modules.get(self.__module__)
        name = getattr(self, "__qualname__", "")
        for part in name.split("."):
            found = getattr(found, part, None)
        return name if found is self else (Compiled, (self._function,))

    def _start(self, count: int | None = None) -> tuple[_Cache, Callable[..., _Flat]]:
        """The cache, and what records the function. `count` is how many arguments it must get."""
        cache = self._shared.cache
        if len(cache.structures) > _MOST_STRUCTURES:
            cache = self._shared.cache = _Cache()
        return cache, functools.partial(self._record, cache, count)

    def _record(
        self, cache: _Cache, count: int | None, flat: _Flat, variables: list[_core._Variable]
    ) -> _Flat:
        arrays, numbers, form, _ = flat
        structure = cache.structures[int(form)]
        values = [kind(x) for kind, x in zip(types_of_numbers(structure), numbers, strict=True)]
        arithmetic = Arithmetic(values, variables)
        _core._set_derivation(arithmetic)
        arguments, keywords = given = rebuild(structure, arrays, iter(arithmetic.arguments))
        if count is not None:
            _check_count(arguments, count)

        self._shared.recordings += 1
        entries = entries_of(given)
        result = self._function(*arguments, **keywords)
        # The function has changed a copy, so the caller would never see the change.
        if list(map(id, entries_of(given))) != list(map(id, entries)):
            raise ValueError(
                "compile: the function changes a list, a dict or an object that it is given; "
                "return the new entries instead, or write into the arrays with a[...] = x"
            )
        return cache.flatten_result(result, arguments)

    def _repeat_plainly(self, count: int, state: tuple[Any, ...]) -> Any:
        result, wanted = state[0] if len(state) == 1 else state, len(state)
        for _ in range(count):
            _check_count(state, wanted)
            result = self._function(*state)
            if result is not None:
                state = _fed_back(result, state)
        return result


def compile(function: Callable[_P, _R], /) -> Compiled[_P, _R]:
    """Records a function once for each set of shapes, strides and dtypes, and then replays it.

    The function takes and returns arrays and numbers, which may be nested in tuples, lists, dicts
    and dataclasses. It may write to arrays and use masks, but may not read items on the host.
    Claret arrays and Generators that it captures are used afresh at each call. All other Python
    values that it captures are fixed when it is recorded, and its other effects happen only then.
    """
    return Compiled(function)
