"""From the CUDA C++ of a kernel's body to OpenCL C. The rest is left to the compiler."""

import re
from collections.abc import Mapping

import numpy as np

_TYPES = {
    "bool": "bool", "int8": "char", "int16": "short", "int32": "int", "int64": "long",
    "uint8": "uchar", "uint16": "ushort", "uint32": "uint", "uint64": "ulong",
    "float16": "float", "float32": "float", "float64": "double",
    "complex64": "cfloat_t", "complex128": "cdouble_t",
}  # fmt: skip
_OF_ONE = """acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1
    fabs floor lgamma log log10 log1p log2 rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma
    trunc""".split()
_OF_TWO = "atan2 copysign fmax fmin fmod hypot pow remainder".split()

# C++ finds an overload for operands of two types, and OpenCL C does not. So each is cast to their
# common type, which `1 ? a : b` has.
PREAMBLE = (
    "".join(f"#define cuda_{name}(a, b) {name}(1 ? (a) : (b), 1 ? (b) : (a))\n" for name in _OF_TWO)
    + "".join(f"#define cuda_{name}f(a, b) {name}((float)(a), (float)(b))\n" for name in _OF_TWO)
    + "".join(f"#define cuda_{name}f(a) {name}((float)(a))\n" for name in _OF_ONE)
    + """\
#define cuda_abs(a) ((a) < 0 ? -(a) : (a) + 0)
#define cuda_max(a, b) ((a) > (b) || (b) != (b) ? (a) : (b))
#define cuda_min(a, b) ((a) < (b) || (b) != (b) ? (a) : (b))
"""
)
_CALLS = {name: f"cuda_{name}" for name in re.findall(r"#define cuda_(\w+)", PREAMBLE)}
_CALLS |= {f"__{name}f": f"cuda_{name}f" for name in "cos exp log pow sin tan".split()}
_CALLS |= {"__popc": "popcount", "__popcll": "popcount", "fmaf": "fma"}
_WORDS = {
    "__device__": "", "__host__": "", "__restrict__": "restrict", "__forceinline__": "static",
    "inline": "static", "constexpr": "const", "float16": "float",
    "int8_t": "char", "int16_t": "short", "int32_t": "int", "int64_t": "long",
    "uint8_t": "uchar", "uint16_t": "ushort", "uint32_t": "uint", "uint64_t": "ulong",
}  # fmt: skip
#: Users may name their variables so, but OpenCL C keeps these words for itself.
_RESERVED = "constant global half kernel local private generic pipe uniform".split()
_CASTS = {*_TYPES.values(), "unsigned", "ptrdiff_t", "size_t"}

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)
      | (?P<number>\.?\d[\w.]*)
      | static_cast\s*<(?P<cast>[\w\s]+)>
      | (?P<size>\w+)\s*\.\s*size\s*\(\s*\)
      | (?P<long>long\s+long)\b
      | (?:std::)?(?P<word>\w+)(?=\s*(?P<call>\()?)""",
    re.VERBOSE | re.DOTALL,
)


def type_name(dtype: np.dtype[np.generic]) -> str:
    """The type that items of a dtype are computed as."""
    return _TYPES[dtype.name]


def dtype_of(name: str) -> np.dtype[np.generic]:
    """The dtype of a type of OpenCL C."""
    dtypes = {own: dtype for dtype, own in _TYPES.items()} | {
        "ptrdiff_t": "int64",
        "size_t": "uint64",
    }
    spelling = "uint" if name.strip() == "unsigned" else re.sub(r"unsigned\s+", "u", name.strip())
    if spelling not in dtypes:
        raise TypeError(f"{name!r} is not the type of a number")
    return np.dtype(dtypes[spelling])


def variable(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name


def translate(source: str, types: Mapping[str, str]) -> str:
    """`types` has the type of each placeholder. `x.size()` becomes the variable `x_size_`."""

    def replace(token: re.Match[str]) -> str:
        if token["comment"] or token["number"]:
            return token[0] if token["comment"] else re.sub(r"(?i)ll(?=u?$)", "L", token[0])
        if token["cast"]:
            return f"({translate(token['cast'], types)})"
        if token["size"] or token["long"]:
            return f"{token['size']}_size_" if token["size"] else "long"
        word = types.get(token["word"], _WORDS.get(token["word"], variable(token["word"])))
        if not token["call"]:
            return word
        return f"({word})" if word in _CASTS else _CALLS.get(word, word)

    return _TOKEN.sub(replace, source)
