"""pyopencl.array.Array, as a claret.Array that follows PyOpenCL where that differs from NumPy."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, cast

import numpy as np
import pyopencl as cl
import pyopencl.array
from numpy.typing import DTypeLike, NDArray
from pyopencl.array import ArrayHasOffsetError as ArrayHasOffsetError
from pyopencl.array import InconsistentOpenCLQueueWarning as InconsistentOpenCLQueueWarning

import claret

from .._scalars import CLASSES
from ._queues import adopt, command_queue, hold_back

Shape = int | Sequence[int]
Allocator = Callable[[int], Any]
Events = Iterable[cl.Event] | None
Queue = cl.CommandQueue | None


def is_struct(dtype: DTypeLike) -> bool:
    """Whether it is a record other than one of OpenCL's vectors."""
    return np.dtype(dtype).names is not None and np.dtype(dtype) not in _VECTORS


_VECTORS = set(cl.cltypes.vec_types.values())


def is_pyopencls(array: object) -> bool:
    """isinstance() would say so of this module's arrays too."""
    return issubclass(type(array), pyopencl.array.Array)


class _Disguise(pyopencl.array.Array):
    """The __class__ of this module's arrays, by which PyOpenCL takes them for its own."""

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return Array(*arguments, **options)


class Array(claret.Array):
    """An array with PyOpenCL's interface. Every function of `claret` takes it too.

    A fresh one reads as zeros. One over `data`, or from an `allocator`, is a buffer that you may
    change at any time, so ops on it run at once instead of fusing. Structs have no arithmetic
    to fuse, so for their dtypes the result is PyOpenCL's own array.
    """

    allocator: Allocator | None = None
    #: The shared virtual memory that the items are in, if they are.
    _svm: Any = None

    __class__ = property(lambda self: _Disguise)

    def __new__(cls, queue: Any, shape: Shape, dtype: DTypeLike, *more: Any, **options: Any) -> Any:
        if is_struct(dtype):
            return pyopencl.array.Array(queue, cast(Any, shape), dtype, *more, **options)
        return super().__new__(cls)

    def __init__(
        self,
        queue: cl.CommandQueue | cl.Context,
        shape: Shape,
        dtype: DTypeLike,
        order: str = "C",
        allocator: Allocator | None = None,
        data: Any = None,
        offset: int = 0,
        strides: Sequence[int] | None = None,
        events: Events = None,
    ) -> None:
        if isinstance(queue, cl.Context):
            queue = cl.CommandQueue(queue)
        device = adopt(queue)
        hold_back(device, events)
        items = claret.zeros(shape, dtype, order, device=device)
        strides = items.strides if strides is None else tuple(strides)
        is_fresh = data is None and items.size > 0
        if is_fresh and (allocator or offset or strides != items.strides):
            reach = sum(s * (n - 1) for s, n in zip(strides, items.shape, strict=True) if s > 0)
            nbytes = offset + reach + items.itemsize
            data = (allocator or _plain_allocator(queue))(nbytes)
            _wrap(device, data, nbytes, np.uint8).fill(0)
        if data is not None:
            items = _wrap(device, data, shape, dtype, offset=offset, strides=strides)
        super().__init__(items)
        self.allocator = allocator
        if isinstance(data, cl.SVMPointer):
            self._svm = data
            self._check_svm_queue(queue)

    def _check_svm_queue(self, queue: cl.CommandQueue) -> None:
        if getattr(self._svm, "_queue", None) not in (None, queue):
            message = "Array: its shared virtual memory will be freed on another queue"
            warnings.warn(message, InconsistentOpenCLQueueWarning, 3)

    @classmethod
    def _of(cls, items: claret.Array) -> Self:
        array = claret.Array.__new__(cls)
        claret.Array.__init__(array, items)
        return array

    def _view(self, items: claret.Array) -> Self:
        view = self._of(items)
        view.allocator, view._svm = self.allocator, self._svm
        return view

    def _new_with_changes(
        self,
        data: Any,
        offset: int,
        queue: Any = None,
        allocator: Allocator | None = None,
        **changes: Any,
    ) -> "Array":
        """PyOpenCL's empty_like and its algorithms make their results with this."""
        layout = {"shape": self.shape, "dtype": self.dtype, "strides": self.strides, **changes}
        queue = queue if isinstance(queue, cl.CommandQueue) else self.queue
        return Array(
            queue, allocator=allocator or self.allocator, data=data, offset=offset, **layout
        )

    def _result(self, items: claret.Array, queue: Queue = None) -> Self:
        """An op's result as PyOpenCL gives it: in this array's order, and with int8 for bool."""
        if items.dtype == np.bool and self.dtype != np.bool:
            items = items.astype(np.int8)
        if items.shape == self.shape and self.flags.f_contiguous and not self.flags.c_contiguous:
            items = items.copy("F")
        result = self._view(items)
        if (
            self._svm is not None
        ):  # kernels that take this array will expect the same of its results
            order = "C" if items.flags.c_contiguous else "F"
            result = type(self)(self.queue, items.shape, items.dtype, order, self.allocator)
            result[...] = items
        return result.with_queue(queue)

    def _operand(self, other: Any) -> Any:
        """Another argument of an op, with any array moved to this one's queue."""
        if is_pyopencls(other):
            other = from_pyopencl(other, other.queue or self.queue)
        if isinstance(other, claret.Array) and other.device != self.device:
            return Array._of(other).with_queue(self.queue)
        return other

    def _await(self, queue: Queue, events: Events = None) -> None:
        """Ops run on the array's own queue, after all that another `queue` holds."""
        hold_back(self.device, events)
        if queue is not None and queue != self.queue:
            queue.finish()

    def _publish(self, queue: Queue) -> None:
        """Lets another `queue` see a write."""
        if queue is not None and queue != self.queue:
            self.finish()

    # PyOpenCL's objects.

    @property
    def queue(self) -> cl.CommandQueue:
        """The PyOpenCL queue that the array's ops run on."""
        return command_queue(self.device)

    @property
    def context(self) -> cl.Context:
        """The PyOpenCL context of the array's queue."""
        return self.queue.context

    @property
    def base_data(self) -> cl.Buffer | None:
        """The buffer, with the items at `offset`. From now on, ops on this array run at once."""
        handle = claret.opencl.data(self)
        if self._svm is not None:
            return cast(cl.Buffer, self._svm)
        return cast(cl.Buffer, cl.Buffer.from_int_ptr(handle)) if handle else None

    @property
    def data(self) -> cl.Buffer | None:
        """The buffer, as base_data gives it, for an array that starts at its first byte."""
        if self.offset and self.size:
            raise ArrayHasOffsetError()  # type: ignore[no-untyped-call]
        return self.base_data

    @property
    def events(self) -> list[cl.Event]:
        """What a command on another queue must wait for before it uses the items."""
        claret.eval(self)
        marker = cl.enqueue_marker(self.queue)
        self.queue.flush()  # or a command on another queue could wait for it for ever
        return [marker]

    def add_event(self, evt: cl.Event) -> None:
        """Makes the later ops on this array's queue wait for an event."""
        hold_back(self.device, [evt])

    def with_queue(self, queue: Queue) -> Self:
        """Returns the same items, for ops on another queue of the context."""
        if queue is None or queue == self.queue or adopt(queue) == self.device:
            return self._view(self)
        moved = from_pyopencl(to_pyopencl(self), queue)
        moved.allocator = self.allocator
        return cast(Self, moved)

    def map_to_host(self, *arguments: Any, **options: Any) -> Any:
        """Maps the buffer into host memory, as PyOpenCL's method does.

        From now on, ops on this array run at once.
        """
        return to_pyopencl(self).map_to_host(*arguments, **options)

    def _get_sizes(self, *arguments: Any) -> Any:
        """PyOpenCL's ElementwiseKernel asks its first array for the work sizes."""
        return to_pyopencl(self)._get_sizes(*arguments)

    # Transfers and writes.

    def get(self, queue: Queue = None, ary: NDArray[Any] | None = None) -> NDArray[Any]:
        """Downloads the items to a new NumPy array, or to `ary`."""
        self._await(queue)
        return super().get(ary)

    def get_async(
        self, queue: Queue = None, ary: NDArray[Any] | None = None
    ) -> tuple[NDArray[Any], cl.Event]:
        """Starts a download, and returns the NumPy array and an event to wait for."""
        self._await(queue)
        if ary is None:
            ary = np.empty(self.shape, self.dtype, "C" if self.flags.c_contiguous else "F")
        super().get_async(ary)
        return ary, cl.enqueue_marker(self.queue)

    def set(self, ary: NDArray[Any], queue: Queue = None, async_: bool = False) -> None:
        """Uploads a NumPy array of this dtype and size."""
        self._await(queue)
        (super().set_async if async_ else super().set)(ary)
        self._publish(queue)

    def fill(self, value: Any, queue: Queue = None, wait_for: Events = None) -> Self:
        """Sets every item to one value, and returns this array."""
        self._await(queue, wait_for)
        super().fill(self._operand(value))
        self._publish(queue)
        return self

    def setitem(
        self, subscript: Any, value: Any, queue: Queue = None, wait_for: Events = None
    ) -> None:
        """Performs self[subscript] = value, after the events of `wait_for`."""
        self._await(queue, wait_for)
        super().__setitem__(self._operand(subscript), self._operand(value))
        self._publish(queue)

    def __setitem__(self, subscript: Any, value: Any) -> None:
        """Assigns the value to the selected items."""
        self.setitem(subscript, value)

    def __getitem__(self, index: Any) -> Self:
        """Returns the selected items. Even a single item is a view."""
        index = self._operand(index)
        if isinstance(index, claret.Array):
            return self._of(claret.take(self, index, axis=0))
        entries = index if isinstance(index, tuple) else (index,)
        if not any(entry is ... for entry in entries):
            entries = (*entries, ...)
        return self._view(super().__getitem__(entries))

    # Views.

    def reshape(self, *shape: Any, order: str = "C") -> Self:
        """Returns a view with another shape, or a copy if strides cannot express it."""
        return self._view(super().reshape(*shape, order=order))

    def ravel(self, order: str = "C") -> Self:
        """Returns the items along one axis, as a view if the array is contiguous."""
        return self._view(super().ravel(order))

    def transpose(self, axes: Sequence[int] | None = None) -> Self:
        """Returns a view with the axes reversed, or in the given order."""
        return self._view(claret.transpose(self, axes))

    @property
    def T(self) -> Self:
        """A view with the axes reversed."""
        return self.transpose()

    def view(self, dtype: DTypeLike | None = None) -> Self:
        """Returns a view of the same bytes as another dtype."""
        if self.flags.f_contiguous and not self.flags.c_contiguous:
            return self.T.view(dtype).T
        return self._view(super().view(dtype))

    def squeeze(self) -> Self:
        """Returns a view without the axes of extent 1."""
        return self.reshape([extent for extent in self.shape if extent != 1])

    # New arrays.

    def copy(self, queue: Queue = None) -> Self:
        """Returns a copy of the items."""
        return self._result(super().copy(), queue)

    def astype(self, dtype: DTypeLike, queue: Queue = None) -> Self:
        """Returns a copy with each item cast to a dtype."""
        order = "C" if self.flags.c_contiguous or not self.flags.f_contiguous else "F"
        return self._of(super().astype(dtype, order)).with_queue(queue)

    def reverse(self, queue: Queue = None) -> Self:
        """Returns a copy with the items in reverse order."""
        order = "C" if self.flags.c_contiguous or not self.flags.f_contiguous else "F"
        backwards = claret.ravel(self, order).reverse().reshape(self.shape, order=order)
        return self._result(backwards.copy(), queue)

    def mul_add(self, selffac: Any, other: Any, otherfac: Any, queue: Queue = None) -> Self:
        """Returns selffac * self + otherfac * other."""
        return (self * selffac + self._operand(other) * otherfac).with_queue(queue)  # type: ignore

    def any(self, queue: Queue = None, wait_for: Events = None) -> Self:
        """Returns whether any item is nonzero, as an int8."""
        self._await(queue, wait_for)
        return self._of(super().any().astype(np.int8))

    def all(self, queue: Queue = None, wait_for: Events = None) -> Self:
        """Returns whether all items are nonzero, as an int8."""
        self._await(queue, wait_for)
        return self._of(super().all().astype(np.int8))

    # In PyOpenCL the parts are copies, so they cannot be assigned to.
    @property  # type: ignore[misc]
    def real(self) -> Self:
        """A copy of the real parts or, if the dtype is not complex, this array."""
        return self._result(super().real.copy()) if self.dtype.kind == "c" else self

    @property  # type: ignore[misc]
    def imag(self) -> Self:
        """A copy of the imaginary parts."""
        return self._result(super().imag.copy())

    def conj(self) -> Self:
        """Returns the complex conjugates or, if the dtype is not complex, this array."""
        return self._result(super().conj()) if self.dtype.kind == "c" else self

    conjugate = conj

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """An operator with a NumPy scalar on its left comes here."""
        plain = claret.Array.__array_ufunc__  # type: ignore[attr-defined]
        result = plain(self, ufunc, method, *map(self._operand, inputs), **options)
        return self._result(result) if type(result) in CLASSES and not options else result

    def __repr__(self) -> str:
        return "cl." + super().__repr__().replace("\n ", "\n    ")


def _operator(name: str) -> Callable[..., Any]:
    plain = getattr(claret.Array, name)

    def apply(self: Array, *others: Any) -> Any:
        result = plain(self, *map(self._operand, others))
        return result if result is NotImplemented else self._result(result)

    return apply


def _in_place(function: claret.ufunc) -> Callable[[Array, Any], Array]:
    def apply(self: Array, other: Any) -> Array:
        function(self, self._operand(other), out=self, casting="unsafe")
        return self

    return apply


_ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift".split()
_OTHERS = "eq ne lt le gt ge neg pos abs invert".split()
for _stem in (*_ARITHMETIC, *(f"r{stem}" for stem in _ARITHMETIC), *_OTHERS):
    setattr(Array, f"__{_stem}__", _operator(f"__{_stem}__"))
for _stem, _function in {"add": claret.add, "sub": claret.subtract, "mul": claret.multiply}.items():
    setattr(Array, f"__i{_stem}__", _in_place(_function))


def _plain_allocator(queue: cl.CommandQueue) -> Allocator:
    return lambda nbytes: cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, nbytes)


def _wrap(device: claret.Queue, data: Any, shape: Shape, dtype: Any, **layout: Any) -> claret.Array:
    owner = data
    if isinstance(data, cl.SVMPointer):
        data = data.as_buffer(command_queue(device).context)
    if not isinstance(data, cl.MemoryObjectHolder):
        raise TypeError(f"Array: needs an OpenCL buffer, but got {type(data).__name__}")
    return claret.opencl.wrap(device, data.int_ptr, shape, dtype, owner=(data, owner), **layout)


def from_pyopencl(array: pyopencl.array.Array, queue: Queue = None) -> Array:
    """Returns the items of a PyOpenCL array, without a copy. Ops on them run at once."""
    queue = queue or array.queue
    if queue is None:
        raise ValueError("from_pyopencl: the array has no queue, so pass one")
    if array.queue is not None and array.queue != queue:
        array.queue.finish()
    return Array(
        queue,
        array.shape,
        array.dtype,
        data=array.base_data,
        offset=array.offset,
        strides=array.strides,
        events=array.events,
    )


def to_pyopencl(array: claret.Array) -> pyopencl.array.Array:
    """Returns the items of any Claret array, without a copy.

    From now on, ops on them run at once.
    """
    if not array.flags.writeable:
        raise ValueError("to_pyopencl: a broadcast view is read-only; pass a copy()")
    ours = array if isinstance(array, Array) else Array._of(array)
    return pyopencl.array.Array(
        ours.queue,
        ours.shape,
        ours.dtype,
        data=ours.base_data,
        offset=ours.offset,
        strides=ours.strides,
    )
