"""Serving a run to the browser, and following it through updates."""

from metaphor.pipeline.migration import upgraded
from metaphor.pipeline.summary import run_facts
from metaphor.report.server import Server
from metaphor.report.workbench import Facts, Workbench
from metaphor.store import paths
from metaphor.store.reader import StoredRun


class Newest:
    """A folder's current result. A snapshot stays as it is."""

    def __init__(self, run: StoredRun) -> None:
        self._found, self._seen = (run, run_facts(run)), list[str]()

    def __call__(self) -> tuple[StoredRun, Facts]:
        run = self._found[0]
        names = paths.names_in(run.folder / "manifests")
        if names != self._seen and "snapshot" not in run.manifest:
            newest = StoredRun.open(run.folder.url)
            if (
                newest.manifest["number"] != run.manifest.get("number")
                and "mappings" in newest.tables
            ):
                run = upgraded(newest, lambda _: None)
                self._found = run, run_facts(run)
            if names[-1].startswith(f"{newest.manifest['number']:06}"):  # or it is being written
                self._seen = names
        return self._found


def server_for(
    run: StoredRun, port: int | None = None, coder: str = "", unit: str | None = None
) -> Server:
    run.urls("mappings")
    return Server(Workbench(Newest(run), " ".join(coder.split()), unit), port)
