"""The stages that read the corpus: parse, extract and documents."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from metaphor.corpus import parsing
from metaphor.corpus.annotate import choose_model
from metaphor.corpus.inputs import RAW_KINDS, InputFile
from metaphor.corpus.metadata import documents_table
from metaphor.corpus.sheets import Sheet
from metaphor.counting.job import extract
from metaphor.counting.parts import Recipe
from metaphor.pipeline.update import Update
from metaphor.runtime.spark import Spark
from metaphor.settings import Settings
from metaphor.similarity.vocabulary import multiword_terms
from metaphor.store.receipts import receipt_path
from metaphor.store.stage import Stage

_DOCUMENTS_VERSION = 1


def read_corpus(
    update: Update,
    files: list[InputFile],
    settings: Settings,
    words: Sequence[str],
    metadata: Sheet | None,
) -> Stage:
    """Bring the counts up to date, and return their stage."""
    recipe = Recipe(
        settings.lang,
        settings.extract.proper_names,
        multiword_terms(words),
        settings.extract.piece_bytes,
    )
    limit = settings.extract.max_broken
    with Spark(settings.spark) as spark:
        parsed = [file for file in files if file.kind not in RAW_KINDS]
        if raw := [file for file in files if file.kind in RAW_KINDS]:
            parsed += _parse(update, raw, settings, spark)
        counts = update.stage(
            "extract",
            (recipe.key, limit, [(file.fingerprint, file.name) for file in parsed]),
            lambda stage: extract(stage, update.folder, parsed, recipe, limit, spark),
        )

    def build_documents(stage: Stage) -> None:
        table, stage.counters = documents_table(update.so_far.read("origins"), metadata)
        stage.write(update.folder, "documents", table)

    content = metadata and (metadata.header, metadata.rows)
    update.stage("documents", (_DOCUMENTS_VERSION, counts.key, content), build_documents)
    return counts


def _parse(
    update: Update, raw: list[InputFile], settings: Settings, spark: Spark
) -> list[InputFile]:
    def build(stage: Stage) -> None:
        result = parsing.parse_into_run(raw, update.folder / "parsed", settings, spark)
        shards = sorted(result.shards, key=lambda shard: shard["name"])
        stage.files = [f"parsed/{f}" for s in shards for f in (*s["files"], receipt_path(s))]
        sizes = {shard["files"][0]: shard["bytes"] for shard in shards}
        stage.counters = parse_counters(result) | {"files": len(raw), "shards": sizes}

    model = choose_model(settings.lang, settings.parse.model)
    sources = [(file.fingerprint, file.name) for file in raw]
    stage = update.stage("parse", (parsing.VERSION, settings.lang, model, sources), build)
    # A shard never changes, so its name alone identifies it.
    return [
        InputFile(update.folder / f"parsed/{name}", name, size, "", "conllu")
        for name, size in stage.counters["shards"].items()
    ]


def parse_counters(result: parsing.Parsed) -> dict[str, Any]:
    counters = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    empty = {"count": len(result.empty), "examples": result.empty[:5]}
    return counters | {"shards": len(result.shards), "empty": empty}
