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
from ._trees import Structure, entries_of, flatten, unflatten, with_scalars_uploaded

__all__ = ["Compiled", "compile"]

_P = ParamSpec("_P")
_R = TypeVar("_R")

# The arrays, the numbers, the number of the structure as arguments, and that of it as a result.
_Flat = tuple[Any, ...]

_MOST_STRUCTURES = 256
_NO_KEYWORDS = flatten({}, [], [])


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
        arrays: list[Any] = []
        numbers: list[Any] = []
        structure = (
            tuple,
            flatten(arguments, arrays, numbers),
            flatten(keywords, arrays, numbers) if keywords else _NO_KEYWORDS,
        )
        return with_scalars_uploaded(arrays), numbers, str(self.number_of(structure)), 0

    def flatten_result(self, result: Any, given: Structure) -> _Flat:
        """`given` is the structure of the positional arguments."""
        arrays: list[Any] = []
        numbers: list[Any] = []
        structure = flatten(result, arrays, numbers)
        is_spread = _is_spread(result, len(given) - 1) and (tuple, structure) != given
        fed_back = (tuple, *structure[1:]) if is_spread else (tuple, structure)
        form = "" if result is None else str(self.number_of((tuple, fed_back, _NO_KEYWORDS)))
        return with_scalars_uploaded(arrays), numbers, form, self.number_of(structure)

    def result_of(self, flat: _Flat) -> Any:
        arrays, numbers, _, note = flat
        return unflatten(self.structures[note], iter(arrays), iter(numbers))


class _Shared:
    """What lasts from one call to the next."""

    def __init__(self) -> None:
        self.cache = _Cache()
        self.recordings = 0


def _is_spread(result: Any, count: int) -> bool:
    """Whether a result has an entry for each of so many arguments."""
    return isinstance(result, tuple | list) and len(result) == count


class Compiled(Generic[_P, _R]):
    """What `compile` returns."""

    def __init__(self, function: Callable[_P, _R]) -> None:
        if not callable(function):
            raise TypeError(f"compile: expected a function, but got {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self._function: Callable[..., Any] = function
        self._shared = _Shared()
        self._instances: dict[int, _Shared] = {}

    def __call__(self, *arguments: _P.args, **keywords: _P.kwargs) -> _R:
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
        last call, or the tuple of the arguments if there is none.
        """
        count = operator.index(count)
        if count < 0:
            raise ValueError(f"repeat: cannot make {count} calls")
        if count == 0 or _core._is_recording():
            return self._repeat_plainly(count, state)
        cache, body = self._start()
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
            weakref.finalize(instance, self._instances.pop, id(instance), None)
            self._instances[id(instance)] = _Shared()
        bound: Compiled[..., _R] = object.__new__(Compiled)
        bound._function = types.MethodType(self._function, instance)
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

    def _start(self) -> tuple[_Cache, Callable[..., _Flat]]:
        cache = self._shared.cache
        if len(cache.structures) > _MOST_STRUCTURES:
            cache = self._shared.cache = _Cache()
        return cache, functools.partial(self._record, cache)

    def _record(self, cache: _Cache, flat: _Flat, variables: list[_core._Variable]) -> _Flat:
        arrays, values, form, _ = flat
        self._shared.recordings += 1
        structure = cache.structures[int(form)]
        arithmetic = Arithmetic(values, variables)
        _core._set_derivation(arithmetic)
        given = unflatten(structure, iter(arrays), iter(arithmetic.arguments))
        entries = entries_of(given)
        result = self._function(*given[0], **given[1])
        # The function has changed a copy, so the caller would never see the change.
        if list(map(id, entries_of(given))) != list(map(id, entries)):
            raise ValueError(
                "compile: the function changes a list or a dict that it is given; return the new "
                "entries instead, or write into the arrays with a[...] = x"
            )
        return cache.flatten_result(result, structure[1])

    def _repeat_plainly(self, count: int, state: tuple[Any, ...]) -> Any:
        result = state
        for _ in range(count):
            result = self._function(*state)
            is_whole = len(state) == 1 and flatten(result, [], []) == flatten(state[0], [], [])
            if result is not None:
                state = (
                    tuple(result) if _is_spread(result, len(state)) and not is_whole else (result,)
                )
        return result


def compile(function: Callable[_P, _R], /) -> Compiled[_P, _R]:
    """Records a function once for each set of shapes, strides and dtypes, and then replays it.

    The function takes and returns arrays and numbers, which may be nested in tuples, lists and
    dicts. It may write to arrays and use masks, but may not read items on the host. Claret arrays
    and Generators that it captures are used afresh at each call. All other Python values that it
    captures are fixed when it is recorded, and its other effects happen only then.
    """
    return Compiled(function)
