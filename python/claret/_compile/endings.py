"""Writes down how a rehearsal ended: its result, and what it did to the objects that it reached."""

import collections
import enum
import types
from typing import Any, NamedTuple

from .. import _core
from .._core import _Check as Check
from .._core import _Make as Make
from .._numbers import Number, fixed, peeked
from .._scalars import CLASSES
from . import holders, kinds
from .kinds import Obstacle
from .places import Places


class Feedback(NamedTuple):
    """How `repeat` makes one call's arguments, hidden ones included, with no look at the objects.

    An array's position counts the last call's arguments and then its results. A number's counts its
    results.
    """

    arrays: tuple[int, ...]
    numbers: tuple[int, ...]
    #: For each node, whether the ending uses it.
    is_needed: tuple[bool, ...]


class Ending(NamedTuple):
    """python/src/guards.cpp performs it. Each instruction adds a value after the guards' nodes."""

    instructions: tuple[tuple[int, Any, tuple[int, ...]], ...]
    #: The positions of the result, and of the arguments that `repeat` makes of it.
    result: int
    following: int
    feedback: Feedback | None


class EndingWriter:
    """It also gathers the arrays and the numbers that a replay must compute."""

    def __init__(self, places: Places) -> None:
        self.arrays: list[_core.Array] = []
        self.numbers: list[Any] = []
        self._places = places
        self._instructions: list[tuple[int, Any, tuple[int, ...]]] = []
        #: Where each new object is among the values, and the object itself so that its id stays.
        self._made: dict[int, tuple[int, Any]] = {}
        self._nodes_used: set[int] = set()

    def write(self, result: Any, following: tuple[Any, ...]) -> Ending:
        """`following` are the arguments of the step that would follow in `repeat`."""
        for holder in self._places.holders:
            for change in holder.effects():
                self._call(*change)
        positions = self._value(result), self._value(following)
        return Ending(tuple(self._instructions), *positions, self._feedback(following))

    def _add(self, make: Make, detail: Any = None, operands: tuple[int, ...] = ()) -> int:
        self._instructions.append((make.value, detail, operands))
        return len(self._places.nodes) + len(self._instructions) - 1

    def _call(self, function: Any, *arguments: Any) -> int:
        return self._add(Make.CALL, function, tuple(map(self._value, arguments)))

    def _value(self, x: Any) -> int:
        if type(x) is Number and kinds.is_number(peeked(x)):
            self.numbers.append(x)
            number = self._add(Make.NUMBER, len(self.numbers) - 1)
            return self._add(Make.CALL, type(peeked(x)), (number,))
        if type(x) is Number:
            return self._add(Make.CONSTANT, fixed(x))
        if id(x) in self._places.known:
            self._nodes_used.add(node := self._places.known[id(x)])
            return node
        if id(x) not in self._made:
            self._made[id(x)] = self._new(x), x
        return self._made[id(x)][0]

    def _new(self, x: Any) -> int:
        kind = type(x)
        if kind in CLASSES:
            self.arrays.append(x)
            _ = x.shape  # a selection by a mask would have to be counted
            return self._add(Make.ARRAY, len(self.arrays) - 1)
        is_made_whole = isinstance(x, tuple) or kinds.is_value(x)
        if is_made_whole and not isinstance(x, enum.Enum) and getattr(x, "__dict__", None):
            raise Obstacle.cannot(
                f"return or keep a new {kinds.describe(kind)} that has attributes"
            )
        if isinstance(x, tuple):
            entries = self._add(Make.TUPLE, None, tuple(map(self._value, x)))
            if kind is tuple:
                return entries
            return self._add(Make.CALL, tuple.__new__, (self._value(kind), entries))
        if kind is slice:
            return self._call(slice, x.start, x.stop, x.step)
        if kind is types.MethodType:
            return self._call(kind, x.__func__, x.__self__)
        if kinds.is_constant(x):
            return self._add(Make.CONSTANT, x)
        if not kinds.is_transparent(kind) or hasattr(kind, "__del__"):
            raise Obstacle.cannot(f"return or keep a new {kinds.describe(kind)}")
        return self._instance(x)

    def _instance(self, x: Any) -> int:
        """It is made empty and then filled, since its entries may refer to it."""
        kind = type(x)
        base = next(base for base in kind.__mro__ if kinds.is_native_class(base))
        position = self._call(base.__new__, kind)
        self._made[id(x)] = position, x
        parts: list[holders.Holder] = [holders.Slots(x, 0, "")]
        if base is collections.deque:
            self._call(base.__init__, x, (), x.maxlen)
        if kinds.container_of(x):
            parts.append(holders.Container(x, 0, ""))
        if (table := _core._attribute_of(x, "__dict__")) is not _core._missing:
            self._made[id(table)] = self._call(object.__getattribute__, x, "__dict__"), table
            parts.append(holders.Namespace(table, 0, ""))
        for part in parts:
            for change in part.changes({}, part.original):
                self._call(*change)
        return position

    def _feedback(self, following: tuple[Any, ...]) -> Feedback | None:
        """There is none unless the guards hold again, on the same objects where that matters."""
        guards, nodes = self._places.guards, self._places.nodes
        found = _core._match(tuple(guards), (nodes[0], following, {}))
        if found is None:
            return None
        kinds_of_nodes = [Check(guard.check) for guard in guards]
        for node in self._nodes_used:
            if kinds_of_nodes[node] is not Check.ARRAY and found[node] is not nodes[node]:
                return None
        array_nodes = [node for node, check in enumerate(kinds_of_nodes) if check is Check.ARRAY]
        arrays = [nodes[node] for node in array_nodes] + self.arrays
        positions = {id(array): position for position, array in enumerate(arrays)}
        first = len(self.numbers)
        self.numbers += [
            x for x, check in zip(found, kinds_of_nodes, strict=True) if check is Check.NUMBER
        ]
        return Feedback(
            # A native object, such as a sparse matrix, gives a new handle to its array each time.
            tuple(positions.get(id(found[node]), own) for own, node in enumerate(array_nodes)),
            tuple(range(first, len(self.numbers))),
            tuple(node in self._nodes_used for node in range(len(nodes))),
        )
