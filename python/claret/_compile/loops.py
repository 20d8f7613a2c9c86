"""Gives a loop with a condition, and its state of Python's objects, to the library to run."""

from collections.abc import Callable, Iterator
from typing import Any

from .. import _core, _rehearsing
from .._core import Array
from .._trees import children, rebuilt
from . import kinds
from .kinds import Obstacle
from .rehearsal import fed_back

State = tuple[Any, ...]


def _entries_of(tree: Any) -> list[Any] | None:
    """Anything but a plain container is a leaf here, which a step must return as it is."""
    # A rehearsal that enters the module dataclasses has to guard every attribute in reach.
    is_plain = isinstance(tree, tuple | list | dict) or hasattr(type(tree), "__dataclass_fields__")
    return children(tree) if is_plain else None


def _is_array(leaf: Any) -> bool:
    return isinstance(leaf, Array) and kinds.is_clarets(type(leaf))


def _arrays_in(tree: Any) -> Iterator[Array]:
    if _is_array(tree):
        yield tree
    for entry in _entries_of(tree) or ():
        yield from _arrays_in(entry)


def _replaced(tree: Any, arrays: Iterator[Array | None]) -> Any:
    """The tree with these in its arrays' places. A part that gets none stays the same object."""
    if _is_array(tree):
        return tree if (array := next(arrays)) is None else array
    old = _entries_of(tree) or []
    new = [_replaced(entry, arrays) for entry in old]
    return tree if all(a is b for a, b in zip(old, new, strict=True)) else rebuilt(tree, new)


def _differ_only_in_arrays(a: Any, b: Any) -> bool:
    if a is b or (_is_array(a) and _is_array(b)):
        return True
    own, others = _entries_of(a), _entries_of(b)
    if own is None or others is None or type(a) is not type(b):
        return kinds.is_value(a) and _core._is_same(a, b)
    has_same_keys = list(a) == list(b) if isinstance(a, dict) else len(own) == len(others)
    return has_same_keys and all(map(_differ_only_in_arrays, own, others))


class Iteration:
    """python/src/compile.cpp calls its methods."""

    def __init__(self, step: Callable[..., Any], done: Callable[..., Any], state: State) -> None:
        self._step, self._done, self._state = step, done, state
        self._rehearsal = _rehearsing.current.get()
        self.can_be_rehearsed = self._rehearsal is not None
        self.result = state[0] if len(state) == 1 else state

    def arrays(self) -> list[Array]:
        return list(_arrays_in(self._state))

    def replace(self, arrays: list[Array | None]) -> None:
        if self.result is not None:
            self.result = _replaced(self.result, iter(arrays))

    def is_done(self) -> Any:
        return self._done(*self._state)

    def advance(self) -> None:
        self.result = None  # so that the step can use its memory
        self.result = self._step(*self._state)
        self._state = _following(self.result, self._state)

    def rehearse_step(self, arrays: list[Array | None]) -> list[Array]:
        assert self._rehearsal is not None
        state = _replaced(self._state, iter(arrays))
        following = _following(self._rehearsal.call_for_loop(self._step, *state), state)
        if not _differ_only_in_arrays(state, following):
            self._rehearsal.abandon(Obstacle.cannot("loop on a step that changes more than arrays"))
        return list(_arrays_in(following))

    def rehearse_condition(self, arrays: list[Array | None]) -> Any:
        return _rehearsing.call_for_loop(self._done, *_replaced(self._state, iter(arrays)))


def _following(result: Any, state: State) -> State:
    following = fed_back(result, state)
    if len(following) != len(state):
        raise TypeError(
            f"repeat_until: the function must return an entry for each of its {len(state)} "
            f"arguments, but it returns {len(following)}"
        )
    return following


def repeat_until(
    step: Callable[..., Any], done: Callable[..., Any], limit: int, state: State
) -> Any:
    iteration = Iteration(step, done, state)
    _core._repeat_until(iteration, limit)
    return iteration.result
