"""Tagging in this process, for `tag`: new text, into a passing folder, or every word."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from metaphor.analysis.counted_files import counted_files
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import Hits
from metaphor.pipeline import jobs, summary
from metaphor.pipeline.reading import recipe_for
from metaphor.runtime.spark import InProcess
from metaphor.settings import Settings, load_settings
from metaphor.store import paths
from metaphor.store.reader import StoredRun
from metaphor.tagging import job


@contextmanager
def expressions_in(
    own: Expressions, inputs: Sequence[paths.PathLike], all_words: bool, **options: Any
) -> Iterator[Expressions]:
    """Of the inputs if there are any, and else of the run's own corpus."""
    with ExitStack() as stack:
        text, judgement = own.run, own.judgement
        if inputs:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="metaphor-"))
            settings = _settings(own.run, **options)
            text = jobs.run(inputs, folder, settings, "expressions", InProcess()).run
            if skipped := summary.skipped_summary(text):
                own.note(skipped)
            judgement = replace(judgement, hits=[], decisions=[], samples=[])
        expressions = Expressions(own.run, own.note, judgement, text)
        if all_words:
            expressions.stored, expressions.cut = _every_word(text), 0
        yield expressions


def _settings(run: StoredRun, **options: Any) -> Settings:
    """Those that decide how text is read."""
    changes = {key: run.settings[key] for key in ("lang", "parse", "input", "extract", "spelling")}
    changes |= {"nouns.words": run.settings["nouns"]["words"], "extract.duplicates": "keep"}
    return load_settings(None, changes, **options)


def _every_word(run: StoredRun) -> Hits:
    settings, names = _settings(run), set(run.read("origins", ["file"])["file"].to_pylist())
    recipe = recipe_for(settings, settings.nouns.words)
    return Hits.of(job.all_words(run, counted_files(run, names), recipe))
