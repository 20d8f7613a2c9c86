"""The claret command, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import claret as cr

KERNELS = Path(__file__).parents[1] / "cpp" / "kernels"
SIZES = KERNELS / "work_sizes.cl"
TILED = Path(__file__).parents[2] / "examples" / "tiled.cl"

# Both comments end in a character whose second byte, in Shift-JIS, is that of a backslash.
JAPANESE = """// 結果の表
#define ANSWER 42
kernel void f(global int* p) {
  // 最大の性能
  *p = ANSWER;
}
"""


@pytest.fixture
def claret(built, tmp_path):
    def run(*words, fails=False, **variables):
        done = subprocess.run(
            [built("cli/claret"), *map(str, words)],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert done.returncode >= 0
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr if fails else done.stdout

    return run


@pytest.mark.parametrize(
    ("kernel", "sizes", "count", "dimension", "start"),
    [
        ("global_size", ("2,3", "1,1"), 6, 0, [2, 2]),
        ("global_size", ("2,3", "1,1"), 6, 1, [3, 3]),
        ("local_size", ("4x6", "2x3"), 24, 0, [2, 2, 2, 2]),
        ("num_groups", ("2x12", "2x3"), 24, 0, [1, 1]),
        ("num_groups", ("2x12", "2x3"), 24, 1, [4, 4]),
    ],
)
def test_work_sizes(claret, kernel, sizes, count, dimension, start):
    arguments = f"items=int32:{count}", f"dimension={dimension}"
    said = claret("run", SIZES, kernel, "--global", sizes[0], "--local", sizes[1], *arguments)
    assert said == f"items: int32 ({count},)\n{np.pad(start, (0, count - len(start)))}\n"


def test_an_offset_moves_the_ids(claret):
    words = "-k", "global_size", "-g", 2, "--offset", 3, "items=int:6", "dimension=0"
    assert "[0 0 0 2 2 0]" in claret("run", SIZES, *words)


def test_images_and_a_sampler(claret, tmp_path):
    (tmp_path / "mix.cl").write_text("""
        kernel void mix_(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
          write_imagef(to, (int2)(0, 0), read_imagef(from, sampler, (float2)(0.5f, 0.5f)));
        }""")
    np.save(tmp_path / "a.npy", np.array([[0, 102]], np.uint8))
    words = "run", "mix.cl", "--task", "from=normalized:a.npy", "to=float32:1x1"
    if "has no images" in claret(*words, "sampler=cubic", fails=True):
        pytest.skip("the device has no images")
    claret(*words, "sampler=linear,repeat,normalized", "--save", "to=b.npy", "--repeat", 2)
    np.testing.assert_allclose(np.load(tmp_path / "b.npy"), [[0.2]], rtol=1e-6)


def test_a_task(claret, tmp_path):
    np.save(tmp_path / "a.npy", np.full((1920, 1080), 3.1415, np.float32))
    arguments = "a=a.npy", "b=float32:1920x1080:3.1415", "out=float:1920x1080", "count=2073600"
    said = claret("run", KERNELS / "task.cl", "--task", *arguments, "--save", "out=out.npy")
    assert said == "out: float32 (1920, 1080), saved in out.npy\n"
    assert np.array_equal(np.load(tmp_path / "out.npy"), np.full((1920, 1080), 9.869022, "f4"))


def test_a_tiled_kernel_with_a_macro(claret, tmp_path):
    a = np.random.default_rng(0).integers(9, size=(37, 37)).astype(np.float32)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", a.T)  # in Fortran order
    arguments = "a=a.npy", "b=b.npy", "out=float32:37x37", "n=37", "-o", "out=c.npy"
    assert claret("run", TILED, "-DTILE=8", "-g", "40x40", "-l", "8x8", "-q", *arguments) == ""
    assert np.array_equal(np.load(tmp_path / "c.npy"), a @ a.T)


def test_every_kind_of_argument(claret, tmp_path):
    (tmp_path / "all.cl").write_text("""#include <claret/complex.h>
        typedef struct { int first, second; } Pair;
        kernel void f(global float* out, constant uchar* table, local float* tile, float4 v,
                      cfloat_t z, ulong big, Pair pair) {
          tile[3] = v.w;
          const float all[] = {tile[3], table[5], cfloat_mul(z, z).imag, big >> 60, pair.second};
          for (int k = 0; k < 5; ++k) out[k] += all[k];
        }""")
    np.save(tmp_path / "pair.npy", np.int32([1, 7]))
    arguments = "out=float32:5:0.5 table=uint8:2x3:arange tile=4 v=1,2,3,-4e1 z=1.5-2j"
    more = "big=0xF000000000000000", "pair=pair.npy"
    said = claret("run", "all.cl", "--task", *arguments.split(), *more, "--repeat", 3)
    assert "[-39.5   5.5  -5.5  15.5   7.5]\nmedian of 3 runs: " in said


def test_without_arguments_it_lists_the_kernels(claret):
    names = "global_size", "local_size", "num_groups"
    assert claret("run", SIZES) == "".join(
        f"{n}(global int* items, int dimension)\n" for n in names
    )
    assert "Examples:" in claret("run", "--help")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--task items=int32:6 dimension=0", "name one of the file's kernels: global_size, local"),
        ("none --task", "no kernel 'none'"),
        ("local_size --task items=int32:6", "'dimension' is missing, for local_size(global int*"),
        ("local_size --task items=int32:6 dimension=0 more=1", "'more' is no parameter"),
        ("local_size --task dimension=0 dimension=1", "'dimension' is given twice"),
        ("local_size --task items=float32:6 dimension=0", "(global int* items): got a float32"),
        ("local_size --task items=int32:6 dimension=0.5", "(int dimension): got the number 0.5"),
        ("local_size --task items=int32:6 dimension=one", "'dimension': 'one' is not a number"),
        ("local_size --task items=int32:6:0.5 dimension=0", "0.5 does not fit int32"),
        ("local_size --task items=int33:6 dimension=0", "none is named 'int33'"),
        ("local_size --task items=6 dimension=0", "neither a .npy file nor an array"),
        ("local_size --task items=none.npy dimension=0", "'none.npy': No such file"),
        ("local_size items=int32:6 dimension=0", "--global SIZE, or --task"),
        ("local_size -g 4y6 items=int32:6 dimension=0", "--global: '4y6' is not a size"),
        ("local_size -g 4 -l 3 items=int32:6 dimension=0", "does not divide"),
        ("local_size -g 4 --task", "excludes"),
        ("local_size -g 4 items=int32:6 dimension=0 -o dimension=d.npy", "cannot write to 'int d"),
        ("-I nowhere", "no such folder"),
    ],
)
def test_a_wrong_argument_gets_one_line(claret, words, message):
    said = claret("run", SIZES, *words.split(), fails=True)
    assert said.startswith("claret: ") and message in said and said.count("\n") == 1


def test_a_kernel_that_crashes_gets_a_message(claret, tmp_path):
    if cr.default_device().type != "cpu":
        pytest.skip("only a CPU runs kernels inside the process")
    (tmp_path / "f.cl").write_text("kernel void f(global int* p) { p[1L << 44] = 1; }")
    assert "crashed" in claret("run", "f.cl", "--task", "p=int32:1", fails=True)


def test_a_missing_file_and_a_failed_build(claret, tmp_path):
    assert claret("run", "none.cl", fails=True) == "claret: 'none.cl': No such file or directory\n"
    (tmp_path / "bad.cl").write_text("#include <claret/complex.h>\nkernel void f() {\n  oops;\n}")
    said = claret("run", "bad.cl", fails=True)
    assert said.startswith("claret: 'bad.cl' does not build") and "bad.cl:3:" in said


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8", "\n"),
        ("utf-8-sig", "\r\n"),
        ("cp932", "\n"),
        ("cp932", "\r\n"),
        ("utf-16", "\r\n"),
    ],
)
def test_files_as_editors_save_them(claret, tmp_path, encoding, line_end):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "f.cl").write_text(JAPANESE, encoding, newline=line_end)
    (tmp_path / "my headers" / "f.h").write_text("#pragma once\n" + JAPANESE, encoding)
    (tmp_path / "my headers" / "plain.h").write_text('#include "f.h"\n')
    (tmp_path / "outer.cl").write_text("#include <plain.h>\n#include <f.h>\n")
    assert "[42]" in claret("run", "f.cl", "--task", "p=int32:1")
    assert "[42]" in claret("run", "outer.cl", "-I", "my headers", "--task", "p=int32:1")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("big5", "成功"), ("gbk", "誠"), ("cp932", "ｱ表"), ("cp932", "表"), ("latin-1", "é")],
)
def test_a_character_that_ends_in_a_backslash_byte(tmp_path, encoding, text):
    string = "" if "ｱ" in text else text
    source = f"""kernel void f(global int* p) {{
      constant char* word = "{string}";  // {text}
      *p = 42;
      // {text} \t
      *p += word[0] != 1;
    }}"""
    (tmp_path / "f.cl").write_text(source, encoding)
    result = cr.zeros(1, "int32")
    cr.Program.from_file(tmp_path / "f.cl").kernel("f").task(result)
    assert result.item() == 43


def test_a_real_backslash_still_joins_lines_in_utf8():
    source = "\ufeffkernel void f(global int* p) {\n  *p = 1; // 表\\\n  *p = 2;\n}"
    result = cr.zeros(1, "int32")
    cr.Program(source).kernel("f").task(result)
    assert result.item() == 1


def test_devices_as_json(claret):
    listed = json.loads(claret("devices", "--json"))
    assert [(d["index"], d["name"], d["doubles"]) for d in listed] == [
        (index, d.name, d.doubles) for index, d in enumerate(cr.devices())
    ]
    assert [d["name"] for d in listed if d["default"]] == [cr.default_device().name]


def test_the_cache_is_shown_and_cleared(claret, tmp_path):
    cache = {"CLARET_CACHE_DIR": str(tmp_path / "cache")}
    claret("run", SIZES, **cache)
    (tmp_path / "cache" / "notes.bin").write_text("not an entry")
    assert "entries: 1\n" in claret("cache", **cache)
    assert "Removed 1 " in claret("cache", "clear", **cache)
    assert "entries: 0\n" in claret("cache", "show", **cache)
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["notes.bin"]
    assert "is off" in claret("cache", CLARET_CACHE_DIR="")


def test_check_finds_every_family_right(claret):
    report = claret("check")
    assert cr.default_device().name in report
    assert report.count(" ok (") >= 46
    assert "GFLOP/s" in report


@pytest.mark.skipif("Portable" not in cr.default_device().platform, reason="PoCL plants the fault")
def test_check_catches_a_compiler_that_ignores_nans(claret):
    planted = {"POCL_EXTRA_BUILD_FLAGS": "-cl-finite-math-only", "CLARET_CACHE_DIR": ""}
    assert "1 of the checks failed" in claret(
        "check", "special-values", "scans", fails=True, **planted
    )


@pytest.mark.parametrize("words", [["devices"], ["devices", "--json"]])
def test_the_package_lists_the_devices_too(claret, words):
    said = subprocess.check_output([sys.executable, "-m", "claret", *words], text=True)
    assert said == claret(*words)


def test_the_package_has_the_check_too():
    done = subprocess.run([sys.executable, "-m", "claret", "check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(" ok (") >= 46


def test_the_package_refuses_an_unknown_family():
    command = [sys.executable, "-m", "claret", "check", "sorts", "sort"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no family is named 'sort'" in done.stderr


def test_ctrl_c_is_not_reported_as_a_failed_check():
    command = [sys.executable, "-m", "claret", "check"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert any(" ok (" in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert process.returncode == -signal.SIGINT
    assert "FAILED" not in rest and "GFLOP/s" not in rest
