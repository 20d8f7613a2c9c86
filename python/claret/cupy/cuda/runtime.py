"""What libraries use of CUDA's runtime to count, select and describe devices."""

from typing import Any

from ... import _core
from . import _devices
from ._devices import CUDARuntimeError

__all__ = [
    "CUDARuntimeError",
    "deviceSynchronize",
    "getDevice",
    "getDeviceCount",
    "getDeviceProperties",
    "is_hip",
    "memGetInfo",
    "setDevice",
]

is_hip = False
getDevice = _devices.get_device_id


def getDeviceCount() -> int:
    """Returns the number of devices."""
    return len(_devices.queues())


def setDevice(device: int) -> None:
    """Makes a device the current one."""
    _devices.use(_devices.Device(device))


def deviceSynchronize() -> None:
    """Launches all that is pending on the current device, and waits for it."""
    _devices.synchronize(_core.default_queue())


def memGetInfo() -> tuple[int, int]:
    """Returns the bytes of the current device that Claret has not taken, and all of its bytes."""
    return _devices.memory_of(_core.default_queue())


def getDeviceProperties(device: int) -> dict[str, Any]:
    """Returns those of CUDA's properties that OpenCL has too."""
    own = _devices.Device(device).device
    return {
        "name": own.name.encode(),
        "totalGlobalMem": own.memory_bytes,
        "sharedMemPerBlock": own.local_memory_bytes,
        "maxThreadsPerBlock": own.max_work_group_size,
        "multiProcessorCount": own.compute_units,
        "major": own.compute_capability // 10,
        "minor": own.compute_capability % 10,
    }
