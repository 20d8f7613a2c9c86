"""The functions of pyopencl.array."""

import builtins
import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
import pyopencl as cl
import pyopencl.array
from numpy.typing import DTypeLike, NDArray

import claret

from ._array import Allocator, Array, Events, Queue, Shape, from_pyopencl, is_pyopencls, is_struct
from ._queues import adopt

__all__ = [
    "all", "any", "arange", "as_strided", "concatenate", "cumsum", "diff", "dot", "empty",
    "empty_like", "hstack", "if_positive", "logical_and", "logical_not", "logical_or", "max",
    "maximum", "min", "minimum", "multi_put", "multi_take", "multi_take_put", "reshape", "stack",
    "subset_dot", "subset_max", "subset_min", "subset_sum", "sum", "take", "to_device",
    "transpose", "vdot", "zeros", "zeros_like",
]  # fmt: skip

_P = ParamSpec("_P")
_R = TypeVar("_R")


def ours(array: Any) -> Array:
    """Any device array as one of this module's."""
    if is_pyopencls(array):
        return from_pyopencl(array)
    if not isinstance(array, claret.Array):
        raise TypeError(f"expected an array on a device, but got {type(array).__name__}")
    return array if isinstance(array, Array) else Array._of(array)


def apply(
    function: Callable[..., claret.Array],
    *operands: Any,
    out: Any = None,
    queue: Queue = None,
    wait_for: Events = None,
) -> Array:
    """Runs one of claret's functions on the queue of the first array among the operands."""
    arrays = [x for x in (*operands, out) if isinstance(x, (claret.Array, pyopencl.array.Array))]
    if not arrays and queue is None:
        raise TypeError("needs an array on a device, or a queue")
    first = ours(arrays[0]) if arrays else zeros(queue, (), np.int8)  # type: ignore[arg-type]
    first._await(queue, wait_for)
    result = function(*map(first._operand, operands))
    if out is None:
        return first._result(result.to_device(first.device), queue)
    target = ours(out)
    target.setitem(..., result, queue)
    return target


def _also_for_structs(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Leaves arrays of structs to PyOpenCL's function of the same name."""

    def has_structs(given: Any) -> bool:
        if isinstance(given, list | tuple):
            return builtins.any(map(has_structs, given))
        return isinstance(given, np.ndarray | pyopencl.array.Array) and is_struct(given.dtype)

    @functools.wraps(function)
    def call(*arguments: _P.args, **options: _P.kwargs) -> _R:
        is_theirs = has_structs([*arguments, *options.values()])
        chosen = getattr(pyopencl.array, function.__name__) if is_theirs else function
        return cast(_R, chosen(*arguments, **options))

    return call


def named(namespace: dict[str, Any]) -> None:
    """Gives the functions that a module made with a factory the names that it exports."""
    for name in namespace["__all__"]:
        if namespace[name].__name__ == "call":
            namespace[name].__name__ = namespace[name].__qualname__ = name
            namespace[name].__module__ = namespace["__name__"]


def summary_of(function: Any) -> str:
    """Returns the docstring of one of claret's ufuncs, without its signature."""
    return str(function.__doc__).partition("\n\n")[2]


def _placed(array: Array, allocator: Allocator | None) -> Array:
    """The array, in memory from the allocator if there is one."""
    if allocator is None:
        return array
    order = "C" if array.flags.c_contiguous else "F"
    result = Array(array.queue, array.shape, array.dtype, order, allocator)
    result[...] = array
    return result


# Making arrays.

empty = Array


def zeros(
    queue: cl.CommandQueue,
    shape: Shape,
    dtype: DTypeLike,
    order: str = "C",
    allocator: Allocator | None = None,
) -> Array:
    """Returns an array of zeros."""
    if is_struct(dtype):
        make: Any = pyopencl.array.zeros
        return cast(Array, make(queue, shape, dtype, order, allocator))
    return Array(queue, shape, dtype, order, allocator)


@_also_for_structs
def to_device(
    queue: cl.CommandQueue,
    ary: NDArray[Any],
    allocator: Allocator | None = None,
    async_: bool = False,
    array_queue: Queue = None,
) -> Array:
    """Uploads a NumPy array. It may be changed as soon as this returns, whatever `async_` is."""
    uploaded = Array._of(claret.array(ary, device=adopt(queue)))
    return _placed(uploaded, allocator).with_queue(array_queue)


@_also_for_structs
def empty_like(ary: Any, queue: Queue = None, allocator: Allocator | None = None) -> Array:
    """Returns a new array with the shape, dtype and order of `ary`."""
    order = "F" if ary.flags.f_contiguous and not ary.flags.c_contiguous else "C"
    return Array(
        queue or ours(ary).queue,
        ary.shape,
        ary.dtype,
        order,
        allocator or getattr(ary, "allocator", None),
    )


@_also_for_structs
def zeros_like(ary: Any) -> Array:
    """Returns an array of zeros with the shape, dtype and order of `ary`."""
    return empty_like(ary)


def arange(
    queue: cl.CommandQueue,
    *limits: Any,
    dtype: DTypeLike | None = None,
    allocator: Allocator | None = None,
    **named: Any,
) -> Array:
    """Returns evenly spaced values. Call it as arange(queue, [start,] stop [, step], dtype=...)."""
    if limits and isinstance(limits[-1], (np.dtype, type)):
        dtype, limits = limits[-1], limits[:-1]
    if dtype is None:
        raise TypeError("arange: needs a dtype")
    if len(limits) == 1 and "stop" not in named:
        named["stop"], limits = limits[0], ()
    limits = limits or (named.pop("start", 0),)
    items = claret.arange(*limits, **named, dtype=dtype, device=adopt(queue))  # type: ignore[misc]
    return _placed(Array._of(items), allocator)


# Rearranging items.


@_also_for_structs
def as_strided(ary: Any, shape: Shape | None = None, strides: Sequence[int] | None = None) -> Array:
    """Returns a view of the buffer with another shape and strides. Ops on it run at once."""
    return Array(
        ours(ary).queue,
        ary.shape if shape is None else shape,
        ary.dtype,
        data=ours(ary).base_data,
        offset=ary.offset,
        strides=ary.strides if strides is None else strides,
    )


@_also_for_structs
def reshape(a: Any, shape: Shape) -> Array:
    """Returns a view with another shape, or a copy if strides cannot express it."""
    return ours(a).reshape(shape)


@_also_for_structs
def transpose(a: Any, axes: Sequence[int] | None = None) -> Array:
    """Returns a view with the axes reversed, or in the given order."""
    return ours(a).transpose(axes)


@_also_for_structs
def take(
    a: Any, indices: Any, out: Any = None, queue: Queue = None, wait_for: Events = None
) -> Array:
    """Returns the items at these positions of the flattened array."""
    return apply(claret.take, a, indices, out=out, queue=queue, wait_for=wait_for)


@_also_for_structs
def multi_take(
    arrays: Sequence[Any], indices: Any, out: Sequence[Any] | None = None, queue: Queue = None
) -> list[Array]:
    """Takes the items at the same positions from each of several arrays."""
    targets = out or [None] * len(arrays)
    return [take(a, indices, target, queue) for a, target in zip(arrays, targets, strict=True)]


@_also_for_structs
def multi_put(
    arrays: Sequence[Any],
    dest_indices: Any,
    dest_shape: Shape | None = None,
    out: Sequence[Any] | None = None,
    queue: Queue = None,
    wait_for: Events = None,
) -> list[Array]:
    """Sets out[k][dest_indices] = arrays[k], where an array that is too short is repeated."""
    if out is None:
        if dest_shape is None:
            raise TypeError("multi_put: needs dest_shape or out")
        out = [zeros(queue or ours(a).queue, dest_shape, a.dtype) for a in arrays]
    targets = [ours(target) for target in out]
    for array, target in zip(arrays, targets, strict=True):
        values, places = ours(array), target._operand(dest_indices)
        if values.size not in (1, places.size):
            values = take(values, claret.arange(places.size, device=values.device) % values.size)
        target._await(queue, wait_for)
        claret.put(target, places, target._operand(values))
        target._publish(queue)
    return targets


@_also_for_structs
def multi_take_put(
    arrays: Sequence[Any],
    dest_indices: Any,
    src_indices: Any,
    dest_shape: Shape | None = None,
    out: Sequence[Any] | None = None,
    queue: Queue = None,
    src_offsets: Sequence[int] | None = None,
) -> list[Array]:
    """Sets out[k][dest_indices] = arrays[k][src_indices + src_offsets[k]]."""
    pairs = zip(arrays, src_offsets or [0] * len(arrays), strict=True)
    picked = [take(a, ours(src_indices) + offset) for a, offset in pairs]
    return multi_put(picked, dest_indices, dest_shape, out, queue)


@_also_for_structs
def stack(arrays: Sequence[Any], axis: int = 0, queue: Queue = None) -> Array:
    """Joins arrays along a new axis.

    The result is in Fortran order unless the new axis is the first.
    """
    order = "C" if axis == 0 else "F"
    return apply(lambda *all: claret.stack(all, axis).copy(order), *arrays, queue=queue)


@_also_for_structs
def concatenate(
    arrays: Sequence[Any], axis: int = 0, queue: Queue = None, allocator: Allocator | None = None
) -> Array:
    """Joins arrays along an axis that they already have."""
    return _placed(apply(lambda *all: claret.concat(all, axis), *arrays, queue=queue), allocator)


@_also_for_structs
def hstack(arrays: Sequence[Any], queue: Queue = None) -> Array:
    """Joins arrays along their last axis."""
    return concatenate(arrays, -1, queue)


def diff(array: Any, queue: Queue = None, allocator: Allocator | None = None) -> Array:
    """Returns the differences between neighbours along the last axis."""
    return _placed(apply(claret.diff, array, queue=queue), allocator)


# Item by item.


def _are_on_host(*arguments: Any) -> bool:
    """With numbers alone there is no device to use, and the result is a number too."""
    return builtins.all(x is None or np.isscalar(x) for x in arguments)


def if_positive(
    criterion: Any, then_: Any, else_: Any, out: Any = None, queue: Queue = None
) -> Any:
    """Returns `then_` where the criterion is greater than zero, and `else_` elsewhere."""
    if _are_on_host(criterion, then_, else_, out, queue):
        return then_ if criterion > 0 else else_
    return apply(claret.if_positive, criterion, then_, else_, out=out, queue=queue)


def _binary(function: claret.ufunc) -> Callable[..., Array]:
    def call(a: Any, b: Any, out: Any = None, queue: Queue = None) -> Any:
        if _are_on_host(a, b, out, queue):
            return getattr(np, function.__name__)(a, b)  # type: ignore[attr-defined]
        return apply(function, a, b, out=out, queue=queue)

    call.__doc__ = summary_of(function)
    return call


maximum = _binary(claret.maximum)
minimum = _binary(claret.minimum)
logical_and = _binary(claret.logical_and)
logical_or = _binary(claret.logical_or)


def logical_not(x: Any, out: Any = None, queue: Queue = None) -> Array:
    """Returns whether each item is zero."""
    return apply(claret.logical_not, x, out=out, queue=queue)


# Reductions. They cover the flattened array, or a `slice` of it, and keep its dtype.


def _part(array: Any, part: slice | None) -> Array:
    return ours(array) if part is None else ours(array).ravel()[part]


def sum(
    a: Any,
    dtype: DTypeLike | None = None,
    queue: Queue = None,
    slice: slice | None = None,
    initial: Any = 0,
) -> Array:
    """Returns `initial` plus the sum of the items, or of a slice of them."""
    total = apply(lambda x: x.sum(dtype=dtype or x.dtype), _part(a, slice), queue=queue)
    claret.add(total, initial, out=total, casting="unsafe")
    return total


def cumsum(
    a: Any,
    output_dtype: DTypeLike | None = None,
    queue: Queue = None,
    wait_for: Events = None,
    return_event: bool = False,
) -> Any:
    """Returns the running sums or, with `return_event`, an event and those sums."""
    sums = apply(
        lambda x: x.cumsum(dtype=output_dtype or x.dtype).reshape(x.shape),
        a,
        queue=queue,
        wait_for=wait_for,
    )
    return (sums.events[0], sums) if return_event else sums


def _extreme(
    which: str, whole: Callable[..., claret.Array], pair: claret.ufunc
) -> Callable[..., Array]:
    def call(a: Any, queue: Queue = None, initial: Any = None) -> Array:
        if initial is None:
            return apply(whole, a, queue=queue)
        if a.size == 0:
            return apply(lambda x: claret.full_like(x, initial, shape=()), a, queue=queue)
        return apply(lambda x: pair(whole(x), x.dtype.type(initial)), a, queue=queue)

    call.__doc__ = f"Returns the {which} of the items, and of `initial` if that is given."
    return call


max = _extreme("greatest", claret.max, claret.maximum)
min = _extreme("least", claret.min, claret.minimum)


def any(a: Any, queue: Queue = None, wait_for: Events = None) -> Array:
    """Returns whether any item is nonzero, as an int8."""
    return ours(a).any(queue, wait_for)


def all(a: Any, queue: Queue = None, wait_for: Events = None) -> Array:
    """Returns whether all items are nonzero, as an int8."""
    return ours(a).all(queue, wait_for)


def dot(
    a: Any, b: Any, dtype: DTypeLike | None = None, queue: Queue = None, slice: slice | None = None
) -> Array:
    """Returns the sum of a * b, with both flattened."""
    products = apply(lambda x, y: claret.multiply(x, y, dtype=dtype, casting="unsafe"),
                     ours(a).ravel(), ours(b).ravel())  # fmt: skip
    return sum(products, queue=queue, slice=slice)


def vdot(
    a: Any, b: Any, dtype: DTypeLike | None = None, queue: Queue = None, slice: slice | None = None
) -> Array:
    """Returns the sum of conj(a) * b, with both flattened."""
    return dot(ours(a).conj(), b, dtype, queue, slice)


def subset_dot(
    subset: Any,
    a: Any,
    b: Any,
    dtype: DTypeLike | None = None,
    queue: Queue = None,
    slice: slice | None = None,
) -> Array:
    """Returns the sum of a * b over the positions `subset`."""
    return dot(take(a, subset), take(b, subset), dtype, queue, slice)


def _of_subset(which: str, reduce: Callable[..., Array]) -> Callable[..., Array]:
    def call(subset: Any, a: Any, queue: Queue = None, slice: slice | None = None) -> Array:
        return reduce(take(a, _part(subset, slice)), queue=queue)

    call.__doc__ = f"Returns the {which} of the items at the positions `subset`."
    return call


subset_max = _of_subset("greatest", max)
subset_min = _of_subset("least", min)
subset_sum = _of_subset("sum", sum)

named(globals())
