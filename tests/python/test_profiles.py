"""Profiles and traces."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import claret as cr


def spans_of(path):
    return [e for e in json.loads(path.read_text())["traceEvents"] if e["ph"] == "X"]


def test_a_profile_counts_kernels_transfers_and_builds(tmp_path):
    queue = cr.Queue()
    double = cr.Program("kernel void twice(global float* p) { *p *= 2; }", device=queue)
    with cr.Profile() as profile:
        a = cr.asarray(np.ones(1000, np.float32), device=queue)
        for _ in range(3):
            (cr.sin(a) * cr.sin(a + 1)).get()
        double.kernel("twice").task(a)
        cr.eval(cr.cumsum(a[:100]))
    (a - 1).get()

    entries = {(e.kind, e.name): e for e in profile.entries()}
    fused = entries["kernel", "map_sin_add_multiply"]
    assert (fused.ops, fused.calls, fused.bytes) == ("sin x2, add, multiply", 3, 3 * 8000)
    assert fused.reason == "it was asked for" and fused.seconds > 0
    assert (entries["kernel", "twice"].calls, entries["kernel", "twice"].bytes) == (1, 4000)
    assert entries["kernel", "scan"].ops == "cumsum"
    assert (entries["transfer", "upload"].bytes, entries["transfer", "download"].calls) == (4000, 3)
    assert entries["build", "map_sin_add_multiply"].calls == 1
    assert "subtract" not in str(profile)
    row = next(line for line in profile.table().splitlines() if "sin x2" in line)
    assert row.split()[:2] == ["map_sin_add_multiply", "3"] and "24.0 kB" in row

    profile.write_trace(tmp_path / "trace.json")
    spans = spans_of(tmp_path / "trace.json")
    assert len(spans) == sum(entry.calls for entry in entries.values())
    commands = sorted((s for s in spans if s["cat"] != "build"), key=lambda span: span["ts"])
    assert [s["name"] for s in commands[:3]] == ["upload", "map_sin_add_multiply", "download"]


def test_a_queue_without_profiling_has_no_times(tmp_path):
    cl = pytest.importorskip("pyopencl")
    cl.get_platforms()  # on PoCL 7, its wheel's loader crashes on objects older than this call
    context = cl.CommandQueue.from_int_ptr(cr.opencl.command_queue(cr.default_queue())).context
    plain = cl.CommandQueue(context)
    queue = cr.opencl.adopt_queue(plain.int_ptr)
    with cr.Profile() as profile:
        (cr.arange(3, device=queue) + 1).get()
    seconds = {entry.kind: entry.seconds for entry in profile.entries()}
    assert (seconds["kernel"], seconds["transfer"]) == (None, None) and seconds["build"] > 0
    assert "no times" in profile.table() and "CL_QUEUE_PROFILING_ENABLE" in profile.table()

    profile.write_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    (kernel,) = (event for event in events if event.get("cat") == "kernel")
    assert kernel["ph"] == "i" and "dur" not in kernel and "no profiling" in kernel["args"]["time"]


def test_profiles_nest_and_see_libraries():
    m = cr.ones((64, 64), dtype=cr.complex64, device=cr.Queue(traits="schedule=gpu"))
    with cr.Profile() as outer:
        with cr.Profile() as empty:
            pending = m + 1
        with cr.Profile() as inner:
            cr.eval(cr.fft.fft(pending))
        pending.get()
    assert empty.entries() == [] and "Nothing" in empty.table()
    kernels = {e.ops: e for e in inner.entries() if e.kind == "kernel"}
    assert "cannot compute it" in kernels["add"].reason
    assert kernels["fft"].bytes == 2 * m.nbytes
    assert sum(e.calls for e in outer.entries()) == sum(e.calls for e in inner.entries()) + 1


def test_names_stay_text_in_a_trace(tmp_path):
    path = tmp_path / os.fsdecode('a"}, \\\t\x01表'.encode() + b"\xff.cl")
    path.write_text("kernel void f() {}")
    with cr.Profile() as profile:
        cr.Program.from_file(path, device=cr.Queue())
    profile.write_trace(tmp_path / "trace.json")
    assert [s["name"] for s in spans_of(tmp_path / "trace.json")] == ['a"}, \\\t\x01表\ufffd.cl']
    assert "\ufffd.cl" in profile.table()
    with pytest.raises(OSError, match="cannot write"):
        profile.write_trace(tmp_path / "none" / "trace.json")


def test_a_variable_traces_an_unchanged_program(tmp_path):
    def run(path):
        program = "import claret as cr, os; cr.eval(a := cr.arange(9) * 2); os.chdir('..')"
        return subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | {"CLARET_TRACE": path},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    done = run("trace-%p.json")
    assert done.returncode == 0 and "GB/s" in done.stderr
    (trace,) = tmp_path.glob("trace-[0-9]*.json")
    assert sorted(span["cat"] for span in spans_of(trace)) == ["build", "kernel"]
    assert "CLARET_TRACE: cannot write" in run("none/trace.json").stderr


def test_explain_gives_the_reason_for_each_kernel():
    a = cr.asarray(np.ones(1 << 22, np.float32))
    text = cr.explain(cr.sum(cr.take(cr.sin(a), cr.arange(a.size)[::-1])))
    reasons = [line for line in text.splitlines() if line.startswith("// because")]
    wanted = ["picked from it by index", "reduced in parts", "asked for"]
    assert all(want in reason for want, reason in zip(wanted, reasons, strict=True))


def test_explain_counts_the_kernels_that_then_run(launches):
    m = cr.asarray(np.ones((4096, 1024), np.float32))
    centred = m - m.mean(axis=0)
    norms = (centred * centred).sum(axis=1)
    promised = cr.explain(norms).count("// Kernel ")
    launches()
    norms.finish()
    assert launches() == promised
