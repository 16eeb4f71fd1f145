"""The plain ways, each written as well as its tools allow and given every core."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from operator import add
from pathlib import Path
from typing import Any

import conllu
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from metaphor.runtime.machine import cores

Measure = Callable[..., tuple[Any, Any]]

_RELATIONS = {"nsubj": "subj", "nsubjpass": "dobj", "dobj": "dobj", "dative": "iobj"}

_SQL = """
WITH sentences AS (
    SELECT transform(filter(split(value, '\\n'), l -> l != '' AND NOT startswith(l, '#')),
                     l -> split(l, '\\t')) AS s
    FROM text
), arcs AS (
    SELECT inline(transform(
        filter(s, t -> t[3] = 'NOUN' AND t[7] IN ('nsubj', 'nsubjpass', 'dobj', 'dative', 'pobj')),
        t -> struct(t[2] AS noun, t[7] AS label, IF(t[7] = 'pobj',
            get(s, int(get(s, int(t[6]) - 1)[6]) - 1), get(s, int(t[6]) - 1)) AS verb)))
    FROM sentences
)
SELECT lower(noun) AS noun, lower(verb[2]) AS verb, count(*) AS n,
       CASE WHEN label = 'nsubj' THEN 'subj' WHEN label IN ('dobj', 'nsubjpass') THEN 'dobj'
            ELSE 'iobj' END AS relation
FROM arcs WHERE verb[3] = 'VERB' GROUP BY ALL
"""


def _after_warm_up(
    count: Callable[[Any, list[Path]], int], measure: Measure, files: list[Path], sample: Path
) -> tuple[Any, int]:
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master(f"local[{cores()}]").config(
        map={
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "4g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": cores(),
        }
    )
    with builder.getOrCreate() as session:
        session.sparkContext.setLogLevel("OFF")
        count(session, [sample] * cores())
        return measure(count, session, files)


def count_with_rdd(measure: Measure, files: list[Path], sample: Path) -> tuple[Any, int]:
    """What `measure` found, and how many verb relations were counted."""

    def count(session: Any, files: list[Path]) -> int:
        pairs = session.sparkContext.parallelize(files, len(files)).flatMap(_count_file)
        return pairs.reduceByKey(add, cores()).values().sum()

    return _after_warm_up(count, measure, files, sample)


def _count_file(path: Path) -> Iterator[tuple[tuple[str, str, str], int]]:
    counts = Counter[tuple[str, str, str]]()
    with path.open(encoding="utf-8") as file:
        for sentence in conllu.parse_incr(file):
            for token in sentence:
                if token["upos"] != "NOUN" or not token["head"]:
                    continue
                verb, relation = sentence[token["head"] - 1], _RELATIONS.get(token["deprel"])
                if token["deprel"] == "pobj" and verb["head"]:
                    verb, relation = sentence[verb["head"] - 1], "iobj"
                if relation and verb["upos"] == "VERB":
                    counts[token["lemma"].lower(), relation, verb["lemma"].lower()] += 1
    yield from counts.items()


def count_with_sql(measure: Measure, files: list[Path], sample: Path) -> tuple[Any, int]:
    def count(session: Any, files: list[Path]) -> int:
        session.read.text(list(map(str, files)), lineSep="\n\n").createOrReplaceTempView("text")
        out = str(sample.with_name("sql-counts"))
        session.sql(_SQL).write.mode("overwrite").parquet(out)
        return session.read.parquet(out).groupBy().sum("n").first()[0]

    return _after_warm_up(count, measure, files, sample)


def divergences(counts: sparse.csr_array) -> np.ndarray:
    """SciPy on dense rows. `pdist` uses one core, so the rows are shared out in strips."""
    rows, step = counts.toarray().astype(float), 50
    result = np.zeros((len(rows), len(rows)))

    def strip(start: int) -> None:
        own = slice(start, start + step)
        result[own, own][np.triu_indices(len(rows[own]), 1)] = pdist(rows[own], "jensenshannon")
        result[own, own.stop :] = cdist(rows[own], rows[own.stop :], "jensenshannon")

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(strip, range(0, len(rows), step)))
    return (result + result.T) ** 2


def factorize(w: np.ndarray, clusters: int, iterations: int = 1000) -> np.ndarray:
    """Updates (4) and (5) in turn, in float64, from a random start."""
    b = np.random.default_rng(0).random((len(w), clusters))
    b /= b.sum(axis=1, keepdims=True)
    h, weights = b / b.sum(axis=0), b.sum(axis=0) * w.sum() / len(w)
    for _ in range(iterations):
        h *= w / ((h * weights) @ h.T) @ h
        h = np.maximum(h / h.sum(axis=0), 1e-100)  # Denormal numbers would slow it unfairly.
        weights *= (h * (w / ((h * weights) @ h.T) @ h)).sum(axis=0)
        weights *= w.sum() / weights.sum()
    return h * weights


def objective(w: np.ndarray, b: np.ndarray) -> float:
    model, edges = (b / b.sum(axis=0)) @ b.T, w > 0
    return float((w[edges] * np.log(w[edges] / model[edges])).sum() - w.sum() + model.sum())


def upper_levels(b: np.ndarray, sizes: list[int]) -> None:
    for size in sizes:
        b = factorize(b.T @ (b / b.sum(axis=1, keepdims=True)), size)
