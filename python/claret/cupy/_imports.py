"""Answers the imports of cupy and cupyx.

Each gets a module under the name that was asked for, since libraries compare those names. It has
the names of one of Claret's modules.
"""

import functools
import importlib
import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .. import _missing
from ._basics import has_device_array

#: The package that stands in for each, and the submodules that are left to Claret's own.
_SOURCES = {
    "cupy": ("claret.cupy", {"emath", "lib", "linalg", "polynomial", "testing"}),
    "cupyx": ("claret.cupy.cupyx", {"scipy"}),
}
#: CuPy has some classes in these modules too.
_ALIASES = {"cupy.cuda.device": "cupy.cuda", "cupy.cuda.stream": "cupy.cuda"}


def _source_of(name: str) -> str | None:
    root, *path = _ALIASES.get(name, name).split(".")
    if any(part.startswith("_") for part in path):
        return None
    own, shared = _SOURCES[root]
    for package in (own, "claret") if shared & {*path[:1]} else (own,):
        source = ".".join([package, *path])
        try:
            importlib.import_module(source)
        except ModuleNotFoundError as error:
            if not f"{source}.".startswith(f"{error.name}."):
                raise
        else:
            return source
    return None


def _original_of(name: str) -> str:
    """The module on the host that one of CuPy's follows."""
    return (
        name.removeprefix("cupyx.")
        if name.startswith("cupyx.scipy")
        else name.replace("cupy", "numpy", 1)
    )


def _describe(name: str) -> str:
    module, _, last = name.rpartition(".")
    message = _missing.describe(module, _original_of(module), last)
    return (
        message
        if "Claret" in message
        else f"{name} is not implemented by Claret, which stands in for CuPy"
    )


def _find(module: ModuleType, source: ModuleType, name: str) -> Any:
    if name.startswith("__") and hasattr(source, name) and name not in ("__file__", "__cached__"):
        return getattr(source, name)
    if not name.startswith("_") and _source_of(f"{module.__name__}.{name}"):
        return importlib.import_module(f"{module.__name__}.{name}")
    if not name.startswith("_") and hasattr(source, name):
        return getattr(source, name)
    raise AttributeError(_describe(f"{module.__name__}.{name}"))


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in _SOURCES:
            return None
        if (source := _source_of(name)) is None:
            # Only an import is told why. A library that looks for an optional module expects None.
            if sys._getframe(2).f_code is importlib.util.find_spec.__code__:
                return None
            # `from module import name` comes here too, and would hide an error that had this name.
            raise ModuleNotFoundError(_describe(name))
        return ModuleSpec(name, self, origin=source, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        source = sys.modules[str(module.__spec__.origin)]
        names = getattr(source, "__all__", [name for name in vars(source) if name[0] != "_"])
        own = {name: vars(source)[name] for name in vars(source).keys() & names}
        own = {name: x for name, x in own.items() if not isinstance(x, ModuleType)}
        if "get_array_module" in own:
            host = importlib.import_module(_original_of(module.__name__))
            own["get_array_module"] = lambda *args: module if has_device_array(args) else host
        vars(module).update(
            own,
            __all__=sorted(own),
            __doc__=source.__doc__,
            __getattr__=functools.partial(_find, module, source),
        )


def install() -> None:
    """Makes `import cupy` and `import cupyx` give Claret from now on, even if CuPy is installed.

    Call it before importing a library that uses them.
    """
    if any(isinstance(finder, _Importer) for finder in sys.meta_path):
        return
    if any(sys.modules.get(name) for name in _SOURCES):
        raise RuntimeError("install: CuPy itself has been imported already; call this before that")
    sys.meta_path.insert(0, _Importer())
