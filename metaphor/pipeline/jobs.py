"""The three jobs: parse, extract and the whole run.

Whatever can be checked without reading the corpus is checked first.
"""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from threadpoolctl import threadpool_limits

from metaphor.corpus.formats import RAW_KINDS
from metaphor.corpus.inputs import Inputs, find_inputs
from metaphor.corpus.metadata import merged, read_metadata
from metaphor.corpus.raw.parsed_folder import parse_into_folder
from metaphor.corpus.raw.records import RawOptions
from metaphor.corpus.sheets import Sheet
from metaphor.corpus.spelling import spelling_for
from metaphor.errors import MetaphorError
from metaphor.pipeline import rerun
from metaphor.pipeline.frozen import frozen_run, keep_concepts
from metaphor.pipeline.listing import check_still_readable, known_kinds, record_listing
from metaphor.pipeline.migration import keep_verdicts
from metaphor.pipeline.modelling import check_memory, find_concepts, group_targets, list_mappings
from metaphor.pipeline.reading import parse_counters, read_corpus
from metaphor.pipeline.reporting import leave_sentences_out, refresh_report
from metaphor.pipeline.summary import Outcome
from metaphor.pipeline.update import Update
from metaphor.runtime.machine import cores
from metaphor.runtime.spark import Spark
from metaphor.settings import Settings
from metaphor.similarity.vocabulary import most_frequent, read_word_list
from metaphor.store import paths
from metaphor.store.activity import announced
from metaphor.store.folder import MARKER, RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.stage import tally
from metaphor.store.tidying import tidy
from metaphor.vectors import models

STAGES = ("extract", "similarity", "concepts", "expressions", "mappings")


def parse(
    arguments: Sequence[paths.PathLike], out: paths.PathLike, settings: Settings
) -> dict[str, Any]:
    folder = paths.absolute(out)
    with Spark(settings.spark) as spark:
        inputs = find_inputs(
            arguments, settings.encoding, [folder], options=RawOptions.of(settings)
        )
        raw = [file for file in inputs.files if file.kind in RAW_KINDS]
        for file in inputs.files:
            if file.kind not in RAW_KINDS:
                inputs.passed_over[paths.shown(file.url)] = "parsed already"
        if not raw:
            raise MetaphorError("The input is parsed already. Give it to `metaphor run`.")
        if paths.is_file(folder):
            raise MetaphorError(f"{paths.shown(folder)} is a file. Give --out a folder.")
        result = parse_into_folder(raw, folder, settings, spark)
    return parse_counters(result) | {"passed_over": _passed_over(inputs)}


def run(
    arguments: Sequence[paths.PathLike],
    out: paths.PathLike,
    settings: Settings,
    until: str = "mappings",
    spark: Spark | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Outcome:
    """`until` is the last of STAGES to bring up to date. Expressions need only the counts."""
    if until not in STAGES:
        raise MetaphorError(f"There is no stage '{until}'. Choose from {', '.join(STAGES)}.")
    started, folder = time.perf_counter(), RunFolder(out)
    tagging, modelling = (
        until in ("expressions", "mappings"),
        until not in ("extract", "expressions"),
    )
    with ExitStack() as stack:
        tasks = stack.enter_context(spark or Spark(settings.spark))
        # A run that exists records a failure for `status`. A new folder waits for good input.
        exists = MARKER in paths.names_in(folder.url)
        note = stack.enter_context(announced(folder)) if exists else ""
        latest = folder.latest() if exists else None
        previous = StoredRun(folder, latest) if latest else None
        inputs, metadata = _find(arguments, folder, previous, settings)
        spelling_for(settings)  # A bad table or a missing stemmer is refused before any work.
        listed, recorded = _listed_nouns(settings), _publishable(settings)
        urls = rerun.setting_paths(settings)
        if previous:
            rerun.keep_spellings(recorded, urls, previous)
        if modelling:
            balance, frozen = _balance(settings), frozen_run(folder, recorded, say)
            if not frozen:
                nouns = len(settings.nouns.words) + len(listed or range(settings.nouns.count))
                check_memory(settings, nouns)
                model = models.resolve(settings.mappings.vectors, settings.lang)
        if not exists:
            folder.claim()
            note = stack.enter_context(announced(folder))
        if previous:
            keep_verdicts(previous, say)
        if previous and (until == "mappings" or "mappings" not in previous.tables):
            rerun.keep_if_dropping(previous, arguments, inputs.files, settings, say)

        description = {
            "settings": recorded,
            "setting_paths": urls,
            "inputs": [paths.shown(paths.absolute(argument)) for argument in arguments],
            "passed_over": _passed_over(inputs),
        }
        update = Update(folder, previous, description)
        record_listing(update, inputs.files, settings)
        words = [*settings.nouns.words, *(listed or ())]
        counts = read_corpus(update, inputs.files, settings, words, metadata, tasks, tagging)
        tasks.stop()  # The other stages need no executor.
        if modelling:
            with threadpool_limits(cores()):  # BLAS counts the host's cores, not a container's.
                if frozen:
                    keep_concepts(update, counts, settings, frozen, balance)
                else:
                    find_concepts(update, counts, settings, listed, balance, until)
        if until == "mappings":
            with threadpool_limits(cores()):
                if not frozen:
                    group_targets(update, settings, model, balance)
                list_mappings(update, settings, frozen)

        # An early stage on its own never takes a complete result away from its readers.
        waiting = previous and "mappings" in previous.tables.keys() - update.so_far.tables.keys()
        if previous and waiting:
            result = update.so_far if update.changed else previous
        else:
            result = update.publish()
            tidy(folder, note)
        report = None
        if not settings.report.sentences:
            leave_sentences_out(result)
        if until == "mappings" and settings.report.write:
            report = refresh_report(result)
    seconds = time.perf_counter() - started
    return Outcome(
        result, update.built, seconds, update.changed, bool(waiting and update.changed), report
    )


def _find(
    arguments: Sequence[paths.PathLike],
    folder: RunFolder,
    previous: StoredRun | None,
    settings: Settings,
) -> tuple[Inputs, Sheet | None]:
    """The corpus's files and its metadata."""
    named = folder.url, settings.metadata, settings.nouns.source, settings.spelling.table
    own = [paths.absolute(path) for path in named if path]
    known = known_kinds(previous, settings)
    layout, options = settings.input.layout, RawOptions.of(settings)
    inputs = find_inputs(arguments, settings.encoding, own, layout, known, options)
    check_still_readable(known, inputs)
    if settings.metadata:
        inputs.passed_over |= dict.fromkeys(map(paths.shown, inputs.tables), "--metadata is given")
    tables = [settings.metadata] if settings.metadata else inputs.tables
    sheets = [read_metadata(table, settings.metadata_encoding, settings.lang) for table in tables]
    return inputs, merged(sheets) if sheets else None


def _listed_nouns(settings: Settings) -> list[str] | None:
    if not settings.nouns.source:
        return None
    url = paths.absolute(settings.nouns.source)
    if MARKER in paths.names_in(url) or ("@" in url and not paths.is_file(url)):
        return most_frequent([StoredRun.open(url).read("nouns")], settings.nouns.count)
    return read_word_list(url, settings.metadata_encoding, settings.lang)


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
    # Where work ran and how it is shown are no part of it.
    del values["tagging"], values["dask"], values["report"]
    return dict(json.loads(paths.shown(json.dumps(values))))
