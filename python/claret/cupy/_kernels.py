"""CuPy's elementwise and reduction kernels, as Claret's functions and reductions."""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._core import Array, Queue
from .._snippets import Function, Reduction
from . import _dialect

_DTypes = tuple[np.dtype[Any], ...]
_Words = tuple[tuple[str, str], ...]


class _Parameter(NamedTuple):
    #: The name of a dtype, or a letter that stands for one.
    type: str
    name: str
    is_raw: bool


def _parse(text: str) -> tuple[_Parameter, ...]:
    parameters = []
    for declaration in filter(str.strip, text.split(",")):
        match = re.fullmatch(r"\s*(raw\s+)?(?:const\s+)?(\w+)\s+(\w+)\s*", declaration)
        if match is None:
            raise ValueError(f"{declaration.strip()!r} should be a type and a name, such as 'T x'")
        kind = match[2] if len(match[2]) == 1 else np.dtype(match[2]).name
        parameters.append(_Parameter(kind, _dialect.variable(match[3]), bool(match[1])))
    return tuple(parameters)


class _Call:
    """The arguments of one call, on one queue, and the dtypes that they give the parameters."""

    def __init__(self, kernel: "_Kernel", arguments: Sequence[Any]) -> None:
        inputs, outputs = kernel._inputs, kernel._outputs
        if len(arguments) not in (len(inputs), len(inputs) + len(outputs)):
            raise TypeError(
                f"{kernel.name}: takes {len(inputs)} inputs, and then all {len(outputs)} outputs "
                f"or none, not {len(arguments)} arguments"
            )
        self.outputs: Sequence[Array] = arguments[len(inputs) :]
        if not all(isinstance(x, Array) for x in self.outputs):
            raise TypeError(f"{kernel.name}: an output must be an array on the device")
        self.queue: Queue = next(
            (x.device for x in arguments if isinstance(x, Array)), _core.default_queue()
        )
        bound = list(zip(inputs + outputs, arguments, strict=False))
        self.letters = {}
        for letter in {p.type for p in inputs + outputs if len(p.type) == 1}:
            own = [x for p, x in bound if p.type == letter]
            if not own:
                raise TypeError(
                    f"{kernel.name}: no input has the type {letter}, so pass the outputs"
                )
            # As in CuPy, a number counts only where there is no array.
            arrays = [x for x in own if isinstance(x, Array)]
            self.letters[letter] = _core.result_type(
                *arrays or [_core.asanyarray(x, device=self.queue) for x in own]
            )
        self.dtypes: _DTypes = tuple(
            self.letters.get(p.type) or np.dtype(p.type) for p in inputs + outputs
        )
        types = {letter: _dialect.type_name(dtype) for letter, dtype in self.letters.items()}
        self._words = tuple(sorted((kernel._renamed | types).items()))
        self._source = (kernel._preamble, *kernel._options)
        self.arguments = [
            self._converted(kernel, *pair, dtype)
            for pair, dtype in zip(bound, self.dtypes, strict=False)
        ]

    def _converted(
        self, kernel: "_Kernel", parameter: _Parameter, x: Any, dtype: np.dtype[Any]
    ) -> Array:
        if isinstance(x, Array) and not _core.can_cast(x.dtype, dtype, "same_kind"):
            raise TypeError(f"{kernel.name}: '{parameter.name}' is {dtype}, but got {x.dtype}")
        return _core.asanyarray(x, dtype, device=self.queue)

    def translate(self, source: str) -> str:
        return _translated(source, self._words)

    def preamble(self, *translated: str) -> str:
        """What goes before these parts of the kernel."""
        widest = _dialect.type_name(self.queue.default_float)
        return _preamble(self._source, self._words, translated, self.dtypes, widest)


@functools.lru_cache(1024)
def _translated(source: str, words: _Words) -> str:
    return _dialect.translate(source, dict(words))


@functools.lru_cache(1024)
def _preamble(
    own: tuple[str, ...], words: _Words, parts: tuple[str, ...], dtypes: _DTypes, widest: str
) -> str:
    source, *options = own
    text = _dialect.translate_preamble(source, dict(words))
    types = {_dialect.type_name(dtype) for dtype in dtypes}
    return _dialect.support(options, " ".join([text, *parts]), types, widest) + text


_function = functools.lru_cache(1024)(Function)
_reduction = functools.lru_cache(1024)(Reduction)


@functools.lru_cache(1024)
def _kernel(source: str, queue: Queue) -> _core.Kernel:
    program = _core.Program(source, device=queue)
    return program.kernel(program.kernel_names[0])


def _on_its_line(text: str) -> str:
    """A directive must start a line, and it or a comment must end one."""
    return text and ("\n" if text.lstrip(" \t").startswith("#") else "") + f"{text}\n"


def _mentions(source: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", source) is not None


class _Kernel:
    def __init__(
        self, in_params: str, out_params: str, name: str, preamble: str, options: Sequence[str]
    ) -> None:
        if not name.isidentifier():
            raise ValueError(f"the name of a kernel must be an identifier, not {name!r}")
        self.name = self.__name__ = name
        self._inputs, self._outputs = _parse(in_params), _parse(out_params)
        self.nin, self.nout = len(self._inputs), len(self._outputs)
        self._preamble, self._options = preamble, tuple(options)
        self._renamed = _dialect.own_functions(preamble)

    def _apply(
        self, call: _Call, inputs: dict[str, Array], outputs: dict[str, np.dtype[Any]], body: str
    ) -> tuple[Array, ...]:
        """Runs statements on each item of the inputs."""
        given = ", ".join(f"{x.dtype} {name}" for name, x in inputs.items())
        made = ", ".join(f"{dtype} {name}" for name, dtype in outputs.items())
        function = _function(given, made, body, name=self.name[:64], preamble=call.preamble(body))
        results = function(*inputs.values())
        return results if isinstance(results, tuple) else (results,)

    def _compute_outputs(self, call: _Call, inputs: dict[str, Array], body: str) -> Sequence[Array]:
        """Each output starts with the items of the array that was given for it, if any."""
        names = [p.name for p in self._outputs]
        before = dict(zip(names, call.arguments[self.nin :], strict=False))
        inputs = inputs | {f"{name}_before_": x for name, x in before.items()}
        starts = "".join(f"{name} = {name}_before_; " for name in before)
        outputs = dict(zip(names, call.dtypes[self.nin :], strict=True))
        return self._apply(call, inputs, outputs, starts + body)


def _written(results: Sequence[Array], outputs: Sequence[Array]) -> Sequence[Array]:
    for result, output in zip(results, outputs, strict=False):
        if result.shape != output.shape:
            raise ValueError(f"an output must have shape {result.shape}, not {output.shape}")
    for result, output in zip(results, outputs, strict=False):
        output[...] = result
    return outputs or results


class ElementwiseKernel(_Kernel):
    """Runs statements of CUDA C for each item, and fuses with the code around it.

    A kernel that has a `raw` parameter is a launch of its own. C++, such as a template or the
    operators of complex numbers, raises BuildError.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        loop_prep: str = "",
        after_loop: str = "",
        options: Sequence[str] = (),
    ) -> None:
        super().__init__(in_params, out_params, name, preamble, options)
        if after_loop:
            raise ValueError(f"{name}: after_loop is not supported, since there is no loop")
        # The statements are in CuPy's loop over the items, which `continue` leaves.
        self._body = f"{_on_its_line(loop_prep)} do {{ {_on_its_line(operation)}; }} while (0);"
        self._no_return, self._return_tuple = no_return, return_tuple

    def __call__(
        self, *args: Any, size: int | None = None, stream: Any = None, block_size: int = 128
    ) -> Any:
        """Takes the inputs, and then any arrays to write the outputs to. It returns the outputs."""
        call = _Call(self, args)
        parameters = self._inputs + self._outputs
        shapes = [x.shape for p, x in zip(parameters, call.arguments, strict=False) if not p.is_raw]
        if size is not None and any(shapes):
            raise ValueError(f"{self.name}: takes a size only if all its arrays are raw")
        is_raw = any(p.is_raw for p in parameters)
        has_loop = any(
            isinstance(x, Array) and not p.is_raw for p, x in zip(parameters, args, strict=False)
        )
        if size is None and is_raw and not has_loop:
            raise ValueError(f"{self.name}: all its arrays are raw, so it needs a size")
        shape = _core.broadcast_shapes(*shapes) if size is None else (size,)
        run = self._launch if is_raw else self._fuse
        results = _written(run(call, shape), call.outputs)
        if self._no_return:
            return None
        return results[0] if len(results) == 1 and not self._return_tuple else tuple(results)

    def _fuse(self, call: _Call, shape: tuple[int, ...]) -> Sequence[Array]:
        body = call.translate(self._body)
        inputs = {p.name: x for p, x in zip(self._inputs, call.arguments, strict=False)}
        if (
            _mentions(body, "i")
            or _mentions(body, "_ind_size_")
            or not any(x.shape == shape for x in call.arguments)
        ):
            count = math.prod(shape)
            inputs["i"] = _core.arange(count, device=call.queue).reshape(shape)
            inputs["_ind_size_"] = _core.full((), count, device=call.queue)
        return self._compute_outputs(call, inputs, body)

    def _launch(self, call: _Call, shape: tuple[int, ...]) -> Sequence[Array]:
        if not call.outputs and any(p.is_raw for p in self._outputs):
            raise TypeError(f"{self.name}: the shape of a raw output is not known, so pass it")
        arrays = call.arguments + [
            _core.zeros(shape, dtype, device=call.queue)
            for dtype in call.dtypes[len(call.arguments) :]
        ]
        count = math.prod(shape)
        parameters = list(zip(self._inputs + self._outputs, arrays, strict=True))
        arguments: list[Array | int] = [count]
        for k, (p, x) in enumerate(parameters):
            is_output = k >= self.nin
            if x.dtype == np.float16 or (is_output and not p.is_raw and x.shape != shape):
                raise TypeError(
                    f"{self.name}: cannot take '{p.name}' as {x.dtype} of shape {x.shape}"
                )
            is_spread = not (p.is_raw or is_output or x.ndim == 0)
            given = _core.broadcast_to(x, shape) if is_spread else x
            # An input is a snapshot, so that an output may overlap it.
            arguments += [given if is_output else given.copy(), *(x.shape if p.is_raw else ())]
        if count > 0:
            kernel = _kernel(self._source(call, parameters), call.queue)
            kernel(-(-count // 64) * 64, *arguments)
        return arrays[self.nin :]

    def _source(self, call: _Call, parameters: Sequence[tuple[_Parameter, Array]]) -> str:
        declared, loads, stores = ["long _ind_size_"], "", ""
        for k, ((_, name, is_raw), x) in enumerate(parameters):
            kind = _dialect.type_name(x.dtype)
            space = "global" if k >= self.nin else "global const"
            declared.append(f"{space} {'uchar' if kind == 'bool' else kind}* {name}_items_")
            if is_raw:
                extents = [f"{name}_extent{axis}_" for axis in range(x.ndim)]
                declared += [f"long {extent}" for extent in extents]
                loads += (
                    f"{space} {kind}* const {name} = ({space} {kind}*){name}_items_; "
                    f"const long {name}_size_ = {' * '.join(['1', *extents])}, "
                    f"{name}_shape_[] = {{{', '.join([*extents, '1'])}}}; "
                )
            else:
                item = f"{name}_items_[{'item_' if x.ndim else 0}]"
                loads += f"{kind} {name} = {item}; "
                stores += f"{item} = {name}; " if k >= self.nin else ""
        ranks = {p.name: x.ndim for p, x in parameters if p.is_raw}
        body = _dialect.apply_ranks(call.translate(self._body), ranks)
        body = re.sub(r"\breturn\b", "goto stores_", body)
        return (
            "#include <claret/complex.h>\n"
            "typedef char bools_must_be_bytes[sizeof(bool) == 1 ? 1 : -1];\n"
            f"{call.preamble(body)}\nkernel void cupy_{self.name}({', '.join(declared)}) {{\n"
            f"long i = get_global_id(0), item_ = i; if (i >= _ind_size_) return; {loads}\n#line 1\n"
            f"{body} stores_: {stores};}}"
        )


class ReductionKernel(_Kernel):
    """Maps each item, joins the results in pairs `a` and `b`, and maps the total `a`.

    It fuses with the code around it. The join must be associative and commutative.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: Any,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Sequence[str] = (),
    ) -> None:
        super().__init__(in_params, out_params, name, preamble, options)
        if any(p.is_raw for p in self._inputs + self._outputs) or identity is None:
            raise ValueError(f"{name}: a reduction needs an identity, and takes no raw parameter")
        self._map, self._join, self._finish = map_expr, reduce_expr, post_map_expr
        self._identity, self._reduce_type = identity, reduce_type

    def __call__(
        self,
        *args: Any,
        out: Array | None = None,
        axis: int | Sequence[int] | None = None,
        keepdims: bool = False,
        stream: Any = None,
    ) -> Any:
        """Takes the inputs, and then any arrays to write the outputs to. It returns the outputs."""
        call = _Call(self, args if out is None else (*args, out))
        inputs = {p.name: x for p, x in zip(self._inputs, call.arguments, strict=False)}
        kind = (
            _dialect.type_name(call.dtypes[self.nin])
            if self._reduce_type is None
            else call.translate(self._reduce_type)
        )
        dtype = _dialect.dtype_of(kind)
        (terms,) = self._apply(
            call, inputs, {"term_": dtype}, f"term_ = ({call.translate(self._map)}\n);"
        )
        neutral = (
            call.translate(self._identity) if isinstance(self._identity, str) else self._identity
        )
        join = call.translate(self._join)
        preamble = call.preamble(join, str(neutral))
        reduction = _reduction(join, neutral, name=self.name[:64], preamble=preamble)
        total = reduction(terms, axis, keepdims=keepdims)
        if wrong := [x.shape for x in call.outputs if x.shape != total.shape]:
            raise ValueError(f"an output must have shape {total.shape}, not {wrong[0]}")
        sizes = {"_in_ind_size_": terms.size, "_out_ind_size_": total.size}
        known = {name: _core.full((), count, device=call.queue) for name, count in sizes.items()}
        known |= {name: x for name, x in inputs.items() if x.ndim == 0}
        results = self._compute_outputs(
            call, known | {"a": total}, f"{call.translate(self._finish)}\n;"
        )
        written = _written(results, call.outputs)
        return written[0] if len(written) == 1 else tuple(written)


class RawKernel:
    """It takes CUDA source, which only NVIDIA's compiler can build, so calling it is an error."""

    def __init__(
        self,
        code: str = "",
        name: str = "",
        options: Any = (),
        backend: str = "nvrtc",
        **settings: Any,
    ) -> None: ...

    def __call__(self, grid: Any = (), block: Any = (), args: Any = (), **settings: Any) -> Any:
        """Raises NotImplementedError."""
        raise NotImplementedError(
            f"{type(self).__name__}: Claret cannot run CUDA source; write the kernel in OpenCL C, "
            "and build it with claret.Program"
        )

    compile = __call__


class RawModule(RawKernel):
    """It takes CUDA source too, so its functions are RawKernels."""

    def get_function(self, name: str) -> RawKernel:
        """Returns a kernel that raises NotImplementedError when it is called."""
        return RawKernel()
