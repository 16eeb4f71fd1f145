"""Each stage beside its baseline, on the same data and cores."""

from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

import numpy as np

import metaphor
from benchmarks import baselines
from benchmarks.workbench import Usage, Workbench, apart, beside, command, ratio, timed, used
from metaphor.runtime.spark import Spark
from metaphor.similarity.kernel import similarity_graph


def _extract(corpus: Path, sample: Path, scratch: Path) -> tuple[Usage, int]:
    with Spark() as spark, redirect_stderr(StringIO()):
        pieces = {"extract.piece_bytes": sample.stat().st_size // (2 * spark.cores)}
        metaphor.extract(sample, lang="en", out=scratch / "warm", settings=pieces)
        usage, run = used(metaphor.extract, corpus, lang="en", out=scratch / "whole")
    return usage, sum(run.manifest["stages"]["extract"]["counters"]["relations"].values())


def extract(bench: Workbench) -> Iterator[str]:
    # A few seconds are at the mercy of the disk's cache, so take the median of three processes.
    folders = (bench.scratch / f"extract-{number}" for number in range(3))
    ours, found = sorted(apart(_extract, bench.corpus, bench.sample, f) for f in folders)[1]
    for name, (theirs, counted) in {
        "Spark RDD with conllu": bench.rdd,
        "Spark SQL": apart(baselines.count_with_sql, used, bench.files, bench.sample),
    }.items():
        yield beside("extract", ours, name, theirs, f"Relations: {found:,} and {counted:,}.")


def jensen_shannon(bench: Workbench) -> Iterator[str]:
    metaphor.jensen_shannon(bench.verb_counts[:10])
    ours, found = timed(metaphor.jensen_shannon, bench.verb_counts)
    theirs, expected = bench.pdist
    error = abs(found - expected)[np.isfinite(expected)].max()  # SciPy cannot take a row of zeros.
    note = f"{bench.verb_counts.shape}; largest difference {error:.0e}."
    yield ratio("jensen_shannon", ours, "SciPy", theirs, note)


def _factorize(name: str, graph: np.ndarray, theirs: float, printed: np.ndarray) -> str:
    metaphor.factorize(graph, 800, iterations=1)
    ours, weights = timed(metaphor.factorize, graph, 800)
    excess = baselines.objective(graph, weights) / baselines.objective(graph, printed) - 1
    return ratio(name, ours, "the printed updates", theirs, f"Objective {excess:+.1%}.")


def factorize(bench: Workbench) -> Iterator[str]:
    yield _factorize("factorize, default kernel", bench.graph, *bench.first_level)


def factorize_dense(bench: Workbench) -> Iterator[str]:
    graph = similarity_graph(bench.verb_counts, 0, 20, 2).toarray()
    yield _factorize("factorize, dense kernel", graph, *timed(baselines.factorize, graph, 800))


def run_against_extract(bench: Workbench) -> Iterator[str]:
    whole = bench.whole_run
    alone = command("extract", bench.corpus, "--lang", "en", "--out", bench.scratch / "counts")
    stages = {name: stage["seconds"] for name, stage in bench.run.manifest["stages"].items()}
    yield f"run: {whole}; extract: {alone}; {whole.seconds / alone.seconds:.1f}x as long. {stages}"


def run(bench: Workbench) -> Iterator[str]:
    sizes = bench.run.counters("concepts")["concepts_by_level"][1:]
    first, weights = bench.first_level
    plain = (
        bench.rdd[0].seconds
        + bench.pdist[0]
        + first
        + timed(baselines.upper_levels, weights, sizes)[0]
    )
    stages = {name: stage["seconds"] for name, stage in bench.run.manifest["stages"].items()}
    yield ratio("run", bench.whole_run.seconds, "the plain ways in sequence", plain, f"{stages}")
