"""A compiled function gives what the plain one gives, and nothing about it goes stale."""

import collections
import concurrent.futures
import copy
import dataclasses
import gc
import math
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import claret as cr
from bench import programs
from judge import needs_doubles

pytestmark = pytest.mark.filterwarnings("error:compile")


def ramp(*shape, first=0):
    return np.arange(first, first + math.prod(shape), dtype="f").reshape(shape)


def same(got, wanted):
    np.testing.assert_array_equal(np.asarray(got), wanted, strict=True)


def wave(u, v, dt):
    u[1:-1] += dt * (v[2:] - v[:-2])
    return u, v * 0.99, dt


@cr.compile
def doubled(x):
    return 2 * x


def test_calls_write_their_arguments_and_record_once():
    step = cr.compile(wave)
    u, v = ramp(40), ramp(40) ** 2
    du, dv = cr.asarray(u), cr.asarray(v)
    inner, waiting, snapshot = du[1:-1], du + 1, du.copy()
    for dt in (0.5, 0.25, -3.0):
        u, v, _ = wave(u, v, dt)
        new, dv, back = step(du, dv, dt)
        assert back == dt and type(back) is float
    new[0] = u[0] = 7
    for got, wanted in [(du, u), (dv, v), (inner, u[1:-1]), (snapshot, ramp(40))]:
        same(got, wanted)
    same(waiting, ramp(40) + 1)
    assert step.recordings == 1


def test_arguments_and_results_may_be_nested():
    pair = collections.namedtuple("pair", "low high")

    @cr.compile
    def step(state, *, mode="add"):
        x, (y, rate) = state["x"], state["rest"]
        return {
            "x": x + y if mode == "add" else x - y,
            "rest": [y * rate, rate],
            "p": pair(x, None),
        }

    x = cr.asarray(ramp(4))
    for mode, wanted in [("add", 2 * ramp(4)), ("subtract", 0 * ramp(4)), ("add", 2 * ramp(4))]:
        result = step({"x": x, "rest": [x.copy(), 3]}, mode=mode)
        same(result["x"], wanted)
        same(result["rest"][0], 3 * ramp(4))
        assert result["rest"][1] == 3 and type(result["p"]) is pair and result["p"].high is None
    assert step.recordings == 2


def test_arithmetic_on_numbers_is_exact_and_records_nothing():
    def step(x, t, dt, n):
        assert isinstance(dt, float) and isinstance(n, int)
        gain = cr.full_like(x, 0.5 * dt**2) if dt > 0 else -dt
        x = x * gain + np.maximum(x, t) + (x.astype("i4") < n) + cr.asarray(t, "f4") / 3
        x[x > 2 * t] = x[x > 2 * t] / (n + 1)
        return x, t + dt, dt, (n * 2**70 + 1) % 1000

    compiled, x = cr.compile(step), cr.asarray(ramp(9))
    for numbers in [(0.1, 0.3, 5), (1.7, 1e-3, 2), (0.2, -1.0, 7), (4.0, -0.7, 0), (0.0, 2.0, 1)]:
        got, wanted = compiled(x, *numbers), step(x, *numbers)
        same(got[0], wanted[0].get())
        assert got[1:] == wanted[1:]
    assert compiled.recordings == 2  # one for each way of the branch
    with pytest.raises(ZeroDivisionError):
        cr.compile(lambda x, t: x * (1 / t))(x, 0.0)


def test_a_number_whose_value_is_used_gets_a_recording_for_each_value():
    def step(x, n, t):
        return x[:n] * math.sqrt(t) + np.float32(2) * t + len(f"{t}") + sum(range(n))

    compiled, x = cr.compile(step), cr.asarray(ramp(9))
    for numbers in [(3, 4.0), (3, 2.25), (5, 4.0), (3, 4.0)]:
        same(compiled(x, *numbers), step(x, *numbers).get())
    assert compiled.recordings == 3


def test_numbers_are_weak_and_must_fit():
    @cr.compile
    def add(a, n):
        a[:2] += n
        return a * n

    a = cr.zeros(3, "u1")
    same(add(a, 3), np.uint8([9, 9, 0]))
    with pytest.raises(OverflowError, match="300 is out of range for uint8"):
        add(a, 300)
    same(a, np.uint8([3, 3, 0]))


def test_numpy_scalars_keep_their_dtype_and_record_nothing():
    def step(x, t, n):
        t = t + np.float16(0.25) if t >= 0 else t
        return x * np.abs(t) + n, t, n * np.int8(2)

    compiled, x = cr.compile(step), cr.asarray(np.int8([1, 2]))
    for numbers in [(np.float16(1), np.int8(3)), (np.float16(0.5), np.int8(-4))]:
        for got, wanted in zip(compiled(x, *numbers), step(x.get(), *numbers), strict=True):
            same(got, wanted)
    assert compiled.recordings == 1


def test_numbers_act_as_themselves_in_python():
    def step(a, t, n):
        try:
            rate = 1 / t
        except ZeroDivisionError:
            rate = 0.0
        a = a * rate + ((t > 1) is True) + pow(n, 2, 5)
        return cr.repeat(a, n), cr.bincount(cr.clip(a.astype("i4"), 0, n - 1), minlength=n)

    compiled, a = cr.compile(step), cr.asarray(ramp(6))
    for numbers in [(0.0, 3), (2.0, 3), (0.5, 3)]:
        for got, wanted in zip(compiled(a, *numbers), step(a, *numbers), strict=True):
            same(got, wanted.get())


def test_objects_among_the_arguments_are_followed():
    @dataclasses.dataclass
    class Settings:
        u: cr.Array
        rate: float

    scale = cr.compile(lambda given: dataclasses.replace(given, u=given.u * given.rate))
    settings = Settings(cr.asarray(ramp(4)), 2.0)
    same(scale(settings).u, 2 * ramp(4))
    settings.rate = 3.0
    same(scale.repeat(2, settings).u, 9 * ramp(4))
    assert scale.recordings == 1
    assert cr.compile(lambda a, b: a is b)(settings.u, settings.u)


def test_a_function_of_no_arrays_follows_the_default_queue():
    fill, first, other = cr.compile(lambda x: cr.full(3, x, "f")), cr.default_queue(), cr.Queue()
    assert fill(1.0).device == first
    cr.set_default_queue(other)
    try:
        assert fill(1.0).device == other
    finally:
        cr.set_default_queue(first)


def test_captured_arrays_are_read_and_written_afresh():
    weights, calls = cr.asarray(ramp(4)), cr.zeros((), "i4")

    @cr.compile
    def step(x):
        calls[...] += 1
        weights[0] += 1
        return x * weights

    x = cr.ones(4, "f")
    same(step(x), np.float32([1, 1, 2, 3]))
    weights *= 2
    same(step(x), np.float32([3, 2, 4, 6]))
    assert step.recordings == 1
    same(step(weights), np.float32([16, 4, 16, 36]))  # the argument is the captured array
    same(step(x), np.float32([5, 2, 4, 6]))
    same(step(weights), np.float32([36, 4, 16, 36]))
    assert calls == 5


def test_a_lent_buffer_keeps_its_place():
    a = cr.asarray(ramp(8))
    address = cr.opencl.data(a)
    step = cr.compile(lambda x: x.__setitem__(..., cr.roll(x, 1)))
    assert step.repeat(3, a) is None
    same(a, np.roll(ramp(8), 3))
    assert cr.opencl.data(a) == address


def test_generators_go_on_drawing():
    def draw(random):
        return random.random(5, "f") + random.integers(0, 9, 5, "i4").astype("f")

    plain, captured, passed = (cr.random.default_rng(3) for _ in range(3))
    steps = cr.compile(lambda: draw(captured)), cr.compile(draw)
    local = cr.compile(lambda: draw(cr.random.default_rng(3)))
    for k in range(4):
        if k == 2:
            plain.position = captured.position = passed.position = 2**63 + 5
        wanted = draw(plain).get()
        same(steps[0](), wanted)
        same(steps[1](passed), wanted)
        same(local(), draw(cr.random.default_rng(3)).get())
    assert captured.position == passed.position == plain.position
    assert steps[0].recordings == steps[1].recordings == 1


OUTER = cr.random.default_rng(0)
OTHER_QUEUE = cr.Queue()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: float(x[0]), "a compiled function cannot read items on the host"),
        (lambda x: x if x.sum() > 0 else -x, "choose with where"),
        (lambda x: np.asarray(x), "get: a compiled function cannot read"),
        (lambda x: x[x > 0], "shape depends on the items"),
        (lambda x: cr.unique(x), "unique: a compiled function cannot"),
        (lambda x: cr.bincount(x.astype("i4")), "bincount: .* give a minlength"),
        (lambda x: cr.opencl.data(x), "cannot hand a buffer"),
        (lambda x: x + cr.ones(4, device=OTHER_QUEUE), "two queues"),
        (lambda x: cr.random.default_rng().random(3), "same seed at every call"),
        (lambda x: copy.copy(OUTER).random(3), "can only draw"),
    ],
)
def test_what_cannot_be_replayed_runs_as_plain_code_or_is_refused(function, message):
    def step(x):
        x += 1
        return function(x)

    x = cr.asarray(ramp(4))
    with pytest.raises(ValueError, match=message):
        cr.compile(step, strict=True)(x)
    same(x, ramp(4))
    if "two queues" in message:
        return
    compiled = cr.compile(step)
    with pytest.warns(RuntimeWarning, match=message) as warned:
        for _ in range(3):
            compiled(x)
    assert (len(warned), compiled.recordings, warned[0].filename) == (1, 1, __file__)
    same(x, ramp(4) + 3)


def test_a_bad_index_is_reported_as_in_plain_code():
    @cr.compile
    def write(a, b, places):
        a += 1
        b[places] = a[:2]
        a += 1

    read = cr.compile(lambda a, places: a[places] + 1)
    a, b = cr.asarray(ramp(4)), cr.zeros(6, "f")
    good, bad = cr.asarray([3, 0]), cr.asarray([1, 99])
    write(a, b[1:5], good)
    with pytest.raises(IndexError, match="index 99"):
        write(a, b[1:5], bad)
    same(a, ramp(4) + 3)
    same(b, np.float32([0, 2, 0, 0, 1, 0]))
    same(read(a, good), np.float32([7, 4]))
    for poisoned in (read(a, bad), doubled(read(a, bad))):
        with pytest.raises(IndexError, match="index 99"):
            poisoned.get()


def test_snippets_kernels_products_transforms_and_compiled_functions_work_inside():
    cube = cr.Function("T a", "T b", "a * a * a")
    source = "kernel void add(global float* p, float n) { p[get_global_id(0)] += n; }"
    add = cr.Program(source).kernel("add")

    def step(m, n):
        add(m[:, 1].size, m[:, 1], n)
        add(m.size, m, n * 2)
        return doubled(cr.fft.fft(cube(m) @ m)), cr.sort(m.ravel()).cumsum(), doubled.repeat(2, m)

    compiled = cr.compile(step)
    a, b = (cr.asarray(ramp(40, 40) % 3) for _ in range(2))
    for n in (1.0, -2.0):
        for got, wanted in zip(compiled(a, n), step(b, n), strict=True):
            same(got, wanted.get())
    assert compiled.recordings == 1
    assert "add" in compiled.explain(a, 0.0)
    same(a, b.get())


def test_repeat_feeds_the_results_back():
    step = cr.compile(wave)
    state = ramp(40), ramp(40) ** 2, 0.5
    got = step.repeat(300, cr.asarray(state[0]), cr.asarray(state[1]), 0.5)
    for _ in range(300):
        state = wave(*state)
    same(got[0], state[0])
    assert step.recordings == 1 and got[2] == 0.5

    x = cr.asarray(ramp(8))
    same(doubled.repeat(3, x), 8 * ramp(8))
    same(cr.compile(lambda a: a[1:] + a[:-1]).repeat(6, x), np.float32([192, 256]))
    same(cr.compile(lambda s: [s[1], s[0] + s[1]]).repeat(4, [x, x])[1], 8 * ramp(8))
    assert cr.compile(lambda t, n: (t + 0.5, n + 1)).repeat(10, 0.0, 0) == (5.0, 10)
    assert doubled.repeat(0, x) is x
    with pytest.raises(TypeError, match="an entry for each of its 2 arguments"):
        cr.compile(lambda a, dt: a * dt).repeat(3, x, 2.0)
    with pytest.raises(ValueError, match="cannot make -1 calls"):
        doubled.repeat(-1, x)


# A pass of several steps writes to one more array, and on a CPU keeps some rows of each step.
@pytest.mark.parametrize(("traits", "arrays"), [("passes=0", 3), ("", 4.7)])
def test_memory_grows_with_neither_the_repeats_nor_the_recordings(traits, arrays):
    queue = cr.Queue(traits=traits)
    x = cr.zeros(100_000, "f", device=queue)
    step = cr.compile(lambda x: cr.roll(x, 1) + 1)
    assert step.repeat(2000, x)[0] == 2000
    assert queue.stats().peak_bytes < (arrays + 0.2) * x.nbytes

    ones = cr.compile(lambda x, n: x[:n] + cr.asarray(np.ones(n, "f"), device=queue))
    with pytest.warns(RuntimeWarning, match="keeps being recorded again"):
        for n in range(1000, 1200):
            ones(x, n)
    assert queue.stats().bytes_in_use < 1.1 * x.nbytes + 65 * 5000
    del ones
    gc.collect()
    assert queue.stats().bytes_in_use < 1.1 * x.nbytes


def test_a_lack_of_memory_surfaces_as_in_plain_code():
    @cr.compile
    def step(x):
        x += 1
        return cr.tile(x, 100)

    queue = cr.Queue()
    x = cr.asarray(ramp(10_000), device=queue)
    queue.memory_limit = 10 * x.nbytes
    tiled = step(x)
    with pytest.raises(MemoryError):
        tiled.finish()
    same(x, ramp(10_000) + 1)


# The start of a script. Between two steps, a[0] + b[0] is zero.
BALANCED_STEP = """if True:
        import claret as cr
        @cr.compile
        def step(a, b):
            a += 1
            b -= 1
        a, b = cr.zeros(4, "i4"), cr.zeros(9, "i4")
        step.repeat(500, a, b)
"""


def test_ctrl_c_ends_a_repeat_between_two_steps():
    script = f"""{BALANCED_STEP}
        try:
            print(flush=True)
            step.repeat(10**12, a, b)
        except KeyboardInterrupt:
            print(int(a[0] + b[0]))
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        threading.Timer(0.3, child.send_signal, [signal.SIGINT]).start()
        assert child.communicate(timeout=100)[0].strip() == b"0"


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGALRM")
def test_a_signal_handler_runs_between_two_steps_of_a_repeat():
    script = f"""{BALANCED_STEP}
        import signal, sys
        signal.signal(signal.SIGALRM, lambda *_: sys.exit(7 + int(a[0] + b[0])))
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        step.repeat(10**12, a, b)
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=100, check=False).returncode == 7


def test_threads_share_a_function():
    rate = 1.0

    @cr.compile
    def scale(x, n):
        return x * n * rate

    def work(n):
        return all(scale(cr.asarray(ramp(4)), n)[3] == 3 * n * rate for _ in range(20))

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for rate in (1.0, 2.0, 3.0):  # noqa: B007 (the function captures it)
            assert all(pool.map(work, range(4)))


def test_methods_and_pickles():
    class Counter:
        def __init__(self, first):
            self.total = cr.full(2, first, "f")

        @cr.compile
        def add(self, n):
            self.total += n

    a, b = Counter(0), Counter(10)
    a.add(1)
    b.add.repeat(3, 2)
    a.add(4)
    assert (a.total[0], b.total[0], a.add.recordings) == (5, 16, 1)
    assert pickle.loads(pickle.dumps(doubled)) is doubled
    assert pickle.loads(pickle.dumps(cr.compile(wave))).__name__ == "wave"


def test_explain_and_profiles_show_the_plan():
    step, u = cr.compile(wave), cr.asarray(ramp(40))
    text = step.explain(u, u + 1, 0.5)
    assert "kernel void map_" in text
    same(u, ramp(40))
    v = cr.asarray(ramp(40))
    with cr.Profile() as profile:
        step.repeat(5, u, v, 0.5)
    calls = sum(entry.calls for entry in profile.entries() if entry.kind == "kernel")
    assert calls == 5 * text.count("// Kernel")


@needs_doubles
@pytest.mark.parametrize("row", programs.rows(False, 0.01), ids=lambda row: row.name)
def test_whole_programs_agree_with_numpy(row):
    wanted = row.inputs()
    got = cr.compile(lambda *state: row.formula(cr, *state)).repeat(4, *map(cr.array, wanted))
    with np.errstate(all="ignore"):
        for _ in range(4):
            wanted = row.formula(np, *wanted)
    for a, b in zip(got, wanted, strict=True):
        np.testing.assert_allclose(a.get(), b, 1e-9, 1e-12)


def test_a_method_of_a_class_with_slots():
    class Bare:
        __slots__ = ("total",)

        @cr.compile
        def add(self, x):
            self.total = self.total + x

    first, second = Bare(), Bare()
    first.total, second.total = cr.zeros(2, "f"), cr.ones(2, "f")
    for instance in (first, second, first):
        instance.add(cr.ones(2, "f"))
    assert first.total.tolist() == second.total.tolist() == [2, 2]


@pytest.mark.parametrize(
    "statements",
    [
        "r = m[k] * 2",
        "m[k] += 1; r = m[:, j] + 0",
        "row = m[k]; row[1:] *= 3; r = m + 0",
        "row = m[k]; m += 1; r = row + 0",
        "row, column = m[k], m[:, j]; row[:] = 7; column -= 1; r = row.copy()",
        "m[k], m[j] = m[j], m[k]; r = m.sum()",
        "flat = m[:, j].ravel(); flat += 1; m[k].ravel()[0] = -1; r = flat",
        "row = m.reshape(2, 2, 4)[k % 2][j % 2]; row += 5; m[0] = 0; r = row * 1",
        "row = m[k]; row[row > 5] = 0; m += 3; row[row > 5] += 1; r = m[k, j]",
    ],
)
def test_a_view_may_be_at_an_index_on_the_device(statements):
    scope = {}
    exec(f"def f(m, v):\n k, j = v.argmax(), v.argmin()\n {statements}\n return r", scope)
    compiled = cr.compile(scope["f"], strict=True)
    for v in [0, 5, 2, 3], [9, 5, 2, 3], [1, 1, 1, 1]:
        host = np.arange(16, dtype="i4").reshape(4, 4)
        m = cr.asarray(host)
        assert compiled(m, cr.array(v)).tolist() == scope["f"](host, np.array(v)).tolist()
        assert m.tolist() == host.tolist()


def test_such_a_view_is_checked_and_cannot_be_returned():
    m, v = cr.ones((3, 4)), cr.array([0, 1, 5])
    with pytest.raises(IndexError, match="5 is out of range"):
        cr.compile(lambda m, v: (m[v.max()], m + 1)[1], strict=True)(m, v)
    with pytest.raises(ValueError, match=r"a view at a computed index; copy\(\) it"):
        cr.compile(lambda m, v: m[v.argmax()], strict=True)(m, v)
    slope = cr.compile(lambda m, v: cr.grad(lambda x: (x * x).sum())(m[v.argmax()]), strict=True)
    assert slope(m, v).tolist() == [2] * 4
