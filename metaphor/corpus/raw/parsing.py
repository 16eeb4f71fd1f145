"""The parse job: raw documents to CoNLL-U shards, on Spark, resumable by document.

A document's key covers its text, its metadata and the model. A shard's receipt lists the keys
of its documents, so a rerun parses only the documents that no shard holds.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa

from metaphor.corpus.inputs import InputFile, no_longer_readable
from metaphor.corpus.raw.annotate import annotator, choose_model
from metaphor.corpus.raw.documents import Document, read_documents
from metaphor.corpus.streams import open_text
from metaphor.errors import MetaphorError
from metaphor.runtime.spark import Spark, shipped
from metaphor.settings import Settings
from metaphor.store import paths
from metaphor.store.receipts import Receipt, read_receipts, receipt_path, write_receipt

VERSION = 2
_SHARD = 500_000  # characters: about ten seconds of parsing, which is all that a kill loses
_SMALLEST_TASK = 50_000


# A raw document without its text: its file, place, key and size (None if it is not text).
Seen = dict[str, Any]


class _Pending(NamedTuple):
    file: InputFile
    line: int
    key: str
    size: int


@dataclass
class Parsed:
    """What a parse did, and the shards that now hold the input's documents."""

    model: str
    shards: list[Receipt] = field(default_factory=list)
    parsed: int = 0
    reused: int = 0
    strays: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    documents: list[Seen] = field(default_factory=list)


@dataclass(frozen=True)
class _Shards:
    folder: str
    suffix: str

    def write(self, documents: list[tuple[str, str]], texts: list[str]) -> Receipt:
        """Write one shard. `documents` holds the key and the file name of each text."""
        label = re.sub(r"[^\w-]+", "-", documents[0][1].partition(".")[0])[-40:]
        name = paths.attempt_name(f"{label}.shard-{documents[0][0][:8]}")
        data = "".join(texts).encode()
        if self.suffix.endswith(".zst"):
            data = pa.compress(data, "zstd", asbytes=True)
        paths.write_bytes(f"{self.folder}/{name}{self.suffix}", data)
        return write_receipt(
            self.folder, name, [name + self.suffix], documents=documents, bytes=len(data)
        )

    def narrow(self, shard: Receipt, keep: list[bool]) -> Receipt:
        """A copy of a shard with only some of its documents."""
        with open_text(f"{self.folder}/{shard['files'][0]}", newline="") as file:
            texts = re.split(r"(?m)^(?=# newdoc id = )", file.read())[1:]
        return self.write(list(compress(shard["documents"], keep)), list(compress(texts, keep)))


def parse_into_run(
    files: list[InputFile], folder: str, settings: Settings, spark: Spark, earlier: list[Seen]
) -> Parsed:
    """Parse into a run folder, which later drops the shards that its manifest does not list.

    `earlier` holds the `documents` of the last parse, so that unchanged files are not opened.
    """
    return _parse(files, _Shards(folder, ".conllu.zst"), settings, spark, lambda _: False, earlier)


def parse_into_folder(
    files: list[InputFile], folder: str, settings: Settings, spark: Spark
) -> Parsed:
    """Parse into the user's folder. What other inputs put there stays; outdated shards go."""
    names = {file.name for file in files}
    result = _parse(files, _Shards(folder, ".conllu"), settings, spark, lambda n: n not in names)
    current = {shard["name"] for shard in result.shards}
    for shard in read_receipts(folder):
        if shard["name"] not in current:
            paths.remove(f"{folder}/{receipt_path(shard)}")
    for name in paths.names_in(folder):
        ours = re.fullmatch(r"(.*\.shard-[0-9a-f]{8}-[0-9a-f]{8})\.conllu", name)
        if ours and ours[1] not in current:
            paths.remove(f"{folder}/{name}")
    return result


def _parse(
    files: list[InputFile],
    shards: _Shards,
    settings: Settings,
    spark: Spark,
    is_foreign: Callable[[str], bool],
    earlier: Sequence[Seen] = (),
) -> Parsed:
    model, version = choose_model(settings.lang, settings.parse.model)
    result = Parsed(f"{model.rpartition('/')[2]} {version}")
    recipe = VERSION, settings.lang, result.model
    pending: dict[str, _Pending] = {}
    for file, documents in zip(files, _survey(files, recipe, earlier), strict=True):
        result.documents += documents
        for document in documents:
            if not document["size"]:
                skipped = result.strays if document["size"] is None else result.empty
                skipped.append(f"{document['id']} in {file.name}")
                continue
            key = document["key"]
            while key in pending:  # The same record twice is two documents.
                key = paths.digest(key)
            pending[key] = _Pending(file, document["line"], key, document["size"])
    if not pending:
        raise MetaphorError(f"There is no text in {paths.shown(files[0].url)}.")

    wanted, held = len(pending), set[str]()
    # The smallest first: a narrowed copy comes before the shard that it was made from.
    for shard in sorted(read_receipts(shards.folder), key=lambda s: len(s["documents"])):
        keep = [
            key not in held and (key in pending or is_foreign(name))
            for key, name in shard["documents"]
        ]
        if any(keep):
            result.shards.append(shard if all(keep) else shards.narrow(shard, keep))
            held.update(key for key, _ in result.shards[-1]["documents"])
    todo = [document for key, document in pending.items() if key not in held]
    result.parsed, result.reused = len(todo), wanted - len(todo)
    if todo:
        # Each task streams its files from the start, so their number is bounded.
        size = max(_SMALLEST_TASK, sum(d.size for d in todo) // max(64, 4 * spark.cores))
        work = partial(_parse_task, shards, settings.lang, model)
        for written in spark.map(work, list(_groups(todo, size)), "Parsing"):
            result.shards += written
    return result


def _survey(files: list[InputFile], recipe: object, earlier: Sequence[Seen]) -> list[list[Seen]]:
    """Each file's documents."""
    known = {state: list(rows) for state, rows in groupby(earlier, itemgetter("state"))}
    counted = {row["file"] for row in earlier if row["size"]}

    def documents(file: InputFile) -> list[Seen]:
        url, state = paths.shown(file.url), paths.digest(recipe, file.fingerprint, file.name)
        found = known.get(state) or [
            {
                "file": url,
                "state": state,
                "id": d.id,
                "line": d.line,
                "key": paths.digest(recipe, d.id, d.text, d.metadata, file.name),
                "size": None if d.text is None else len(d.text) * (not d.text.isspace()),
            }
            for d in read_documents(file)
        ]
        if url in counted and not any(document["size"] for document in found):
            raise no_longer_readable(url, "it holds no text")
        return found

    return paths.map_files(documents, files, files[0].url)


def _groups(documents: list[_Pending], size: int) -> Iterator[list[_Pending]]:
    group, filled = [], 0
    for document in documents:
        group.append(document)
        filled += document.size
        if filled >= size:
            yield group
            group, filled = [], 0
    if group:
        yield group


def _parse_task(shards: _Shards, lang: str, model: str, task: list[_Pending]) -> list[Receipt]:
    documents, receipts = _reread(task), []
    for group in _groups(task, _SHARD):
        texts = annotator(lang, shipped(model)).annotate([next(documents) for _ in group])
        receipts.append(shards.write([(d.key, d.file.name) for d in group], texts))
    return receipts


def _reread(task: list[_Pending]) -> Iterator[Document]:
    for file, group in groupby(task, lambda document: document.file):
        sizes = {document.line: document.size for document in group}
        documents = read_documents(file, sizes)
        for size in sizes.values():
            document = next(documents, None)
            if document is None or len(document.text or "") != size:
                raise MetaphorError(
                    f"{paths.shown(file.url)} changed while it was read. Run again."
                )
            yield document
