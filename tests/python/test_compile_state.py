"""A compiled function sees what it captures change, and keeps its state, as the plain one does."""

import collections
import contextlib
import copy
import dataclasses
import enum
import functools
import gc
import importlib
import itertools
import json
import logging
import math
import random
import signal
import sys
import threading
import time
import types
import typing
import warnings
import weakref

import numpy as np
import pytest

import claret as cr
from claret.scipy import sparse

pytestmark = pytest.mark.filterwarnings("error:compile")


def one():
    return cr.ones(1, "f")


def plainly(x):
    """The value as Python's own, which can be compared."""
    if isinstance(x, cr.Array | np.ndarray | np.generic):
        return str(x.dtype), x.tolist()
    if isinstance(x, list | tuple | collections.deque):
        return type(x).__name__, [plainly(entry) for entry in x]
    if isinstance(x, dict):
        return type(x).__name__, [(key, plainly(entry)) for key, entry in x.items()]
    return plainly(vars(x)) if hasattr(x, "__dict__") else (type(x).__name__, x)


def agrees(most_recordings=None, warning=None):
    """Runs a story twice: with a `compile` that does nothing, and with the real one."""

    def decorate(story):
        def test():
            compiled = []

            def compile(function):
                compiled.append(cr.compile(function))
                return compiled[-1]

            wanted = [plainly(x) for x in story(lambda function: function)]
            with warnings.catch_warnings(record=True, action="always") as warned:
                assert [plainly(x) for x in story(compile)] == wanted
            messages = [str(entry.message) for entry in warned]
            assert len(messages) == (warning is not None), messages
            assert all(warning in text and __file__ in text for text in messages), messages
            assert warning or max(function.recordings for function in compiled) <= most_recordings

        return test

    return decorate


# State that a step keeps.


@agrees(1)
def test_momentum(compile):
    class Optimiser:
        v = None

        def step(self, g):
            self.v = 0.5 * self.v + g
            return self.v

    optimiser = Optimiser()
    optimiser.v = 0 * one()
    step = compile(optimiser.step)
    for _ in range(3):
        result = step(one())
        yield result, result is optimiser.v


@agrees(1)
def test_a_swap_of_two_buffers(compile):
    state = types.SimpleNamespace(a=0 * one(), b=0 * one())
    first = state.a

    @compile
    def step():
        state.b[...] = state.a + 1
        state.a, state.b = state.b, state.a

    for _ in range(5):
        step()
        yield state, state.a is first


@agrees(2)
def test_state_that_is_made_at_the_first_call(compile):
    state = types.SimpleNamespace(v=None)

    @compile
    def step(g):
        if state.v is None:
            state.v = cr.zeros(1, "f")
        state.v += g
        return state.v

    for _ in range(4):
        yield step(one())


@agrees(3)
def test_kept_numbers(compile):
    class Adam:
        def __init__(self):
            self.t, self.betas, self.m = 0, (0.5, 0.25), {"w": 0 * one()}

        def __call__(self, g):
            self.t += 1
            self.m = {key: self.betas[0] * m + g for key, m in self.m.items()}
            return self.m["w"] / (1 - self.betas[0] ** self.t)

    step = compile(adam := Adam())
    for k in range(20):
        adam.betas = (0.5 + (k > 9) * k / 64, 0.25)
        yield step(one()), adam


COUNT = 0


@agrees(2)
def test_globals_closures_classes_and_functions_keep_state(compile):
    global COUNT
    COUNT, total = 0, 0 * one()

    class Tally:
        made = 0

    def helper(x, seen=[0]):  # noqa: B006
        helper.calls += 1
        seen[0] += 2
        return x + seen[0]

    @compile
    def step(x):
        global COUNT
        nonlocal total
        COUNT += 1
        Tally.made += 3
        total = total + helper(x) * COUNT

    helper.calls = 0
    for _ in range(6):
        step(one())
        yield COUNT, total, Tally.made, helper.calls


@agrees(4)
def test_containers_keep_state(compile):
    Pair = collections.namedtuple("Pair", "u t")

    @dataclasses.dataclass(frozen=True, slots=True)
    class Frozen:
        pair: Pair

    state = {"last": collections.deque([one()], maxlen=3), "frozen": Frozen(Pair(one(), 0.0))}

    @compile
    def step():
        u, t = state["frozen"].pair
        state["frozen"] = dataclasses.replace(state["frozen"], pair=Pair(u + t, t + 0.5))
        state["last"].append(sum(state["last"]))

    for _ in range(8):
        step()
        yield state["last"], state["frozen"].pair


# What changes between calls.

RATE = 1


@agrees(4)
def test_changed_captures(compile):
    global RATE
    RATE, host, w = 1, np.float32([1]), one()
    step = compile(lambda x: x * RATE + host + w)
    yield step(one())
    for RATE in (2, 3, 4):  # noqa: B007
        yield step(one())
    host[:] = 5
    yield step(one())
    w = w + 1
    yield step(one())
    RATE = 0.5
    yield step(one())


@agrees(10)
def test_changed_code_and_attributes(compile):
    class Base:
        gain = 1

        def act(self, x):
            return x * self.gain

        def __rmul__(self, x):
            return self.act(x) + self.offset

        @property
        def offset(self):
            return getattr(self, "extra", 0)

    class Layer(Base):
        pass

    layer = Layer()
    step = compile(lambda x: x * layer)
    changes = [
        lambda: setattr(Base, "gain", 2),
        lambda: setattr(Layer, "gain", 3),
        lambda: setattr(layer, "gain", 4),
        lambda: setattr(layer, "extra", -0.0),
        lambda: setattr(Layer, "act", lambda self, x: -x),
        lambda: delattr(Layer, "act"),
        lambda: setattr(layer, "__class__", Base),
    ]
    yield step(one())
    for change in changes:
        change()
        yield step(one())


@agrees(6)
def test_changed_arguments(compile):
    class Settings:
        rate = 1

    module = types.ModuleType("settings")
    module.rate = 1
    step = compile(lambda x, source, span: x * source.rate + span.stop)
    for source in (Settings, module):
        yield step(one(), source, range(0, 5, 2))
        source.rate = 2
        yield step(one(), source, range(0, 5, 2))
        yield step(one(), source, range(0, 6, 2))


@agrees(1)
def test_an_argument_is_changed(compile):
    @compile
    def rename(d, items):
        d["b"] = d.pop("a")
        items.append(d["b"] + items.pop(0))

    for k in range(3):
        a, d, items = one() * k, {}, [k]
        d["a"] = a
        rename(d, items)
        yield d, items, d["b"] is a


@agrees(3)
def test_objects_that_become_one(compile):
    boxes = [[one()], [one()]]

    @compile
    def step():
        boxes[0][0] = boxes[0][0] + 1
        return boxes[1][0] * 2

    yield step()
    boxes[1] = boxes[0]
    yield step()
    boxes[1] = [one()]
    yield step()


@agrees(1)
def test_what_the_function_never_looks_at_may_change(compile):
    model = types.SimpleNamespace(w=one(), losses=[], log=sys.stdout, verbose=False)

    @compile
    def step(x):
        if model.verbose:
            print(model.losses, file=model.log)
        return model.w * x

    for _ in range(5):
        model.losses.append(step(one()))
    yield model.losses


@agrees(1)
def test_a_new_closure_at_each_call(compile):
    apply = compile(lambda f, x: functools.partial(f, 2)(x))
    for k in range(4):
        w = one() * k
        yield apply(lambda n, x, w=w: n * x * w, one())


@agrees(1)
def test_reseeding(compile):
    draw = compile(lambda: cr.random.rand(2))
    for seed in (1, 1, 2):
        cr.random.seed(seed)
        yield draw(), draw(), cr.random.rand(1)


def test_a_first_draw_may_be_compiled(monkeypatch):
    monkeypatch.setattr(cr.random, "_shared", None)
    draw = cr.compile(lambda: cr.random.rand(2))
    assert len({*draw().tolist(), *draw().tolist()}) == 4


@agrees(3)
def test_a_sparse_matrix_changes(compile):
    a = sparse.coo_array((np.float32([1, 2, 3]), ([0, 0, 1], [0, 0, 1])))
    step = compile(lambda x: a @ x)
    x = cr.ones(2, "f")
    yield step(x)
    a.sum_duplicates()
    a *= 3
    yield step(x)
    a.data[0] = 7
    yield step(x)


# Numbers and errors.


@agrees(2)
def test_numbers_are_numbers(compile):
    @compile
    def step(x, t):
        return cr.r_[x, t], np.result_type(np.float32, t).name, cr.array([cr.cos(t), t], "f")

    for t in (0.5, 1.5, 2.5):
        yield step(one(), t)


@agrees(2)
def test_code_that_could_tell_a_placeholder_gets_the_number(compile):
    step = compile(lambda x, t: x * (type(t) is float) + np.where(True, np.float32(1), t))
    for t in (0.5, 1.5):
        yield step(one(), t)


@agrees(warning="cannot read items on the host")
def test_a_handler_does_not_catch_the_obstacle(compile):
    @compile
    def total(a):
        try:
            return float(a.sum())
        except ValueError:
            return 0

    yield total(one()), total(2 * one())


@agrees(2)
def test_a_handler_catches_an_error_of_the_device(compile):
    state = types.SimpleNamespace(calls=0, failures=0, sum=cr.zeros(3, "f"))

    @compile
    def invert(a):
        state.calls += 1
        state.sum[0] += 1
        try:
            return cr.linalg.inv(a)
        except np.linalg.LinAlgError:
            state.failures += 1
            return a

    for scale in (1, 0, 2, 0, 4):
        yield invert(cr.eye(2, dtype="f") * scale), state


@agrees(3)
def test_an_error_leaves_what_the_plain_call_leaves(compile):
    state = types.SimpleNamespace(t=0, a=cr.zeros(64, "u1"))

    @compile
    def step(n, place):
        state.t += 1
        state.a[0] += 1
        state.a[place] = 9
        state.a[1] += n
        state.t += 1

    for n, place in [(1, 5), (1, 6), (300, 7), (1, 99), (2, 8)]:
        with contextlib.suppress(OverflowError, IndexError):
            step(n, cr.asarray([place]))
        yield state


@agrees(4)
def test_a_loop_over_a_container_goes_on(compile):
    double = compile(lambda table, key: table.__setitem__(key, table[key] * 2))
    for table in ({"gone": 0, "a": 1.0, "b": 2.0}, collections.OrderedDict(gone=0, a=1.0, b=2.0)):
        del table["gone"]
        for key in table:
            double(table, key)
        yield table


@agrees(4)
def test_attributes_of_subclasses(compile):
    class Parameter(cr.Array):
        pass

    class Rate(float):
        pass

    class Pair(collections.namedtuple("Pair", "a b")):
        pass

    mode = enum.Enum("Mode", {"ONE": {"k": 1}}).ONE
    w, rate, pair, add = Parameter(one()), Rate(2), Pair(1, 2), functools.partial(cr.add, 1)

    @compile
    def step(w, pair):
        w -= add(w.grad) * rate.k * pair.k * add.k * mode.value["k"]
        step.calls += 1

    step.calls = 0
    for k in (1, 2, 3, 4):
        w.grad, rate.k, pair.k, add.k, mode.value["k"] = one() * k, k, k, k, k
        step(w, pair)
        yield w.copy(), step.calls


@agrees(12)
def test_the_limit_of_a_deque(compile):
    push = compile(lambda history, x: history.append(x * 2))
    for limit in (2, 4):
        history = collections.deque(maxlen=limit)
        for _ in range(6):
            push(history, one())
        yield history


@agrees(4)
def test_a_number_is_seen_as_what_it_is(compile):
    yield compile(lambda table: type(table["k"]) is float)({"k": 1.0})
    yield compile(lambda ks: set(map(type, ks)) == {float})([1.0, 2.0])
    yield compile(lambda k: hasattr(k, "__array__"))(1.0)
    yield compile(lambda k: isinstance(k, typing.SupportsIndex))(1.0)


@agrees(2)
def test_attributes_that_no_code_names(compile):
    class Slotted:
        __slots__ = ("v",)

    slotted, a, b = Slotted(), types.SimpleNamespace(k=1), types.SimpleNamespace(k=1)
    functions = [lambda: hasattr(slotted, "v"), lambda: a == b, lambda: "{0.k}".format(a)]  # noqa: UP030, UP032
    functions = [compile(function) for function in functions]
    yield [function() for function in functions]
    slotted.v = a.k = 2
    yield [function() for function in functions]


@agrees(2)
def test_an_optimiser_whose_state_is_keyed_by_objects(compile):
    class Parameter:
        def __init__(self):
            self.w = one()

        @functools.cached_property
        def scale(self):
            return self.w + 1

    state = {Parameter(): one(), Parameter(): one() * 2}

    @compile
    def step():
        for parameter in state:
            state[parameter] = state[parameter] * parameter.scale
            parameter.w = parameter.w - state[parameter]

    for _ in range(4):
        step()
        yield [parameter.w for parameter in state]


@agrees(1)
def test_an_exit_keeps_the_earlier_writes(compile):
    a, calls = one(), [0]

    @compile
    def leave(a):
        calls[0] += 1
        a += 1
        raise SystemExit

    with pytest.raises(SystemExit):
        leave(a)
    yield a, calls


def test_a_relative_import_is_followed(tmp_path, monkeypatch):
    (tmp_path / "training").mkdir()
    (tmp_path / "training/config.py").write_text("rate, calls = 1, 0")
    (tmp_path / "training/__init__.py").write_text(
        "def step(x):\n    from . import config; config.calls += 1\n    return x * config.rate"
    )
    monkeypatch.syspath_prepend(tmp_path)
    training = importlib.import_module("training")
    step, results = cr.compile(training.step, strict=True), []
    for rate in (2, 3, 4):
        results.append(step(one()).item())
        training.config.rate = rate
    assert (results, training.config.calls) == ([1, 2, 3], 3)


def test_a_new_instance_that_a_method_returns_shares_its_recordings():
    class State:
        def __init__(self, u):
            self.u = u

        @cr.compile
        def step(self):
            """Doubles it."""
            return State(self.u * 2)

        negative = cr.compile(staticmethod(lambda x: -x))

    state = State(one())
    for _ in range(5):
        state = state.step()
    assert (state.negative(state.u).item(), state.step.recordings) == (-32, 1)
    assert (state.step, state.step.__name__, state.step.__doc__) == (
        state.step,
        "step",
        "Doubles it.",
    )


def test_what_another_thread_writes_is_not_the_functions_doing():
    state = types.SimpleNamespace(u=one(), is_paused=False)

    def pause_once_it_runs():
        while state.u is first:
            time.sleep(0.001)
        state.is_paused = True

    @cr.compile(strict=True)
    def step():
        state.u = state.u * 2
        for _ in range(50_000):
            pass

    first, thread = state.u, threading.Thread(target=pause_once_it_runs)
    thread.start()
    step()
    thread.join()
    assert state.is_paused
    state.is_paused = False
    step()
    assert (state.u.item(), state.is_paused) == (4, False)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timers that send signals")
def test_a_signals_handler_is_not_a_part_of_the_function():
    state = types.SimpleNamespace(u=one(), signals=0)

    def count(number, frame):
        state.signals += 1

    @cr.compile(strict=True)
    def step():
        for _ in range(20_000):
            pass
        state.u = state.u * 2

    before = signal.signal(signal.SIGALRM, count)
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    step()
    while signal.getitimer(signal.ITIMER_REAL)[0]:
        time.sleep(0.001)
    step()
    assert signal.signal(signal.SIGALRM, before) is count
    assert (state.u.item(), state.signals) == (4, 1)


# What cannot be replayed.


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("np.random.rand()", "numpy.random"),
        ("GENERATOR.random()", "GENERATOR, which is a numpy.random"),
        ("random.random()", "random"),
        ("time.perf_counter()", "call time.perf_counter"),
        ("next(COUNTER)", "COUNTER, which is a itertools.count"),
        ("cached(len(x))", "cached"),
        ("float(np.add(HOST, 1, out=HOST)[0])", "change the ndarray HOST"),
    ],
)
def test_an_impure_function_gives_new_results(source, cause):
    names = {"GENERATOR": np.random.default_rng(), "COUNTER": itertools.count(), "HOST": np.ones(1)}
    names |= {"np": np, "random": random, "time": time, "cr": cr}
    names["cached"] = functools.lru_cache(0)(lambda _: time.perf_counter())
    exec(f"def noisy(x):\n    x += 1\n    return x, {source}", names)
    noisy, x = cr.compile(names["noisy"]), one()
    with pytest.warns(RuntimeWarning, match=f"<string>, line 3: .*{cause}") as warned:
        assert len({noisy(x)[1] for _ in range(3)}) == 3
    assert (len(warned), x.tolist()) == (1, [4])


def test_an_effect_happens_once_for_each_call(capsys, caplog):
    calls = []

    @contextlib.contextmanager
    def counted():
        calls.append("in")
        try:
            yield
        finally:
            calls.append("out")

    def chatty(x, t):
        with counted(), np.errstate(all="ignore"):
            try:
                print(json.dumps(t))
            except BaseException:
                print("caught")
        return x

    def logged(x):
        logging.warning("step")
        return x

    for function, arguments in [(chatty, (one(), 0.5)), (logged, (one(),))]:
        compiled = cr.compile(function)
        with pytest.warns(RuntimeWarning, match=f"{__file__}, line"):
            compiled(*arguments), compiled(*arguments)
    assert capsys.readouterr().out == "0.5\n0.5\n"
    assert (calls, caplog.messages) == (["in", "out"] * 2, ["step"] * 2)


def test_only_the_calls_that_print_are_plain(capsys):
    state = types.SimpleNamespace(t=0, x=one())

    @cr.compile
    def step():
        state.t += 1
        state.x = state.x + 1
        if state.t % 100 == 0:
            print(state.t, int(state.x[0]))

    with pytest.warns(RuntimeWarning, match="call print"):
        step.repeat(250)
    assert capsys.readouterr().out == "100 101\n200 201\n"
    assert (state.t, state.x.tolist(), step.recordings) == (250, [251], 3)


@agrees(warning="NumPy array as an argument")
def test_a_numpy_argument(compile):
    double = compile(lambda x: cr.asarray(x) * 2)
    yield double(np.float32([1])), double(np.float32([2]))


@agrees(warning="state.history keeps changing")
def test_a_function_that_keeps_being_recorded_says_so(compile):
    state = types.SimpleNamespace(history=[])
    step = compile(lambda x: state.history.append(x + 1))
    for _ in range(100):
        step(one())
    yield state


def test_strict_may_be_given_first():
    @cr.compile(strict=True)
    def step(x):
        x += 1
        print(x)

    with pytest.raises(ValueError, match=rf"line {step.__wrapped__.__code__.co_firstlineno + 3}"):
        step(x := one())
    assert x.tolist() == [1]


# repeat, explain and memory.


class Wave:
    def __init__(self):
        self.t, self.dt, self.old, self.new = 0.0, 0.25, cr.zeros(4, "f"), cr.zeros(4, "f")
        self.parts = [{"sum": one()}, {"sum": one()}]

    def step(self, swaps):
        self.new[...] = self.old + self.t
        self.old, self.new = self.new, self.old
        self.t += self.dt
        self.parts[0]["sum"] = self.parts[0]["sum"] + (self.t > 5)
        if swaps:
            self.parts.reverse()


@pytest.mark.parametrize("swaps", [False, True])
@pytest.mark.parametrize("count", [1, 2, 7, 300])
def test_repeat_keeps_the_state(count, swaps):
    plain, compiled = Wave(), Wave()
    first, step = compiled.old, cr.compile(compiled.step)
    for _ in range(2):
        step.repeat(count, swaps)
        for _ in range(count):
            plain.step(swaps)
        assert plainly(compiled) == plainly(plain)
    assert compiled.old is first
    assert step.recordings <= 3


def test_explain_changes_nothing(launches):
    wave, generator = Wave(), cr.random.default_rng(0)
    before = plainly(copy.deepcopy(wave))
    step = cr.compile(lambda: (wave.step(True), generator.random(2, "f")))
    launches()
    assert "kernel void" in step.explain()
    assert (launches(), generator.position) == (0, 0)
    assert plainly(wave) == before
    with pytest.raises(ValueError, match="cannot call print"):
        cr.compile(print).explain()


def test_a_dropped_instance_is_freed():
    queue = cr.Queue()

    class Model:
        def __init__(self):
            self.w = cr.asarray(np.ones(2**18, "f"), device=queue)

        @cr.compile
        def apply(self, function):
            return function(self.w)

    for _ in range(20):
        model = Model()
        model.apply(lambda w, model=model: w + model.w).finish()
    last = weakref.ref(model)
    del model
    gc.collect()
    assert (last(), queue.stats().bytes_in_use) == (None, 0)


def test_a_tracer_goes_on_seeing_the_function():
    lines = []

    def tracer(frame, event, _):
        if frame.f_code is scale.__code__:
            lines.append(event)
            return tracer
        return None

    def scale(x):
        return x * math.pi

    before, compiled = sys.gettrace(), cr.compile(scale)
    sys.settrace(tracer)
    try:
        compiled(one())
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)
    assert lines == ["call", "line", "return"]
