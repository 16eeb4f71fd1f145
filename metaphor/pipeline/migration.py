"""Opening a result of format 1, which metaphor 0.1 and 0.2 wrote.

Its stored sentences are tagged, and its targets and mappings are made from them. That happens
once, needs no corpus, and adds files without changing any, but for a snapshot's own manifest.
"""

import json
import os
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.pipeline.former_verdicts import has_former_verdicts, with_former_verdicts
from metaphor.store import paths, receipts
from metaphor.store.folder import FORMAT, Manifest, RunFolder, files_of
from metaphor.store.parquet import write_table
from metaphor.store.reader import StoredRun
from metaphor.store.snapshots import read_snapshot
from metaphor.store.stage import Stage

Note = Callable[[str], None]


class _ReadOnly(RunFolder):
    """A run that cannot be written to. What the upgrade adds lies in the user's cache."""

    def __init__(self, run: StoredRun) -> None:
        super().__init__(run.folder.url)
        files = files_of(run.manifest)
        self._own = files | {file.rsplit(".", 2)[0] for file in files}  # Parts are named so too.
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._cache = RunFolder(f"{home}/metaphor/{paths.digest(self.url)}")

    def __truediv__(self, name: str) -> str:
        added = name.startswith(("tables/", "parts/")) and name not in self._own
        return self._cache / name if added else super().__truediv__(name)

    def missing(self, files: Iterable[str]) -> set[str]:
        return self._cache.missing(super().missing(files))


def upgraded(run: StoredRun, note: Note) -> StoredRun:
    """The same result in today's format."""
    if run.manifest.get("format", FORMAT) == FORMAT:
        return run
    key = paths.digest(FORMAT, run.manifest["stages"])
    receipt = f"tables/{receipts.FOLDER}/upgrade-{key}.json"
    for folder in run.folder, _ReadOnly(run):
        made = receipts.read_json(folder / receipt)
        if made and not folder.missing(files_of(made) - files_of(run.manifest)):
            break
    else:
        folder = run.folder if _is_writable(run.folder) else _ReadOnly(run)
        made = _upgrade(StoredRun(folder, deepcopy(run.manifest)), key, note)
        receipts.write_json(folder / receipt, made)
    manifest: Manifest = run.manifest | made | {"format": FORMAT}
    writable = folder is run.folder and _is_writable(folder)
    if "expressions" in manifest["stages"]:
        manifest = with_former_verdicts(StoredRun(folder, manifest), writable).manifest
    if (name := manifest.get("snapshot")) and writable:
        # Only so are the new files never tidied away, and the snapshot keeps its numbers.
        paths.replace_bytes(folder / f"snapshots/{name}.json", json.dumps(manifest).encode())
    return StoredRun(folder, manifest)


def keep_verdicts(previous: StoredRun, note: Note) -> None:
    """Before an update, while their sentences still have the numbers that they name."""
    old = previous.manifest["format"] < FORMAT and has_former_verdicts(previous.folder)
    if old and not previous.folder.missing(files_of(previous.manifest)):
        upgraded(previous, note)


def _is_writable(folder: RunFolder) -> bool:
    probe = folder / f"tables/{paths.attempt_name('upgrade')}"
    try:
        paths.write_bytes(probe, b"")
        paths.remove(probe)
    except (OSError, MetaphorError):
        return False
    return True


def _upgrade(run: StoredRun, key: str, note: Note) -> Manifest:
    """Changes the run's manifest in place, and returns what changed."""
    from metaphor.corpus.fields import retyped
    from metaphor.settings import Settings

    stages, old = run.manifest["stages"], deepcopy(run.manifest)

    def add(name: str, build: Callable[[Stage], None]) -> None:
        build(stage := Stage(paths.digest(key, name)))
        for file in set(stage.files) - files_of(old):
            paths.make_durable(run.folder / file)
        stages[name] = asdict(stage)

    settings = Settings.model_validate({"spelling": {"mode": "keep"}} | run.settings)
    run.manifest["settings"] = settings.model_dump(mode="json", exclude={"dask", "report"})
    if stages["extract"]["counters"].get("parts_version", 1) == 1:
        _add_negation(run, key)
    if "documents" in stages:
        table, counters = retyped(run.read("documents")), run.counters("documents")
        add("documents", lambda stage: stage.write(run.folder, "documents", table))
        stages["documents"]["counters"] = counters
    if "mappings" in stages:
        note(
            f"{run.folder} was made by an earlier metaphor. Its stored sentences are now tagged, "
            "once. The list of mappings that it had stays, as the table `former_mappings`."
        )
        former = stages.pop("mappings")
        former["tables"]["former_mappings"] = former["tables"].pop("mappings")
        stages["former_mappings"] = former
        _add_answers(run, add, note)
    return {"stages": stages, "settings": run.manifest["settings"]}


def _add_answers(
    run: StoredRun, add: Callable[[str, Callable[[Stage], None]], None], note: Note
) -> None:
    from metaphor.analysis.grouping import build_targets
    from metaphor.analysis.mappings import build_mappings
    from metaphor.tagging.job import tag_stored_text

    add("expressions", lambda stage: tag_stored_text(stage, run))
    frozen = None
    if name := run.manifest.get("frozen_at"):
        frozen = upgraded(
            StoredRun(RunFolder(run.folder.url), read_snapshot(run.folder, name)), note
        )
        run.manifest["stages"]["targets"] = frozen.manifest["stages"]["targets"]
    else:
        add("targets", lambda stage: build_targets(stage, run))
    add("mappings", lambda stage: build_mappings(stage, run, frozen))


def _add_negation(run: StoredRun, key: str) -> None:
    """The parts of 0.1 say nothing of negation, and keep no closed compounds."""
    stage, prefix = Stage(**run.manifest["stages"]["extract"]), f"{key[:8]}-"
    segments, stage.key = run.read("segments"), paths.digest(key, "extract")
    for name, part in zip(segments["part"].unique(), Corpus(run).parts(), strict=True):
        tables: dict[str, Any] = {t: part.read(t) for t in ("lexicon", "mentions", "sentences")}
        found = part.read("occurrences")
        found = found.append_column("negated", pa.array(np.zeros(len(found), np.int32)))
        for table_name, table in (tables | {"occurrences": found, "long_nouns": found[:0]}).items():
            stage.files.append(f"parts/{prefix}{name}.{table_name}.parquet")
            write_table(run.folder / stage.files[-1], table, 1 << 12)
    renamed = pa.array([prefix + name for name in segments["part"].to_pylist()])
    del stage.tables["segments"]
    place = segments.column_names.index("part")
    stage.write(run.folder, "segments", segments.set_column(place, "part", renamed))
    run.manifest["stages"]["extract"] = asdict(stage)
