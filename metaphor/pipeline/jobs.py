"""The three jobs: parse, extract and the whole run.

Whatever can be checked without reading the corpus is checked first.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from metaphor.corpus.formats import RAW_KINDS
from metaphor.corpus.inputs import Inputs, find_inputs
from metaphor.corpus.metadata import merged, read_metadata
from metaphor.corpus.parsing import parse_into_folder
from metaphor.errors import MetaphorError
from metaphor.mappings import models
from metaphor.pipeline.modelling import check_memory, model_corpus
from metaphor.pipeline.reading import parse_counters, read_corpus
from metaphor.pipeline.update import Update
from metaphor.runtime.machine import cores
from metaphor.runtime.spark import Spark
from metaphor.settings import Settings
from metaphor.similarity.vocabulary import most_frequent, read_word_list
from metaphor.store import paths
from metaphor.store.folder import MARKER, RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.stage import tally


@dataclass
class Outcome:
    run: StoredRun
    built: list[str]
    seconds: float


def parse(
    arguments: Sequence[paths.PathLike], out: paths.PathLike, settings: Settings
) -> dict[str, Any]:
    folder = paths.absolute(out)
    inputs = find_inputs(arguments, settings.encoding, ignore=[folder])
    raw = [file for file in inputs.files if file.kind in RAW_KINDS]
    for file in inputs.files:
        if file.kind not in RAW_KINDS:
            inputs.passed_over[paths.shown(file.url)] = "parsed already"
    if not raw:
        raise MetaphorError("The input is parsed already. Give it to `metaphor run`.")
    if paths.is_file(folder):
        raise MetaphorError(f"{paths.shown(folder)} is a file. Give --out a folder.")
    with Spark(settings.spark) as spark:
        result = parse_into_folder(raw, folder, settings, spark)
    return parse_counters(result) | {"passed_over": _passed_over(inputs)}


def run(
    arguments: Sequence[paths.PathLike], out: paths.PathLike, settings: Settings, counts_only: bool
) -> Outcome:
    started, folder = time.perf_counter(), RunFolder(out)
    own_files = [paths.absolute(p) for p in (out, settings.metadata, settings.nouns.source) if p]
    inputs = find_inputs(arguments, settings.encoding, own_files, settings.input.layout)
    if settings.metadata:
        inputs.passed_over |= dict.fromkeys(map(paths.shown, inputs.tables), "--metadata is given")
    tables = [settings.metadata] if settings.metadata else inputs.tables
    metadata = (
        merged([read_metadata(table, settings.metadata_encoding) for table in tables])
        if tables
        else None
    )
    listed = _listed_nouns(settings)
    if not counts_only:
        balance = _balance(settings)
        check_memory(
            settings, len(settings.nouns.words) + len(listed or range(settings.nouns.count))
        )
        model = models.resolve(settings.mappings.vectors)

    folder.claim()
    description = {
        "settings": _publishable(settings),
        "inputs": [paths.shown(paths.absolute(argument)) for argument in arguments],
        "passed_over": _passed_over(inputs),
    }
    update = Update(folder, description)
    words = [*settings.nouns.words, *(listed or ())]
    counts = read_corpus(update, inputs.files, settings, words, metadata)
    if not counts_only:
        with threadpool_limits(cores()):  # BLAS counts the host's cores, not a container's.
            model_corpus(update, counts, settings, listed, balance, model)
    elif update.previous and not update.built:
        # The counts are current, so the concepts and mappings made from them stay.
        return Outcome(update.previous, [], time.perf_counter() - started)
    return Outcome(update.publish(), update.built, time.perf_counter() - started)


def _listed_nouns(settings: Settings) -> list[str] | None:
    if not settings.nouns.source:
        return None
    url = paths.absolute(settings.nouns.source)
    if MARKER in paths.names_in(url):
        return most_frequent([StoredRun.open(url).read("nouns")], settings.nouns.count)
    return read_word_list(url, settings.metadata_encoding)


def _balance(settings: Settings) -> StoredRun | None:
    if not settings.mappings.balance:
        return None
    balance = StoredRun.open(settings.mappings.balance)
    if (lang := balance.settings["lang"]) != settings.lang:
        raise MetaphorError(
            f"The balancing corpus {balance.folder} is in '{lang}', not in '{settings.lang}'."
        )
    return balance


def _passed_over(inputs: Inputs) -> dict[str, Any]:
    listed = [f"{file} ({why})" for file, why in inputs.passed_over.items()]
    return tally(listed, 200)


def _publishable(settings: Settings) -> dict[str, Any]:
    values = settings.model_dump(mode="json")
    # Spark's options can hold keys and passwords under any name, and do not affect results.
    values["spark"] = dict.fromkeys(values["spark"], "(not recorded)")
    return dict(json.loads(paths.shown(json.dumps(values))))
