"""The tagging stage: each task of `extract` reads its pieces again, and tags their sentences.

A task's files are keyed by the part that they belong to and by the model, so an update tags only
new text. The driver then gives each sentence its document.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import spans
from metaphor.corpus.inputs import InputFile
from metaphor.corpus.languages import language
from metaphor.corpus.parsed.batch import Batch
from metaphor.corpus.parsed.blocks import read_blocks
from metaphor.corpus.parsed.pieces import Piece, cut
from metaphor.corpus.parsed.schemes import schemes
from metaphor.counting.analysed import analyse
from metaphor.counting.lemmas import speller_for
from metaphor.counting.parts import Recipe
from metaphor.counting.stored import Corpus, Part
from metaphor.errors import MetaphorError
from metaphor.runtime.progress import progress
from metaphor.runtime.spark import Spark
from metaphor.store import paths
from metaphor.store.parquet import read_table, write_table
from metaphor.store.reader import StoredRun
from metaphor.store.receipts import Receipt, read_receipts, receipt_path, write_receipt
from metaphor.store.stage import Stage
from metaphor.tagging.cuts import STORED, default_cut
from metaphor.tagging.model import CPU, Reading, load_tagger
from metaphor.tagging.rows import Rows
from metaphor.tagging.sentences import read_sentences
from metaphor.tagging.stored_text import stored_sentences
from metaphor.tagging.topics import Topics
from metaphor.tagging.weights import model_hash
from metaphor.tagging.words import TRAINED_LANGUAGES

_VERSION = 1
_TABLES = ("expressions", "topic_mentions")
_ROWS_IN_A_FILE = 1_000_000
_TEXT_ORDER = [(name, "ascending") for name in ("document", "sentence", "predicate_start")]

Tagged = tuple[pa.Table, ...]  # the _TABLES of one part, placed by its rows of sentences


def tagging_key() -> str:
    return paths.digest("tagging", _VERSION, model_hash())


def tag_corpus(
    stage: Stage,
    run: StoredRun,
    files: list[InputFile],
    recipe: Recipe,
    spark: Spark,
    provider: str = CPU,
) -> None:
    """`run` has the counts of these files."""
    folder, key = run.folder / "parts", tagging_key()
    receipts, listed = read_receipts(folder), set(run.manifest["stages"]["extract"]["files"])
    counted = {r["name"]: r for r in receipts if f"parts/{receipt_path(r)}" in listed}
    done = {r["of"]: r for r in receipts if r["recipe"] == key and r["of"] in counted}
    pieces = {piece.key: piece for file in files for piece in cut(file, recipe.piece_bytes)}
    tasks = [
        (name, [pieces[key] for key in receipt["pieces"]])
        for name, receipt in counted.items()
        if name not in done
    ]
    tasks.sort(key=lambda task: -sum(piece.weight for piece in task[1]))
    work = partial(_tag_task, folder, recipe, provider, key)
    done |= {receipt["of"]: receipt for receipt in spark.map(work, tasks, "Tagging")}

    def tagged(part: Part) -> Tagged:
        task, _, number = part.url.rpartition("/")[2].rpartition("-")
        return tuple(
            read_table(f"{folder}/{done[task]['name']}-{number}.{t}.parquet") for t in _TABLES
        )

    _store(stage, run, ((part, tagged(part)) for part in Corpus(run).parts()))
    stage.files += [f"parts/{f}" for r in done.values() for f in (*r["files"], receipt_path(r))]
    stage.counters["tasks_run"] = len(tasks)


def tag_stored_text(stage: Stage, run: StoredRun) -> None:
    """The same tables from the run's own sentences and occurrences, in this process."""
    lang, parts = run.settings["lang"], list(Corpus(run).parts())

    def tagged() -> Iterator[tuple[Part, Tagged]]:
        with progress("Tagging", len(parts)) as report:
            for number, part in enumerate(parts):
                reading = Reading(stored_sentences(part, lang))
                rows = Rows(reading, Topics.of(reading.sentences, reading.words), str)
                yield part, (rows.expressions(STORED), rows.mentions(names_counted=False))
                report(number + 1)

    _store(stage, run, tagged())


def all_words(run: StoredRun, files: Iterable[InputFile], recipe: Recipe) -> pa.Table:
    """Every content word of the run's parsed files, in the columns of `expressions`."""
    texts, tables, before = [], [], 0
    for file in files:
        for block in read_blocks([Piece(file)], recipe.piece_bytes, [0]):
            table = rows_of(block.batch, recipe, CPU).expressions(0)
            tables.append(table.set_column(0, "sentence", pc.add(table["sentence"], before)))
            texts.append(block.batch.text)
            before += len(block.batch.text)
    words = pa.concat_tables(tables)
    stored = pa.concat_tables(part.sentences() for part in Corpus(run).parts())
    read_as = pc.index_in(stored["text"], pa.chunked_array(texts)).fill_null(before).to_numpy()
    starts = np.searchsorted(words["sentence"].to_numpy(), np.arange(before + 2))
    rows, sentence = spans(starts, read_as)
    words = words.take(rows).set_column(0, "sentence", stored["sentence"].take(sentence))
    return words.add_column(0, "document", stored["document"].take(sentence)).sort_by(_TEXT_ORDER)


def _tag_task(
    folder: str, recipe: Recipe, provider: str, key: str, task: tuple[str, list[Piece]]
) -> Receipt:
    counted, pieces = task
    if key != tagging_key():
        raise MetaphorError("Spark's executors have another version of metaphor than the driver.")
    name, files = paths.attempt_name(paths.digest(key, counted)[:12]), []
    for number, block in enumerate(read_blocks(pieces, recipe.piece_bytes, [0] * len(pieces))):
        rows = rows_of(block.batch, recipe, provider)
        tables = rows.expressions(STORED), rows.mentions(recipe.proper_names)
        for table_name, table in zip(_TABLES, tables, strict=True):
            files.append(f"{name}-{number}.{table_name}.parquet")
            write_table(f"{folder}/{files[-1]}", table, compression_level=1)
    return write_receipt(folder, name, files, recipe=key, of=counted)


def rows_of(batch: Batch, recipe: Recipe, provider: str) -> Rows:
    """The model reads the same words whatever the settings; those only respell its answers."""
    analysed = analyse(batch, schemes(recipe.scheme), language(recipe.lang), True, recipe.spelling)
    reading = Reading(read_sentences(analysed, recipe.lang), load_tagger(provider))
    topics = Topics.of(reading.sentences, reading.words)
    if recipe.terms:
        topics.join_terms(analysed, recipe.terms, reading.sentences.head)
    return Rows(reading, topics, speller_for(recipe.spelling, recipe.lang).counted)


def _store(stage: Stage, run: StoredRun, parts: Iterable[tuple[Part, Tagged]]) -> None:
    waiting: list[tuple[pa.Table, pa.Table]] = []
    cut, stored, counting = default_cut(run.settings["lang"]), 0, 0

    def flush() -> None:
        expressions, mentions = map(pa.concat_tables, zip(*waiting, strict=True))
        stage.write(run.folder, "expressions", expressions.sort_by(_TEXT_ORDER))
        stage.write(run.folder, "topic_mentions", mentions)
        waiting.clear()

    for part, tables in parts:
        expressions, mentions = (_placed(part, table) for table in tables)
        mentions = mentions.group_by(["document", "noun"]).aggregate([([], "count_all")])
        waiting.append((expressions, mentions.rename_columns({"count_all": "count"})))
        stored += len(expressions)
        counting += int(np.count_nonzero(expressions["score"].to_numpy() >= np.float32(cut)))
        if sum(len(table) for table, _ in waiting) >= _ROWS_IN_A_FILE:
            flush()
    if waiting:
        flush()
    stage.counters = {"model": model_hash(), "cut": cut, "stored": stored, "expressions": counting}
    stage.counters["untrained"] = run.settings["lang"] not in TRAINED_LANGUAGES


def _placed(part: Part, table: pa.Table) -> pa.Table:
    """With documents and sentence numbers, and without the rows of duplicates."""
    document, sentence = part.locate(table["sentence"].to_numpy())
    table = table.set_column(0, "sentence", pa.array(sentence, pa.int32()))
    return table.add_column(0, "document", pa.array(document, pa.int32())).filter(document >= 0)
