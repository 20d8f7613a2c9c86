"""PyOpenCL's queues as Claret's."""

from collections.abc import Iterable

import pyopencl as cl

import claret

# A Queue holds a pool and built kernels, so the last few outlive their arrays.
_QUEUES_KEPT = 4
_recent: dict[int, claret.Queue] = {}


def adopt(queue: cl.CommandQueue) -> claret.Queue:
    """The claret.Queue that works on a PyOpenCL queue, which must be in order."""
    if not isinstance(queue, cl.CommandQueue):
        raise TypeError(f"expected a pyopencl.CommandQueue, but got {type(queue).__name__}")
    adopted = _recent.pop(queue.int_ptr, None) or claret.opencl.adopt_queue(queue.int_ptr)
    _recent[queue.int_ptr] = adopted
    for stale in list(_recent)[:-_QUEUES_KEPT]:
        _recent.pop(stale, None)
    return adopted


def command_queue(queue: claret.Queue) -> cl.CommandQueue:
    return cl.CommandQueue.from_int_ptr(claret.opencl.command_queue(queue))


def hold_back(queue: claret.Queue, events: Iterable[cl.Event] | None) -> None:
    """Makes the queue's later commands wait for these events."""
    if waits := list(events or ()):
        cl.enqueue_barrier(command_queue(queue), wait_for=waits)
