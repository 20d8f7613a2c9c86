"""Printing, text files and raw bytes. These are NumPy's own functions, with a transfer."""

import functools
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ._archives import uploaded
from ._core import Array, _require_own_byte_order, _without_gradient, broadcast_to, take

__all__ = [
    "array2string",
    "array_repr",
    "array_str",
    "errstate",
    "format_float_positional",
    "format_float_scientific",
    "frombuffer",
    "fromfile",
    "fromiter",
    "fromstring",
    "genfromtxt",
    "get_printoptions",
    "loadtxt",
    "printoptions",
    "savetxt",
    "set_printoptions",
    "seterr",
]

get_printoptions = np.get_printoptions
printoptions = np.printoptions
set_printoptions = np.set_printoptions


def _wrapping(function: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Gives a wrapper the name and the signature of NumPy's function, but not its docstring."""
    return functools.wraps(function, assigned=("__name__", "__qualname__"), updated=())


def _reader(function: Any) -> Callable[..., Any]:
    @_wrapping(function)
    def read(*args: Any, like: Array | None = None, **options: Any) -> Any:
        """Reads on the host with NumPy's function of this name, and uploads the items.

        Strings, dates, records and masked arrays stay NumPy's.
        """
        found = function(*args, **options)
        device = None if like is None else like.device
        if isinstance(found, list):  # columns, each of its own dtype
            return [uploaded(column, device) for column in found]
        return uploaded(found, device)

    return read


def frombuffer(
    buffer: Any, dtype: Any = float, count: int = -1, offset: int = 0, *, like: Array | None = None
) -> Any:
    """Uploads the items in a buffer.

    Unlike NumPy, it gives a read-only array for a buffer that can change, such as a bytearray,
    since a write would not reach it.
    """
    found = np.frombuffer(buffer, dtype, count, offset)
    items = uploaded(found, None if like is None else like.device)
    is_detached = found.flags.writeable and items is not found
    return broadcast_to(items, items.shape) if is_detached else items


def _writer(function: Any) -> Callable[..., Any]:
    @_wrapping(function)
    def write(*args: Any, **options: Any) -> Any:
        """Downloads the items, and calls NumPy's function of this name."""

        def download(x: Any) -> Any:
            if isinstance(x, list | tuple):
                return type(x)(map(download, x))
            return x.get()[()] if isinstance(x, Array) else x

        return function(*download(args), **{name: download(x) for name, x in options.items()})

    return write


fromfile = _reader(np.fromfile)
fromiter = _reader(np.fromiter)
fromstring = _reader(np.fromstring)
fromstring.__doc__ = (  # NumPy's own has no signature to inherit
    f"fromstring(string, dtype=float, count=-1, *, sep, like=None)\n\n{fromstring.__doc__}"
)
genfromtxt = _reader(np.genfromtxt)
loadtxt = _reader(np.loadtxt)
format_float_positional = _writer(np.format_float_positional)
format_float_scientific = _writer(np.format_float_scientific)
savetxt = _writer(np.savetxt)


def _shown_items(a: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A download of only the items that will be printed, and the options that then print them."""
    given = {name: x for name, x in options.items() if x is not None}
    settings: dict[str, Any] = get_printoptions() | given
    if not isinstance(a, Array) or a.size <= settings["threshold"]:
        return np.asarray(a), options
    edge = settings["edgeitems"]
    for axis, extent in enumerate(a.shape):
        if extent > 2 * edge:
            a = take(a, [*range(edge + 1), *range(extent - edge, extent)], axis)
    return a.get(), options | {"threshold": 0}


@_wrapping(np.array2string)
def array2string(a: Any, *args: Any, **options: Any) -> str:
    """Returns the text of an array, as NumPy's function of this name gives it."""
    items, options = _shown_items(a, options)
    return np.array2string(items, *args, **options)


def array_str(
    a: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """Returns the text that print gives."""
    if np.ndim(a) == 0:
        return np.array_str(np.asarray(a))
    return str(array2string(a, max_line_width, precision, suppress_small))


def array_repr(
    arr: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """Returns the text that repr gives."""
    items, options = _shown_items(arr, {})
    with printoptions(**options):
        text = np.array_repr(items, max_line_width, precision, suppress_small)
    text = text.replace(f"shape={items.shape}", f"shape={np.shape(arr)}")
    return "A" + text[1:] if isinstance(arr, Array) else text


def _refuse_traps(name: str, settings: dict[str, Any]) -> None:
    for error, action in settings.items():
        if action not in (None, "ignore", "warn"):
            raise ValueError(
                f"{name}: a device reports no floating-point errors, "
                f"so {error} cannot be {action!r}"
            )


def errstate(**settings: Any) -> np.errstate:
    """Returns NumPy's context of this name, which changes nothing on a device.

    Unlike NumPy, it refuses "raise", since a device reports no floating-point errors.
    """
    _refuse_traps("errstate", settings)
    return np.errstate(**settings)


def seterr(
    all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None
) -> Any:
    """Calls NumPy's function of this name, which changes nothing on a device.

    Unlike NumPy, it refuses "raise", since a device reports no floating-point errors.
    """
    settings = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
    _refuse_traps("seterr", settings)
    return np.seterr(**settings)


#: With these options the library's own printer gives the same text as NumPy's.
_USUAL_OPTIONS = {
    "edgeitems": 3, "threshold": 1000, "floatmode": "maxprec", "precision": 8, "suppress": False,
    "linewidth": 75, "nanstr": "nan", "infstr": "inf", "sign": "-",
    "formatter": None, "legacy": False,
}  # fmt: skip


def install() -> None:
    def following_options(usual: Callable[[Array], str], general: Callable[[Array], str]) -> Any:
        def text(self: Array) -> str:
            is_usual = _USUAL_OPTIONS.items() <= get_printoptions().items()
            return usual(self) if is_usual else general(_without_gradient(self))

        return text

    def dump(self: Array, file: Any) -> None:
        """Writes a pickle to a path or an open file."""
        if hasattr(file, "write"):
            pickle.dump(self, file)
        else:
            Path(file).write_bytes(pickle.dumps(self))

    def dumps(self: Array) -> bytes:
        """Returns the array's pickle."""
        return pickle.dumps(self)

    def tofile(self: Array, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Writes the items as raw bytes or, with a separator, as text."""
        if not sep:
            _require_own_byte_order("tofile", self)
        self.get().tofile(fid, sep, format)

    Array.__str__ = following_options(Array.__str__, array_str)  # type: ignore[method-assign]
    Array.__repr__ = following_options(Array.__repr__, array_repr)  # type: ignore[method-assign]
    for method in (dump, dumps, tofile):
        setattr(Array, method.__name__, method)
