"""The GIL, Ctrl-C, and exit."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyopencl as cl
import pytest

import claret as cr

PATIENCE = 120  # seconds, after which a test counts as hung


def run_python(source):
    done = subprocess.run(
        [sys.executable, "-c", source],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def gated():
    """A queue that is held up until the event is set, as it would be by a long kernel."""
    cl.get_platforms()  # on PoCL 7, its wheel's loader crashes on objects older than this call
    queue = cr.Queue()
    a = cr.asarray([0, 1], device=queue) + 1  # only the device knows these items
    a.finish()
    command_queue = cl.CommandQueue.from_int_ptr(cr.opencl.command_queue(queue))
    gate = cl.UserEvent(command_queue.context)
    cl.enqueue_barrier(command_queue, wait_for=[gate])
    opened = threading.Event()

    def open_gate():
        if not opened.is_set():
            opened.set()
            gate.set_status(cl.command_execution_status.COMPLETE)

    yield a, open_gate
    open_gate()


WAITS = {
    "get": cr.Array.get,
    "finish": cr.Array.finish,
    "event": lambda a: a.device.marker().wait(),
}


@pytest.mark.parametrize("wait", WAITS)
def test_other_threads_run_during_a_wait(gated, wait):
    a, open_gate = gated
    opener = threading.Timer(0.2, open_gate)
    opener.start()
    WAITS[wait](a)
    opener.join()
    assert a.tolist() == [1, 2]


@pytest.mark.parametrize("wait", WAITS)
def test_ctrl_c_ends_a_wait(gated, wait):
    a, open_gate = gated
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            WAITS[wait](a)
    finally:
        signal.signal(signal.SIGINT, previous)
    open_gate()
    assert a.tolist() == [1, 2]


def test_other_threads_run_during_a_build():
    # With no forced switches, the other thread runs only if the build gives up the GIL.
    output = run_python("""
import os, sys, threading
os.environ["CLARET_CACHE_DIR"] = ""
import claret as cr
pending = cr.cosh(cr.arange(5.0))
go, ran = threading.Lock(), []
go.acquire()
thread = threading.Thread(target=lambda: ran.append(go.acquire()))
thread.start()
sys.setswitchinterval(1000)
go.release()
cr.eval(pending)
print(ran)
""")
    assert output == "[True]\n"


def test_threads_share_a_pending_array():
    s = cr.arange(100) + 1
    with ThreadPoolExecutor(8) as pool:
        totals = list(pool.map(lambda k: int((s * k).sum()), range(200)))
    assert totals == [5050 * k for k in range(200)]


def test_exit_with_work_pending_and_a_daemon_thread_waiting():
    output = run_python("""
import threading
import claret as cr
a = cr.ones(1 << 20) + 1
started = threading.Event()
def work():
    while True:
        (a + 1).finish()
        started.set()
for _ in range(3):
    (a + 1).finish()
threading.Thread(target=work, daemon=True).start()
started.wait()
cr.eval(a + 1)
print("done")
""")
    assert output == "done\n"
