"""CuPy's pools of memory. Every MemoryPool describes Claret's own."""

from typing import Any

from ... import _core

__all__ = ["MemoryPool", "OutOfMemoryError", "PinnedMemoryPool", "set_allocator"]

OutOfMemoryError = MemoryError


class MemoryPool:
    """The pool of the current device. A pending array takes nothing from it yet."""

    #: What set_allocator is given.
    malloc = None

    def __init__(self, allocator: Any = None) -> None: ...

    def used_bytes(self) -> int:
        """Returns the bytes that hold values."""
        return _core.stats().bytes_in_use

    def free_bytes(self) -> int:
        """Returns the bytes that are kept for reuse."""
        return _core.stats().bytes_cached

    def total_bytes(self) -> int:
        """Returns the sum of the used and the free bytes."""
        return self.used_bytes() + self.free_bytes()

    def free_all_blocks(self, stream: Any = None) -> None:
        """Returns the free bytes to the driver."""
        _core.default_queue().trim()

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        """Limits the pool to so many bytes, or to a share of the device's. 0 lifts the limit."""
        if size is not None and fraction is not None:
            raise ValueError("set_limit: takes a size or a fraction, not both")
        if (size or 0) < 0 or not 0 <= (fraction or 0) <= 1:
            raise ValueError("set_limit: needs a size from 0 up, or a fraction from 0 to 1")
        queue = _core.default_queue()
        queue.memory_limit = size or int((fraction or 1) * queue.device.memory_bytes)

    def get_limit(self) -> int:
        """Returns that limit in bytes, or 0 if it is all of the device's."""
        queue = _core.default_queue()
        return 0 if queue.memory_limit == queue.device.memory_bytes else queue.memory_limit


class PinnedMemoryPool:
    """It is always empty, since Claret pins only the small stages of its transfers."""

    malloc = None

    def __init__(self, allocator: Any = None) -> None: ...

    def n_free_blocks(self) -> int:
        """Returns 0."""
        return 0

    def free_all_blocks(self) -> None:
        """Has no effect."""


def get_default_memory_pool() -> MemoryPool:
    """Returns the pool of the current device."""
    return MemoryPool()


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    """Returns the pool of pinned memory, which is empty."""
    return PinnedMemoryPool()


def set_allocator(allocator: Any = None) -> None:
    """Has no effect, since Claret always uses its own pool."""


set_pinned_memory_allocator = set_allocator
