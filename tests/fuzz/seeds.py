"""Writes the fuzzers' first inputs: seeds.py FOLDER"""

import shutil
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
TEXTS = {
    "settings": [
        "schedule=gpu,doubles=0,max_depth=4",
        "1.5GiB",
        "vec.float16",
        "ij,...k,abb->i...a",
        "complex64:4x6:1-2e3j",
        "uint8:2,3:arange",
        "0x7f",
    ],
    "source": [
        "const unsigned int a, T b, T_real c@cfloat_t d, bool e",
        "#define N 2\ntypedef struct { T x; } S; enum { A = 1 }; T f(S s) { return s.x; }"
        "@if (a) return; b = T_mul(a, cdouble_new(T_LOWEST, '\\''));",
        '#pragma once\n#include <claret/complex.h>\n#include "a.h" /* 表 */ -I "a b" -Ic',
    ],
}

folder = Path(sys.argv[1])
for name in ("files", "settings", "source"):
    (folder / name).mkdir(parents=True, exist_ok=True)
for name, texts in TEXTS.items():
    for number, text in enumerate(texts):
        (folder / name / f"seed{number}").write_text(text, "cp932")
shutil.copy(ROOT / "examples" / "tiled.cl", folder / "source")

vector = [((letter, f"s{lane}"), "<f4") for lane, letter in enumerate("xyz")] + [
    ("padding0", "<f4")
]
arrays = [np.ones((2, 3), ">c8").T, np.bool_(True), np.zeros(2, vector), np.zeros((0, 4), "f2")]
for number, array in enumerate(arrays):
    np.save(folder / "files" / f"seed{number}", array)
np.savez(folder / "files" / "plain", *arrays[:2])
np.savez_compressed(folder / "files" / "compressed", a=arrays[2])
