"""Workers that each have a device of their own."""

import functools
import gc
import itertools
import os
import socket
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import locket
from dask.tokenize import tokenize
from dask.typing import Key
from dask.utils import parse_bytes
from distributed import LocalCluster, Worker, WorkerPlugin
from distributed.spill import SpillBuffer

import claret as cr

from ._tasks import settled
from ._transit import register_on_worker

Selector = cr.Device | int | str

#: Shares of a worker's device memory. The rest is for the running task.
_STORED = 0.5
_IN_TRANSIT = 0.1
#: The share of a worker's host memory that a device may take, if that is the memory it uses.
_OF_HOST = 0.7


def _selector(device: Selector) -> str:
    """What find_device takes, in any process of this machine."""
    return str(cr.devices().index(device) if isinstance(device, cr.Device) else device)


def _default_devices() -> list[cr.Device]:
    """The default device and those like it, unless CLARET_DEVICE is one device's index."""
    first = cr.default_device()
    if os.environ.get("CLARET_DEVICE", "").isdigit():
        return [first]
    return [d for d in cr.devices() if (d.platform, d.type) == (first.platform, first.type)]


@functools.cache
def _claim(folder: Path, scheduler: str) -> tuple[int, object]:
    """The lowest number that no other worker process of this machine and cluster holds.

    It is held by a lock that ends with the process, so a dead worker's successor gets its device.
    """
    cluster = tokenize(socket.gethostname(), scheduler)
    for number in itertools.count():
        lock = locket.lock_file(folder / f"claret-{cluster}-{number}.lock", timeout=0)
        try:
            lock.acquire()
        except locket.LockError:
            continue
        return number, lock
    raise AssertionError


_dasks_own: dict[tuple[int, str], float] = {}


def _tighten(owner: object, setting: str, bound: float) -> None:
    """Sets one of Dask's bounds to the lower of `bound` and what Dask chose."""
    own = _dasks_own.setdefault((id(owner), setting), getattr(owner, setting))
    setattr(owner, setting, min(own, bound))


_has_wreckage = threading.Event()


def _collect_wreckage() -> None:
    """A failed task's arrays stay in a cycle with its error, and Python feels no want of memory.

    This runs as a later task starts: until then, the thread may still hold the error.
    """
    queue = cr.default_queue()
    if _has_wreckage.is_set() and cr.stats().bytes_in_use > _STORED * queue.memory_limit:
        _has_wreckage.clear()
        gc.collect()


class Plugin(WorkerPlugin):
    """Gives each worker process a device, has it spill in time, and evaluates its tasks' results.

    The workers of a machine take `devices` in turn: indices or names, as in CLARET_DEVICE. By
    default these are the machine's default device and the others of its platform and type.
    `memory_limit`, such as "8 GiB", is the most device memory that a worker may use.
    """

    name = "claret"

    def __init__(
        self, devices: Sequence[Selector] | None = None, memory_limit: int | str | None = None
    ) -> None:
        if isinstance(devices, Selector) or (devices is not None and not devices):
            raise ValueError(f"devices must be a list of one or more devices, not {devices!r}")
        self.devices = None if devices is None else [_selector(device) for device in devices]
        self.memory_limit = None if memory_limit is None else parse_bytes(memory_limit)
        if self.memory_limit is not None and self.memory_limit <= 0:
            raise ValueError(f"a memory limit must be positive, not {memory_limit!r}")

    def find_devices(self) -> list[cr.Device]:
        """Returns the devices that this machine's workers take."""
        return [cr.find_device(d) for d in self.devices] if self.devices else _default_devices()

    def setup(self, worker: Worker) -> None:
        """Gives a worker its device and its memory limit. Dask calls this as the worker starts."""
        self._worker = worker
        devices = self.find_devices()
        number, _ = _claim(Path(worker.local_directory).parent, worker.scheduler.address)
        queue = cr.default_queue(devices[number % len(devices)])
        cr.set_default_queue(queue)

        limit = self.memory_limit or min(queue.memory_limit, queue.device.memory_bytes)
        host_limit = worker.memory_manager.memory_limit
        if host_limit and queue.device.unified_memory and not self.memory_limit:
            limit = min(limit, int(_OF_HOST * host_limit))
        queue.memory_limit = limit
        _tighten(worker.state, "transfer_incoming_bytes_limit", _IN_TRANSIT * limit)
        _tighten(worker.state, "transfer_message_bytes_limit", _IN_TRANSIT * limit)
        if isinstance(worker.data, SpillBuffer):
            _tighten(worker.data, "n", _STORED * limit)
        register_on_worker()

    def transition(self, key: Key, start: str, finish: str, **details: Any) -> None:
        """Has a task's arrays evaluated before it ends. Dask calls this as a task changes state."""
        if finish == "executing":
            task = self._worker.state.tasks[key]
            task.run_spec = settled(task.run_spec, prepare=_collect_wreckage)
        elif finish == "error" or (start == "executing" and finish != "memory"):
            _has_wreckage.set()


async def dask_setup(worker: Worker) -> None:
    """Adds the Plugin to a worker. `dask worker --preload claret.dask` calls this."""
    if isinstance(worker, Worker):
        await worker.plugin_add(Plugin(), catch_errors=False)


def local_cluster(
    devices: Sequence[Selector] | None = None,
    device_memory_limit: int | str | None = None,
    **options: Any,
) -> LocalCluster:
    """Starts a worker process for each device, with the Plugin. Options are LocalCluster's."""
    plugin = Plugin(devices, device_memory_limit)
    defaults = {"n_workers": len(plugin.find_devices()), "threads_per_worker": 1, "processes": True}
    plugins = [plugin, *options.pop("plugins", ())]
    return LocalCluster(**defaults | options, plugins=plugins)
