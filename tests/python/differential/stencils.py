"""Generates stencil loops as source text, which runs unchanged on NumPy and on Claret.

Their arithmetic is correctly rounded, so the two must agree in every bit. Each statement mixes its
terms with weights that add up to at most one, so no value grows out of range.
"""

import numpy as np


class Stencil:
    """A step over a few fields of one grid, some of which are staggered."""

    def __init__(self, seed, tile, doubles):
        self.rng = rng = np.random.default_rng(seed)
        self.rank = int(rng.integers(1, 4))
        # Three axes are kept short, since a checker may have to interpret every work-item.
        laps = 2 if self.rank == 3 else 4
        self.grid = [
            max(7, tile * int(rng.integers(1, laps + 1)) + int(rng.integers(-2, 3)))
            for _ in range(self.rank)
        ]
        kinds = ["f4", "f4", "i4", "f2", "c8", "u1"] + ["f8", "f8", "i8"] * doubles
        self.dtype = np.dtype(self.pick(kinds))
        self.shapes = {f"f{k}": self.staggered() for k in range(rng.integers(1, 4))}
        self.fields = list(self.shapes)
        self.steps = int(self.pick([1, 2, 3, 7, 8, 9, 16, 25, 33, 57, 70]))

        statements = [self.update, self.update, self.border, self.roll, self.masked, self.flux]
        lines = self.update()
        for _ in range(rng.integers(0, 4)):
            lines += self.pick([*statements, self.swap, self.pointwise])()
        names = ", ".join([*self.fields, "weight", "mask", "number"])
        body = "".join(f"    {line}\n" for line in lines)
        self.text = f"def step(xp, {names}):\n{body}    return {names}\n"
        scope = {}
        exec(self.text, scope)
        self.step = scope["step"]

    def __str__(self):
        return f"{self.steps} steps on {self.dtype} {self.shapes}:\n{self.text}"

    def start(self):
        """The first step's arguments. The weight varies along one axis, and the mask along all."""
        rng = np.random.default_rng(0)

        def items(shape):
            values = rng.random(shape) + (1j * rng.random(shape) if self.dtype.kind == "c" else 0)
            return (values * (100 if self.is_exact else 1)).astype(self.dtype)

        whole = [n + 1 for n in self.grid]
        weight = items([whole[0]] + [1] * (self.rank - 1)).real.copy()
        fields = [items(self.shapes[name]) for name in self.fields]
        return [*fields, weight, rng.random(whole) < 0.3, 3 if self.is_exact else 0.75]

    @property
    def is_exact(self):
        return self.dtype.kind in "iu"

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def staggered(self):
        return tuple(n + int(self.rng.random() < 0.2) for n in self.grid)

    def window(self, name, lengths, shape=None):
        """A view of those lengths, anywhere in an array."""
        shape = shape or self.shapes[name]
        firsts = [int(self.rng.integers(n - k + 1)) for n, k in zip(shape, lengths, strict=True)]
        views = [f"{first}:{first + k}" for first, k in zip(firsts, lengths, strict=True)]
        return f"{name}[{', '.join(views)}]"

    def inner(self):
        return [n - int(self.pick([0, 1, 2, 2, 4])) for n in self.grid]

    def mixture(self, terms):
        if self.is_exact:
            return " + ".join(f"{self.pick([1, 2, 3])} * {term}" for term in terms)
        return " + ".join(f"{self.rng.uniform(0.5, 1) / len(terms):.3f} * {term}" for term in terms)

    def formula(self, lengths):
        terms = [
            self.window(self.pick(self.fields), lengths) for _ in range(self.rng.integers(1, 5))
        ]
        if self.rng.random() < 0.3:
            terms[0] = f"({terms[0]} * weight[1:{lengths[0] + 1}])"
        if self.rng.random() < 0.3:
            terms[-1] = f"({terms[-1]} * number)"
        if len(terms) > 2 and self.rng.random() < 0.4:
            part = "imag" if self.dtype.kind == "c" else "real"
            terms[:2] = [f"xp.where({terms[0]}.real > {terms[2]}.{part}, {terms[0]}, {terms[1]})"]
        return self.mixture(terms)

    # Each kind of statement gives its lines.

    def update(self):
        lengths = self.inner()
        return [f"{self.window(self.pick(self.fields), lengths)} = {self.formula(lengths)}"]

    def border(self):
        name, before = self.pick(self.fields), ":, " * int(self.rng.integers(self.rank))
        edge, source = self.pick([(0, 1), (-1, -2), (0, -2), (-1, 1), (0, None), (-1, None)])
        return [f"{name}[{before}{edge}] = " + (f"{name}[{before}{source}]" if source else "1")]

    def roll(self):
        name = self.pick(self.fields)
        rolls = [
            f"xp.roll({name}, {self.pick([-2, -1, 1, 2])}, {self.rng.integers(self.rank)})"
            for _ in range(self.rng.integers(1, 4))
        ]
        return [f"{name} = {self.mixture([name, *rolls])}"]

    def masked(self):
        name = self.pick(self.fields)
        mask = self.window("mask", self.shapes[name], [n + 1 for n in self.grid])
        return [f"chosen = {mask}", f"{name}[chosen] = {self.mixture([f'{name}[chosen]'])}"]

    def flux(self):
        """A temporary, which is read at two shifts."""
        name, lengths = self.pick(self.fields), self.inner()
        self.shapes["flux"] = self.shapes[name]
        lines = [f"flux = xp.zeros_like({name})"]
        lines.append(f"{self.window('flux', lengths)} = {self.formula(lengths)}")
        lengths = self.inner()
        terms = [self.window(source, lengths) for source in ("flux", "flux", name)]
        del self.shapes["flux"]
        return [*lines, f"{self.window(name, lengths)} = {self.mixture(terms)}"]

    def swap(self):
        a, b = self.pick(self.fields), self.pick(self.fields)
        return [f"{a}, {b} = {b}, {a}"] if self.shapes[a] == self.shapes[b] else []

    def pointwise(self):
        name = self.pick(self.fields)
        place = (
            f"(xp.arange({self.shapes[name][-1]}, device={name}.device) % 2).astype({name}.dtype)"
        )
        return [f"{name} = {self.mixture([name, place])}"]
