"""The objects whose entries a function can change. Each remembers what it held at first."""

import types
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from .. import _core
from .kinds import Disturbed, Obstacle, container_of, slots_of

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
        """They disturb no loop over the container, unless its keys or its length change."""
        base = container_of(self.target)
        is_dict = issubclass(base, dict)
        if list(old) != list(new):
            yield base.clear, self.target
            old = {}
        if not old and new and not is_dict:
            yield base.extend, self.target, tuple(new.values())
            return
        for key, value in new.items():
            if key not in old or old[key] is not value:
                yield base.__setitem__, self.target, key, value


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
        #: The names that the function stores to, or None if every change is the function's.
        self.stored: Collection[str] | None = None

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

    def effects(self) -> Iterator[Change]:
        now = self.read()
        foreign = self._changed_by_others(now)
        if not foreign.isdisjoint(self.guarded):
            raise Disturbed.cannot(
                f"be recorded while another thread changes {self.label or 'a global'}"
            )
        return self.changes(_without(foreign, self.given), _without(foreign, now))

    def restore(self) -> None:
        now = self.read()
        foreign = self._changed_by_others(now)
        self._perform(self.changes(_without(foreign, now), _without(foreign, self.original)))

    def _changed_by_others(self, now: dict[Any, Any]) -> set[str]:
        if self.stored is None:
            return set()
        return {
            name
            for name in (now.keys() | self.given.keys()).difference(self.stored)
            if now.get(name, _core._missing) is not self.given.get(name, _core._missing)
        }


def _without(names: set[str], entries: dict[Any, Any]) -> dict[Any, Any]:
    return {name: value for name, value in entries.items() if name not in names}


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
    """The attributes that an object keeps outside any dict."""

    access = _core._Access.ATTRIBUTE
    _put, _drop = object.__setattr__, object.__delattr__

    def names(self) -> Collection[str]:
        return slots_of(type(self.target))

    def read(self) -> dict[Any, Any]:
        entries = {name: _core._attribute_of(self.target, name) for name in self.names()}
        return {name: value for name, value in entries.items() if value is not _core._missing}


class Cell(Slots):
    """A closure's variable, whose name is the label."""

    def names(self) -> Collection[str]:
        return ["cell_contents"]

    def _changed_by_others(self, now: dict[Any, Any]) -> set[str]:
        return set() if self.label in (self.stored or ()) else super()._changed_by_others(now)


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
