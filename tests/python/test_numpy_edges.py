"""Corners in which a plausible answer is not NumPy's: scalars, views, dtypes and large integers."""

import copy
import pickle

import numpy as np
import pytest

import claret as cr
from judge import agree, compare, narrowed, needs_doubles

BIG = 2**60
ARRAYS = {
    "vec": np.float32([1.5, -2, 4, 0.25]),
    "mat": np.arange(9, dtype=np.float32).reshape(3, 3),
    "cube": np.arange(24, dtype=np.int32).reshape(2, 3, 4),
    "zero": np.array(2.5, np.float32),
    "longs": np.array([BIG + 1, BIG + 3]),
    "ulongs": np.array([BIG + 1, BIG + 2, 2**64 - 1], np.uint64),
    "gaps": np.float32([np.nan, 2, np.nan, np.inf]),
}


def test_a_reductions_result_is_rebound_by_an_update():
    dt = 0.5 / cr.ones(4).max()
    t = dt
    for _ in range(3):
        t += dt
    assert (float(t), float(dt)) == (2, 0.5)


ZERO_D = """vec.sum(); vec[0]; vec[vec.argmax()]; zero[()]; zero + 1; -zero; abs(zero);
np.sin(zero);
vec @ vec; np.dot(vec, vec); np.vdot(vec, vec); np.inner(vec, vec); np.trace(mat); np.median(vec);
np.quantile(vec, 0.5); np.take(vec, 1); np.clip(zero, 0, 1); np.round(zero); np.einsum('i->', vec);
np.searchsorted(vec[:1], 2); np.linalg.norm(vec); np.average(vec); np.trapezoid(vec);
np.add.reduce(vec); np.nan_to_num(zero); np.modf(zero)[0]; np.unstack(vec)[0]; next(iter(vec));
vec.sum().copy(); vec.sum().astype('f4'); vec.sum().real; vec.sum().T; vec.sum().reshape(());
copy.deepcopy(vec.sum()); pickle.loads(pickle.dumps(vec.sum()));
zero; vec[0, ...]; xp.zeros((), 'f4'); xp.full((), 2); xp.array(3); xp.asarray(vec.sum());
np.zeros_like(vec.sum()); vec[:1].reshape(()); np.squeeze(vec[:1]); zero.copy(); zero.astype('i4');
np.where(zero > 0, zero, 1); np.tensordot(vec, vec, 1); vec.sum()[...];
pickle.loads(pickle.dumps(zero))"""


@pytest.mark.parametrize("source", [text.strip() for text in ZERO_D.split(";")])
def test_only_a_scalar_is_rebound(source):
    def is_rebound(xp):
        names = {name: xp.array(array) for name, array in ARRAYS.items() if name in source}
        first = eval(source, names | {"np": np, "xp": xp, "copy": copy, "pickle": pickle})
        second = first
        second += 1
        return second is not first

    assert is_rebound(cr) == is_rebound(np)


@pytest.mark.parametrize(
    "source",
    [
        # Scalars are values.
        "s = vec.sum(); v = s.reshape(1); v += 1; w = np.atleast_1d(s); w[0] = 9; s, v, w",
        "s = vec.sum(); t = s; t += vec; s, t",
        "n = cube.max(); n += 0.5; cube[0, 0, 1] += 0.5; n, cube  # in float64",
        "row = mat[vec.argmax()]; row += 1; other = mat[xp.array(1)]; other += 1; mat",
        # Views alias.
        "np.einsum('ii->i', mat)[...] = 3; np.einsum('ij->ji', mat)[0] += 1; mat",
        "np.einsum('kij', cube)[1] = 0; np.diff(vec, 0)[0] = 7; cube, vec",
        "np.ravel(cube.transpose(1, 0, 2), 'K')[5] = -1; cube, cube.T[::2].flatten('K')",
        # Integers stay exact, and neither saturate nor wrap.
        f"np.isin(ulongs, [{BIG + 1}, {BIG + 2}, -1]), np.isin(longs, ulongs)",
        "np.quantile(longs, 1), np.quantile(longs, [1, 0]), np.nanquantile(longs, 0)",
        "np.roll(vec, 2**63 + 2), np.roll(mat, (-(2**70), 2**64), (0, 1))",
        "np.rot90(mat, 2**64 + 1)",
        # Dtypes.
        "np.linspace(vec.min(), vec.max(), 7), np.linspace(0, vec.max(), 4, endpoint=False)",
        "np.linspace(vec, 8, 3), xp.linspace(np.float16(0), 1, 5)",
        "np.quantile(vec, np.float64(0.5)), np.quantile(vec, [0.5]), np.percentile(vec, 50)",
        "np.histogram(xp.array([0.7], 'f4'), 10, (np.float64(0), np.float64(1)))  # in float64",
        "np.histogram(vec / 3, 7), np.histogram(vec, 4, (vec.min(), 4))",
        "np.trapezoid(vec, dx=np.float64(0.5)), np.trapezoid(vec, dx=0.5j)",
        # Special values.
        "xp.interp([0.5], [0, 1], xp.array([complex(inf, 1), 2 + 3j]))",
        "xp.interp([0.5], [nan, 1], [0, 10]), xp.interp([nan, 2], [0], [1], right=5)",
        "z = xp.array([-0.0], 'f4'); 1 / z.sum(), 1 / z.mean(), 1 / z.sum(())",
        "1 / np.dot(xp.array([-0.0], 'f4')[0], zero)",
        # Arrays as parameters.
        "np.nan_to_num(gaps, nan=vec), np.nan_to_num(gaps * 1j, nan=vec, posinf=zero)",
        "np.isclose(vec, 1, atol=abs(vec)), np.allclose(vec, 0, atol=abs(vec))",
        # Byte order.
        "xp.can_cast('<i8', '>i8', 'no'), xp.can_cast('>i8', '>i8', 'no')",
        "xp.can_cast('>i8', 'i8')",
    ],
)
def test_it_is_numpys_answer(source):
    agree(source, ARRAYS, rtol=0 if cr.default_device().exact_division else 1e-6)


def test_a_scalar_can_still_be_written_on_purpose():
    total = cr.ones(3).sum()
    total[...] = 5
    cr.add(total, 1, out=total)
    assert float(total) == 6


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("cr.repeat(x[:3], [2**63 - 1, 2**63 - 1, 4])", ValueError, "repeat: the counts add up"),
        ("cr.var(x, ddof=1, correction=0)", ValueError, "var: takes ddof or correction"),
        ("cr.pad(x, 1, 'wrap', constant_values=0)", ValueError, "takes no constant_values"),
        ("cr.sort(x, kind='bogus')", ValueError, "sort: kind must be"),
        ("cr.sort(x, kind='stable', stable=True)", ValueError, "but not both"),
        ("cr.clip(x, 1, a_min=2)", ValueError, "both of its names"),
        ("cr.einsum('i', x, optimize='bogus')", ValueError, "optimize must be"),
        ("cr.gradient(x, 1j)", TypeError, "must be real"),
        ("x.view('>i4')", TypeError, "little-endian"),
        ("cr.unstack(cr.zeros(2**40))", ValueError, "unstack: .* more than the limit"),
        ("cr.array_split(x, 2**40)", ValueError, "more than the limit"),
        ("cr.stack(cr.zeros(2**40))", ValueError, "more than the limit"),
        ("cr.zeros(range(2**40))", ValueError, "more than the limit"),
    ],
)
def test_it_is_refused(source, error, message):
    with pytest.raises(error, match=message):
        eval(source, {"cr": cr, "x": cr.arange(4, dtype="i4")})


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_a_product_does_not_overflow_on_the_way(dtype, scheduled):
    # Rounding is all that may differ, and each factor adds half an ulp of that at the most.
    factors = narrowed(np.array([10, 0.1] * 2000, dtype))
    arrays = {"factors": factors, "rising": np.arange(3000).astype(dtype)}
    source = "np.prod(factors), np.cumprod(factors), np.prod(rising), np.cumprod(rising)"
    agree(source, arrays, scheduled, rtol=len(factors) * np.finfo(factors.dtype).eps)


def test_a_product_reaches_the_ends_of_the_range():
    rows = [
        [2.0**-100, 2.0**-49, 1],
        [2.0**100, 2.0**27, -1],
        [2.0**100, 2.0**28, 1],
        [0, np.inf, 1],
    ]
    rows += [[-0.0, 3, 1], [2.0**-149, 2.0**127, 3], [2.0**-100, 2.0**-100, -1], [np.nan, 0, 1]]
    agree("np.prod(rows, 1), np.cumprod(rows, 1)", {"rows": np.float32(rows)})


def test_einsum_chooses_its_order():
    queue = cr.Queue()
    a = np.random.default_rng(0).integers(-3, 4, (100, 100)).astype(np.float32)
    got = cr.einsum("ia,jb,ab->ij", *[cr.asarray(a, device=queue)] * 3, optimize=True)
    compare(got, a @ a @ a.T, 0)
    assert queue.stats().peak_bytes < 10 * a.nbytes


def test_a_choice_does_not_store_its_population():
    queue = cr.Queue()
    generator = cr.random.Generator(1, device=queue)
    for replace in (True, False):
        drawn = generator.choice(2**40, 3, replace).tolist()
        assert len(set(drawn)) == 3 and all(2**20 < number < 2**40 for number in drawn)
    assert queue.stats().peak_bytes < 2**20


def test_a_small_sample_is_the_start_of_the_same_permutation():
    count = 2**22 + 5
    first, second = cr.random.Generator(7), cr.random.Generator(7)
    assert first.choice(count, 5, replace=False).tolist() == second.permutation(count)[:5].tolist()
    assert first.position == second.position


# Other libraries' ufuncs and subclasses.


def test_another_librarys_ufunc_gives_its_own_result():
    class sign:
        """NumPy lets no Python code give a real ufunc this name."""

        @staticmethod
        def __call__(x):
            return x + 100

    x = cr.arange(-1, 2)
    assert x.__array_ufunc__(sign, "__call__", x).tolist() == [99, 100, 101]
    foreign = np.frompyfunc(sign(), 1, 1)
    assert foreign(x).tolist() == [99, 100, 101]
    assert foreign(x, out=x, casting="unsafe") is x
    assert x.tolist() == [99, 100, 101]


@needs_doubles
def test_scipys_own_twins_stay_on_the_device():
    special = pytest.importorskip("scipy.special")._ufuncs
    compare(special.erf(cr.asarray([0.5])), special.erf([0.5]), 1e-14)
    assert special.erf(cr.asarray(np.int8([1]))) == special.erf(np.int8([1]))


class Claiming(np.ndarray):
    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return ufunc.__name__

    def __array_function__(self, function, types, arguments, options):
        return function.__name__


class Declining(np.ndarray):
    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return NotImplemented


def test_a_subclass_of_ndarray_gets_its_turn():
    x, claiming = cr.ones(2, "f4"), np.ones(2, "f4").view(Claiming)
    answers = [np.add(x, claiming), x * claiming, x @ claiming, np.concatenate([x, claiming])]
    assert answers == ["add", "multiply", "matmul", "concatenate"]
    with pytest.raises(TypeError, match="Declining"):
        x += np.ones(2, "f4").view(Declining)
    assert x.tolist() == [1, 1]


# Memory that only laziness holds.


def test_a_list_of_pending_means_frees_their_small_inputs():
    limit = 2**20
    queue = cr.Queue(traits=f"max_pinned_bytes={limit}")
    batch = np.ones(8192, np.float32)
    losses = [(cr.asarray(batch, device=queue) ** 2).mean() for _ in range(300)]
    assert queue.stats().peak_bytes < limit + 300 * 256 + 2 * batch.nbytes
    assert all(float(loss) == 1 for loss in losses)


def test_pending_sums_of_computed_arrays_free_those_too():
    queue = cr.Queue(traits=f"max_pinned_bytes={2**20}")
    x = cr.ones(2**15, "f4", device=queue)
    totals = [cr.cumsum(x * k).max() for k in range(100)]
    assert queue.stats().peak_bytes < 2**21
    assert float(totals[3]) == 3 * 2**15


@pytest.mark.parametrize("held_bytes", [0, 7 * 2**20])
def test_pending_work_makes_way_under_a_memory_limit(held_bytes):
    queue = cr.Queue()
    queue.memory_limit = 8 * 2**20
    held = cr.asarray(np.zeros(held_bytes, np.uint8), device=queue)
    total = 0
    for _ in range(100):
        total = total + cr.asarray(np.ones(2**16, np.float32), device=queue).sum()
    assert (float(total), held.size) == (100 * 2**16, held_bytes)
