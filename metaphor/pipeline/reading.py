"""The stages that read the corpus: parse, extract, documents and expressions."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from metaphor.corpus.fields import Conventions
from metaphor.corpus.formats import RAW_KINDS
from metaphor.corpus.inputs import InputFile
from metaphor.corpus.joining import Named
from metaphor.corpus.metadata import documents_table
from metaphor.corpus.parsed.layouts import known_layouts
from metaphor.corpus.raw import parsing
from metaphor.corpus.raw.parser.models import choose_model
from metaphor.corpus.sheets import Sheet
from metaphor.corpus.spelling import spelling_for
from metaphor.counting.job import extract
from metaphor.counting.parts import Recipe
from metaphor.errors import MetaphorError
from metaphor.pipeline.update import Update
from metaphor.runtime.spark import Spark
from metaphor.settings import Settings
from metaphor.similarity.vocabulary import multiword_terms
from metaphor.store.receipts import receipt_path
from metaphor.store.stage import Stage, tally
from metaphor.tagging.job import tag_corpus, tagging_key

_DOCUMENTS_VERSION = 2


def recipe_for(settings: Settings, words: Sequence[str]) -> Recipe:
    own, options = settings.input, settings.extract
    if own.tags and not own.labels:
        raise MetaphorError("input.tags describes your own scheme, so it needs input.labels too.")
    scheme = (
        json.dumps(own.model_dump(mode="json", include={"labels", "tags"})) if own.labels else ""
    )
    return Recipe(
        settings.lang,
        options.proper_names,
        multiword_terms(words),
        options.piece_bytes,
        scheme,
        spelling_for(settings),
    )


def read_corpus(
    update: Update,
    files: list[InputFile],
    settings: Settings,
    words: Sequence[str],
    metadata: Sheet | None,
    spark: Spark,
    tagging: bool,
) -> Stage:
    """Bring the counts up to date, and the expressions if `tagging`, return the former."""
    recipe, options = recipe_for(settings, words), settings.extract
    parsed = [file for file in files if file.kind not in RAW_KINDS]
    if raw := [file for file in files if file.kind in RAW_KINDS]:
        parsed += _parse(update, raw, settings, spark)
    counts = update.stage(
        "extract",
        (recipe.key, options.model_dump(), [(file.fingerprint, file.name) for file in parsed]),
        lambda stage: extract(
            stage, update.folder, parsed, recipe, options, spark, _counted(update)
        ),
    )

    folders = {file.name: file.folder for file in files}
    conventions = Conventions(settings.decimal, settings.date_order)

    def build_documents(stage: Stage) -> None:
        origins = update.so_far.read("origins")
        left_out = [
            Named(row["id"], row["file"], folders.get(row["file"], ""))
            for name in ("duplicates", "foreign")
            for row in update.so_far.read(name).to_pylist()
        ]
        table, stage.counters = documents_table(origins, metadata, left_out, folders, conventions)
        stage.write(update.folder, "documents", table)

    content = metadata and (metadata.header, metadata.rows)
    depends_on = _DOCUMENTS_VERSION, counts.key, content, folders, conventions
    update.stage("documents", depends_on, build_documents)
    if tagging:
        provider = settings.tagging.provider
        update.stage(
            "expressions",
            (tagging_key(), counts.key),
            lambda stage: tag_corpus(stage, update.so_far, parsed, recipe, spark, provider),
        )
    return counts


def _earlier_rows(update: Update, table: str) -> list[dict[str, Any]]:
    """Of the published result, if it has that table whole."""
    run = update.previous
    return list(run.read(table).to_pylist()) if run and run.has(table) else []


def _counted(update: Update) -> set[str]:
    return {row["file"] for row in _earlier_rows(update, "inputs") if row.get("has_text")}


def _parse(
    update: Update, raw: list[InputFile], settings: Settings, spark: Spark
) -> list[InputFile]:
    def build(stage: Stage) -> None:
        folder, earlier = update.folder / "parsed", _earlier_rows(update, "raw_documents")
        result = parsing.parse_into_run(raw, folder, settings, spark, earlier)
        stage.write(update.folder, "raw_documents", pa.Table.from_pylist(result.documents))
        shards = sorted(result.shards, key=lambda shard: shard["name"])
        stage.files += [f"parsed/{f}" for s in shards for f in (*s["files"], receipt_path(s))]
        sizes = {shard["files"][0]: shard["bytes"] for shard in shards}
        stage.counters = parse_counters(result) | {"files": len(raw), "shards": sizes}

    model = choose_model(settings.lang, settings.parse.model)
    sources = [(file.fingerprint, file.name) for file in raw]
    stage = update.stage("parse", (parsing.VERSION, settings.lang, model, sources), build)
    # A shard never changes, so its name alone identifies it.
    return [
        InputFile(
            update.folder / f"parsed/{name}",
            name,
            size,
            "",
            "columns",
            layout=known_layouts()["conllu"],
        )
        for name, size in stage.counters["shards"].items()
    ]


def parse_counters(result: parsing.Parsed) -> dict[str, Any]:
    counters = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    del counters["documents"]
    listed = {
        name: tally(counters[name], 200) for name in ("empty", "strays", "foreign", "replaced")
    }
    return counters | listed | {"shards": len(result.shards)}
