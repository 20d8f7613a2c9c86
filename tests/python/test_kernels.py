"""The user's own kernels, and the bridge to raw OpenCL objects."""

import numpy as np
import pytest

import claret as cr

SOURCE = """
typedef struct { int count; float step; } Walk;

kernel void scale(global float* items, float factor) { items[get_global_id(0)] *= factor; }

kernel void echo(global float* out, ulong large, float4 vector, Walk walk, local float* tile) {
  tile[0] = large >> 60;
  out[0] = tile[0];
  out[1] = vector.w;
  out[2] = walk.count * walk.step;
}
"""


@pytest.fixture(scope="module")
def program():
    return cr.Program(SOURCE)


def test_a_kernel_writes_through_a_view(program):
    m = cr.ones((4, 2), cr.float32)
    before = m + 0
    done = program.kernel("scale")(2, m[:, 1], 2.5, local_size=2, offset=2)
    assert done.duration() >= 0
    assert done.is_complete()
    assert done.times().queued <= done.times().ended
    assert (m.T.tolist(), before.max().item()) == ([[1] * 4, [1, 1, 2.5, 2.5]], 1)


def test_every_kind_of_argument(program):
    out = cr.zeros(3, cr.float32)
    walk = np.array((3, 0.5), [("count", np.int32), ("step", np.float32)])
    vector, tile = cr.vec.make_float4(1, 2, 3, 4), cr.local_memory(1, cr.float32)
    for struct in (walk, walk[()], walk.tobytes()):
        out.fill(0)
        program.kernel("echo").task(
            out, 2**63, vector, struct, tile, wait_for=[out.device.marker()]
        )
        assert out.tolist() == [8, 4, 1.5]


def test_signatures(program):
    assert program.kernel_names == ["echo", "scale"]
    items, factor = program.kernel("scale").parameters
    assert (items.name, items.space, items.dtype) == ("items", "global", np.float32)
    assert (factor.type, factor.space) == ("float", "value")


def test_wrong_arguments(program):
    scale, a = program.kernel("scale"), cr.ones(4, cr.float32)
    with pytest.raises(TypeError, match=r"argument 1 \(global float\* items\): got an int64 array"):
        scale(4, cr.arange(4), 2)
    with pytest.raises(TypeError, match=r"argument 1: expected a claret\.Array"):
        scale(4, np.ones(4, np.float32), 2)
    with pytest.raises(TypeError, match="argument 2: expected a number, but got str"):
        scale(4, a, "2")
    with pytest.raises(ValueError, match="does not divide"):
        scale(4, a, 2, local_size=3)


def test_a_build_error_carries_the_log(tmp_path):
    path = tmp_path / "broken.cl"
    path.write_bytes(b"kernel void f(global int* p) { *p = nowhere; } // \x93\xfa")
    with pytest.raises(cr.BuildError, match="CL_BUILD_PROGRAM_FAILURE") as error:
        cr.Program.from_file(path)
    assert "nowhere" in error.value.log


def test_raw_buffers(launches):
    a = cr.arange(4, dtype=cr.int32)
    queue = cr.opencl.adopt_queue(cr.opencl.command_queue(a.device))
    assert queue == a.device
    assert cr.opencl.adopt_device(cr.opencl.handle(queue.device)) == queue.device
    with cr.opencl.borrow(a) as buffer:
        assert buffer != 0
    launches()
    pending = a + 1
    assert launches() == 0
    odd = cr.opencl.wrap(queue, cr.opencl.data(a), 2, cr.int32, offset=4, strides=[8])
    odd.fill(0)
    assert (a.tolist(), pending.tolist()) == ([0, 0, 2, 0], [1, 2, 3, 4])


def test_a_kernel_without_parameters_beside_one_with_some():
    program = cr.Program("kernel void idle() {}  kernel void seven(global int* p) { *p = 7; }")
    program.kernel("idle")(1).wait()
    program.kernel("seven")(1, a := cr.zeros(1, cr.int32))
    assert a.tolist() == [7]
    with pytest.raises(TypeError, match="0 arguments"):
        program.kernel("idle")(1, a)
