"""After each fault the old result opens whole, and a rerun equals a clean run.

`pytest tests/deployment/test_faults.py --kills 30` is the long form.
"""

import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from scipy import sparse

import metaphor
from metaphor.runtime.scheduler import dask_scheduler
from metaphor.similarity.divergence import nearest_neighbours
from tests.support import daemons
from tests.support.corpora import counters
from tests.support.results import assert_same, content
from tests.support.servers import Proxy, serving

PIECES = 30_000  # bytes: many tasks


def arguments(growing, out):
    return growing.new, "--out", out, *growing.options, "--set", f"extract.piece_bytes={PIECES}"


def receipts(out):
    return set((out / "parts/.receipts").glob("*"))


def assert_recovers(growing, out):
    found = content(metaphor.open(out))
    old = len(found["documents"]) == len(growing.before["documents"])
    assert_same(found, growing.before if old else growing.after)
    run = growing.run(growing.new, out, settings={"extract.piece_bytes": PIECES})
    assert_same(content(run), growing.after)
    assert run.status()["update"][0] is None
    return run


def test_the_driver_is_killed_at_random_moments(growing, in_process, request, tmp_path):
    def start(name):
        out = growing.copy_of_old_run(tmp_path / name)
        known = receipts(out)
        job = daemons.command(tmp_path / "log", "run", *arguments(growing, out))
        daemons.wait_for(lambda: receipts(out) - known, step=0.005)  # Until then, Java starts.
        return out, job, time.monotonic()

    out, job, began = start("clean")
    job.ends_with(0)
    seconds, kills = time.monotonic() - began, request.config.getoption("--kills")
    for number in range(kills):
        out, job, _ = start(f"killed-{number}")
        time.sleep(seconds * (number + random.Random(number).random()) / kills)
        if number % 2:  # Its Java and its workers are left to notice by themselves.
            job.process.kill()
            job.process.wait()
        else:
            job.kill()
        with job:
            assert_recovers(growing, out)


def test_a_rerun_after_a_kill_keeps_finished_tasks(growing, in_process, tmp_path):
    out = growing.copy_of_old_run(tmp_path / "run")
    known = len(receipts(out))
    with daemons.command(tmp_path / "log", "run", *arguments(growing, out)):
        daemons.wait_for(lambda: len(receipts(out)) >= known + 30, step=0.005)
    assert metaphor.status(out)["update"][0] == "interrupted"
    finished = {file.stem for file in receipts(out) if file.stat().st_size}
    used = assert_recovers(growing, out).manifest["stages"]["extract"]["files"]
    assert sum(f"parts/.receipts/{name}.json" in used for name in finished) >= 28


def test_two_runs_at_once_both_finish_while_a_reader_sees_whole_results(
    growing, in_process, tmp_path
):
    out = growing.copy_of_old_run(tmp_path / "run")
    line = "run", *arguments(growing, out)
    with daemons.command(tmp_path / "a", *line) as a, daemons.command(tmp_path / "b", *line) as b:
        while a.process.poll() is None or b.process.poll() is None:
            found = content(metaphor.open(out))
            assert_same(found, growing.before if len(found["documents"]) == 24 else growing.after)
            time.sleep(1)
        a.ends_with(0)
        b.ends_with(0)
    assert counters(metaphor.open(out))["documents"] == 48
    assert_recovers(growing, out)


def test_an_executor_is_killed(growing, spark_cluster, tmp_path):
    out = growing.copy_of_old_run(tmp_path / "run")
    known = receipts(out)
    with spark_cluster.submit(tmp_path / "log", "run", *arguments(growing, out)) as job:
        daemons.wait_for(lambda: receipts(out) - known, step=0.005)
        for worker in spark_cluster.workers:
            for process in psutil.Process(worker.process.pid).children(recursive=True):
                process.kill()
        assert_same(content(metaphor.open(out)), growing.before)
        assert "Lost executor" in job.ends_with(0)
    assert_same(content(metaphor.open(out)), growing.after)


def test_a_dask_worker_is_killed(dask_cluster):
    counts = sparse.random_array((5000, 2000), density=0.03, rng=0)
    with dask_cluster.client() as watcher:

        def kill_one_at_work():
            daemons.wait_for(lambda: len(watcher.get_task_stream()) > 6)
            assert all(watcher.processing().values())
            dask_cluster.workers[0].kill()

        with ThreadPoolExecutor(1) as thread, dask_scheduler(dask_cluster.address, 60):
            killed = thread.submit(kill_one_at_work)
            found = nearest_neighbours(counts, 10)
            killed.result()
    for remote, local in zip(found, nearest_neighbours(counts, 10), strict=True):
        np.testing.assert_array_equal(remote, local)


@pytest.mark.parametrize("room", [0.3, 0.95])
def test_the_disk_fills(growing, in_process, tmp_path, room):
    """The job runs on a small file system of its own, and the folder is copied out afterwards."""
    private = ["unshare", "--map-root-user", "--mount"]
    mount = [*private, "mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")

    def size(folder):
        return sum(-(-f.stat().st_size // page) * page for f in folder.rglob("*") if f.is_file())

    page, whole = os.sysconf("SC_PAGE_SIZE"), growing.copy_of_old_run(tmp_path / "whole")
    before = size(whole)
    growing.run(growing.new, whole, settings={"extract.piece_bytes": PIECES})
    limit = int(before + room * (size(whole) - before))
    script = f"""mkdir disk && mount -t tmpfs -o size={limit} none disk && cp -r "$0" disk/run
        metaphor run "$@"; status=$?; cp -r disk/run run; exit $status"""
    line = [*private, "sh", "-c", script, growing.old_run, *arguments(growing, "disk/run")]
    with daemons.Process(line, tmp_path / "log") as job:
        output = job.ends_with(75)
    assert "No space left on device" in output and "Traceback" not in output
    assert_same(content(metaphor.open(tmp_path / "run")), growing.before)
    assert_recovers(growing, tmp_path / "run")


def pytest_generate_tests(metafunc):
    if "writing" in metafunc.fixturenames:
        long_form = metafunc.config.getoption("--kills") >= 30
        metafunc.parametrize("writing", ["occurrences.parquet", "/manifests/0"][: 1 + long_form])


def test_the_s3_server_stops_in_mid_write(growing, in_process, s3, s3_server, tmp_path, writing):
    def stop(_, method, path):
        if method == "PUT" and writing in path:
            s3_server.server.kill()

    out = f"s3://bucket/stopped-{len(writing)}"
    s3.put(str(growing.old_run), out, recursive=True)
    with serving(Proxy, s3_server.port) as proxy:
        proxy.fault = stop
        through = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{proxy.server_port}"}
        line = "run", *arguments(growing, out)
        with daemons.command(tmp_path / "log", *line, AWS_MAX_ATTEMPTS=1, **through) as job:
            try:
                output = job.ends_with(75)
            finally:
                s3_server.server.kill()
                s3_server.start()
    assert "Cannot reach s3://bucket/stopped" in output and "Traceback" not in output
    assert_same(content(metaphor.open(out)), growing.before)
    assert_recovers(growing, out)
