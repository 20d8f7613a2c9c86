"""Makes the extension's objects look like Python's own to inspect, pickle and help."""

import ast
import functools
import inspect
import re
import types
from typing import Any

from . import _core


class Function(functools.partial[Any]):
    """A function of the extension with a signature, which nanobind's own lack."""

    __name__: str
    __qualname__: str

    @classmethod
    def of(cls, native: Any, module: str) -> "Function":
        function = cls(native)
        function.__name__, function.__qualname__ = native.__name__, native.__qualname__
        function.__doc__, function.__module__ = native.__doc__, module
        return function

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        text, _, defaults = self.func.__nb_signature__[0]  # type: ignore[attr-defined]
        definition = ast.parse(re.sub(r"\\=?(\d+)", r"defaults[\1]", text) + ": ...").body[0]
        assert isinstance(definition, ast.FunctionDef)
        for parameter in ast.walk(definition.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        source = f"lambda {ast.unparse(definition.args)}: None"
        return inspect.signature(eval(source, {"defaults": defaults}))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<function {self.__module__}.{self.__qualname__}>"


def _public_module(native: Any) -> str:
    return str(native.__module__).replace(_core.__name__, "claret")


@functools.cache
def _function(native: Any) -> Function:
    return Function.of(native, _public_module(native))


def publish(namespace: dict[str, Any]) -> None:
    """Gives a module's imports from the extension their public names. Aliases stay identical."""
    for name, value in list(namespace.items()):
        if isinstance(value, type(_core.version)):
            namespace[name] = _function(value)
        elif isinstance(value, (type, _core.ufunc)) and value.__module__.startswith(_core.__name__):
            value.__module__ = _public_module(value)


def publish_methods(kind: type) -> None:
    """The same for a class's methods, apart from the operators, where every call counts."""
    for name, value in list(vars(kind).items()):
        is_named = not name.startswith("__") or name in ("__array_namespace__", "__dlpack__")
        if is_named and hasattr(value, "__nb_signature__"):
            setattr(kind, name, Function.of(value, kind.__module__))
