"""Sorts Python's objects by what a recording has to know of them."""

import collections
import enum
import functools
import sys
import types
from typing import Any, Self

import numpy as np

from .. import _core, _publish


class Obstacle(BaseException):
    """Ends the rehearsal of a function that cannot be replayed.

    It is no Exception, so that the function's own handlers let it pass.
    """

    @classmethod
    def cannot(cls, action: str) -> Self:
        return cls(f"a compiled function cannot {action}")

    @classmethod
    def of_call(cls, name: str) -> Self:
        return cls.cannot(f"call {name}, which may have effects or a state of its own")


class Disturbed(Obstacle):
    """It came from outside the function, so another rehearsal may succeed."""


DRAWS_ON_THE_HOST = "use numpy.random, which draws on the host; use claret.random"

#: The code of these packages is not watched. It is taken to keep no state of its own and to change
#: nothing but its arguments, apart from the few functions that watching.py looks out for.
_TRUSTED = frozenset(
    """abc bisect builtins claret cmath collections collections_abc contextlib copy copyreg
    dataclasses einops enum fractions functools heapq itertools math numbers numpy operator scipy
    types typing""".split()
)
_IMPURE_BUILTINS = frozenset(
    "__import__ breakpoint compile eval exec globals hash id input memoryview open print".split()
)

_VALUES = (
    *(types.NoneType, types.EllipsisType, types.NotImplementedType, types.CodeType, enum.Enum),
    *(int, float, complex, str, bytes, range, np.number, np.bool, np.dtype, types.GenericAlias),
    *(_core.Queue, _core.Device),
)
_NATIVE_FUNCTIONS = (
    *(types.BuiltinFunctionType, types.MethodDescriptorType, types.WrapperDescriptorType),
    *(types.MemberDescriptorType, types.GetSetDescriptorType, types.ClassMethodDescriptorType),
    *(np.ufunc, type(np.sum), type(collections.namedtuple("_", "a").a), _core.ufunc),  # type: ignore[attr-defined]
    *(type(_core.version), _publish.Function),
)

#: The attributes that make up an object of one of these types. None of them changes in a call.
PARTS: dict[type, tuple[str, ...]] = {
    property: ("fget", "fset", "fdel"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    functools.cached_property: ("func", "attrname"),
    functools.partial: ("func", "args", "keywords"),
    types.MethodType: ("__func__", "__self__"),
    types.BuiltinMethodType: ("__name__", "__self__"),
}

#: Each is listed before its own bases.
CONTAINERS = (collections.OrderedDict, dict, list, collections.deque)
_TRANSPARENT = (object, tuple, types.SimpleNamespace, collections.defaultdict, *CONTAINERS)
_HEAP_TYPE = 1 << 9


def is_trusted(module: object) -> bool:
    """Whether the module of this name belongs to a trusted package."""
    package = str(module).partition(".")[0]
    if package in sys.stdlib_module_names:
        package = package.lstrip("_")  # the native half of a module
    return package in _TRUSTED or package.startswith("namedtuple_")  # as its __new__ has it


def is_trusted_class(kind: type) -> bool:
    """A class that is made at run time can have any module's name, so it must be found there."""
    module = sys.modules.get(kind.__module__)
    is_found = not kind.__flags__ & _HEAP_TYPE or getattr(module, kind.__name__, None) is kind
    return is_found and is_trusted(kind.__module__)


def is_number(x: object) -> bool:
    """Whether it is a number that a recording can take as an argument."""
    kind = type(x)
    if kind is int:
        return -(2**63) <= x < 2**64  # type: ignore[operator]
    is_numpys = issubclass(kind, np.number) and np.dtype(kind).char not in "gGm"
    return kind is float or kind is complex or is_numpys


def is_value(x: object) -> bool:
    """Whether it never changes, and any equal object of its type would do as well."""
    if isinstance(x, tuple | frozenset):
        return all(map(is_value, x))
    return isinstance(x, _VALUES) or type(x) is object


def is_constant(x: object) -> bool:
    """Whether an ending may hand out this very object at each call."""
    is_global_function = isinstance(x, types.FunctionType) and "<locals>" not in x.__qualname__
    return (
        is_value(x)
        or is_native_function(x)
        or isinstance(x, type | types.ModuleType)
        or is_global_function
    )


def is_key(x: object) -> bool:
    """Whether a guard can compare it with another key of a dict, and run no Python code."""
    return is_value(x) or type(x).__eq__ is object.__eq__


def has_own_state(x: object) -> bool:
    """Whether it is of a user's class that gives a value or an array attributes."""
    kind = type(x)
    return (
        not is_trusted_class(kind)
        and not is_clarets(kind)
        and bool(kind.__dictoffset__ or slots_of(kind))
    )


def is_native_function(x: object) -> bool:
    """Whether it is a function in compiled code, and is bound to no object."""
    owner = getattr(x, "__self__", None) if type(x) is types.BuiltinMethodType else None
    return isinstance(x, _NATIVE_FUNCTIONS) and isinstance(owner, types.ModuleType | type | None)


def require_pure(function: Any) -> None:
    """Refuses a native function or class unless it is known to depend on its arguments alone."""
    if isinstance(function, types.MemberDescriptorType | types.GetSetDescriptorType):
        return
    owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
    home = getattr(function, "__module__", None) or (owner or type(function)).__module__
    is_impure_builtin = home == "builtins" and function.__name__ in _IMPURE_BUILTINS
    if is_impure_builtin or not is_trusted(home):
        raise Obstacle.of_call(describe(function))


def is_native_class(kind: type) -> bool:
    """A class in compiled code has to allocate its own state, and so has a __new__ of its own."""
    return not kind.__flags__ & _HEAP_TYPE or isinstance(
        vars(kind).get("__new__"), types.BuiltinFunctionType
    )


def has_unwatched_methods(kind: type) -> bool:
    """Whether trusted code may read any attribute of an instance."""
    is_abstract = kind.__module__ in ("abc", "typing", "collections.abc")
    has_code = any(isinstance(member, types.FunctionType) for member in vars(kind).values())
    return has_code and not is_abstract and is_trusted_class(kind)


def is_transparent(kind: type) -> bool:
    """Whether all the state of an instance shows in its entries and attributes."""
    return all(base in _TRANSPARENT or not is_native_class(base) for base in kind.__mro__)


def is_clarets(kind: type) -> bool:
    return kind.__module__.partition(".")[0] == "claret"


def container_of(x: object) -> Any:
    """The built-in container that it is an instance of, or None."""
    return next((base for base in CONTAINERS if isinstance(x, base)), None)


def slots_of(kind: type) -> list[str]:
    """The attributes that an instance keeps outside any dict."""
    return [
        name
        for base in kind.__mro__
        if "__slots__" in vars(base) or base is collections.defaultdict
        for name, member in vars(base).items()
        if isinstance(member, types.MemberDescriptorType)
    ]


def describe(x: Any) -> str:
    """A function's or a class's name, with that of its module."""
    module = getattr(x, "__module__", None)
    return x.__name__ if module in (None, "builtins") else f"{module}.{x.__name__}"
