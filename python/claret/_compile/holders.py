"""The objects whose entries a function can change. Each remembers what it held at first."""

import operator
import types
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from .. import _core
from .kinds import Obstacle, container_of, slots_of

#: A native function, and its arguments.
Change = tuple[Any, ...]


class Holder:
    """Its entries are first as the caller left them, and then as the rehearsal gets them."""

    def __init__(self, target: Any, node: int, label: str) -> None:
        self.target, self.node, self.label = target, node, label
        self.original = self.read()
        self.given = dict(self.original)

    def read(self) -> dict[Any, Any]:
        raise NotImplementedError

    def changes(self, old: dict[Any, Any], new: dict[Any, Any]) -> Iterator[Change]:
        """The calls that turn one set of entries into the other."""
        raise NotImplementedError

    def substitute(self, entries: dict[Any, Any]) -> None:
        """Gives the rehearsal these entries in place of the caller's."""
        now = self.read()
        self.given |= entries
        self._perform(self.changes(now, now | entries))

    def effects(self) -> Iterator[Change]:
        """The calls that do what the rehearsal has done."""
        return self.changes(self.given, self.read())

    def restore(self) -> None:
        self._perform(self.changes(self.read(), self.original))

    @staticmethod
    def _perform(changes: Iterator[Change]) -> None:
        for function, *arguments in changes:
            function(*arguments)


class Container(Holder):
    """A list, a deque or a dict, all of whose entries are guarded."""

    def read(self) -> dict[Any, Any]:
        base = container_of(self.target)
        is_dict = issubclass(base, dict)
        return dict(base.items(self.target) if is_dict else enumerate(base.__iter__(self.target)))

    def changes(self, old: dict[Any, Any], new: dict[Any, Any]) -> Iterator[Change]:
        if list(old) == list(new) and all(map(operator.is_, old.values(), new.values())):
            return
        base = container_of(self.target)
        yield base.clear, self.target
        if issubclass(base, dict):
            yield from ((base.__setitem__, self.target, *entry) for entry in new.items())
        else:
            yield base.extend, self.target, tuple(new.values())


class Namespace(Holder):
    """A dict of attributes or globals. An entry is guarded once some code has named it."""

    access = _core._Access.ITEM
    _put: Callable[..., None] = dict.__setitem__
    _drop: Callable[..., None] = dict.__delitem__

    def __init__(self, target: Any, node: int, label: str) -> None:
        super().__init__(target, node, label)
        self.named: set[str] = set()
        #: Those of them that it has, or whose absence must be checked.
        self.guarded: set[str] = set()

    def names(self) -> Collection[str]:
        return self.original

    def read(self) -> dict[Any, Any]:
        return dict(self.target)

    def changes(self, old: dict[Any, Any], new: dict[Any, Any]) -> Iterator[Change]:
        kind = type(self)
        for name in old.keys() - new.keys():
            yield kind._drop, self.target, name
        for name, value in new.items():
            if name not in old or old[name] is not value:
                yield kind._put, self.target, name, value


class Globals(Namespace):
    """An import changes a module's globals too, and must not be undone or repeated."""

    def changes(self, old: dict[Any, Any], new: dict[Any, Any]) -> Iterator[Change]:
        sides = [
            {
                name: side[name]
                for name in self.named & side.keys()
                if not self._is_import(side, name)
            }
            for side in (old, new)
        ]
        return super().changes(*sides)

    def _is_import(self, entries: dict[Any, Any], name: str) -> bool:
        return name not in self.original and isinstance(entries[name], types.ModuleType)


class ClassAttributes(Namespace):
    _put, _drop = type.__setattr__, type.__delattr__

    def read(self) -> dict[Any, Any]:
        return dict(vars(self.target))


class Slots(Namespace):
    """The attributes that an object keeps outside any dict, or the contents of a closure's cell."""

    access = _core._Access.ATTRIBUTE
    _put, _drop = object.__setattr__, object.__delattr__

    def names(self) -> Collection[str]:
        is_cell = isinstance(self.target, types.CellType)
        return ["cell_contents"] if is_cell else slots_of(type(self.target))

    def read(self) -> dict[Any, Any]:
        entries = {name: _core._attribute_of(self.target, name) for name in self.names()}
        return {name: value for name, value in entries.items() if value is not _core._missing}


class HostData:
    """A NumPy array, a set or a bytearray. A recording depends on all of its items."""

    def __init__(self, target: Any, label: str) -> None:
        self.target, self.label = target, label
        self.original: Any = target.copy("A") if isinstance(target, np.ndarray) else target.copy()

    def _is_changed(self) -> bool:
        return not _core._is_same(self.target, self.original)

    def effects(self) -> Iterator[Change]:
        if self._is_changed():
            raise Obstacle.cannot(
                f"change the {type(self.target).__name__} {self.label} on the host"
            )
        return iter(())

    def restore(self) -> None:
        if not self._is_changed():
            return
        if isinstance(self.target, set):
            self.target.clear()
            self.target |= self.original
        elif isinstance(self.target, bytearray):
            self.target[:] = self.original
        else:
            if self.target.shape != self.original.shape:
                self.target.shape = self.original.shape
            self.target[...] = self.original


class ArrayShape:
    """Assigning to the shape of an Array changes the object, and not its items."""

    def __init__(self, target: _core.Array, label: str) -> None:
        self.target, self.label, self.original = target, label, target.shape

    def effects(self) -> Iterator[Change]:
        if self.target.shape != self.original:
            raise Obstacle.cannot(f"assign to the shape of {self.label}")
        return iter(())

    def restore(self) -> None:
        if self.target.shape != self.original:
            self.target.shape = self.original
