"""Claret and its peers, each reduced to the few calls that the benchmark needs."""

import os
import types
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

import numpy as np

import claret as cr

from .workloads import Array, Formula, HostArray

OWN, OWN_COMPILED = "Claret", "cr.compile"


@dataclass(frozen=True)
class Library:
    name: str
    version: str
    upload: Callable[[HostArray], Array]
    download: Callable[[Array], HostArray]
    finish: Callable[[Array], object]
    #: Turns a formula into a function of its arrays alone. It is called before any upload.
    prepare: Callable[[Formula, list[HostArray]], Formula]
    #: Gives cached memory back, since all libraries share the device.
    trim: Callable[[], object] = lambda: None
    #: Ends whatever the first calls have left to be done in the background.
    settle: Callable[[], object] = lambda: None
    #: Whether the prepared function has a repeat(), which runs a whole loop. Only loops are timed.
    repeats: bool = False

    @property
    def is_own(self) -> bool:
        return self.name in (OWN, OWN_COMPILED)


def eager(namespace: object) -> Callable[[Formula, list[HostArray]], Formula]:
    return lambda formula, _: partial(formula, namespace)


def claret(device: cr.Device) -> Library:
    trim = cr.default_queue().trim
    return Library(
        OWN,
        cr.__version__,
        cr.asarray,
        cr.Array.get,
        cr.Array.finish,
        eager(cr),
        trim,
        cr.finish_builds,
    )


def claret_compiled(device: cr.Device) -> Library:
    return replace(
        claret(device),
        name=OWN_COMPILED,
        prepare=lambda formula, _: cr.compile(partial(formula, cr)),
        repeats=True,
    )


def numpy(device: cr.Device) -> Library:
    return Library("NumPy", np.__version__, np.array, np.asarray, lambda _: None, eager(np))


def cupy(device: cr.Device) -> Library:
    import cupy

    wait = cupy.cuda.get_current_stream().synchronize
    trim = cupy.get_default_memory_pool().free_all_blocks
    return Library(
        "CuPy", cupy.__version__, cupy.asarray, cupy.asnumpy, lambda _: wait(), eager(cupy), trim
    )


def pytorch(device: cr.Device, compiled: bool = False) -> Library:
    import torch

    torch.cuda.init()
    alike = ("amax", "cos", "exp", "flip", "log", "mean", "sin", "sqrt", "sum", "tanh")
    xp = types.SimpleNamespace(
        **{name: getattr(torch, name) for name in alike},
        ascontiguousarray=lambda a: a.contiguous(),
        cumsum=lambda a: torch.cumsum(a, 0),
        sort=lambda a: torch.sort(a).values,
        take=lambda a, indices: torch.index_select(a, 0, indices),
    )

    def compile_afresh(formula: Formula, inputs: list[HostArray]) -> Formula:
        torch.compiler.reset()  # else a formula's second shape would get a slower, generic kernel
        function: Formula = torch.compile(lambda *arrays: formula(xp, *arrays))
        return function

    return Library(
        "torch.compile" if compiled else "PyTorch",
        torch.__version__,
        lambda host: torch.from_numpy(host).cuda(),
        lambda array: array.cpu().numpy(),
        lambda _: torch.cuda.synchronize(),
        compile_afresh if compiled else eager(xp),
        torch.cuda.empty_cache,
    )


def jax_jit(device: cr.Device) -> Library:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    place = jax.devices("cpu" if device.type == "cpu" else "gpu")[0]
    jax.config.update("jax_default_matmul_precision", "float32")
    xp = types.SimpleNamespace(**vars(jax.numpy), ascontiguousarray=lambda a: a)

    def jit(formula: Formula, inputs: list[HostArray]) -> Formula:
        jax.config.update("jax_enable_x64", inputs[0].dtype in (np.float64, np.uint8))
        function: Formula = jax.jit(partial(formula, xp))
        return function

    upload = partial(jax.device_put, device=place)
    return Library(
        "jax.jit", jax.__version__, upload, np.asarray, lambda a: a.block_until_ready(), jit
    )


def pyopencl(device: cr.Device) -> Library:
    import pyopencl as cl
    from pyopencl import array, clmath

    twins = [
        d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() == device.name
    ]
    if not twins:
        raise RuntimeError(f"its OpenCL loader does not list {device.name}")
    queue = cl.CommandQueue(cl.Context(twins[:1]))
    xp = types.SimpleNamespace(**vars(clmath), sum=array.sum, cumsum=array.cumsum, take=array.take)
    upload = partial(array.to_device, queue)
    return Library(
        "PyOpenCL",
        version("pyopencl"),
        upload,
        lambda a: a.get(),
        lambda _: queue.finish(),
        eager(xp),
    )


Loader = Callable[[cr.Device], Library]
CPU_PEERS: dict[str, Loader] = {"NumPy": numpy, "jax.jit": jax_jit, "PyOpenCL": pyopencl}
GPU_PEERS: dict[str, Loader] = {
    "CuPy": cupy,
    "PyTorch": pytorch,
    "torch.compile": partial(pytorch, compiled=True),
    "jax.jit": jax_jit,
    "PyOpenCL": pyopencl,
}
