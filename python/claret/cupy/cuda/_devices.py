"""CuPy's numbered devices. A Device is a Queue, as an array's `device` is."""

import abc
import functools
import threading
from typing import Any

from ... import _core
from ..._core import Queue


class CUDARuntimeError(RuntimeError):
    """There is no such device."""


@functools.cache
def queues() -> tuple[Queue, ...]:
    """The default queue is number 0. The other devices of its kind and its platform follow."""
    try:
        first = _core.default_queue()
    except RuntimeError as error:
        raise CUDARuntimeError(*error.args) from error
    own = first.device
    peers = (x for x in _core.devices() if (x.type, x.platform) == (own.type, own.platform))
    return first, *(_core.default_queue(x) for x in peers if x != own)


def is_available() -> bool:
    """Returns whether there is an OpenCL device."""
    try:
        return bool(queues())
    except CUDARuntimeError:
        return False


def get_device_id() -> int:
    """Returns the number of the current device."""
    return number_of(_core.default_queue())


def number_of(queue: Queue) -> int:
    devices = [own.device for own in queues()]
    if queue.device not in devices:
        raise CUDARuntimeError(f"{queue.device.name!r} is not of the kind of the first device")
    return devices.index(queue.device)


def use(queue: Queue) -> Queue:
    queues()  # numbers them before the default changes
    if queue != _core.default_queue():
        _core.set_default_queue(queue)
    return queue


def synchronize(queue: Queue) -> None:
    _core._eval_all(queue)
    queue.finish()


def memory_of(queue: Queue) -> tuple[int, int]:
    """The free bytes and the total. OpenCL does not tell what other programs have taken."""
    stats = queue.stats()
    return max(
        queue.memory_limit - stats.bytes_in_use - stats.bytes_cached, 0
    ), queue.device.memory_bytes


class _Entered(threading.local):
    def __init__(self) -> None:
        self.earlier: list[Queue] = []


_entered = _Entered()


def _enter(queue: Queue) -> Queue:
    _entered.earlier.append(_core.default_queue())
    return use(queue)


def _leave(queue: Queue, *error: object) -> None:
    use(_entered.earlier.pop())


class Device(abc.ABC):  # noqa: B024
    """Returns the queue of the device with this number, or else of the current one.

    Every Queue is an instance. It has `id`, `mem_info`, `use` and `synchronize`, and is the current
    device within a `with` block. The current device is the default queue, which all threads share.
    """

    def __new__(cls, device: int | Queue | None = None) -> Any:
        if device is None or isinstance(device, Queue):
            return device or _core.default_queue()
        if not 0 <= device < len(queues()):
            raise CUDARuntimeError(f"there is no device {device}, since there are {len(queues())}")
        return queues()[device]


Device.register(Queue)
for _name, _member in {
    "id": property(number_of, doc="The device's number, as in CuPy."),
    "mem_info": property(memory_of, doc="The bytes that are free, and those of the device."),
    "compute_capability": property(
        lambda queue: f"{queue.device.compute_capability:02}",
        doc="Such as '90' on an NVIDIA GPU, and '00' on any other device.",
    ),
    "use": use,
    "synchronize": synchronize,
    "__enter__": _enter,
    "__exit__": _leave,
    "__int__": number_of,
}.items():
    setattr(Queue, _name, _member)
