"""Recording a function once, so that later calls cost the host almost nothing.

A call that no recording suits is first rehearsed (rehearsal.py). That gives the guards which a
later call must pass (places.py), the library's recording of its ops, and its ending (endings.py).
"""

import contextlib
import functools
import operator
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, overload

from .. import _core
from .._core import _Unreplayed as Unreplayed
from .cache import Cache
from .kinds import Disturbed
from .loops import repeat_until
from .places import Changing
from .rehearsal import Rehearsal, fed_back
from .watching import Location, NeedsRealNumbers

__all__ = ["Compiled", "compile"]

_P = ParamSpec("_P")
_R = TypeVar("_R")

#: A rehearsal puts placeholders into objects that another one could reach too.
_rehearsing = threading.RLock()
#: These say nothing of whether the function can be replayed.
_PASSING_ERRORS = (MemoryError, _core.DeviceError, _core.BuildError)
_MOST_REHEARSALS = 8


class _Problem(NamedTuple):
    text: str
    location: Location | None


class Compiled(Generic[_P, _R]):
    """A function that is recorded once and then replayed, as `compile` returns it."""

    _guarded = ("_function",)

    def __init__(self, function: Callable[_P, _R], strict: bool = False) -> None:
        if not callable(function):
            raise TypeError(f"compile: expected a function, but got {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self._function: Callable[..., Any] = function
        self._strict = strict
        self._cache = Cache()
        self._loops = Cache()
        self._instances: dict[int, Cache] = {}
        self._warnings: set[str] = set()

    def __call__(self, *arguments: _P.args, **keywords: _P.kwargs) -> _R:
        """Replays the recording that suits this call, and first records one if need be."""
        result: _R = self._run([self._function, arguments, keywords], 1)[0]
        return result

    def repeat(self, count: int, /, *state: Any) -> Any:
        """Calls the function `count` times, each time with the last results as its arguments.

        A function that returns None gets the same arguments each time. The result is that of the
        last call, or the state itself if there is none.
        """
        count = operator.index(count)
        if count < 0:
            raise ValueError(f"repeat: cannot make {count} calls")
        result, wanted = state[0] if len(state) == 1 else state, len(state)
        roots: list[Any] = [self._function, state, {}]
        while count > 0:
            if len(roots[1]) != wanted:
                raise TypeError(
                    f"repeat: the function must return an entry for each of its {wanted} "
                    f"arguments, but it returns {len(roots[1])}"
                )
            del result  # so that the steps to come can use its memory
            result, steps = self._run(roots, count)
            count -= steps
        return result

    def repeat_until(self, done: Callable[..., Any], limit: int, /, *state: Any) -> Any:
        """Repeats the function until `done(*state)` is true, and at most `limit` times.

        The result is that of the plain while loop. If `done` gives an array, and a step changes
        nothing but arrays, the host looks at it only now and then.
        """
        if not callable(done) or not hasattr(limit, "__index__"):
            raise TypeError(
                "repeat_until: takes a function and an integer before the state, but got "
                f"{type(done).__name__} and {type(limit).__name__}"
            )
        loop = repeat_until if _core._is_recording() else _Loop(self._loops)
        return loop(self, done, operator.index(limit), state)

    def explain(self, *arguments: _P.args, **keywords: _P.kwargs) -> str:
        """Describes the kernels that a call with these arguments would launch, and runs nothing."""
        with _rehearsing, self._rehearse(arguments, keywords) as rehearsal:
            if rehearsal.error is not None:
                raise rehearsal.error
            if rehearsal.obstacle is not None:
                raise ValueError(
                    self._describe(_Problem(str(rehearsal.obstacle), rehearsal.location))
                )
            return rehearsal.recorder.explain(rehearsal.writer.arrays)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """A method has recordings of its own for each instance, until that instance goes away."""
        if instance is None or not hasattr(type(self._function), "__get__"):
            return self
        function = self._function.__get__(instance, owner)
        return _Method(self, function, instance) if hasattr(function, "__self__") else self

    def __getattr__(self, name: str) -> Any:
        """It has the function's own attributes too."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._function, name)

    def _cache_for(self, instance: object, first: Cache | None = None) -> Cache:
        if id(instance) not in self._instances and type(instance).__weakrefoffset__:
            weakref.finalize(instance, self._instances.pop, id(instance), None)
            self._instances[id(instance)] = first or Cache()
        return self._instances.get(id(instance), self._cache)

    @property
    def recordings(self) -> int:
        """How many times the function has been recorded."""
        return self._cache.count

    def __reduce__(self) -> Any:
        """A function that has been decorated goes by its name, as other functions do."""
        found: Any = sys.modules.get(self.__module__)
        name = getattr(self, "__qualname__", "")
        for part in name.split("."):
            found = getattr(found, part, None)
        return name if found is self else (Compiled, (self._function, self._strict))

    def _run(self, roots: list[Any], most: int) -> tuple[Any, int]:
        """Makes at least one call, and returns the last result and the number of calls.

        `roots` are the function, the arguments and the keywords. The arguments are replaced by
        those of the step that would follow.
        """
        cache = self._cache
        outcome = cache.run(roots, most)
        if type(outcome) is tuple:
            return outcome
        _, arguments, keywords = roots
        surprise = None
        if outcome is Unreplayed.UNRECORDED and cache.recordings.wants_recording():
            surprise = self._record(arguments, keywords)
            if type(outcome := cache.run(roots, 1)) is tuple:
                return outcome
        result = self._function(*arguments, **keywords)
        if surprise is not None:
            self._complain("obstacle", surprise)
        roots[1] = fed_back(result, arguments)
        return result, 1

    def _record(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> _Problem | None:
        """Returns the problem to report if the plain call does not fail as the rehearsal has."""
        if not _rehearsing.acquire(blocking=False):
            return None
        with contextlib.ExitStack() as stack:
            stack.callback(_rehearsing.release)
            rehearsal = stack.enter_context(self._rehearse(arguments, keywords))
            obstacle, error, location = rehearsal.obstacle, rehearsal.error, rehearsal.location
            if isinstance(error, _PASSING_ERRORS):
                return None
            is_lasting = not self._strict and not isinstance(obstacle, Disturbed)
            if rehearsal.ending is not None or is_lasting:
                with contextlib.suppress(*_PASSING_ERRORS):
                    self._cache.keep(rehearsal)
        if obstacle is not None:
            self._complain("obstacle", _Problem(str(obstacle), location))
        elif error is not None:
            return _Problem(
                f"a compiled function cannot be recorded if that raises {error!r}", location
            )
        elif self._cache.recordings.is_restless():
            text = f"it keeps being recorded again, since {self._cache.last_change} keeps changing"
            self._complain("restlessness", _Problem(text, None))
        return None

    @contextlib.contextmanager
    def _rehearse(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Iterator[Rehearsal]:
        """It tries again after a disturbance, and without placeholders if they may be to blame."""
        self._cache.count += 1
        changing: Changing | None = self._cache.changing
        for left in reversed(range(_MOST_REHEARSALS)):
            with Rehearsal(changing) as rehearsal:
                rehearsal.run(self._function, arguments, keywords)
                has_failed = rehearsal.error or isinstance(rehearsal.obstacle, NeedsRealNumbers)
                if has_failed and rehearsal.places.has_placeholders and left > 0:
                    changing = None
                elif not isinstance(rehearsal.obstacle, Disturbed) or left == 0:
                    yield rehearsal
                    return

    def _locate(self, problem: _Problem) -> Location:
        code = getattr(getattr(self._function, "func", self._function), "__code__", None)
        start = (
            Location(code.co_filename, code.co_firstlineno) if code else Location("<unknown>", 0)
        )
        return problem.location or start

    def _describe(self, problem: _Problem) -> str:
        file, line = self._locate(problem)
        return f"compile: {file}, line {line}: {problem.text}"

    def _complain(self, kind: str, problem: _Problem) -> None:
        if self._strict:
            raise ValueError(self._describe(problem))
        if kind not in self._warnings:
            self._warnings.add(kind)
            outcome = (
                "It runs as plain code" if kind == "obstacle" else "That is slower than plain code"
            )
            message = f"{self._describe(problem)}. {outcome}."
            warnings.warn_explicit(message, RuntimeWarning, *self._locate(problem))


class _Loop(Compiled[..., Any]):
    """A whole loop with a condition. If it cannot be replayed, its steps still can."""

    def __init__(self, cache: Cache) -> None:
        self._function, self._strict, self._cache = repeat_until, False, cache

    def _complain(self, kind: str, problem: _Problem) -> None:
        pass


class _Method(Compiled[..., Any]):
    """A compiled method that is bound to an instance. Its attributes are the unbound one's."""

    def __init__(self, unbound: Compiled[..., Any], function: Any, instance: object) -> None:
        self._unbound, self._function, self.__self__ = unbound, function, instance
        self.__wrapped__, self.__doc__ = function, unbound.__doc__
        self._cache = unbound._cache_for(instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._unbound, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Method) and self._function == other._function

    def __hash__(self) -> int:
        return hash(self._function)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self

    def __reduce__(self) -> Any:
        return Compiled, (self._function, self._strict)

    def _run(self, roots: list[Any], most: int) -> tuple[Any, int]:
        """A new instance that it returns is the next state, and shares these recordings."""
        outcome = super()._run(roots, most)
        for result in roots[1]:
            if type(result) is type(self.__self__):
                self._unbound._cache_for(result, self._cache)
        return outcome


@overload
def compile(function: Callable[_P, _R], /, *, strict: bool = False) -> Compiled[_P, _R]: ...
@overload
def compile(*, strict: bool = False) -> Callable[[Callable[_P, _R]], Compiled[_P, _R]]: ...
def compile(function: Callable[..., Any] | None = None, /, *, strict: bool = False) -> Any:
    """Records a function once, and then replays it. That never changes what the function does.

    A call is recorded again if an array has another shape, or if anything else that the function
    reads has changed. A function that cannot be replayed, such as one that prints or reads items on
    the host, runs as plain code, with one warning. With `strict` it raises ValueError instead.
    """
    return (
        functools.partial(Compiled, strict=strict)
        if function is None
        else Compiled(function, strict)
    )


Compiled.__module__ = compile.__module__ = "claret"
