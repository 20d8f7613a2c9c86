"""On PoCL, Claret declares the built-in functions that its kernels call. See prototypes.hpp."""

import re
from pathlib import Path

import pytest

import claret as cr

SOURCES = Path(__file__).parents[2] / "src"
HEADER = Path("/usr/share/pocl/include/opencl-c.h")


@pytest.mark.skipif(not HEADER.exists(), reason="it needs the header of Debian's PoCL")
def test_every_builtin_in_a_kernel_has_a_prototype():
    builtins = set(re.findall(r"__ovld[\w ]* (\w+)\(", HEADER.read_text())) - {"__attribute__"}
    # The kernels of ops/ are snippets, which get the driver's header.
    files = [*SOURCES.glob("codegen/**/*.cl"), *SOURCES.glob("primitives/**/*.cl")]
    code = "".join(path.read_text() for path in [*files, SOURCES / "core/op_table.def"])
    called = set(re.findall(r"(\w+)\(", re.sub(r"//.*", "", code))) & builtins
    declared = set(re.findall(r"\w+", (SOURCES / "runtime/prototypes.cpp").read_text()))
    assert len(called) > 40
    called = {name for name in called if not name.startswith("convert_")}  # all are declared
    assert {name for name in called if name.rstrip("0123456789") not in declared} <= declared


def test_a_snippet_may_call_any_builtin(capfd):
    unusual = cr.Function("float a", "float b", "mad(a, rsqrt(4.0f), length((float2)(3, 4)))")
    a = cr.asarray([2, 4], dtype=cr.float32)
    assert (cr.floor(unusual(a) + 0.5) * 2).tolist() == [12, 14]
    assert capfd.readouterr().err == ""
