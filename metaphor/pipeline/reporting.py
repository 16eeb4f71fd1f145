"""Writing a run's report, and knowing when it is out of date."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from metaphor.analysis.expressions import Expressions
from metaphor.errors import MetaphorError
from metaphor.pipeline.summary import run_facts
from metaphor.store import paths
from metaphor.store.annotations import read_annotations
from metaphor.store.reader import StoredRun

_STAMP = re.compile(rb'<meta name="metaphor-report" content="(\w+) (with|without) sentences">')


def _default_url(run: StoredRun) -> str:
    name = run.manifest.get("snapshot")
    return run.folder / (f"report-{name}.html" if name else "report.html")


def _content_key(run: StoredRun) -> str:
    return paths.digest(run.manifest["published"], read_annotations(run.folder, run.manifest))


def _existing(url: str) -> tuple[str, bool] | None:
    """The key of the report at a URL, and whether it has sentences."""
    if not paths.is_file(url):
        return None
    with paths.open_file(url) as file:
        if not (stamp := _STAMP.search(file.read(1000))):
            raise MetaphorError(
                f"{paths.shown(url)} exists and is not a report. Name another file."
            )
    return stamp[1].decode(), stamp[2] == b"with"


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
    sentences: bool = True,
    by: Sequence[str] = (),
    unit: str | None = None,
) -> str:
    """Returns where it lies."""
    from metaphor.report import page

    run.urls("mappings")
    url = paths.absolute(out) if out else _default_url(run)
    _existing(url)
    questions = Expressions(run, lambda _: None)  # The page says for itself what it rests on.
    with _uncollected():
        views = page.all_views(questions, run_facts(run), sentences, list(by), unit)
    stamp = f"{_content_key(run)} {'with' if sentences else 'without'} sentences"
    html = page.render(questions, views, str(run.folder).rpartition("/")[2], stamp)
    paths.replace_bytes(url, html.encode())
    return paths.shown(url)


def refresh_report(run: StoredRun, sentences: bool) -> str:
    """After an update. Sentences that were once left out do not come back unasked."""
    key, had = _existing(url := _default_url(run)) or ("", True)
    if key == _content_key(run) and had == (sentences and had):
        return paths.shown(url)
    from metaphor.runtime.progress import progress

    with progress("Writing the report"):
        return write_report(run, sentences=sentences and had)
