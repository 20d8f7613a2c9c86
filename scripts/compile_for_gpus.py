"""Builds kernels with the compilers for AMD's and Intel's GPUs, and reports those that spill.

Usage: compile_for_gpus.py FOLDER, where CLARET_DUMP_DIR has filled FOLDER. A kernel spills when its
variables do not fit in registers, which makes it slow but not wrong. So only a failed build makes
the exit status nonzero.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

AMD_LIBRARIES = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
OPTIONS_MARK = "// Build options:"


def run(command: list[str]) -> str:
    """All that the compiler prints. It may leave files in its working folder."""
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.check_output(
            command, stderr=subprocess.STDOUT, cwd=scratch, errors="replace"
        )


def amd_spills(model: str, source: Path, options: str) -> int:
    assembly = run(
        [
            *("clang-15", "-target", "amdgcn-amd-amdhsa", f"-mcpu={model}", "-O3", "-S", "-o", "-"),
            *(f"--rocm-device-lib-path={AMD_LIBRARIES}", *options.split(), str(source)),
        ]
    )
    return max(map(int, re.findall(r"\.vgpr_spill_count:\s*(\d+)", assembly)), default=0)


def intel_spills(model: str, source: Path, options: str) -> int:
    log = run(["ocloc", "compile", "-device", model, "-file", str(source), "-options", options])
    return max(map(int, re.findall(r"spilled around (\d+)", log)), default=0)


# Each gives the most registers that any kernel of a file spills.
COMPILERS = {
    "AMD gfx906": partial(amd_spills, "gfx906"),
    "Intel tgllp": partial(intel_spills, "tgllp"),
    "Intel dg2": partial(intel_spills, "dg2"),
}


def build(compiler: str, source: Path) -> int | None:
    """The registers that it spills, or None if it does not build."""
    options = source.read_text(errors="replace").rpartition(OPTIONS_MARK)[2].strip()
    try:
        spills = COMPILERS[compiler](source, options)
    except subprocess.CalledProcessError as failure:
        print(f"{compiler}: {source.name} does not build:\n{failure.output[-2000:]}", flush=True)
        return None
    if spills:
        print(f"{compiler}: {source.name} spills {spills} registers", flush=True)
    return spills


def main(folder: str) -> int:
    sources = sorted(Path(folder).resolve().glob("*.cl"))
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for compiler in COMPILERS:
            results = list(pool.map(partial(build, compiler), sources))
            failed, spilling = results.count(None), sum(map(bool, results))
            print(
                f"{compiler}: {len(sources)} programs, {failed} fail, {spilling} spill", flush=True
            )
            failures += failed
    return 1 if failures or not sources else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
