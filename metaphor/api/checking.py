"""A run's methods that measure how good its answers are."""

from collections.abc import Sequence
from typing import Any

from metaphor.analysis.expressions import Selection
from metaphor.analysis.lookup import Words
from metaphor.api.conversion import Paths, check_top, several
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
        self,
        out: PathLike,
        *,
        by: str | None = None,
        top: int | None = None,
        sample: str | None = None,
        coder: str = "",
        **selection: Any,
    ) -> int:
        """Write a blind sample of tagged expressions, `top` of each group, for `judge`.

        `sample` names one that was drawn before. With a `coder`, it holds their decisions so far.
        """
        from metaphor.evaluation.coding import Coding
        from metaphor.evaluation.coding_sheets import sheet_rows
        from metaphor.evaluation.sampling import draw_sample, sample_named
        from metaphor.evaluation.sheets import blank_sheet_url, write_rows

        check_top(top)
        url, expressions = blank_sheet_url(out), self.expressions
        asked = Coding(expressions), Selection(**selection), by, top
        drawn = sample_named(expressions, sample) if sample else draw_sample(*asked)
        return write_rows(url, sheet_rows(expressions, drawn, coder))

    def judge(self, sheets: Paths = (), *, coder: str = "") -> Rows:
        """Precision and Cohen's kappa from filled sheets, whose decisions on hits are stored.

        Without sheets: the tagger's precision and recall, and the agreement of all coders.
        """
        from metaphor.evaluation.judging import read_sheets
        from metaphor.evaluation.quality import quality

        if files := several(sheets):
            return self._give(read_sheets(self.expressions, files, coder))
        return self._give(quality(self.expressions))

    def decisions(self) -> Rows:
        """Every coder's decision on every word and pair, and the settlements."""
        from metaphor.evaluation.decision_table import decision_table

        return self._give(decision_table(self.expressions))

    def drop(self, name: str) -> None:
        """Take back a sample, or all that a coder decided."""
        from metaphor.evaluation.sampling import drop

        self._note(drop(self.expressions, name))

    def refit(self, use: bool | None = None) -> Rows:
        """What a refit on the coded hits gains, by cross-validation.

        With `use=True` it scores the uncoded hits from now on, until `use=False`.
        """
        from metaphor.evaluation.refit import ask_for_refit

        return self._give(ask_for_refit(self.expressions, use))
