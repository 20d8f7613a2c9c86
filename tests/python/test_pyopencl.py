"""Programs written for pyopencl.array, on PyOpenCL's own context and queue."""

import gc
import inspect
import subprocess
import sys

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.characterize
import pyopencl.clmath
import pyopencl.elementwise
import pyopencl.reduction
import pyopencl.scan
import pyopencl.tools
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret
import claret.pyopencl as cl_array
from judge import needs_doubles

T = np.arange(1, 11, dtype=np.float32)
SOURCE = """
kernel void global_size(global int* items, int d) { items[get_global_id(0)] = get_global_size(d); }
kernel void local_size(global int* items, int d) { items[get_global_id(0)] = get_local_size(d); }
kernel void groups(global int* items, int d) { items[get_global_id(0)] = get_num_groups(d); }

kernel void multiply(global const float* a, global const float* b, global float* out, int n) {
  for (int k = 0; k < n; ++k) out[k] = a[k] * b[k];
}

kernel void headline(global const float* x, global const float* y, global float* out) {
  const size_t i = get_global_id(0);
  const float z = cos(sin(x[i]) * sin(y[i]));
  out[i] = pow(z, z);
}
"""
HEADLINE = {0: 1, 1: 0.999631, 2: 0.995867, 7: 0.966201, 14: 0.841198, 19: 0.7733}


@pytest.fixture(scope="module")
def queue():
    device = cl.Device.from_int_ptr(claret.opencl.handle(claret.default_device()))
    context = cl.Context([device])  # a queue does not keep its context usable
    yield cl.CommandQueue(context)


@pytest.fixture(scope="module")
def kernels(queue, tmp_path_factory):
    path = tmp_path_factory.mktemp("kernels") / "tutorial.cl"
    path.write_text(SOURCE)
    program = cl.Program(queue.context, path.read_text()).build()
    return {kernel.function_name: kernel for kernel in program.all_kernels()}


def same(array, wanted, dtype=None):
    assert type(array) is cl_array.Array
    assert_array_equal(array.get(), np.asarray(wanted, dtype), strict=dtype is not None)


def test_construction_and_transfers(queue):
    a = cl_array.Array(queue, (5,), np.uint32)
    same(a, [0] * 5, np.uint32)
    a.set(np.arange(5, dtype=np.uint32))
    same(a, range(5))
    assert (a.shape, a.ndim, a.dtype, a.size, a.nbytes) == ((5,), 1, np.uint32, 5, 20)
    assert (a.queue, a.context) == (queue, queue.context)
    host = np.empty(5, np.uint32)
    cl.enqueue_copy(queue, host, a.data)
    assert host.tolist() == [0, 1, 2, 3, 4]
    host, event = (a * 2).get_async()
    event.wait()
    assert host.tolist() == [0, 2, 4, 6, 8]
    assert repr(a) == "cl.Array([0, 1, 2, 3, 4], dtype=uint32)"


def test_construction_over_a_buffer(queue):
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffer = cl.Buffer(queue.context, flags, hostbuf=T)
    ready = cl.enqueue_marker(queue)
    a = cl_array.Array(queue, (2, 2), np.float32, "C", None, buffer, 4, (20, 8), [ready])
    same(a, [[2, 4], [7, 9]])
    assert a.base_data == buffer
    with pytest.raises(pyopencl.array.ArrayHasOffsetError):
        _ = a.data
    assert cl_array.Array(queue, (2, 3), np.int16, order="F").strides == (2, 4)
    same(cl_array.Array(queue, 3, np.int16, strides=(6,)), [0, 0, 0])


def test_an_allocators_buffer_is_held_while_a_view_lives(queue):
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    view = cl_array.to_device(queue, T, allocator=pool)[2:]
    gc.collect()
    assert pool.active_blocks == 1
    same(view, T[2:])
    del view
    same(cl_array.zeros(queue, 10, np.float32, allocator=pool), [0] * 10)
    assert pool.active_blocks + pool.held_blocks == 1


def test_views(queue):
    same(cl_array.to_device(queue, T)[4:9], [5, 6, 7, 8, 9])
    bytes_ = cl_array.to_device(queue, T.astype(np.uint32).reshape(5, 2)).view(np.uint8)
    assert bytes_.shape == (5, 8)
    same(bytes_[0], [1, 0, 0, 0, 2, 0, 0, 0])
    a = cl_array.arange(queue, 10, dtype=np.int32).reshape(5, 2)
    same(a.reshape(1, 10), [range(10)], np.int32)
    same(a.ravel(), range(10), np.int32)
    for turned in (a[:4].transpose(), a[:4].T, cl_array.transpose(a[:4], (1, 0))):
        same(turned, [[0, 2, 4, 6], [1, 3, 5, 7]])
    item = a[0, 1]
    a.fill(7)
    same(item, 7)


def test_writes(queue):
    same(cl_array.empty(queue, 10, np.float32).fill(1.0), [1] * 10)
    a = cl_array.zeros(queue, 5, np.int32)
    a.setitem(4, 15)
    same(a, [0, 0, 0, 0, 15])
    a += 1.5
    same(a, [1, 1, 1, 1, 16], np.int32)


def test_reductions(queue):
    def put(*items):
        return cl_array.to_device(queue, np.array(items, np.int32))

    a = cl_array.arange(queue, 33, 99, 3, dtype=np.int32)
    same(cl_array.max(a), 96, np.int32)
    same(cl_array.subset_max(put(*range(10, 0, -1)), a), 63)
    same(cl_array.subset_min(put(5, 10, 15), a), 48)
    same(cl_array.sum(a, slice=slice(2), initial=1), 70, np.int32)
    t = cl_array.to_device(queue, T)
    same(cl_array.dot(t, t.reverse()), 220, np.float32)
    same(cl_array.any(t != t), 0, np.int8)
    t[3] = np.nan
    same(cl_array.any(claret.isnan(t)), 1, np.int8)


def test_comparisons_give_int8(queue):
    t, ramp = cl_array.to_device(queue, T), cl_array.arange(queue, 10, dtype=np.float32)
    for result, wanted in ((t == ramp, 0), (t >= ramp, 1), (t > ramp, 1), (t <= ramp, 0)):
        same(result, [wanted] * 10, np.int8)


def test_rearranging(queue):
    def ramp(*limits):
        return cl_array.arange(queue, *limits, dtype=np.int32)

    def put(*items):
        return cl_array.to_device(queue, np.array(items, np.int32))

    a = ramp(10)
    backwards = a.reverse()
    a.fill(0)
    same(backwards, range(9, -1, -1))
    same(cl_array.take(ramp(100), ramp(0, 36, 2)), range(0, 36, 2))
    same(cl_array.multi_take([ramp(9), ramp(1, 10)], put(4))[1], [5])
    criterion = put(1, 5, 3, -2, 2, 2, -3, 2, -8, 9)
    chosen = cl_array.if_positive(criterion, then_=ramp(10), else_=ramp(10, 20))
    same(chosen, [0, 1, 2, 13, 4, 5, 16, 7, 18, 9])
    t = cl_array.to_device(queue, T)
    same(cl_array.concatenate((t, t.reverse())), [*T, *T[::-1]])
    same(cl_array.diff(put(10, 8, 12, 15, 16, 15, 1, 2, 2, 1)), [-2, 4, 3, 1, -1, -14, 1, 0, -1])


def test_vectors_and_complex_numbers(queue):
    v = cl_array.empty(queue, 10, cl_array.vec.float4)
    v.fill(cl_array.vec.make_float4(0, 0, 1, 0))
    assert v.get().dtype == cl_array.vec.float4
    assert v.get().tolist() == [(0, 0, 1, 0)] * 10
    z = cl_array.zeros(queue, 10, np.float32).astype(np.complex64) + (1 + 1j)
    same(z, [1 + 1j] * 10, np.complex64)


@pytest.mark.parametrize(
    ("name", "global_size", "local_size", "d", "wanted"),
    [
        ("global_size", (2, 3), (1, 1), 0, [2, 2]),
        ("global_size", (2, 3), (1, 1), 1, [3, 3]),
        ("local_size", (4, 6), (2, 3), 0, [2, 2, 2, 2]),
        ("groups", (2, 12), (2, 3), 0, [1, 1]),
        ("groups", (2, 12), (2, 3), 1, [4, 4]),
    ],
)
def test_work_sizes(queue, kernels, name, global_size, local_size, d, wanted):
    items = cl_array.zeros(queue, np.prod(global_size), np.int32)
    kernels[name](queue, global_size, local_size, items.data, np.int32(d))
    same(items, wanted + [0] * (items.size - len(wanted)))


def test_a_task_and_the_release_of_its_buffers(queue, kernels):
    a, b, out = (cl_array.empty(queue, 1920 * 1080, np.float32).fill(3.1415) for _ in range(3))
    buffers = [x.data for x in (a, b, out)]
    kernels["multiply"](queue, (1,), (1,), *buffers, np.int32(a.size)).wait()
    assert (out.get() == np.float32(9.869022)).all()
    counts = [buffer.reference_count for buffer in buffers]
    del a, b, out
    assert [buffer.reference_count for buffer in buffers] == [count - 1 for count in counts]


def test_the_headline(queue, kernels):
    i = np.arange(9_000_000, dtype=np.float32)
    x, y = cl_array.to_device(queue, i * 10), cl_array.to_device(queue, i / 20)
    before = cl_array.adopt(queue).stats().launches
    z = cl_array.clmath.cos(cl_array.sin(x) * cl_array.sin(y))
    fused = (z**z).get()
    assert cl_array.adopt(queue).stats().launches == before + 1
    out = cl_array.empty_like(x)
    kernels["headline"](queue, x.shape, None, x.data, y.data, out.data)
    for result in (fused, out.get()):
        assert_allclose(result[list(HEADLINE)], list(HEADLINE.values()), atol=1e-6)


def test_a_pyopencl_kernel_writes_what_a_pending_expression_had_read(queue, kernels):
    a = cl_array.to_device(queue, np.arange(4, dtype=np.int32))
    pending = a * 10
    kernels["global_size"](queue, (2,), None, a.data, np.int32(0))
    later = a * 10
    kernels["global_size"](queue, (3,), None, a.data, np.int32(0))
    same(pending, [0, 10, 20, 30])
    same(later, [20, 20, 20, 30])
    same(a, [3, 3, 3, 3])


def test_arrays_cross_without_a_copy(queue):
    theirs = pyopencl.array.to_device(queue, T)
    ours = cl_array.from_pyopencl(theirs[2:])
    ours[0] = -1
    assert theirs.get()[2] == -1
    same(ours + theirs[:8], theirs.get()[2:] + theirs.get()[:8])

    plain = claret.arange(4, device=cl_array.adopt(queue))
    lent = cl_array.to_pyopencl(plain[1:])
    lent += 10
    assert plain.tolist() == [0, 11, 12, 13]
    del plain
    assert lent.get().tolist() == [11, 12, 13]


def test_pyopencls_elementwise_kernel_takes_them(queue):
    double = pyopencl.elementwise.ElementwiseKernel(queue.context, "float* a", "a[i] *= 2")
    a = cl_array.to_device(queue, T) + 1
    double(a[5:])
    same(a, [2, 3, 4, 5, 6, 14, 16, 18, 20, 22])


def test_pyopencls_algorithms_take_them(queue):
    a = cl_array.arange(queue, 10, dtype=np.int32) + 1
    total = pyopencl.reduction.ReductionKernel(
        queue.context, np.int32, "0", "a+b", "x[i]", "int *x"
    )
    assert total(a).get() == 55
    kept, count, _ = pyopencl.algorithm.copy_if(a, "ary[i] > 7")
    assert kept.get()[: count.get()].tolist() == [8, 9, 10]
    pyopencl.scan.InclusiveScanKernel(queue.context, np.int32, "a+b", "0")(a)
    assert (a - 1).get()[:3].tolist() == [0, 2, 5]


def test_structs_are_left_to_pyopencl(queue):
    pair = np.dtype([("low", np.int32), ("high", np.int32)])
    pair, _ = pyopencl.tools.match_dtype_to_c_struct(queue.device, "pair", pair)
    pair = pyopencl.tools.get_or_register_dtype("pair", pair)
    given = cl_array.to_device(queue, np.array([(1, 2), (3, 4)], pair))
    target = cl_array.zeros(queue, 3, pair)
    cl_array.multi_put([given], cl_array.arange(queue, 2, dtype=np.int32) * 2, out=[target])
    assert target.copy().get().tolist() == [(1, 2), (0, 0), (3, 4)]


def test_a_queue_out_of_order_and_shared_virtual_memory(queue):
    loose = cl.CommandQueue(
        queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    )
    assert (cl_array.to_device(loose, T) * 2).get(loose).tolist() == (T * 2).tolist()
    if not cl.characterize.has_coarse_grain_buffer_svm(queue.device):
        pytest.skip("the device has no shared virtual memory")
    doubled = (
        cl_array.to_device(queue, T, pyopencl.tools.SVMAllocator(queue.context, queue=queue)) * 2
    )
    assert isinstance(doubled.data, cl.SVMPointer)
    cl.enqueue_copy(queue, host := np.empty_like(T), doubled.data)
    assert host.tolist() == (T * 2).tolist()


def test_a_seeded_generator_repeats_and_moves_on(queue):
    first, second = (cl_array.clrandom.PhiloxGenerator(queue.context, seed=7) for _ in range(2))
    drawn = [g.normal(queue, 5, np.float32).get().tolist() for g in (first, second, first)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_a_second_queue(queue):
    other = cl.CommandQueue(queue.context)
    a = cl_array.to_device(queue, T) * 2
    moved = a.with_queue(other)
    assert moved.queue == other
    same(moved + a, T * 4)
    a.fill(1, queue=other)
    same(moved, [1] * 10)


@needs_doubles  # PyOpenCL would still use them
@pytest.mark.parametrize(
    "expression",
    [
        "f * 2 + f",
        "i / 2",
        "-i * np.float32(2)",
        "(np.float32(2) * f).reverse()",
        "np.int32(2) < i",
        "xp.sum(i)",
        "xp.dot(f, f)",
        "xp.minimum(i, i.reverse())",
        "xp.logical_and(i, i > 2)",
        "f.reverse()",
        "i.astype(np.int16)",
        "xp.hstack([i, i])",
        "clmath.round(f / 2)",
        "i[i - 1]",
        "xp.cumsum(i)",
        "xp.stack([i, i], 1)",
        "xp.multi_put([i[:2]], i[3:8], out=[i * 0])[0]",
        "xp.multi_take_put([i], i[:3], i[4:7], out=[i * 0], src_offsets=[1])[0]",
        "clmath.frexp(t)[1] + clmath.modf(t / 4)[0] + clmath.ldexp(t, t) + clmath.ilogb(t)",
    ],
)
def test_results_match_pyopencls(queue, expression):
    def run(xp, clmath):
        f = xp.to_device(queue, np.asfortranarray(T.reshape(2, 5)))
        i = xp.to_device(queue, T.astype(np.int32))
        result = eval(
            expression,
            {"np": np, "xp": xp, "clmath": clmath, "f": f, "i": i, "t": xp.to_device(queue, T)},
        )
        return result.dtype, result.strides, result.get().tolist()

    assert run(cl_array, cl_array.clmath) == run(pyopencl.array, pyopencl.clmath)


def test_every_name_is_there():
    for theirs, ours in ((pyopencl.array, cl_array), (pyopencl.clmath, cl_array.clmath)):
        names = {
            name
            for name, value in vars(theirs).items()
            if inspect.isfunction(value) and value.__module__ == theirs.__name__ and name[0] != "_"
        }
        assert names - {"elwise_kernel_runner"} <= set(
            ours.__all__ if ours is cl_array.clmath else dir(ours)
        )


def test_random_numbers(queue):
    floats = cl_array.clrandom.rand(queue, (1000,), np.float32, a=2, b=3).get()
    assert 2 <= floats.min() < 2.1 < 2.9 < floats.max() < 3
    assert set(cl_array.rand(queue, 1000, np.int32, a=-2, b=2).get()) == {-2, -1, 0, 1}


def test_pyopencl_is_optional():
    source = "import sys; sys.modules['pyopencl'] = None; import claret; import claret.pyopencl"
    done = subprocess.run(
        [sys.executable, "-c", source], capture_output=True, text=True, check=False
    )
    assert "claret.pyopencl needs PyOpenCL" in done.stderr
