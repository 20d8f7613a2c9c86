"""The Python reference, read from the imported modules."""

import importlib
import inspect
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import mpi4py

from claret._publish import signatures

from .entries import Entry

mpi4py.rc.initialize = False

#: An object that several of these export is described under the first.
MODULES = [
    "claret", "claret.linalg", "claret.fft", "claret.random", "claret.vec", "claret.opencl",
    "claret.emath", "claret.polynomial", "claret.lib.stride_tricks", "claret.scipy.fft",
    "claret.scipy.interpolate", "claret.scipy.linalg", "claret.scipy.ndimage",
    "claret.scipy.optimize", "claret.scipy.signal", "claret.scipy.signal.windows",
    "claret.scipy.sparse", "claret.scipy.sparse.linalg", "claret.scipy.spatial.distance",
    "claret.scipy.special", "claret.dask", "claret.pyopencl.clmath", "claret.pyopencl.clrandom",
    "claret.pyopencl", "claret.mpi",
    "claret.cupy", "claret.cupy.cuda", "claret.cupy.cuda.memory", "claret.cupy.cuda.runtime",
    "claret.cupy.fft", "claret.cupy.fft.config", "claret.cupy.random", "claret.cupy.cupyx",
    "claret.cupy.cupyx.profiler",
]  # fmt: skip

#: These get entries. A class's own description covers its operators.
SPECIAL_METHODS = ("__array_namespace__", "__call__", "__dlpack__", "__getitem__", "__setitem__")


class Module(NamedTuple):
    introduction: str
    entries: list[Entry]
    #: The names of dtypes, constants and functions that belong to NumPy or another library.
    borrowed: list[str]


def _is_ours(value: object) -> bool:
    return str(getattr(value, "__module__", "")).startswith("claret")


def _parameters(signature: inspect.Signature) -> str:
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))[1:-1]
    return re.sub(r"<class '([\w.]+)'>|<.*?>", lambda match: match[1] or "...", text)


def _has_own_description(wrapper: Any) -> bool:
    return bool(wrapper.__doc__ != wrapper.__wrapped__.__doc__)


def _overloads(value: Any) -> tuple[list[str], str]:
    """Returns the parameter lists of a function or a class, and its description."""
    value = inspect.unwrap(value, stop=_has_own_description)
    native = getattr(value, "func", value)
    if hasattr(native, "__nb_signature__"):
        overloads = native.__nb_signature__
        lists = list(map(_parameters, signatures(native)))
        return lists, "\n\n".join(dict.fromkeys(doc or "" for _, doc, _ in overloads))
    doc = inspect.cleandoc(value.__doc__ or "")
    if written := re.match(r"\w+\((.*)\)\n\n", doc):
        return [written[1]], doc[written.end() :]
    if not inspect.isclass(value):
        return [_parameters(inspect.signature(value))], doc
    constructor = value.__init__
    if hasattr(constructor, "__nb_signature__"):
        lists, more = _overloads(constructor)
        return lists, f"{doc}\n\n{more}"
    is_pythons = inspect.isfunction(constructor)
    return [_parameters(inspect.signature(constructor))] if is_pythons else [], doc


def _entry(names: list[str], value: Any, is_member: bool = False) -> Entry:
    lists: list[str] = []
    if isinstance(value, property):
        overloads = getattr(value.fget, "__nb_signature__", None)
        directive, doc = "property", overloads[0][1] if overloads else value.__doc__
    elif not callable(value):
        directive, doc = "data", value.__doc__
    else:
        lists, doc = _overloads(value)
        directive = "class" if inspect.isclass(value) else "method" if is_member else "function"
    lists = list(dict.fromkeys(re.sub(r"^self(, /)?(, |$)", "", text) for text in lists))
    first, *aliases = (name.rpartition(".")[2] if is_member else name for name in names)
    signatures = [f"{first}({text})" for text in lists] or [first]
    if directive != "class":
        signatures += [f"{alias}(...)" if lists else alias for alias in aliases]
    elif aliases:
        doc = f"{doc}\n\nIt is also named " + " and ".join(f"`{alias}`" for alias in aliases) + "."
    entry = Entry(names, [(f"py:{directive}", signature) for signature in signatures])
    entry.describe(inspect.cleandoc(doc or ""))
    return entry


def _attributes(kind: type) -> Iterator[tuple[str, Any]]:
    bases = [base for base in reversed(kind.__mro__) if _is_ours(base)]
    attributes = {name: value for base in bases for name, value in vars(base).items()}
    for name, value in sorted(attributes.items()):
        is_public = not name.startswith("_") or name in SPECIAL_METHODS
        # claret.cupy gives Queue some of CuPy's members.
        home = getattr(getattr(value, "fget", value), "__module__", "")
        is_public = is_public and not str(home).startswith("claret.cupy")
        if is_public and (callable(value) or isinstance(value, property)):
            yield name, value


def _add_members(entry: Entry, kind: type, owners: dict[int, str]) -> None:
    """Describes each member under the first class that has it, and refers to that from others."""
    own = entry.names[0]
    groups: dict[int, tuple[Any, list[str]]] = {}
    others = set()
    for name, value in _attributes(kind):
        if owners.setdefault(id(value), own) == own:
            groups.setdefault(id(value), (value, []))[1].append(f"{own}.{name}")
        else:
            others.add(f"{{py:class}}`{owners[id(value)]}`")
    entry.members = [_entry(names, value, True) for value, names in groups.values()]
    if others:
        entry.describe(f"More of its members are described under {' and '.join(sorted(others))}.")


def _exports(module: Any) -> Iterator[tuple[str, Any]]:
    for name in getattr(module, "__all__", dir(module)):
        is_public = not name.startswith("_") or name == "__array_namespace_info__"
        if is_public and not inspect.ismodule(value := getattr(module, name)):
            yield name, value


def read() -> dict[str, Module]:
    """Returns the public modules by name."""
    modules = {}
    groups: dict[int, tuple[Any, list[str]]] = {}
    for path in MODULES:
        module = importlib.import_module(path)
        modules[path] = Module(inspect.cleandoc(module.__doc__ or ""), [], [])
        # An object's own name comes before its aliases.
        for name, value in sorted(
            _exports(module), key=lambda pair: pair[0] != getattr(pair[1], "__name__", "")
        ):
            if _is_ours(value):
                groups.setdefault(id(value), (value, []))[1].append(f"{path}.{name}")
            else:
                modules[path].borrowed.append(name)

    owners: dict[int, str] = {}
    # A base class comes before those that inherit its members.
    for value, names in sorted(groups.values(), key=lambda g: len(getattr(g[0], "__mro__", ()))):
        entry = _entry(names, value)
        if inspect.isclass(value):
            _add_members(entry, value, owners)
        modules[names[0].rpartition(".")[0]].entries.append(entry)
    return modules
