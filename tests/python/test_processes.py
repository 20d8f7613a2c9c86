"""Signals, forked workers, and the files that a process writes when it is asked to."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import pytest


def start(source, **variables):
    """Runs Python in a process group of its own, as a shell does, and with no cached kernels."""
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(source)],
        env=os.environ | {"CLARET_CACHE_DIR": "", "POCL_KERNEL_CACHE": "0"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def output(process):
    try:
        said, complaints = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == 0, complaints
    return said


def test_handlers_survive_a_build():
    source = """
        import os, signal, claret as cr
        for number in (signal.SIGUSR1, signal.SIGTERM):
            signal.signal(number, lambda number, frame: print(signal.Signals(number).name))
        for k in range(2):
            (cr.arange(5) * k + 1).astype(f"i{4 << k}").finish()
            os.kill(os.getpid(), signal.SIGUSR1)
            os.kill(os.getpid(), signal.SIGTERM)
    """
    assert output(start(source)).split() == ["SIGUSR1", "SIGTERM"] * 2


def test_ctrl_c_during_builds_leaves_the_value_to_ask_for_again():
    # A terminal signals the whole process group, and so the driver's linker too.
    process = start("""
        import signal, claret as cr
        x = cr.arange(99, dtype="f4")
        armed, interrupts = False, 0

        def interrupt(number, frame):
            global armed
            if armed:
                armed = False
                raise KeyboardInterrupt

        signal.signal(signal.SIGINT, interrupt)
        print(flush=True)
        for k in range(1, 7):
            x = x + 1
            y = x.sum()
            try:
                armed = True
                float(y)
                armed = False
            except KeyboardInterrupt:
                interrupts += 1
            assert float(y) == 4851 + 99 * k
            x = x.astype(["i4", "f4", "i2", "u4", "i8", "u2"][k - 1])
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        print(interrupts > 0)
    """)
    process.stdout.readline()
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.003)
    assert output(process) == "True\n"


@pytest.mark.parametrize("argument", ["x", "cr.random.Generator(1)"])
def test_a_forked_pool_reports_that_it_has_no_device(argument):
    source = f"""
        import multiprocessing, claret as cr
        x = cr.arange(3)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.map(len, [{argument}])
            except cr.DeviceError as error:
                print(error)
    """
    assert "this process was forked" in output(start(source))


def test_a_spawned_pool_gets_arrays():
    source = """
        import multiprocessing, claret as cr
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.map(cr.negative, [cr.arange(3)])[0])
    """
    assert output(start(source)) == "[ 0 -1 -2]\n"


def test_the_source_of_every_kernel_can_be_kept(tmp_path):
    source = """
        import claret as cr
        waves = cr.sin(cr.arange(5, dtype="f4"))
        waves.finish()
        cr.cumsum(waves).finish()
        cr.Program("kernel void mine(global int* p) {}")
    """
    output(start(source, CLARET_DUMP_DIR=str(tmp_path / "kernels")))
    texts = [path.read_text() for path in (tmp_path / "kernels").glob("*.cl")]
    assert len(texts) == 3
    for name in ("map_cast_sin", "scan", "mine"):
        assert any(f"kernel void {name}(" in text for text in texts)
