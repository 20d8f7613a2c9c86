"""CUDA's maths functions in OpenCL C, with the overloads that C++ finds for mixed operands."""

import itertools
from collections.abc import Iterator

_OF_ONE = """acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1
    fabs floor lgamma log log10 log1p log2 rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma
    trunc""".split()
_OF_TWO = "atan2 copysign fmax fmin fmod hypot pow remainder".split()

#: They are computed in a floating type, which is float if an f ends their name.
_OF_REALS = {name: f"{name}(a)" for name in _OF_ONE} | {name: f"{name}(a, b)" for name in _OF_TWO}
_OF_REALS |= {"normcdf": "erfc(-a * rsqrt((R)2)) / 2", "saturate": "fmin(fmax(a, 0), 1)"}
_ROUNDINGS = {"lrint": "rint(a)", "llrint": "rint(a)", "lround": "round(a)", "llround": "round(a)"}
#: These keep integers as they are.
_OF_NUMBERS = {
    "abs": "a < 0 ? -a : a + 0",
    "max": "a > b || b != b ? a : b",
    "min": "a < b || b != b ? a : b",
}
#: For each, what it gives and its formula, where C is the prefix of the complex type's functions.
_OF_COMPLEX = {
    "abs": ("R", "C_abs(a)"), "norm": ("R", "C_abs_squared(a)"), "real": ("R", "a.real"),
    "imag": ("R", "a.imag"), "arg": ("R", "atan2(a.imag, a.real)"),
    **{name: ("C_t", f"C_{name}(a)") for name in "conj cos exp log sin sqrt".split()},
}  # fmt: skip
_REAL_FORMS = _OF_REALS | _ROUNDINGS
NAMES = {*_REAL_FORMS, *(f"{x}f" for x in _REAL_FORMS), *_OF_NUMBERS, *_OF_COMPLEX, "atomicAdd"}

_START = "static __attribute__((overloadable))"


def _atomic_sums(types: set[str]) -> Iterator[str]:
    """Only 32-bit atomics are in OpenCL 1.2 itself, and none is for floats."""
    for kind in sorted(types & {"int", "uint", "float", "long", "ulong", "double"}):
        bits, swap = ("uint", "atomic") if kind in ("int", "uint", "float") else ("ulong", "atom")
        yield (
            f"{_START} {kind} cuda_atomicAdd(global {kind}* a, {kind} b) {{ "
            f"volatile global {bits}* p = (volatile global {bits}*)a; {bits} old, seen = *p; "
            f"do {{ old = seen; seen = {swap}_cmpxchg(p, old, as_{bits}(as_{kind}(old) + b)); }} "
            f"while (seen != old); return as_{kind}(old); }}"
        )


def define(name: str, types: set[str], widest: str) -> Iterator[str]:
    """The overloads of cuda_NAME, for a kernel with these types on a device with this float."""
    if name == "atomicAdd":
        yield from _atomic_sums(types)
    for real in ("float", "double"):
        if name in _OF_COMPLEX and f"c{real}_t" in types:
            result, formula = (x.replace("C_", f"c{real}_") for x in _OF_COMPLEX[name])
            result = result.replace("R", real)
            yield f"{_START} {result} cuda_{name}(c{real}_t a) {{ return {formula}; }}"

    stem = name if name in _REAL_FORMS else name.removesuffix("f")
    if (formula := (_REAL_FORMS | _OF_NUMBERS).get(stem, "")) == "":
        return
    # C converts two operands to the later of their types.
    ranked = [*dict.fromkeys(["int", "uint", "long", "ulong", "float", widest])]
    operands = "ab" if stem in (*_OF_TWO, "max", "min") else "a"
    for given in itertools.product(ranked if stem == name else ["float"], repeat=len(operands)):
        common = max(given, key=ranked.index)
        if stem in _REAL_FORMS and common != "float":
            common = widest
        parameters = ", ".join(f"{kind} {x}_" for kind, x in zip(given, operands, strict=True))
        converted = ", ".join(f"{x} = {x}_" for x in operands)
        yield (
            f"{_START} {'long' if stem in _ROUNDINGS else common} cuda_{name}({parameters}) "
            f"{{ const {common} {converted}; return {formula.replace('R', common)}; }}"
        )
