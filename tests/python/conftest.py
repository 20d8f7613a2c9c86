import os
from pathlib import Path

import pytest

import claret

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it when it is first imported
# Most tests run a kernel once, and would never meet it built. Those of the interpreter say so.
# A queue reads this when it is made, so nothing above may make one.
os.environ.setdefault("CLARET_BUILDS", "wait")


def pytest_addoption(parser):
    parser.addoption("--programs", type=int, default=16, help="how many programs to build")
    parser.addoption("--interpreted", type=int, default=1000, help="how many to interpret")
    parser.addoption("--gradients", type=int, default=200, help="how many to differentiate")
    parser.addoption("--stencils", type=int, default=12, help="how many stencil loops to run")
    parser.addoption("--seed", type=int, default=0, help="which programs to generate")


def pytest_report_header():
    return f"device: {claret.default_device().name}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test that asks for float64 is skipped on a device that has none."""
    try:
        return (yield)
    except TypeError as error:
        if "has no doubles" in str(error) and claret.default_queue().default_float != "float64":
            pytest.skip("the device has no doubles")
        raise


@pytest.fixture
def launches():
    """A function that counts the default queue's launches since it was last called."""
    last = claret.stats().launches

    def count():
        nonlocal last
        before, last = last, claret.stats().launches
        return last - before

    return count


@pytest.fixture(scope="session", params=["cpu", "gpu"])
def scheduled(request):
    """A queue with each of the two schedules."""
    return claret.Queue(traits=f"schedule={request.param}")


@pytest.fixture(scope="session")
def built():
    """Finds a program in the build folder that the module comes from."""

    def find(name):
        path = Path(claret.__file__).parents[2] / name
        if not path.is_file():
            pytest.skip(f"{name} is not built beside the module")
        return path

    return find
