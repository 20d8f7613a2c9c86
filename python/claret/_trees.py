"""Takes nested arguments and results apart into arrays, numbers and a structure, and back."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ._core import Array, asarray
from ._numbers import Number

# A structure is ARRAY, NUMBER, or a tuple that starts with a type. For a container, its entries'
# structures follow, after the keys of a dict. For anything else there follow None and the object.
ARRAY, NUMBER = "array", "number"
Structure = Any


def flatten(tree: Any, arrays: list[Any], numbers: list[Any]) -> Structure:
    """Adds the tree's arrays and numbers to the lists, and returns its structure."""
    kind = type(tree)
    if kind is Array or isinstance(tree, Array | np.number | np.bool):
        arrays.append(tree)
        return ARRAY
    if kind in (float, complex, Number) or (kind is int and -(2**63) <= tree < 2**64):
        numbers.append(tree)
        return NUMBER
    if kind is tuple or kind is list or (isinstance(tree, tuple) and hasattr(kind, "_make")):
        return (kind, *[flatten(entry, arrays, numbers) for entry in tree])
    if kind is dict:
        keys = tuple((type(key), key) for key in tree)
        return (dict, keys, *[flatten(entry, arrays, numbers) for entry in tree.values()])
    if kind.__hash__ is None:
        advice = "upload it with asarray()" if isinstance(tree, np.ndarray) else "use those"
        raise TypeError(
            "compile: arguments and results are Claret arrays, numbers, hashable constants, and "
            f"tuples, lists and dicts of them, but one is a {kind.__name__}; {advice}"
        )
    return (kind, None, tree)


def with_scalars_uploaded(arrays: list[Any]) -> list[Array]:
    """NumPy's scalars have a dtype of their own, so they go to the device as 0-d arrays do."""
    if all(isinstance(a, Array) for a in arrays):
        return arrays
    device = next((a.device for a in arrays if isinstance(a, Array)), None)
    return [a if isinstance(a, Array) else asarray(a, device=device)[()] for a in arrays]


def unflatten(structure: Structure, arrays: Iterator[Array], numbers: Iterator[Any]) -> Any:
    if structure is ARRAY:
        return next(arrays)
    if structure is NUMBER:
        return next(numbers)
    kind, *parts = structure
    if parts and parts[0] is None:
        return parts[1]
    if kind is dict:
        pairs = zip(parts[0], parts[1:], strict=True)
        return {key: unflatten(part, arrays, numbers) for (_, key), part in pairs}
    entries = [unflatten(part, arrays, numbers) for part in parts]
    return kind(entries) if kind in (tuple, list) else kind._make(entries)


def entries_of(tree: Any) -> list[Any]:
    """The tree and all that it holds at any depth, the keys of dicts included."""
    if type(tree) is dict:
        return [tree, *tree, *[x for entry in tree.values() for x in entries_of(entry)]]
    if isinstance(tree, tuple | list):
        return [tree, *[x for entry in tree for x in entries_of(entry)]]
    return [tree]
