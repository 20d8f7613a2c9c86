"""PyOpenCL's queues as Claret's."""

from collections.abc import Iterable

import pyopencl as cl

import claret

# A Queue holds a pool and built kernels, so the last few outlive their arrays.
_QUEUES_KEPT = 4
_recent: dict[int, tuple[cl.CommandQueue, claret.Queue]] = {}


def _adopt_anew(queue: cl.CommandQueue) -> claret.Queue:
    if queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
        queue = cl.CommandQueue(queue.context, queue.device)
    return claret.opencl.adopt_queue(queue.int_ptr)


def adopt(queue: cl.CommandQueue) -> claret.Queue:
    """Returns the claret.Queue on a PyOpenCL queue, or beside one that is out of order."""
    if not isinstance(queue, cl.CommandQueue):
        raise TypeError(f"expected a pyopencl.CommandQueue, but got {type(queue).__name__}")
    known = _recent.pop(queue.int_ptr, None)
    adopted = known[1] if known else _adopt_anew(queue)
    _recent[queue.int_ptr] = queue, adopted
    for stale in list(_recent)[:-_QUEUES_KEPT]:
        _recent.pop(stale, None)
    return adopted


def command_queue(queue: claret.Queue) -> cl.CommandQueue:
    """It is the very object that was adopted, while that is remembered."""
    handle = claret.opencl.command_queue(queue)
    known = _recent.get(handle)
    return known[0] if known else cl.CommandQueue.from_int_ptr(handle)


def hold_back(queue: claret.Queue, events: Iterable[cl.Event] | None) -> None:
    """Makes the queue's later commands wait for these events."""
    if waits := list(events or ()):
        cl.enqueue_barrier(command_queue(queue), wait_for=waits)
