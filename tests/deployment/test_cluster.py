import json
import shutil
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest
import spacy
import yaml

import metaphor
from metaphor.runtime.scheduler import dask_scheduler
from tests.support import daemons
from tests.support.corpora import spelled, write
from tests.support.results import assert_same, content


@pytest.fixture
def bare_python(tmp_path):
    """A Python with every dependency, but without this package or the English model."""
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(("metaphor", "en_core_web")):
            (libraries / entry.name).symlink_to(entry)
    given = "$(echo $PYTHONPATH | tr : '\\n' | grep '[.]zip$' | paste -sd:)"  # by Spark
    script = f'#!/bin/sh\nPYTHONPATH="{given}:{libraries}" exec "{sys.executable}" -S "$@"\n'
    write(tmp_path / "bin/python", script).chmod(0o755)
    return tmp_path / "bin/python"


def test_spark_and_dask_and_s3_together_give_the_local_result(
    growing, spark_cluster, dask_cluster, s3, s3_server, tmp_path
):
    s3.put(str(growing.new), "bucket/cluster-in", recursive=True)
    arguments = ["s3a://bucket/cluster-in", "--out", "s3://bucket/cluster", *growing.options]
    arguments += ["--set", "extract.piece_bytes=20000", "--set", "spark.spark.master=local[1]"]
    arguments += ["--set", f"dask.scheduler={dask_cluster.address}"]
    options = [f"--conf=spark.executorEnv.{k}={v}" for k, v in s3_server.environment.items()]
    options += ["--name", "named-by-the-caller", "--executor-memory", "640m"]
    with dask_cluster.client() as client:
        client.get_task_stream()  # It records from here on.
        with spark_cluster.submit(tmp_path / "log", "run", *arguments, options=options) as job:
            output = job.ends_with(0)
        blocks = [task for task in client.get_task_stream() if "nearest_rows" in str(task["key"])]
    assert len(blocks) == 2
    assert "(executor 0)" in output and "(executor 1)" in output
    assert daemons.KEYS["AWS_SECRET_ACCESS_KEY"] not in output
    applications = {app["name"]: app for app in spark_cluster.state()["completedapps"]}
    assert applications["named-by-the-caller"]["memoryperexecutor"] == 640
    assert_same(content(metaphor.open("s3://bucket/cluster")), growing.after)


def test_the_stages_jobs_leave_the_old_result_until_the_last_one_ends(growing, tmp_path):
    out = growing.copy_of_old_run(tmp_path / "run")
    for stage, begins in [
        ("extract", "Counting"),
        ("similarity", "Comparing nouns"),
        ("concepts", "Clustering"),
        ("mappings", "Finding metaphors"),
    ]:
        assert_same(content(metaphor.open(out)), growing.before)
        arguments = growing.new, "--out", out, *growing.options
        with daemons.spark_submit(tmp_path / "log", "local[2]", stage, *arguments) as job:
            output = job.ends_with(0)
        steps = "Counting", "Comparing nouns", "Clustering", "Finding metaphors"
        assert [step for step in steps if f"{step} ..." in output] == [begins]
    assert_same(content(metaphor.open(out)), growing.after)


def test_the_package_and_a_model_can_be_shipped_to_executors(
    spark_cluster, bare_python, extract, tmp_path
):
    text = write(tmp_path / "a.txt", "The old farmer built a house.")
    arguments = [text, "--lang", "en", "--out", tmp_path / "parsed", "--model", "my-model"]
    model = spacy.load("en_core_web_sm").path
    # The driver reads only the version, so the executors cannot be using its copy.
    write(tmp_path / "my-model/meta.json", (model / "meta.json").read_text())
    bare = [
        f"--conf=spark.pyspark.python={bare_python}",
        f"--conf=spark.pyspark.driver.python={sys.executable}",
    ]
    with spark_cluster.submit(tmp_path / "log", "parse", *arguments, options=bare) as job:
        assert "Spark's executors lack metaphor" in job.ends_with(2)

    package = shutil.make_archive(tmp_path / "metaphor", "zip", daemons.ROOT, "metaphor")
    archive = shutil.make_archive(tmp_path / "model", "zip", model)
    options = [*bare, "--py-files", package, "--archives", f"{archive}#my-model"]
    with spark_cluster.submit(tmp_path / "log", "parse", *arguments, options=options) as job:
        job.ends_with(0)
    assert "house dobj build" in spelled(extract(tmp_path / "parsed"))


def test_a_driver_that_has_only_the_zip_writes_the_report(growing, bare_python, tmp_path):
    out = growing.copy_of_old_run(tmp_path / "run")
    (out / "report.html").unlink()
    package = shutil.make_archive(tmp_path / "metaphor", "zip", daemons.ROOT, "metaphor")
    line = [bare_python, daemons.ROOT / "jobs/run.py", growing.old, "--out", out, *growing.options]
    line += ["--set", "mappings.resamples=7"]  # a new result, with no task to run
    with daemons.Process(line, tmp_path / "log", PYTHONPATH=package) as job:
        job.ends_with(0)
    manifest = metaphor.open(out).manifest
    assert (manifest["number"], manifest["versions"]["metaphor"]) == (2, metaphor.__version__)
    assert (out / "report.html").exists()


def test_on_yarn_even_a_job_with_nothing_to_do_makes_a_context(growing, tmp_path):
    """YARN's application master passes this variable to the driver, and waits for a context."""
    arguments = growing.old, "--out", growing.copy_of_old_run(tmp_path / "run"), *growing.options
    with daemons.spark_submit(
        tmp_path / "log", "local[1]", "run", *arguments, SPARK_YARN_STAGING_DIR=tmp_path
    ) as job:
        output = job.ends_with(0)
    assert output.count("Submitted application") == 1 and "Counting" not in output


def test_a_dask_scheduler_without_the_package_is_named(bare_python, tmp_path):
    address = f"tcp://127.0.0.1:{(port := daemons.free_ports())}"
    line = [bare_python, "-m", "distributed.cli.dask_scheduler", "--host", address]
    line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (
        daemons.Process(line, tmp_path / "log"),
        daemons.service(tmp_path / "worker", "dask-worker", address),
    ):
        daemons.wait_for(lambda: daemons.listening(port))
        lacks = pytest.raises(metaphor.MetaphorError, match=f"{address} lacks metaphor")
        with lacks, dask_scheduler(address, 60):
            pass


def test_a_dask_scheduler_that_is_down_is_worth_a_retry(growing, command, in_process, tmp_path):
    down = f"dask.scheduler=tcp://127.0.0.1:{daemons.free_ports()}"
    arguments = "--out", tmp_path / "run", *growing.options, "--set", down
    status, _, message = command("run", growing.old, *arguments, "--set", "dask.timeout=0.2")
    assert (status, "does not answer" in message) == (75, True)


def test_local_mode_listens_on_loopback_only(growing, tmp_path):
    addresses = set()
    arguments = "run", growing.old, "--out", tmp_path / "run", *growing.options
    with daemons.command(tmp_path / "log", *arguments, SPARK_LOCAL_IP="0.0.0.0") as job:
        driver = psutil.Process(job.process.pid)

        def watch():
            try:
                for process in driver, *driver.children(recursive=True):
                    found = process.net_connections()
                    addresses.update(c.laddr.ip for c in found if c.status == psutil.CONN_LISTEN)
            except psutil.Error:
                pass
            return job.process.poll() is not None

        daemons.wait_for(watch)
        job.ends_with(0)
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_the_compose_file_is_valid_and_starts_what_the_tests_start(tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose, which pixi installs")
    file = daemons.ROOT / "docker/compose.yaml"
    line = ["docker-compose", "-f", file, "--profile", "jobs", "config", "--format", "json"]
    with daemons.Process(line, tmp_path / "log") as check:
        services = json.loads(check.ends_with(0))["services"]
    commands = " ".join(" ".join(service["command"]) for service in services.values())
    for name in "s3", "spark-master", "spark-worker", "dask-scheduler", "dask-worker":
        assert f"start {name}" in commands
    assert not any(service.get("ports") for service in services.values())


def test_the_nightly_job_pulls_no_strangers_image_and_ends_before_the_next():
    job = yaml.safe_load((daemons.ROOT / "conf/cronjob.yaml").read_text())["spec"]["jobTemplate"]
    (container,) = job["spec"]["template"]["spec"]["containers"]
    registry, _, image = container["image"].partition("/")
    assert registry.endswith(".invalid") and image == f"metaphor:{metaphor.__version__}"
    assert job["spec"]["activeDeadlineSeconds"] < 24 * 3600
