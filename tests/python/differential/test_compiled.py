"""Generated programs give what NumPy gives when they are compiled, and called on fresh inputs."""

import contextlib
import random
import re
import warnings

import numpy as np
import pytest

import claret
from judge import needs_doubles

from . import primitives, sequences  # noqa: F401 (they add to KINDS)
from .accuracy import Unspecified
from .program import Program
from .statements import KINDS
from .test_programs import TRAITS as PLAIN_TRAITS
from .twins import REFUSALS, Twins, host_data

CALLS = 3
# Without batches, steps as small as these programs' get joint launches.
TRAITS = PLAIN_TRAITS | {"gpu-joint": "schedule=gpu,batches=0"}


class Draft(Twins):
    """Runs a program in NumPy alone, and keeps the statements that NumPy accepts."""

    def __init__(self, queue):
        super().__init__(queue)
        self.statements, self.recipes = [], []
        self.numpy["data"] = lambda *recipe: self.recipes.append(recipe) or host_data(*recipe)

    def peek(self, expression):
        count = len(self.recipes)
        try:
            return super().peek(expression)
        finally:
            del self.recipes[count:]

    def run(self, statement):
        count = len(self.recipes)
        try:
            with warnings.catch_warnings(action="ignore"):
                exec(statement, self.numpy)
        except REFUSALS:
            del self.recipes[count:]
            return False
        self.statements.append(statement)
        return True

    def check(self, *_):
        """Only the results are read."""

    check_one_value = check


def as_function(statements, scope, names, captured):
    """The statements as a function of the arrays that data() gave, apart from the captured ones."""
    lines = [
        "def function(*arguments):",
        "given = iter(arguments)",
        "inputs = (captured[k] if k in captured else next(given) for k in range(10**6))",
        "data = lambda *recipe: next(inputs)",
        *[line for statement in statements for line in statement.splitlines()],
        f"return dict({', '.join(f'{name}={name}' for name in names)})",
    ]
    own = scope | {"captured": captured}
    exec("\n    ".join(lines), own)
    return own["function"]


def check_program(seed, queue):
    """Returns whether the program could be compiled."""
    draft = Draft(queue)
    program = Program(random.Random(seed), draft)
    for _ in range(program.integer(3, 10)):
        with contextlib.suppress(Unspecified):
            program.pick(KINDS)(program)
    statements, recipes, names = draft.statements, draft.recipes, [*program.exact]
    names += program.tolerances
    print(f"# Program {seed}", *statements, sep="\n")
    if any(re.search(r"\b(int|float|bool)\(|\.item\(", statement) for statement in statements):
        return False
    twins = Twins(queue)
    captured = {
        k: claret.array(host_data(*recipe), device=queue)
        for k, recipe in enumerate(recipes)
        if program.one_in(3)
    }
    compiled = claret.compile(as_function(statements, twins.claret, names, captured), strict=True)
    plain = as_function(statements, twins.claret, names, {})

    # The program was drawn to be well defined for its own data, so NumPy judges the first and the
    # last call. On other data, the judge is Claret without compile.
    for shift in [0, *range(100, 100 * (CALLS - 1), 100), 0]:
        hosts = [host_data(shape, dtype, s + shift, wild) for shape, dtype, s, wild in recipes]
        inputs = [claret.array(host, device=queue) for host in hosts]
        for k, array in captured.items():
            array[...] = inputs[k]
            inputs[k] = array
        try:
            got = compiled(*[a for k, a in enumerate(inputs) if k not in captured])
        except np.linalg.LinAlgError:
            assert shift != 0
            with pytest.raises(np.linalg.LinAlgError):
                plain(*[claret.array(host, device=queue) for host in hosts])
            continue
        except ValueError as error:
            if "a compiled function cannot" in str(error) and shift == 0:
                return False
            raise
        if shift == 0:
            twins.numpy |= {name: draft.numpy[name] for name in names}
            judged = names
        else:
            wanted = plain(*[claret.array(host, device=queue) for host in hosts])
            twins.numpy |= {name: np.asarray(a) for name, a in wanted.items()}
            judged = [name for name in program.exact if not adds_floats(statements, wanted[name])]
        twins.claret |= got
        for name in judged:
            twins.check(name, program.tolerances.get(name))
    assert compiled.recordings == 1
    return True


def adds_floats(statements, result):
    """Whether a result may depend on the order of a sum, which can differ between two plans."""
    sums = r"sum|prod|mean|var|std|dot|matmul|@|reduce|accumulate|einsum|trace"
    return result.dtype.kind in "fc" and any(re.search(sums, text) for text in statements)


@needs_doubles
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("traits", TRAITS)
def test_compiled_programs_agree_with_numpy(traits, pytestconfig):
    queue = claret.Queue(traits=TRAITS[traits])
    wanted = -(-pytestconfig.getoption("--programs") // (4 * len(TRAITS)))
    done = 0
    for tried in range(20 * wanted):
        done += check_program(f"{traits} {pytestconfig.getoption('--seed')} {tried}", queue)
        if done == wanted:
            return
    pytest.fail(f"only {done} programs could be compiled")
