"""Running tasks on Spark.

Tasks read and write their own files and return small receipts, so no data crosses the JVM
and a bare SparkContext is enough. It starts only when a task has to run, except on YARN.
"""

from __future__ import annotations

import gc
import json
import os
import re
import shutil
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from metaphor.errors import MetaphorError, UnavailableError
from metaphor.runtime.machine import cores
from metaphor.runtime.progress import progress
from metaphor.store.paths import shown

if TYPE_CHECKING:
    from pyspark import SparkContext

Task = TypeVar("Task")
Result = TypeVar("Result")

_MARK = "metaphor-task-error:"
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
_LOCAL = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # The JVM only schedules, so its optimising compiler and parallel collector are waste.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    # Workers keep the memory that they free: asking the system again costs a fifth of their time.
    **{f"spark.executorEnv.MALLOC_{limit}_THRESHOLD_": str(1 << 29) for limit in ("MMAP", "TRIM")},
    # Spark already runs a task on each core.
    **{f"spark.executorEnv.{variable}": "1" for variable in _THREAD_VARIABLES},
}


class Spark:
    """Spark as the caller or spark-submit set it up, or else a local one."""

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        self._options = {name: str(value) for name, value in (options or {}).items()}
        self._context: SparkContext | None = None
        self._ours = False

    def __enter__(self) -> Self:
        # In cluster mode YARN fails a job that has no context after 100 seconds, or ends without.
        if {"SPARK_YARN_STAGING_DIR", "PYSPARK_GATEWAY_PORT"} <= os.environ.keys():
            _ = self.context
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        if self._context is not None and self._ours:
            self._context.stop()
        self._context = None

    @property
    def context(self) -> SparkContext:
        if self._context is None:
            from pyspark import SparkContext

            self._ours = SparkContext._active_spark_context is None
            if self._ours and "PYSPARK_GATEWAY_PORT" not in os.environ:
                self._context = _start_local(self._options)
            else:
                self._context = SparkContext.getOrCreate()
        return self._context

    @property
    def cores(self) -> int:
        return self.context.defaultParallelism

    def map(
        self,
        work: Callable[[Task], Result],
        tasks: Sequence[Task],
        description: str,
        most_together: int = 1,
    ) -> list[Result]:
        """Run `work` on each task. A task's MetaphorError stops the job and is raised here.

        Spark spends a tenth of a second on each partition, so short tasks may share one.
        Results then come in no particular order.
        """
        if not tasks:
            return []
        from py4j.protocol import Py4JError, Py4JJavaError

        context, group, finished = self.context, uuid.uuid4().hex, threading.Event()
        context.setJobGroup(group, description)
        count = min(len(tasks), max(3 * self.cores, len(tasks) // most_together))
        partitions = [tasks[start::count] for start in range(count)]
        with progress(description, count) as report:
            watcher = threading.Thread(target=_watch, args=(context, group, report, finished))
            watcher.start()
            try:
                return (
                    context.parallelize(partitions, count).flatMap(partial(_guard, work)).collect()
                )
            except Py4JJavaError as error:
                raise _explained(str(error.java_exception)) or error from None
            except Py4JError:
                raise UnavailableError("Spark's driver stopped. Run the command again.") from None
            finally:
                finished.set()
                watcher.join()


class InProcess(Spark):
    """The same tasks, one after another in this process: for a little text, with no Java."""

    cores = 1

    def map(
        self,
        work: Callable[[Any], Any],
        tasks: Sequence[Any],
        description: str,
        most_together: int = 1,
    ) -> list[Any]:
        results = []
        with progress(description, len(tasks)) as report:
            for task in tasks:
                results.append(work(task))
                report(len(results))
        return results


def _guard(work: Callable[[Any], Any], tasks: Sequence[Any]) -> list[Any]:
    try:
        return list(map(work, tasks))
    except (MetaphorError, OSError) as error:
        # Only the text of an exception comes back through the JVM.
        facts = [isinstance(error, UnavailableError), str(error)]
        raise RuntimeError(_MARK + json.dumps(facts)) from None
    finally:
        # PySpark collects after every partition, and need not visit the same model each time.
        gc.collect()
        gc.freeze()


def _explained(report: str) -> MetaphorError | None:
    """A failed job in the user's terms; None for a fault in this program."""
    if marked := re.search(rf"{_MARK}(\[.*\])", report):
        passing, message = json.loads(marked[1])
        return (UnavailableError if passing else MetaphorError)(message)
    if missing := re.search(
        r"ModuleNotFoundError: No module named '(\w+)|\[E050\].*?'(.*?)'", report
    ):
        return MetaphorError(
            f"Spark's executors lack {missing[1] or missing[2]}. Install it there, or ship it "
            "with --py-files or --archives (see docs/cluster.md)."
        )
    if "PythonException" in report:
        return None
    cause = shown(report).partition("\n")[0].removeprefix("org.apache.spark.SparkException: ")
    return UnavailableError(f"Spark lost the job; finished work is kept. It said: {cause[:400]}")


def shipped(path: str) -> str:
    """In a task: the copy of a driver's folder that `--archives` unpacked here, if there is one."""
    from pyspark import SparkFiles, TaskContext

    if not os.path.isabs(path) or TaskContext.get() is None:
        return path
    copy = SparkFiles.get(os.path.basename(path))
    return copy if os.path.isdir(copy) else path


def _watch(
    context: SparkContext, group: str, report: Callable[[int], None], finished: threading.Event
) -> None:
    tracker = context.statusTracker()
    while not finished.wait(0.5):
        jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
        stages = (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds)
        report(sum(stage.numCompletedTasks for stage in stages if stage))


def _start_local(options: dict[str, str]) -> SparkContext:
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkRuntimeError
    from pyspark.java_gateway import launch_gateway

    _require_java()
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {"spark.master": f"local[{cores()}]", **_LOCAL, **options}
    if settings["spark.master"].startswith("local"):  # A cluster must be able to call back.
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        settings = _LOOPBACK | {"spark.python.daemon.module": "metaphor.runtime.daemon"} | settings
    conf = SparkConf(loadDefaults=False).setAppName("metaphor").setAll(list(settings.items()))
    gateway = SparkContext._gateway
    if gateway is None:
        # Launching the JVM ourselves is the only way to keep its first lines off the screen.
        with tempfile.TemporaryFile("w+") as log:
            try:
                gateway = launch_gateway(conf, {"stderr": log, "stdout": log})
            except PySparkRuntimeError:
                log.seek(0)
                raise MetaphorError(
                    f"Spark did not start. It needs Java 17 or 21. Java said:\n{log.read()[-800:]}"
                ) from None
    context = SparkContext(conf=conf, gateway=gateway)
    context.setLogLevel("OFF")
    return context


def _require_java() -> None:
    beside_python = os.path.join(sys.prefix, "Library" * (os.name == "nt"), "lib", "jvm")
    if "JAVA_HOME" not in os.environ and os.path.isdir(beside_python):
        os.environ["JAVA_HOME"] = beside_python  # A conda environment that was not activated.
    if "JAVA_HOME" not in os.environ and not shutil.which("java"):
        raise MetaphorError(
            "Spark needs Java 17 or 21, and none was found. Run the command through `pixi run`, "
            "or install Java (for example from https://adoptium.net)."
        )
