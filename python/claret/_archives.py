"""NumPy's load, save and savez, and the open archive that load returns for a .npz file."""

import io
import os
from collections.abc import Iterator, Mapping, MutableMapping
from typing import IO, Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Array, Device, Queue

__all__ = ["NpzFile", "load", "save", "savez", "savez_compressed"]

Path = str | os.PathLike[str]
_UNREAD = object()
# Type checkers cannot follow calls of a generic class's unbound methods.
_Dict: Any = dict


# The abstract class comes first, so that its methods, which go through __getitem__, hide dict's.
class NpzFile(MutableMapping[str, Any], _Dict):  # type: ignore[misc]
    """A dict of the members of a .npz file, each of which is read when it is first asked for.

    An array of a dtype that Claret lacks, such as strings or dates, is a NumPy array, and a member
    that is no array gives its bytes. Changing the dict leaves the file as it is.
    """

    def __init__(self, file: Path, queue: Queue, allow_pickle: bool) -> None:
        self._archive: _core._NpzFile | None = _core._NpzFile(file)
        self._queue = queue
        self._allow_pickle = allow_pickle
        _Dict.__init__(self, dict.fromkeys(self._archive.names(), _UNREAD))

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
        """Returns the array of this name, and reads it the first time."""
        name = self._key(name)
        if _Dict.__getitem__(self, name) is _UNREAD:
            self[name] = self._read(name)
        return _Dict.__getitem__(self, name)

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

    def _read(self, name: str) -> Any:
        if self._archive is None:
            raise ValueError(f"load: the archive was closed before '{name}' was read")
        if self._archive.is_array(name):
            return self._archive.load(name, self._queue)
        contents = self._archive.read(name)
        if not contents.startswith(np.lib.format.MAGIC_PREFIX):
            return contents
        return np.load(io.BytesIO(contents), allow_pickle=self._allow_pickle)


def load(
    file: Path | IO[bytes],
    mmap_mode: None = None,
    allow_pickle: bool = False,
    *,
    device: Queue | Device | str | None = None,
) -> Any:
    """Reads a .npy file as an array, or opens a .npz file as an NpzFile.

    With allow_pickle, NumPy unpickles the members of an archive that hold Python objects.
    """
    if mmap_mode is not None:
        raise ValueError("load: a file cannot be mapped to a device, so mmap_mode must be None")
    queue = _core.default_queue(device)
    if not isinstance(file, str | bytes | os.PathLike):
        loaded = np.load(file, allow_pickle=allow_pickle)
        return (
            _upload_members(loaded, queue)
            if isinstance(loaded, Mapping)
            else _core.asarray(loaded, device=queue)
        )
    if os.path.isfile(file):
        with open(file, "rb") as opened:
            if opened.read(1) == b"P":
                return NpzFile(file, queue, allow_pickle)
    return _core._load_npy(file, queue)


def _upload_members(archive: Mapping[str, Any], queue: Queue) -> NpzFile:
    """An archive that NumPy has opened from a file object. Its members are all read at once."""
    result = NpzFile.__new__(NpzFile)
    for name, value in archive.items():
        result[name] = _core.asarray(value, device=queue) if _has_device_dtype(value) else value
    return result


def save(file: Path | IO[bytes], arr: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes a .npy file, and adds that extension to a path that lacks it. It holds no pickle."""
    if isinstance(file, str | bytes | os.PathLike):
        _core._save_npy(file, arr)
    else:
        np.save(file, _core.asarray(arr).get())


def _save(
    file: Path | IO[bytes], unnamed: tuple[Any, ...], named: dict[str, Any], compressed: bool
) -> None:
    # An array that is called allow_pickle is no option.
    is_option = isinstance(named.get("allow_pickle"), bool | np.bool)
    allow_pickle = bool(named.pop("allow_pickle")) if is_option else True
    for number, value in enumerate(unnamed):
        if f"arr_{number}" in named:
            raise ValueError(f"savez: cannot add an array named 'arr_{number}' twice")
        named[f"arr_{number}"] = value

    if not isinstance(file, str | bytes | os.PathLike):
        write = np.savez_compressed if compressed else np.savez
        write(file, allow_pickle=allow_pickle, **{k: np.asarray(v) for k, v in named.items()})
        return

    arrays, others = {}, {}
    for name, value in named.items():
        if isinstance(value, Array) or _has_device_dtype(value):
            arrays[name] = value
        else:
            np.save(contents := io.BytesIO(), value, allow_pickle=allow_pickle)
            others[f"{name}.npy"] = contents.getvalue()
    _core._save_npz(file, arrays, others, compressed)


def _has_device_dtype(value: ArrayLike) -> bool:
    try:
        _core.result_type(np.asarray(value).dtype)
    except TypeError:
        return False
    return True


def savez(file: Path | IO[bytes], *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Writes a .npz file. Unnamed arrays become arr_0, arr_1, ...

    Values of a dtype that Claret lacks are saved by NumPy, which allow_pickle=False keeps from
    pickling Python objects.
    """
    _save(file, args, kwds, compressed=False)


def savez_compressed(file: Path | IO[bytes], *args: ArrayLike, **kwds: ArrayLike) -> None:
    """Writes a .npz file as savez does, and compresses its members."""
    _save(file, args, kwds, compressed=True)


for _public in (NpzFile, load, save, savez, savez_compressed):
    _public.__module__ = "claret"
