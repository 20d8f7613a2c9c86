"""Finds the places that a function can reach, and writes a guard for each.

A place is an argument, a global, a closure's variable, an attribute or an entry of a container. Its
guard says how to get there from an earlier place, and what must be found. Most guards ask for a
type and not for an object, so one recording serves all calls whose objects are arranged alike.

Attributes and globals are followed only once code that runs has named them. So what a function
never looks at, such as a list of losses beside the weights, may change freely.
"""

import builtins
import collections
import dataclasses
import enum
import functools
import sys
import types
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._core import _Access as Access
from .._core import _Check as Check
from .._numbers import Arithmetic
from . import holders, kinds
from .kinds import Obstacle

#: Beyond this many, the guards would take longer than most plain calls.
MOST_PLACES = 20_000


class Guard(NamedTuple):
    """python/src/guards.cpp checks these. Each gives the node of its own position."""

    parent: int
    access: int
    key: Any
    check: int
    detail: Any
    #: Whether no other such guard may find the same object.
    is_distinct: bool


class Role(enum.Enum):
    """What becomes of a number at a place."""

    #: Nothing can take its place, as in the defaults of a function, so it is a constant.
    FIXED = enum.auto()
    #: It is a hidden argument once it has been seen to change.
    CAPTURED = enum.auto()
    #: It is an argument, or lies in the containers and dataclasses among them.
    ARGUMENT = enum.auto()


class Place(NamedTuple):
    parent: int
    access: Access
    key: Any
    #: How the user would spell it.
    label: str
    role: Role = Role.FIXED


class Changing:
    """Learns which captured numbers change from one recording to the next.

    Those become hidden arguments. The rest stay constants, which cost nothing at a replay.
    """

    def __init__(self) -> None:
        self._first: dict[str, Any] = {}
        self._changed: set[str] = set()

    def has_changed(self, label: str, number: Any) -> bool:
        if self._first.setdefault(label, number) != number:
            self._changed.add(label)
        return label in self._changed


class _Function(NamedTuple):
    function: types.FunctionType
    node: int


class Places:
    """What one rehearsal has reached. `changing` is None if all numbers are to be constants."""

    def __init__(
        self, recorder: _core._Recorder | None, arithmetic: Arithmetic, changing: Changing | None
    ) -> None:
        self.guards: list[Guard] = []
        self.labels: list[str] = []
        #: The object at each guard's place, as the rehearsal gets it.
        self.nodes: list[Any] = []
        #: The node of each object whose identity matters, by its id.
        self.known: dict[int, int] = {}
        self.holders: list[holders.Holder | holders.HostData | holders.ArrayShape] = []
        self.has_placeholders = False
        #: With no other thread, every change is the function's own.
        self.is_alone = len(sys._current_frames()) == 1

        self._recorder, self._arithmetic, self._changing = recorder, arithmetic, changing
        self._attributes: list[holders.Namespace] = []
        self._names: set[str] = set()
        self._is_reflective = False
        self._namespaces: dict[int, holders.Namespace] = {}
        self._roles: dict[holders.Namespace, Role] = {}
        self._functions: dict[int, list[_Function]] = collections.defaultdict(list)
        self._entered: set[int] = set()
        self._cells: dict[str, list[Place]] = collections.defaultdict(list)
        self._variables: set[str] = set()
        self._records: list[holders.Namespace] | None = []
        self._stored: set[str] = set()

    # What the function's code does.

    def start(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Returns the arguments for the rehearsal. The keywords are changed in place."""
        name = getattr(function, "__name__", "the function")
        self._visit(Place(0, Access.ROOT, 0, name), function)
        given = self._visit(Place(0, Access.ROOT, 1, "arguments", Role.ARGUMENT), arguments)
        self._visit(Place(0, Access.ROOT, 2, "keywords", Role.ARGUMENT), keywords)
        return given

    def enter(self, code: types.CodeType) -> bool:
        """Notes a call. Returns whether the code is that of a function that has been reached."""
        if not self._is_reached(code):
            self._reach_special_methods(code)
        if not self._is_reached(code):
            return False
        if id(code) not in self._entered:
            self._mark_as_entered(code)
        while reached := self._functions.get(id(code)):
            self._visit_scopes(*reached.pop())
        return True

    def use_global(self, frame: types.FrameType, name: str) -> None:
        scope = frame.f_globals
        if id(scope) not in self._namespaces:
            node = self._add(Place(0, Access.GIVEN, scope, "globals"), scope, Check.NOTHING)
            self.known.setdefault(id(scope), node)
            self._add_namespace(holders.Globals(scope, node, ""), Role.CAPTURED)
        self._follow(self._namespaces[id(scope)], name, even_if_missing=True)
        builtin = None if name in scope else frame.f_builtins.get(name)
        if isinstance(builtin, types.BuiltinFunctionType | type):
            kinds.require_pure(builtin)

    def use_variable(self, name: str) -> None:
        """Notes the use of a variable that may be a closure's."""
        self._variables.add(name)
        for place in self._cells.pop(name, ()):
            self._visit(place, self.nodes[place.parent][place.key])

    def use_attribute(self, name: str) -> None:
        if name not in self._names:
            self._names.add(name)
            for holder in list(self._attributes):
                self._follow(holder, name)

    def use_any_attribute(self) -> None:
        """For code that computes the names of attributes."""
        if not self._is_reflective:
            self._is_reflective = True
            for holder in list(self._attributes):
                self._follow_all(holder)

    def use_equality(self) -> None:
        """A SimpleNamespace compares all of its attributes, in native code."""
        records, self._records = self._records or [], None
        for holder in records:
            self._follow_all(holder)

    def store(self, name: str) -> None:
        """Notes that the function binds or deletes a global, a variable or an attribute."""
        self._stored.add(name)

    def use_module(self, name: str) -> None:
        node = self._add(Place(0, Access.GIVEN, sys.modules, "modules"), None, Check.NOTHING)
        self._visit(Place(node, Access.ITEM, name, name), sys.modules.get(name, _core._missing))

    def use_object(self, value: Any, label: str) -> None:
        if id(value) not in self.known:
            self._visit(Place(0, Access.GIVEN, value, label), value)

    def is_held_by_an_object(self, value: Any) -> bool:
        """Whether it is at a place other than a plain variable."""
        return any(
            x is value and not label.isidentifier()
            for x, label in zip(self.nodes, self.labels, strict=True)
        )

    def restore(self) -> None:
        """Undoes all that the rehearsal has done to the objects."""
        for holder in self.holders:
            holder.restore()

    # Functions.

    def _is_reached(self, code: types.CodeType) -> bool:
        return id(code) in self._entered or id(code) in self._functions

    def _reach_special_methods(self, code: types.CodeType) -> None:
        """Python calls methods such as __add__ without any code naming them."""
        self.use_attribute(code.co_name)
        for holder in list(self._attributes):
            for name, value in holder.original.items():
                is_method = isinstance(value, types.FunctionType | staticmethod | classmethod)
                if is_method and str(name).startswith("__") and not self._is_reached(code):
                    self._follow(holder, name)

    def _mark_as_entered(self, code: types.CodeType) -> None:
        """The functions that this code defines close over its own variables and its closure's."""
        self._entered.add(id(code))
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self._mark_as_entered(constant)

    def _visit_function(self, place: Place, function: types.FunctionType) -> None:
        node = self._add_distinct(place, function, Check.TYPE, types.FunctionType)
        self._visit_parts(node, ["__code__"])
        self._visit_attributes(node, function, place._replace(label=function.__name__))
        self._functions[id(function.__code__)].append(_Function(function, node))

    def _visit_scopes(self, function: types.FunctionType, node: int) -> None:
        label = function.__name__
        scope = function.__globals__
        self._add(Place(node, Access.ATTRIBUTE, "__globals__", label), scope, Check.IS, scope)
        self._visit_parts(node, ["__defaults__", "__kwdefaults__"])
        if cells := function.__closure__:
            closure = Place(node, Access.ATTRIBUTE, "__closure__", label)
            parent = self._add(closure, cells, Check.NOTHING)
            for position, name in enumerate(function.__code__.co_freevars):
                self._cells[name].append(Place(parent, Access.ITEM, position, name))
                if name in self._variables:
                    self.use_variable(name)

    def _visit_trusted_function(self, place: Place, function: types.FunctionType) -> None:
        """It is not watched, so all that it may have been handed is followed at once."""
        node = self._add(place, function, Check.IS, function)
        wrapped = getattr(function, "__wrapped__", None)
        if hasattr(function, "registry"):
            raise Obstacle.cannot(f"follow the registry of {place.label}")
        if isinstance(wrapped, types.FunctionType):
            self._visit_parts(node, ["__wrapped__"])
        elif wrapped is None and "<locals>" in function.__qualname__:
            self._visit_parts(node, ["__closure__"])

    # Objects.

    def _visit(self, place: Place, value: Any) -> Any:
        """Adds the guards of a place and of what it leads to. Returns what the rehearsal gets."""
        kind = type(value)
        if kinds.is_number(value):
            return self._visit_number(place, value)
        if isinstance(value, tuple) and kinds.is_transparent(kind):
            return self._visit_tuple(place, value)
        if kind is slice:
            return self._visit_slice(place, value)
        if id(value) in self.known:
            self._visit_again(place, value)
        elif kinds.is_value(value):
            self._visit_subclass(self._add(place, value, Check.SAME, value), value, place)
        elif issubclass(kind, _core.Array):
            if self._recorder is not None:
                self._recorder.add_array(value)
            node = self._add_distinct(place, value, Check.ARRAY, kind)
            self.holders.append(holders.ArrayShape(value, place.label))
            if not kinds.is_clarets(kind):
                self._visit_subclass(node, value, place)
        elif kinds.is_native_function(value):
            self._add(place, value, Check.SAME, value)
            kinds.require_pure(value)
        elif kind is types.FunctionType:
            is_trusted = kinds.is_trusted(value.__globals__.get("__name__"))
            (self._visit_trusted_function if is_trusted else self._visit_function)(place, value)
        elif kind is types.CellType:
            node = self._add_distinct(place, value, Check.TYPE, kind)
            cell = holders.Cell(value, node, place.label)
            self._follow(self._add_namespace(cell, Role.CAPTURED), "cell_contents")
        elif issubclass(kind, type):
            self._visit_type(place, value)
        elif issubclass(kind, types.ModuleType):
            self._visit_module(place, value)
        elif kind in (np.ndarray, np.memmap, set, bytearray):
            self._visit_host_data(place, value)
        else:
            self._visit_instance(place, value)
        return value

    def _visit_number(self, place: Place, number: Any) -> Any:
        is_variable = self._changing is not None and (
            place.role is Role.ARGUMENT
            or (place.role is Role.CAPTURED and self._changing.has_changed(place.label, number))
        )
        if not is_variable:
            self._add(place, number, Check.SAME, number)
            return number
        placeholder = self._arithmetic.add_argument(number)
        self._add(place, placeholder, Check.NUMBER, type(number))
        self.has_placeholders = True
        return placeholder

    def _visit_tuple(self, place: Place, value: tuple[Any, ...]) -> Any:
        kind = type(value)
        self._require_room(place, value)
        node = self._add(place, value, Check.LENGTH, (kind, len(value)))
        self._visit_subclass(node, value, place)
        if kinds.has_own_state(value):  # a copy with placeholders would not share it
            place = place._replace(role=Role.FIXED)
        entries = self._visit_entries(node, place, dict(enumerate(value)))
        if any(entry is not value[position] for position, entry in entries.items()):
            self.nodes[node] = tuple.__new__(kind, entries.values())
        self.known.setdefault(id(self.nodes[node]), node)
        return self.nodes[node]

    def _visit_entries(self, node: int, place: Place, entries: dict[Any, Any]) -> dict[Any, Any]:
        return {
            key: self._visit(
                Place(node, Access.ITEM, key, f"{place.label}[{key!r}]", place.role), x
            )
            for key, x in entries.items()
        }

    def _visit_again(self, place: Place, value: Any) -> None:
        self._add(place, value, Check.ALIAS, self.known[id(value)])
        if isinstance(value, dict) and id(value) in self._namespaces:  # any key may now be used
            self._follow_all(self._namespaces[id(value)])

    def _visit_host_data(self, place: Place, value: Any) -> None:
        is_array = isinstance(value, np.ndarray)
        if is_array and place.role is Role.ARGUMENT:
            self._refuse(
                place, value, "take a NumPy array as an argument; upload it with asarray()"
            )
        if value.dtype.hasobject if is_array else not all(map(kinds.is_value, value)):
            self._refuse(place, value, f"follow the objects in {place.label}")
        data = holders.HostData(value, place.label)
        self.holders.append(data)
        self._add_distinct(place, value, Check.SAME, data.original)

    def _visit_module(self, place: Place, module: types.ModuleType) -> None:
        node = self.known[id(module)] = self._add(place, module, Check.IS, module)
        if module.__name__.startswith("numpy.random"):
            raise Obstacle.cannot(kinds.DRAWS_ON_THE_HOST)
        if module is builtins or not kinds.is_trusted(module.__name__):
            self._visit_attributes(node, module, place._replace(label=module.__name__))

    def _visit_type(self, place: Place, kind: type) -> None:
        node = self.known[id(kind)] = self._add(place, kind, Check.IS, kind)
        if kinds.is_native_class(kind):
            kinds.require_pure(kind)
        elif not kinds.is_trusted_class(kind):
            members = Place(node, Access.ATTRIBUTE, "__dict__", kind.__name__)
            table = self._add(members, None, Check.KEYS, (dict, tuple(vars(kind))))
            self._add_attributes(holders.ClassAttributes(kind, table, kind.__name__), Role.CAPTURED)
            for base in (*kind.__bases__, type(kind)):
                self._visit_class(base)

    def _visit_class(self, kind: type) -> None:
        if not kinds.is_trusted_class(kind):
            self.use_object(kind, kind.__name__)

    def _visit_subclass(self, node: int, value: Any, place: Place) -> None:
        """A user's subclass of a number, an enum, a tuple or an Array can add attributes."""
        self._visit_class(type(value))
        if kinds.has_own_state(value):
            self.known.setdefault(id(value), node)
            self._visit_attributes(node, value, place)

    def _visit_slice(self, place: Place, value: slice) -> slice:
        node = self._add(place, value, Check.TYPE, slice)
        return slice(*self._visit_parts(node, ["start", "stop", "step"], place.role))

    def _visit_instance(self, place: Place, value: Any) -> None:
        kind = type(value)
        parts = getattr(kind, "_guarded", None) if kinds.is_clarets(kind) else kinds.PARTS.get(kind)
        if parts is not None:
            is_native = kinds.is_clarets(kind) and kinds.is_native_class(kind)
            check, detail = (Check.IS, value) if is_native else (Check.TYPE, kind)
            self._visit_parts(node := self._add_distinct(place, value, check, detail), parts)
            if kind is functools.cached_property:
                self.store(value.attrname)
            elif callable(value) and (table := self._table_of(node, value, place.label)):
                self._add_attributes(table, Role.CAPTURED)
        elif kinds.is_clarets(kind) and not kinds.is_transparent(kind):
            self._add_distinct(place, value, Check.IS, value)
        else:
            self._visit_object(place, value)

    def _visit_object(self, place: Place, value: Any) -> None:
        kind = type(value)
        if not kinds.is_transparent(kind):
            name = kinds.describe(kind)
            self._refuse(place, value, f"follow the changes of {place.label}, which is a {name}")
        if kinds.container_of(value):
            node = self._visit_container(place, value)
        else:
            node = self._add_distinct(place, value, Check.TYPE, kind)
        self._visit_class(kind)
        self._visit_attributes(node, value, place)

    def _visit_container(self, place: Place, value: Any) -> int:
        self._require_room(place, value)
        holder = holders.Container(value, len(self.guards), place.label)
        if not isinstance(value, dict):
            self._add_distinct(place, value, Check.LENGTH, (type(value), len(holder.original)))
        elif all(map(kinds.is_key, holder.original)):
            self._add_distinct(place, value, Check.KEYS, (type(value), tuple(holder.original)))
        else:
            self._refuse(place, value, f"follow the objects that are the keys of {place.label}")
        self.holders.append(holder)
        if isinstance(value, collections.deque):
            self._visit_parts(holder.node, ["maxlen"])
        elif isinstance(value, collections.defaultdict):
            self._visit_parts(holder.node, ["default_factory"])
        for key in holder.original:
            if type(key) not in (int, str):
                self._visit(Place(0, Access.GIVEN, key, f"a key of {place.label}"), key)
        if place.role is Role.FIXED:
            place = place._replace(role=Role.CAPTURED)
        holder.substitute(self._visit_entries(holder.node, place, holder.original))
        return holder.node

    def _visit_parts(self, node: int, names: Iterable[str], role: Role = Role.FIXED) -> list[Any]:
        owner, label = self.nodes[node], self.labels[node]
        labels = {name: "self" if name == "__self__" else f"{label}.{name}" for name in names}
        return [
            self._visit(Place(node, Access.ATTRIBUTE, name, own, role), getattr(owner, name))
            for name, own in labels.items()
        ]

    # Attributes.

    def _visit_attributes(self, node: int, owner: Any, place: Place) -> None:
        kind = type(owner)
        found = [self._table_of(node, owner, place.label)]
        if kinds.slots_of(kind):
            found.append(holders.Slots(owner, node, place.label))
        is_record = dataclasses.is_dataclass(kind) or kind is types.SimpleNamespace
        role = Role.ARGUMENT if is_record and place.role is Role.ARGUMENT else Role.CAPTURED
        for holder in filter(None, found):
            self._add_attributes(holder, role)
            if isinstance(owner, types.SimpleNamespace) and self._records is not None:
                self._records.append(holder)
            elif isinstance(owner, types.SimpleNamespace) or any(
                map(kinds.has_unwatched_methods, kind.__mro__)
            ):
                self._follow_all(holder)

    def _table_of(self, node: int, owner: Any, label: str) -> holders.Namespace | None:
        """The dict of an object's attributes. Its keys are guarded, so none can appear unseen."""
        table = _core._attribute_of(owner, "__dict__")
        if table is _core._missing:
            return None
        place = Place(node, Access.ATTRIBUTE, "__dict__", label)
        if id(table) in self.known:
            self._add(place, table, Check.ALIAS, self.known[id(table)])
            self._add(place, table, Check.KEYS, (type(table), tuple(table)))
            return self._namespaces.get(id(table))
        node = self._add_distinct(place, table, Check.KEYS, (type(table), tuple(table)))
        kind = holders.Globals if isinstance(owner, types.ModuleType) else holders.Namespace
        return kind(table, node, label)

    def _add_namespace(self, holder: holders.Namespace, role: Role) -> holders.Namespace:
        if id(holder.target) not in self._namespaces:
            self._namespaces[id(holder.target)] = holder
            self._roles[holder] = role
            holder.stored = None if self.is_alone else self._stored
            self.holders.append(holder)
        return holder

    def _add_attributes(self, holder: holders.Namespace, role: Role) -> None:
        self._attributes.append(self._add_namespace(holder, role))
        if self._is_reflective:
            self._follow_all(holder)
        for name in sorted(self._names):
            self._follow(holder, name)

    def _follow_all(self, holder: holders.Namespace) -> None:
        """For code that may read or store any of the names."""
        holder.stored = None
        for name in holder.names():
            if not str(name).startswith(("__", "_abc_")):
                self._follow(holder, name)

    def _follow(self, holder: holders.Namespace, name: str, even_if_missing: bool = False) -> None:
        holder.named.add(name)
        if name in holder.guarded or not (even_if_missing or name in holder.names()):
            return
        holder.guarded.add(name)
        is_cell = isinstance(holder, holders.Cell)
        label = holder.label if is_cell else f"{holder.label}.{name}".lstrip(".")
        value = holder.original.get(name, _core._missing)
        place = Place(holder.node, holder.access, name, label, self._roles[holder])
        if (given := self._visit(place, value)) is not value:
            holder.substitute({name: given})

    # Guards.

    def _add(
        self, place: Place, value: Any, check: Check, detail: Any = None, distinct: bool = False
    ) -> int:
        if len(self.guards) == MOST_PLACES:
            raise Obstacle.cannot(f"follow more than {MOST_PLACES} objects")
        self.guards.append(
            Guard(place.parent, place.access.value, place.key, check.value, detail, distinct)
        )
        self.labels.append(place.label)
        self.nodes.append(value)
        return len(self.guards) - 1

    def _add_distinct(self, place: Place, value: Any, check: Check, detail: Any) -> int:
        self.known[id(value)] = node = self._add(place, value, check, detail, distinct=True)
        return node

    def _refuse(self, place: Place, value: Any, problem: str) -> None:
        self._add(place, value, Check.TYPE, type(value))
        raise Obstacle.cannot(problem)

    def _require_room(self, place: Place, container: Any) -> None:
        if len(self.guards) + len(container) > MOST_PLACES:
            self._refuse(place, container, f"follow the {len(container)} entries of {place.label}")
