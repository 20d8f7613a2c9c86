"""A program in the making: its variables, and ways to draw operands from them."""

import numpy as np

from .accuracy import Unspecified
from .twins import REFUSALS

DTYPES = [
    "float32", "int32", "float64", "int64", "uint8", "bool", "int8", "float16", "complex64",
    "int16", "uint16", "uint32", "uint64", "complex128",
]  # fmt: skip
# Around the vector widths, and long enough for teams and for split reductions.
EXTENTS = [3, 1, 2, 4, 5, 7, 8, 16, 17, 33, 0, 70, 300, 5000, 40000]
MOST_ITEMS = 50_000
NUMBERS = ["2", "0", "1", "-1", "3", "0.5", "-2.25", "True", "200", "(1-2j)", "0.1", "2**63", "inf"]


class Program:
    def __init__(self, random, twins):
        self.random = random
        self.twins = twins
        self.peek = twins.peek
        self.exact = []  # the variables that later statements may use
        self.tolerances = {}  # the others
        self.made = 0

    # Choices.

    def pick(self, options):
        return self.random.choice(list(options))

    def integer(self, low, high):
        return self.random.randint(low, high)

    def one_in(self, count):
        return self.random.randrange(count) == 0

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def shape(self):
        shape = []
        for _ in range(self.pick([1, 2, 2, 2, 3, 3, 0, 4])):
            room = MOST_ITEMS // int(np.prod([max(n, 1) for n in shape]))
            shape.append(self.pick(n for n in EXTENTS if n <= room))
        return tuple(self.shuffled(shape))

    def axis(self, rank):
        """Now and then it is out of range."""
        return rank + 1 if rank == 0 or self.one_in(40) else self.integer(-rank, rank - 1)

    def axes(self, rank):
        if rank == 0 or self.one_in(5):
            return None
        if self.one_in(3):
            return tuple(self.shuffled(range(rank))[: self.integer(0, rank)])
        return self.axis(rank)

    # Expressions.

    def fresh(self, shape=None, dtype=None):
        """A new variable of data from the host."""
        shape = self.shape() if shape is None else shape
        recipe = f"{dtype or self.pick(DTYPES)!r}, {self.integer(0, 99)}, {self.one_in(3)}"
        if self.one_in(6):
            return self.define(f"data({shape[::-1]}, {recipe}).T")
        return self.define(f"data({shape}, {recipe})")

    def fresh_like(self, a):
        return self.define(f"data({a.shape}, {a.dtype.name!r}, {self.integer(0, 99)}, False)")

    def variable(self):
        """Most often a recent one, so that chains form."""
        if not self.exact:
            return self.fresh()
        return self.exact[-1] if not self.one_in(2) else self.pick(self.exact)

    def run_of(self, extent, count):
        """A slice that picks `count` of `extent` items."""
        if count == 0:
            return f"{self.integer(0, extent)}:0"
        step = self.pick(s for s in (1, 1, 1, 2, 3) if (count - 1) * s < extent)
        first = self.integer(0, extent - 1 - (count - 1) * step)
        last = first + (count - 1) * step
        if self.one_in(4):
            return f"{last}:{first - 1 if first else ''}:{-step}"
        return f"{first}:{last + 1}:{step}"

    def subscript(self, shape):
        """Basic indices that end in an ellipsis, so that they give a view."""
        entries = []
        for extent in shape[: self.integer(0, len(shape))]:
            if self.one_in(10):
                entries.append("None")
            if extent and self.one_in(5):
                entries.append(str(self.integer(-extent, extent - 1)))
            elif self.one_in(3):
                entries.append(self.pick([":", "::-1", "1:", ":-1", "-99:99"]))
            else:
                entries.append(self.run_of(extent, extent - self.integer(0, extent)))
        return f"[{', '.join([*entries, '...'])}]"

    def transposed(self, expression):
        rank = self.peek(expression).ndim
        return f"{expression}.transpose({tuple(self.shuffled(range(rank)))})"

    def operand(self):
        """A variable, or a view of one."""
        expression = self.variable()
        if self.one_in(3):
            expression += self.subscript(self.peek(expression).shape)
        return self.transposed(expression) if self.one_in(5) else expression

    def fitted(self, shape, base=None):
        """An array that broadcasts to `shape`, if possible a view of `base` or another variable."""
        wanted = [1 if self.one_in(8) else n for n in shape]
        wanted = wanted[self.integer(0, len(wanted)) :] if self.one_in(8) else wanted
        source = base or self.variable()
        source = self.transposed(source) if self.one_in(3) else source
        have = self.peek(source).shape
        spare = len(have) - len(wanted)
        if 0 in have or any(n > m for n, m in zip(wanted[::-1], have[::-1], strict=False)):
            return self.fresh(tuple(wanted))
        entries = [str(self.integer(0, n - 1)) for n in have[: max(spare, 0)]]
        entries += map(self.run_of, have[max(spare, 0) :], wanted[max(-spare, 0) :])
        return f"{source}[{', '.join([*entries, '...'])}]"

    def number(self):
        if self.one_in(4):
            return f"np.{self.pick(DTYPES)}({self.integer(0, 5)})"
        return self.pick(NUMBERS)

    def partner(self, shape, base=None):
        """The other operand of an op. Now and then its shape does not fit."""
        if self.one_in(4):
            return self.number()
        return self.operand() if self.one_in(12) else self.fitted(shape, base)

    # Statements.

    def try_peek(self, expression):
        """NumPy's value as an array, or None if it refuses."""
        try:
            result = np.asarray(self.peek(expression))
        except REFUSALS:
            return None
        if result.size > 4 * MOST_ITEMS:
            raise Unspecified
        return result

    def define(self, expression, tolerance=None):
        name = f"v{self.made}"
        self.made += 1
        if not self.twins.run(f"{name} = {expression}"):
            return None
        if tolerance is None:
            self.exact.append(name)
        else:
            self.tolerances[name] = tolerance
        return name

    def compute(self, expression, rule=lambda result: None):
        """Defines a new array. `rule` gives its tolerance from NumPy's result."""
        result = self.try_peek(expression)
        with np.errstate(all="ignore"):
            tolerance = None if result is None else rule(result)
        return self.define(f"new({expression})", tolerance)

    def drop(self, name):
        self.exact.remove(name)
        self.twins.run(f"del {name}")

    def check_all(self):
        names = self.shuffled([*self.exact, *self.tolerances])
        if not self.one_in(3):
            self.twins.run(f"evaluate({', '.join(names)})")
        for name in names:
            self.twins.check(name, self.tolerances.get(name))
