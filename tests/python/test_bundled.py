"""Which files are taken for Intel's runtime, and where its own libraries come from."""

import shutil
import subprocess
import sys

import pytest

from claret import _bundled

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the layouts are those of Linux")


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return str(path)


@pytest.mark.parametrize(
    ("packages", "prefix"),
    [
        ("env/lib/python3.11/site-packages", "env"),
        ("local/lib/python3.13t/dist-packages", "local"),
        ("a/b/target", "a/b/target"),
        ("a/b/site-packages", "a/b/site-packages"),
    ],
)
def test_the_driver_comes_from_its_own_prefix_alone(packages, prefix, tmp_path, monkeypatch):
    touch(tmp_path / packages / "intel_opencl_rt-1.dist-info/RECORD")
    touch(tmp_path / "lib/libintelocl.so")  # somebody else's
    monkeypatch.setattr(sys, "path", [str(tmp_path / packages)])
    assert _bundled._driver() == ""
    own = touch(tmp_path / prefix / "lib/libintelocl.so")
    assert _bundled._driver() == own


@pytest.mark.skipif(not shutil.which("c++"), reason="it builds a stand-in for the driver")
def test_the_driver_takes_no_library_from_the_working_folder(tmp_path):
    def build(name, says, *options):
        source = f'#include <cstdio>\nstatic int said = std::puts("{says}");'
        command = ["c++", "-shared", "-fPIC", "-xc++", "-", "-o", tmp_path / name, *options]
        subprocess.run(command, input=source, text=True, check=True)

    # Like Intel's, this driver needs the system's librt, and has empty entries in its RUNPATH.
    build("driver.so", "driver", "-Wl,--no-as-needed,-rpath,$ORIGIN/none::", "-l:librt.so.1")
    build("librt.so.1", "intruder")
    source = (
        "import claret as cr, os;"
        "cr._core._set_bundled_libraries("
        "    openblas='', libzip='', loader='', driver=os.path.abspath('driver.so'));"
        "cr.devices()"
    )
    done = subprocess.run(
        ["env", "OCL_ICD_FILENAMES=", f"OCL_ICD_VENDORS={tmp_path}", sys.executable, "-c", source],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "driver\n"
