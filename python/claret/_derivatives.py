"""Derivatives of plain array code, and vmap. This module only flattens arguments and results."""

import contextlib
import functools
import inspect
import operator
import types
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np

from . import _core
from ._core import Array
from ._trees import Form, flatten, flatten_all, is_numeric, is_opaque, to_arrays

__all__ = [
    "checkpoint",
    "custom_jvp",
    "custom_vjp",
    "grad",
    "hessian",
    "jacobian",
    "jvp",
    "stop_gradient",
    "value_and_grad",
    "vjp",
    "vmap",
]

_Function = Callable[..., Any]
_Positions = int | Sequence[int]


def _is_array(leaf: Any) -> bool:
    return isinstance(leaf, Array)


def _scalars(arrays: Sequence[Array]) -> list[Array]:
    """As in NumPy, a result with no axes is a scalar."""
    return [a[()] if a.ndim == 0 else a for a in arrays]


@contextlib.contextmanager
def _writing_back(leaves: Sequence[Any], arrays: Sequence[Array]) -> Iterator[None]:
    """Passes the writes to uploaded arguments on to the NumPy arrays that they stand for."""
    pairs = zip(leaves, arrays, strict=True)
    hosts = [(host, a, _core._version_of(a)) for host, a in pairs if isinstance(host, np.ndarray)]
    try:
        yield
    finally:
        for host, a, version in hosts:
            if _core._version_of(a) != version:
                host[...] = a.get()


class _Call:
    """One call of a function, as a function of the arrays in some of its arguments."""

    def __init__(self, name: str, function: _Function, primals: Any, has_aux: bool = False) -> None:
        leaves, self.inputs = flatten(primals, lambda leaf: leaf is not None)
        for leaf in leaves:
            if not is_numeric(leaf) and not hasattr(leaf, "__array__"):
                raise TypeError(f"{name}: cannot take a derivative by {type(leaf).__name__}")
        uploaded = to_arrays(leaves)
        self.arrays = [
            a if _is_array(leaf) or a.ndim else a[()]
            for leaf, a in zip(leaves, uploaded, strict=True)
        ]
        self.writing_back = functools.partial(_writing_back, leaves, self.arrays)
        self._name, self._function, self._has_aux = name, function, has_aux
        self.outputs = Form(None, 0)
        self.aux: Any = None

    def __call__(self, arrays: list[Array]) -> list[Array]:
        result = self._function(self.inputs.fill(arrays))
        if self._has_aux:
            if not isinstance(result, tuple | list) or len(result) != 2:
                raise TypeError(f"{self._name}: with has_aux, the function must return a pair")
            result, self.aux = result
        leaves, self.outputs = flatten_all(self._name, result)
        return to_arrays(leaves, arrays)

    def with_aux(self, *results: Any) -> Any:
        """The results, followed by the auxiliary value if there is one."""
        parts = (*results, self.aux) if self._has_aux else results
        return parts[0] if len(parts) == 1 else parts


class _Wrapper:
    """A function that is made from another, whose name and docstring it takes."""

    _guarded: tuple[str, ...] = ("_function",)

    def __init__(self, name: str, function: _Function) -> None:
        if not callable(function):
            raise TypeError(f"{name}: expected a function, but got {type(function).__name__}")
        functools.update_wrapper(cast(_Function, self), function, updated=())
        self._name, self._function = name, function

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)  # type: ignore[arg-type]


class _Derivative(_Wrapper):
    """What grad, value_and_grad and jacobian return."""

    _guarded = ("_function", "_name", "_argnums", "_has_aux", "_holomorphic")

    def __init__(
        self, name: str, function: _Function, argnums: _Positions, has_aux: bool, holomorphic: bool
    ) -> None:
        super().__init__(name, function)
        self._argnums = (
            tuple(map(operator.index, argnums))
            if isinstance(argnums, Sequence)
            else operator.index(argnums)
        )
        self._has_aux, self._holomorphic = bool(has_aux), bool(holomorphic)

    def _call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> _Call:
        is_one = isinstance(self._argnums, int)
        wanted = (self._argnums,) if isinstance(self._argnums, int) else self._argnums
        places = [k % len(arguments) for k in wanted if -len(arguments) <= k < len(arguments)]
        if len(set(places)) != len(wanted):
            raise TypeError(
                f"{self._name}: argnums={self._argnums} does not name distinct ones among "
                f"{len(arguments)} positional arguments"
            )

        def by_chosen(chosen: Any) -> Any:
            replaced = dict(zip(places, (chosen,) if is_one else chosen, strict=True))
            return self._function(
                *(replaced.get(*pair) for pair in enumerate(arguments)), **keywords
            )

        primals = tuple(arguments[k] for k in places)
        return _Call(self._name, by_chosen, primals[0] if is_one else primals, self._has_aux)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        call = self._call(arguments, keywords)
        if self._name == "jacobian":
            with call.writing_back():
                _, blocks = _core._jacobian(
                    call, call.arrays, lambda: call.outputs.size, self._holomorphic
                )
            rest = iter(_scalars(blocks))
            return call.with_aux(
                call.outputs.fill([call.inputs.fill(rest) for _ in range(call.outputs.size)])
            )
        with call.writing_back():
            results, gradients = _core._value_and_grad(call, call.arrays, self._holomorphic)
        value = call.outputs.fill(_scalars(results))
        if not _is_array(value):
            raise TypeError(
                f"{self._name}: the function must return one number, not a "
                f"{type(value).__name__}; pass has_aux=True to return more"
            )
        gradient = call.inputs.fill(_scalars(gradients))
        return call.with_aux(gradient) if self._name == "grad" else (call.with_aux(value), gradient)


def grad(
    fun: _Function, argnums: _Positions = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Function:
    """Returns a function that gives the gradient of `fun`, which must return one real number.

    The gradient is taken by the positional arguments that `argnums` names, and is nested as they
    are. With `has_aux`, `fun` returns a pair, and the new function gives the gradient and the
    pair's second entry. A `holomorphic` function may return a complex number.
    """
    return _Derivative("grad", fun, argnums, has_aux, holomorphic)


def value_and_grad(
    fun: _Function, argnums: _Positions = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Function:
    """Returns a function that gives both what `fun` returns and its gradient, as in `grad`."""
    return _Derivative("value_and_grad", fun, argnums, has_aux, holomorphic)


def jacobian(
    fun: _Function, argnums: _Positions = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Function:
    """Returns a function that gives the first derivatives of all the items that `fun` returns.

    The result's axes, and its nesting, come before those of the arguments.
    """
    return _Derivative("jacobian", fun, argnums, has_aux, holomorphic)


def hessian(
    fun: _Function, argnums: _Positions = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Function:
    """Returns a function that gives the second derivatives of `fun`."""
    return jacobian(jacobian(fun, argnums, has_aux, holomorphic), argnums, has_aux, holomorphic)


def jvp(
    fun: _Function, primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """Returns `fun(*primals)`, and its derivative in the direction of the tangents."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp: the primals and the tangents must each be a tuple or a list")
    call = _Call("jvp", lambda arguments: fun(*arguments), primals, has_aux)
    changes = to_arrays(call.inputs.matching("jvp", tangents), call.arrays)
    with call.writing_back():
        results, pushed = _core._jvp(call, call.arrays, changes)
    both: tuple[Any, ...] = call.with_aux(
        call.outputs.fill(_scalars(results)), call.outputs.fill(_scalars(pushed))
    )
    return both


def vjp(fun: _Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Returns `fun(*primals)`, and a function from its cotangent to a tuple of the primals'."""
    call = _Call("vjp", lambda arguments: fun(*arguments), primals, has_aux)
    with call.writing_back():
        results, backward = _core._vjp(call, call.arrays)
    inputs, outputs = call.inputs, call.outputs
    like = [a.reshape(-1)[:0].copy() for a in call.arrays[:1]]

    def pullback(cotangent: Any) -> Any:
        return inputs.fill(_scalars(backward(to_arrays(outputs.matching("vjp", cotangent), like))))

    both: tuple[Any, ...] = call.with_aux(outputs.fill(_scalars(results)), pullback)
    return both


class _Mapped(_Wrapper):
    """What vmap returns."""

    _guarded = ("_function", "_in_axes", "_out_axes")

    def __init__(self, function: _Function, in_axes: Any, out_axes: Any) -> None:
        super().__init__("vmap", function)
        self._in_axes, self._out_axes = in_axes, out_axes
        self._has_warned = False

    def _warn(self, text: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(text, RuntimeWarning, stacklevel=3)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        # As in JAX, keywords are mapped along their first axis.
        leaves, inputs = flatten((arguments, keywords), lambda leaf: leaf is not None)
        axes = inputs.spread("vmap", (self._in_axes, 0))
        places = [k for k, axis in enumerate(axes) if axis is not None]
        given = [leaves[k] for k in places]
        arrays = to_arrays(given, leaves)
        if any(a.ndim == 0 for a in arrays):
            raise ValueError("vmap: cannot map over a number; give it None in in_axes")
        forms: list[Form] = []

        def on_example(example: list[Array]) -> list[Array]:
            replaced = dict(zip(places, _scalars(example), strict=True))
            own, named = inputs.fill(replaced.get(*pair) for pair in enumerate(leaves))
            result = self._function(*own, **named)
            _, form = flatten_all("vmap", result)
            if not forms:
                forms.append(form)
            return to_arrays(forms[0].matching("vmap", result), example)

        moved = [_core.moveaxis(a, axes[k], 0) for k, a in zip(places, arrays, strict=True)]
        with _writing_back(given, arrays):
            results = _core._vmap(on_example, moved, self._warn)
        wanted = forms[0].spread("vmap", self._out_axes)
        return forms[0].fill(map(_placed, results, wanted))


def _placed(examples: Array, axis: int | None) -> Array:
    if axis is not None:
        return _core.moveaxis(examples, 0, axis)
    if not ((examples == examples[:1]) | (examples != examples)).all():
        raise ValueError("vmap: out_axes has None for a result that differs between the examples")
    return examples[0]


def vmap(fun: _Function, in_axes: Any = 0, out_axes: Any = 0) -> _Function:
    """Returns a function that applies `fun` to each example along an axis, and stacks the results.

    `in_axes` has that axis for each argument, or None for one that all the examples share, and may
    be nested as they are. `out_axes` likewise says where the examples go in each result. Where it
    cannot do all the examples at once, as when `fun` branches on an item, it runs a loop and warns.
    """
    return _Mapped(fun, in_axes, out_axes)


def stop_gradient(x: Any) -> Any:
    """Returns a copy of each array in `x` that counts as a constant in every derivative."""
    leaves, form = flatten_all("stop_gradient", x)
    return form.fill(_core._stop_gradient(leaf) if _is_array(leaf) else leaf for leaf in leaves)


class _Checkpointed(_Wrapper):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        _core._keep_checkpoint()
        return self._function(*arguments, **keywords)


def checkpoint(fun: _Function) -> _Function:
    """Returns `fun`, but what a gradient needs of each call is computed again instead of kept.

    Long programs get such checkpoints by themselves.
    """
    return _Checkpointed("checkpoint", fun)


class _Custom(_Wrapper):
    """What custom_jvp and custom_vjp share."""

    _guarded = ("_function", "_fixed", "_rules")

    def __init__(self, fun: _Function, nondiff_argnums: Sequence[int] = ()) -> None:
        super().__init__(type(self).__name__, fun)
        self._fixed = tuple(sorted(nondiff_argnums))
        self._rules: tuple[_Function, ...] = ()

    def _positional(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        """As in JAX, the rules get every argument by its position."""
        if not keywords and not inspect.isfunction(self._function):
            return arguments
        bound = inspect.signature(self._function).bind(*arguments, **keywords)
        bound.apply_defaults()
        if bound.kwargs:
            raise TypeError(f"{self._name}: the function cannot have keyword-only parameters")
        return bound.args

    def _split(self, arguments: tuple[Any, ...]) -> tuple[list[Any], _Call]:
        """The arguments that have no derivative, and the call as a function of the others."""
        if not self._rules:
            raise TypeError(f"{self._name}: call def{self._name[-3:]}() before the function")
        others = tuple(a for k, a in enumerate(arguments) if k not in self._fixed)
        call = _Call(self._name, lambda own: self._function(*self._merged(arguments, own)), others)
        return [arguments[k] for k in self._fixed], call

    def _merged(self, arguments: tuple[Any, ...], others: Sequence[Any]) -> list[Any]:
        rest = iter(others)
        return [a if k in self._fixed else next(rest) for k, a in enumerate(arguments)]


class custom_jvp(_Custom):
    """A function with a derivative of your own, which `defjvp` gives.

    The arguments that `nondiff_argnums` names have no derivative, and may be any objects.
    """

    def defjvp(self, jvp: _Function) -> _Function:
        """Sets the rule. `jvp(*fixed, primals, tangents)` returns the result and its tangent."""
        self._rules = (jvp,)
        return jvp

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Calls the function."""
        arguments = self._positional(arguments, keywords)
        fixed, call = self._split(arguments)
        (rule,), inputs = self._rules, call.inputs

        def derivative(both: list[Array]) -> list[Array]:
            rest = iter(_scalars(both))
            result, tangent = rule(*fixed, inputs.fill(rest), inputs.fill(rest))
            leaves, call.outputs = flatten_all("custom_jvp", result)
            return to_arrays([*leaves, *call.outputs.matching("custom_jvp", tangent)], both)

        results = _core._call_with_jvp(call, derivative, call.arrays)
        return call.outputs.fill(_scalars(results))


class custom_vjp(_Custom):
    """A function with a backward pass of your own, which `defvjp` gives.

    The arguments that `nondiff_argnums` names have no derivative, and may be any objects.
    """

    def defvjp(self, fwd: _Function, bwd: _Function) -> None:
        """Sets the two halves of the rule.

        `fwd` takes the function's arguments, and returns its result and any residuals.
        `bwd(*fixed, residuals, cotangent)` returns a tuple of the other arguments' cotangents, in
        which None stands for zeros.
        """
        self._rules = (fwd, bwd)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Calls the function."""
        arguments = self._positional(arguments, keywords)
        fixed, call = self._split(arguments)
        (fwd, bwd), inputs = self._rules, call.inputs

        def forward(given: list[Array]) -> tuple[list[Array], list[Array], _Function, bool]:
            result, residuals = fwd(*self._merged(arguments, inputs.fill(_scalars(given))))
            leaves, call.outputs = flatten_all("custom_vjp", result)
            arrays, kept = flatten((*fixed, residuals), _is_array)
            outputs, shapes = call.outputs, [(a.shape, a.dtype) for a in given]

            def backward(both: list[Array]) -> list[Array]:
                rest = iter(_scalars(both))
                found = bwd(*kept.fill(rest), outputs.fill(rest))
                changes = inputs.matching("custom_vjp", found)
                return [
                    _core.zeros(shape, dtype, device=both[0].device)
                    if change is None
                    else to_arrays([change], both)[0]
                    for change, (shape, dtype) in zip(changes, shapes, strict=True)
                ]

            return (
                to_arrays(leaves, given),
                arrays,
                backward,
                bool(flatten(residuals, is_opaque)[0]),
            )

        results = _core._call_with_vjp(call, forward, call.arrays)
        return call.outputs.fill(_scalars(results))
