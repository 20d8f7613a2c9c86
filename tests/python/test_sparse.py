"""claret.scipy.sparse and its solvers, against SciPy's."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
from claret.scipy import sparse
from claret.scipy.sparse import linalg
from judge import needs_doubles

pytestmark = needs_doubles

EXPRESSIONS = [
    "a", "a.T", "a.tocsr()", "a.tocsc()", "a.tocoo()", "a + b", "a - 2 * b",
    "a / 4", "-a", "abs(a)", "a.conj()",
    "a @ b.T", "a @ v", "a.T @ m", "m.T @ a", "a.multiply(v)", "a + (m[:, :1] * v)",
    "a.sum()", "a.sum(0)", "a.sum(-1)", "a.mean(1)", "a.diagonal()", "a.diagonal(-2)",
    "a.tocsr()[[3, 0, 3, -1]]", "a.tocsr()[1::2, :3]", "a.tocsr()[2]",
    "a.tocsc()[:, v.real > 0]", "a.tocsr()[..., 1]", "m[:, :1] * v - a", "0 - a", "a.tocsr()[1, 2]",
    "sp.kron(a, b)", "sp.linalg.norm(a.tocsr())", "sp.linalg.norm(a.tocsr() * 1.0, 1)",
    "sp.linalg.norm(a.tocsr(), axis=1)", "a.multiply(b)", "a.power(2)", "(a @ a.T) ** 3",
    "a != b", "a == b", "a.tocsr() != 0", "a.tocsr() == v", "r < 2", "r >= r.T.T * 2", "r > 1",
    "r.maximum(-r)", "r.minimum(1)", "r.max()", "abs(r).min()", "r.max(0)", "r.min(1)",
    "(-abs(r)).max(1, explicit=True)", "a.reshape(a.shape[::-1])", "a.reshape(-1, 1, order='F')",
    "sp.hstack([a, b])", "sp.vstack([a, b, a], 'csc')", "sp.bmat([[a, None], [b, m[:, :1]]])",
    "sp.block_diag([a, b.T])", "sp.tril(a, 1)", "sp.triu(a, -2, 'csr')", "a.count_nonzero()",
]  # fmt: skip


def dense(result):
    return np.asarray(result.toarray() if hasattr(result, "toarray") else result)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize(
    ("kind", "dtype"),
    [("csr_array", "float64"), ("csc_matrix", "int32"), ("coo_array", "complex64")],
)
def test_generated_matrices_agree_with_scipy(kind, dtype, request):
    random = np.random.default_rng([request.config.option.seed, *kind.encode()])

    def numbers(*shape):
        real, imaginary = random.integers(-4, 5, (2, *shape))
        return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)

    for _ in range(request.config.option.programs // 16):
        shape, count = tuple(random.integers(4, 30, 2).tolist()), random.integers(20, 200)
        parts = [
            (numbers(count), tuple(random.integers(0, extent, count) for extent in shape))
            for _ in "ab"
        ]
        operands = {"v": numbers(shape[1]), "m": numbers(shape[0], 3)}
        ours, theirs = (
            {
                "sp": sp,
                "a": getattr(sp, kind)(parts[0], shape),
                "b": getattr(sp, kind)(parts[1], shape),
                "r": getattr(sp, kind)((parts[0][0].real, parts[0][1]), shape),
            }
            for sp in (sparse, scipy.sparse)
        )
        ours |= {name: cr.asarray(array) for name, array in operands.items()}
        for expression in EXPRESSIONS:
            got, wanted = dense(eval(expression, ours)), dense(eval(expression, theirs | operands))
            assert_allclose(got, wanted, rtol=1e-6, strict=True, err_msg=expression)


@pytest.mark.parametrize(
    "expression",
    [
        "sp.diags([-1.0, 2, -1], [-1, 0, 1], (4, 5))",
        "sp.diags([[1.0, 2, 3], [4, 5]], [0, -1], format='csc')",
        "sp.diags_array([1.0, 2], offsets=2)",
        "sp.eye(3, 4, 1, 'int8')",
        "sp.kronsum(sp.eye_array(2), [[1, 2], [3, 4]])",
        "sp.csr_array(([1, 2, 3, 4], [2, 0, 2, 1], [0, 3, 4]))",
        "sp.csc_matrix([[0, 1.5], [2, 0]]) * [[1, 2], [3, 4]]",
        "sp.coo_array([[True, False], [True, True]]) @ sp.csr_array([[True], [True]])",
        "sp.csr_array((3, 0)) @ np.ones((0, 2))",
        "sp.csr_array((3, 3)) @ sp.eye(3) + sp.csc_array((3, 3))",
        "sp.coo_array(([1.5], ([0], [1])), shape=np.array([2, 3])).transpose()",
        "np.arange(3) @ sp.eye(3)",
        "sp.eye(2) - sp.eye(2, dtype='uint8') - sp.eye(2, dtype=bool) - np.ones(2, 'uint8')",
        "sp.csr_array((np.ones(3, bool), ([0, 0, 0], [1, 1, 1])), dtype=int)",
    ],
)
def test_construction_and_edges_agree_with_scipy(expression):
    got, wanted = (dense(eval(expression, {"sp": sp, "np": np})) for sp in (sparse, scipy.sparse))
    assert_array_equal(got, wanted, strict=True)


def test_round_trips_through_scipy_and_pickle():
    for kind in ("csr_matrix", "csc_array", "coo_array"):
        host = getattr(scipy.sparse, kind)(scipy.sparse.random_array((9, 7), density=0.3, rng=0))
        back = pickle.loads(pickle.dumps(getattr(sparse, kind)(host))).get()
        assert type(back) is type(host)
        assert_array_equal(back.data, host.data)
        assert_array_equal(back.toarray(), host.toarray())


def test_values_may_be_written_but_the_structure_may_not():
    columns = cr.asarray([1, 0], "int32")
    a = sparse.coo_array(([1.0, 2.0], ([0, 1], columns)))
    columns[:] = 99
    alias = a
    alias *= 5
    a.data *= 2
    assert (a @ cr.asarray([1.0, 3.0])).tolist() == [30, 20]
    with pytest.raises(ValueError, match="read-only"):
        a.col[0] = 99


@pytest.mark.parametrize("change", ["eliminate_zeros", "sum_duplicates"])
@pytest.mark.parametrize("kind", ["csr_array", "csc_array", "coo_array"])
def test_earlier_values_and_transposes_follow_a_new_structure(kind, change):
    def states(sp):
        a = sp.csr_array(([1.0, 0, 2, 3, 4], [2, 0, 2, 1, 0], [0, 3, 5]), (2, 3))
        a = getattr(sp, kind)(a.T if kind == "csc_array" else a)
        values, transposed = a.data, a.T
        getattr(a, change)()
        values *= 2
        yield dense(a), dense(transposed)
        a *= 5
        yield dense(a), dense(transposed)

    for got, wanted in zip(states(sparse), states(scipy.sparse), strict=True):
        assert_array_equal(got[0], wanted[0])
        assert_array_equal(got[1], wanted[1])


def test_a_new_structure_spoils_no_other_matrix_of_the_same_values():
    a = sparse.csr_array(([1.0, 0, 2], [1, 0, 1], [0, 3]))
    twin = sparse.csr_array((a.data, a.indices, a.indptr))
    other = sparse.csr_array((a.data, [0, 1, 2], [0, 3]))
    a.sum_duplicates()
    a *= 2
    assert dense(twin).tolist() == [[0, 6]]
    assert dense(other).tolist() == [[1, 0, 2]]


def test_a_product_with_uneven_rows_is_right_and_repeats(scheduled):
    random, order = np.random.default_rng(0), 20_000
    rows = (order * random.random(300_000) ** 8).astype(int)
    host = scipy.sparse.csr_array(
        (random.random(rows.size), (rows, random.integers(0, order, rows.size))), (order, order)
    )
    a, x = sparse.csr_array(host, device=scheduled), random.random(order)
    first = (a @ x).get()
    assert_allclose(first, host @ x, rtol=1e-12)
    assert_array_equal(a @ x, first)
    assert_array_equal(cr.compile(lambda v: a @ v)(cr.asarray(x, device=scheduled)), first)


@pytest.mark.parametrize(
    ("expression", "error", "message"),
    [
        (
            "csr_array(([1, 2], [0, 3], [0, 1, 2]), (2, 3))",
            ValueError,
            "do not fit an axis of extent 3",
        ),
        ("csr_array(([1, 2], [0, -1], [0, 1, 2]), (2, 3))", ValueError, "from -1 to 0"),
        ("csr_array(([1, 2], [0, 1], [0, 3, 2]), (2, 3))", ValueError, "rise from 0 to 2"),
        ("csc_array(([1, 2], [0, 1], [0, 2]), (2, 3))", ValueError, "must be 4 numbers"),
        ("coo_array(([1, 2], ([0], [1, 1])))", ValueError, "do not match"),
        ("coo_array(([1], ([0.5], [1])), (2, 2))", TypeError, "integers"),
        ("eye(3) @ [1, 2]", ValueError, "do not align"),
        ("eye(3)[[3]]", IndexError, "3"),
        ("eye(3)[[0], [1]]", IndexError, "only one of the indices"),
        ("eye(3) != eye(2)", ValueError, "differ"),
        ("eye_array(3) ** 0", ValueError, "would fill"),
        ("eye(3) ** -1", ValueError, "from 0 up"),
        ("eye(3).reshape(2, 4)", ValueError, "cannot become"),
        ("eye(3).setdiag(1, 3)", ValueError, "outside"),
        ("hstack([eye(2), eye(3)])", ValueError, "has shape"),
        ("random(2, 2, 1.5)", ValueError, "density"),
        ("eye(3) + 1", TypeError, "would fill"),
        ("eye(3).asformat('lil')", ValueError, "format must be one of"),
        ("linalg.eigsh(eye(9), sigma=1)", ValueError, "sigma is not supported"),
        ("linalg.norm(eye(3), 1, (0, 0))", ValueError, "repeated axis"),
        ("linalg.norm(eye(3), axis=(2, 3))", IndexError, "axis 2 is out of bounds"),
        ("linalg.cg(eye(3), [1, 2])", ValueError, "b must have 3 items"),
    ],
)
def test_bad_arguments_are_named(expression, error, message):
    with pytest.raises(error, match=message):
        dense(eval(expression, dict(vars(sparse))))


LINE = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(20, 20))
POISSON = scipy.sparse.kronsum(LINE, LINE).tocsr()
DRIFT = (POISSON + scipy.sparse.eye_array(400, k=1) * 0.4).tocsr()
B = np.random.default_rng(0).standard_normal(400)


@pytest.mark.parametrize(
    ("name", "host"), [("cg", POISSON), ("bicgstab", DRIFT), ("gmres", DRIFT * (1 + 0.5j))]
)
def test_solvers_converge_and_report_when_they_do_not(name, host):
    solve, a = getattr(linalg, name), sparse.csr_array(host)
    jacobi = linalg.LinearOperator(a.shape, lambda r: r / 4, dtype=a.dtype)
    for options in ({}, {"M": jacobi, "x0": B}):
        x, info = solve(a, B, rtol=1e-9, **options)
        assert info == 0
        assert np.linalg.norm(host @ x.get() - B) <= 2e-9 * np.linalg.norm(B)
    assert solve(a, B, rtol=1e-14, maxiter=2)[1] == 2
    assert solve(a, B * np.nan)[1] < 0
    assert solve(a, B + np.inf)[1] < 0
    x, info = solve(a, B * 0)
    assert (info, bool(x.any())) == (0, False)


@pytest.mark.parametrize("name", ["cg", "bicgstab", "gmres", "lsqr"])
def test_a_solution_scales_with_a_right_side_whose_squares_do_not_fit(name):
    solve, a = getattr(linalg, name), sparse.csr_array(POISSON + 4 * scipy.sparse.eye_array(400))
    x, info, *_ = solve(a, B)
    for scale in (2.0**-600, 2.0**600):
        scaled, own_info, *_ = solve(a, B * scale)
        assert own_info == info
        assert_array_equal(scaled.get(), x.get() * scale)


def test_a_solver_that_has_not_converged_does_not_say_that_it_has():
    assert linalg.cg(POISSON, B, maxiter=0)[1] > 0
    assert linalg.lsqr(POISSON, B * np.nan, iter_lim=3)[1] == 7


def test_cg_takes_scipys_steps_and_seldom_waits():
    a, ours, theirs = sparse.csr_array(POISSON), [], []
    linalg.cg(a, B, callback=ours.append)
    scipy.sparse.linalg.cg(POISSON, B, callback=lambda x: theirs.append(x.copy()))
    assert_allclose([x.get() for x in ours], theirs, atol=1e-9)
    with cr.Profile() as profile:
        x, _ = linalg.cg(a, B)
    assert (
        0
        < sum(entry.calls for entry in profile.entries() if entry.name == "download")
        < len(ours) / 4
    )
    assert_allclose(x, theirs[-1], atol=1e-9)


@pytest.mark.parametrize("damp", [0, 0.5])
def test_lsqr_agrees_with_scipy(damp):
    host = (DRIFT + 3 * scipy.sparse.eye_array(400)).tocsr()[:, :150]
    got = linalg.lsqr(sparse.csr_array(host), B, damp, calc_var=True)
    for own, theirs in zip(
        got, scipy.sparse.linalg.lsqr(host, B, damp, calc_var=True), strict=True
    ):
        assert_allclose(own, theirs, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("which", ["LM", "SA", "BE"])
def test_eigsh_agrees_with_scipy(which):
    host = (POISSON + scipy.sparse.diags_array(B)).tocsr()
    values, vectors = (part.get() for part in linalg.eigsh(sparse.csr_array(host), 4, which=which))
    assert_allclose(values, scipy.sparse.linalg.eigsh(host, 4, which=which)[0], rtol=1e-10)
    assert_allclose(host @ vectors, vectors * values, atol=1e-10)
    assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-12)


@pytest.mark.parametrize(
    ("which", "k", "places"),
    [
        ("LM", 3, [-3, -2, -1]),
        ("LA", 4, [-4, -3, -2, -1]),
        ("SA", 2, [0, 1]),
        ("SM", 3, [0, 1, 2]),
        ("BE", 5, [0, 1, -3, -2, -1]),
    ],
)
def test_eigsh_finds_a_repeated_eigenvalue_as_often_as_it_occurs(which, k, places):
    line = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(60, 60))
    host = scipy.sparse.kron(scipy.sparse.eye_array(3), line).tocsr()
    values, vectors = (part.get() for part in linalg.eigsh(sparse.csr_array(host), k, which=which))
    assert_allclose(values, np.linalg.eigvalsh(host.toarray())[places], atol=1e-12)
    assert_allclose(host @ vectors, vectors * values, atol=1e-12)
    assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-12)


def test_eigsh_looks_beyond_its_start_and_leaves_a_distant_cluster_unresolved():
    diagonal, products = cr.asarray(np.r_[np.linspace(0, 1, 398), 5, 9]), []
    a = linalg.LinearOperator((400, 400), lambda x: products.append(1) or diagonal * x, dtype=float)
    assert_allclose(linalg.eigsh(a, 1, v0=np.arange(400) < 399)[0], [9])
    assert len(products) <= 80


@pytest.mark.parametrize("convert", [sparse.csr_array, lambda host: cr.asarray(host.toarray())])
def test_a_solver_runs_no_python_for_the_products_of_matrices(convert, monkeypatch):
    a = linalg.aslinearoperator(convert(DRIFT))
    normal = a.H @ a + 2 * linalg.aslinearoperator(sparse.eye_array(400))
    monkeypatch.delattr(linalg.LinearOperator, "_apply")
    x, info = linalg.cg(normal, B, rtol=1e-9, M=sparse.eye_array(400))
    assert info == 0
    assert_allclose(DRIFT.T @ (DRIFT @ x.get()) + 2 * x.get(), B, atol=1e-7)


def test_a_compiled_function_follows_the_matrix_of_an_operator():
    a = sparse.csr_array([[1.0, 2], [0, 3]])
    adjoint = linalg.aslinearoperator(a).H
    step = cr.compile(lambda x: adjoint @ x + a.T @ x, strict=True)
    assert step(cr.ones(2)).tolist() == [2, 10]
    a.data = cr.asarray([1.0, 0, 1])
    assert step(cr.ones(2)).tolist() == [2, 2]
    a.eliminate_zeros()
    a *= 3
    assert step(cr.ones(2)).tolist() == [6, 6]


def test_a_shape_may_be_an_array(tmp_path):
    scipy.sparse.save_npz(tmp_path / "a.npz", DRIFT)
    for load in (np.load, cr.load):
        z = load(tmp_path / "a.npz")
        a = sparse.csr_array((z["data"], z["indices"], z["indptr"]), shape=z["shape"])
        assert_array_equal(dense(a), DRIFT.toarray())
        assert sparse.coo_array(tuple(z["shape"])).shape == (400, 400)
        assert linalg.LinearOperator(z["shape"], abs, dtype=float).shape == (400, 400)


def test_operators_combine_and_can_be_subclassed():
    class Reversal(linalg.LinearOperator):
        def __init__(self):
            super().__init__(dtype=float, shape=(400, 400))

        def _matvec(self, x):
            return x[::-1]

        _rmatvec = _matvec

    combined = 2 * Reversal() @ linalg.aslinearoperator(DRIFT) - Reversal()
    wanted = 2 * DRIFT.toarray()[::-1] - np.eye(400)[::-1]
    assert_allclose(combined @ B, wanted @ B, atol=1e-12)
    assert_allclose(combined.T @ B.reshape(400, 1), wanted.T @ B.reshape(400, 1), atol=1e-12)


@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array"])
@pytest.mark.parametrize(("values", "k"), [(7, 0), ([1, 0], 1), (np.arange(9.0), -2), ([], 0)])
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_setdiag(kind, values, k):
    items = np.arange(20.0).reshape(5, 4) % 3
    ours, theirs = (getattr(module, kind)(items) for module in (sparse, scipy.sparse))
    for matrix in (ours, theirs):
        matrix.setdiag(values, k)
    assert_array_equal(dense(ours), dense(theirs), strict=True)


def test_changes_in_place_reach_those_who_share_the_values():
    a = sparse.csr_array(([1.0, 2, 3], [1, 0, 1], [0, 2, 3]))
    values, transposed = a.data, a.T
    assert not a.has_sorted_indices
    a.sort_indices()
    assert a.has_canonical_format
    assert (a.indices.tolist(), values.tolist()) == ([0, 1, 1], [2, 1, 3])
    a.setdiag([8, 9])
    assert transposed.toarray().tolist() == [[8, 0], [1, 9]]


def test_extremes_of_empty_matrices_and_of_nans():
    assert sparse.csr_array((2, 3)).max(0).tolist() == [0, 0, 0]
    assert_array_equal(sparse.csr_array([[np.nan, 0], [-1, -2]]).max(1), [np.nan, -1])
    with pytest.raises(ValueError, match="no items"):
        sparse.csr_array((2, 0)).min()


def test_random_matrices():
    a = sparse.random(300, 200, 0.1, "csr", np.float32, rng=0)
    assert (a.nnz, a.dtype, a.format) == (6000, np.float32, "csr")
    assert abs(a.data.mean() - 0.5) < 0.02
    assert abs(a.tocoo().row.mean() - 149.5) < 5
    assert (a != sparse.rand(300, 200, 0.1, dtype="f4", random_state=0)).nnz == 0
    assert sparse.random(30, 20, 0.1, rng=np.random.default_rng(0)).nnz == 60
    assert (
        sparse.random_array(
            (10**6, 10**6), density=1e-9, data_sampler=lambda size: np.ones(size)
        ).sum()
        == 1000
    )


@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array", "coo_matrix"])
def test_files_go_to_and_from_scipy(kind, tmp_path):
    items, path = np.arange(12, dtype="f4").reshape(3, 4) % 5, tmp_path / "a.npz"
    for writer, reader in ((sparse, scipy.sparse), (scipy.sparse, sparse)):
        writer.save_npz(path, getattr(writer, kind)(items))
        loaded = reader.load_npz(path)
        assert type(loaded) is getattr(reader, kind)
        assert_array_equal(dense(loaded), items, strict=True)
    np.savez(path, items)
    with pytest.raises(ValueError, match="no sparse matrix"):
        sparse.load_npz(path)
