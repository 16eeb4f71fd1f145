"""A finished run, and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from metaphor.analysis.documents import Where
from metaphor.api.conversion import Paths, frame, several
from metaphor.api.research import Research
from metaphor.errors import MetaphorError
from metaphor.mappings.lookup import Words
from metaphor.store import snapshots
from metaphor.store.paths import PathLike
from metaphor.store.reader import StoredRun


class Run(Research):
    """A finished run. Questions need neither Spark, Java nor the corpus."""

    def __init__(self, stored: StoredRun) -> None:
        super().__init__(stored)
        self.manifest = stored.manifest

    def __repr__(self) -> str:
        run = self._questions.run
        return f"<metaphor.Run {run.folder}: {run.counters('extract')['tokens']:,} tokens>"

    def mappings(self, top: int | None = None) -> pd.DataFrame:
        """The corpus's strongest metaphors."""
        if top is not None and top < 1:
            raise MetaphorError("top must be at least 1.")
        return frame(self._questions.mappings()[:top])

    def targets(
        self,
        words: Words,
        *more: str,
        method: str | None = None,
        top: int = 5,
        min_score: float | None = None,
    ) -> pd.DataFrame:
        """What is spoken of in terms of this source. Several words pool into one."""
        return frame(self._questions.targets([*several(words), *more], method, top, min_score))

    def sources(
        self,
        words: Words,
        *more: str,
        method: str | None = None,
        top: int = 5,
        min_score: float | None = None,
    ) -> pd.DataFrame:
        """In whose terms this target is spoken of."""
        return frame(self._questions.sources([*several(words), *more], method, top, min_score))

    def examples(
        self,
        source: Words,
        target: Words,
        *,
        top: int | None = 10,
        context: int = 0,
        concept: bool = False,
        method: str | None = None,
        where: Where = (),
    ) -> pd.DataFrame:
        """The sentences behind a mapping; all of them with `top=None`."""
        return frame(self._questions.examples(source, target, top, context, concept, method, where))

    def concepts(self, word: str | None = None, *, level: int | None = None) -> pd.DataFrame:
        """A row for each noun of each concept, or of one word's concept."""
        return frame(self._questions.concepts(word, level))

    def score(self, pairs: PathLike | pd.DataFrame) -> pd.DataFrame:
        """Add `score`, `metaphorical` and `source` to rows of `relation`, `predicate`, `noun`."""
        from metaphor.mappings.pairs import read_pairs, score_pairs

        if isinstance(pairs, str | os.PathLike):
            return frame(score_pairs(self._questions, read_pairs(pairs)))
        # As text, since Arrow refuses a column of mixed types. The caller gets the originals back.
        columns = [pa.array(column.astype("string")) for _, column in pairs.items()]
        scored = score_pairs(self._questions, pa.table(columns, list(map(str, pairs.columns))))
        given = zip(pairs.columns, scored.column_names, strict=False)
        named = pairs.rename(columns={old: new for old, new in given if str(old) != new})
        added = frame(scored.select(range(len(columns), scored.num_columns)))
        return named.assign(**{name: values.to_numpy() for name, values in added.items()})

    def table(self, name: str) -> pd.DataFrame:
        """Any table of the run."""
        return frame(pa.concat_tables(self._questions.table(name)))

    def report(
        self,
        out: PathLike | None = None,
        *,
        sentences: bool = True,
        by: str | Sequence[str] = (),
        unit: str | None = None,
    ) -> str:
        """Write report.html, or another file, and return where it lies."""
        from metaphor.pipeline.reporting import write_report

        return write_report(self._stored, out, sentences, several(by), unit)

    def evaluate(self, gold: Paths, methods: Sequence[str] | None = None) -> pd.DataFrame:
        """Recall with its control, and F1, against known metaphors."""
        from metaphor.evaluation.gold import evaluate

        return frame(evaluate(self._questions, several(gold), several(methods or ())))

    def clusterers(self, gold: Paths = (), methods: Sequence[str] | None = None) -> pd.DataFrame:
        """Each clusterer on this run's nouns, by silhouette and recall."""
        from metaphor.evaluation.clusterers import compare_clusterers

        return frame(compare_clusterers(self._questions, several(gold), several(methods or ())))

    def judging_sheet(
        self,
        out: PathLike,
        sources: Words = (),
        methods: Sequence[str] | None = None,
        top: int | None = None,
    ) -> int:
        """Write a shuffled sheet that hides the methods, and return its number of rows."""
        from metaphor.evaluation.judging import write_sheet

        return write_sheet(self._questions, out, several(sources), several(methods or ()), top)

    def judge(self, sheets: Paths) -> pd.DataFrame:
        """Precision and Cohen's kappa from filled sheets."""
        from metaphor.evaluation.judging import read_sheets

        return frame(read_sheets(self._questions, several(sheets)))

    def status(self) -> pd.DataFrame:
        """One row: the state of the run's folder, and what its last update changed."""
        from metaphor.pipeline.status import status

        return frame(status(self._questions.run.folder.url))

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
