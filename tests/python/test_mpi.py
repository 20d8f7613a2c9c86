"""claret.mpi and <claret/mpi.hpp>, on several processes."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import claret as cr

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="MPI is not installed")

RANKS = sys.executable, Path(__file__).with_name("ranks.py")
EXAMPLES = Path(__file__).parents[2] / "examples"
# Open MPI would refuse root, and more ranks than cores.
LENIENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "HWLOC_COMPONENTS": "-opencl",  # see docs/scaling.md
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def mpirun(count, *command, fails=False, **variables):
    """CLARET_MPIRUN gives another launcher, such as one that spreads the ranks over hosts."""
    done = subprocess.run(
        [*shlex.split(os.environ.get("CLARET_MPIRUN", "mpirun")), "-n", str(count), *command],
        env=os.environ | LENIENT | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode != 0) == fails, done.stderr
    return done.stderr if fails else done.stdout


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_messages(count):
    mpirun(count, *RANKS, "pairs", "collectives", "halos", "transformations")


def test_messages_in_cpp(built):
    mpirun(3, built("tests/cpp/ranks"))


@pytest.mark.parametrize(
    ("failure", "text"),
    [
        ("an_error", "do not broadcast"),
        ("an_error_in_a_thread", "That was on rank 2"),
        ("an_exit", "no input"),
        pytest.param(
            "a_raised_exit",
            "no input",
            marks=pytest.mark.skipif(sys.version_info < (3, 12), reason="no hook sees it"),
        ),
        ("a_kill", "signal 9"),
    ],
)
def test_a_failure_on_one_rank_ends_the_job(failure, text):
    assert text in mpirun(3, *RANKS, failure, fails=True)


def test_a_failure_in_cpp_ends_the_job(built):
    assert "rank 1: add: shapes" in mpirun(3, built("tests/cpp/ranks"), "fail", fails=True)


def test_each_rank_takes_a_device():
    if (
        cr.default_device().platform != "Portable Computing Language"
        or "CLARET_MPIRUN" in os.environ
    ):
        pytest.skip("it needs PoCL, which can show several devices, on one host")
    mpirun(2, *RANKS, "devices", POCL_DEVICES="pthread pthread cpu cpu", CLARET_DEVICE="")


def test_shallow_water_has_the_same_bits_on_any_number_of_ranks(built):
    programs = [sys.executable, EXAMPLES / "shallow_water.py"], [built("examples/shallow_water")]
    said = {mpirun(n, *program, "48", "30") for n in (1, 2, 3, 4) for program in programs}
    assert len(said) == 1
    assert 1.01 < float(said.pop().split()[1].rstrip(",")) < 1.5
