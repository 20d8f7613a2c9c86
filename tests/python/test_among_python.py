"""Claret's values among Python's and other libraries': the right answer, or an error."""

import collections.abc
import contextlib
import fractions
import inspect
import itertools
import json
import math
import numbers
import os
import pickle
import subprocess
import sys
import warnings
from datetime import timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.ndimage
import scipy.sparse  # noqa: F401  (the cases name it)
from astropy import units as u
from numpy.testing import assert_array_equal

import claret as cr
from judge import agree, narrowed

HOST = np.arange(4, dtype=np.float32).reshape(2, 2)


def run(source, **names):
    """Runs statements with semicolons between them, and returns the value of the last."""
    names = globals() | {"x": cr.asarray(HOST), "h": HOST.copy()} | names
    *statements, expression = source.split("; ")
    exec("\n".join(statements), names)
    return eval(expression, names)


# A write that could not arrive is refused.


@pytest.mark.parametrize(
    "source",
    [
        "np.asarray(x)[0] = 9",
        "np.asanyarray(x, np.float32).sort()",
        "np.asarray(x).flags.writeable = True",
        "np.asarray(x.flat)[0] = 9",
        "np.from_dlpack(x, device='cpu')[0] = 9",
        "scipy.ndimage.uniform_filter(x, 3, output=x)",
        "np.random.default_rng(0).shuffle(np.asarray(x))",
        "cr.frombuffer(bytearray(8), 'u1')[0] = 9",
        "cr.frombuffer(h, 'f4')[1:] += 1",
        "cr.ravel(h)[0] = 9",
        "cr.moveaxis(h, 0, 1)[...] = 9",
        "cr.split(h, 2)[0].fill(9)",
        "cr.atleast_2d(h)[0] *= 2",
        "cr.nan_to_num(h, copy=False)",
        "cr.lib.stride_tricks.as_strided(h)[0] = 9",
    ],
)
def test_a_write_is_not_lost(source):
    with pytest.raises((ValueError, RuntimeError), match=r"read-only|WRITEABLE"):
        run(source + "; None")


@pytest.mark.parametrize(
    "source",
    [
        "np.array(x)",
        "x.get()",
        "np.asarray(x, np.float16)",
        "np.asarray(x.sum())",
        "np.require(x, requirements='W')",
        "np.from_dlpack(x, device='cpu', copy=True)",
        "cr.asarray(h)",
        "cr.to_device(h)",
        "cr.Array(h)",
        "cr.copy(h)",
        "cr.ravel([[1, 2]])",
        "cr.frombuffer(bytes(8), 'u1')",
    ],
)
def test_a_copy_can_be_written(source):
    assert run(f"c = {source}; c[...] = 9; (c == 9).all()")


# Numbers stay on the host.

OF_NUMBERS = """sqrt(4.); ceil(12 / 0.04); prod((2, 3)); maximum(1, np.float32(2)); sum(range(5));
round(2.567, 1); clip(7, 0, 5); isclose(1, 1.0); divmod(7, 2); linalg.norm([3, 4]); real(2j);
linalg.det([[1, 2], [3, 4]]); interp(1.5, [1, 2], [10, 20]); lcm.reduce([4, 6]);
dot([1, 2], (3, 4));
unravel_index(5, (2, 3)); max([[1, 2], [3, 4]]); add(1, 2, dtype='f4'); percentile([1, 2], 50);
logical_not(np.True_); power(2, 70.); einsum('i,i', [1, 2], [3, 4]); float_power(2, 3); shape(5)"""


def test_a_function_of_numbers_gives_numpys_scalar_and_needs_no_device():
    check = f"""
import numpy as np, scipy.special, claret as cr
for call in {OF_NUMBERS!r}.split(";"):
    got, wanted = eval("cr." + call.strip()), eval("np." + call.strip())
    assert repr(got) == repr(wanted), (call, got, wanted)
assert repr(cr.erf(0.5)) == repr(scipy.special.erf(0.5))
assert repr(cr.scipy.special.gamma(5)) == repr(np.float64(24))
"""
    environment = os.environ | {"CLARET_DEVICE": "there is no such device"}
    subprocess.run([sys.executable, "-c", check], env=environment, check=True)


def test_they_are_numbers_to_other_code():
    assert json.dumps(cr.sqrt(4.0)) == "2.0"
    assert isinstance(cr.ceil(12 / 0.04), float)
    assert [0] * cr.prod((2, 3)) == [0] * 6
    assert isinstance(cr.sinpi(0.5), np.floating)  # which no library on the host has


@pytest.mark.parametrize(("theirs", "ours"), [(np, cr), (np.linalg, cr.linalg)])
def test_no_function_of_numbers_is_missed(theirs, ours):
    """Each is tried with all short lists of a few arguments."""
    values = [2, 0, [1, 2], [[1, 2], [3, 4]], "i->"]
    calls = [args for count in (1, 2, 3) for args in itertools.product(values, repeat=count)]
    # These have effects, or are meant for arrays and only let a number pass.
    left_out = ("save", "load", "set", "from", "gen", "diff", "flip", "kron", "lexsort", "trim")
    for name in set(theirs.__all__) & set(dir(ours)):
        function = getattr(theirs, name)
        if not callable(function) or inspect.isclass(function) or name.startswith(left_out):
            continue
        for arguments in calls:
            wanted = None
            with warnings.catch_warnings(action="ignore"):
                with contextlib.suppress(Exception):
                    wanted = function(*arguments)
                if isinstance(wanted, np.number | np.bool):
                    assert type(getattr(ours, name)(*arguments)) is type(wanted), (name, arguments)
                    break


@pytest.mark.parametrize(
    "source",
    ["sqrt([4.0])", "sum([[1, 2]], 0)", "cumsum((2, 3))", "full((), 2)", "asarray(2)", "sum(h)"],
)
def test_a_function_that_makes_an_array_still_does(source):
    assert isinstance(run(f"cr.{source}"), cr.Array)


def test_a_compiled_function_computes_its_numbers_as_the_plain_one_does():
    def scale(x, t):
        return x * cr.clip(cr.cos(t), 0.25, 0.75), cr.ndim(t)

    compiled, x = cr.compile(scale), cr.asarray(HOST)
    for t in (0.5, 1.0, 1.5):
        assert_array_equal(compiled(x, t)[0].get(), scale(x, t)[0].get(), strict=True)
    assert compiled.recordings == 1


# A scalar on the device is a number.


@pytest.mark.parametrize(
    "source",
    [
        "(1,) * k, k * [0], 'ab' * k",
        "items = [1]; items *= k; items",
        "{2: 'found'}[k], k in {2}, hash(s) == hash(2.0), len({k, k + 0, s})",
        "nan = s * np.nan; {nan: 1}[nan]",
        "[isinstance(n, kind) for n in (k, s, s * 1j, s > 0) for kind in TOWER]",
        "[hasattr(n, name) for n in (k, s) for name in ('__len__', '__iter__')]",
        "[isinstance(s, getattr(collections.abc, a)) for a in ('Sized', 'Iterable', 'Hashable')]",
        "isinstance(s, xp.ndarray), isinstance(s[...], xp.ndarray), xp.isscalar(s), np.isscalar(k)",
        "s.is_integer(), (s / 4).is_integer(), k.is_integer(), (s / 4).as_integer_ratio()",
        "k.numerator, k.denominator, k.bit_count(), fractions.Fraction(k) == 2",
        "math.floor(s / 4), math.ceil(s / 4), round(s / 4)",
        "[hash(n) for n in (s.real, s.copy(), s.T, -s, abs(k), pickle.loads(pickle.dumps(k)))]",
        "isinstance(xp.ones(2), collections.abc.Hashable), type(xp.ones(2)) is xp.ndarray",
    ],
)
def test_a_scalar_is_as_numpys(source):
    tower = (numbers.Number, numbers.Complex, numbers.Real, numbers.Integral)

    def answer(xp):
        return run(source, xp=xp, TOWER=tower, s=xp.arange(5.0).mean(), k=xp.arange(9)[2])

    assert answer(cr) == answer(np)


def test_a_scalar_has_no_length_and_is_still_an_array():
    s = cr.arange(5.0).mean()
    with pytest.raises(TypeError, match="has no len"):
        len(s)
    assert isinstance(s, cr.Array)
    assert isinstance(s, numbers.Real) and isinstance(s, collections.abc.Hashable)
    assert fractions.Fraction(*s.as_integer_ratio()) == math.floor(s) == 2


# An operand keeps its rules, or is refused.


def test_units_are_kept():
    x = cr.arange(3, dtype="f4")
    assert cr.sin(90 * u.deg) == 1
    assert cr.isclose(1 * u.m, 100 * u.cm)
    assert cr.mean([1, 3] * u.m) == 2 * u.m
    for lengths in ((2 * u.m) * x, x * (2 * u.m), np.multiply(x, 2 * u.m)):
        assert lengths.unit == u.m
        assert lengths.value.tolist() == [0, 2, 4]


def test_masks_and_missing_values_are_kept():
    masked = np.ma.array([1, 100], mask=[False, True])
    assert cr.sum(masked) == 1
    assert cr.negative(masked).mask.tolist() == np.add(cr.ones(2), masked).mask.tolist() == [0, 1]
    assert cr.mean(pd.Series([1, np.nan, 3])) == 2


RULED = {
    "a quantity": lambda: HOST * u.m,
    "a masked array": lambda: np.ma.array(HOST, mask=HOST > 2),
    "a matrix": lambda: HOST.view(np.matrix),
}


@pytest.mark.parametrize("kind", RULED)
@pytest.mark.parametrize(
    "source",
    [
        "cr.multiply(x, r)",
        "cr.concatenate([x, r])",
        "cr.where(x > 0, r, 0)",
        "cr.sort(r)",
        "cr.asanyarray(r)",
        "cr.array(r, subok=True)",
        "cr.r_[x, r]",
        "cr.block([x, r])",
        "cr.pad(r, 1)",
        "cr.ediff1d(r)",
        "cr.linspace(r, r, 2)",
        "cr.full((2, 2), r)",
        "cr.quantile(x, r)",
        "cr.sum(x, out=r)",
        "cr.linalg.inv(r)",
        "cr.scipy.special.erf(r)",
        "cr.scipy.ndimage.sobel(r)",
        "cr.scipy.signal.convolve(x, r)",
        "cr.random.normal(r)",
        "x.set(r)",
        "x[...] = r; x",
    ],
)
def test_an_operand_is_never_stripped(source, kind):
    with pytest.raises(TypeError, match="has rules of its own"):
        run(source, r=RULED[kind]())


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "source",
    ["x * np.matrix(h)", "scipy.sparse.csr_matrix(h).todense() * x", "x *= np.matrix(h); x"],
)
def test_another_product_is_refused(source):
    with pytest.raises(TypeError, match="matrix has rules of its own"):
        run(source)


def test_asarray_takes_the_numbers_alone_as_in_numpy(tmp_path):
    mapped = np.memmap(tmp_path / "items", HOST.dtype, "w+", shape=HOST.shape)
    mapped[...] = HOST
    for given in (HOST * u.m, HOST.view(np.matrix), pd.DataFrame(HOST)):
        assert_array_equal(cr.asarray(given).get(), HOST, strict=True)
    assert_array_equal((cr.asarray(HOST) * mapped).get(), HOST * HOST)


# Shapes, truth values and questions.


@pytest.mark.parametrize(
    "source",
    [
        "a = xp.ndarray((2, 3)); a.fill(1); b = xp.ndarray([2], 'i4'); b.fill(1); a, b",
        "a = xp.ndarray(5, dtype='f4'); a[:] = 2; a, xp.ndarray((2, 2), order='F').flags.forc",
        "view = m[:]; same = m; m.shape = 4; m[0] = 9; same, view",
        "m.shape = (-1, 1); m",
        "m.sum(0, keepdims=1), xp.cov(m, rowvar=0), xp.linspace(0, 1, 4, endpoint=np.False_)",
        "xp.unique(m, 0, 0, 1), xp.meshgrid(m[0], m[1], sparse=1), xp.array(m, copy=1, subok=0)",
        "m.reshape(4, copy=np.True_), xp.isin(m, [1], invert=m.max() > 0)",
        "xp.median(m, 0, None, False, True), xp.nanmedian(m, 0, None, True)",
        "m == None, m != None, m == 'text', m[m != None]",
    ],
)
def test_it_is_numpys_answer(source):
    agree(source, {"m": HOST}, rtol=1e-6)


def test_a_shape_is_not_assigned_at_the_cost_of_a_view():
    a = cr.asarray(HOST).T
    with pytest.raises(AttributeError, match="would have to be copied"):
        a.shape = 4
    with pytest.raises(TypeError, match="cannot share a buffer"):
        cr.ndarray(2, "u1", bytearray(2))
    with pytest.raises(TypeError, match="expected a truth value"):
        a.sum(keepdims="yes")
    assert type(cr.Array([2, 3])) is cr.ndarray
    assert cr.Array([2, 3]).tolist() == [2, 3]


@pytest.mark.parametrize(
    "source",
    [
        "xp.iscomplexobj(scipy.sparse.eye_array(2)), xp.isrealobj(scipy.sparse.eye_array(2) * 1j)",
        "xp.ndim(None), xp.size('text'), xp.shape(['a', 'b']), xp.shape(scipy.sparse.eye_array(2))",
        "xp.shares_memory(h, h[0]), xp.may_share_memory(h, h.T), xp.array_equal(['a'], ['a'])",
        "xp.ndarray[tuple, np.dtype].__origin__ is xp.ndarray, xp.ndim(h * u.m)",
    ],
)
def test_a_question_about_another_object_is_answered(source):
    assert run(source, xp=cr) == run(source, xp=np)


# An assignment loses nothing in silence.


@pytest.mark.parametrize(
    "source",
    [
        "ints[0] = np.float64('nan')",
        "ints[:] = np.float32('inf')",
        "ints.fill(np.int64(2**40))",
        "ints[0] = (x * np.nan).sum()",
        "ints[1:] = (x * 1e20).max()",
        "ints[0] = (ints.astype('i8') + 2**31).min()",
        "ints[0] = (ints.astype('u4') + 2**31).min()",
        "cr.fill_diagonal(ints.reshape(2, 2), np.nan)",
        "cr.insert(ints, 0, 2**40)",
    ],
)
def test_a_number_that_does_not_fit_is_refused(source):
    ints = cr.arange(4, dtype="i4")
    with pytest.raises((ValueError, OverflowError), match=r"out of|NaN|does not fit"):
        run(source + "; None", ints=ints)
    assert ints.tolist() == [0, 1, 2, 3]


def test_a_number_that_fits_is_truncated():
    source = "i[0] = m.max() * -0.9; i[1] = np.float32(127.9); i[2] = m.argmax(); i[3] -= 128.5; i"
    agree(source, {"m": HOST, "i": np.zeros(4, np.int8)})


@pytest.mark.parametrize(
    "source",
    [
        "x[:] = z",
        "x[x > 0] = z.sum()",
        "x[0] = np.complex64(1j)",
        "x[:] = z.get()",
        "x.fill(z.sum())",
        "x.put([0], z)",
        "cr.putmask(x, x > 0, z)",
        "cr.place(x, x > 0, z)",
        "cr.fill_diagonal(x, z)",
        "cr.put_along_axis(x, x.argsort(), z, 1)",
        "cr.copyto(x, z, 'unsafe')",
        "cr.add(z, 1, out=x, casting='unsafe')",
        "cr.insert(x, 0, z.sum())",
        "z.astype('f4')",
        "cr.asarray(z, 'i4')",
        "cr.full_like(x, z)",
        "z.sum(dtype='f4')",
        "cr.concatenate([z], dtype='f4', casting='unsafe')",
    ],
)
def test_dropping_imaginary_parts_warns_before_it_writes(source):
    x = cr.asarray(HOST)
    with warnings.catch_warnings(action="error"), pytest.raises(np.exceptions.ComplexWarning):
        run(source + "; None", x=x, z=x * 1j)
    assert_array_equal(x.get(), HOST)


def test_a_cast_that_drops_nothing_does_not_warn():
    z = cr.asarray(HOST) * 1j
    with warnings.catch_warnings(action="error"):
        assert cr.abs(z, out=cr.zeros((2, 2), "i4"), casting="unsafe").tolist() == HOST.tolist()
        assert z.astype(bool).tolist() == (HOST != 0).tolist()


# Libraries that work on the host take read-only downloads.


def test_pandas_takes_them():
    x = cr.asarray(narrowed(HOST))
    frame = pd.DataFrame(x, columns=["a", "b"])
    frame["c"] = x[:, 0] + 1
    frame["d"] = x.sum()
    frame.iloc[0, 0] = frame.loc[1, "c"] = 7
    series = pd.Series(x[1])
    with pytest.raises(ValueError, match="read-only"):
        series[0] = 5
    assert frame.to_numpy().tolist() == [[7, 1, 1, 6], [2, 3, 7, 6]]
    assert (series + x[0]).tolist() == [2, 4]
    assert pickle.loads(pickle.dumps(frame)).equals(frame)


def test_the_conjugate_of_a_real_array_is_the_array():
    a = cr.zeros(2)
    a.conj()[0] = 1
    cr.conj(a)[1] = 1
    assert a.tolist() == [1, 0]


def test_a_scalar_meets_numbers_that_only_the_host_has():
    k = cr.arange(9)[3]
    assert (Fraction(3) == k, Fraction(1, 2) + k, k * timedelta(1)) == (
        True,
        Fraction(7, 2),
        timedelta(3),
    )


def test_numpy_permutes_a_download():
    assert sorted(np.random.default_rng(0).permutation(cr.arange(5))) == [0, 1, 2, 3, 4]
