"""A run's methods that rank its mappings, and that show its concepts and tables."""

import difflib
from collections.abc import Iterator

import pyarrow as pa

from metaphor.analysis.documents import Where
from metaphor.analysis.expressions import Selection
from metaphor.analysis.lookup import Words, spelled
from metaphor.analysis.mappings import strongest
from metaphor.api.conversion import check_top, several
from metaphor.api.opened import Opened, Rows
from metaphor.counting.stored import DERIVED_TABLES, Corpus
from metaphor.errors import MetaphorError
from metaphor.store.paths import PathLike

_BY_DOCUMENT = ("expressions", "topic_mentions")  # stored with each document's row, not its id


class Asking(Opened[Rows]):
    def mappings(self, top: int | None = None) -> Rows:
        """The corpus's strongest metaphors."""
        check_top(top)
        return self._give(strongest(self.expressions)[:top])

    def targets(
        self,
        words: Words,
        *more: str,
        method: str | None = None,
        top: int = 5,
        min_score: float | None = None,
    ) -> Rows:
        """What is spoken of in terms of a source domain, given by its name or any word of it."""
        check_top(top)
        return self._give(self._methods.targets([*several(words), *more], method, top, min_score))

    def sources(
        self,
        words: Words,
        *more: str,
        method: str | None = None,
        top: int | None = None,
        min_score: float | None = None,
        by: str | None = None,
        where: Where = (),
        concept: bool = True,
    ) -> Rows:
        """A topic's profile: every source domain that it is spoken of in, also `by` a field."""
        check_top(top)
        topic = Selection((), spelled([*several(words), *more]), where, concept)
        return self._give(self._methods.sources(topic, method, top, min_score, by))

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
    ) -> Rows:
        """The sentences behind a mapping; all of them with `top=None`."""
        check_top(top)
        asked = Selection(spelled(source), spelled(target), where, concept)
        return self._give(self._methods.examples(asked, method, top, context))

    def concepts(self, word: str | None = None, *, level: int | None = None) -> Rows:
        """A row for each noun of each concept, or of one word's concept."""
        return self._give(self._methods.papers.concepts(word, level))

    def score(self, pairs: PathLike, encoding: str = "") -> Rows:
        """Add `score`, `metaphorical` and `source` to rows of `relation`, `predicate`, `noun`."""
        from metaphor.analysis.pairs import read_pairs, score_pairs

        return self._give(score_pairs(self.expressions, read_pairs(pairs, encoding)))

    def table(self, name: str) -> Rows:
        """Any table of the run, without the researcher's judgement."""
        return self._give(pa.concat_tables(self.table_pieces(name)))

    def table_pieces(self, name: str) -> Iterator[pa.Table]:
        """The same, for a table that may be too large to hold."""
        run = self.stored
        if name in DERIVED_TABLES:
            return Corpus(run).table(name)
        if name not in run.tables:
            names = sorted([*run.tables, *DERIVED_TABLES])
            near = difflib.get_close_matches(name.lower(), names, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise MetaphorError(
                f"This run has no table '{name}'.{hint} It has: {', '.join(names)}."
            )
        if name not in _BY_DOCUMENT:
            return run.batches(name)
        ids = run.read("documents", ["id"])["id"]
        return (
            piece.drop_columns("document").add_column(0, "document", ids.take(piece["document"]))
            for piece in run.batches(name)
        )
