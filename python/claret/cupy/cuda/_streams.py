"""CuPy's streams and events. A device's work is in one order, so every stream is its queue."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from ... import _core
from ._devices import synchronize


class Event:
    """A point in a device's work. Recording it first launches all that is pending."""

    def __init__(
        self, block: bool = False, disable_timing: bool = False, interprocess: bool = False
    ) -> None:
        self._marker: _core.Event | None = None

    def record(self, stream: "Stream | None" = None) -> None:
        """Puts the event after all the work so far."""
        queue = (stream or Stream.null)._queue()
        _core._eval_all(queue)
        self._marker = queue.marker()

    def synchronize(self) -> None:
        """Waits for the work before the event."""
        if self._marker is not None:
            self._marker.wait()

    @property
    def done(self) -> bool:
        """Whether the work before the event has finished."""
        return self._marker is None or self._marker.is_complete()


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    """Waits for two events, and returns the milliseconds between them on the device's clock."""
    if start_event._marker is None or end_event._marker is None:
        raise RuntimeError("get_elapsed_time: an event has not been recorded")
    return (end_event._marker.times().ended - start_event._marker.times().ended) / 1e6


class Stream:
    """The work of the device that was current when it was made. Streams do not overlap."""

    null: ClassVar["Stream"]
    ptds: ClassVar["Stream"]
    ptr = 0

    def __init__(
        self,
        null: bool = False,
        non_blocking: bool = False,
        ptds: bool = False,
        priority: int | None = None,
    ) -> None:
        self._own = None if null or ptds else _core.default_queue()

    def _queue(self) -> _core.Queue:
        return self._own or _core.default_queue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None: ...

    def use(self) -> Self:
        """Has no effect, since all streams of a device are one."""
        return self

    def synchronize(self) -> None:
        """Launches all that is pending on the device, and waits for it."""
        synchronize(self._queue())

    def record(self, event: Event | None = None) -> Event:
        """Records an event, by default a new one, and returns it."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Has no effect, since Claret orders all work that shares an array."""

    def launch_host_func(self, callback: Callable[[Any], object], arg: Any) -> None:
        """Waits for the device, and calls callback(arg)."""
        self.synchronize()
        callback(arg)

    @property
    def done(self) -> bool:
        """Whether all the work so far has finished."""
        return self.record().done


Stream.null = Stream(null=True)
Stream.ptds = Stream(ptds=True)


def get_current_stream(device_id: int = -1) -> Stream:
    """Returns the null stream, which stands for all."""
    return Stream.null
