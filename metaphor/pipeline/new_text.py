"""New text for `tag`: counted as a run's own text was, but here and into a passing folder."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from metaphor.analysis.expressions import Expressions
from metaphor.mappings.questions import Questions
from metaphor.store import paths


@contextmanager
def expressions_in(
    model: Questions, inputs: Sequence[paths.PathLike], **options: Any
) -> Iterator[Expressions]:
    """Of the inputs if there are any, and else of the run's own corpus."""
    if not inputs:
        yield Expressions(model)
        return
    from metaphor.pipeline import jobs, summary
    from metaphor.runtime.spark import InProcess
    from metaphor.settings import load_settings

    model.run.urls("vectors")
    own = model.run.settings
    changes = {key: own[key] for key in ("lang", "parse", "input", "extract")} | {
        "nouns.words": own["nouns"]["words"],
        "spelling": own.get("spelling", {"mode": "keep"}),
        "extract.duplicates": "keep",
    }
    with tempfile.TemporaryDirectory(prefix="metaphor-") as folder:
        settings = load_settings(None, changes, **options)
        text = jobs.run(inputs, folder, settings, "extract", InProcess()).run
        if skipped := summary.skipped_summary(text):
            model.note(skipped)
        yield Expressions(model, Questions(text, model.note))
