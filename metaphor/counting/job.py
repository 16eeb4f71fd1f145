"""The extract job: plan the tasks, keep those that are done, run the rest, and sum."""

from collections.abc import Container, Iterator
from functools import partial

import pyarrow as pa

from metaphor.corpus.inputs import InputFile, no_longer_readable
from metaphor.corpus.parsed.pieces import Piece, cut
from metaphor.counting.ledger import Ledger
from metaphor.counting.parts import VERSION, Recipe, extract_task
from metaphor.counting.sums import noun_ranges, sum_task
from metaphor.relations import RELATIONS
from metaphor.runtime.spark import Spark
from metaphor.settings import ExtractSettings
from metaphor.store import paths
from metaphor.store.folder import RunFolder
from metaphor.store.receipts import Receipt, read_receipts, receipt_path
from metaphor.store.stage import Stage

_MOST_FILES_IN_A_TASK = 2000
_RELATIONS_PER_SUM = 50_000_000


def extract(
    stage: Stage,
    folder: RunFolder,
    files: list[InputFile],
    recipe: Recipe,
    options: ExtractSettings,
    spark: Spark,
    counted: Container[str],
) -> None:
    """`counted` holds the files that gave text to the result before."""
    pieces = [piece for file in files for piece in cut(file, recipe.piece_bytes)]
    todo = {piece.key: piece for piece in pieces}
    receipts: list[Receipt] = []
    for receipt in read_receipts(folder / "parts"):
        if receipt["recipe"] == recipe.key and all(key in todo for key in receipt["pieces"]):
            receipts.append(receipt)
            for key in receipt["pieces"]:
                del todo[key]
    tasks = list(_batched(list(todo.values()), recipe.piece_bytes))
    tasks.sort(key=lambda task: -sum(piece.weight for piece in task))  # No core waits at the end.
    receipts += spark.map(partial(extract_task, folder / "parts", recipe), tasks, "Counting", 8)

    ledger = Ledger(folder, pieces, receipts)
    for file in ledger.silent_files:
        if paths.shown(file.url) in counted:
            raise no_longer_readable(paths.shown(file.url), "it holds no whole sentence")
    ledger.drop_foreign(recipe.lang, options.foreign)
    ledger.check(options.max_broken)
    if options.duplicates == "once":
        ledger.drop_duplicates()
    for name, table in ledger.tables().items():
        stage.write(folder, name, table)
    stage.write(folder, "inputs", _inputs_table(files, set(ledger.silent_files)))
    stage.files += [f"parts/{f}" for r in receipts for f in (*r["files"], receipt_path(r))]
    stage.counters = ledger.counters() | {
        "files": len(files),
        "parts_version": VERSION,
        "spelling_table": dict(recipe.spelling.table),
        "files_read": len({piece.file.url for piece in todo.values()}),
    }
    _sum(stage, folder, ledger, spark)


def _batched(pieces: list[Piece], size: int) -> Iterator[list[Piece]]:
    """Small files of one layout share a task."""
    task: list[Piece] = []
    weight = 0
    for piece in sorted(pieces, key=lambda piece: str(piece.file.layout)):
        full = weight + piece.weight > size or len(task) == _MOST_FILES_IN_A_TASK
        if task and (full or piece.file.layout != task[0].file.layout):
            yield task
            task, weight = [], 0
        task.append(piece)
        weight += piece.weight
    if task:
        yield task


def _sum(stage: Stage, folder: RunFolder, ledger: Ledger, spark: Spark) -> None:
    parts = [folder / f"parts/{name}" for name in ledger.relations_by_part]
    sizes = list(ledger.relations_by_part.values())
    count = max(min(spark.cores, len(parts)), sum(sizes) // _RELATIONS_PER_SUM)
    ranges = noun_ranges(parts[sizes.index(max(sizes))], count)
    left_out = {folder / f"parts/{name}": rows for name, rows in ledger.left_out().items()}
    sums = spark.map(partial(sum_task, folder.url, stage.key, parts, left_out), ranges, "Summing")
    for done in sums:
        for name, file in done["files"].items():
            stage.add(name, file)
    totals = map(sum, zip(*(done["relations"] for done in sums), strict=True))
    stage.counters["relations"] = dict(zip(RELATIONS, totals, strict=True))
    stage.counters["nouns"] = sum(done["nouns"] for done in sums)


def _inputs_table(files: list[InputFile], silent: Container[InputFile]) -> pa.Table:
    return pa.table(
        {
            "file": [paths.shown(file.url) for file in files],
            "bytes": [file.size for file in files],
            "version": [file.version for file in files],
            "has_text": [file not in silent for file in files],
        }
    )
