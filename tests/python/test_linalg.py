"""The functions of numpy.linalg and scipy.linalg, called as their own users call them."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg

import claret as cr
from judge import agree, compare, narrowed, needs_doubles

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "sq": RANDOM.standard_normal((2, 4, 4)),
    "cx": RANDOM.standard_normal((4, 4)) + 1j * RANDOM.standard_normal((4, 4)),
    "big": RANDOM.standard_normal((40, 40)) + 8 * np.eye(40),
    "tall": RANDOM.standard_normal((9, 4)),
    "vec": RANDOM.standard_normal(4),
    "whole": np.array([[2, 1], [1, 3]]),
    "low": np.array([[1.0, 2], [2, 4], [3, 6]]),
}
ARRAYS["pd"] = ARRAYS["cx"] @ ARRAYS["cx"].conj().T + np.eye(4)


def test_numpy_has_no_name_that_is_missing():
    assert set(cr.linalg.__all__) == set(np.linalg.__all__)
    assert cr.linalg.LinAlgError is cr.scipy.linalg.LinAlgError is np.linalg.LinAlgError
    for function in (cr.linalg.solve, cr.linalg.eigh, cr.scipy.linalg.expm):
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    "source",
    [
        "la.solve(sq, vec), la.solve(sq[:, None], sq), la.solve(cx, sq), la.solve(whole, whole)",
        "la.solve(big, np.stack([big[:, :3], big[:, 3:6]])), la.solve(big[None, None], big[None])",
        "la.inv(whole), la.inv(cx), la.cholesky(pd), la.cholesky(pd, upper=True)",
        "la.det(sq), la.det(cx), la.det(whole), *la.slogdet(sq), *la.slogdet(cx)",
        "la.eigvalsh(cx), la.eigvalsh(cx, 'U'), la.eigh(sq, UPLO='u').eigenvalues",
        "v = la.eigh(cx, 'U').eigenvectors; v[:, 0, None] * v[:, 0].conj()",
        "*la.qr(tall), *la.qr(tall.T, 'complete'), la.qr(cx, 'r'), *la.qr(tall.T, 'raw')",
        "la.svd(sq).S, la.svd(tall, compute_uv=False), la.svd(pd, hermitian=True).S",
        "la.lstsq(tall, tall[:, 0] ** 2)[:2], la.lstsq(tall.T, cx)[::3]",
        "la.lstsq(low, low[:, 1])[:2]",
        "la.lstsq(tall[:, :2], tall**2)[:2], la.lstsq(tall, tall[:, 0] ** 2, 0.7)[:2]",
        "la.pinv(low), la.pinv(cx[:2]), la.pinv(sq, 0.5), la.pinv(sq, rtol=np.abs(vec[:2]) / 9)",
        "la.matrix_rank(low), la.matrix_rank(sq, 1.0), la.matrix_rank(sq, rtol=0.5)",
        "[la.norm(sq, p, (2, 1), True) for p in (None, 'fro', 'nuc', 1, -1, 2, -2, inf, -inf)]",
        "la.norm(cx, 2), la.norm(sq), la.norm(sq, 3, 1), la.matrix_norm(sq, ord=1, keepdims=True)",
        "[la.cond(sq, p) for p in (None, -2, 1, 'fro')], la.cond(sq * 0), la.cond(sq * 0, 1)",
        "[la.matrix_power(whole, n) for n in (0, 1, 2, 13)], la.matrix_power(sq, -3)",
        "la.multi_dot([vec, cx, tall.T, tall, vec]), la.multi_dot([tall, cx, vec])",
        "la.tensorsolve(cx.reshape(4, 2, 2), vec)",
        "la.tensorsolve(cx.reshape(2, 2, 4), vec, (1, 0))",
        "la.tensorinv(cx.reshape(2, 2, 4)), la.trace(sq, offset=1, dtype=cx.dtype)",
        "la.solve(sq[0, :0, :0], sq[0, :0, :3]), la.inv(sq[:0]), la.det(sq[:, :0, :0])",
        "*la.qr(tall[:, :0], 'complete'), *la.svd(tall[:0]), *la.eigh(sq[:0]), la.pinv(tall[:0])",
        "la.lstsq(tall[:, :0], tall[:, 0])[:2], la.lstsq(tall[:0], tall[:0, 0])[:2]",
        "np.polyfit(tall[:, 0], tall[:, 1], 3), np.polyfit(tall[:, 0], tall, 2, w=tall[:, 1] ** 2)",
        "np.polyfit(tall[:, 0], tall[:, 1], 2, cov=True), np.polyfit(vec, cx, 1, full=True)[:2]",
        "np.polyfit(tall[:, 0], tall[:, 1:], 1, cov='unscaled')",
        "np.sort(np.roots(np.pad(whole[0], (1, 2)))), np.sort(np.roots(cx[0])), np.roots(vec * 0)",
    ],
)
def test_numpy_agrees(source):
    agree(f"la = np.linalg; {source}", ARRAYS, rtol=1e-11, size=10)


@pytest.mark.parametrize(
    "source",
    [
        "[la.solve_triangular(cx, sq[0], t, lower) for t in (0, 'T', 2) for lower in (0, 1)]",
        "la.solve_triangular(sq, vec, unit_diagonal=True, check_finite=False)",
        "[la.cho_solve(la.cho_factor(pd, lower), vec) for lower in (False, True)]",
        "la.lu(tall), la.lu(tall.T, permute_l=True), la.lu(cx, p_indices=True), la.lu(sq)",
        "la.lu_factor(sq), [la.lu_solve(la.lu_factor(cx), tall.T, trans) for trans in (0, 1, 2)]",
        "la.lu_solve(la.lu_factor(big), big[0]), la.solve_banded((2, 1), tall.T, tall)",
        "la.expm(sq), la.expm(cx), la.expm(whole * 0), la.expm(6j * pd), la.expm(sq[:, :0, :0])",
        "la.block_diag(whole, vec, cx[0, 0]), la.block_diag(whole, whole[:0])",
        "la.block_diag(sq, low)",
    ],
)
def test_scipy_agrees(source):
    arrays = {name: narrowed(array) for name, array in ARRAYS.items()}
    on_device = {name: cr.asarray(array) for name, array in arrays.items()}
    got = eval(source, on_device | {"la": cr.scipy.linalg})
    compare(got, eval(source, arrays | {"la": scipy.linalg}), rtol=1e-11, size=10)


@needs_doubles
def test_a_hermitian_matrix_is_read_from_its_lower_triangle():
    arrays = ARRAYS | {"part": np.array([[2, np.nan], [1, 2]]), "ones": np.tri(3)}
    for source in (
        "la.pinv(part, hermitian=True), la.pinv(cx, hermitian=True)",
        "la.svd(sq, hermitian=True).S, la.svd(cx, compute_uv=False, hermitian=True)",
        "la.matrix_rank(ones, hermitian=True)",
    ):
        agree(f"la = np.linalg; {source}", arrays, rtol=1e-11, size=10)


@pytest.mark.parametrize(
    "source",
    [
        "solve_triangular(bad, good, {})",
        "solve_triangular(good, bad, {})",
        "cho_solve((good, False), bad, {})",
        "cho_factor(bad.T, {})[0]",
        "lu(bad, {})[2]",
        "lu_factor(bad, {})[0]",
        "lu_solve((good, [0, 1]), bad, {})",
        "solve_banded((0, 1), good + 1, bad, {})",
    ],
)
def test_check_finite_refuses_what_is_not(source):
    names = vars(cr.scipy.linalg) | {"good": cr.eye(2), "bad": np.array([[1, np.nan], [0, 1]])}
    with pytest.raises(ValueError, match="must not contain infinities or NaNs"):
        eval(source.format(""), names)
    assert eval(source.format("check_finite=False"), names).shape == (2, 2)


def test_small_cases_that_are_often_wrong():
    a = np.array([[3, 2 - 2j], [2 + 2j, 1]])
    values, vectors = (part.get() for part in cr.linalg.eigh(a))
    np.testing.assert_allclose(values, [-1, 5])
    np.testing.assert_allclose(a @ vectors, vectors * values)
    x, residuals, rank, _ = cr.linalg.lstsq([[1, 2], [2, 4], [3, 6]], [5, 10, 15])
    np.testing.assert_allclose(x.get(), [1, 2])
    assert (rank, residuals.shape) == (1, (0,))
    assert cr.linalg.eigvals([[1, 0], [0, 2]]).tolist() == [1 + 0j, 2 + 0j]
    with pytest.warns(np.exceptions.RankWarning):
        cr.polyfit([1, 1, 1], [1, 2, 3], 1)


def test_results_that_share_a_buffer_are_written_apart():
    values, vectors = cr.linalg.eigh(cr.asarray(np.diag([2, 1]).astype("float32")))
    earlier = values + 0
    values[...] = 7
    vectors *= vectors
    assert (values.tolist(), earlier.tolist()) == ([7, 7], [1, 2])
    assert vectors.tolist() == [[0, 1], [1, 0]]
    assert not cr.may_share_memory(values, vectors)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("la.inv(tall)", np.linalg.LinAlgError, r"inv: needs square matrices, not shape \(9, 4\)"),
        ("la.qr(vec)", np.linalg.LinAlgError, "qr: needs a matrix or a stack of them"),
        ("la.det(sq.astype('float16'))", TypeError, "det: not defined for float16"),
        ("la.solve(sq, tall)", ValueError, "solve: .* needs a right side of 4 rows"),
        ("la.solve(sq, xp.stack([cx] * 3))", ValueError, "solve: shapes .* do not broadcast"),
        ("la.lstsq(sq, vec)", np.linalg.LinAlgError, "lstsq: needs a matrix"),
        ("la.qr(sq, 'full')", ValueError, "qr: mode must be one of"),
        ("la.norm(cx, 3)", ValueError, "norm: the order of a matrix norm is"),
        ("la.norm(vec, 'fro')", ValueError, "norm: this order needs 2 axes, not 1"),
        ("la.cond(tall[:0])", np.linalg.LinAlgError, "cond: not defined for the empty"),
        ("la.matrix_rank(cx, 1, rtol=1)", ValueError, "matrix_rank: .* but not both"),
        ("more.lu_solve((cx, [0, 1, 2, 4]), vec)", IndexError, "lu_solve: index 4 is out of range"),
        ("more.solve_banded((1, 1), cx, vec)", ValueError, "solve_banded: shape .* one row for"),
        ("xp.polyfit(vec, tall, 1)", TypeError, "polyfit: y must be a vector"),
        ("la.eigh(xp.broadcast_to(vec[0], (20001, 20001)))", ValueError, "the limit of 20000"),
    ],
)
def test_bad_arguments_are_named(source, error, message):
    names = {name: cr.asarray(narrowed(array)) for name, array in ARRAYS.items()}
    with pytest.raises(error, match=message):
        eval(source, names | {"xp": cr, "la": cr.linalg, "more": cr.scipy.linalg})


def test_a_missing_lapack_is_named():
    done = subprocess.run(
        [sys.executable, "-c", "import claret as cr; cr.linalg.svd(cr.eye(40))"],
        env=os.environ | {"CLARET_OPENBLAS": "no-such.so"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "svd: needs LAPACK; install libopenblas0" in done.stderr


def test_extreme_scales_and_tolerances():
    ones, huge = np.ones((100, 1), "f"), np.full((100, 1), 1e38, "f")
    np.testing.assert_allclose(cr.linalg.lstsq(ones, huge)[0].get(), 1e38, 1e-5)
    np.testing.assert_allclose(cr.linalg.lstsq(huge, ones * 1e3)[0].get(), 1e-35, 1e-5)
    assert [cr.linalg.lstsq(np.eye(2, dtype="f"), ones[:2], rcond)[2] for rcond in (0, 1)] == [2, 2]
    rates = np.float32([-1e8, -1, -30])
    np.testing.assert_allclose(
        cr.scipy.linalg.expm(np.diag(rates)).get(), np.diag(np.exp(rates)), 1e-4
    )


def test_matrices_that_serve_many_right_sides_are_not_repeated():
    queue = cr.Queue()
    a, b = (
        narrowed(np.stack([ARRAYS["big"], ARRAYS["big"].T])),
        narrowed(RANDOM.random((50, 1, 40, 2))),
    )
    x = cr.linalg.solve(cr.asarray(a, device=queue), b)
    compare(x, np.linalg.solve(a, b), rtol=1e-11, size=10)
    assert queue.stats().peak_bytes <= 5 * (a.nbytes + b.nbytes + x.nbytes)
