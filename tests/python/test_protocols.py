"""NumPy's dispatch, pickle and DLPack."""

import copy
import gc
import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
from judge import narrowed

HOST = np.arange(12, dtype=np.float32).reshape(3, 4)


def softmax_written_for_numpy(x):
    e = np.exp(x - np.max(x, axis=1, keepdims=True))
    return e / np.sum(e, 1, keepdims=True)


def test_a_numpy_function_runs_on_the_device(launches):
    result = softmax_written_for_numpy(cr.asarray(HOST))
    assert isinstance(result, cr.Array)
    assert launches() == 0
    assert_allclose(np.asarray(result), softmax_written_for_numpy(HOST), rtol=1e-6)
    assert launches() == 1


@pytest.mark.parametrize(
    "expression",
    [
        "HOST[0] * x",
        "np.float32(2) ** np.minimum(x, 0)",
        "np.absolute(np.subtract(3, x))",
        "np.where(x > 3, x, HOST[1])",
        "np.concatenate([x, HOST], axis=1)",
        "np.transpose(np.reshape(x, (2, 6)))",
        "np.clip(x, 2, 5)",
        "np.clip(x, a_min=None, a_max=5)",
        "np.mean(x, axis=(0, 1), dtype=np.float64)",
        "np.zeros_like(x)",
        "np.ones(2, like=x)",
        "np.dot(x, HOST[0])",
    ],
)
def test_dispatch(expression):
    got = eval(expression, globals(), {"x": cr.asarray(HOST)})
    assert isinstance(got, cr.Array)
    assert_array_equal(got.get(), narrowed(eval(expression, globals(), {"x": HOST})), strict=True)


def test_out_may_be_on_either_side():
    a, host = cr.zeros((3, 4), cr.float32), np.ones((3, 4), np.float32)
    assert np.add(HOST, 1, out=a) is a
    alias = host
    host += a
    assert host is alias
    assert_array_equal(host, HOST + 2)


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        ("np.is_busday(x)", "numpy.is_busday"),
        ("np.busday_count(x, x)", "numpy.busday_count"),
        ("np.isnat(x)", "numpy.isnat"),
    ],
)
def test_a_missing_function_is_named_and_does_not_run_on_the_host(expression, name):
    with pytest.raises(TypeError, match=f"{name} is not implemented by Claret"):
        eval(expression, globals(), {"x": cr.asarray(HOST)})


def test_another_library_gets_its_turn():
    class Other:
        def __array_ufunc__(self, *arguments, **options):
            return "ufunc"

        def __array_function__(self, *arguments):
            return "function"

    assert np.add(cr.ones(2), Other()) == "ufunc"
    assert np.concatenate([cr.ones(2), Other()]) == "function"


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_pickle(protocol):
    a = cr.asarray(HOST)
    for original in (a, a.T, a[::-1, 1] + 1, a.sum(), a.view(cr.vec.float4)):
        restored = pickle.loads(pickle.dumps(original, protocol))
        assert type(restored) is type(original)
        assert_array_equal(restored.get(), original.get(), strict=True)
    for function in (cr.add, cr.concatenate, cr.fft.rfft):
        assert pickle.loads(pickle.dumps(function, protocol)) is function


def test_pickles_hold_public_names():
    assert cr.Array.__module__ == cr.linalg.matmul.__module__ == "claret"
    assert cr.linalg.matmul is cr.matmul
    assert cr.random.Generator.__module__ == "claret.random"


def test_a_generator_goes_on_from_a_checkpoint():
    generator = cr.random.default_rng(7)
    generator.bits(10)
    stored = (Path(__file__).parent / "data" / "generator-0.1.pickle").read_bytes()
    copies = [copy.deepcopy(generator), pickle.loads(pickle.dumps(generator)), pickle.loads(stored)]
    wanted = generator.bits(5).tolist()
    assert [restored.bits(5).tolist() for restored in copies] == [wanted] * 3


def test_functions_have_signatures():
    assert str(inspect.signature(cr.take)) == "(a, indices, axis=None, out=None, mode='raise')"
    for name in cr._core.__all__:
        if not isinstance(getattr(cr, name), (type, cr.ufunc)):
            assert isinstance(inspect.signature(getattr(cr, name)), inspect.Signature)


def test_a_pickle_of_version_0_1_opens():
    stored = pickle.loads((Path(__file__).parent / "data" / "array-0.1.pickle").read_bytes())
    assert_array_equal(stored.get(), HOST.T, strict=True)


class Exporter:
    """Another library's array, as far as DLPack can tell."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_dlpack_with_the_host():
    assert_array_equal(np.from_dlpack(cr.asarray(HOST)[::-1], device="cpu"), HOST[::-1])
    assert_array_equal(cr.from_dlpack(HOST.T).get(), HOST.T)
    with pytest.raises(BufferError, match="copy=False"):
        cr.ones(2).__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(BufferError, match="copy is False"):
        cr.from_dlpack(HOST, copy=False)


def test_dlpack_shares_an_opencl_buffer():
    a = cr.asarray(HOST)
    before = a + 0
    assert a.__dlpack_device__()[0] == 4
    shared = cr.from_dlpack(Exporter(a[1:, ::-2]))
    shared[0] = -1
    assert a[1].tolist() == [4, -1, 6, -1]
    del a
    gc.collect()
    assert shared.tolist() == [[-1, -1], [11, 9]]
    assert_array_equal(before.get(), HOST)
    assert not cr.from_dlpack(Exporter(cr.broadcast_to(before, (2, 3, 4)))).flags.writeable
    with pytest.raises(ValueError, match="another context"):
        cr.from_dlpack(Exporter(before), device=cr.Queue())
