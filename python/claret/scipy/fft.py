"""The transforms of scipy.fft. `overwrite_x`, `workers` and `plan` have no effect.

The module is also a backend of SciPy's. With scipy.fft.set_backend(claret.scipy.fft), SciPy's own
functions run on the device. They upload a NumPy array, and download its transform.
"""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from .. import _core, _missing, _publish
from .. import fft as _numpys
from .._core import Array
from .._core import scipy_fft as _native
from .._core.scipy_fft import next_fast_len, prev_fast_len
from ..fft import fftfreq, fftshift, ifftshift, rfftfreq

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_publish.publish(globals())
next_fast_len.__module__ = prev_fast_len.__module__ = __name__

_Ints = int | Sequence[int] | None
_Transform = Callable[..., Array]


def _named(function: _Transform, name: str, doc: str) -> _Transform:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc.rpartition("\n\n")[2]  # without a native signature
    return function


def _along_one(native: Any) -> _Transform:
    def transform(
        x: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        result: Array = native(x, n, axis, norm)
        return result

    return _named(transform, native.__name__, native.__doc__)


def _along_several(native: Any, default_axes: _Ints = None) -> _Transform:
    def transform(
        x: ArrayLike,
        s: _Ints = None,
        axes: _Ints = default_axes,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        result: Array = native(x, s, axes, norm)
        return result

    return _named(transform, native.__name__, native.__doc__)


def _waves(name: str, what: str) -> tuple[_Transform, _Transform]:
    def along_one(
        x: ArrayLike,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        result: Array = getattr(_native, name)(x, type, n, axis, norm, orthogonalize)
        return result

    def along_several(
        x: ArrayLike,
        type: int = 2,
        s: _Ints = None,
        axes: _Ints = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        result: Array = getattr(_native, f"{name}n")(x, type, s, axes, norm, orthogonalize)
        return result

    return (
        _named(along_one, name, f"Returns the {what} transform of type 1 to 4 along an axis."),
        _named(along_several, f"{name}n", f"Returns the {what} transform along several axes."),
    )


fft = _along_one(_numpys.fft)
ifft = _along_one(_numpys.ifft)
rfft = _along_one(_numpys.rfft)
irfft = _along_one(_numpys.irfft)
hfft = _along_one(_numpys.hfft)
ihfft = _along_one(_numpys.ihfft)
fft2 = _along_several(_numpys.fft2, (-2, -1))
ifft2 = _along_several(_numpys.ifft2, (-2, -1))
rfft2 = _along_several(_numpys.rfft2, (-2, -1))
irfft2 = _along_several(_numpys.irfft2, (-2, -1))
hfft2 = _along_several(_native.hfft2, (-2, -1))
ihfft2 = _along_several(_native.ihfft2, (-2, -1))
fftn = _along_several(_numpys.fftn)
ifftn = _along_several(_numpys.ifftn)
rfftn = _along_several(_numpys.rfftn)
irfftn = _along_several(_numpys.irfftn)
hfftn = _along_several(_native.hfftn)
ihfftn = _along_several(_native.ihfftn)
dct, dctn = _waves("dct", "cosine")
idct, idctn = _waves("idct", "inverse cosine")
dst, dstn = _waves("dst", "sine")
idst, idstn = _waves("idst", "inverse sine")

# SciPy finds a backend's functions by the protocol of uarray.
__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if method.__name__ not in __all__:
        return NotImplemented
    result = globals()[method.__name__](*arguments, **options)
    return (
        result
        if isinstance(arguments[0] if arguments else options["x"], _core.Array)
        else result.get()
    )


_missing.explain(globals(), "scipy.fft")
