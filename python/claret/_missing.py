"""What a module does about a name that it does not have, or has not loaded yet."""

import importlib
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import Any


def _exists(original: str, name: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return hasattr(importlib.import_module(original), name)
    except ImportError:
        return False


def describe(module: str, original: str, name: str) -> str:
    """Says that a name is missing, and how to run that of the original module on the host."""
    if name.startswith("_") or not _exists(original, name):
        return f"module {module!r} has no attribute {name!r}"
    return (
        f"{module}.{name} is not implemented by Claret. To run {original}.{name} on the host, "
        "download its arguments with .get(), and upload its results with asarray()"
    )


def explain(
    namespace: dict[str, Any], original: str, lazy: Sequence[str] = (), shared: Sequence[str] = ()
) -> None:
    """Gives a module that message, and some names that are imported when they are first used.

    The `lazy` ones are its submodules, and the `shared` ones are the original's own.
    """
    module = namespace["__name__"]

    def find(name: str) -> Any:
        if name in lazy:
            return importlib.import_module(f"{module}.{name}")
        if name in shared:
            return getattr(importlib.import_module(original), name)
        raise AttributeError(describe(module, original, name))

    namespace["__getattr__"] = find
    namespace["__dir__"] = lambda: sorted({*namespace, *lazy, *shared})


def borrow(namespace: dict[str, Any], lender: ModuleType, original: str) -> None:
    """Gives a module each public name of another that it lacks, and the message for the rest."""
    module = namespace["__name__"]
    names = getattr(lender, "__all__", [name for name in dir(lender) if name[0] != "_"])
    namespace |= {
        name: vars(lender)[name] for name in vars(lender).keys() & names - namespace.keys()
    }
    namespace["__all__"] = sorted({*namespace.get("__all__", ()), *namespace.keys() & names})

    def find(name: str) -> Any:
        if name in names:  # it is not loaded yet
            return getattr(lender, name)
        raise AttributeError(describe(module, original, name))

    namespace["__getattr__"] = find
