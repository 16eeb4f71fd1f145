"""Which row of a metadata table describes which document."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from metaphor.corpus.naming import stem_of
from metaphor.corpus.sheets import Sheet
from metaphor.errors import MetaphorError
from metaphor.store.stage import tally

ID_COLUMNS = "id doc_id docid document_id document doc text_id filename file_name file path".split()

Row = dict[str, str]


class Named(NamedTuple):
    """A document, by all that a row may call it."""

    id: str
    file: str = ""
    folder: str = ""
    tokens: int = 0  # none if it is not counted, as a duplicate is not
    transcript: str = ""  # the id of the whole, if it is one speaker's part

    @property
    def path(self) -> str:
        own = self.id == stem_of(self.file)
        return posixpath.join(self.folder, posixpath.basename(self.id) if own else self.id)


def join(documents: Sequence[Named], sheet: Sheet) -> tuple[dict[int, Row], dict[str, Any]]:
    """The row of each document that has one, and what did not match."""
    wholes = {d: Named(d.transcript, d.file, d.folder) for d in documents if d.transcript}
    place = {whole: n for n, whole in enumerate(dict.fromkeys(wholes.values()), len(documents))}
    documents = [*documents, *place]
    index = _Index(documents)
    id_key = max(
        (key for key in ID_COLUMNS if key in sheet.keys),
        key=lambda key: len({tuple(index.find(cell)) for cell in sheet.column(key)} - {()}),
    )
    rows: dict[int, Row] = {}
    keys, repeated, unmatched = sheet.keys, [], []
    for cells, line in zip(sheet.rows, sheet.lines, strict=True):
        row = dict(zip(keys, cells, strict=True))
        given, where = row.pop(id_key), f"{sheet.name}, line {line}"
        if not (found := index.narrowed(index.find(given), row)):
            unmatched.append(given or f"line {line}")
            continue
        _check_one_text([documents[number] for number in found], given, where)
        if found[0] not in rows:
            rows |= dict.fromkeys(found, row)
        elif rows[found[0]] == row:
            repeated.append(given)
        else:
            raise MetaphorError(
                f"{where}: the id {given} has an earlier row with other values. "
                "Keep one of the two."
            )
    if not rows:
        ours = ", ".join(document.id for document in documents[:3])
        raise MetaphorError(
            f"No id in {sheet.name} matches a document. Its ids look like "
            f"{', '.join(unmatched[:3]) or 'nothing'}; the corpus's like {ours}."
        )
    for number, document in enumerate(documents):
        if document.transcript and (row := rows.get(place[wholes[document]], {})):
            rows[number] = row | {key: cell for key, cell in rows.get(number, {}).items() if cell}
    rowless = [d.id for number, d in enumerate(documents) if d.tokens and number not in rows]
    return rows, {
        "rows_without_document": tally(unmatched),
        "documents_without_row": tally(rowless),
        "repeated_rows": tally(repeated),
    }


def _check_one_text(documents: list[Named], given: str, where: str) -> None:
    """A row may describe parts of one file, or copies of one text, but not two texts."""
    counted = [document for document in documents if document.tokens]
    places = sorted({posixpath.join(d.folder, posixpath.basename(d.file)) for d in counted})
    if len(places) > 1 and len({(d.id, d.tokens) for d in counted}) > 1:
        raise MetaphorError(
            f"{where}: the id {given} fits a document in {places[0]} and another in {places[1]}. "
            "Give each its own row, and tell them apart by a column named folder or file."
        )


class _Index:
    def __init__(self, documents: Sequence[Named]) -> None:
        self._documents, self._by_id = documents, defaultdict[str, list[int]](list)
        for number, document in enumerate(documents):
            self._by_id[_comparable(document.id)].append(number)

    @cached_property
    def _by_path(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, document in enumerate(self._documents):
            for ending in {*_endings(document.path), *_endings(document.id)}:
                found[ending].append(number)
        return found

    def find(self, cell: str) -> list[int]:
        """By the id itself; else by the end of a path, in any letter case."""
        name = _comparable(cell)
        names = [name, re.sub(r"(?i)\.[a-z][a-z0-9]{1,5}(\.(gz|bz2|xz|zst))?$", "", name)]
        for name in names:
            if found := self._by_id.get(name):
                return found
        return next(filter(None, (self._by_path.get(_loose(name)) for name in names)), [])

    def narrowed(self, found: list[int], row: Row) -> list[int]:
        """Of several documents, those in the row's folder or file."""
        for key in "folder", "file", "filename", "file_name", "path":
            if len(found) > 1 and (wanted := _loose(row.get(key, ""))):
                found = [n for n in found if wanted in self._places(n, key)] or found
        return found

    def _places(self, number: int, key: str) -> set[str]:
        document = self._documents[number]
        if key == "folder":
            return {*_endings(document.folder)}
        file = posixpath.join(document.folder, posixpath.basename(document.file))
        return {*_endings(file), *_endings(stem_of(file))}


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _loose(path: str) -> str:
    return _comparable(path).casefold().replace("\\", "/").removeprefix("./").strip("/")


def _endings(path: str) -> Iterator[str]:
    parts = _loose(path).split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
