"""From the CUDA C++ of a kernel's body to OpenCL C. The rest is left to the compiler."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from . import _overloads

_TYPES = {
    "bool": "bool", "int8": "char", "int16": "short", "int32": "int", "int64": "long",
    "uint8": "uchar", "uint16": "ushort", "uint32": "uint", "uint64": "ulong",
    "float16": "float", "float32": "float", "float64": "double",
    "complex64": "cfloat_t", "complex128": "cdouble_t",
}  # fmt: skip
_CALLS = {name: f"cuda_{name}" for name in _overloads.NAMES}
_CALLS |= {f"__{name}f": f"cuda_{name}f" for name in "cos exp log pow saturate sin tan".split()}
_CALLS |= {"__popc": "popcount", "__popcll": "popcount", "fmaf": "fma"}
_CALLS |= {"__float_as_int": "as_int", "__int_as_float": "as_float"}
_CALLS |= {
    f"__float2int_r{cuda}": f"convert_int_sat_rt{own}"
    for cuda, own in zip("nzud", "ezpn", strict=True)
}
_WORDS = {
    "__device__": "", "__host__": "", "__restrict__": "restrict", "__forceinline__": "static",
    "inline": "static", "constexpr": "const", "float16": "float", "auto": "__auto_type",
    "and": "&&", "or": "||", "not": "!", "CUDART_INF_F": "INFINITY", "CUDART_NAN_F": "NAN",
    "int8_t": "char", "int16_t": "short", "int32_t": "int", "int64_t": "long",
    "uint8_t": "uchar", "uint16_t": "ushort", "uint32_t": "uint", "uint64_t": "ulong",
}  # fmt: skip
#: Users may name their variables so, but OpenCL C keeps these words for itself.
_RESERVED = "constant global half kernel local private generic pipe uniform".split()
_KEYWORDS = ("for", "if", "switch", "while")
_CASTS = {*_TYPES.values(), "unsigned", "ptrdiff_t", "size_t"}

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)
      | (?P<number>\.?\d[\w.]*)
      | static_cast\s*<(?P<cast>[\w\s]+)>
      | (?P<object>\w+)\s*\.\s*(?P<method>size|shape|real|imag)\s*\(\s*\)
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


def translate(source: str, words: Mapping[str, str]) -> str:
    """`words` take the place of their keys. `x.size()` becomes the variable `x_size_`."""

    def replace(token: re.Match[str]) -> str:
        if token["comment"] or token["number"]:
            return token[0] if token["comment"] else re.sub(r"(?i)ll(?=u?$)", "L", token[0])
        if token["cast"]:
            return f"({translate(token['cast'], words)})"
        if token["long"]:
            return "long"
        if method := token["method"]:
            name = variable(token["object"])
            return f"{name}.{method}" if method in ("real", "imag") else f"{name}_{method}_"
        word = words.get(token["word"], _WORDS.get(token["word"], variable(token["word"])))
        if not token["call"]:
            return word
        return f"({word})" if word in _CASTS else _CALLS.get(word, word)

    return _TOKEN.sub(replace, source)


def _is_at_file_scope(match: re.Match[str]) -> bool:
    before = match.string[: match.start()]
    return before.count("{") + before.count("(") == before.count("}") + before.count(")")


def own_functions(preamble: str) -> dict[str, str]:
    """New names for the functions that a preamble defines, since OpenCL C may have them too."""
    definitions = re.finditer(r"\b(\w+)\s*\([^()]*\)\s*\{", preamble)
    return {x[1]: f"own_{x[1]}" for x in definitions if x[1] not in _KEYWORDS}


def translate_preamble(preamble: str, words: Mapping[str, str]) -> str:
    """OpenCL C has a keyword for the constants that are outside all functions."""
    return re.sub(
        r"\b(?:(?:const|__constant__)\s+)+(?=[\w\s\[\]]+=)",
        lambda x: "constant " if _is_at_file_scope(x) else x[0],
        translate(preamble, words),
    )


def support(options: Iterable[str], translated: str, types: set[str], widest: str) -> str:
    """The macros that the compiler's options define, and the functions that the text calls."""
    defined = re.findall(r"(?:^|\n)(?:-D|--define-macro[=\s])\s*(\w+)(=.*)?", "\n".join(options))
    macros = [
        f"#define {name} {translate(value[1:], {}) if value else 1}" for name, value in defined
    ]
    called = sorted({*re.findall(r"\bcuda_(\w+)", " ".join([translated, *macros]))})
    functions = (text for name in called for text in _overloads.define(name, types, widest))
    return "".join(f"{line}\n" for line in (*macros, " ".join(functions)) if line)


def apply_ranks(body: str, ranks: Mapping[str, int]) -> str:
    """Rewrites `x.ndim` for each of these arrays, and `x[j]` where the body declares `j[]`."""
    lists = re.findall(r"\b(?:int|u?long|unsigned|ptrdiff_t|size_t)\s+(\w+)\s*\[", body)

    def flatten(match: re.Match[str]) -> str:
        array, index = match.groups()
        if array not in ranks or index not in lists:
            return match[0]
        offset = "0"
        for axis in range(ranks[array]):
            offset = f"({offset}) * {array}_shape_[{axis}] + {index}[{axis}]"
        return f"{array}[{offset}]"

    body = re.sub(r"(\w+)\.ndim\b", lambda x: str(ranks.get(x[1], x[0])), body)
    return re.sub(r"(\w+)\s*\[\s*(\w+)\s*\]", flatten, body)
