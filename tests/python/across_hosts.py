"""Dask on the hosts that scripts/hosts.sh makes. `./dev check hosts` runs this and test_mpi.py."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster, wait

import claret.dask as cd

HOSTS = Path(__file__).parents[2] / "scripts" / "hosts.sh"


@pytest.fixture
def cluster(tmp_path):
    """A client, and the process of a worker on each host."""
    head, *hosts = os.environ["CLARET_HOSTS"].split()
    with LocalCluster(n_workers=0, host=head, dashboard_address=None) as own, Client(own) as client:
        words = [sys.executable, "-m", "dask", "worker", own.scheduler_address, "--no-nanny"]
        words += ["--nthreads=1", "--no-dashboard", "--preload=claret.dask"]
        command = "exec " + shlex.join([*words, f"--local-directory={tmp_path}"])
        workers = [subprocess.Popen([HOSTS, "on", host, command]) for host in hosts]
        try:
            client.wait_for_workers(len(hosts), timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_stencil_loop_outlives_a_host(cluster):
    def smooth(u):
        return (np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1)) / 4

    def steps(x):
        for _ in range(3):
            x = x.map_overlap(smooth, depth=1, boundary="periodic", dtype="f4")
        return x.persist()

    client, workers = cluster
    x = steps(cd.arange(4800, dtype="f4", chunks=600).reshape(80, 60))
    wait(x)
    holders = {address for held in client.who_has(x).values() for address in held}
    assert len({address.rpartition(":")[0] for address in holders}) == 2
    x = steps(x)
    workers[0].kill()

    wanted = np.arange(4800, dtype="f4").reshape(80, 60)
    for _ in range(6):
        wanted = smooth(wanted)
    np.testing.assert_array_equal(x.compute().get(), wanted)
