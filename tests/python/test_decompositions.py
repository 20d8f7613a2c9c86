"""Decompositions and linear systems, judged as LAPACK's own tests judge them.

A residual or a loss of orthogonality, over the matrix's size, its norm and epsilon, stays under 30.
Each stack holds every kind of hard matrix, so that few kernels are built.
"""

import numpy as np
import pytest
import scipy.linalg

import claret as cr
from claret import linalg
from claret.scipy import linalg as more
from judge import DOUBLES

ON_CPU = cr.default_device().type == "cpu"
EVERY_DTYPE = ["float64", "complex64", "float32", "complex128"]
#: On a CPU the kernels are slow to build, so they get one real dtype and one complex one.
ROUTES = [("default", dtype) for dtype in EVERY_DTYPE]
ROUTES += [("kernels", dtype) for dtype in EVERY_DTYPE[:2] if ON_CPU]
KERNELS = "schedule=gpu,host_blas=0"
#: In local memory, in panels, and with several panels and an uneven last one.
ORDERS = [1, 3, 31, 70] if ON_CPU else [1, 2, 3, 7, 16, 31, 32, 33, 70, 300]
SHAPES = [(order, order) for order in ORDERS] + [(29, 4), (3, 20), (50, 37), (40, 90), (150, 1)]
if not ON_CPU:
    SHAPES += [(32, 17), (700, 130), (130, 200)]


class Bench:
    """Makes matrices of one dtype, and judges results."""

    def __init__(self, queue, dtype):
        self.queue, self.dtype, self.limits = queue, np.dtype(dtype), np.finfo(dtype)
        self.generator = np.random.default_rng(0)

    def fresh_queue(self):
        """A queue with the same traits, whose peak memory is its own."""
        return cr.Queue(traits="" if self.queue == cr.default_queue() else KERNELS)

    def put(self, host):
        return cr.asarray(host, device=self.queue)

    def random(self, *shape):
        real, imaginary = self.generator.standard_normal((2, *shape))
        return (real + 1j * imaginary if self.dtype.kind == "c" else real).astype(self.dtype)

    def orthonormal(self, rows, columns):
        return np.linalg.qr(wide(self.random(rows, columns))).Q

    def spectra(self, count, least):
        """Graded values down to `least`, one such value among ones, and tight clusters."""
        steps = np.arange(count)
        clusters = 1 + steps % 2 + steps * self.limits.eps
        return [np.geomspace(1, least, count), np.where(steps, 1, least), clusters]

    def with_extremes(self, matrices):
        """Adds copies of the last matrix near overflow and near underflow."""
        tiny = float(self.limits.tiny / self.limits.eps)
        return np.stack([*matrices, matrices[-1] / tiny, matrices[-1] * tiny]).astype(self.dtype)

    def general(self, rows, columns, regular=False):
        count = min(rows, columns)
        left, right = self.orthonormal(rows, count), self.orthonormal(columns, count)
        spectra = self.spectra(count, self.limits.eps * (10 if regular else 1))
        matrices = [left * values @ right.T for values in spectra]
        if not regular:
            deficient = left[:, ::2] @ right[:, ::2].T
            matrices += [deficient, deficient * 0, deficient * 0 + 1, 3 * np.eye(rows, columns)]
        return self.with_extremes([*matrices, self.random(rows, columns)])

    def hermitian(self, order, definite=False):
        basis = self.orthonormal(order, order)
        spectra = self.spectra(order, self.limits.eps * (10 * order if definite else 1))
        if not definite:
            signs = (-1) ** np.arange(order)
            spectra = [signs * 0, signs + 1, spectra[0] * signs, *spectra, spectra[0] - 0.3]
        stack = self.with_extremes([basis * values @ adjoint(basis) for values in spectra])
        return (stack + adjoint(stack)) / 2

    def get(self, *arrays):
        for array in arrays:
            assert array.flags.c_contiguous
            assert np.finfo(array.dtype).bits == self.limits.bits
        return [wide(array.get()) for array in arrays]

    def assert_small(self, error, scale):
        bound = 30 * max(error.shape[-2:]) * float(self.limits.eps) * scale
        assert (norm(error) <= bound).all(), norm(error) / bound * 30

    def assert_product(self, product, a):
        self.assert_small(product - wide(a), norm(a))

    def assert_orthonormal(self, q):
        self.assert_small(adjoint(q) @ q - np.eye(q.shape[-1]), len(q[0]) / q.shape[-1])

    def assert_solves(self, a, x, b):
        (x,) = self.get(x)
        self.assert_small(wide(a) @ x - b, norm(a) * norm(x))


def wide(a):
    return a.astype(np.result_type(a, np.float64))


def adjoint(a):
    return a.conj().mT


def norm(a):
    return abs(wide(a)).sum(-2).max(-1)


def with_garbage_above(a):
    return np.where(np.tri(a.shape[-1], dtype=bool), a, np.nan).astype(a.dtype)


@pytest.fixture(scope="module")
def queues():
    return {"default": cr.default_queue(), "kernels": cr.Queue(traits=KERNELS)}


@pytest.fixture(params=ROUTES, ids="-".join)
def bench(request, queues):
    route, dtype = request.param
    if not DOUBLES and np.finfo(dtype).bits == 64:
        pytest.skip("the device has no doubles")
    return Bench(queues[route], dtype)


@pytest.fixture(params=["default", "kernels"] if ON_CPU else ["default"])
def route(request, queues):
    """One dtype for each way of running."""
    return Bench(queues[request.param], "float64" if DOUBLES else "float32")


@pytest.mark.parametrize("order", ORDERS)
def test_cholesky(bench, order):
    a = bench.hermitian(order, definite=True)
    (lower,) = bench.get(linalg.cholesky(bench.put(with_garbage_above(a))))
    assert not np.triu(lower, 1).any()
    assert (np.diagonal(lower, 0, 1, 2) == abs(np.diagonal(lower, 0, 1, 2))).all()
    bench.assert_product(lower @ adjoint(lower), a)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_lu(bench, shape):
    a = bench.general(*shape)
    factors, pivots = more.lu_factor(bench.put(a))
    (factors,), count = bench.get(factors), min(shape)
    lower = np.tril(factors[..., :count], -1) + np.eye(shape[0], count)
    assert abs(lower).max() <= (1.42 if bench.dtype.kind == "c" else 1)
    for matrix, swaps in zip(a, pivots.get(), strict=True):
        for k, other in enumerate(swaps):
            matrix[[k, other]] = matrix[[other, k]]
    bench.assert_product(lower @ np.triu(factors[:, :count]), a)


@pytest.mark.parametrize("order", ORDERS)
def test_solve_and_inverse(bench, order):
    a = bench.general(order, order, regular=True)
    b = a @ bench.random(order, 37)
    bench.assert_solves(a, linalg.solve(bench.put(a), bench.put(b)), b)
    bench.assert_solves(a, linalg.inv(bench.put(a)), np.eye(order))


@pytest.mark.parametrize("order", ORDERS)
def test_triangular_systems(bench, order):
    a = np.linalg.cholesky(bench.hermitian(order, definite=True)) * bench.random(1)
    b = a @ bench.random(order, 5)
    given = bench.put(with_garbage_above(a))
    for matrices, form in ((a, "N"), (a.mT, "T")):
        x = more.solve_triangular(given, bench.put(b), form, lower=True, check_finite=False)
        bench.assert_solves(matrices, x, b)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_qr(bench, shape):
    a = bench.general(*shape)
    for mode, inner in {"reduced": min(shape), "complete": shape[0]}.items():
        q, r = bench.get(*linalg.qr(bench.put(a), mode))
        assert (q.shape[1:], r.shape[1:]) == ((shape[0], inner), (inner, shape[1]))
        assert not np.tril(r, -1).any()
        bench.assert_orthonormal(q)
        bench.assert_product(q @ r, a)
    # The signs are LAPACK's, so the factor of a well conditioned matrix is NumPy's.
    (r,) = bench.get(linalg.qr(bench.put(a[2]), "r"))
    bench.assert_product(r, np.linalg.qr(a[2], "r"))


@pytest.mark.parametrize("order", ORDERS)
def test_eigh(bench, order):
    a = bench.hermitian(order)
    given = bench.put(with_garbage_above(a))
    values, vectors, alone = bench.get(*linalg.eigh(given), linalg.eigvalsh(given))
    assert (np.diff(values) >= 0).all()
    bench.assert_orthonormal(vectors)
    bench.assert_product(vectors * values[:, None] @ adjoint(vectors), a)
    bench.assert_small((values - alone)[:, None], norm(a))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_svd(bench, shape):
    a, count = bench.general(*shape), min(shape)
    (alone,) = bench.get(linalg.svdvals(bench.put(a)))
    for full in (False, True):
        u, values, vh = bench.get(*linalg.svd(bench.put(a), full))
        assert (u.shape[2], vh.shape[1]) == (shape if full else (count, count))
        assert (np.diff(values, append=0) <= 0).all()
        bench.assert_orthonormal(u)
        bench.assert_orthonormal(adjoint(vh))
        bench.assert_product(u[..., :count] * values[:, None] @ vh[:, :count], a)
        bench.assert_small((values - alone)[:, None], norm(a))


@pytest.mark.parametrize("shape", [*SHAPES, (1, 40), (69, 70), (90, 40)], ids=str)
@pytest.mark.parametrize("sides", [1, 3, 45])
def test_lstsq(bench, shape, sides):
    cutoff = float(bench.limits.eps) ** 0.45  # none of the graded values lies at it
    for a in bench.general(*shape):
        b = wide(a) @ bench.random(shape[1], sides) + norm(a) * bench.random(shape[0], sides) / 9
        b = b.astype(a.dtype)
        x, _, rank, values = linalg.lstsq(bench.put(a), bench.put(b), cutoff)
        x, values = bench.get(x, values)
        wanted, _, true_rank, true_values = np.linalg.lstsq(wide(a), wide(b), cutoff)
        assert rank == true_rank
        bench.assert_small((values - true_values)[:, None], norm(a))
        # The error of a @ x grows with the condition number, and that of x with its square.
        condition = true_values[0] / true_values[rank - 1] if rank else 1
        bench.assert_small(wide(a) @ (x - wanted), condition * max(shape) / shape[0] * norm(b))
        bench.assert_small(x - wanted, condition**2 * max(shape) / shape[1] * norm(wanted))


def test_a_long_float32_matrix_keeps_its_rank(route):
    t = np.linspace(0, 1, 2**21, dtype="f")
    line, twice = np.stack([t * 0 + 1, t], 1), np.stack([t * 0 + 1, t > 0.3, t <= 0.3], 1)
    x, _, rank, _ = linalg.lstsq(route.put(line), route.put(3 + 2 * t))
    np.testing.assert_allclose(x.get(), [3, 2], 1e-4)
    assert (rank, linalg.lstsq(route.put(twice), route.put(t))[2]) == (2, 2)


@pytest.mark.parametrize("order", [1, 5, 40])
def test_eig(bench, order):
    a = bench.general(order, order)
    values, vectors = bench.get(*linalg.eig(bench.put(a)))
    bench.assert_small(wide(a) @ vectors - vectors * values[:, None], norm(a))
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, 30 * bench.limits.eps)
    (alone,) = bench.get(linalg.eigvals(bench.put(a)))
    bench.assert_small(alone.sum(1)[:, None, None] - values.sum(1)[:, None, None], order * norm(a))


@pytest.mark.parametrize(("lower", "upper"), [(1, 1), (0, 2), (3, 0), (0, 0), (9, 70)])
def test_banded_systems(bench, lower, upper):
    diagonals, b = bench.random(2, lower + upper + 1, 45), bench.random(45, 3)
    diagonals[:, upper] += 3 * (lower * upper == 0)  # a random triangle is all but singular
    i, j = np.indices((45, 45))
    a = np.where(
        (i - j <= lower) & (j - i <= upper),
        diagonals[:, (upper + i - j) % (lower + upper + 1), j],
        0,
    )
    bench.assert_solves(a, more.solve_banded((lower, upper), bench.put(diagonals), bench.put(b)), b)


def test_a_tall_matrix_needs_no_square_factor(route):
    a, x = route.random(20_000, 40), route.random(40)
    queue = route.fresh_queue()
    got, _, rank, _ = linalg.lstsq(cr.asarray(a, device=queue), a @ x)
    assert rank == 40
    assert queue.stats().peak_bytes <= 5 * a.nbytes
    route.assert_product(got.get()[:, None], x[:, None])
    q, r = route.get(*linalg.qr(route.put(a[None])))
    assert norm(adjoint(q) @ q - np.eye(40)) <= 30 * 40 * route.limits.eps
    route.assert_product(q @ r, a)


@pytest.mark.parametrize("order", [3, 40])
def test_any_view_gives_what_its_copy_does(route, order):
    whole = route.put(route.random(4, 2 * order + 1, order + 2))
    view = whole[::-2, 1::2, -2:0:-1].mT
    for function in (linalg.inv, linalg.svdvals, linalg.eigvalsh, lambda a: linalg.qr(a).Q):
        np.testing.assert_array_equal(function(view).get(), function(view.copy()).get())


@pytest.mark.parametrize("order", [4, 40])
def test_unfit_matrices_are_refused(route, order):
    for count in (1, 2, 5):
        host = route.random(count, order, order) + order * np.eye(order, dtype=route.dtype)
        host[-1, :, 2] = 0
        a = route.put(host)
        for function in (
            linalg.inv,
            lambda a: linalg.solve(a, a),
            lambda a: more.solve_triangular(a, a),
        ):
            with pytest.raises(np.linalg.LinAlgError, match=": Singular matrix"):
                function(a)
        with pytest.raises(
            np.linalg.LinAlgError, match="cholesky: Matrix is not positive definite"
        ):
            linalg.cholesky(a)
    assert linalg.det(a)[-1] == 0
    assert [part[-1] for part in linalg.slogdet(a)] == [0, -np.inf]
    with pytest.raises(np.linalg.LinAlgError, match="solve_banded: Singular matrix"):
        more.solve_banded((1, 1), a[-1, :3], a[0])


@pytest.mark.parametrize("order", [4, 40])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_matrix_that_is_not_finite_spoils_no_other(route, order, bad):
    host = route.hermitian(order, definite=True)[:3]
    good = route.put(host)
    host[1, 2, 1] = bad
    a = route.put(host)
    for function in (
        linalg.eigvalsh,
        lambda a: linalg.qr(a, "r"),
        lambda a: more.lu_factor(a, check_finite=False)[0],
    ):
        got = function(a).get()
        assert not np.isfinite(got[1]).all()
        np.testing.assert_array_equal(got[::2], function(good).get()[::2])
    for function in (linalg.svd, linalg.eig):
        with pytest.raises(np.linalg.LinAlgError, match="must not contain infinities or NaNs"):
            function(a)


def test_the_pivots_and_the_reflectors_are_lapacks(route):
    for order in (6, 70):
        a = route.random(order, order)
        assert more.lu_factor(route.put(a))[1].tolist() == scipy.linalg.lu_factor(a)[1].tolist()
        for got, wanted in zip(linalg.qr(route.put(a), "raw"), np.linalg.qr(a, "raw"), strict=True):
            np.testing.assert_allclose(got.get(), wanted, atol=1e4 * route.limits.eps)


@pytest.mark.parametrize("size", [1, 2, 8])
def test_tiny_work_groups_give_the_same_factors(size):
    queue = cr.Queue(traits=f"{KERNELS},max_work_group_size={size}")
    host = np.random.default_rng(0).standard_normal((11, 11)).astype("f4")
    a = cr.asarray(host, device=queue)
    np.testing.assert_allclose(cr.linalg.inv(a).get() @ host, np.eye(11), atol=1e-4)
    np.testing.assert_allclose(cr.linalg.qr(a)[1].get(), np.linalg.qr(host)[1], atol=1e-4)


def test_a_batch_of_small_matrices_takes_one_launch(queues):
    bench = Bench(queues["kernels"], "float64" if DOUBLES else "float32")
    a = bench.put(np.tile(bench.hermitian(31, definite=True), (5, 1, 1)))
    for function in (
        linalg.cholesky,
        linalg.inv,
        linalg.qr,
        linalg.eigh,
        linalg.svd,
        lambda a: more.lu_factor(a, check_finite=False),
    ):
        before = bench.queue.stats().launches
        results = function(a)
        cr.eval(*(results if isinstance(results, tuple) else [results]))
        assert bench.queue.stats().launches - before == 1


@pytest.mark.parametrize("order", [3, 40])
def test_in_a_compiled_function(route, order):
    @cr.compile
    def analyse(a, b):
        return linalg.solve(a, b), linalg.eigh(a)

    for _ in range(2):
        a, b = route.hermitian(order, definite=True)[2:3], route.random(1, order, 2)
        x, (values, vectors) = analyse(route.put(a), route.put(b))
        route.assert_solves(a, x, b)
        route.assert_product(vectors.get() * values.get() @ vectors.get().mT, a)
    with pytest.raises(np.linalg.LinAlgError, match="solve: Singular matrix"):
        analyse(route.put(a * 0), route.put(b))


def test_eigh_of_tridiagonal_matrices_that_defeat_simple_methods(route):
    """Wilkinson's has pairs of values that agree to many digits, and glued copies add more."""
    steps = np.arange(105)
    glue = np.where(steps[1:] % 21, 1, route.limits.eps**0.5)
    pairs = [(abs(steps - 52), 1), (abs(steps % 21 - 10), glue), (2, -1), (0, 0.5 ** steps[1:])]
    lower = [np.diag(d + 0 * steps) / 2 + np.diag(e + 0 * steps[1:], -1) for d, e in pairs]
    a = np.stack([half + half.T for half in lower]).astype(route.dtype)
    values, vectors = route.get(*linalg.eigh(route.put(a)))
    route.assert_orthonormal(vectors)
    route.assert_product(vectors * values[:, None] @ vectors.mT, a)


@pytest.mark.parametrize(
    "function", [more.expm, linalg.pinv, lambda a: linalg.matrix_power(a / 16, 1023)]
)
def test_working_memory_is_a_few_matrices(route, function):
    queue = route.fresh_queue()
    a = cr.asarray(np.random.default_rng(0).standard_normal((256, 256), "f"), device=queue)
    result = function(a)
    cr.eval(result)
    assert queue.stats().peak_bytes <= 5 * (a.nbytes + result.nbytes)


@pytest.mark.parametrize("shape", [(256, 256), (250, 256), (260, 256), (512, 256), (64, 1024)])
def test_lstsq_works_in_a_few_matrices(route, shape):
    queue = route.fresh_queue()
    a = cr.asarray(route.random(*shape), device=queue)
    cr.eval(linalg.lstsq(a, a[:, 0])[0])
    assert queue.stats().peak_bytes <= 5 * a.nbytes
