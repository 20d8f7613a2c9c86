"""The names of NumPy and SciPy that Claret lacks. A test holds NumPy's to these reasons."""

import importlib
import importlib.metadata
import inspect

from .python import MODULES

MISSING_NAMES = {
    "strings, dates, objects, records and long doubles have no dtypes on a device": """
        busday_count busday_offset busdaycalendar bytes_ character clongdouble complex256 datetime64
        datetime_as_string datetime_data flexible float128 frompyfunc fromregex is_busday isnat
        longdouble object_ recarray record str_ timedelta64 void""",
    "NumPy discourages its matrix class": "asmatrix bmat matrix",
    "they reach into host memory": "memmap nditer nested_iters ctypes data getfield setfield",
    "an array's storage and its flags are fixed, and hidden": "base resize setflags",
    "they describe NumPy itself": "get_include info show_config show_runtime test",
    "einsum chooses its own order": "einsum_path",
    "a device reports no floating-point errors": "seterrcall",
    "Philox4x32-10 is the only source of bits": """
        bit_generator BitGenerator MT19937 PCG64 PCG64DXSM Philox SFC64""",
}
MISSING_KEYWORDS = {
    "the first argument has the standard's name, obj": "array.object asarray.a asanyarray.a",
    "it only limits how deep objects are unpacked": "array.ndmax",
    "they concern Python 2's pickles": "load.fix_imports load.encoding save.fix_imports",
    "the limit is fixed": "load.max_header_size",
    "they were deprecated": "reshape.newshape corrcoef.bias corrcoef.ddof",
}


def public_names(space: object) -> list[str]:
    names = getattr(space, "__all__", dir(space))
    return [n for n in names if n[0] != "_" and not inspect.ismodule(getattr(space, n))]


def _code(names: list[str]) -> str:
    return " ".join(f"`{name}`" for name in names)


def listing() -> str:
    """Returns the sections of the page that are generated."""
    parts, version = [], importlib.metadata.version("scipy")
    for title, reasons in ("names", MISSING_NAMES), ("keywords", MISSING_KEYWORDS):
        rows = [f"| {_code(names.split())} | {reason} |" for reason, names in reasons.items()]
        parts += [f"## NumPy's {title}", "\n".join(["| Missing | Because |", "|---|---|", *rows])]
    parts += [
        f"## SciPy {version}",
        "Modules that are not listed are missing altogether.",
    ]
    for path in MODULES:
        if path.startswith("claret.scipy."):
            theirs, ours = map(importlib.import_module, [path.removeprefix("claret."), path])
            absent = sorted(name for name in public_names(theirs) if not hasattr(ours, name))
            parts += [f"### {theirs.__name__}", _code(absent) or "Nothing is missing."]
    return "\n\n".join(parts) + "\n"
