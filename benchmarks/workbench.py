"""Timing, memory, and the measurements that several benchmarks share."""

import multiprocessing
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from scipy import sparse

import metaphor
from benchmarks import baselines
from metaphor.similarity.features import feature_matrix
from metaphor.store.reader import StoredRun


@dataclass(order=True)
class Usage:
    seconds: float
    cpu: float  # seconds, of all its processes. Other work on the machine disturbs it less.
    total_gb: float = 0  # the most that all its processes held at once
    largest_gb: float = 0  # the most that any one held

    def __str__(self) -> str:
        memory = f"{self.total_gb:.1f} GB in all, {self.largest_gb:.1f} GB in one process"
        return f"{self.seconds:.0f} s, {memory}"


def python(*arguments: object, **options: Any) -> Usage:
    """Run Python as a whole process. Spark's outlive it, so each is looked at while it runs."""
    started, total, largest, cpu = time.perf_counter(), 0, 0, dict[int, float]()
    with tempfile.TemporaryFile("w+") as log:
        words = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(words, stdout=log, stderr=log, **options)
        while True:
            with suppress(psutil.Error):
                family = process, *process.children(recursive=True)
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                held = [member.memory_info().rss for member in family]
                total, largest = max(total, sum(held)), max(largest, *held)
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
                break
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read())
    return Usage(time.perf_counter() - started, sum(cpu.values()), total / 2**30, largest / 2**30)


def command(*arguments: object, **options: Any) -> Usage:
    return python("-m", "metaphor", *arguments, **options)


def used(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Usage, Any]:
    """Of this process and its descendants."""

    def cpu() -> float:
        own = psutil.Process()
        return sum(sum(member.cpu_times()[:4]) for member in (own, *own.children(recursive=True)))

    before, (seconds, result) = cpu(), timed(work, *arguments, **options)
    return Usage(seconds, cpu() - before), result


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that each contender gets its own JVM and its own options."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def ratio(name: str, ours: float, baseline: str, theirs: float, note: str = "") -> str:
    return f"{name}: {ours:.2f} s; {baseline}: {theirs:.2f} s; {theirs / ours:.1f}x. {note}".strip()


def beside(name: str, ours: Usage, baseline: str, theirs: Usage, note: str = "") -> str:
    cpu = f"CPU: {ours.cpu:.1f} s and {theirs.cpu:.1f} s; {theirs.cpu / ours.cpu:.1f}x."
    return ratio(name, ours.seconds, baseline, theirs.seconds, f"{cpu} {note}")


class Workbench:
    def __init__(self, corpus: Path, scratch: Path, options: Namespace) -> None:
        self.corpus, self.scratch, self.options = corpus, scratch, options
        self.copies = options.copies
        self.files = sorted(corpus.glob("*.conllu"))

    @cached_property
    def sample(self) -> Path:
        """A little of the corpus, for warming up."""
        with self.files[0].open("rb") as file:
            head = file.read(1 << 21).rpartition(b"\n\n")[0] + b"\n\n"
        (self.scratch / "sample.conllu").write_bytes(head)
        return self.scratch / "sample.conllu"

    @cached_property
    def whole_run(self) -> Usage:
        # The first run on a machine compiles the kernels.
        command("run", self.sample, "--lang", "en", "--out", self.scratch / "warm")
        table = self.corpus / "metadata.tsv"
        metadata = ["--metadata", table] * table.exists()
        return command("run", self.corpus, "--lang", "en", "--out", self.scratch / "run", *metadata)

    @cached_property
    def run(self) -> StoredRun:
        assert self.whole_run
        return StoredRun.open(self.scratch / "run")

    @cached_property
    def verb_counts(self) -> sparse.csr_array:
        """The papers' matrix: the run's nouns by verb and relation."""
        vocabulary = self.run.read("vocabulary")
        nouns = vocabulary["noun"].filter(vocabulary["clustered"]).to_pylist()
        verbs = ["subj", "dobj", "iobj"]
        return feature_matrix([self.run.batches("counts")], nouns, verbs, False).counts[0]

    @cached_property
    def graph(self) -> np.ndarray:
        edges = metaphor.Run(self.run).table("similarity")
        return edges.pivot(index="noun", columns="neighbour")["similarity"].fillna(0).to_numpy()

    @cached_property
    def rdd(self) -> tuple[Usage, int]:
        return apart(baselines.count_with_rdd, used, self.files, self.sample)

    @cached_property
    def pdist(self) -> tuple[float, np.ndarray]:
        return timed(baselines.divergences, self.verb_counts)

    @cached_property
    def first_level(self) -> tuple[float, np.ndarray]:
        return timed(baselines.factorize, self.graph, 800)
