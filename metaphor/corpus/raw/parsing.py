"""The parse job: raw documents to CoNLL-U shards, on Spark, resumable by document.

A document's key covers its text, its metadata and the model. A shard's receipt lists the keys
of its documents, so a rerun parses only the documents that no shard holds.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa

from metaphor.corpus.foreign import foreign_documents, language_of, name_of
from metaphor.corpus.inputs import InputFile, no_longer_readable
from metaphor.corpus.naming import INPUT_FOLDER
from metaphor.corpus.raw.annotate import annotator
from metaphor.corpus.raw.documents import Document, read_documents
from metaphor.corpus.raw.parser.models import choose_model
from metaphor.corpus.streams import open_text
from metaphor.errors import MetaphorError
from metaphor.runtime.spark import Spark, shipped
from metaphor.settings import Settings
from metaphor.store import paths
from metaphor.store.receipts import Receipt, read_receipts, write_receipt

VERSION = 3
_SHARD = 500_000  # characters: a few seconds of parsing, which is all that a kill loses
_SMALLEST_TASK = 50_000
_WORD = 5  # characters


# A raw document without its text: its file, place, key and size (None if it is not text).
Seen = dict[str, Any]


class _Pending(NamedTuple):
    file: InputFile
    line: int
    key: str
    size: int
    id: str
    language: str


@dataclass
class Parsed:
    """What a parse did, and the shards that now hold the input's documents."""

    model: str
    shards: list[Receipt] = field(default_factory=list)
    parsed: int = 0
    reused: int = 0
    strays: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    documents: list[Seen] = field(default_factory=list)


@dataclass(frozen=True)
class Shards:
    folder: str
    suffix: str
    for_user: bool = False  # It is not a run's own, so no later stage knows the input.

    def write(self, documents: Sequence[Sequence[str]], texts: list[str]) -> Receipt:
        """Write one shard. `documents` holds the key, the file name and the URL of each text."""
        label = re.sub(r"[^\w-]+", "-", documents[0][1].partition(".")[0])[-40:]
        name = paths.attempt_name(f"{label}.shard-{documents[0][0][:8]}")
        data = "".join(texts).encode()
        if self.suffix.endswith(".zst"):
            data = pa.compress(data, "zstd", asbytes=True)
        paths.write_bytes(f"{self.folder}/{name}{self.suffix}", data)
        return write_receipt(
            self.folder, name, [name + self.suffix], documents=documents, bytes=len(data)
        )

    def read(self, file: str) -> list[str]:
        """The CoNLL-U of each document in a shard."""
        with open_text(f"{self.folder}/{file}", newline="") as stream:
            return re.split(r"(?m)^(?=# newdoc id = )", stream.read())[1:]

    def narrow(self, shard: Receipt, keep: list[bool]) -> Receipt:
        """A copy of a shard with only some of its documents."""
        texts = self.read(shard["files"][0])
        return self.write(list(compress(shard["documents"], keep)), list(compress(texts, keep)))


def parse_into_run(
    files: list[InputFile], folder: str, settings: Settings, spark: Spark, earlier: list[Seen]
) -> Parsed:
    """Parse into a run folder, which later drops the shards that its manifest does not list.

    `earlier` holds the `documents` of the last parse, so that unchanged files are not opened.
    """
    return parse_documents(
        files, Shards(folder, ".conllu.zst"), settings, spark, lambda _: False, earlier
    )


def parse_documents(
    files: list[InputFile],
    shards: Shards,
    settings: Settings,
    spark: Spark,
    stays: Callable[[str], bool],
    earlier: Sequence[Seen] = (),
) -> Parsed:
    """`stays` tells by its key whether a document that these files do not hold is to be kept."""
    model, version = choose_model(settings.lang, settings.parse.model)
    result = Parsed(f"{model.rpartition('/')[2]} {version}")
    recipe = VERSION, settings.lang, result.model
    pending: dict[str, _Pending] = {}
    for file, documents in zip(files, _survey(files, recipe, settings.lang, earlier), strict=True):
        result.documents += documents
        for document in documents:
            if not document["size"]:
                skipped = result.strays if document["size"] is None else result.empty
                skipped.append(_described(document, file))
                continue
            key = document["key"]
            while key in pending:  # The same record twice is two documents.
                key = paths.digest(key)
            pending[key] = _Pending(
                file,
                document["line"],
                key,
                document["size"],
                document["id"],
                document.get("language", ""),
            )
    if not pending:
        why = "".join(f"\n  {skipped}" for skipped in result.strays[:5])
        raise MetaphorError(f"There is no text in {paths.shown(files[0].url)}.{why}")
    foreign = _foreign(list(pending.values()), settings)
    if shards.for_user:  # A run leaves them out when it counts, as it does in parsed input.
        result.foreign = [
            f"{pending.pop(key).id} ({name_of(code)})" for key, code in foreign.items()
        ]

    wanted, held = len(pending), set[str]()
    # The smallest first: a narrowed copy comes before the shard that it was made from.
    for shard in sorted(read_receipts(shards.folder), key=lambda s: len(s["documents"])):
        keep = [
            key not in held and (key in pending or stays(key)) for key, *_ in shard["documents"]
        ]
        if any(keep):
            result.shards.append(shard if all(keep) else shards.narrow(shard, keep))
            held.update(key for key, *_ in result.shards[-1]["documents"])
    todo = [document for key, document in pending.items() if key not in held]
    result.parsed, result.reused = len(todo), wanted - len(todo)
    if todo:
        # Each task streams its files from the start, so their number is bounded.
        size = max(_SMALLEST_TASK, sum(d.size for d in todo) // max(64, 4 * spark.cores))
        work = partial(_parse_task, shards, settings.lang, model)
        for written in spark.map(
            work, list(_groups(todo, size)), "Parsing", _SHARD * 2 // size or 1
        ):
            result.shards += written
    return result


def _described(document: Seen, file: InputFile) -> str:
    where = file.name if document["id"] == file.stem else f"{document['id']} in {file.name}"
    return f"{where} ({document['skipped']})" if document["skipped"] else where


def _foreign(documents: list[_Pending], settings: Settings) -> dict[str, str]:
    """By key, the language of each document that is not in the corpus's."""
    words = [Counter({d.language: d.size // _WORD}) for d in documents]
    names = [f"{d.id} in {paths.shown(d.file.url)}" for d in documents]
    found = foreign_documents(words, names, settings.lang, settings.extract.foreign)
    return {documents[number].key: code for number, code in found.items()}


def _survey(
    files: list[InputFile], recipe: object, lang: str, earlier: Sequence[Seen]
) -> list[list[Seen]]:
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
                "skipped": d.skipped,
                "key": paths.digest(recipe, d.id, d.text, d.metadata, file.name),
                "size": None if d.text is None else len(d.text) * (not d.text.isspace()),
                "language": language_of(d.text or "", lang),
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


def _parse_task(shards: Shards, lang: str, model: str, task: list[_Pending]) -> list[Receipt]:
    documents, receipts = _reread(task), []
    for group in _groups(task, _SHARD):
        read = [next(documents) for _ in group]
        if shards.for_user:
            read = [_with_folder(d, own.file) for d, own in zip(read, group, strict=True)]
        texts = annotator(lang, shipped(model)).annotate(read)
        listed = [(d.key, d.file.name, paths.shown(d.file.url)) for d in group]
        receipts.append(shards.write(listed, texts))
    return receipts


def _with_folder(document: Document, file: InputFile) -> Document:
    folder = posixpath.join(file.folder, document.metadata.get(INPUT_FOLDER, "")).rstrip("/")
    return replace(document, metadata=document.metadata | {INPUT_FOLDER: folder})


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
