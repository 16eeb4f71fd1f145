"""The questions that any of the three methods answers: `targets`, `sources` and `examples`."""

import pyarrow as pa

from metaphor.analysis.concordance import concordance
from metaphor.analysis.evidence import clearest_first
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.lookup import Words
from metaphor.analysis.mappings import METHOD, targets_of
from metaphor.analysis.papers import Papers
from metaphor.analysis.profile import profile
from metaphor.clustering.rankings import RANKINGS
from metaphor.errors import MetaphorError

METHODS = (METHOD, *RANKINGS)
_PAPERS_ROWS = 5


class Methods:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions, self.papers = expressions, Papers(expressions)

    def chosen(self, name: str | None) -> str:
        name = (name or self.expressions.run.settings["mappings"]["method"]).lower()
        if name not in METHODS:
            raise MetaphorError(f"There is no method '{name}'. Choose from {', '.join(METHODS)}.")
        return name

    def targets(
        self, words: Words, method: str | None, top: int, min_score: float | None = None
    ) -> pa.Table:
        if (method := self.chosen(method)) == METHOD:
            return targets_of(self.expressions, words, top, min_score)
        return self.papers.ranked(words, method, True, top, min_score)

    def sources(
        self,
        topic: Selection,
        method: str | None,
        top: int | None,
        min_score: float | None = None,
        by: str | None = None,
    ) -> pa.Table:
        if (method := self.chosen(method)) == METHOD:
            return profile(self.expressions, topic, by, top, min_score)
        if by or topic.where:
            raise MetaphorError(f"--by and --where need --method {METHOD}.")
        return self.papers.ranked(topic.target, method, False, top or _PAPERS_ROWS, min_score)

    def examples(
        self, asked: Selection, method: str | None, top: int | None, context: int
    ) -> pa.Table:
        """The clearest few; or all, in the order of the text."""
        expressions = self.expressions
        if (method := self.chosen(method)) == METHOD:
            hits = expressions.select(asked)
        else:
            hits = self.papers.examples(asked.source, asked.target, method, asked.concept)
            hits = hits.take(expressions.documents.where(asked.where)[hits["document"]])
        hits = hits.in_text_order()
        if top is not None:
            hits = clearest_first(hits).take(slice(expressions.shown(len(hits), "hit", top)))
        return concordance(expressions.corpus, hits, context)
