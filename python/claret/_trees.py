"""Takes nested arguments and results apart into arrays, numbers and a structure, and back."""

import dataclasses
import enum
import functools
import types
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from . import _core
from ._numbers import Number, fixed

# A structure is one of these, all of which are hashable:
#
#   k                              the k-th of the distinct arrays
#   (NUMBER, type)                 the next number
#   (CONSTANT, type, value)        a constant
#   (type, keys, *structures)      a container, with the keys or names of its entries if it has any
Structure = Any
NUMBER, CONSTANT = "number", "constant"

# Either these cannot change, or what changes in them is read afresh at each call.
_CONSTANTS = (
    *(types.NoneType, types.EllipsisType, bool, np.bool, int, str, bytes, range, enum.Enum, type),
    *(np.dtype, np.ufunc, types.ModuleType, types.FunctionType, types.BuiltinFunctionType),
    functools.partial,
)


def _is_constant(x: Any) -> bool:
    is_clarets = type(x).__module__.partition(".")[0] == "claret"
    return isinstance(x, _CONSTANTS) or (is_clarets and type(x).__hash__ is not None)


def _contents(tree: Any) -> tuple[tuple[Any, ...], Sequence[Any]] | None:
    """A container's keys or names, and its entries."""
    kind = type(tree)
    if kind is tuple or kind is list or (isinstance(tree, tuple) and hasattr(kind, "_make")):
        return (), tree
    if kind is dict or kind is OrderedDict:
        return tuple((key.__class__, fixed(key)) for key in tree), [*tree.values()]
    if kind is slice:
        return (), (tree.start, tree.stop, tree.step)
    if kind is types.SimpleNamespace or dataclasses.is_dataclass(kind):
        has_dict = hasattr(tree, "__dict__")
        names = tuple(vars(tree) if has_dict else [f.name for f in dataclasses.fields(kind)])
        return names, [getattr(tree, name) for name in names]
    return None


def _container(kind: Any, keys: tuple[Any, ...], entries: list[Any]) -> Any:
    if kind is tuple or kind is list:
        return kind(entries)
    if issubclass(kind, tuple):
        return kind._make(entries)
    if issubclass(kind, dict):
        return kind((key, entry) for (_, key), entry in zip(keys, entries, strict=True))
    if kind is slice:
        return slice(*entries)
    instance = kind.__new__(kind)
    for name, entry in zip(keys, entries, strict=True):
        object.__setattr__(instance, name, entry)
    return instance


class Leaves:
    """The arrays and the numbers of some trees."""

    def __init__(self) -> None:
        self.arrays: list[_core.Array] = []
        self.numbers: list[Any] = []
        self._places: dict[int, int] = {}

    def add(self, tree: Any) -> Structure:
        """Adds the tree's arrays and numbers, and returns its structure."""
        kind = type(tree)
        if isinstance(tree, _core.Array):
            place = self._places.setdefault(id(tree), len(self.arrays))
            if place == len(self.arrays):
                self.arrays.append(tree)
            return place
        is_small_int = kind is int and -(2**63) <= tree < 2**64
        if kind in (float, complex, Number) or is_small_int or isinstance(tree, np.number):
            self.numbers.append(tree)
            return NUMBER, tree.__class__
        if contents := _contents(tree):
            return kind, contents[0], *map(self.add, contents[1])
        if _is_constant(tree):
            return CONSTANT, kind, tree
        advice = (
            "upload it with asarray()"
            if isinstance(tree, np.ndarray)
            else "make it a dataclass, or pass its attributes"
        )
        raise TypeError(
            f"compile: an argument or a result is a {kind.__name__}, whose changes could not be "
            f"followed; {advice}"
        )


def rebuild(structure: Structure, arrays: Sequence[_core.Array], numbers: Iterator[Any]) -> Any:
    """The tree of that structure. The numbers may be Numbers, or else are given their own types."""
    if type(structure) is int:
        return arrays[structure]
    kind, detail, *rest = structure
    if kind is NUMBER:
        number = next(numbers)
        return number if type(number) is Number else detail(number)
    if kind is CONSTANT:
        return rest[0]
    return _container(kind, detail, [rebuild(entry, arrays, numbers) for entry in rest])


def types_of_numbers(structure: Structure) -> list[type]:
    if type(structure) is int or structure[0] is CONSTANT:
        return []
    if structure[0] is NUMBER:
        return [structure[1]]
    return [kind for entry in structure[2:] for kind in types_of_numbers(entry)]


def entries_of(tree: Any) -> list[Any]:
    """The tree and all that it holds at any depth."""
    contents = _contents(tree)
    return [tree, *[x for entry in (contents[1] if contents else ()) for x in entries_of(entry)]]
