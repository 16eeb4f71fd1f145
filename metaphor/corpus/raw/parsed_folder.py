"""`parse` into the user's folder. What other inputs put there stays; outdated shards go.

A document is outdated when its file is parsed again. A file is known by its path or, if that path
is gone, by its name and its text.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from metaphor.corpus.inputs import InputFile
from metaphor.corpus.naming import stem_of
from metaphor.corpus.raw.documents import read_documents
from metaphor.corpus.raw.parsing import Parsed, Shards, parse_documents
from metaphor.runtime.spark import Spark
from metaphor.settings import Settings
from metaphor.store import paths
from metaphor.store.receipts import Receipt, read_receipts, receipt_path

_SHARD_FILE = re.compile(r".*\.shard-(?P<key>[0-9a-f]{8})-[0-9a-f]{8}\.conllu")
_SAME_TEXT = 0.8  # the share of its pairs of words that a text keeps, where it was only edited


class _Earlier(NamedTuple):
    """A document in the folder, as its shard's receipt lists it."""

    key: str
    name: str
    source: str = ""  # Folders of 0.2.0 do not record it.


def parse_into_folder(
    files: list[InputFile], folder: str, settings: Settings, spark: Spark
) -> Parsed:
    shards = Shards(folder, ".conllu", for_user=True)
    present, receipts = paths.names_in(folder), read_receipts(folder)
    earlier = [_Earlier(*document) for shard in receipts for document in shard["documents"]]
    sources = {paths.shown(file.url) for file in files}
    redone = {d.key for d in earlier if d.source in sources} | _moved(files, shards, receipts)
    files = _named(files, earlier, redone)
    result = parse_documents(files, shards, settings, spark, lambda key: key not in redone)

    held = {document[0] for shard in result.shards for document in shard["documents"]}
    result.replaced = [d.name for d in earlier if d.key not in held]
    current = {shard["name"] for shard in result.shards}
    for shard in receipts:
        if shard["name"] not in current:
            paths.remove(f"{folder}/{receipt_path(shard)}")
            paths.remove(f"{folder}/{shard['files'][0]}")
    listed = {shard["files"][0] for shard in receipts}
    _remove_unfinished(shards, [name for name in present if name not in listed], result, files)
    return result


def _named(files: list[InputFile], earlier: list[_Earlier], redone: set[str]) -> list[InputFile]:
    """A file keeps the name that it had here, and takes none that another input has."""
    had = {d.source: d.name for d in earlier}
    taken = {stem_of(d.name) for d in earlier if d.key not in redone}
    taken |= {stem_of(had[url]) for file in files if (url := paths.shown(file.url)) in had}

    def name_of(file: InputFile) -> str:
        if (url := paths.shown(file.url)) in had:
            return had[url]
        parts = url.split("/")
        longer = ("/".join(parts[-count:]) for count in range(file.name.count("/") + 1, len(parts)))
        return next((name for name in longer if stem_of(name) not in taken), url)

    return [replace(file, name=name_of(file)) for file in files]


def _moved(files: list[InputFile], shards: Shards, receipts: list[Receipt]) -> set[str]:
    """The keys of documents whose file is gone but whose text is in one of these files."""
    by_name = defaultdict(list)
    for file in files:
        by_name[posixpath.basename(file.name)].append(file)
    is_file = cache(paths.is_file)

    @cache
    def texts_in(file: InputFile) -> dict[str, list[str]]:
        texts = defaultdict(list)
        for document in read_documents(file):
            texts[posixpath.basename(document.id)].append(document.text or "")
        return texts

    moved = set()
    for shard in receipts:
        documents = [_Earlier(*document) for document in shard["documents"]]
        gone = [
            number
            for number, d in enumerate(documents)
            if posixpath.basename(d.name) in by_name and not (d.source and is_file(d.source))
        ]
        parsed = shards.read(shard["files"][0]) if gone else []
        for number in gone:
            name = posixpath.basename(next(_comments(parsed[number], "newdoc id")))
            old = " ".join(_comments(parsed[number], "text"))
            for file in by_name[posixpath.basename(documents[number].name)]:
                if any(_is_version_of(old, new) for new in texts_in(file).get(name, ())):
                    moved.add(documents[number].key)
    return moved


def _is_version_of(old: str, new: str) -> bool:
    before, after = (set(pairwise(["", *re.findall(r"\w+", text.lower())])) for text in (old, new))
    return len(before & after) >= _SAME_TEXT * len(before)


def _remove_unfinished(
    shards: Shards, names: list[str], result: Parsed, files: list[InputFile]
) -> None:
    """A killed parse leaves a shard with no receipt, whose documents have now been parsed again."""
    keys = {document[0][:8] for shard in result.shards for document in shard["documents"]}
    ours = {file.name for file in files}
    for name in names:
        if (shard := _SHARD_FILE.fullmatch(name)) and shard["key"] in keys:
            content = paths.read_bytes(f"{shards.folder}/{name}").decode(errors="ignore")
            if all(json.loads(meta)["file"] in ours for meta in _comments(content, "meta")):
                paths.remove(f"{shards.folder}/{name}")


def _comments(conllu: str, name: str) -> Iterator[str]:
    return (found[1] for found in re.finditer(rf"(?m)^# {name} = (.*)\n", conllu))
