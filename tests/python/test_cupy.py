"""claret.cupy: its imports, its kernels, and what it has of cupy.cuda and cupyx."""

import functools
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr

import claret as cr
import claret.cupy as cp
from claret.cupy import cupyx
from judge import needs_doubles


def run(tmp_path, source, *options, **environment):
    (script := tmp_path / "script.py").write_text(textwrap.dedent(source))
    command = [sys.executable, *options, str(script), "-m", "more"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_nothing_is_shadowed_unless_asked():
    assert "cupy" not in sys.modules
    assert all(type(finder).__name__ != "_Importer" for finder in sys.meta_path)


def test_a_script_runs_unchanged(tmp_path):
    (tmp_path / "beside.py").write_text("from cupyx.scipy.signal.windows import triang")
    source = """
        import importlib.util, pickle, sys, warnings
        assert importlib.util.find_spec("cupy") and sys.argv[1:] == ["-m", "more"]
        import cupy as cp, cupyx, numpy, scipy, beside, claret
        import cupyx.scipy.ndimage as ndi
        from cupy import *
        from cupy.cuda.runtime import getDeviceCount
        from cupy.cuda.stream import Stream
        from cupy.lib.stride_tricks import as_strided
        from cupy.testing import assert_array_equal

        assert importlib.util.find_spec("cupy.cuda.cudnn") is None
        x = arange(4.0)
        x.set(numpy.arange(4, dtype=x.dtype), stream=Stream.null)
        cp.testing.assert_equal({"x": x}, {"x": x + 0})
        assert cp.get_array_module(1, x) is cp and cp.get_array_module(x.get()) is numpy
        assert cupyx.scipy.get_array_module(x).ndimage is ndi
        assert cupyx.scipy.get_array_module(1) is scipy
        assert (cp.linalg.__name__, cp.__version__[:2]) == ("cupy.linalg", "14")
        assert getDeviceCount() > 0 and not hasattr(cp, "nonsense") and cp.emath.sqrt(-x)[1] == 1j
        assert_array_equal(pickle.loads(pickle.dumps(x)), [0, 1, 2, 3])
        warnings.simplefilter("error")
        step = claret.compile(lambda x: cp.sum(cp.fft.fft(x).real) + cp.random.rand() * 0)
        print(step(x), step(x), __name__)
    """
    assert run(tmp_path, source, "-m", "claret.cupy") == "0.0 0.0 __main__\n"


def test_a_missing_name_says_so(tmp_path):
    source = """
        import claret.cupy
        claret.cupy.install()
        for line in ("from cupyx.scipy.signal import find_peaks", "import cupyx.scipy.stats",
                     "import cupy; cupy.einsum_path", "from cupyx import jit"):
            try:
                exec(line)
            except (ImportError, AttributeError) as error:
                print(error)
    """
    lines = run(tmp_path, source).splitlines()
    assert all("is not implemented by Claret" in line for line in lines)
    assert ["on the host" in line for line in lines] == [True, True, True, False]
    assert "scipy.signal.find_peaks" in lines[0]


def test_libraries_of_the_array_api_take_it_for_cupy(tmp_path):
    source = """
        import cupy, scipy.special, sklearn.metrics
        x = cupy.asarray([1.0, 2.0])
        assert isinstance(scipy.special.softmax(x), cupy.ndarray)
        with sklearn.config_context(array_api_dispatch=True):
            print(sklearn.metrics.mean_absolute_error(x, x + 1))
    """
    assert run(tmp_path, source, "-m", "claret.cupy", SCIPY_ARRAY_API="1") == "1.0\n"


def test_arrays():
    x = cp.arange(6, dtype="f4").reshape(2, 3)
    assert isinstance(x, cp.ndarray) and isinstance(x.sum(), cp.ndarray)
    assert not isinstance(x.get(), cp.ndarray)
    assert cp.ndarray((2, 5), "i4").shape == (2, 5)
    assert cp.asnumpy(x.T).flags.c_contiguous and cp.asnumpy(x.T).flags.writeable
    assert x.get(cp.cuda.Stream.null, order="F").flags.f_contiguous
    assert cp.asnumpy([1, 2]).tolist() == [1, 2]
    assert cp.asarray(np.ma.masked_array([1, 2], [0, 1]), blocking=True).tolist() == [1, 2]
    out = np.empty((2, 3), "f4")
    assert x.get(out) is out and x.get(out=out) is out
    assert cp.get_array_module(cupyx.scipy.sparse.eye(2, dtype="f4")) is cp

    @functools.singledispatch
    def place(_):
        return "host"

    place.register(cp.ndarray, lambda _: "device")
    assert (place(x), place(out)) == ("device", "host")


def test_fuse_memoize_draws_and_scatters():
    assert cp.fuse(abs) is cp.fuse()(abs) is cp.fuse(kernel_name="k")(abs) is abs
    once = cp.memoize(True)(lambda n: [n])
    assert once(1) is once(1) is not once(2)
    cp.random.seed(1)
    first = cp.random.rand(3, dtype=cp.float32)
    cr.random.seed(1)
    assert_array_equal(first, cp.random.random(3, dtype="f4"), strict=True)
    assert cp.random.RandomState(0).normal(0, 1, 3, dtype="f4").dtype == np.float32
    x = cp.zeros((2, 3), "f4")
    cupyx.scatter_add(x, (slice(None), cp.asarray([0, 0, 2])), [1, 2, 4])
    cupyx.scatter_max(x, [1], 3.5)
    assert x.tolist() == [[3, 0, 4], [3.5, 3.5, 4]]


def test_an_elementwise_kernel_fuses(launches):
    kernel = cp.ElementwiseKernel("T x, float32 y", "T z", "T d = x - y; z = d * d", "squared_diff")
    x = cp.asarray(np.arange(6000, dtype="f4").reshape(-1, 3))
    kernel(x, 1).finish()
    launches()
    assert_array_equal(kernel(x + 1, x[0]) * 2, 2 * (x.get() + 1 - np.float32([0, 1, 2])) ** 2)
    assert launches() == 1


@needs_doubles
@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("z = max(x, 0) + abs(x) + min(2, x)", "np.maximum(x, 0) + abs(x) + np.minimum(2, x)"),
        (
            "z = expf(x) + powf(2, x) + pow(x, 2.0) + fmax(x, 1)",
            "np.exp(x) + 2**x + x * x + np.fmax(x, 1)",
        ),
        (
            "z = T(i) / static_cast<T>(_ind.size()) + int(x) // int(",
            "np.arange(4) / 4 + np.trunc(x)",
        ),
        ("long long half = 1LL << 40; if (x < 0) continue; z = half >> 39", "2 * (x >= 0)"),
        ("z = twice(x) + clamp(x, 0, 0) * K", "2 * x + 3 * x"),
        ("T a = x; z = max(a++, 0); z += 10 * a", "np.maximum(x, 0) + 10 * (x + 1)"),
        ("z = sqrt(i) + pow(-1, i) + lround(x)", "np.sqrt(np.arange(4)) + [-1, -1, 2, 2]"),
        ("#ifdef FAST\nz = STEP;\n#endif", "[7] * 4"),
        ("auto y = x; z = y > 0 and not (y > 1)", "[0, 0, 1, 0]"),
        ("z = normcdf(x) + __saturatef(x)", "ndtr(x) + x.clip(0, 1)"),
    ],
)
def test_cuda_dialect(body, wanted):
    preamble = """const float K = 3;
        __device__ inline float twice(const float x) { const float two = 2; return two * x; }
        __device__ float clamp(float x, float low, float high) { return x; }"""
    options = ("-DFAST", "-D", "STEP=7", "--use_fast_math")
    x = np.float32([-1.5, 0, 0.5, 3])
    got = cp.ElementwiseKernel("T x", "T z", body, preamble=preamble, options=options)(
        cp.asarray(x)
    )
    assert got.dtype == np.float32
    assert_allclose(got, eval(wanted, {"np": np, "x": x, "ndtr": ndtr}), 1e-6)


def test_outputs_that_are_given_are_read_and_written():
    kernel = cp.ElementwiseKernel("X x", "Z total, bool odd", "total += x; odd = x & 1")
    totals, odd = cp.ones((2, 4), "f4"), cp.empty((2, 2), bool)
    results = kernel(cp.asarray([3, 4]), totals[:, ::2], odd)
    assert results[1] is odd
    assert (totals.tolist(), odd.tolist()) == ([[4, 1, 5, 1]] * 2, [[True, False]] * 2)
    with pytest.raises(TypeError, match="no input has the type Z"):
        kernel(cp.asarray([3]))
    with pytest.raises(ValueError, match="shape"):
        kernel(cp.zeros((3, 2, 2), int), totals[:, :2], odd)


def test_raw_parameters():
    x = cp.arange(5, dtype="f4")
    mirrored = cp.ElementwiseKernel(
        "T x, raw T y, int32 k", "T z", "z = x + k * y[y.size() - i - 1]"
    )
    assert mirrored(x[::-1], x, 2).tolist() == [12, 9, 6, 3, 0]
    cp.ElementwiseKernel("raw T x", "raw T z", "z[2 * i] = x[i + 1]")(x, x, size=3)
    assert x.tolist() == [1, 1, 2, 3, 3]
    with pytest.raises(ValueError, match="needs a size"):
        cp.ElementwiseKernel("raw T x, T k", "T y", "y = k * x[i]")(x, 2)
    early = cp.ElementwiseKernel("raw T x", "T y", "y = x[i]; if (y > 1) return; y += 5")
    assert early(x, cp.zeros(5, "f4")).tolist() == [6, 6, 2, 3, 3]
    flags = cp.ElementwiseKernel("T x", "raw bool y", "y[i] = x")
    assert flags(cp.asarray([0, 2, 256]), cp.zeros(3, bool)).view("u1").tolist() == [0, 1, 1]


def test_raw_arrays_have_a_shape_and_take_atomic_sums():
    body = """for (int k = 0; k < x.shape()[x.ndim - 2]; k++) {
                const int at[] = {k, i};
                atomicAdd(&totals[k], x[at]);
              }"""
    x = cp.arange(600, dtype="f4").reshape(-1, 2).T
    totals = cp.ElementwiseKernel("raw T x", "raw T totals", body)(x, cp.zeros(2, "f4"), size=300)
    assert_array_equal(totals, x.get().sum(1))


def test_functions_of_complex_items():
    z = np.complex64([3 + 4j, -1j])
    kernel = cp.ElementwiseKernel("T z", "float32 r, T w", "r = abs(z) + z.imag(); w = conj(z)")
    assert_allclose(kernel(cp.asarray(z)), [abs(z) + z.imag, z.conj()], 1e-6)


@needs_doubles
def test_reduction_kernels(launches):
    x = np.arange(6000, dtype="f4").reshape(3, -1)
    norm = cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "l2norm")
    assert_allclose(norm(cp.asarray(x), axis=1), np.linalg.norm(x, axis=1), 1e-6)
    own = cp.asarray(x)
    launches()
    norm(own + 1, axis=1).finish()
    assert launches() == 1
    mean = cp.ReductionKernel(
        "T x, S w",
        "float32 y",
        "x * w",
        "a + b",
        "y = a / (_in_ind.size() / _out_ind.size())",
        0,
        reduce_type="double",
    )
    out = cp.empty((1, 2000), "f4")
    assert mean(own, 2, out=out, axis=0, keepdims=True) is out
    assert_allclose(out, 2 * x.mean(0, keepdims=True), 1e-6)
    adding = cp.ReductionKernel("T x, T k", "T y", "x", "a + b", "y += k * a", "0")
    assert adding(own[:, :2], 2, cp.ones(2, "f4"), axis=0).tolist() == [12001, 12007]
    peak = cp.ReductionKernel("T x", "T y", "x", "max(a, b)", "y = a", "-INFINITY")
    assert (peak(own).item(), peak(own[:0]).item()) == (5999, -np.inf)


def test_cuda_source_is_an_error_that_points_to_program():
    source = 'extern "C" __global__ void k() {}'
    for kernel in (cp.RawKernel(source, "k"), cp.RawModule(code=source).get_function("k")):
        with pytest.raises(NotImplementedError, match=r"claret\.Program"):
            kernel((1,), (1,), ())
    with pytest.raises(cr.BuildError, match="product:2"):
        cp.ElementwiseKernel("T x", "T z", "\nz = x * x", "product")(cp.ones(2, "c8"))


def test_devices(tmp_path):
    source = """
        import cupy as cp, pytest
        assert cp.cuda.is_available() and cp.cuda.runtime.getDeviceCount() == 2
        with cp.cuda.Device(1) as device:
            x = cp.ones(3)
            assert cp.cuda.runtime.getDevice() == device.id == 1
        assert (x.device.id, cp.ones(3).device.id) == (1, 0) and x.device == cp.cuda.Device(1)
        with x.device:
            assert (x + cp.ones(3)).sum() == 6
        cp.cuda.Device(1).use()
        assert cp.cuda.Device().id == 1 and 0 < x.device.mem_info[0] <= x.device.mem_info[1]
        with pytest.raises(cp.cuda.runtime.CUDARuntimeError, match="no device 2"):
            cp.cuda.Device(2)
    """
    if "Portable" not in cr.default_device().platform:
        pytest.skip("only PoCL can be told to have two devices")
    run(tmp_path, source, "-m", "claret.cupy", POCL_DEVICES="pthread pthread")
    run(
        tmp_path,
        "import cupy; assert not cupy.is_available()",
        "-m",
        "claret.cupy",
        OCL_ICD_VENDORS=str(tmp_path),
    )


@pytest.mark.parametrize(
    "wait",
    [
        "Stream.null.synchronize()",
        "Device().synchronize()",
        "runtime.deviceSynchronize()",
        "Event().record()",
    ],
)
def test_a_wait_launches_what_is_pending(wait, launches):
    x = cp.asarray(np.ones(50_000, "f4"))
    made, written = cp.sin(x), x.copy()
    cr.eval(written)
    written += made
    eval(wait, vars(cp.cuda))
    cr.synchronize()
    launches()
    cr.eval(made, written)
    cr.synchronize()
    assert launches() == 0


def test_timing_and_pools():
    x = cp.asarray(np.ones(1 << 16, "f4"))
    before = cr.stats().launches
    timings = cupyx.profiler.benchmark(cp.exp, (x,), n_repeat=3, n_warmup=1)
    assert cr.stats().launches - before >= 4
    assert timings.gpu_times.shape == (1, 3) and (timings.gpu_times > 0).all()
    assert str(timings).startswith("exp")
    pool = cp.get_default_memory_pool()
    assert pool.used_bytes() >= x.nbytes
    pool.free_all_blocks()
    assert (pool.free_bytes(), pool.total_bytes()) == (0, pool.used_bytes())
    limit = cr.default_queue().memory_limit
    pool.set_limit(pool.used_bytes() + 1000)
    try:
        with pytest.raises(cp.cuda.memory.OutOfMemoryError):
            cp.exp(x).finish()
    finally:
        cr.default_queue().memory_limit = limit
