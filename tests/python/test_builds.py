"""When kernels are built: in the background, on request, or not at all."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import claret as cr

HOST = np.arange(5000, dtype="f4")


def built(queue):
    return queue.stats().compiles + queue.stats().cache_loads


def is_interpreted(a):
    before = a.device.stats().interpreted
    assert_array_equal((a * 2 + 1).get(), HOST * 2 + 1)
    return a.device.stats().interpreted > before


def run(script, stderr=subprocess.PIPE, **variables):
    command = [sys.executable, "-c", f"import numpy as np, claret as cr\n{script}"]
    environment = os.environ | {"CLARET_BUILDS": "background"} | variables
    return subprocess.run(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        check=False,
        timeout=300,
    )


def test_new_formulas_share_one_build():
    queue = cr.Queue(builds="background")
    a = cr.asarray(HOST, device=queue)
    total, wanted = a, HOST
    for k in range(20):
        total, wanted = (abs(total - k), abs(wanted - k)) if k % 3 else (total + a, wanted + HOST)
        assert_array_equal(total[k:].get(), wanted[k:])
    # A GPU builds a few kernels quickly enough to put off building the interpreter.
    assert built(queue) <= (1 if queue.device.type == "cpu" else 5)


@pytest.mark.parametrize(
    ("builds", "before", "after"),
    [("background", True, False), ("wait", False, False), ("never", True, True)],
)
def test_finish_builds_in_each_mode(builds, before, after):
    a = cr.asarray(HOST, device=cr.Queue(builds=builds))
    assert is_interpreted(a) == before
    cr.finish_builds()
    assert is_interpreted(a) == after


def test_a_hot_kernel_takes_over_by_itself():
    a = cr.asarray(HOST, device=cr.Queue(builds="background"))
    deadline = time.monotonic() + 200
    while is_interpreted(a):
        assert time.monotonic() < deadline


def test_a_hot_loop_of_small_steps_gets_its_batch_kernel():
    queue = cr.Queue(builds="background")
    a = cr.ones(1000, "f4", device=queue)
    cr.eval(a)

    def sweep():
        before = queue.stats()
        for k in range(1, 1000):
            a[k] = a[k - 1] + 1
        assert_array_equal(a.get(), np.arange(1, 1001))
        after = queue.stats()
        return after.interpreted - before.interpreted, after.launches - before.launches

    interpreted, launches = sweep()
    assert interpreted > 900
    assert launches < 100
    queue.finish_builds()
    interpreted, launches = sweep()
    assert interpreted < 100
    assert launches < 100


def test_a_process_that_has_enough_kernels_goes_on_interpreting():
    for builds in ("wait", "background"):
        a = cr.asarray(HOST, device=cr.Queue(traits="max_kernels=1,all_hot=1", builds=builds))
        is_interpreted(a)
        a.device.finish_builds()
        b = cr.asarray(HOST, device=cr.Queue(traits="max_kernels=1", builds=builds))
        assert is_interpreted(b)
        assert_array_equal(cr.compile(lambda x: x * x)(b).get(), HOST * HOST)
        assert built(b.device) == 1


def test_builds_that_are_still_queued_count_towards_the_limit():
    script = "cr.finish_builds(); print(cr.stats().compiles + cr.stats().cache_loads)"
    assert int(run(MANY_KERNELS + script, CLARET_TRAITS="all_hot=1,max_kernels=8").stdout) <= 8


def test_compile_waits_for_its_builds():
    a = cr.asarray(HOST, device=cr.Queue(builds="background"))
    assert_array_equal(cr.compile(lambda x: x * x)(a).get(), HOST * HOST)
    assert a.device.stats().interpreted == 0


def test_fast_math_never_changes_tier():
    assert not is_interpreted(
        cr.asarray(HOST, device=cr.Queue(fast_math=True, builds="background"))
    )


def test_a_users_function_is_built_in_every_mode():
    twice = cr.Function("T x", "T y", "y = 2 * x")
    a = cr.asarray(HOST, device=cr.Queue(builds="never"))
    assert_array_equal(twice(a).get(), 2 * HOST)


def test_an_unknown_mode_is_refused():
    with pytest.raises(ValueError, match="builds: 'soon' is none of background, wait and never"):
        cr.Queue(builds="soon")
    assert "CLARET_BUILDS: 'soon' is none of" in run("cr.zeros(1)", CLARET_BUILDS="soon").stderr


def test_explain_and_profiles_say_what_is_interpreted():
    a = cr.asarray(HOST, device=cr.Queue(builds="background"))
    assert "// runs:     interpreted, until" in cr.explain(a * 2 + 1)
    assert "// runs:     as a plain kernel" in cr.explain(cr.cumsum(a * 2))
    with cr.Profile() as profile:
        assert is_interpreted(a)
    assert "map_multiply_add (interpreted)" in [entry.name for entry in profile.entries()]
    a.device.finish_builds()
    assert "// runs:" not in cr.explain(a * 2 + 1)


@pytest.mark.parametrize("shape", [(100, 128), (60, 25)])
def test_a_gaussian_filter_needs_no_kernel_for_each_sigma(shape):
    queue = cr.Queue(builds="wait")
    image = cr.asarray(np.ones(shape, "f4"), device=queue)
    counts = []
    for sigma in np.arange(2.5, 12, 0.5):
        np.testing.assert_allclose(cr.scipy.ndimage.gaussian_filter(image, sigma).get(), 1, 1e-5)
        counts.append(built(queue))
    assert counts[-1] <= counts[0] + 4


@pytest.mark.parametrize("part", ["a", "a[:8]"])
def test_other_threads_use_the_queue_while_one_waits_for_a_build(part):
    script = f"""
import threading, time
a = cr.asarray(np.ones(16, "f4"))
result = (cr.sin({part}) * cr.cos({part}))[:8]
waiter = threading.Thread(target=lambda: print(result.get().size))
waiter.start()
time.sleep(0.02)
calls = 0
while cr.stats().compiles == 0:
    calls += 1
waiter.join()
print(calls > 100)
"""
    assert run(
        script,
        CLARET_BUILDS="wait",
        CLARET_CACHE_DIR="",
        POCL_KERNEL_CACHE="0",
        CUDA_CACHE_DISABLE="1",
    ).stdout.split() == ["8", "True"]


MANY_KERNELS = """
a = cr.asarray(np.ones(8, "f4"))
x = a
for k in range(150):
    x = x + a if k % 2 else x * a
    total = cr.sum(cr.stack([a] * (k % 30 + 1)) * k, 0)
    cr.eval(x + k if k < 2 else total[k % 3 :: k % 2 + 1] - x[0])
"""


def test_exit_leaves_the_builds_that_have_not_begun(tmp_path):
    result = run(
        MANY_KERNELS + "print(cr.stats().interpreted)",
        CLARET_TRAITS="all_hot=1",
        CLARET_DUMP_DIR=str(tmp_path),
        CLARET_CACHE_DIR="",
        POCL_CACHE_DIR=str(tmp_path / "pocl"),
        CUDA_CACHE_DISABLE="1",
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert int(result.stdout) >= 100
    assert len(list(tmp_path.glob("*.cl"))) < 20


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals and fork")
def test_signals_and_forks_during_background_builds():
    script = """
import os, signal, time, warnings
warnings.simplefilter("ignore", DeprecationWarning)
caught = []
signal.signal(signal.SIGUSR1, lambda *_: caught.append(1))
"""
    script += (
        MANY_KERNELS
        + """
for k in range(30):
    os.kill(os.getpid(), signal.SIGUSR1)
    time.sleep(0.02)
    if k % 10 == 0:
        if (child := os.fork()) == 0:
            raise SystemExit(7)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
try:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(5)
except KeyboardInterrupt:
    print(len(caught), float((a + 1).sum()))
"""
    )
    result = run(script, CLARET_TRAITS="all_hot=1", POCL_KERNEL_CACHE="0", CLARET_CACHE_DIR="")
    assert (result.stdout, result.stderr) == ("30 16.0\n", "")


SLOW_BUILDS = """
import time
a, start, k = cr.asarray(np.ones(8, "f4")), time.monotonic(), 0
while time.monotonic() < start + 3:
    k += 1
    cr.eval(sum(cr.sin(a + n) for n in range(k)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_long_wait_shows_one_line_on_a_terminal_or_in_a_notebook():
    cold = {
        "CLARET_BUILDS": "wait",
        "CLARET_CACHE_DIR": "",
        "POCL_KERNEL_CACHE": "0",
        "CUDA_CACHE_DISABLE": "1",
    }
    screen, terminal = os.openpty()
    assert run(SLOW_BUILDS, terminal, **cold).returncode == 0
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert "\rclaret: building kernel " in shown
    assert "\n" not in shown
    assert shown.rsplit("\r", 2)[1].isspace()
    assert run(SLOW_BUILDS, **cold).stderr == ""
    command = [
        sys.executable,
        "-c",
        "import sys; sys.modules['ipykernel'] = sys\nimport numpy as np, claret as cr"
        + SLOW_BUILDS,
    ]
    assert (
        b"claret: building kernel "
        in subprocess.run(command, env=os.environ | cold, capture_output=True, check=True).stderr
    )


def test_after_warm_a_new_script_builds_nothing(tmp_path):
    cache = {"CLARET_CACHE_DIR": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-m", "claret", "warm"],
        env=os.environ | cache,
        check=True,
        capture_output=True,
    )
    script = """
x = cr.random.default_rng(0).gamma(2, size=3000)
order = cr.argsort(cr.sin(x) * 3)
print(float(cr.cumsum(cr.tanh(x[order]))[-1]) > 0)
print(int((x[x > 1] ** 1.5).argmax()) >= 0, cr.stats().compiles)
"""
    assert run(script, **cache).stdout.split() == ["True", "True", "0"]


def test_warm_refuses_to_work_for_nothing():
    result = subprocess.run(
        [sys.executable, "-m", "claret", "warm"],
        env=os.environ | {"CLARET_CACHE_DIR": ""},
        check=False,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "the kernel cache is not in use" in result.stderr
