"""Calls a function in a way that leaves no trace, in order to learn what a real call would do.

Its ops are logged and not run, and whatever it does to Python's objects is noted and then undone.
"""

import contextvars
import gc
import pickle
from collections.abc import Callable
from typing import Any, NoReturn, Self

import numpy as np

from .. import _core, _rehearsing
from .._numbers import Arithmetic
from . import kinds
from .endings import Ending, EndingWriter
from .kinds import Obstacle
from .places import Changing, Places
from .signals import Postponement
from .watching import Location, Watcher


def fed_back(result: Any, given: tuple[Any, ...]) -> tuple[Any, ...]:
    """A result as the arguments of the next call. A single argument may come back bare."""
    if result is None:
        return given
    if not isinstance(result, tuple | list):
        return (result,)
    is_bare = len(given) == 1 and (len(result) != 1 or _depth(result) == _depth(given[0]))
    return (result,) if is_bare else tuple(result)


def _depth(tree: Any) -> int:
    """How many sequences of one entry lie within each other."""
    return 1 + _depth(tree[0]) if isinstance(tree, tuple | list) and len(tree) == 1 else 0


def _state_of_numpys_draws() -> bytes:
    return pickle.dumps(np.random.get_state(legacy=False))


class Rehearsal:
    """It ends in one of three ways: with an `ending`, an `obstacle` or an `error`."""

    def __init__(self, changing: Changing | None) -> None:
        self.recorder = _core._Recorder()
        self.arithmetic = Arithmetic(self.recorder)
        self.places = Places(self.recorder, self.arithmetic, changing)
        self.writer = EndingWriter(self.places)
        self.ending: Ending | None = None
        self.obstacle: Obstacle | None = None
        self.error: BaseException | None = None
        self._signals = Postponement()
        self._watcher = Watcher(self.places, self.recorder, self._signals)

    def __enter__(self) -> Self:
        self._signals.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self.arithmetic.close()
        self.recorder.close()
        self._signals.__exit__()

    @property
    def location(self) -> Location | None:
        return self._watcher.location

    def run(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> None:
        # The finalizers of other objects would seem to be a part of the function.
        collects = gc.isenabled()
        gc.disable()
        try:
            self._run(function, arguments, keywords)
        except Obstacle as obstacle:
            self.obstacle = obstacle.with_traceback(None)
        except RecursionError:
            self.obstacle = Obstacle.cannot("follow objects that lie so deep within each other")
        finally:
            self.places.restore()
            if collects:
                gc.enable()

    def call_for_loop(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a function that stands for any number of calls, and so must change only arrays.

        It is watched a second time, since the objects that the rehearsed function has made are
        nothing to that one's guards.
        """
        places = Places(None, self.arithmetic, None)
        with self._watcher.paused():
            places.start(function, arguments, {})
        watcher = Watcher(places, self.recorder, self._signals)
        try:
            result, _ = _core._call_watched(watcher, lambda: function(*arguments))
            with self._watcher.paused():
                for holder in places.holders:
                    if any(holder.effects()):
                        is_named = holder.label and not holder.label.startswith("arguments")
                        what = holder.label if is_named else "a variable or a container"
                        raise Obstacle.cannot(f"loop on a step that changes {what}")
            if watcher.obstacle is not None:
                raise watcher.obstacle
        except Obstacle as obstacle:
            self.abandon(obstacle)
        return result

    def abandon(self, obstacle: Obstacle) -> NoReturn:
        self._watcher.obstacle = self._watcher.obstacle or obstacle
        raise obstacle

    def _run(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> None:
        given = self.places.start(function, arguments, keywords)
        draws = _state_of_numpys_draws()

        def call() -> Any:
            _rehearsing.current.set(self)
            try:
                return function(*given, **keywords)
            except Obstacle:
                return None
            except BaseException as error:
                self.error = error.with_traceback(None)

        # NumPy keeps settings such as errstate in the context, which is thrown away.
        result, was_watched = contextvars.copy_context().run(
            _core._call_watched, self._watcher, call
        )
        has_drawn = draws != _state_of_numpys_draws()
        if has_drawn and self.places.is_alone:
            np.random.set_state(pickle.loads(draws))
        if self._watcher.obstacle is not None:
            raise self._watcher.obstacle
        if not was_watched:
            raise Obstacle.cannot("be recorded inside a debugger")
        if has_drawn:
            raise Obstacle.cannot(kinds.DRAWS_ON_THE_HOST)
        if self.error is None:
            try:
                self.ending = self.writer.write(result, fed_back(result, given))
            except ValueError as error:
                raise Obstacle(str(error)) from None
            if any(map(_core._is_picked, self.writer.arrays)):
                self.ending = None
                raise Obstacle.cannot("return or keep a view at a computed index; copy() it")
