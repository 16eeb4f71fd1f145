"""The documents of a raw input file, whatever its format, with their text cleaned."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from metaphor.corpus.formats import ARCHIVES, RAW_KINDS, Unusable, identify, is_stray
from metaphor.corpus.inputs import InputFile
from metaphor.corpus.naming import INPUT_FOLDER, stem_of
from metaphor.corpus.raw import json_records, single, tables
from metaphor.corpus.raw.archives import Allowance, members
from metaphor.corpus.raw.cleaning import clean
from metaphor.corpus.raw.exports import read_xml_export
from metaphor.corpus.raw.records import RawOptions, Record, bounded
from metaphor.corpus.raw.sgml import read_sgml
from metaphor.corpus.raw.subtitles import read_subtitles
from metaphor.corpus.raw.tei import read_tei
from metaphor.corpus.speakers import share_of
from metaphor.corpus.streams import Source

_READERS: dict[str, Callable[[Source, RawOptions], Iterator[Record]]] = {
    "text": single.read_text,
    "word": single.read_word,
    "rtf": single.read_rtf,
    "pdf": single.read_pdf,
    "html": single.read_html,
    "subtitles": read_subtitles,
    "jsonl": json_records.read_json_lines,
    "json": json_records.read_json,
    "table": tables.read_delimited,
    "workbook": tables.read_workbook,
    "parquet": tables.read_parquet,
    "news-xml": read_xml_export,
    "tei": read_tei,
    "sgml": read_sgml,
}
_READ_WHOLE = ("text", "word", "rtf", "pdf", "html", "workbook")
_PLACES_IN_A_MEMBER = 1 << 32
# The last file that was read whole: an export is parsed in many tasks, but converted only once.
_converted: dict[tuple[InputFile, str], list[Record]] = {}


@dataclass(frozen=True)
class Document:
    id: str
    text: str | None  # None for what was passed over
    metadata: dict[str, Any]
    file: str
    line: int  # or another number that rises through the file
    skipped: str = ""  # why it was passed over


class _Part(NamedTuple):
    """A file, or a member of an archive."""

    source: Source
    kind: str | Unusable
    name: str
    fields: dict[str, str]


def read_documents(file: InputFile, lines: Collection[int] | None = None) -> Iterator[Document]:
    """The documents of a file, or only those that have the given `line`."""
    whole = _Part(file.source, file.kind, file.name, {})
    parts: Iterable[tuple[int, _Part]] = [(0, whole)]
    if file.kind in ARCHIVES:
        parts = enumerate(_unpacked(whole, file, Allowance(file.source.name, file.size), 0), 1)
    wanted = {line // _PLACES_IN_A_MEMBER for line in lines or ()}
    for number, part in parts:
        if lines is None or number in wanted:
            for place, record in _placed(part, file, lines):
                line = number * _PLACES_IN_A_MEMBER + place
                if lines is None or line in lines:
                    yield _document(record, part, file, line)


def _unpacked(archive: _Part, file: InputFile, allowance: Allowance, depth: int) -> Iterator[_Part]:
    above = f"{stem_of(archive.name)}/" if depth else ""
    for name, size, source in members(archive.source, str(archive.kind), allowance, depth):
        kind: Any = Unusable("not corpus text" if size else "the file is empty")
        if size and not is_stray(name):
            kind = identify(source, file.options, None, False)
        folder = posixpath.dirname(f"{posixpath.basename(file.stem)}/{above}{name}")
        part = _Part(source, kind, above + name, {INPUT_FOLDER: folder})
        if kind in ARCHIVES:
            yield from _unpacked(part, file, allowance, depth + 1)
        elif kind in RAW_KINDS or isinstance(kind, Unusable):
            yield part
        else:
            yield part._replace(kind=Unusable("a parsed corpus must be unpacked first"))


def _placed(
    part: _Part, file: InputFile, lines: Collection[int] | None
) -> Iterable[tuple[int, Record]]:
    """Each record that is to be a document, with its id."""
    if isinstance(part.kind, Unusable):
        return [(1, Record("", id=part.name, skipped=part.kind.why))]
    if file.kind == "jsonl":
        records = json_records.read_json_lines(part.source, file.options, lines)
        return ((record.line or 1, _named(record, part)) for record in records)
    if lines is not None and part.kind in _READ_WHOLE:
        if (key := (file, part.name)) not in _converted:
            _converted.clear()
            _converted[key] = list(_shares(part, file.options))
        return enumerate(_converted[key], 1)
    return enumerate(_shares(part, file.options), 1)


def _shares(part: _Part, options: RawOptions) -> Iterator[Record]:
    """The records of a file, a transcript's once for each speaker."""
    for record in _READERS[str(part.kind)](part.source, options):
        record, said = _named(record, part), defaultdict(list)
        for speaker, text in record.turns:
            if text.strip():
                said[speaker].append(text)
        for speaker, texts in said.items():
            name, fields = share_of(str(record.id), speaker, len(said) == 1)
            yield Record("\n\n".join(texts), record.fields | fields, name)
        if not said:
            yield record


def _named(record: Record, part: _Part) -> Record:
    stem = stem_of(part.name)
    return replace(record, id=record.id or (f"{stem}:{record.line}" if record.line else stem))


def _document(record: Record, part: _Part, file: InputFile, line: int) -> Document:
    # JSON can spell half of a surrogate pair, as in a tweet that was cut short. UTF-8 cannot.
    name = str(record.id).encode("utf-8", "replace").decode()
    if record.skipped:
        return Document(name, None, {}, file.name, line, record.skipped)
    text = clean(bounded(record.text, part.source.name), file.options.lang)
    return Document(name, text, record.fields | part.fields, file.name, line)
