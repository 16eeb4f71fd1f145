"""Writing a run's report, and knowing when it is out of date."""

import gc
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from metaphor.analysis.documents import Documents
from metaphor.analysis.expressions import Expressions
from metaphor.errors import MetaphorError
from metaphor.pipeline.summary import run_facts
from metaphor.store import paths
from metaphor.store.annotations import read_annotations
from metaphor.store.reader import StoredRun
from metaphor.store.receipts import read_json

_CHOICES = "report.json"  # what was asked of the run's own report, which updates go on doing
_STAMP = re.compile(rb'<meta name="metaphor-report" content="(\w+) (with|without) sentences">')


def _default_url(run: StoredRun) -> str:
    name = run.manifest.get("snapshot")
    return run.folder / (f"report-{name}.html" if name else "report.html")


def _content_key(run: StoredRun) -> str:
    return paths.digest(run.manifest["published"], read_annotations(run.folder, run.manifest))


def _stamp(url: str) -> tuple[str, bool] | None:
    """The key of the report at a URL, and whether it has sentences."""
    if not paths.is_file(url):
        return None
    with paths.open_file(url) as file:
        stamp = _STAMP.search(file.read(1000))
    return (stamp[1].decode(), stamp[2] == b"with") if stamp else None


def _existing(url: str) -> tuple[str, bool] | None:
    if not (stamp := _stamp(url)) and paths.is_file(url):
        raise MetaphorError(f"{paths.shown(url)} exists and is not a report. Name another file.")
    return stamp


@contextmanager
def _uncollected() -> Iterator[None]:
    """The views are a million small objects without cycles, which the collector only slows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def write_report(
    run: StoredRun,
    out: paths.PathLike | None = None,
    sentences: bool | None = None,
    by: Sequence[str] = (),
    unit: str | None = None,
) -> str:
    """Returns where it lies. Sentences that were once left out do not come back unasked."""
    from metaphor.report.metadata import Metadata
    from metaphor.report.packing import packed_page
    from metaphor.report.reading import Reading

    run.urls("mappings")
    url = paths.absolute(out) if out else _default_url(run)
    _, had = _existing(url) or ("", True)
    if sentences is None:
        sentences = had and _choices(run)["sentences"]
    expressions = Expressions(run, lambda _: None)  # The page says for itself what it rests on.
    by = list(map(expressions.documents.field, by))
    metadata = Metadata(expressions.documents, by, choose=sentences)
    unit = unit and expressions.documents.field(unit)
    stamp = f"{_content_key(run)} {'with' if sentences else 'without'} sentences"
    with _uncollected():
        html = packed_page(Reading(expressions, metadata, run_facts(run), sentences, unit), stamp)
    if url == run.folder / "report.html" or not (out or sentences):
        shape = {} if "snapshot" in run.manifest else {"by": list(by), "unit": unit}
        _remember(run, sentences=sentences, **shape)
    paths.replace_bytes(url, html.encode())
    return paths.shown(url)


def _choices(run: StoredRun) -> dict[str, Any]:
    """A report that has no sentences keeps them out, even if the file of choices is gone."""
    choices = {"sentences": True, "by": [], "unit": None} | (read_json(run.folder / _CHOICES) or {})
    _, had = _stamp(run.folder / "report.html") or ("", True)
    return choices | {"sentences": choices["sentences"] and had}


def _remember(run: StoredRun, **chosen: Any) -> None:
    stored = read_json(run.folder / _CHOICES)
    if stored or not chosen["sentences"] or chosen.get("by") or chosen.get("unit"):
        paths.replace_bytes(run.folder / _CHOICES, json.dumps((stored or {}) | chosen).encode())


def leave_sentences_out(run: StoredRun) -> None:
    _remember(run, sentences=False)


def refresh_report(run: StoredRun) -> str:
    """After an update, with the options that the report had. A field that is gone is dropped."""
    key, had = _existing(url := _default_url(run)) or ("", True)
    choices = _choices(run)
    if key == _content_key(run) and had == choices["sentences"]:
        return paths.shown(url)
    from metaphor.runtime.progress import progress

    fields = Documents(run).fields
    by = [name for name in choices["by"] if name in fields]
    with progress("Writing the report"):
        return write_report(run, by=by, unit=choices["unit"] if choices["unit"] in fields else None)
