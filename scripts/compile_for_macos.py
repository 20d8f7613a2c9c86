"""Compiles every source file of a configured build for macOS on Arm.

Usage: compile_for_macos.py COMPILE_COMMANDS HEADERS, where HEADERS is a folder that holds the
headers of Claret's dependencies and none of this machine's own.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Before this version, Apple's libc++ cannot print floats with std::to_chars.
TARGET = "aarch64-macos.13.3"
COMPILER = [sys.executable, "-m", "ziglang", "c++", "-target", TARGET, "-std=c++20"]
COMPILER += ["-O0", "-g0", "-fno-sanitize=all"]
COMPILER += ["-Wall", "-Wextra", "-Wpedantic", "-Wno-overlength-strings", "-Werror"]
# Apple's Clang leaves modules off, and its <math.h> works with Zig's libc++ only that way.
COMPILER += ["-fno-cxx-modules"]
ROOT = Path(__file__).resolve().parents[1]


def count_sources(unit: Path) -> int:
    """The number of the project's files in a unit, which is one file or a unity group."""
    if unit.parent.name == "Unity":
        return unit.read_text().count("#include")
    return int(
        unit.suffix == ".cpp" and ROOT in unit.parents and ROOT / "build" not in unit.parents
    )


def preprocessor_options(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-D", "-I", "-isystem"))]


def problems_of(source: Path, options: list[str], scratch: str) -> str:
    output = os.path.join(scratch, "-".join(source.parts[1:]) + ".o")
    command = [*COMPILER, *options, "-c", str(source), "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    return (done.stderr or f"{source} failed\n") if done.returncode else ""


def main(compile_commands: str, headers: str) -> int:
    jobs = {
        Path(unit["file"]): [*preprocessor_options(unit["command"]), "-isystem", headers]
        for unit in json.loads(Path(compile_commands).read_text())
        if count_sources(Path(unit["file"]))
    }
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(lambda source: problems_of(source, jobs[source], scratch), jobs))
    print(*found, sep="", end="")
    files = sum(map(count_sources, jobs))
    print(f"{found.count('')} of {len(found)} units, with {files} files, compile for {TARGET}")
    return 1 if any(found) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
