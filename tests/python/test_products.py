"""Matrix products: by the tiled kernel, by fused reductions, and by a CPU's kernel or OpenBLAS."""

import os
import subprocess
import sys

import numpy as np
import pytest

import claret as cr
from differential.twins import host_data
from judge import narrowed

LARGE = ["a[0] @ b", "a[0].T @ a[1]", "a[1, 3:, 1:40] @ b[::-1][1:40, ::2].repeat(2, 1)", "a @ b"]
BATCHED = ["b.T @ a.mT", "a[:, None] @ a.mT"]
THIN = ["(a + 1)[0, :, 0] @ a", "a @ b[:, 0]", "a[..., :0] @ b[:0]"]
DTYPES = ["float32", "float64", "complex64", "complex128", "float16", "int8", "int64", "bool"]
ON_CPU = cr.default_device().type == "cpu"
#: With one compute unit, even small products get the largest tiles.
LARGE_TILES = "schedule=gpu,compute_units=1"


def random_matrix(shape, dtype="float32", seed=0):
    """Floats use all their bits, so that a product in a lower precision would show."""
    if np.dtype(dtype).kind not in "fc":
        return host_data(shape, dtype, seed, False)
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return narrowed((parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype))


def check_products(sources, a, b, queue=None):
    """Judges each item against its own terms, and returns the names of what ran."""
    arrays = {"a": cr.asarray(a, device=queue), "b": cr.asarray(b, device=queue)}
    with cr.Profile() as profile:
        results = [eval(source, arrays).get() for source in sources]
    for source, got in zip(sources, results, strict=True):
        if a.dtype.kind not in "fc":
            np.testing.assert_array_equal(got, eval(source, {"a": a, "b": b}), strict=True)
            continue
        wide = np.result_type(a, np.longdouble if np.finfo(a.dtype).bits == 64 else float)
        exact = eval(source, {"a": a.astype(wide), "b": b.astype(wide)})
        terms = eval(source, {"a": abs(a).astype(float), "b": abs(b).astype(float)})
        assert (got.dtype, got.shape) == (a.dtype, exact.shape)
        assert (abs(got - exact) <= 4 * np.finfo(a.dtype).eps * terms).all(), source
    return {entry.name for entry in profile.entries() if entry.kind == "kernel"}


@pytest.mark.parametrize("dtype", DTYPES)
def test_products_on_the_default_queue(dtype):
    a, b = random_matrix((2, 45, 70), dtype, 1), random_matrix((70, 33), dtype, 2)
    assert not check_products(THIN, a, b) & {"OpenBLAS", "matmul"}
    ran = check_products(LARGE + BATCHED, a, b)
    assert ("OpenBLAS" in ran) == (ON_CPU and a.dtype.kind == "c")


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_tiled_kernel_serves_every_dtype(dtype):
    a, b = random_matrix((2, 72, 40), dtype, 1), random_matrix((2, 40, 72), dtype, 2)
    sources = (
        ["a @ b[..., ::-1]"] if ON_CPU else ["a @ b", "b.mT @ a.mT", "a[:, 1:] @ b[..., ::-1]"]
    )
    assert check_products(sources, a, b, cr.Queue(traits=LARGE_TILES)) == {"matmul"}


@pytest.mark.parametrize("dtype", ["float32"] if ON_CPU else ["float32", "float64", "float16"])
@pytest.mark.parametrize("step", [1, 8], ids=["unaligned", "aligned"])
@pytest.mark.parametrize(
    "form", ["a[:{0}, :{1}] @ b[:{1}, :{2}]", "a.T[:{0}, :{1}] @ b.T[:{1}, :{2}]"]
)
def test_every_remainder_of_the_tiles(form, step, dtype):
    side = 263 if step == 1 else 264
    a, b = random_matrix((side, side), dtype, 1), random_matrix((side, side), dtype, 2)
    sources = [form.format(128 + step + r, 40 + r % 64, 256 - r) for r in range(0, 128, step)]
    assert check_products(sources, a, b, cr.Queue(traits=LARGE_TILES)) == {"matmul"}


@pytest.mark.parametrize(
    ("traits", "shape", "dtype"),
    [
        ("", (9, 20, 20, 20), "float32"),
        ("", (1, 300, 70, 5), "float32"),
        ("", (1, 4, 70, 300), "float16"),
        ("max_work_group_size=1,wide_indices=1", (1, 33, 35, 37), "float32"),
        ("max_work_group_size=48,local_memory_bytes=16384", (1, 130, 35, 70), "complex64"),
        ("compute_capability=80", (1, 130, 35, 70), "float64"),
        ("ptx=0", (1, 130, 35, 70), "float16"),
    ],
)
def test_tiles_fit_the_shape_and_the_device(traits, shape, dtype):
    batch, m, k, n = shape
    a, b = random_matrix((batch, m, k), dtype, 1), random_matrix((batch, k, n), dtype, 2)
    queue = cr.Queue(traits=f"{LARGE_TILES},{traits}")
    assert check_products(["a @ b"], a, b, queue) == {"matmul"}


@pytest.mark.skipif(ON_CPU, reason="only NVIDIA's tensor cores copy their strips asynchronously")
@pytest.mark.parametrize("traits", ["", LARGE_TILES, f"{LARGE_TILES},local_memory_bytes=16384"])
@pytest.mark.parametrize(
    "shape",
    [(9, 16, 24, 16), (1, 8, 72, 304), (2, 304, 8, 40), (1, 136, 4104, 72), (1, 264, 2056, 520)],
    ids=str,
)
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_aligned_factors_in_tiles_of_any_size(traits, shape, dtype):
    batch, m, k, n = shape
    a, b = random_matrix((batch, m, k), dtype, 1), random_matrix((batch, k, n), dtype, 2)
    sources = ["a @ b", "b.mT @ a.mT", "a @ a.mT", "b[:, 1:].mT @ b[:, :-1]"]
    assert "matmul" in check_products(sources, a, b, cr.Queue(traits=traits))


def test_a_long_inner_dimension_is_split_in_a_fixed_order():
    queue = cr.Queue(traits="schedule=gpu,compute_units=8")
    host = random_matrix((20_001, 12))
    assert len(check_products(["a.T @ b"], host, host, queue)) == 2
    a = cr.asarray(host, device=queue)
    assert "64 work-groups" in cr.explain(a[:16384].T @ a[:16384])
    np.testing.assert_array_equal((a.T @ a).get(), (a.T @ a).get())


@pytest.mark.parametrize(
    "source",
    [
        "xp.maximum((x - 1) @ w.T + b, 0)",
        "(x.T * 2).T[::2] @ (w * b[:, None]).T",
        "(x.reshape(3, 20, 50) - w[0]) @ w.T.astype('int8') * b",
        "xp.einsum('ik,jk->ij', x, w) - b",
        "xp.einsum(x, [..., 30], w, [2, 30], [..., 2]) - b",
    ],
)
def test_maps_casts_and_views_fuse_into_a_product(source):
    queue = cr.Queue(traits="schedule=gpu")
    shapes = {"x": (60, 50), "w": (40, 50), "b": (40,)}
    # Small integers make every sum exact.
    hosts = {name: np.round(3 * random_matrix(shape)) for name, shape in shapes.items()}
    arrays = {name: cr.asarray(host, device=queue) for name, host in hosts.items()}
    got = eval(source, arrays | {"xp": cr}).get()
    np.testing.assert_array_equal(got, eval(source, hosts | {"xp": np}), strict=True)
    assert queue.stats().launches == 1


@pytest.mark.parametrize("dtype", ["float32"] if ON_CPU else ["float32", "float64", "float16"])
def test_items_pass_through_a_product_unharmed(dtype):
    queue = cr.Queue(traits=LARGE_TILES)
    a, b = random_matrix((130, 131), dtype, 1), random_matrix((131, 133), dtype, 2)
    tiny = (b * np.finfo(dtype).tiny * 2**10).astype(dtype) + np.finfo(dtype).tiny * np.sign(b)
    for items in (b, tiny):
        got = cr.asarray(np.eye(131, dtype=dtype), device=queue) @ cr.asarray(items, device=queue)
        np.testing.assert_array_equal(got.get(), items)

    a[3, -1], a[-1, 5], a[7, 7], b[-1, 9], b[2, -1] = np.inf, -np.inf, np.nan, 0, np.inf
    got = (cr.asarray(a, device=queue) @ cr.asarray(b, device=queue)).get()
    with np.errstate(invalid="ignore"):
        wanted = a.astype(float) @ b.astype(float)
    np.testing.assert_array_equal(*(np.where(np.isfinite(x), 0, x) for x in (got, wanted)))


def test_float16_sums_in_float32():
    ones = cr.asarray(np.ones((16, 1000), "f2"), device=cr.Queue(traits="schedule=gpu"))
    assert ((ones * 3) @ ones.T).get().tolist() == [[3000] * 16] * 16


@pytest.mark.parametrize("dtype", ["float32"] if ON_CPU else DTYPES[:5])
def test_long_correlations_have_a_kernel_of_their_own(dtype):
    queue = cr.Queue(traits="schedule=gpu")
    signal = random_matrix((20_011,), dtype, 1)
    for taps, mode in [(9, "full"), (101, "same"), (512, "valid"), (512, "full")]:
        weights = random_matrix((taps,), dtype, 2)
        got = cr.convolve(cr.asarray(signal, device=queue), cr.asarray(weights, device=queue), mode)
        assert "correlate" in cr.explain(got)
        exact = np.convolve(signal.astype(np.clongdouble), weights, mode)
        terms = np.convolve(abs(signal).astype(float), abs(weights), mode)
        assert (abs(got.get() - exact) <= 4 * np.finfo(dtype).eps * terms).all()

    weights[0] = np.inf
    got = cr.convolve(cr.asarray(signal, device=queue), cr.asarray(weights, device=queue)).get()
    assert np.isfinite(got).tolist() == [False] * signal.size + [True] * 511


def test_no_kernel_mentions_doubles_on_a_device_without_them(tmp_path):
    source = "import claret as cr; a = cr.ones((40, 40)); cr.eval(a @ a, cr.linalg.qr(a, 'r'))"
    settings = {"CLARET_TRAITS": "schedule=gpu,host_blas=0,doubles=0", "CLARET_DUMP_DIR": tmp_path}
    subprocess.run([sys.executable, "-c", source], env=os.environ | settings, check=True)
    texts = [path.read_text() for path in tmp_path.iterdir()]
    assert any("kernel void matmul" in text for text in texts)
    assert not any("double" in text for text in texts)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_products_span_several_panels_and_end_within_one(dtype):
    a, b = random_matrix((2, 131, 150), dtype, 1), random_matrix((150, 70), dtype, 2)
    sources = ["a[0] @ b", "b.T @ a.mT", "a[1].T @ a[0, :, :5]", "a[::-1, ::-2] @ b[::-1, ::-1]"]
    check_products(sources, a, b)


def test_a_long_inner_dimension_is_shared_out():
    a, b = random_matrix((2, 9, 5001), seed=1), random_matrix((5001, 20), seed=2)
    assert "reduce_add" in check_products(["a[0] @ b", "a @ a.mT"], a, b)


@pytest.mark.skipif(not ON_CPU, reason="only a CPU calls OpenBLAS")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_large_real_product_runs_in_openblas(dtype):
    a, b = (np.random.default_rng(k).integers(-3, 4, (1040, 1040)).astype(dtype) for k in (1, 2))
    with cr.Profile() as profile:
        got = (cr.asarray(a).T @ cr.asarray(b)).get()
    assert "OpenBLAS" in {entry.name for entry in profile.entries()}
    np.testing.assert_array_equal(got, a.T @ b, strict=True)
