"""The kinds of statement. Each draws one that suits the program's variables, and runs it."""

import contextlib

import numpy as np

from . import accuracy
from .accuracy import Unspecified
from .program import DTYPES

KINDS = []

OPERATORS = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "floor_divide",
    "%": "remainder", "&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor",
    "<<": "bitwise_left_shift", ">>": "bitwise_right_shift",
}  # fmt: skip
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
UNARY = [
    "negative", "abs", "square", "sqrt", "sign", "positive", "reciprocal", "floor", "ceil", "trunc",
    "rint", "conj", "isnan", "isinf", "isfinite", "signbit", "logical_not",
    "bitwise_invert",
]  # fmt: skip
BINARY = [
    "maximum", "minimum", "fmod", "copysign", "pow", "logical_and", "logical_or", "logical_xor",
    "atan2", "hypot", "fmax", "fmin", "nextafter", "gcd", "heaviside",
]  # fmt: skip
ROUNDED = [name for name in accuracy.ULPS if name not in BINARY]
REDUCTIONS = ["sum", "max", "min", "mean", "argmax", "argmin", "any", "all", "prod"]
REDUCTIONS += ["count_nonzero", "nanmax", "nanmin"]


def kind(weight):
    def register(function):
        KINDS.extend([function] * weight)
        return function

    return register


def apply(p, name, operands, expression=None):
    """Often the result takes the place of an operand, as a temporary's does."""
    values = [p.peek(x) for x in operands]
    if (
        name == "pow"
        and isinstance(values[1], np.ndarray)
        and values[1].dtype.kind == "i"
        and (values[1] < 0).any()
    ):
        raise Unspecified  # NumPy looks at the items, and refuses them for integers
    expression = expression or f"xp.{name}({', '.join(operands)})"
    if p.compute(expression, lambda result: accuracy.elementwise(name, values, result)):
        for used in sorted(set(operands) & set(p.exact)):
            if len(p.exact) > 1 and not p.one_in(3):
                p.drop(used)


def pair(p):
    first = p.operand()
    operands = [first, p.partner(p.peek(first).shape)]
    return operands[::-1] if p.one_in(3) else operands


def symbol(p):
    return p.pick(["+", "-", "*"] * 4 + list(OPERATORS))


# New arrays.


@kind(8)
def arithmetic(p):
    (a, b), sign = pair(p), symbol(p)
    apply(p, OPERATORS[sign], [a, b], f"({a}) {sign} ({b})")


@kind(2)
def comparison(p):
    a, b = pair(p)
    p.compute(f"({a}) {p.pick(COMPARISONS)} ({b})")


@kind(3)
def unary(p):
    apply(p, p.pick(ROUNDED if p.one_in(4) else UNARY), [p.operand()])


@kind(2)
def one_value(p):
    """An inexact function has the same bits alone, fused, broadcast and as one item."""
    source = p.operand()
    if p.peek(source).size == 0:
        raise Unspecified
    name = p.pick([*ROUNDED, "pow", "atan2", "hypot"])
    if p.try_peek(f"xp.{name}({source}{', 0.7' * (name in BINARY)})") is not None:
        p.twins.check_one_value(f"lambda x: xp.{name}(x{', 0.7' * (name in BINARY)})", source)


@kind(2)
def binary(p):
    apply(p, p.pick(BINARY), pair(p))


@kind(1)
def choice(p):
    condition = p.operand()
    shape = p.peek(condition).shape
    a, b = p.fitted(shape), p.partner(shape)
    if b in ("-1", "200", "2**63"):
        raise Unspecified  # NumPy's where() wraps a number that its ufuncs would refuse
    p.compute(f"xp.where({condition}, {a}, {b})")


@kind(2)
def cast(p):
    source, dtype = p.operand(), p.pick(DTYPES)
    accuracy.cast(p.peek(source), dtype)
    p.compute(f"{source}.astype({dtype!r})")


@kind(2)
def copy(p):
    p.define(f"{p.operand()}.copy({p.pick('CCF')!r})")


@kind(2)
def creation(p):
    dtype = p.pick(DTYPES)
    if p.one_in(2) and dtype != "bool":
        start, step = p.integer(0, 5), p.pick([1, 2, 3])
        p.compute(f"xp.arange({start}, {p.integer(0, 100)}, {step}, {dtype!r}, device=device)")
    else:
        p.compute(f"xp.full({p.shape()}, {p.integer(0, 3)}, {dtype!r}, device=device)")


@kind(2)
def upload(p):
    p.fresh()


def reduce(p, name, source, **options):
    spelt = "".join(f", {key}={value!r}" for key, value in options.items())
    items = p.peek(source)
    return p.compute(
        f"xp.{name}({source}{spelt})",
        lambda result: accuracy.reduction(name, items, result, options),
    )


@kind(5)
def reduction(p):
    name, source = p.pick(REDUCTIONS), p.operand()
    rank = p.peek(source).ndim
    axes = p.axis(rank) if name.startswith("arg") and rank else p.axes(rank)
    reduce(p, name, source, axis=axes, keepdims=p.one_in(2))


@kind(3)
def normalization(p):
    """A reduction that its own input reads, as in a softmax."""
    source = p.variable()
    axes = p.axes(p.peek(source).ndim)
    for _ in range(p.integer(1, 2)):
        reduced = reduce(p, p.pick(["max", "sum", "min"]), source, axis=axes, keepdims=True)
        if reduced not in p.exact:
            return
        sign = p.pick("-+*")
        apply(p, OPERATORS[sign], [source, reduced], f"{source} {sign} {reduced}")
        source = p.exact[-1]
        if p.peek(source).ndim == 0:
            return


@kind(1)
def dot(p):
    a = p.operand()
    shape = p.peek(a).shape
    b = p.fitted(shape[-1:])
    x, y = p.peek(a), p.peek(b)
    if np.iscomplexobj(x) or np.iscomplexobj(y) or x.ndim == 0 or y.ndim == 0:
        raise Unspecified  # NumPy leaves these to BLAS, which skips zeros and fuses products
    with np.errstate(all="ignore"), contextlib.suppress(ValueError):
        if (np.isinf(x * y) & np.isfinite(x) & np.isfinite(y)).any():
            raise Unspecified  # a fused product does not overflow
        if 1 in (x.size, y.size) and (np.isnan(x * y) & ((x == 0) | (y == 0))).any():
            raise Unspecified  # NumPy skips a product by a single zero, and so loses its NaNs
    p.compute(f"xp.dot({a}, {b})", lambda r: accuracy.products(x * y, r, -1))


def indices(p, extent):
    if extent == 0:
        raise Unspecified
    shape = p.pick([(3,), (extent,), (), (2, 5), (0,)])
    items = f"np.random.default_rng({p.integer(0, 99)}).integers({-extent}, {extent}, {shape})"
    return f"put({items}.astype({p.pick(['int64', 'int32'])!r}))"


@kind(2)
def take(p):
    source = p.operand()
    shape = p.peek(source).shape
    axis = p.integer(0, len(shape) - 1) if shape and not p.one_in(4) else None
    extent = p.peek(source).size if axis is None else shape[axis]
    p.compute(f"xp.take({source}, {indices(p, extent)}, axis={axis})")


def advanced(p, source):
    """A subscript with index arrays or a mask, among slices and integers."""
    shape = p.peek(source).shape
    if not shape or 0 in shape:
        raise Unspecified
    first = p.integer(0, len(shape) - 1)
    entries = [p.pick([":", "::-1", "0"]) for _ in shape[:first]]
    if p.one_in(3):
        covered = shape[first : p.integer(first + 1, len(shape))]
        mask = f"data({covered}, 'bool', {p.integer(0, 99)}, False)"
        return f"[{', '.join([*entries, mask])}]"
    count = p.pick([1, 3, 70, 300])
    for k, extent in enumerate(shape[first:]):
        items = f"np.random.default_rng({p.integer(0, 99)}).integers({-extent}, {extent}, {count})"
        arrays = [f"put({items})", items]
        entries.append(p.pick(arrays if k == 0 else [*arrays, ":", "-1"]))
    return f"[{', '.join(entries)}]"


@kind(2)
def selection(p):
    source = p.operand()
    p.compute(source + advanced(p, source))


@kind(2)
def rearrangement(p):
    source = p.operand()
    items = p.peek(source)
    if items.ndim == 0 or items.size == 0:
        raise Unspecified
    axis, count = p.axis(items.ndim), p.integer(0, 3)
    mode = p.pick(["constant", "edge", "reflect", "symmetric", "wrap"])
    p.compute(
        p.pick(
            [
                f"xp.roll({source}, {p.integer(-9, 9)}, {axis})",
                f"xp.repeat({source}, {count}, {axis})",
                f"xp.tile({source}, {count})",
                f"xp.pad({source}, ({count}, 1), {mode!r})",
                f"xp.stack([{source}, xp.flip({source})], {axis})",
                f"xp.tril({source}, {count - 1})"
                if items.ndim > 1
                else f"xp.flip({source}).copy()",
            ]
        )
    )


@kind(1)
def editing(p):
    a = p.operand()
    shape = p.peek(a).shape
    if not shape or 0 in shape:
        raise Unspecified
    axis = p.integer(0, len(shape) - 1)
    places = p.pick([-1, [0, shape[axis] - 1, 0]])
    # NumPy's select() refuses a Python integer beside unsigned items, and Claret's accepts it.
    one = "np.uint8(1)" if p.peek(a).dtype.kind == "u" else "1"
    calls = [
        f"delete({a}, {places}, {axis})",
        f"insert({a}, {places}, 1, {axis})",
        f"resize({a}, {(*shape[::-1], 2)})",
        f"select([{a} != 0, {a} == 0], [{a}, {one}])",
    ]
    p.compute(f"xp.{p.pick(calls)}")


@kind(1)
def joining(p):
    source = p.operand()
    shape = p.peek(source).shape
    if p.one_in(2):
        p.compute(f"xp.diff({source}, {p.integer(1, 2)}, {p.axis(len(shape))})")
    else:
        other = f"xp.broadcast_to({p.fitted(shape)}, {shape})"
        p.compute(f"xp.concat([{source}, {other}], axis={p.axis(len(shape))})")


# Views.


@kind(4)
def view(p):
    source = p.variable()
    view = source + p.subscript(p.peek(source).shape)
    p.define(p.transposed(view) if p.one_in(3) else view)


@kind(2)
def reshape(p):
    source = p.operand()
    size = p.peek(source).size
    first = p.pick(n for n in (1, 2, 3, 4, 5, 7, 8, 17) if size % n == 0)
    shape = p.pick([(-1,), (first, size // first), (size // first, 1, first)])
    p.define(f"{source}.reshape({shape}, order={p.pick('CCCF')!r})")


@kind(1)
def part(p):
    source = p.operand()
    if p.peek(source).ndim > 0:
        p.define(f"xp.{p.pick(['real', 'imag', 'flip', 'squeeze'])}({source})")


@kind(1)
def broadcast(p):
    source = p.operand()
    shape = (p.pick([2, 5]), *(7 if n == 1 else n for n in p.peek(source).shape))
    p.try_peek(f"xp.broadcast_to({source}, {shape})")
    p.define(f"xp.broadcast_to({source}, {shape})")


@kind(1)
def reinterpretation(p):
    source, dtype = p.operand(), np.dtype(p.pick(d for d in DTYPES if d != "bool"))
    items = p.peek(source)
    expression = f"{source}.view({dtype.name!r})"
    result = p.try_peek(expression)
    if dtype.itemsize > items.itemsize or items.size == 0:
        raise Unspecified  # Claret refuses misaligned items
    if dtype.kind in "iu" and items.dtype.kind in "iu":
        p.define(expression)
    elif result is None or not accuracy.has_nan(items, result):
        p.compute(f"{expression}.copy()")


# Writes.


def target(p):
    """A view to write to, and half of the time its base, for a source that overlaps it."""
    base = p.pick(p.exact) if p.exact else p.fresh()
    view = base + (p.subscript(p.peek(base).shape) if not p.one_in(4) else "[...]")
    view = p.transposed(view) if p.one_in(6) else view
    return view, p.peek(view), base if p.one_in(2) else None


@kind(6)
def assignment(p):
    view, items, base = target(p)
    source = p.partner(items.shape, base)
    if p.one_in(3):
        source = f"({source}) + {p.fitted(items.shape, base)}"
    value = p.try_peek(source)
    if value is not None:
        accuracy.cast(value, items.dtype)
        if source.startswith("np.") and value.dtype.kind == "c":
            raise Unspecified
    # NumPy's own check for overlap misses some views of one axis, so it gets a copy.
    p.twins.run(f"{view}[...] = unaliased({source})")


@kind(5)
def update(p):
    view, items, base = target(p)
    source, sign = p.partner(items.shape, base), symbol(p)
    result = p.try_peek(f"{view} {sign} ({source})")
    operands = [items, p.peek(source)]
    if result is not None and accuracy.elementwise(OPERATORS[sign], operands, result) is not None:
        raise Unspecified
    if p.one_in(4):
        p.twins.run(f"xp.{OPERATORS[sign]}({view}, {source}, out={view})")
    else:
        p.twins.run(f"{view}[...] {sign}= {source}")


@kind(3)
def scatter(p):
    view, items, base = target(p)
    subscript = advanced(p, view)
    source = p.partner(p.try_peek(view + subscript).shape, base)
    accuracy.cast(p.peek(source), items.dtype)
    if source.startswith("np.") or not items.flags.writeable:
        raise Unspecified  # NumPy's checks of these differ from those of a plain assignment
    if items.dtype.kind in "iu" and np.asarray(p.peek(source)).dtype == items.dtype and p.one_in(2):
        p.twins.run(f"xp.add.at({view}, np.s_{subscript}, unaliased({source}))")
    else:
        p.twins.run(f"{view}{subscript} = unaliased({source})")


@kind(1)
def gather_in_place(p):
    view, items, _ = target(p)
    if items.ndim == 0 or items.size == 0:
        raise Unspecified
    order = f"put(np.random.default_rng({p.integer(0, 99)}).permutation({len(items)}))"
    p.twins.run(f"{view}[...] = xp.take({view}, {order}, axis=0)")


@kind(1)
def swap(p):
    """Single items are snapshots."""
    name = p.variable()
    shape = p.peek(name).shape
    if 0 in shape:
        raise Unspecified
    a, b = (f"{name}[{tuple(p.integer(0, n - 1) for n in shape)}]" for _ in range(2))
    p.twins.run(f"{a}, {b} = {b}, {a}")


@kind(1)
def overwrite(p):
    view, items, _ = target(p)
    host = f"host_data({items.shape}, {items.dtype.name!r}, {p.integer(0, 99)}, False)"
    p.twins.run(f"{view}.fill(3)" if p.one_in(2) else f"send({view}, {host})")


# Handles and reads.


@kind(3)
def drop(p):
    if len(p.exact) > 1:
        p.drop(p.pick(p.exact))


@kind(2)
def read(p):
    if p.one_in(3):
        p.twins.run(f"evaluate({p.variable()}, {p.variable()})")
    else:
        p.twins.check(p.operand())
