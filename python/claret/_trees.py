"""Takes nested tuples, lists and dicts apart, and puts them together again."""

import copy
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._core import Array


class SparseBase:
    """The base of the sparse matrices, which is here so that they need not be imported."""

    data: Any
    _with: Callable[[Any], Any]


class _Entries:
    """A sparse matrix with something that is no array in the place of its values."""

    def __init__(self, matrix: SparseBase, data: Any) -> None:
        self.matrix, self.data = matrix, data

    def __repr__(self) -> str:
        return f"{type(self.matrix).__name__}({self.data})"


def children(tree: Any) -> list[Any] | None:
    """The entries of a container, or None for a leaf."""
    if isinstance(tree, tuple | list):
        return list(tree)
    if isinstance(tree, dict):
        return list(tree.values())
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        return [getattr(tree, field.name) for field in dataclasses.fields(tree)]
    return [tree.data] if isinstance(tree, SparseBase | _Entries) else None


def rebuilt(tree: Any, entries: list[Any]) -> Any:
    """A container like `tree`, with other entries."""
    if isinstance(tree, tuple | list):
        return type(tree)(*entries) if hasattr(tree, "_fields") else type(tree)(entries)
    if isinstance(tree, SparseBase | _Entries):
        tree = tree.matrix if isinstance(tree, _Entries) else tree
        return tree._with(entries[0]) if isinstance(entries[0], Array) else _Entries(tree, *entries)
    twin = copy.copy(tree)
    if isinstance(tree, dict):
        twin.update(zip(tree, entries, strict=True))
        return twin
    for field, entry in zip(dataclasses.fields(tree), entries, strict=True):
        object.__setattr__(twin, field.name, entry)
    return twin


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """The tree with a function of each leaf in its place."""
    entries = children(tree)
    if entries is None:
        return function(tree)
    return rebuilt(tree, [mapped(function, entry) for entry in entries])


def paired(name: str, prefix: Any, tree: Any) -> Iterator[tuple[Any, Any]]:
    """Each leaf of `prefix`, with what is in its place in `tree`."""
    own = children(prefix)
    if own is None:
        yield prefix, tree
        return
    if isinstance(prefix, dict):
        fits = isinstance(tree, dict) and prefix.keys() == tree.keys()
        others = [tree[key] for key in prefix] if fits else None
    else:
        others = None if isinstance(tree, dict) else children(tree)
    if others is None or len(others) != len(own):
        raise ValueError(f"{name}: {outline(tree)} is not nested as {outline(prefix)} is")
    for entry, other in zip(own, others, strict=True):
        yield from paired(name, entry, other)


def outline(tree: Any) -> str:
    return repr(mapped(lambda _: ..., tree)).replace("Ellipsis", "*")


def is_numeric(leaf: Any) -> bool:
    """Whether a leaf is an array or a number, and no text, function or None."""
    return isinstance(leaf, Array | np.ndarray | np.number | np.bool | int | float | complex)


def is_opaque(leaf: Any) -> bool:
    """Whether a leaf could hide arrays."""
    return not (leaf is None or is_numeric(leaf) or isinstance(leaf, str | bytes | type | np.dtype))


def to_arrays(leaves: Iterable[Any], like: Iterable[Any] = ()) -> list[Array]:
    """Uploads host data to the queue of the first array among the leaves, or else in `like`."""
    given = list(leaves)
    queue = next((a.device for a in (*given, *like) if isinstance(a, Array)), None)
    return [a if isinstance(a, Array) else _core.asarray(a, device=queue) for a in given]


class _Hole:
    """The place of an array."""


class Form(NamedTuple):
    """A tree without its arrays."""

    tree: Any
    size: int

    def fill(self, arrays: Iterable[Any]) -> Any:
        """The tree with the next few of these in the places of its arrays."""
        rest = iter(arrays)
        return mapped(lambda leaf: next(rest) if leaf is _Hole else leaf, self.tree)

    def matching(self, name: str, tree: Any) -> list[Any]:
        """What another tree of this form has in the places of the arrays."""
        return [other for own, other in paired(name, self.tree, tree) if own is _Hole]

    def spread(self, name: str, prefix: Any) -> list[Any]:
        """For each array, the leaf of `prefix` that stands for it or for a container around it."""
        pairs = paired(name, prefix, self.fill(range(self.size)))
        found = {k: leaf for leaf, part in pairs for k in flatten(part)[0]}
        return [found[k] for k in range(self.size)]


def flatten(tree: Any, is_taken: Callable[[Any], bool] = is_numeric) -> tuple[list[Any], Form]:
    """The leaves that are taken, and the rest."""
    leaves = []

    def take(leaf: Any) -> Any:
        if not is_taken(leaf):
            return leaf
        leaves.append(leaf)
        return _Hole

    rest = mapped(take, tree)
    return leaves, Form(rest, len(leaves))


def flatten_all(name: str, tree: Any) -> tuple[list[Any], Form]:
    """The numeric leaves of a tree that can hide no others, and the rest."""

    def is_taken(leaf: Any) -> bool:
        if is_opaque(leaf):
            raise TypeError(
                f"{name}: cannot look into a {type(leaf).__name__}; keep arrays in tuples, lists, "
                "dicts or dataclasses"
            )
        return is_numeric(leaf)

    return flatten(tree, is_taken)
