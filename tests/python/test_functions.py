"""Users' functions, reductions and scans, against NumPy."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import claret as cr

blend = cr.Function("T x, T y, float weight", "T z", "z = x + weight * (y - x)", name="blend")
gcd = cr.Reduction("while (b) { const T r = a % b; a = b; b = r; } return a;", 0, name="gcd")
total = cr.Reduction("a + b", 0)
# The composition of maps x -> m * x + c, packed in one word: associative, but not commutative.
AFFINE = "((a >> 16) * (b >> 16) << 16) | (((b >> 16) * (a & 0xffff) + b) & 0xffff)"
compose = cr.Scan(AFFINE, 1 << 16, dtype=cr.uint32)


def numbers(*shape, dtype="f4"):
    return np.random.default_rng(0).integers(1, 20, shape).astype(dtype)


def same(got, wanted):
    np.testing.assert_array_equal(got.get(), wanted, strict=True)


def test_a_function_broadcasts_views_and_fuses(scheduled):
    m = numbers(37, 37)
    a = cr.asarray(m, device=scheduled)
    x, y = m.T[::-1, 1:] + 1, m[0, :-1]
    before = scheduled.stats().launches
    got = cr.sum(blend(a.T[::-1, 1:] + 1, a[0, :-1], 0.5) * 2, axis=1)
    same(got, np.sum((x + np.float32(0.5) * (y - x)) * 2, axis=1))
    assert scheduled.stats().launches == before + 1
    a[1:] = blend(a[:-1], 0, 0.25)
    m[1:] = m[:-1] * 0.75
    same(a, m)


def test_all_dtypes_share_a_kernel(scheduled):
    names = ["?", "i1", "u2", "i4", "u8", "f2", "f4"] + ["f8"] * scheduled.device.doubles
    hosts = [(numbers(35) - 1).astype(name) for name in names]
    inputs = ", ".join(f"{h.dtype.name} x{k}" for k, h in enumerate(hosts))
    body = "".join(f"y{k} = x{k} * 3 + x1;" for k in range(len(hosts)))
    every = cr.Function(inputs, inputs.replace(" x", " y"), body)
    before = scheduled.stats().launches
    for got, host in zip(
        every(*(cr.asarray(h, device=scheduled) for h in hosts)), hosts, strict=True
    ):
        same(got, (host.astype(int) * 3 + hosts[1]).astype(host.dtype))
    assert scheduled.stats().launches == before + 1


def test_letters_promote_as_numpy_does():
    pair = cr.Function("T a, T b, U c", "T sum, U same", "sum = a + b; same = c;")
    small, half = cr.asarray(numbers(3, dtype="i1")), cr.asarray(numbers(3, dtype="f2"))
    assert [r.dtype for r in pair(small, 1, half)] == [cr.int8, cr.float16]
    assert [r.dtype for r in pair(small, half, True)] == [cr.float16, cr.bool]
    third = cr.Function("T a", "T b", "a / 3")
    same(third(half) * 3, half.get() / np.float16(3) * 3)
    assert pair(small[:0], 1, half[:, None])[1].shape == (3, 0)
    vectors = cr.asarray(numbers(2, 4)).view(cr.vec.float4)
    same(cr.lanes(third(vectors * 3))[:, 0], numbers(2, 4))


def test_the_most_inputs_and_an_early_return(scheduled):
    inputs = ", ".join(f"float x{k}" for k in range(32))
    body = "first = x0; if (x0 > 9) return; rest = " + "+".join(f"{k} * x{k}" for k in range(32))
    m = numbers(32, 21)
    first, rest = cr.Function(inputs, "float first, float rest", body)(
        *cr.asarray(m, device=scheduled)
    )
    same(rest, np.where(m[0] > 9, 0, np.arange(32, dtype="f4") @ m))
    same(first, m[0])


def test_a_function_between_reductions(scheduled):
    wave = cr.Function("T a, T b, T c, T d", "T p, T q", "p = fmax(a - b, c); q = fmin(a, d) + 1;")
    m = numbers(70, 300)
    a = cr.asarray(m, device=scheduled)
    p, q = wave(a, a.max(1, keepdims=True), -5, 7)
    got = p * total(q, 1, keepdims=True) + q
    del p, q
    wanted = np.fmin(m, 7) + 1
    same(got, np.fmax(m - m.max(1, keepdims=True), -5) * wanted.sum(1, keepdims=True) + wanted)


def test_preambles_do_not_meet():
    def make(factor):
        preamble = f"""#define FACTOR {factor}
            #define max(a, b) 0
            typedef struct Box {{ T size; }} Box;
            enum {{ Off = {factor} - 2, On }};
            constant int table[2] = {{Off, On}}, x = {factor};
            static inline __attribute__((always_inline)) T size(Box box) {{ return box.size; }}
            T op(T a) {{ return FACTOR * size((Box){{a}}) + table[1] + (float2)(x).x; }}
            int4 multiply_int4(int4 a) {{ return a; }} int multiply_int16(void) {{ return 0; }}"""
        return cr.Function("T a", "T b", "op(a)", preamble=preamble), preamble

    (double, preamble), (triple, _) = make(2), make(3)
    m = numbers(9, dtype="i4")
    a = cr.asarray(m)
    got = cr.maximum(double(a) * triple(a), double(a.astype(cr.float32)).astype(cr.int32))
    same(got, (2 * m + 3) * (3 * m + 5))
    same(cr.Scan("a + b + 0 * op(a)", 0, preamble=preamble).inclusive(a), m.cumsum(dtype="i4"))


def test_the_cache_knows_the_body():
    queue = cr.Queue()
    a = cr.asarray(numbers(5), device=queue)
    for k in (1, 2, 1):
        built = queue.stats().compiles + queue.stats().cache_loads
        same(cr.Function("T a", "T b", f"a + {k}")(a), numbers(5) + k)
    assert queue.stats().compiles + queue.stats().cache_loads == built


def test_complex_helpers_in_snippets_and_kernels():
    z = (numbers(20) / 8 + 1j * numbers(20)[::-1] / 4).astype(np.complex64)
    a = cr.asarray(z)
    polar = cr.Function(
        "T z, T_real k",
        "T w, T_real size, bool low",
        "w = T_mulr(T_divide(T_exp(z), T_conj(z)), k); size = T_abs(z); low = z.real < z.imag;",
    )
    w, size, low = polar(a, 2)
    np.testing.assert_allclose(w.get(), np.exp(z) / z.conj() * 2, rtol=1e-6)
    np.testing.assert_allclose(size.get(), abs(z), rtol=5e-7)
    same(low, z.real < z.imag)
    same(cr.Reduction("T_mul(a, b)", 1)(a[:2]), (a[0] * a[1]).get())

    program = cr.Program("""#include <claret/complex.h>
        kernel void f(global cfloat_t* p, cfloat_t k) {
          const size_t i = get_global_id(0);
          p[i] = cfloat_sub(cfloat_rdivide(1, cfloat_sqrt(p[i])), cfloat_powr(k, 2));
        }""")
    program.kernel("f")(20, a, 1 + 2j)
    np.testing.assert_allclose(a.get(), 1 / np.sqrt(z) - (1 + 2j) ** 2, rtol=1e-6)
    with pytest.raises(TypeError, match="got an int32 array"):
        program.kernel("f")(1, cr.zeros(2, dtype=cr.int32), 1)


@pytest.mark.parametrize(
    ("shape", "axis"), [((300_001,), None), ((5, 1003), 1), ((1003, 37), 0), ((3, 5, 7), (0, 2))]
)
def test_reductions_along_any_axes(scheduled, shape, axis):
    m = numbers(*shape, dtype="i4")
    a = cr.asarray(m, device=scheduled)
    got = gcd(a * 6, axis), total(a, axis)
    cr.eval(*got)
    same(got[0], np.gcd.reduce(m * 6, axis))
    same(got[1], m.sum(axis, dtype="i4"))


def test_options_of_reductions():
    highest = cr.Reduction("max(a, b)", "T_LOWEST")
    m = -numbers(3, 5, dtype="i1")
    a = cr.asarray(m)
    same(highest(a, 1, keepdims=True, initial=-4), m.max(1, keepdims=True, initial=-4))
    same(highest(a[:, :0], 1), np.full(3, -128, "i1"))
    same(highest(a[:, :0], 1, initial=3), np.full(3, 3, "i1"))
    same(total(a * 6, dtype=cr.int32), (m * 6).sum(dtype="i4"))
    same(total(cr.ones(5000, dtype=cr.float16)), np.float16(5000))
    same(cr.Reduction("a != b", False)(a < 0), np.True_)


@pytest.mark.parametrize(("shape", "axis"), [((70_001,), 0), ((3, 1000), 1), ((2, 300, 5), 1)])
def test_scans_keep_their_order(scheduled, shape, axis):
    maps = np.random.default_rng(0).integers(2**32, size=shape, dtype=np.uint32) | 1 << 16
    step = np.frompyfunc(lambda a, b: eval(AFFINE) % 2**32, 2, 1)
    wanted = step.accumulate(maps.astype(object), axis).astype(np.uint32)
    a = cr.asarray(maps, device=scheduled)
    same(compose.inclusive(a, axis), wanted)
    same(compose.exclusive(a, axis), np.delete(np.insert(wanted, 0, 1 << 16, axis), -1, axis))
    assert compose.exclusive(a[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("call", "place", "line"),
    [
        (
            lambda a: cr.Function("T a", "T b", "b = a;\n\nb += oops;", name="f")(a),
            "f:3:",
            "b += oops;",
        ),
        (
            lambda a: cr.Function("T a", "T b", "a", preamble="\nint n = ;")(a),
            "function.preamble:2:",
            "int n = ;",
        ),
        (lambda a: cr.Function("T a", "T b", "\nif (a) { b = 1;\n")(a), "function:2:", "if (a) {"),
        (lambda a: cr.Reduction("a % b", 0)(a), "reduction:1:", "a % b"),
        (lambda a: cr.Scan("a + b", "ZERO").exclusive(a), "scan.neutral:1:", "ZERO"),
    ],
)
def test_an_error_names_the_users_line(call, place, line):
    with pytest.raises(cr.BuildError, match="does not build, with T = float32") as caught:
        call(cr.zeros(3, dtype=cr.float32))
    assert place in caught.value.log and line in caught.value.log


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "not pointers", lambda: cr.Function("float* a", "T b", "a")),
        (ValueError, "'float4' is no scalar type", lambda: cr.Function("float4 a", "int b", "1")),
        (ValueError, "depends on U", lambda: cr.Function("T a", "U b", "a")),
        (ValueError, "'a' is declared twice", lambda: cr.Function("T a", "T a", "a")),
        (ValueError, "inputs: there must be 1 to 32", lambda: cr.Function("", "int b", "1")),
        (ValueError, "must be an identifier", lambda: cr.Function("T a", "T b", "a", name="a b")),
        (ValueError, "body is empty", lambda: cr.Function("T a", "T b", "// a")),
        (ValueError, "cannot #include", lambda: cr.Scan("a", 0, preamble='#include "x.h"')),
        (ValueError, "or return its result", lambda: cr.Reduction("a + b;", 0)),
        (TypeError, "blend: takes 3 inputs, but got 1", lambda: blend(1)),
        (TypeError, "complex64 input 'weight'", lambda: blend(np.float32(1), 1, 1j)),
        (ValueError, r"blend: shapes \(2,\) and \(3,\)", lambda: blend(numbers(2), numbers(3), 1)),
        (OverflowError, "300", lambda: cr.Reduction("a", 300)(numbers(2, dtype="u1"))),
    ],
)
def test_bad_input_is_refused_at_once(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_pickles_of_every_release_open():
    stored = (Path(__file__).parent / "data" / "snippets-0.1.pickle").read_bytes()
    for data in (stored, pickle.dumps((blend, total, compose))):
        function, reduction, scan = pickle.loads(data)
        same(reduction(function(numbers(5), 0, 0.5)), numbers(5).sum() / 2)
        same(scan.inclusive([0x20001, 0x30000]), np.uint32([0x20001, 0x60003]))


def test_a_lone_item_meets_the_neutral_value():
    column = cr.asarray([[-3], [-4]], cr.float32)
    assert cr.Reduction("hypot(a, b)", 0)(column, 1).tolist() == [3, 4]


def test_an_infinite_neutral_value_is_an_integers_limit():
    a = cr.asarray([5, 7], cr.int32)
    assert int(cr.Reduction("min(a, b)", "INFINITY")(a)) == 5
    assert int(cr.Reduction("max(a, b)", "- INFINITY")(-a)) == -5


def test_an_expression_with_a_semicolon_is_refused():
    with pytest.raises(ValueError, match="never sets 'z'"):
        cr.Function("T x", "T z", "x * 2;")


def test_a_helper_may_have_any_name():
    f = cr.Function("unsigned x", "size_t z", "trial(x)", preamble="int trial(int x) { return x; }")
    assert f(cr.arange(2, dtype=cr.uint32)).tolist() == [0, 1]
