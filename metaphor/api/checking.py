"""A run's methods that measure how good its answers are."""

from collections.abc import Sequence
from typing import Any

from metaphor.analysis.expressions import Selection
from metaphor.analysis.lookup import Words
from metaphor.api.conversion import Paths, several
from metaphor.api.opened import Opened, Rows
from metaphor.store.paths import PathLike


class Checking(Opened[Rows]):
    def evaluate(self, gold: Paths, methods: Sequence[str] | None = None) -> Rows:
        """Recall with its control, and F1, against known metaphors."""
        from metaphor.evaluation.gold import evaluate

        return self._give(evaluate(self._methods, several(gold), several(methods or ())))

    def clusterers(self, gold: Paths = (), methods: Sequence[str] | None = None) -> Rows:
        """Each clusterer on this run's nouns, by silhouette and recall."""
        from metaphor.evaluation.clusterers import compare_clusterers

        return self._give(compare_clusterers(self._methods, several(gold), several(methods or ())))

    def judging_sheet(
        self,
        out: PathLike,
        sources: Words = (),
        methods: Sequence[str] | None = None,
        top: int | None = None,
    ) -> int:
        """Write a shuffled sheet that hides the methods, and return its number of rows."""
        from metaphor.evaluation.judging import write_sheet

        return write_sheet(self._methods, out, several(sources), several(methods or ()), top)

    def expression_sheet(
        self, out: PathLike, *, by: str | None = None, top: int | None = None, **selection: Any
    ) -> int:
        """Write a blind sample of tagged expressions, `top` of each group, for `judge`."""
        from metaphor.evaluation.sampling import write_sample

        return write_sample(self.expressions, out, Selection(**selection), by, top)

    def judge(self, sheets: Paths) -> Rows:
        """Precision and Cohen's kappa from filled sheets."""
        from metaphor.evaluation.judging import read_sheets

        return self._give(read_sheets(self.expressions, several(sheets)))
