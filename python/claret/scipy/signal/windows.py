"""The windows of scipy.signal.windows. SciPy's own dpss runs on the host."""

from typing import Any

from ... import _host_work, _missing, _publish
from ..._core import Array
from ..._core.windows import (
    barthann,
    bartlett,
    blackman,
    blackmanharris,
    bohman,
    boxcar,
    chebwin,
    cosine,
    exponential,
    flattop,
    gaussian,
    general_cosine,
    general_gaussian,
    general_hamming,
    hamming,
    hann,
    kaiser,
    kaiser_bessel_derived,
    lanczos,
    nuttall,
    parzen,
    taylor,
    triang,
    tukey,
)
from ._arguments import Window, chosen

__all__ = [
    "barthann",
    "bartlett",
    "blackman",
    "blackmanharris",
    "bohman",
    "boxcar",
    "chebwin",
    "cosine",
    "dpss",
    "exponential",
    "flattop",
    "gaussian",
    "general_cosine",
    "general_gaussian",
    "general_hamming",
    "get_window",
    "hamming",
    "hann",
    "kaiser",
    "kaiser_bessel_derived",
    "lanczos",
    "nuttall",
    "parzen",
    "taylor",
    "triang",
    "tukey",
]

_publish.publish(globals())
dpss = _host_work.on_host("scipy.signal.windows", "dpss")

_MAKERS = {name: globals()[name] for name in __all__ if name not in ("dpss", "get_window")}
for _maker in _MAKERS.values():
    _maker.__module__ = __name__
_ALIASES = {
    "box": "boxcar",
    "ones": "boxcar",
    "rect": "boxcar",
    "rectangular": "boxcar",
    "triangle": "triang",
    "gauss": "gaussian",
    "cheb": "chebwin",
    "flat": "flattop",
    "halfcosine": "cosine",
    "poisson": "exponential",
    "sinc": "lanczos",
    "kbd": "kaiser_bessel_derived",
}


def get_window(window: Window, Nx: int, fftbins: bool = True, *, device: Any = None) -> Array:
    """Returns a window by its name, or by a tuple of its name and its parameters.

    A number is the beta of Kaiser's. With `fftbins` the window is periodic.
    """
    parts: tuple[Any, ...] = window if isinstance(window, tuple) else (window,)
    name, *parameters = parts
    if not isinstance(name, str):
        name, parameters = "kaiser", [name]
    fftbins = name.endswith("_periodic") or (fftbins and not name.endswith("_symmetric"))
    name = name.removesuffix("_periodic").removesuffix("_symmetric").replace(" ", "_")
    make = chosen("window", _ALIASES.get(name, name), _MAKERS)
    result: Array = make(Nx, *parameters, sym=not fftbins, device=device)
    return result


_missing.explain(globals(), "scipy.signal.windows")
