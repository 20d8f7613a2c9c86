"""Runs one program in NumPy and in Claret, a statement at a time, and compares what they hold."""

import re
import warnings

import numpy as np
import scipy

import claret

REFUSALS = (TypeError, ValueError, IndexError, OverflowError)
PREDICATES = r" (==|!=|<=?|>=?) |logical_|equal|less|greater"


def host_data(shape, dtype, seed, wild):
    """Small multiples of a quarter, on which most arithmetic is exact; or else anything at all."""
    dtype = np.dtype(dtype)
    random = np.random.default_rng(seed)
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        pairs = host_data((*shape, 2), part, seed, wild)
        return pairs.view(dtype).reshape(shape)
    if dtype.kind == "b":
        return np.asarray(random.integers(0, 2, shape), dtype)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        small = np.asarray(random.integers(max(info.min, -9), 10, shape), dtype)
        large = random.integers(info.min, info.max, shape, dtype, endpoint=True)
        edges = np.array([info.min, info.max, 0, info.bits], dtype)
    else:
        info = np.finfo(dtype)
        small = np.asarray(random.integers(-12, 13, shape) / 4, dtype)
        large = np.asarray(random.normal(size=shape) * 30, dtype)
        edges = np.array([np.nan, np.inf, -np.inf, -0.0, info.max, info.smallest_subnormal], dtype)
    if not wild:
        return small
    kinds = random.choice(3, shape, p=[0.4, 0.5, 0.1])
    return np.asarray(np.choose(kinds, [small, large, random.choice(edges, shape)]))


class Twins:
    """The two sets of variables. A program may use these names beside its own:

    xp            numpy or claret
    data(...)     an array of host_data(...)
    put(a)        a NumPy array as xp's
    new(a)        marks a result that is no view; it is row-major, and an array even if 0-d
    unaliased(a)  a copy in NumPy, and the array itself in Claret
    send(a, host) overwrites an array from the host
    evaluate(...) claret.eval, or nothing
    **placed      the keyword that names the queue, which SciPy does not have
    """

    def __init__(self, queue):
        def upload(host):
            return claret.array(host, device=queue)

        shared = {"np": np, "nan": np.nan, "inf": np.inf, "host_data": host_data}
        self.numpy = shared | {
            "xp": np,
            "sp": scipy,
            "data": host_data,
            "put": np.array,
            "new": lambda a: np.array(a, order="C"),
            "unaliased": lambda a: np.array(a) if isinstance(a, np.ndarray | np.generic) else a,
            "send": np.copyto,
            "evaluate": lambda *arrays: None,
            "device": None,
            "placed": {},
        }
        self.claret = shared | {
            "xp": claret,
            "sp": claret.scipy,
            "data": lambda *recipe: upload(host_data(*recipe)),
            "put": upload,
            "new": lambda a: claret.asarray(a, order="C"),
            "unaliased": lambda a: a,
            "send": claret.Array.set,
            "evaluate": claret.eval,
            "device": queue,
            "placed": {"device": queue},
        }
        self.steps = []  # each is a method of this class, and its arguments
        self.seen = []  # what Claret gave for each check

    def peek(self, expression):
        """The value in NumPy. Claret does not notice."""
        with warnings.catch_warnings(action="ignore"):
            return eval(expression, self.numpy)

    def run(self, statement):
        """Returns whether the statement was accepted. If NumPy refuses it, Claret must too."""
        self.steps.append((Twins.run, statement))
        try:
            with warnings.catch_warnings(action="ignore"):
                exec(statement, self.numpy)
        except REFUSALS as refusal:
            if "to C long" in str(refusal) and re.search(PREDICATES, statement):
                return False  # NumPy cannot compare bools with 2**63, or take its truth; Claret can
            try:
                exec(statement, self.claret)
            except REFUSALS:
                return False
            raise AssertionError(f"Claret accepts what NumPy refuses: {refusal}") from None
        exec(statement, self.claret)
        return True

    def check(self, expression, tolerance=None):
        """Without a tolerance, only the sign and payload of a NaN may differ."""
        self.steps.append((Twins.check, expression, tolerance))
        wanted = np.asarray(self.peek(expression))
        got = np.asarray(eval(expression, self.claret))
        self.seen.append(got)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        with np.errstate(all="ignore"):
            right = _agree(got.real, wanted.real, tolerance) & _agree(
                got.imag, wanted.imag, tolerance
            )
        if not right.all():
            at = tuple(int(k) for k in np.argwhere(~right)[0])
            raise AssertionError(f"{expression}{list(at)} is {got[at]!r}, not {wanted[at]!r}")

    def check_one_value(self, function, expression):
        """Claret's `function` of each item has the same bits, whichever kernel computes it."""
        self.steps.append((Twins.check_one_value, function, expression))
        apply, x = eval(f"{function}, {expression}", self.claret)
        never = claret.asarray(np.zeros(16, bool), device=x.device)
        alone = apply(claret.asarray(x.get(), device=x.device)).get()
        self.seen.append(alone)
        last = (-1,) * x.ndim
        for got, wanted in [
            (claret.where(never[0], False, apply(x)).get(), alone),
            (claret.where(never, False, apply(x[..., None])).get()[..., 0], alone),
            (apply(x[last]).get(), alone[last]),
        ]:
            assert_same_bits(got, wanted, f"{function} has two values for {expression}")


def listing(steps):
    return "\n".join(
        text
        if how is Twins.run
        else f"{how.__name__}({', '.join([text, *[x for x in rest if isinstance(x, str)]])})"
        for how, text, *rest in steps
    )


def replayed(steps, queue):
    twins = Twins(queue)
    for how, *arguments in steps:
        how(twins, *arguments)
    return twins


def assert_same_bits(got, wanted, what):
    """Only the sign and payload of a NaN may differ."""
    same = _agree(got.real, wanted.real, None) & _agree(got.imag, wanted.imag, None)
    if not same.all():
        at = tuple(int(k) for k in np.argwhere(~same)[0])
        raise AssertionError(f"{what}: {list(at)} is {got[at]!r}, not {wanted[at]!r}")


def shrunk(steps, queue, failure):
    """The steps without those that are not needed to fail in the same way."""

    def still_fails(trial):
        twins = Twins(queue)
        try:
            for how, *arguments in trial:
                how(twins, *arguments)
        except Exception as error:
            return type(error) is type(failure) and len(twins.steps) == len(trial)
        return False

    for k in reversed(range(len(steps) - 1)):
        if still_fails(steps[:k] + steps[k + 1 :]):
            steps = steps[:k] + steps[k + 1 :]
    return steps


def _agree(got, wanted, tolerance):
    if got.dtype.kind != "f":
        return got == wanted
    both_nan = np.isnan(got) & np.isnan(wanted)
    if tolerance is None:
        return both_nan | ((got == wanted) & (np.signbit(got) == np.signbit(wanted)))
    return both_nan | (got == wanted) | (abs(got.astype(np.float64) - wanted) <= tolerance)
