"""The bridge to raw OpenCL objects, which are given as integers. Nothing here copies items.

A handle that you pass in is retained, and must be a live object of the right kind: Claret cannot
check that. One that you get back is valid while the Claret object lives.
"""

from ._core.opencl import (
    adopt_device,
    adopt_event,
    adopt_image,
    adopt_kernel,
    adopt_queue,
    borrow,
    command_queue,
    context,
    data,
    handle,
    wrap,
)

__all__ = [
    "adopt_device",
    "adopt_event",
    "adopt_image",
    "adopt_kernel",
    "adopt_queue",
    "borrow",
    "command_queue",
    "context",
    "data",
    "handle",
    "wrap",
]
