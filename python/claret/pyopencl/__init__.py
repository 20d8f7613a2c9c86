"""A replacement for pyopencl.array, on PyOpenCL's contexts and queues, whose operations fuse.

Write `import claret.pyopencl as cl_array` in place of `import pyopencl.array as cl_array`.
"""

try:
    from pyopencl import cltypes as _cltypes
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "claret.pyopencl needs PyOpenCL; install it with: pip install pyopencl", name=error.name
    ) from error

from . import clmath as clmath
from . import clrandom as clrandom
from ._array import Array as Array
from ._array import ArrayHasOffsetError as ArrayHasOffsetError
from ._array import InconsistentOpenCLQueueWarning as InconsistentOpenCLQueueWarning
from ._array import from_pyopencl as from_pyopencl
from ._array import to_pyopencl as to_pyopencl
from ._functions import *  # noqa: F403
from ._queues import adopt as adopt
from .clmath import *  # noqa: F403
from .clrandom import rand as rand

vec = _cltypes
