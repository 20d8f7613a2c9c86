"""repeat_until is the plain while loop, though the host seldom looks at its condition."""

import copy
import dataclasses
import signal
import threading
import warnings

import numpy as np
import pytest

import claret as cr
from claret.scipy import sparse
from claret.scipy.sparse import linalg


@pytest.fixture(autouse=True)
def no_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


def plain_loop(step, done, limit, *state):
    for _ in range(limit):
        if done(*state):
            break
        result = step(*state)
        state = state if result is None else result if isinstance(result, tuple) else (result,)
    return state


def looks_during(work):
    """How often the host has read from the device."""
    with cr.Profile() as profile:
        work()
    return sum(entry.name == "download" for entry in profile.entries())


def counter(start=0):
    return cr.array(start, "i4")


def collatz(n, count):
    return cr.where(n % 2 == 0, n // 2, 3 * n + 1), count + 1


def leapfrog(a, b, count):
    return b, (a + 2 * b) % 1000, count + 1


def smooth(u, count):
    u[1:-1] = (u[2:] + u[:-2]) // 2
    count += 1


def mixed(u, v, count):
    u[::2] += v[1::2]
    return u, (v * 3 + u) % 17, count + 1


def scribble(u, count):
    """It writes its argument, and returns another array."""
    u[0] += 1
    return u * 3 % 11, count + 1


def log_peak(u, peaks, count):
    peaks[count] = u.argmax()
    u[u.argmax()] -= 5
    return u, peaks, count + 1


STEPS = {leapfrog: 2, smooth: 1, mixed: 2, scribble: 1}


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("step", STEPS)
def test_it_is_the_plain_loop_for_any_number_of_steps(step, is_nested):
    compiled = cr.compile(step)

    def run(wanted, limit, *state):
        result = compiled.repeat_until(lambda *state: state[-1] >= wanted, limit, *state)
        return state if result is None else result

    loop = cr.compile(run, strict=True) if is_nested else run
    for wanted, limit in [(n, 60) for n in [*range(20), 45, 60, 61]] + [(9, 0), (9, 1), (9, 2)]:
        given, twins = (
            [cr.arange(8, dtype="i4") ** (k + 2) for k in range(STEPS[step])] + [counter()]
            for _ in range(2)
        )
        got = loop(wanted, limit, *given)
        right = plain_loop(step, lambda *state, n=wanted: state[-1] >= n, limit, *twins)
        assert [a.tolist() for a in (*got, *given)] == [a.tolist() for a in (*right, *twins)]
        assert [a is b for a in got for b in given] == [a is b for a in right for b in twins]


def test_the_host_looks_only_now_and_then():
    step = cr.compile(collatz)
    results = []
    looks = looks_during(
        lambda: results.extend(step.repeat_until(lambda n, _: n == 1, 999, counter(871), counter()))
    )
    assert [int(a) for a in results] == [1, 178]
    assert 0 < looks < 178 / 5


@pytest.mark.parametrize("length", range(1, 30, 3))
def test_a_step_that_the_loop_would_not_make_raises_nothing(length):
    def start(xp):
        return xp.arange(9, dtype="i4") * 7 % 10, xp.zeros(length, "i8"), xp.array(0, "i4")

    def is_full(u, peaks, count):
        return count == length

    got = cr.compile(log_peak).repeat_until(is_full, 100, *start(cr))
    assert [a.tolist() for a in got] == [
        a.tolist() for a in plain_loop(log_peak, is_full, 100, *start(np))
    ]


def test_an_error_comes_after_the_writes_of_the_steps_before_it():
    u, peaks = cr.arange(5, dtype="i4"), cr.full(7, -1)
    with pytest.raises(IndexError, match="index 7 is out of range"):
        cr.compile(log_peak).repeat_until(lambda u, *_: u.max() > 9, 100, u, peaks, counter())
    assert peaks.tolist() == [4, 3, 2, 1, 0, 4, 3]


def test_a_read_past_the_end_is_no_error_if_the_loop_has_ended():
    table = cr.arange(23)
    step = cr.compile(lambda total, k: (total + table[k], k + 1))
    total, _ = step.repeat_until(lambda _, k: k == 23, 100, cr.array(0), counter())
    assert total == sum(range(23))


def test_no_step_is_made_in_vain_if_it_might_never_end():
    length = cr.Function("int n", "int steps", "for (; n != 1; ++steps) n = n % 2 ? 3*n+1 : n/2;")
    step = cr.compile(lambda n, total: (n - 1, total + length(n)))
    assert step.repeat_until(lambda n, _: n == 0, 100, counter(5), counter()) == (0, 15)


@pytest.mark.parametrize("limit", [0, 1, 2, 3, 10, 99])
def test_a_condition_that_writes_is_asked_as_often_as_in_the_plain_loop(limit):
    calls = counter()

    def done(x):
        calls[...] += 1
        return x > 20

    cr.compile(lambda x: x + 1).repeat_until(done, limit, counter())
    assert calls == min(limit, 22)


def test_a_step_may_swap_its_buffers():
    def shift(a, b, k):
        b[1:] = a[:-1] + 1
        return b, a, k + 1

    def run(a, b):
        return cr.compile(shift).repeat_until(lambda *state: state[2] == 7, 99, a, b, counter())

    a, b = cr.zeros(9, "i4"), cr.zeros(9, "i4")
    assert run(a, b)[0] is b
    assert b.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 7]
    with pytest.raises(ValueError, match="swaps its arguments"):
        cr.compile(run, strict=True)(a, b)


def test_a_counter_picks_rows():
    def pivot(m, k):
        row = abs(m[:, k] * (np.arange(len(m), like=m) >= k)).argmax()
        m[k], m[row] = m[row].copy(), m[k].copy()
        m[k] += 1
        return m, k + 1

    host = np.random.default_rng(0).integers(-99, 99, (30, 30), "i4")
    loop = cr.compile(
        lambda m: cr.compile(pivot).repeat_until(lambda _, k: k == 30, 99, m, counter() + 0),
        strict=True,
    )
    got, _ = loop(cr.asarray(host))
    np.testing.assert_array_equal(
        got.get(), plain_loop(pivot, lambda _, k: k == 30, 99, host, np.int32(0))[0]
    )


def test_numbers_are_arguments_of_the_recording():
    step = cr.compile(lambda x, rate: (x * rate, rate))

    @cr.compile(strict=True)
    def decay(x, rate, floor):
        return step.repeat_until(lambda x, _: x < floor, 100, x, rate)[0]

    assert decay(cr.array(1.0), 0.5, 0.01) == 0.5**7
    assert decay(cr.array(1.0), 0.25, 1e-4) == 0.25**7
    assert decay.recordings == 1


def test_a_step_may_upload():
    step = cr.compile(lambda x: x + np.array([1, 2]))
    loop = cr.compile(lambda x: step.repeat_until(lambda x: x[0] > 8, 99, x), strict=True)
    assert [loop(cr.array([k, 0])).tolist() for k in range(3)] == [[9, 18], [9, 16], [9, 14]]
    assert loop.recordings == 1


@dataclasses.dataclass
class Search:
    bounds: tuple
    goal: cr.Array
    name: str = "root"


def test_the_state_may_be_nested():
    @cr.compile
    def bisect(search):
        low, high = search.bounds
        middle = (low + high) // 2
        is_low = middle * middle <= search.goal
        bounds = cr.where(is_low, middle, low), cr.where(is_low, high, middle)
        return Search(bounds, search.goal)

    def is_narrow(search):
        return (search.bounds[1] - search.bounds[0] <= 1).all()

    first = Search((cr.zeros(3, "i8"), cr.full(3, 2**30)), cr.array([99, 100, 10**15]))
    results = []
    assert looks_during(lambda: results.append(bisect.repeat_until(is_narrow, 99, first))) < 15
    assert results[0].bounds[0].tolist() == [9, 10, 31622776]
    assert results[0].goal is first.goal


class Walker:
    def __init__(self):
        self.place, self.steps, self.draws = cr.array(0.0), 0, cr.random.default_rng(1)

    @cr.compile
    def walk(self):
        self.place = self.place + self.draws.random()
        self.steps += 1


def test_a_step_may_draw_and_change_objects():
    walker = Walker()
    twin = copy.deepcopy(walker)
    walker.walk.repeat_until(lambda: walker.place > 9, 100)
    plain_loop(lambda: Walker.walk.__wrapped__(twin), lambda: twin.place > 9, 100)
    assert (walker.steps, walker.place) == (twin.steps, twin.place)
    assert walker.draws.random() == twin.draws.random()


def test_the_state_and_the_condition_may_be_on_the_host():
    step = cr.compile(lambda x, k: (x * 2, k + 1))
    assert step.repeat_until(lambda x, _: x > 1000, 50, cr.array(1), 0) == (1024, 10)
    assert step.repeat_until(lambda _, k: k == 7, 50, cr.array(1), 0) == (128, 7)


def test_a_step_that_changes_a_local_object_is_never_recorded_just_once():
    def outer(x):
        seen = []

        def step(x):
            seen.append(1)
            return x * 2

        return cr.compile(step).repeat_until(lambda x: x > 1000, 50, x), len(seen)

    with pytest.warns(RuntimeWarning, match="cannot loop on a step that changes seen"):
        assert cr.compile(outer)(cr.array(1)) == (1024, 10)


def test_loops_nest_and_explain_shows_them():
    inner = cr.compile(collatz)

    @cr.compile
    def search(start, _):
        return start + 1, inner.repeat_until(lambda n, _: n == 1, 999, start + 1, counter())[1]

    @cr.compile(strict=True)
    def first_long_one(start):
        return search.repeat_until(lambda _, length: length > 100, 99, start, counter())

    assert first_long_one(counter(2)) == (27, 111)
    assert first_long_one(counter(27)) == (31, 106)
    assert first_long_one.explain(counter(2)).count("A loop with a condition begins") == 3


def test_derivatives_go_through_the_steps_that_are_made():
    step = cr.compile(lambda x: x * x)
    assert cr.grad(lambda x: step.repeat_until(lambda x: x > 100, 9, x))(cr.array(2.0)) == 8 * 2**7


def test_a_step_may_take_a_gradient():
    slope = cr.grad(lambda x: ((x - 3) ** 2).sum())
    descend = cr.compile(lambda x: x - 0.1 * slope(x))
    results = []
    looks = looks_during(
        lambda: results.append(
            descend.repeat_until(lambda x: abs(x - 3).max() < 1e-5, 999, cr.zeros(4))
        )
    )
    np.testing.assert_allclose(results[0].get(), 3, atol=1e-5)
    assert looks < 25


def test_ctrl_c_ends_a_loop_that_never_would():
    step = cr.compile(lambda x: x + 1)
    step.repeat_until(lambda x: x > 5, 10**15, cr.array(0))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            step.repeat_until(lambda x: x < 0, 10**15, cr.array(0))
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((lambda x: x > 0, -1, 3), ValueError, "cannot make -1 calls"),
        ((lambda x: x > 0, 2.5, 3), TypeError, "takes a function and an integer"),
        ((lambda x: x > 0, 5, 3), ValueError, r"must have one item, not shape \(3,\)"),
        ((lambda x, y: x[0] > 0, 5, 3, 3), TypeError, "an entry for each of its 2 arguments"),
    ],
)
def test_misuse_is_named(arguments, error, message):
    done, limit, *sizes = arguments
    with pytest.raises(error, match=message):
        cr.compile(lambda x, *_: x + 1).repeat_until(done, limit, *map(cr.zeros, sizes))


def laplacian(n=200):
    return sparse.diags_array([-1.0, 2.05, -1.0], offsets=[-1, 0, 1], shape=(n, n)).tocsr()


def as_operator(a):
    return linalg.LinearOperator(a.shape, lambda x: a @ x, dtype=a.dtype)


@pytest.mark.parametrize("convert", [lambda a: a, as_operator, lambda a: a.toarray()])
@pytest.mark.parametrize("solver", [linalg.cg, linalg.bicgstab, linalg.gmres])
def test_a_solver_works_in_a_compiled_function(solver, convert):
    a = convert(laplacian())

    def implicit_step(u):
        x, info = solver(a, u, rtol=1e-4)
        return x / cr.linalg.norm(x), info

    compiled = cr.compile(implicit_step, strict=True)
    for u in cr.ones(200), cr.linspace(0, 1, 200), cr.cos(cr.arange(200.0)):
        (got, info), (right, _) = compiled(u), implicit_step(u)
        assert info == 0
        np.testing.assert_allclose(got.get(), right.get(), atol=1e-3 * float(abs(right).max()))
    assert compiled.recordings == 1


def test_a_compiled_solver_says_when_it_has_not_converged():
    a = laplacian()
    solve = cr.compile(lambda b: linalg.cg(a, b, maxiter=5), strict=True)
    assert [solve(b)[1] for b in (cr.zeros(200), cr.ones(200), cr.zeros(200))] == [0, 5, 0]


def test_an_operator_with_a_state_of_its_own_is_not_recorded():
    a, calls = laplacian(), []

    def product(x):
        calls.append(1)
        return a @ x

    operator = linalg.LinearOperator(a.shape, product, dtype=a.dtype)
    with pytest.warns(RuntimeWarning, match="changes calls"):
        assert cr.compile(lambda b: linalg.cg(operator, b))(cr.ones(200))[1] == 0
    assert len(calls) > 20
