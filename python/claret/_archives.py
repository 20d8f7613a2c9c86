"""NumPy's load, save and savez, and the open archive that load returns for a .npz file.

The library reads and writes Claret's arrays. What has a dtype that it lacks is left to NumPy.
"""

import contextlib
import io
import os
from collections.abc import Iterator, MutableMapping
from typing import IO, Any, Literal, Self, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Array, Device, Queue

__all__ = ["NpzFile", "load", "save", "savez", "savez_compressed"]

File = str | os.PathLike[str] | IO[bytes]
# Type checkers cannot follow calls of a generic class's unbound methods.
_Dict: Any = dict


def uploaded(items: Any, device: Queue | None) -> Any:
    """A NumPy array on a device, unless it has a dtype or rules that no array there can have."""
    try:
        _core.result_type(items.dtype)
    except TypeError:
        return items
    return items if _core._has_own_rules(items) else _core.asarray(items, device=device)


class _Member:
    """An entry that is still the file's. It holds the contents once they have been read."""

    contents: Any = None


# The abstract class comes first, so that its methods, which go through __getitem__, hide dict's.
class NpzFile(MutableMapping[str, Any], _Dict):  # type: ignore[misc]
    """A dict of the members of a .npz file, each of which is read when it is first asked for.

    An array of a dtype that Claret lacks, such as strings or dates, is a NumPy array, and a member
    that is no array gives its bytes. Changing the dict leaves the file as it is.
    """

    def __init__(self, file: File, queue: Queue, allow_pickle: bool) -> None:
        self._archive: _core._NpzFile | None = _core._NpzFile(file)
        self._queue = queue
        self._allow_pickle = allow_pickle
        _Dict.__init__(self, {name: _Member() for name in self._archive.names()})

    @property
    def files(self) -> list[str]:
        """The names of the members."""
        return list(self)

    def close(self) -> None:
        """Closes the file. The members that have been read stay."""
        self._archive = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getitem__(self, name: str) -> Any:
        """Returns a new array with the file's items of this name, which it reads the first time."""
        name = self._key(name)
        entry = _Dict.__getitem__(self, name)
        if not isinstance(entry, _Member):
            return entry
        if entry.contents is None:
            entry.contents = self._read(name)
        if isinstance(entry.contents, Array):
            return entry.contents.copy("A")
        if not entry.contents.startswith(np.lib.format.MAGIC_PREFIX):
            return entry.contents
        return np.load(io.BytesIO(entry.contents), allow_pickle=self._allow_pickle)

    def __contains__(self, name: object) -> bool:
        return bool(_Dict.__contains__(self, self._key(name)))

    def __iter__(self) -> Iterator[str]:
        return cast(Iterator[str], _Dict.__iter__(self))

    def __reversed__(self) -> Iterator[str]:
        return cast(Iterator[str], _Dict.__reversed__(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return f"<claret.NpzFile with members {self.files}>"

    __setitem__ = _Dict.__setitem__
    __delitem__ = _Dict.__delitem__
    __len__ = _Dict.__len__

    def _key(self, name: Any) -> Any:
        is_other_form = isinstance(name, str) and not _Dict.__contains__(self, name)
        return name.removesuffix(".npy") if is_other_form else name

    def _read(self, name: str) -> Array | bytes:
        if self._archive is None:
            raise ValueError(f"load: the archive was closed before '{name}' was read")
        if self._archive.is_array(name):
            return self._archive.load(name, self._queue)
        return self._archive.read(name)


def _is_path(file: File) -> TypeGuard[str]:
    return isinstance(file, str | bytes | os.PathLike)


def load(
    file: File,
    mmap_mode: Literal["r", "r+", "c"] | None = None,
    allow_pickle: bool = False,
    *,
    device: Queue | Device | str | None = None,
) -> Any:
    """Reads a .npy file as an array, or opens a .npz file as an NpzFile.

    An array of a dtype that Claret lacks is a NumPy array. With allow_pickle, NumPy unpickles the
    arrays that hold Python objects. With mmap_mode, a .npy file gives NumPy's own map of it, which
    may be larger than memory; asarray() uploads a slice of that.
    """
    if mmap_mode not in (None, "r", "r+", "c"):
        raise ValueError(f"load: mmap_mode must be 'r', 'r+' or 'c', not {mmap_mode!r}")
    queue = _core.default_queue(device)
    with open(file, "rb") if _is_path(file) else contextlib.nullcontext(file) as opened:
        stream = cast(IO[bytes], opened)
        start = stream.tell()
        first = stream.read(1)
        stream.seek(start)
        if first == b"P":
            return NpzFile(file, queue, allow_pickle)
        if mmap_mode is not None:
            return np.load(file, mmap_mode)
        if not first and not _is_path(file):
            raise EOFError("load: no data is left in the file")
        array = _core._load_npy(file, queue)
        if array is not None:
            return array
        stream.seek(start)
        return np.load(stream, allow_pickle=allow_pickle)


def _with_extension(file: File, extension: str) -> Any:
    if not _is_path(file):
        return file
    path = os.fsdecode(file)
    return path if path.endswith(extension) else path + extension


def _encoded(name: str, value: ArrayLike, allow_pickle: bool) -> bytes:
    """The .npy file of a value on the host."""
    items = cast(ArrayLike, _core._to_numpy(name, value))
    np.save(contents := io.BytesIO(), items, allow_pickle=allow_pickle)
    return contents.getvalue()


def save(file: File, arr: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes a .npy file, and adds that extension to a path that lacks it.

    A value on the host is saved by NumPy, which allow_pickle=False keeps from pickling objects.
    """
    target = _with_extension(file, ".npy")
    if isinstance(arr, Array):
        _core._save_npy(target, arr)
    elif _is_path(file):
        _core._save_encoded(target, _encoded("save", arr, allow_pickle))
    else:
        target.write(_encoded("save", arr, allow_pickle))


def _save(file: File, unnamed: tuple[Any, ...], named: dict[str, Any], compressed: bool) -> None:
    # An array that is called allow_pickle is no option.
    is_option = isinstance(named.get("allow_pickle"), bool | np.bool)
    allow_pickle = bool(named.pop("allow_pickle")) if is_option else True
    for number, value in enumerate(unnamed):
        if f"arr_{number}" in named:
            raise ValueError(f"savez: cannot add an array named 'arr_{number}' twice")
        named[f"arr_{number}"] = value
    members = {
        name: value if isinstance(value, Array) else _encoded("savez", value, allow_pickle)
        for name, value in named.items()
    }
    _core._save_npz(_with_extension(file, ".npz"), members, compressed)


def savez(file: File, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Writes a .npz file, each value as save does. Unnamed ones become arr_0, arr_1, ..."""
    _save(file, args, kwds, compressed=False)


def savez_compressed(file: File, *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Writes a .npz file as savez does, and compresses its members."""
    _save(file, args, kwds, compressed=True)


for _public in (NpzFile, load, save, savez, savez_compressed):
    _public.__module__ = "claret"
