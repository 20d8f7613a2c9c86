"""Arrays as Python objects: making them, their attributes and operators, and their errors."""

import copy
import operator
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
from judge import narrowed, needs_doubles

GRID = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def same(got, wanted):
    assert isinstance(got, cr.Array)
    assert_array_equal(np.asarray(got), narrowed(wanted), strict=True)


def test_the_headline_is_one_launch(launches):
    i = np.arange(9_000_000, dtype=np.float32)
    x, y = cr.asarray(i * 10), cr.asarray(i / 20)
    z = cr.cos(cr.sin(x) * cr.sin(y))
    got = np.asarray(z**z)[[0, 1, 2, 7, 14, 19]]
    assert launches() == 1
    assert_allclose(got, [1, 0.999631, 0.995867, 0.966201, 0.841198, 0.7733], atol=1e-6)


@pytest.mark.parametrize(
    "host",
    [
        [[1, 2], [3, 4]],
        [1, 2.5],
        (True, False),
        range(3),
        3,
        2**63,
        1j,
        [],
        np.float16(2),
        GRID.T,
        GRID[::-1, 1:, ::2],
        np.broadcast_to(GRID[0, 0], (3, 4)),
        GRID.astype(">f8"),
        (GRID * 1j).astype(">c8").T,
        np.frombuffer(bytes(range(17)), np.int32, offset=1),
        np.zeros((0, 3), np.longlong),
        memoryview(b"abc"),
    ],
    ids=lambda host: type(host).__name__,
)
def test_asarray_takes_what_numpy_takes(host):
    wanted = np.asarray(host)
    same(cr.asarray(host), wanted.astype(np.dtype(wanted.dtype.name)))


def test_asarray_copies_only_when_it_must():
    a = cr.asarray(GRID)
    assert cr.asarray(a) is a
    assert cr.asarray(a, cr.float32, copy=False) is a
    assert a.astype(cr.float32, copy=False) is a
    assert cr.asarray(GRID.T).flags.f_contiguous
    assert cr.asarray(a, order="F").strides == np.asarray(GRID, order="F").strides
    for duplicate in (
        cr.array(a),
        copy.copy(a),
        copy.deepcopy(a),
        a.flatten(),
        cr.reshape(a, -1, copy=True),
    ):
        assert not cr.may_share_memory(duplicate, a)
    for needs_copy in (
        lambda: cr.asarray(a, cr.int32, copy=False),
        lambda: cr.asarray(GRID, copy=False),
        lambda: a.T.reshape(-1, copy=False),
        lambda: np.asarray(a, copy=False),
    ):
        with pytest.raises(ValueError, match="copy is False"):
            needs_copy()


def test_attributes_are_numpys():
    a, wanted = cr.asarray(GRID)[1, ::2].T, GRID[1, ::2].T
    for name in ("shape", "ndim", "size", "dtype", "itemsize", "nbytes", "strides"):
        assert getattr(a, name) == getattr(wanted, name)
    assert isinstance(a.dtype, np.dtype)
    assert (a.flags.c_contiguous, a.flags["WRITEABLE"], len(a)) == (False, True, 4)
    assert a.device == cr.default_queue()
    assert weakref.ref(a)() is a


def test_creation():
    like = cr.ones((2, 1), "int16")
    same(cr.zeros(3), np.zeros(3))
    same(cr.zeros_like(like, shape=3), np.zeros(3, np.int16))
    same(cr.full((2, 2), [1, 2], float, "F"), [[1.0, 2.0], [1.0, 2.0]])
    same(cr.full_like(like, 7.9), np.full((2, 1), 7, np.int16))
    same(cr.arange(np.int32(5), 0, -2), [5, 3, 1])
    assert cr.empty_like(like, bool).dtype == np.bool


@needs_doubles
def test_numpy_scalars_are_strong_and_python_numbers_weak():
    a = cr.ones(2, cr.float32)
    assert (a * 0.5).dtype == (2**70 * a).dtype == np.float32
    assert (a * np.float64(0.5)).dtype == (np.int32(2) * a).dtype == np.float64
    assert (a + np.array(1j)).dtype == np.complex128
    same(cr.arange(2) < 2**70, [True, True])
    same(cr.arange(6)[np.uint8(1) : np.int64(4)][np.int16(-1)], 3)


def test_single_items_are_snapshots():
    a = cr.arange(4)
    a[0], a[1] = a[1], a[0]
    same(a, [1, 0, 2, 3])
    view, items = a[2, ...], list(a)
    a[2] = 9
    assert (int(view), [int(item) for item in items]) == (9, [1, 0, 2, 3])


def test_conversions_to_python():
    a = cr.asarray([[1.5, 2.5]])
    assert (float(a[0, 0]), int(a[0, 1]), complex(a.sum()), bool(a.any())) == (1.5, 2, 4, True)
    assert (a.item(1), a.item(0, 0), a[:, :1].item(), a.tolist()) == (2.5, 1.5, 1.5, [[1.5, 2.5]])
    assert "abc"[cr.asarray(1)] == "b"
    assert f"{a.mean():.2f} {a}" == "2.00 [[1.5 2.5]]"
    assert 2.5 in a
    assert a.tobytes() == np.asarray(a).tobytes()


@pytest.mark.parametrize(
    "host",
    [
        GRID,
        np.arange(40),
        np.arange(3000.0).reshape(30, 100) / 7,
        np.arange(23, dtype=np.uint64),
        np.linspace(0, 1, 14, dtype=np.float32),
        np.array([True, False]),
        np.array([1j, 2.5]),
        np.array(2.0),
        np.array(True),
        np.array(3, np.int8),
        np.zeros(0),
        np.zeros((0, 2), np.int64),
    ],
    ids=lambda host: f"{host.dtype}{host.shape}",
)
def test_repr_and_str_are_numpys(host):
    assert repr(cr.asarray(host)) == repr(host).replace("array", "Array")
    assert str(cr.asarray(host)) == str(host)


def test_operators_in_all_their_forms():
    host = np.array([[1, 2, 3], [4, 5, 6]])
    names = "add sub mul floordiv mod pow and or xor lshift rshift".split()
    got, wanted = [], []
    for name in names:
        plain, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
        for results, a in ((got, cr.array(host)), (wanted, host.copy())):
            results += [plain(a, 2), plain([3, 2, 1], a)]
            assert in_place(a, 2) is a
            results.append(a)
    cr.eval(got)
    for pair in zip(got, wanted, strict=True):
        same(*pair)


def test_operators_leave_other_types_to_themselves():
    class Other:
        def __radd__(self, other):
            return "mine"

    assert cr.ones(2) + Other() == "mine"
    with pytest.raises(TypeError, match="unhashable"):
        hash(cr.ones(2))


def test_out_where_and_dtype():
    a, out = cr.arange(4, dtype=cr.int8), cr.full(4, -1.0)
    assert cr.multiply(a, 100, out, where=a > 1, dtype=cr.int32) is out
    same(out, [-1.0, -1.0, 200.0, 300.0])
    assert cr.ones((2, 4)).sum(0, out=out) is out
    same(out, [2.0] * 4)
    with pytest.raises(TypeError, match=r"add: the float\d+ result does not fit int8"):
        cr.add(a, out, out=a)
    with pytest.raises(ValueError, match=r"sum: out has shape \(4,\), but the result has \(\)"):
        cr.sum(a, out=out)
    cr.add(a, 0.75, out=a, casting="unsafe")
    cr.copyto(a, 9, where=[True, False, False, False])
    same(a, np.int8([9, 1, 2, 3]))
    same(a.clip(max=2), np.int8([2, 1, 2, 2]))
    same(a.clip(2, 1000), np.int8([9, 2, 2, 3]))


def test_transfers():
    a = cr.zeros((3, 4), cr.float32)
    a.set(np.asfortranarray(GRID[0]))
    spread = np.zeros((3, 8), ">f4")
    assert a.get(spread[:, ::2]).base is spread
    assert_array_equal(spread[:, ::2], GRID[0])
    a.set_async(GRID[1] * 2)  # the temporary must outlive the call
    host = np.empty((3, 4), np.float32)
    a.get_async(host).wait()
    assert_array_equal(host, GRID[1] * 2)
    with pytest.raises(TypeError, match="holds float32, but the host items are float64"):
        a.set(np.zeros((3, 4)))
    with pytest.raises(ValueError, match="must be contiguous"):
        a.get_async(spread[:, ::2])


def test_vectors():
    v = cr.empty(10, cr.vec.float3)
    v.fill(cr.vec.make_float3(0, 0, 1))
    cr.lanes(v)[:, 0] = cr.arange(10)
    host = np.asarray(v * 2)
    assert host.dtype == cr.vec.float3
    assert_array_equal([host["x"], host["s2"]], [np.arange(10) * 2, [2] * 10])
    same(cr.lanes(cr.asarray(host)).sum(), np.float32(110))


def test_files(tmp_path):
    cr.save(tmp_path / "grid", cr.asarray(GRID).T)
    assert_array_equal(np.load(tmp_path / "grid.npy"), GRID.T)
    same(cr.load(str(tmp_path / "grid.npy")), GRID.T)
    with pytest.raises(OSError, match=r"missing\.npy"):
        cr.load(tmp_path / "missing.npy")


def test_random_numbers_repeat_with_their_seed():
    first, second = (cr.random.default_rng(5).uniform(2, 3, 1000, cr.float32) for _ in range(2))
    same(first, second)
    assert 2.45 < float(first.mean()) < 2.55
    assert int(cr.random.Generator(0).bits(1)[0]) == 0x6627E8D5
    out = np.empty((2, 4), np.float32)
    assert cr.random.Generator(5).random(dtype=cr.float32, out=out) is out
    same(cr.random.Generator(5).random((2, 4), cr.float32), out)


def test_host_data_goes_to_the_queue_of_the_arrays_beside_it():
    queue = cr.Queue(traits="doubles=0")
    a = cr.asarray([1.5, 2.5], device=queue)
    assert a.dtype == queue.default_float == np.float32
    for result in (
        operator.add(a, [1, 2]),
        cr.concat([[1], a]),
        cr.take([4, 5, 6], a.astype(int)),
        cr.ones_like(a),
    ):
        assert result.device == queue
    with pytest.raises(ValueError, match="another queue"):
        a + cr.ones(2, cr.float32)
    assert a.to_device(cr.default_device()).device == cr.default_queue()


def test_eval_and_explain(launches):
    a = cr.asarray(GRID)
    results = {"sum": a + 1, "others": [a * 2, a - 1]}
    assert cr.explain(results).startswith("// 1 kernel")
    cr.eval(results)
    cr.synchronize()
    assert launches() == 1
    assert "launches=" in repr(cr.stats())


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("a + cr.ones(5)", ValueError, r"add: shapes \(3, 4\) and \(5,\) do not broadcast"),
        ("a[3]", IndexError, "3 is out of range"),
        ("a[0.5]", IndexError, "not float"),
        ("a[2**80]", IndexError, "out of range"),
        ("a.sum(2)", np.exceptions.AxisError, "sum: axis 2"),
        ("a.sum(1.0)", TypeError, "sum: expected an integer, but got float"),
        ("a & a", TypeError, "bitwise_and: not defined for float64"),
        ("cr.ones(1, cr.uint8) + 300", OverflowError, "300 is out of range for uint8"),
        ("cr.arange(2) + 2**70", OverflowError, "out of range for int64"),
        ("cr.zeros(2**50).finish()", MemoryError, "zeros"),
        ("cr.zeros(2, order='X')", ValueError, "zeros: order must be"),
        ("cr.asarray(['a'])", TypeError, "dtype <U1 is not supported"),
        ("cr.asarray([None])", TypeError, "asarray: expected numbers"),
        (
            "cr.asarray(np.ma.masked_array([1], [True]))",
            TypeError,
            "MaskedArray has rules of its own",
        ),
        ("cr.zeros(2, np.longdouble)", TypeError, "is not supported"),
        ("cr.zeros(2, device='no such device')", cr.DeviceError, "no device matches"),
        ("cr.add(a)", TypeError, "add: takes 2 operands, but got 1"),
        ("cr.eval(1)", TypeError, "eval: expected arrays"),
        ("bool(a)", ValueError, "one item"),
        ("float(a)", TypeError, "one item"),
        ("len(a[0, 0, ...])", TypeError, "0-d"),
        ("iter(a[0, 0, ...])", TypeError, "0-d"),
        ("cr.broadcast_to(a, (2, 3, 4))[0] = 1", ValueError, "read-only"),
        ("a[0] = [1, 2]", ValueError, "does not broadcast"),
        ("a.take([12]).get()", IndexError, "index 12"),
    ],
)
def test_errors_are_pythons_and_change_nothing(statement, error, message):
    a = cr.asarray(np.ones((3, 4)))
    with pytest.raises(error, match=message):
        exec(statement, {"a": a, "cr": cr, "np": np})
    same(a, np.ones((3, 4)))


def test_every_function_has_a_docstring():
    public = (getattr(cr, name) for name in cr._core.__all__)
    assert [f for f in public if "\n" not in f.__doc__ and not isinstance(f, type)] == []


def test_a_refused_evaluation_leaves_the_value_as_lazy_as_it_was():
    queue = cr.Queue()
    queue.memory_limit = 1 << 20
    large = cr.ones(1 << 20, cr.float32, device=queue) * 2
    with pytest.raises(MemoryError):
        large.finish()
    assert float(large.sum()) == 2 << 20
