"""Lets einops take Claret's arrays, whichever of the two is imported first.

einops has no protocol for that. It looks among the subclasses of its own backend class.
"""

import functools
import sys
from typing import Any


@functools.cache
def _define_backend() -> type:
    from einops._backends import NumpyBackend

    class ClaretBackend(NumpyBackend):
        framework_name = "claret"

        def __init__(self) -> None:
            self.np = sys.modules["claret"]

        def is_appropriate_type(self, tensor: object) -> bool:
            return isinstance(tensor, self.np.Array)

    return ClaretBackend


class _ImportWatcher:
    """A finder that finds nothing, but sees when einops loads its main module."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "einops.einops":
            _define_backend()


def install() -> None:
    if "einops" in sys.modules:
        _define_backend()
    else:
        sys.meta_path.insert(0, _ImportWatcher)
