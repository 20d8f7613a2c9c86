"""claret.scipy's signal and special, against SciPy's."""

import numpy as np
import pytest
import scipy.signal
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
from claret.scipy import signal, special
from judge import compare, needs_doubles

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "x": RANDOM.standard_normal(1000),
    "long": RANDOM.standard_normal(70_001),
    "single": RANDOM.standard_normal(20_000, np.float32),
    "z": RANDOM.standard_normal(600) + 1j * RANDOM.standard_normal(600),
    "m": RANDOM.standard_normal((30, 41)),
    "cube": RANDOM.standard_normal((6, 300, 5)),
    "counts": RANDOM.integers(-9, 9, (12, 9)),
}
B, A = scipy.signal.butter(4, 0.2)
FILTERS = {"b": B, "a": A, "sos": scipy.signal.ellip(5, 1, 40, 0.1, output="sos")}


@needs_doubles
@pytest.mark.filterwarnings("ignore:Input data is complex")
@pytest.mark.parametrize(
    "call",
    [
        *(
            f"{name}(m, m[:4, 7:2:-1], '{mode}', '{method}')"
            for name, method in [("convolve", "direct"), ("correlate", "fft")]
            for mode in ("full", "same", "valid")
        ),
        "convolve(x[:5], x, 'same')",
        "correlate(z[:20], z, 'valid')",
        "convolve(counts, counts[:3].T[:4])",
        "convolve(counts, counts, method='fft')",
        "convolve(cube, cube[:2, :40, :3], 'same')",
        "convolve2d(m, m[:4, :3], 'same', 'symm')",
        "convolve2d(counts, counts[:2, :5], fillvalue=2)",
        "correlate2d(m, m[:4, :3], 'same', 'wrap')",
        "correlate2d(m[:4, :3], m, 'valid')",
        "fftconvolve(long, x[:101], 'same')",
        "fftconvolve(single[:300], single)",
        "fftconvolve(cube, cube[:1, :9], 'valid', axes=1)",
        "fftconvolve(z, x)",
        "lfilter(b, a, long)",
        "lfilter(b.astype('f'), a[:2].astype('f') * [1, 0.3], single)",
        "lfilter(b, 2 * a, cube, 1, cube[:, :4])",
        "lfilter(b, a, x[:3], zi=x[4:8])",
        "lfilter(x[:9], 2, m.T)",
        "lfilter([1], [1, -0.9j], z)",
        "lfilter([1.0, 1], [1, -1], counts, axis=0)",
        "lfilter([1], [1] + [0] * 39 + [0.5], cube, axis=1)",
        "sosfilt(sos, long)",
        "sosfilt(sos, m, 0, cube[:3, :2, :1] * m[0])",
        "sosfiltfilt(sos, x)",
        "sosfiltfilt(sos, cube, 1, 'even', 20)",
        "sosfiltfilt(sos, m, padtype=None)",
        "resample_poly(x, 3, 2)",
        "resample_poly(single, 2, 14, window='hamming', padtype='mean')",
        "resample_poly(cube, 5, 1, 1, padtype='symmetric')",
        "resample_poly(z, 2, 3, window=x[:8], cval=1.5)",
        "hilbert(x)",
        "hilbert(m, 33, 0)",
        "stft(x, 8000)",
        "stft(single, nperseg=100, noverlap=30, nfft=128, boundary='odd', scaling='psd')",
        "stft(cube, 2, ('kaiser', 4), 31, detrend='linear', boundary=None, padded=False, axis=1)",
        "stft(z, window=abs(x[:64]), nperseg=64, detrend='constant')",
    ],
)
def test_calls_agree_with_scipy(call):
    wanted = eval(call, vars(scipy.signal) | ARRAYS | FILTERS)
    on_device = {name: cr.asarray(array) for name, array in ARRAYS.items()}
    got = eval(call, vars(signal) | on_device | FILTERS)
    for own, theirs in (
        zip(got, wanted, strict=True) if isinstance(wanted, tuple) else [(got, wanted)]
    ):
        # The error of a long sum follows its largest results.
        rtol = 0 if theirs.dtype.kind == "i" else 300 * np.finfo(theirs.dtype).eps
        compare(own, theirs, rtol, abs(theirs).max())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("wrap", [lambda f: f, cr.compile], ids=["plain", "compiled"])
def test_what_is_not_finite_reaches_only_its_own_sums(wrap):
    convolve = wrap(lambda x, taps: signal.convolve(x, taps))
    x, taps = np.resize(ARRAYS["single"], 200_000), ARRAYS["single"][:300].copy()
    assert_array_equal(convolve(cr.asarray(x), cr.asarray(taps)), signal.fftconvolve(x, taps))
    x[70_000] = np.nan
    assert cr.isnan(convolve(cr.asarray(x), cr.asarray(taps))).sum() == 300
    x[[5, 90_000, 90_100]], taps[7] = (-np.inf, np.inf, np.inf), 0
    for weights in (taps, np.r_[taps[:-1], np.float32("inf")]):
        compare(convolve(cr.asarray(x), cr.asarray(weights)), np.convolve(x, weights), 1e-5, 100)


@needs_doubles
def test_a_nan_reaches_only_its_own_sums_in_a_complex_image():
    image = np.resize(ARRAYS["z"], (300, 300))
    image[100, 200] = np.nan
    got = signal.correlate(image, ARRAYS["m"], "same").get()
    reached = np.zeros((300, 300), bool)
    reached[86:116, 180:221] = True
    assert_array_equal(np.isnan(got), reached)
    wanted = scipy.signal.correlate(np.nan_to_num(image), ARRAYS["m"], "same")
    assert_allclose(got[~reached], wanted[~reached], atol=1e-10)


def test_a_nan_reaches_as_far_as_the_filter_of_a_resampling():
    x = np.where(np.arange(12) == 6, np.nan, 1)
    assert cr.isnan(signal.resample_poly(x, 3, 1, window=np.ones(7))).sum() == 7


@needs_doubles
@pytest.mark.parametrize("design", [(6, 0.01), (6, 0.01, "high"), (3, (0.001, 0.08), "band")])
def test_a_narrow_filter_is_as_accurate_as_a_sequential_one(scheduled, design):
    b, a = scipy.signal.butter(*design)
    x = ARRAYS["long"]
    exact = scipy.signal.lfilter(*(array.astype(np.longdouble) for array in (b, a, x)))
    error = abs(signal.lfilter(b, a, cr.asarray(x, device=scheduled)).get() - exact).max()
    assert error <= 10 * abs(scipy.signal.lfilter(b, a, x) - exact).max()


@needs_doubles
def test_a_filter_goes_on_from_block_to_block_in_a_compiled_function():
    sos = cr.asarray(FILTERS["sos"])
    step = cr.compile(lambda block, state: signal.sosfilt(sos, block, zi=state))
    state, pieces = cr.zeros((3, 2)), []
    for block in cr.asarray(ARRAYS["x"]).reshape(2, -1):
        piece, state = step(block, state)
        pieces.append(piece.get())
    assert_allclose(
        np.concatenate(pieces), scipy.signal.sosfilt(FILTERS["sos"], ARRAYS["x"]), atol=1e-12
    )


@needs_doubles
def test_the_default_padding_comes_from_sections_on_the_host_or_the_device():
    sos, x = FILTERS["sos"], cr.asarray(ARRAYS["x"])
    compiled = cr.compile(lambda x: signal.sosfiltfilt(sos, x), strict=True)
    for got in (compiled(x), signal.sosfiltfilt(cr.asarray(sos), x)):
        assert_allclose(got, scipy.signal.sosfiltfilt(sos, ARRAYS["x"]), atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("convolve(x, x[None])", "differ in rank"),
        ("convolve2d(x[None], x[None], boundary='edge')", "boundary must be one of"),
        ("lfilter([1], [1, 2], x, zi=x)", "needs a state of shape"),
        ("lfilter([1], [0, 2], x)", "lfilter: the first coefficient .* must not be 0"),
        ("sosfiltfilt([[1, 0, 0, 0, 1, 0]], x, padlen=1)", "sosfiltfilt: the first coefficient"),
        ("sosfilt([1, 2, 3], x)", "6 numbers"),
        ("sosfiltfilt([[1, 0, 0, 1, 0, 0]], x, padlen=9)", "shorter than the signal"),
        ("resample_poly(x, 0, 2)", "up and down"),
        ("resample_poly(x, 1, 2, padtype='line')", "padtype must be one of"),
        ("stft(x, window='round')", "window must be one of"),
        ("stft(x, nperseg=4, noverlap=4)", "a hop from 1 up"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        eval(call, vars(signal) | {"x": cr.ones(9)})


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_special_functions_agree_with_scipy(dtype):
    tiny = np.logspace(-30, -1, 60)
    edges = [0, 1, -1, 2, 0.5, np.inf, -np.inf, np.nan]
    shares = np.concatenate([tiny, 1 - tiny, -tiny, np.linspace(0, 1, 101), edges]).astype(dtype)
    numbers = np.concatenate([tiny, np.linspace(-8.03, 40, 300), edges]).astype(dtype)
    eps = np.finfo(dtype).eps
    for name in ("logit", "erfinv", "erfcinv", "ndtri"):
        compare(getattr(special, name)(shares), getattr(scipy.special, name)(shares), 16 * eps)
    # The tail of ndtr magnifies the rounding of its argument, and the others have zeros.
    for name, ulps, size in [("expit", 8, 0), ("ndtr", 128, 0), ("digamma", 16, 1)]:
        compare(
            getattr(special, name)(numbers), getattr(scipy.special, name)(numbers), ulps * eps, size
        )
    x, y = numbers[-8:, None], numbers[-8:]
    compare(special.xlogy(x, y), scipy.special.xlogy(x, y), 4 * eps)


def test_a_kernel_holds_only_the_special_function_that_it_calls():
    helpers = {"erfinv": "inverse_erf_float", "digamma": "digamma_float", "i0": "i0_float"}
    for name, own in helpers.items():
        source = cr.explain(getattr(special, name)(cr.asarray([0.25, 0.5], "f")))
        assert [helper for helper in [*helpers.values(), "bessel"] if helper in source] == [own]


@needs_doubles
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "call",
    [
        "logsumexp(m * 1000, 0)",
        "logsumexp([[0, -40], [-inf, -inf], [inf, 1], [nan, 1]], 1, keepdims=True)",
        "logsumexp(m, 1, m[::-1], return_sign=True)",
        "logsumexp(counts, b=abs(counts))",
        "softmax(m + 1000, 1)",
        "log_softmax(m)",
        "gammaln([-inf, inf, nan, 0, -0.5, 30])",
        "gamma(abs(counts).astype('uint32') + 9), jn(2, abs(m) / 9)",
    ],
)
def test_other_special_calls_agree_with_scipy(call):
    names = ARRAYS | {"inf": np.inf, "nan": np.nan}
    compare(eval(call, vars(special) | names), eval(call, vars(scipy.special) | names), 1e-12)
