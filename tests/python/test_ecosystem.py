"""Other libraries on Claret's arrays, through the Array API standard or NumPy's dispatch."""

import io
import subprocess
import sys

import einops.array_api
import numpy as np
import pytest
import sklearn
import xarray
from matplotlib.figure import Figure
from scipy import fft, signal, special, stats
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import claret as cr
from judge import needs_doubles

DIGITS = load_digits().data.astype(np.float32)


def labelled(x):
    return xarray.DataArray(x, dims=["n", "t"], coords={"t": np.arange(64.0) ** 1.5})


CALLS = {
    "StandardScaler": lambda x: StandardScaler().fit_transform(x),
    "MinMaxScaler": lambda x: MinMaxScaler().fit_transform(x),
    "cosine_similarity": cosine_similarity,
    "r2_score": lambda x: r2_score(x.T, x.T[:, ::-1], multioutput="raw_values"),
    "softmax": lambda x: special.softmax(x, axis=1),
    "zscore": lambda x: stats.zscore(x, axis=1),
    "rfft": fft.rfft,
    "rearrange": lambda x: einops.rearrange(x, "n (h w) -> (w n) h", h=8),
    "einops by the standard": lambda x: einops.array_api.reduce(x, "n (h w) -> n w", "max", h=8),
    "rolling": lambda x: labelled(x).rolling(t=3).mean().data[:, 2:],
    "differentiate": lambda x: labelled(x).differentiate("t").data,
    "polyfit": lambda x: labelled(x[:9]).polyfit("t", 2).polyfit_coefficients.data,
}


@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_numpy(name, launches):
    wanted = CALLS[name](DIGITS)
    with sklearn.config_context(array_api_dispatch=True):
        got = CALLS[name](cr.asarray(DIGITS))
    assert isinstance(got, cr.Array)
    np.testing.assert_allclose(got.get(), wanted, 1e-5, 1e-6 * abs(wanted).max(), strict=True)
    assert launches() > 0


ESTIMATORS = {
    "PCA": lambda x, y: PCA(10, svd_solver="full").fit_transform(x),
    "PCA by eigh": lambda x, y: PCA(10, svd_solver="covariance_eigh").fit_transform(x),
    "Ridge": lambda x, y: Ridge(solver="svd").fit(x, y).predict(x),
    "LDA": lambda x, y: LinearDiscriminantAnalysis().fit(x, y).predict_proba(x),
    "GaussianMixture": lambda x, y: (
        GaussianMixture(3, reg_covar=0.1, init_params="random", random_state=0, tol=0.1)
        .fit(x)
        .score_samples(x)
    ),
}


@needs_doubles
@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_estimator_agrees_with_numpy(name):
    x, y = load_digits(return_X_y=True)
    wanted = ESTIMATORS[name](x, y)
    with sklearn.config_context(array_api_dispatch=True):
        got = ESTIMATORS[name](cr.asarray(x), cr.asarray(y))
    assert isinstance(got, cr.Array)
    np.testing.assert_allclose(got.get(), wanted, 1e-7, 1e-9 * abs(wanted).max(), strict=True)


def test_k_means_holds_no_temporary_of_points_times_centres():
    points = cr.asarray(DIGITS, device=cr.Queue())
    centres, labels = points[:10], cr.full(len(points), -1, device=points.device)
    while True:
        distances = cr.square(points[:, None] - centres).sum(2)
        if cr.array_equal(labels, labels := distances.argmin(1)):
            break
        member = labels[:, None, None] == cr.arange(10, device=points.device)[:, None]
        centres = (member * points[:, None]).sum(0) / member.sum(0, cr.float32)
    assert cr.bincount(labels).tolist() == [179, 120, 89, 178, 163, 370, 181, 199, 164, 154]
    assert float(distances.min(1).sum(dtype=cr.float64)) == pytest.approx(1167859.4, 1e-6)
    assert points.device.stats().peak_bytes < 2 * points.nbytes


def test_matplotlib_draws_them():
    axes = Figure().subplots()
    x = cr.arange(1, 4, dtype=cr.float32)
    assert [float(bar.get_height()) for bar in axes.bar(x, x * x)] == [1, 4, 9]
    assert axes.quiver(*cr.meshgrid(x, x), *cr.meshgrid(-x, x)).U.tolist() == [-1, -2, -3] * 3
    axes.figure.savefig(picture := io.BytesIO())
    assert picture.getvalue().startswith(b"\x89PNG")


def test_welch_takes_them_and_works_on_the_host():
    got = signal.welch(cr.asarray(DIGITS), nperseg=32)[1]
    np.testing.assert_array_equal(got, signal.welch(DIGITS, nperseg=32)[1])


def test_einops_may_be_imported_before_or_after():
    for modules in ("einops, claret", "claret, einops"):
        check = "assert einops.repeat(claret.ones(2), 'n -> n 3').device"
        subprocess.run([sys.executable, "-c", f"import {modules}; {check}"], check=True)
