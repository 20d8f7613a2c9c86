"""Kinds of statement that come in runs: chains of partial and masked writes, joins, and loops.

Between the writes they leave aliases and pending readers of the old items, which the end of the
program checks. Their arithmetic is exact, or rounds as NumPy's does.
"""

import numpy as np

from . import accuracy
from .accuracy import Unspecified
from .statements import kind

REAL_DTYPES = ["float32", "int32", "float64", "int64", "uint8", "float16", "int16"]


def grid(p, least=3):
    """A writable real variable with no short axis: an old one, or else a new one of some kind."""

    def suits(name):
        a = p.peek(name)
        is_plain = a.dtype.kind in "fiu" and a.flags.writeable and a.size <= 50_000
        return is_plain and a.ndim > 0 and min(a.shape) >= least

    old = [name for name in p.exact if suits(name)]
    if old and p.one_in(2):
        return p.pick(old)
    rank = p.pick([1, 2, 2, 2, 3, 3, 4, 5])
    extents = [[3, 17, 70, 300, 5000], [3, 4, 9, 17, 40, 70], [3, 5, 8, 33], [3, 4, 7], [3, 4]]
    shape = tuple(max(p.pick(extents[rank - 1]), least) for _ in range(rank))
    dtype = p.pick(REAL_DTYPES)
    data = f"data({shape}, {dtype!r}, {p.integer(0, 99)}, False)"
    flat = f"data(({int(np.prod(shape))},), {dtype!r}, {p.integer(0, 99)}, False)"
    zeros = f"xp.zeros({shape}, {dtype!r}, device=device)"
    return p.define(p.pick([data, data, f"{data} + 1", f"{flat}.reshape({shape})", zeros]))


def window(p, shape, counts):
    """A subscript that picks so many items along each axis, most often neighbours."""
    entries = []
    for extent, count in zip(shape, counts, strict=True):
        first = p.integer(0, extent - count)
        entries.append(p.run_of(extent, count) if p.one_in(8) else f"{first}:{first + count}")
    return f"[{', '.join(entries)}]"


def some_counts(p, shape):
    """The extents of a face, of an interior or of any box."""
    face = p.integer(0, len(shape) - 1)
    return p.pick(
        [
            [1 if axis == face else n for axis, n in enumerate(shape)],
            [1 if axis == face else n for axis, n in enumerate(shape)],
            [n - 2 for n in shape],
            [n - p.integer(0, 1) for n in shape],
            [p.integer(1, n) for n in shape],
        ]
    )


def write_statement(p, name, others):
    """A write to a part of `name`, from parts of itself and of `others`, which have its shape."""
    shape = p.peek(name).shape
    counts = some_counts(p, shape)

    def part():
        return p.pick([name, *others]) + window(p, shape, counts)

    def line():
        return name + window(p, shape, [p.pick([1, n]) for n in counts])

    target = name + window(p, shape, counts)
    return p.pick(
        [
            f"{target} = {p.integer(0, 9)}",
            f"{target} = unaliased({part()})",
            f"{target} = {part()} + {part()}",
            f"{target} += {part()} - {part()} + 1",
            f"{target} -= {line()} + {line()}",
            f"{target} = xp.where({part()} > 1, {part()}, {part()}) + {line()}",
            f"{target} += ({part()} > 1).any()",
        ]
    )


def masked_statement(p, name, others):
    shape, other = p.peek(name).shape, p.pick([name, *others])
    first = p.integer(0, len(shape) - 1)
    last = p.integer(first + 1, len(shape))
    corner = [":" if first <= axis < last else "0" for axis in range(len(shape))]
    mask = f"m = {p.pick([name, *others])}[{', '.join(corner)}] > {p.integer(-1, 3)}"
    at = f"[{':, ' * first}m]"
    return f"{mask}; " + p.pick(
        [
            f"{name}{at} = {other}{at} + {name}{at}",
            f"{name}{at} += 1",
            f"{name}{at} -= {other}{at}",
            f"{name}{at} = 3",
            f"t = {other}{at}; {other}[..., 0] = 2; t += 1; {name}{at} = t; del t",
            f"t = {other}{at}; t[::-1][:1] = 5; {name}{at} = t; del t",
            f"t = {other}{at}; m = ~m; {name}[...] += (t > 1).any(); del t",
            f"{name}[{other} > 1] = xp.maximum({name}[{other} > 1], 2)",
        ]
    )


def moving_statement(p, name, others):
    """A roll, a padding or a join, which is written back or bound to the name."""
    shape, other = p.peek(name).shape, p.pick([name, *others])
    rank = len(shape)
    axes = tuple(p.shuffled(range(rank))[: p.integer(1, rank)])
    shifts = tuple(p.integer(-2, 2) for _ in axes)
    padded = [n + 2 for n in shape]
    cut = p.integer(1, shape[0] - 1)
    rows = [f"{other}[{p.integer(0, shape[0] - 1)}] + {name}[{k}]" for k in range(min(shape[0], 5))]
    value = p.pick(
        [
            f"xp.roll({other} + 1, {shifts}, {axes})",
            f"xp.roll({other}, {shifts}, {axes}) - xp.roll({name}, 1)",
            f"(q := xp.pad({other}, 1)){window(p, padded, shape)} + q{window(p, padded, shape)}",
            f"xp.concat([{other}[{cut}:] + 1, {name}[:{cut}]])",
            f"xp.concat([xp.stack([{', '.join(rows)}]), {name}[5:]]) + {other}",
            f"xp.stack([{name} + 1, {other}], -1)[..., {p.integer(0, 1)}]",
        ]
    )
    return p.pick([f"{name}[...] = {value}", f"{name} = new({value})"])


def partners(p, name):
    """Other variables of the same shape and dtype. They may be aliases of it."""
    a = p.peek(name)
    if p.one_in(2):
        p.fresh_like(a)
    if p.one_in(4):
        p.define(f"{name}.copy()")
    alike = [x for x in p.exact if (p.peek(x).shape, p.peek(x).dtype) == (a.shape, a.dtype)]
    return [x for x in alike if x != name and p.peek(x).flags.writeable]


def watch(p, name):
    """Leaves an alias or a reader of the array as it is now, or looks at a part of it."""
    shape = p.peek(name).shape
    part = name + window(p, shape, some_counts(p, shape))
    choice = p.integer(0, 11)
    if choice < 4:
        p.define([part, f"{name}.copy()", f"new({part} + 1)", f"new({name} > 1)"][choice])
    elif choice == 4:
        p.twins.check(part)
    elif choice == 5:
        p.twins.run(f"evaluate({name})")


def any_statement(p, names):
    name = p.pick(names)
    make = p.pick([write_statement] * 4 + [masked_statement, moving_statement])
    return make(p, name, [x for x in names if x != name])


def require_no_nans(p, names):
    if accuracy.has_nan(*map(p.peek, names)) or accuracy.has_negative_zero(*map(p.peek, names)):
        raise Unspecified  # maximum() may give either zero


@kind(8)
def chain_of_writes(p):
    name = grid(p)
    names = [name, name, *partners(p, name)]
    require_no_nans(p, names)
    for _ in range(p.pick([2, 3, 5, 8, 12])):
        p.twins.run(any_statement(p, names))
        watch(p, p.pick(names))


@kind(2)
def writes_by_rows(p):
    """Rows of one shape share a launch, and there may be more than one chain holds."""
    name = grid(p)
    shape, other = p.peek(name).shape, p.pick([name, *partners(p, name)])
    axis = p.integer(0, len(shape) - 1)
    at, count = ":, " * axis, min(shape[axis], p.pick([3, 12, 40]))
    source = p.pick(["k", f"{other}[{at}k] + 1", f"{other}[{at}k - 1] - {name}[{at}0]"])
    p.twins.run(f"for k in range({count}): {name}[{at}k] = {source}")
    watch(p, name)


@kind(4)
def loop(p):
    name = grid(p)
    names = [name, *partners(p, name)]
    require_no_nans(p, names)
    body = [any_statement(p, names) for _ in range(p.integer(1, 3))]
    steps = p.pick([2, 4, 7])
    if p.one_in(3):
        history = p.define(f"xp.zeros(40, {p.peek(name).dtype.name!r}, device=device)")
        body.append(f"{history}[k] = {name}[{(1,) * p.peek(name).ndim}]")
    if p.one_in(3):
        body.append(f"bool(({name} > 1).any())")
    p.twins.run(f"for k in range({steps}): {'; '.join(body)}")
    watch(p, name)


@kind(2)
def masked_reduction(p):
    name = grid(p)
    if p.peek(name).dtype.kind == "f":
        raise Unspecified
    reduction = p.pick(["sum", "any", "all", "max"])
    p.compute(f"({name}[{name} > {p.integer(-3, 9)}] + 1).{reduction}()")


@kind(3)
def fused_primitive(p):
    """A scan, sort or scatter with maps on both sides, and indices whose range is known."""
    name = grid(p)
    shape = p.peek(name).shape
    require_no_nans(p, [name])
    axis, size = p.integer(0, len(shape) - 1), int(np.prod(shape))
    items = p.pick([f"xp.where({name} > 1, 2, -1)", f"xp.roll(({name} > 0) * 3, 1, {axis})"])
    places = f"(({name} > 1).ravel().cumsum() * 7 - {p.integer(0, 9)})"
    places = p.pick([f"{places} % {shape[0]}", f"{places}.clip({-shape[0]}, {shape[0] - 1})"])
    choice = p.integer(0, 5)
    if choice == 0 and p.peek(name).dtype.kind != "f":
        p.twins.run(f"xp.add.at({name}, ({places})[:70], {name}[0] + 1)")
    elif choice == 1:
        p.twins.run(f"{name}[({places})[:{shape[0]}]] = {name} + 1")
    elif choice == 2 and size <= 5000:
        p.compute(f"{name}[({places})[:9]]")
    else:
        call = p.pick(["cumsum({}, {})", "sort({}, {})", "argsort({}, {}, stable=True)"])
        p.compute(f"xp.{call.format(items, axis)} * 2 + ({name} > 0)")
