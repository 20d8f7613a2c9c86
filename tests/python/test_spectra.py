"""signal's windows, smoothing, resampling and estimates of power, against SciPy's."""

import numpy as np
import pytest
import scipy.signal

import claret as cr
from claret.scipy import signal
from generated_cases import judge
from judge import compare, needs_doubles

pytestmark = needs_doubles

B, A = scipy.signal.butter(3, 0.3)


def signals(case):
    rows, length = case.extents(1, 1, 4)[0], case.pick(40, 41, 300)
    x = case.numbers((rows, length))
    return {
        "x": x,
        "clean": np.nan_to_num(x),
        "y": np.nan_to_num(case.numbers((1, length - 5))),
        "z": np.nan_to_num(case.numbers((length, 2), case.pick("c8", "c16"))),
        "b": B,
        "a": A,
        "count": case.pick(1, 2, 16, 17, 40, 41, 600),
        "padtype": case.pick("odd", "even", "constant", None),
        "mode": case.pick("mirror", "nearest", "constant", "wrap"),
        "trend": case.pick("constant", "linear", False),
    }


@pytest.mark.parametrize(
    "call",
    [
        "filtfilt(b, a, x, padtype=padtype)",
        "filtfilt(b, 2, z, 0, padlen=5), filtfilt([1], a, x)",
        "lfilter_zi(b, 2 * a), lfilter_zi(b[:2], a)",
        "sosfilt_zi(np.array([[1, 2, 1, 1, 0.5, 0.2]] * 2))",
        "oaconvolve(clean * 1.0, y[:, :9] * 1.0, 'same', axes=1), oaconvolve(z, z[:4], 'valid')",
        "resample(clean, count, axis=1)",
        "resample(z, count), resample(z.astype('c16'), count, window='hann', domain='freq')",
        "resample(clean, count, np.arange(300) / 7, 1, ('kaiser', 4))",
        "resample(z, count, window=lambda f: abs(f) < 0.2)",
        "savgol_filter(clean, 7, 2), savgol_filter(clean, 11, 4, 2, 0.5)",
        "savgol_filter(clean, 6, 3, 1)",
        "savgol_filter(x, 9, 3, mode=mode, cval=2), savgol_filter(x.T, 4, 1, axis=0, mode=mode)",
        "savgol_coeffs(9, 3), savgol_coeffs(6, 2, 1, 0.1, 4, 'dot'), savgol_coeffs(5, 1, 2)",
        "detrend(clean * 1.0), detrend(z, 0, 'constant')",
        "welch(x, 3, nperseg=16, detrend=False)",
        "welch(clean, nperseg=15, noverlap=12, nfft=33, detrend=trend, scaling='spectrum')",
        "welch(z, window=('tukey', 0.3), axis=0)",
        "welch(clean, nperseg=8, average='median', return_onesided=False)",
        "csd(clean, clean[::-1, 5:], nperseg=16), csd(z.T[:, 5:], y, nperseg=10, average='median')",
        "periodogram(clean, 2), periodogram(z, nfft=20, axis=0, window='hann')",
    ],
)
def test_generated_cases(call, request):
    judge(call, vars(signal), vars(scipy.signal), signals, request.config.option.seed, slack=4)


PARAMETERS = {
    "general_hamming": (0.6,), "general_cosine": ([0.5, 0.3, 0.2],), "gaussian": (2.5,),
    "general_gaussian": (1.5, 3), "kaiser": (7,), "chebwin": (80,), "tukey": (0.3,),
}  # fmt: skip


@pytest.mark.parametrize(
    "name", sorted(set(signal.windows.__all__) - {"dpss", "get_window", "kaiser_bessel_derived"})
)
def test_windows(name):
    for count in (0, 1, 2, 7, 10, 33):
        for sym in (True, False):
            ours, theirs = (
                getattr(module, name)(count, *PARAMETERS.get(name, ()), sym=sym)
                for module in (signal.windows, scipy.signal.windows)
            )
            compare(ours, theirs, 1e-12, 1)


@pytest.mark.parametrize(
    "window",
    [
        "triangle",
        ("tukey", 0),
        ("tukey", 2),
        ("exponential", 1, 3),
        ("taylor", 6, 50, False),
        ("kaiser_bessel_derived", 4),
    ],
)
def test_windows_by_name(window):
    is_periodic = window[0] != "kaiser_bessel_derived"
    compare(
        signal.get_window(window, 12, is_periodic),
        scipy.signal.get_window(window, 12, is_periodic),
        1e-13,
        1,
    )


def test_the_segments_of_a_long_signal_take_little_memory():
    host = np.random.default_rng(0).standard_normal(1 << 18)
    queue = cr.Queue()
    x = cr.asarray(host, device=queue)
    _, power = signal.welch(x, nperseg=512, noverlap=448)
    compare(power, scipy.signal.welch(host, nperseg=512, noverlap=448)[1], 1e-12)
    assert queue.stats().peak_bytes < 4 * x.nbytes


def test_a_design_runs_on_the_host_and_shows_in_a_profile():
    with cr.Profile() as profile:
        designed = signal.butter(3, cr.asarray(0.3))
    compare(designed, (B, A), 0)
    assert [entry.name for entry in profile.entries() if entry.kind == "host"] == [
        "scipy.signal.butter"
    ]
    assert "scipy.signal.butter" in profile.table()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("filtfilt([1, 1], [1], x[:5])", "padding"),
        ("filtfilt([1], [1], x, method='gust')", "method"),
        ("savgol_filter(x, 5, 5)", "degree"),
        ("savgol_filter(x, 21, 2)", "longer"),
        ("resample(x, 0)", "cannot make"),
        ("welch(x, nperseg=4, noverlap=4)", "hop"),
        ("welch(x, detrend=abs)", "detrend"),
        ("windows.hann(-1)", "hann"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        eval(call, vars(signal) | {"x": cr.ones(20)})
