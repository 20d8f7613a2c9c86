"""What libraries use of cupy.cuda to select a device, to wait for it and to time it."""

from . import memory, runtime
from ._devices import Device, get_device_id, is_available
from ._streams import Event, Stream, get_current_stream, get_elapsed_time
from .memory import MemoryPool, PinnedMemoryPool, set_allocator, set_pinned_memory_allocator

__all__ = [
    "Device",
    "Event",
    "MemoryPool",
    "PinnedMemoryPool",
    "Stream",
    "get_current_stream",
    "get_device_id",
    "get_elapsed_time",
    "is_available",
    "memory",
    "runtime",
    "set_allocator",
    "set_pinned_memory_allocator",
]
