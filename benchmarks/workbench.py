"""Timing, memory, and the measurements that several benchmarks share."""

import multiprocessing
import sys
import tempfile
import time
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


@dataclass
class Usage:
    seconds: float
    total_gb: float  # the most that all its processes held at once
    largest_gb: float  # the most that any one held

    def __str__(self) -> str:
        memory = f"{self.total_gb:.1f} GB in all, {self.largest_gb:.1f} GB in one process"
        return f"{self.seconds:.0f} s, {memory}"


def command(*arguments: object) -> Usage:
    """Run a `metaphor` command as a whole process."""
    started, total, largest = time.perf_counter(), 0, 0
    with tempfile.TemporaryFile("w+") as log:
        words = [sys.executable, "-m", "metaphor", *map(str, arguments)]
        process = psutil.Popen(words, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                held = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
                total, largest = max(total, sum(held)), max(largest, *held)
            time.sleep(0.2)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read())
    return Usage(time.perf_counter() - started, total / 2**30, largest / 2**30)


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


class Workbench:
    def __init__(self, corpus: Path, scratch: Path, copies: int) -> None:
        self.corpus, self.scratch, self.copies = corpus, scratch, copies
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
        # The first run on a machine compiles the kernels and fetches the word vectors.
        command("run", self.sample, "--lang", "en", "--out", self.scratch / "warm")
        return command("run", self.corpus, "--lang", "en", "--out", self.scratch / "run")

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
    def rdd(self) -> tuple[float, int]:
        return apart(baselines.count_with_rdd, self.files, self.sample)

    @cached_property
    def pdist(self) -> tuple[float, np.ndarray]:
        return timed(baselines.divergences, self.verb_counts)

    @cached_property
    def first_level(self) -> tuple[float, np.ndarray]:
        return timed(baselines.factorize, self.graph, 800)
