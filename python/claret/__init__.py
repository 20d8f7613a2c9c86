"""NumPy for any OpenCL device.

Operations on an Array are recorded, and run as a few fused kernels when a result is needed.
NumPy's own functions do the same when they are handed Claret arrays.
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import (
    _bundled,
    _core,
    _einops,  # noqa: F401
    _host,
    _missing,
    _processes,
    _protocols,
    _publish,
    _scalars,
    _subscripts,
    _text,
)
from . import fft as fft
from . import lib as lib
from . import linalg as linalg
from . import opencl as opencl
from . import random as random
from . import scipy as scipy
from . import vec as vec
from ._archives import *  # noqa: F403
from ._callbacks import *  # noqa: F403
from ._compile import *  # noqa: F403
from ._core import *  # noqa: F403
from ._derivatives import *  # noqa: F403
from ._names import *  # noqa: F403
from ._padding import *  # noqa: F403
from ._parts import *  # noqa: F403
from ._polynomials import *  # noqa: F403
from ._snippets import *  # noqa: F403
from ._spellings import *  # noqa: F403
from ._standard import *  # noqa: F403
from ._subscripts import *  # noqa: F403
from ._text import *  # noqa: F403

if _TYPE_CHECKING:
    from . import emath as emath
    from . import ma as ma
    from . import polynomial as polynomial
    from . import testing as testing

__version__ = _core.version()

_bundled.install()
_host.install()
_protocols.install()
_processes.install()
_scalars.install()
_subscripts.install()
_text.install()
_publish.publish(globals())
_publish.publish_methods(_core.Array)
_host.route(globals(), "numpy")
_missing.explain(globals(), "numpy", lazy=("emath", "ma", "polynomial", "testing"))
