"""Lets einops take Claret's arrays, if it is installed.

Its way to add a library is a subclass of its backend class, which must exist before the first call.
"""

import importlib.util
import sys

from ._core import Array

if importlib.util.find_spec("einops") is not None:
    from einops._backends import NumpyBackend

    class ClaretBackend(NumpyBackend):
        framework_name = "claret"

        def __init__(self) -> None:
            self.np = sys.modules["claret"]

        def is_appropriate_type(self, tensor: object) -> bool:
            return isinstance(tensor, Array)
