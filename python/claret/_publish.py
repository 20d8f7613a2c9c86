"""Makes the extension's objects look like Python's own to inspect, pickle and help."""

import ast
import functools
import inspect
import re
import types
from typing import Any

from . import _core


def signatures(native: Any) -> list[inspect.Signature]:
    """Those of each overload of a function of the extension, without their annotations.

    nanobind gives each as the text of a definition, in which \\=0 stands for the first default.
    """
    return [_parse(text, defaults) for text, _, defaults in native.__nb_signature__]


def _parse(text: str, defaults: tuple[Any, ...]) -> inspect.Signature:
    definition = ast.parse(re.sub(r"\\=?(\d+)", r"defaults[\1]", text) + ": ...").body[0]
    assert isinstance(definition, ast.FunctionDef)
    given, kinds = definition.args, inspect.Parameter

    def parameter(name: ast.arg, kind: Any, default: ast.expr | None = None) -> inspect.Parameter:
        if isinstance(default, ast.Subscript):
            return kinds(name.arg, kind, default=defaults[ast.literal_eval(default.slice)])
        return kinds(name.arg, kind, default=ast.literal_eval(default) if default else kinds.empty)

    positional = [(name, kinds.POSITIONAL_ONLY) for name in given.posonlyargs]
    positional += [(name, kinds.POSITIONAL_OR_KEYWORD) for name in given.args]  # type: ignore[misc]
    last = [None] * (len(positional) - len(given.defaults)) + given.defaults
    parameters = [parameter(*pair, default) for pair, default in zip(positional, last, strict=True)]
    parameters += [parameter(given.vararg, kinds.VAR_POSITIONAL)] if given.vararg else []
    for name, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        parameters.append(parameter(name, kinds.KEYWORD_ONLY, default))
    parameters += [parameter(given.kwarg, kinds.VAR_KEYWORD)] if given.kwarg else []
    return inspect.Signature(parameters)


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
        return signatures(self.func)[0]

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
