"""Making and opening runs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from metaphor.api.conversion import Paths, frame, note, several
from metaphor.api.results import Run
from metaphor.store.paths import PathLike
from metaphor.store.reader import StoredRun


def open(path: PathLike) -> Run:
    """Open a run folder or, as "RUN@NAME", one of its snapshots."""
    return Run(StoredRun.open(path))


def status(path: PathLike) -> pd.DataFrame:
    """One row: the state of a run folder, finished or not, and what its last update changed."""
    from metaphor.pipeline.status import status

    return frame(status(path))


def restore(path: PathLike, snapshot: str | None = None) -> Run:
    """Make a snapshot the run's current result or, without one, the result before."""
    from metaphor.pipeline.restoring import restore

    return Run(restore(path, snapshot))


def run(
    inputs: Paths | None = None,
    *,
    out: PathLike,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    until: str = "mappings",
    **options: Any,
) -> Run:
    """The whole job, or its stages up to `until`. With no inputs, it uses the recorded ones.

    `options` are the command's: lang, metadata, encoding, text, id, date, model, nouns,
    nouns_from, words, proper_names, vectors, balance and seed. `settings` holds any others, such
    as `{"concepts.clusters": 300}`.
    """
    from metaphor.pipeline import jobs, rerun, summary

    given = None if inputs is None else several(inputs)
    arguments, loaded = rerun.requested(given, out, config, settings, **options)
    outcome = jobs.run(arguments, out, loaded, until, say=note)
    note(summary.run_summary(outcome))
    return Run(outcome.run)


def extract(
    inputs: Paths | None = None,
    *,
    out: PathLike,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Run:
    """Only count which predicates take which nouns. It takes the arguments of `run`."""
    return run(inputs, out=out, config=config, settings=settings, until="extract", **options)


def demo(out: PathLike = "demo-run", **options: Any) -> Run:
    """The whole job on the State of the Union addresses."""
    from metaphor.pipeline.demo import write_demo_corpus

    return run(write_demo_corpus(out), out=out, lang="en", **options)


def parse(
    inputs: Paths, *, out: PathLike, config: PathLike | None = None, **options: Any
) -> dict[str, Any]:
    """Raw text to CoNLL-U files in `out`. Returns what was parsed, reused and skipped."""
    from metaphor.pipeline import jobs, summary
    from metaphor.settings import load_settings

    counters = jobs.parse(several(inputs), out, load_settings(config, **options))
    note(summary.parse_summary(counters, os.fspath(out)))
    return counters


def inspect(
    inputs: Paths,
    *,
    lang: str = "en",
    sentences: int = 3,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """How the input would be read: a row for each of the first files of each format."""
    from metaphor.pipeline import inspection
    from metaphor.settings import load_settings

    loaded = load_settings(config, settings, lang=lang, **options)
    return frame(pa.Table.from_pylist(inspection.inspect(several(inputs), loaded, sentences)))
