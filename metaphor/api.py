"""The Python interface. It mirrors the commands, and returns DataFrames."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from metaphor.errors import MetaphorError
from metaphor.mappings.lookup import Words
from metaphor.mappings.questions import Questions
from metaphor.store import snapshots
from metaphor.store.paths import PathLike
from metaphor.store.reader import StoredRun

Paths = PathLike | Sequence[PathLike]


class Run:
    """A finished run. Questions need neither Spark, Java nor the corpus."""

    def __init__(self, stored: StoredRun) -> None:
        self._questions = Questions(stored, _note)
        self.manifest = stored.manifest

    def __repr__(self) -> str:
        run = self._questions.run
        return f"<metaphor.Run {run.folder}: {run.counters('extract')['tokens']:,} tokens>"

    def mappings(self, top: int | None = None) -> pd.DataFrame:
        """The corpus's strongest metaphors."""
        if top is not None and top < 1:
            raise MetaphorError("top must be at least 1.")
        return _frame(self._questions.run.read("mappings")[:top])

    def targets(
        self,
        words: Words,
        *more: str,
        method: str | None = None,
        top: int = 5,
        min_score: float | None = None,
    ) -> pd.DataFrame:
        """What is spoken of in terms of this source. Several words pool into one."""
        return _frame(self._questions.targets([*_several(words), *more], method, top, min_score))

    def sources(
        self,
        words: Words,
        *more: str,
        method: str | None = None,
        top: int = 5,
        min_score: float | None = None,
    ) -> pd.DataFrame:
        """In whose terms this target is spoken of."""
        return _frame(self._questions.sources([*_several(words), *more], method, top, min_score))

    def examples(
        self,
        source: Words,
        target: Words,
        *,
        top: int | None = 10,
        context: int = 0,
        concept: bool = False,
        method: str | None = None,
    ) -> pd.DataFrame:
        """The sentences behind a mapping; all of them with `top=None`."""
        return _frame(self._questions.examples(source, target, top, context, concept, method))

    def concepts(self, word: str | None = None, *, level: int | None = None) -> pd.DataFrame:
        """A row for each noun of each concept, or of one word's concept."""
        return _frame(self._questions.concepts(word, level))

    def score(self, pairs: PathLike | pd.DataFrame) -> pd.DataFrame:
        """Add `score`, `metaphorical` and `source` to rows of `relation`, `predicate`, `noun`."""
        from metaphor.mappings.pairs import read_pairs, score_pairs

        if isinstance(pairs, str | os.PathLike):
            return _frame(score_pairs(self._questions, read_pairs(pairs)))
        # As text, since Arrow refuses a column of mixed types. The caller gets the originals back.
        columns = [pa.array(column.astype("string")) for _, column in pairs.items()]
        scored = score_pairs(self._questions, pa.table(columns, list(map(str, pairs.columns))))
        given = zip(pairs.columns, scored.column_names, strict=False)
        frame = pairs.rename(columns={old: new for old, new in given if str(old) != new})
        added = _frame(scored.select(range(len(columns), scored.num_columns)))
        return frame.assign(**{name: values.to_numpy() for name, values in added.items()})

    def table(self, name: str) -> pd.DataFrame:
        """Any table of the run."""
        return _frame(pa.concat_tables(self._questions.table(name)))

    def evaluate(self, gold: Paths, methods: Sequence[str] | None = None) -> pd.DataFrame:
        """Recall with its control, and F1, against known metaphors."""
        from metaphor.evaluation.gold import evaluate

        return _frame(evaluate(self._questions, _several(gold), _several(methods or ())))

    def judging_sheet(
        self,
        out: PathLike,
        sources: Words = (),
        methods: Sequence[str] | None = None,
        top: int | None = None,
    ) -> int:
        """Write a shuffled sheet that hides the methods, and return its number of rows."""
        from metaphor.evaluation.judging import write_sheet

        return write_sheet(self._questions, out, _several(sources), _several(methods or ()), top)

    def judge(self, sheets: Paths) -> pd.DataFrame:
        """Precision and Cohen's kappa from filled sheets."""
        from metaphor.evaluation.judging import read_sheets

        return _frame(read_sheets(self._questions, _several(sheets)))

    def status(self) -> pd.DataFrame:
        """One row: the state of the run's folder, and what its last update changed."""
        return status(self._questions.run.folder.url)

    def snapshot(self, name: str) -> Run:
        """Keep this result under a name, to cite. It opens as "RUN@NAME"."""
        run = self._questions.run
        if "number" not in run.manifest:
            raise MetaphorError("This result is not published. Finish it with `metaphor.run`.")
        snapshots.save_snapshot(run.folder, run.manifest, name)
        return Run(StoredRun(run.folder, snapshots.read_snapshot(run.folder, name)))

    def freeze(self, name: str) -> None:
        """From now on, count new text under a snapshot's concepts. A new name saves one first."""
        from metaphor.pipeline.frozen import freeze

        freeze(self._questions.run, name)

    def unfreeze(self) -> None:
        """Let the next update find concepts and mappings anew."""
        snapshots.set_frozen(self._questions.run.folder, None)


def open(path: PathLike) -> Run:
    """Open a run folder or, as "RUN@NAME", one of its snapshots."""
    return Run(StoredRun.open(path))


def status(path: PathLike) -> pd.DataFrame:
    """One row: the state of a run folder, finished or not, and what its last update changed."""
    from metaphor.pipeline.status import status

    return _frame(status(path))


def run(
    inputs: Paths,
    *,
    out: PathLike,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    until: str = "mappings",
    **options: Any,
) -> Run:
    """The whole job, or its stages up to `until`.

    `options` are the command's: lang, metadata, encoding, model, nouns, nouns_from, words,
    proper_names, vectors, balance and seed. `settings` holds any others, such as
    `{"concepts.clusters": 300}`.
    """
    from metaphor.pipeline import jobs, summary
    from metaphor.settings import load_settings

    outcome = jobs.run(_several(inputs), out, load_settings(config, settings, **options), until)
    _note(summary.run_summary(outcome))
    return Run(outcome.run)


def extract(
    inputs: Paths,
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

    counters = jobs.parse(_several(inputs), out, load_settings(config, **options))
    _note(summary.parse_summary(counters, os.fspath(out)))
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
    return _frame(pa.Table.from_pylist(inspection.inspect(_several(inputs), loaded, sentences)))


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _note(message: str) -> None:
    print(message, file=sys.stderr)


def _frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):  # Lists, not the arrays that Arrow would give.
            frame[field.name] = pd.Series(table[field.name].to_pylist(), dtype=object)
    return frame
