"""claret.scipy.fft, against SciPy's."""

import numpy as np
import pytest
import scipy.fft

import claret as cr
from claret.scipy import fft
from generated_cases import judge
from judge import compare, needs_doubles

pytestmark = needs_doubles


def variables(case):
    shape = case.extents(3, 2, 9)
    return {
        "x": case.numbers(shape),
        "z": case.numbers(shape, case.pick("c8", "c16")),
        "norm": case.pick(None, "ortho", "forward"),
        "axis": case.pick(0, 1, -1),
        "n": case.pick(None, 2, 7, 12),
    }


@pytest.mark.parametrize(
    "call",
    [
        *(
            f"{name}(x, {kind}, n, axis, norm)"
            for name in ("dct", "idct", "dst", "idst")
            for kind in (1, 2, 3, 4)
        ),
        *(
            f"{name}(x, {kind}, norm=norm)"
            for name, kind in [("dctn", 2), ("idctn", 2), ("dstn", 1), ("idstn", 4)]
        ),
        "dctn(z, 3, (4, 5), (2, 0), norm)",
        "dct(x, 1, orthogonalize=True), dst(x, 3, norm='ortho', orthogonalize=False)",
        "dct(x, 2, 1), dct(x, 3, 1), dst(x, 1, 1), dst(x, 4, 1)",
        "fft(x, n, axis, norm, True, 2), irfft(z, n, axis, norm)",
        "fftn(x, norm=norm, workers=-1), ifftn(x, norm=norm)",
        "fft2(x, (6, 8), (2, 0), norm), ifft2(x, (3, 2))",
        "hfftn(z, norm=norm), hfft2(z, (4, 5)), ihfftn(x, norm=norm), ihfft2(x)",
        "rfftn(x, axes=(axis,)), irfft2(z)",
    ],
)
def test_generated_cases(call, request):
    def make(case):
        made = variables(case)
        # Which results a NaN reaches depends on the method.
        return made | {name: np.nan_to_num(made[name]) for name in "xz"}

    judge(call, vars(fft), vars(scipy.fft), make, request.config.option.seed)


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_a_nan_keeps_to_its_line(name):
    x = np.ones((3, 8))
    x[1, 2] = np.nan
    assert cr.isnan(getattr(fft, name)(x)).any(1).tolist() == [False, True, False]


def test_long_transforms():
    x = np.random.default_rng(0).standard_normal((3, 10_000), np.float32)
    for kind in (2, 3):
        compare(fft.dctn(x, kind), scipy.fft.dctn(x, kind), 1e-5, 300)


def test_fast_lengths():
    for target in [*range(200), 1_000_003, 10**12 + 1]:
        for real in (False, True):
            assert fft.next_fast_len(target, real) == scipy.fft.next_fast_len(target, real)
            assert fft.prev_fast_len(target, real) == scipy.fft.prev_fast_len(target, real)
    with pytest.raises(ValueError, match="next_fast_len"):
        fft.next_fast_len(-1)


def test_it_is_a_backend_of_scipys(launches):
    x = np.arange(12.0).reshape(3, 4)
    wanted = scipy.fft.dctn(x), scipy.fft.fft2(x)
    with scipy.fft.set_backend(fft, only=True):
        compare(scipy.fft.dctn(cr.asarray(x)), wanted[0], 1e-14, 100)
        launches()
        on_host = scipy.fft.fft2(x=x)
    assert launches() > 0
    assert type(on_host) is np.ndarray
    np.testing.assert_allclose(on_host, wanted[1], atol=1e-13)


@pytest.mark.parametrize(
    ("call", "message"),
    [("dct(x, 5)", "type"), ("dct(x[:1], 1)", "2 points"), ("dstn(x, norm='no')", "norm")],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        eval(call, vars(fft) | {"x": cr.ones(4)})
