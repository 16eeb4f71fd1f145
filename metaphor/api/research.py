"""A run's methods that count metaphorical expressions.

Each also takes the commands' `source`, `target`, `where`, `concept` and `min_score`.
"""

from __future__ import annotations

from typing import Any

import pandas as pd

from metaphor.analysis import tagging
from metaphor.analysis.comparison import compare_groups
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.features import feature_table
from metaphor.analysis.trends import trends
from metaphor.analysis.two_runs import compare_runs
from metaphor.api.conversion import Paths, frame, note, several
from metaphor.errors import MetaphorError
from metaphor.evaluation.sampling import write_sample
from metaphor.mappings.questions import Questions
from metaphor.pipeline.new_text import expressions_in
from metaphor.store import paths
from metaphor.store.annotations import read_annotations
from metaphor.store.reader import StoredRun


class Research:
    def __init__(self, stored: StoredRun) -> None:
        self._stored, self._annotations = stored, dict[str, Any]()

    @property
    def _expressions(self) -> Expressions:
        """What was worked out is kept, until the researcher's judgement changes."""
        found = read_annotations(self._stored.folder, self._stored.manifest)
        if found != self._annotations:
            self._annotations, self._kept = found, Expressions(Questions(self._stored, note))
        return self._kept

    @property
    def _questions(self) -> Questions:
        return self._expressions.model

    def tag(
        self,
        inputs: Paths = (),
        *,
        context: int = 0,
        metadata: paths.PathLike | None = None,
        encoding: str | None = None,
        conllu: paths.PathLike | None = None,
        **selection: Any,
    ) -> pd.DataFrame:
        """Every metaphorical expression, in the corpus or in new files.

        `conllu` names a file that also gets the text as CoNLL-U, with the marks in MISC.
        """
        asked, options = Selection(**selection), {"metadata": metadata, "encoding": encoding}
        with expressions_in(self._questions, several(inputs), **options) as expressions:
            found = tagging.find_tagged(expressions, asked)
            if conllu:
                if paths.is_file(url := paths.absolute(conllu)):
                    raise MetaphorError(f"{paths.shown(url)} exists. Name a new file.")
                with paths.create(url) as file:
                    file.writelines(map(str.encode, tagging.as_conllu(expressions, found, asked)))
            return frame(tagging.tagged_table(expressions, found, context))

    def compare(
        self,
        other: Research | paths.PathLike | None = None,
        *,
        by: str | None = None,
        unit: str | None = None,
        within: str | None = None,
        per: str = "mention",
        dictionary: paths.PathLike | None = None,
        all: bool = False,
        **selection: Any,
    ) -> pd.DataFrame:
        """Which mappings one group uses more than the others, or this run more than another."""
        ours, asked = self._expressions, Selection(**selection)
        if by and other is None and not dictionary:
            return frame(compare_groups(ours, asked, by, unit, within, per, all))
        if other is None or by or within:
            raise MetaphorError("Give by=FIELD to compare groups, or else another run.")
        theirs = other if isinstance(other, Research) else Research(StoredRun.open(other))
        return frame(compare_runs(ours, theirs._expressions, asked, unit, per, dictionary, all))

    def trends(
        self,
        *,
        by: str | int | None = None,
        unit: str | None = None,
        within: str | None = None,
        per: str = "mention",
        movers: bool = False,
        all: bool = False,
        **selection: Any,
    ) -> pd.DataFrame:
        """A source's or a target's rate by period; with neither, what rises and falls most."""
        options = {"by": by, "unit": unit, "within": within, "per": per}
        return frame(trends(self._expressions, Selection(**selection), movers, all, **options))

    def features(
        self, *, per: str | None = None, min_documents: int = 2, **selection: Any
    ) -> pd.DataFrame:
        """Documents x mappings, indexed by document: hits, or rates per "token" or "mention"."""
        table = feature_table(self._expressions, Selection(**selection), per, min_documents)
        return frame(table).set_index("document")

    def expression_sheet(
        self,
        out: paths.PathLike,
        *,
        by: str | None = None,
        top: int | None = None,
        **selection: Any,
    ) -> int:
        """Write a blind sample of tagged expressions, `top` of each group, for `judge`."""
        return write_sample(self._questions, out, Selection(**selection), by, top)
