"""A run's methods that list and count metaphorical expressions.

Each also takes the commands' `source`, `target`, `where`, `concept` and `min_score`.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import pyarrow as pa

from metaphor.analysis.concordance import concordance
from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.features import feature_table
from metaphor.api.conversion import Paths, check_top, several
from metaphor.api.opened import Opened, Rows
from metaphor.errors import MetaphorError
from metaphor.store import paths


class Research(Opened[Rows]):
    def tag(
        self, inputs: Paths = (), *, conllu: paths.PathLike | None = None, **options: Any
    ) -> Rows:
        """Every metaphorical expression, in the corpus or in new files.

        `options` are also `context`, `top` and `all_words`, and for new files `metadata` and
        `encoding`. `conllu` names a file that also gets the text, with the marks in MISC.
        """
        if conllu and paths.is_file(url := paths.absolute(conllu)):
            raise MetaphorError(f"{paths.shown(url)} exists. Name a new file.")
        with self._tagged(inputs, **options) as (table, lines):
            if conllu:
                with paths.create(url) as file:
                    file.writelines(map(str.encode, lines))
            return self._give(table)

    def conllu(self, inputs: Paths = (), **options: Any) -> Iterator[str]:
        """The text as CoNLL-U, a sentence at a time, marked with what `tag` lists."""
        with self._tagged(inputs, **options) as (_, lines):
            yield from lines

    @contextmanager
    def _tagged(
        self,
        inputs: Paths,
        context: int = 0,
        top: int | None = None,
        all_words: bool = False,
        metadata: paths.PathLike | None = None,
        encoding: str | None = None,
        **selection: Any,
    ) -> Iterator[tuple[pa.Table, Iterator[str]]]:
        check_top(top)
        asked, options = Selection(**selection), {"metadata": metadata, "encoding": encoding}
        tagged: AbstractContextManager[Expressions] = nullcontext(self.expressions)
        if inputs or all_words:
            from metaphor.pipeline.new_text import expressions_in

            tagged = expressions_in(self.expressions, several(inputs), all_words, **options)
        with tagged as text:
            hits = text.select(asked).in_text_order()
            count = text.shown(len(hits), "word" if all_words else "expression", top)
            table = concordance(text.corpus, hits.take(slice(count)), context)
            yield table, _conllu_lines(text, table, asked)

    def compare(
        self,
        other: Opened[Any] | paths.PathLike | None = None,
        *,
        by: str | None = None,
        unit: str | None = None,
        within: str | None = None,
        per: str = "mention",
        dictionary: paths.PathLike | None = None,
        all: bool = False,
        top: int | None = None,
        **selection: Any,
    ) -> Rows:
        """Which mappings one group uses more than the others, or this run more than another."""
        # SciPy, which only the statistics need, takes as long to load as other questions take.
        from metaphor.analysis.comparison import compare_groups

        check_top(top)
        ours, asked = self.expressions, Selection(**selection)
        if by and other is None and not dictionary:
            return self._give(compare_groups(ours, asked, by, unit, within, per, all, top))
        if other is None or by or within:
            raise MetaphorError(
                "Compare groups with --by FIELD [--within FIELD], or else name another run "
                "[--dictionary FILE]."
            )
        from metaphor.analysis.two_runs import compare_runs

        theirs = (other if isinstance(other, Opened) else self.open(other, self._note)).expressions
        return self._give(compare_runs(ours, theirs, asked, unit, per, dictionary, all, top))

    def trends(
        self,
        *,
        by: str | int | None = None,
        unit: str | None = None,
        within: str | None = None,
        per: str = "mention",
        movers: bool = False,
        all: bool = False,
        top: int | None = None,
        **selection: Any,
    ) -> Rows:
        """A source's or a target's rate by period; with neither, what rises and falls most."""
        from metaphor.analysis.trends import trends

        check_top(top)
        asked, options = Selection(**selection), {"unit": unit, "within": within, "per": per}
        return self._give(trends(self.expressions, asked, movers, all, top, by=by, **options))

    def features(self, *, per: str | None = None, min_documents: int = 2, **selection: Any) -> Rows:
        """Documents x mappings: hits, or rates per "token" or "mention"."""
        asked = Selection(**selection)
        return self._give(feature_table(self.expressions, asked, per, min_documents))


def _conllu_lines(text: Expressions, table: pa.Table, asked: Selection) -> Iterator[str]:
    from metaphor.analysis.marked_conllu import conllu_lines  # It needs the corpus's readers.

    yield from conllu_lines(text.corpus.run, table, text.documents.where(asked.where))
