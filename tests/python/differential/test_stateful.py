"""Generated functions keep and change state everywhere, and do compiled what they do in NumPy.

Between the calls, other statements change the same places from outside.
"""

import random
import threading
import warnings

import numpy as np
import pytest

import claret

WORLD = """
import collections, dataclasses, types

def new(k):
    return xp.asarray([k, k + 1, k + 2])

@dataclasses.dataclass(slots=True)
class Record:
    a: object
    n: int

class Node:
    shared_a, shared_n = new(1), 1

    def __init__(self, k):
        self.a, self.n = new(k), k

    @property
    def through(self):
        return self.a

    @through.setter
    def through(self, a):
        self.a = a

    def __call__(self, n):
        self.n += n
        return self.n

global_a, global_n = new(2), 2
config = types.ModuleType("config")
config.a, config.n = new(3), 3

def make():
    cell_a, cell_n = new(4), 4
    self = Node(5)
    self.left, self.right, self.record = Node(6), Node(7), Record(new(8), 8)
    self.pair, self.table = (new(9), 9), {{"a": new(10), "n": 10}}
    arrays, numbers = [new(11), new(12)], collections.deque([13, 14], 2)

    def step(x, t):
{step}
        return x, t

    def disturb(which, x, t):
{disturb}

    def show():
        return cell_a, cell_n, global_a, global_n, config.a, config.n, self, arrays, numbers, Node

    return step, disturb, show
"""
DECLARATIONS = ["nonlocal cell_a, cell_n", "global global_a, global_n"]

ARRAYS = """x cell_a global_a config.a Node.shared_a self.shared_a self.a self.through self.left.a
self.right.through self.record.a self.table['a'] arrays[0] arrays[-1]""".split()
NUMBERS = """t cell_n global_n config.n Node.shared_n self.shared_n self.n self.left.n self.right.n
self.record.n self.table['n'] numbers[0] numbers[1]""".split()

# {a} and {b} are places for arrays, {m} and {n} places for numbers, and {k} is a digit.
ARITHMETIC = ["{a} = {b} + {n}", "{a} += {b}", "{a}[...] = {b}", "{a} = {b}[::-1]", "{a}[1] = {n}"]
BOOKKEEPING = [
    "{a} = {b}",
    "{a}, {b} = {b}, {a}",
    "{m} += 1",
    "{m} = ({m} * 3 + {n}) % 7",
    "{m}, {n} = {n}, {m}",
    "{m} = {k}",
    "{m} = self.left({k})",
    "{m} = getattr(self.right, 'n') + len(self.table)",
    "self.left, self.right = self.right, self.left",
    "self.left = self.right",
    "self.record = Record({a}, {n})",
    "self.record = dataclasses.replace(self.record, n={n})",
    "self.pair = {a}, {n}",
    "{a}, {n} = self.pair",
    "self.table = dict(self.table, n={n})",
    "self.table['a'] = self.table.pop('a')",
    "self.table.pop('spare') if 'spare' in self.table else self.table.update(spare={a})",
    "delattr(self, 'spare') if hasattr(self, 'spare') else setattr(self, 'spare', {n})",
    "arrays.reverse()",
    "arrays[:] = [{a}, arrays[0]]",
    "numbers.append({n})",
]


def statement(pick, templates):
    places = {name: pick(ARRAYS) for name in "ab"} | {name: pick(NUMBERS) for name in "mn"}
    text = pick(templates).format(**places, k=pick(range(9)))
    return pick([text, text, text, f"if {pick(NUMBERS)} % 2: {text}"])


def source_for(chance):
    pick = chance.choice
    step = [statement(pick, BOOKKEEPING) for _ in range(chance.randint(2, 6))]
    step += [statement(pick, ARITHMETIC) for _ in range(chance.randint(1, 2))]
    chance.shuffle(step)
    disturb = []
    for which in range(4):
        disturb += [f"if which == {which}:", "    " + statement(pick, BOOKKEEPING)]
    disturb += ["if which == 4:", f"    {pick(ARRAYS)} = new(20)"]

    def block(lines):
        return "\n".join(" " * 8 + line for line in DECLARATIONS + lines)

    return WORLD.format(step=block(step), disturb=block(disturb))


def picture(x, seen):
    """Its values, and which of its parts are one object."""
    if isinstance(x, int | str):
        return type(x), x
    if isinstance(x, tuple):
        return [picture(entry, seen) for entry in x]
    if id(x) in seen:
        return "again", seen[id(x)]
    seen[id(x)] = len(seen)
    if isinstance(x, np.ndarray | claret.Array):
        return x.tolist()
    if isinstance(x, type):
        return picture((x.shared_a, x.shared_n), seen)
    if hasattr(x, "__slots__"):
        return picture((x.a, x.n), seen)
    entries = x if hasattr(x, "__iter__") else vars(x)
    return picture(tuple(entries.items() if isinstance(entries, dict) else entries), seen)


def history(source, actions, xp, wrap):
    """The state after each action. An action is a number of steps, and what disturbs them."""
    scope = {"xp": xp, "__name__": __name__}
    exec(source, scope)
    step, disturb, show = scope["make"]()
    repeat, state, pictures = wrap(step), (scope["new"](0), 0), []
    for count, which in actions:
        state = repeat(count, *state)
        pictures.append(picture((state, show()), {}))
        disturb(which, *state)
    return pictures


def repeat_plainly(step):
    def repeat(count, *state):
        for _ in range(count):
            state = step(*state)
        return state

    return repeat


def repeat_compiled(step):
    compiled = claret.compile(step)
    return lambda count, *state: compiled(*state) if count == 1 else compiled.repeat(count, *state)


@pytest.fixture(params=["alone", "beside a thread"])
def company(request):
    """Beside another thread, a rehearsal has to tell which changes are the function's own."""
    done = threading.Event()
    if request.param != "alone":
        threading.Thread(target=done.wait).start()
    yield
    done.set()


@pytest.mark.usefixtures("company")
def test_stateful_functions_agree_with_their_plain_runs(pytestconfig):
    for number in range(pytestconfig.getoption("--programs")):
        chance = random.Random(f"{pytestconfig.getoption('--seed')} {number}")
        source = source_for(chance)
        actions = [(chance.choice([1, 1, 1, 2, 5]), chance.randrange(10)) for _ in range(8)]
        wanted = history(source, actions, np, repeat_plainly)
        # Some are recorded again and again, but each can be replayed.
        with warnings.catch_warnings(action="error"):
            warnings.filterwarnings("ignore", ".*keeps being recorded again")
            got = history(source, actions, claret, repeat_compiled)
        assert got == wanted, f"{source}\n{actions}"
