"""The listing stage: the input files that a result was made from.

The next update opens only the files that differ from it, and refuses to drop one that is still
there but can no longer be read.
"""

import json
from dataclasses import astuple

import pyarrow as pa

from metaphor.corpus.inputs import InputFile, Inputs, KnownKinds, no_longer_readable
from metaphor.corpus.parsed.layouts import Layout
from metaphor.pipeline.update import Update
from metaphor.settings import Settings
from metaphor.store import paths
from metaphor.store.reader import StoredRun
from metaphor.store.stage import Stage

_VERSION = 2


def known_kinds(previous: StoredRun | None, settings: Settings) -> KnownKinds:
    if not previous or not previous.has("listing"):
        return {}
    if previous.counters("listing")["read_as"] != _read_as(settings):
        return {}
    return {
        (row["file"], row["version"]): _layout(row["layout"]) if row["layout"] else row["kind"]
        for row in previous.read("listing").to_pylist()
    }


def check_still_readable(known: KnownKinds, inputs: Inputs) -> None:
    for file, _ in known:
        if file in inputs.unreadable:
            raise no_longer_readable(file, inputs.passed_over[file])


def record_listing(update: Update, files: list[InputFile], settings: Settings) -> None:
    def build(stage: Stage) -> None:
        layouts = [file.layout and json.dumps(astuple(file.layout)) for file in files]
        columns = {
            "file": [paths.shown(file.url) for file in files],
            "bytes": [file.size for file in files],
            "version": [file.version for file in files],
            "kind": [file.kind for file in files],
            "layout": pa.array(layouts, pa.string()),
        }
        stage.write(update.folder, "listing", pa.table(columns))
        stage.counters = {"files": len(files), "read_as": _read_as(settings)}

    update.stage("listing", (_read_as(settings), [file.fingerprint for file in files]), build)


def _read_as(settings: Settings) -> str:
    return paths.digest(_VERSION, settings.encoding, settings.input.layout, settings.input.text)


def _layout(spelled: str) -> Layout:
    name, columns, open_ended = json.loads(spelled)
    return Layout(name, tuple(columns), open_ended)
