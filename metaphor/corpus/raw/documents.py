"""Documents in raw input: text files and archives of them, tables, JSON Lines, TEI and SGML."""

import html
import io
import json
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from metaphor.corpus.formats import is_stray
from metaphor.corpus.inputs import InputFile
from metaphor.corpus.parsed.corenlp import gigaword_metadata
from metaphor.corpus.parsed.layouts import recognise
from metaphor.corpus.raw.tei import read_tei
from metaphor.corpus.sheets import read_columns_named
from metaphor.corpus.streams import decoded, open_bytes, open_text, reading
from metaphor.errors import MetaphorError
from metaphor.store import paths

LONGEST_DOCUMENT = 100_000_000  # characters; the longest novels have a tenth of this


@dataclass(frozen=True)
class Document:
    id: str
    text: str | None  # None for a member of an archive that is not a text file
    metadata: dict[str, Any]
    file: str
    line: int  # or its number, where lines mean nothing


def read_documents(file: InputFile, lines: Container[int] | None = None) -> Iterator[Document]:
    """The documents of a file, or only those that start on the given lines."""
    if file.kind == "jsonl":
        return _json_lines(file, lines)  # It can skip a line without decoding it.
    return (d for d in _READERS[file.kind](file) if lines is None or d.line in lines)


def _bounded(text: str, where: str) -> str:
    if len(text) > LONGEST_DOCUMENT:
        raise MetaphorError(
            f"{where}: a document is longer than {LONGEST_DOCUMENT:,} characters. "
            "Split it into its parts."
        )
    return text


def _lines(file: InputFile) -> Iterator[tuple[int, str]]:
    with open_text(file.url, file.encoding) as stream:
        yield from enumerate(iter(lambda: stream.readline(LONGEST_DOCUMENT + 1), ""), 1)


def _text_file(file: InputFile) -> Iterator[Document]:
    with open_text(file.url, file.encoding) as stream:
        text = _bounded(stream.read(LONGEST_DOCUMENT + 1), paths.shown(file.url))
    yield _record({"id": file.stem, "text": text}, file, 1)


def _json_lines(file: InputFile, lines: Container[int] | None) -> Iterator[Document]:
    for number, line in _lines(file):
        if (lines is None or number in lines) and not line.isspace():
            where = f"{paths.shown(file.url)}, line {number}"
            try:
                record = json.loads(_bounded(line, where).lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError) as error:
                raise MetaphorError(
                    f"{where}: not valid JSON ({getattr(error, 'msg', 'nested too deeply')}). "
                    "JSON Lines has one whole object on each line."
                ) from None
            yield _record(record, file, number)


def _table(file: InputFile) -> Iterator[Document]:
    sheet = read_columns_named(file.url, ["text"], file.encoding)
    for number, cells in enumerate(sheet.rows, 1):
        yield _record(dict(zip(sheet.header, cells, strict=True)), file, number)


def _parquet(file: InputFile) -> Iterator[Document]:
    with reading(file.url), paths.open_file(file.url) as stream:
        try:
            rows = (r for b in ParquetFile(stream).iter_batches(256) for r in b.to_pylist())
            for number, row in enumerate(rows, 1):
                yield _record(row, file, number)
        except pa.ArrowException as error:
            raise MetaphorError(
                f"{paths.shown(file.url)} is not readable Parquet: {error}"
            ) from None


def _tei(file: InputFile) -> Iterator[Document]:
    for number, (text, metadata) in enumerate(read_tei(file.url), 1):
        name = file.stem if number == 1 else f"{file.stem}:{number}"
        yield _record(
            {"id": name, "text": _bounded(text, paths.shown(file.url)), **metadata}, file, number
        )


def _sgml(file: InputFile) -> Iterator[Document]:
    """Gigaword's <DOC>s. Their text is what lies in <TEXT>, with a <P> for each paragraph."""
    start, lines, size = 0, list[str](), 0
    for number, line in _lines(file):
        if re.match(r"(?i)\s*<DOC[\s>]", line):
            if start:
                break
            start, lines, size = number, [], 0
        if start:
            lines.append(line)
            if (size := size + len(line)) > LONGEST_DOCUMENT:
                _bounded("".join(lines), f"{paths.shown(file.url)}, line {start}")
        if start and re.search(r"(?i)</DOC>", line):
            yield _record(_sgml_record("".join(lines)), file, start)
            start = 0
    if start:
        raise MetaphorError(f"{paths.shown(file.url)}, line {start}: this <DOC> is never closed.")


def _sgml_record(markup: str) -> dict[str, Any]:
    def content(tag: str) -> str:
        found = "\n\n".join(re.findall(rf"(?is)<{tag}>(.*?)</{tag}>", markup))
        return html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "\n\n", found))

    opening, _, rest = markup.partition(">")
    attributes = dict(re.findall(r'(\w+)="([^"]*)"', opening))
    record = {"id": attributes.get("id") or content("DOCNO"), **gigaword_metadata(attributes)}
    if not re.search(r"(?i)<TEXT>", rest):  # as in Wikipedia extracts
        return record | {"text": html.unescape(re.sub(r"(?i)</DOC>", "", rest))}
    return record | {"text": content("TEXT"), "headline": " ".join(content("HEADLINE").split())}


def _archive(file: InputFile) -> Iterator[Document]:
    where = paths.shown(file.url)
    try:
        for number, (name, stream) in enumerate(_members(file), 1):
            stem, extension = posixpath.splitext(name := posixpath.normpath(name))
            if is_stray(name) or extension.lower() not in (".txt", ".text", ""):
                yield Document(name, None, {}, file.name, number)
                continue
            with reading(f"{where}/{name}", file.encoding):
                text = _bounded(decoded(stream, file.encoding).read(LONGEST_DOCUMENT + 1), where)
            if recognise(text[: 1 << 16], f"{where}/{name}"):
                raise MetaphorError(f"{where} holds parsed text ({name}). Unpack it first.")
            yield _record({"id": stem, "text": text}, file, number)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise MetaphorError(f"{where} is not a readable archive: {error}.") from None


def _members(file: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file of an archive, in memory only: no name in it ever becomes a path."""
    with reading(file.url), open_bytes(file.url) as stream:
        if file.kind == "zip":
            with zipfile.ZipFile(stream) as zipped:
                yield from (
                    (m.filename, zipped.open(m)) for m in zipped.infolist() if not m.is_dir()
                )
            return
        with tarfile.open(fileobj=stream, mode="r|*") as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, io.BytesIO(content.read(4 * LONGEST_DOCUMENT + 4))


def _record(record: Any, file: InputFile, number: int) -> Document:
    where = f"{paths.shown(file.url)}, {'row' if file.kind == 'parquet' else 'line'} {number}"
    names = {name.strip().lower(): name for name in record} if isinstance(record, dict) else {}
    if "text" not in names:
        has = f" Its fields are: {', '.join(names.values())}." if names else ""
        raise MetaphorError(f'{where}: this is not a record with a "text" field.{has}')
    text = record.pop("text" if "text" in record else names["text"])
    if not isinstance(text, str | None):
        raise MetaphorError(f'{where}: the "text" field is not a string.')
    given = record.pop(names["id"]) if "id" in names else None
    identifier = " ".join(str("" if given is None else given).split()) or f"{file.stem}:{number}"
    # JSON can spell half of a surrogate pair, as in a tweet that was cut short. UTF-8 cannot.
    identifier, text = (s.encode("utf-8", "replace").decode() for s in (identifier, text or ""))
    return Document(identifier, text, record, file.name, number)


_READERS: dict[str, Callable[[InputFile], Iterator[Document]]] = {
    "text": _text_file,
    "table": _table,
    "parquet": _parquet,
    "tei": _tei,
    "sgml": _sgml,
    "zip": _archive,
    "tar": _archive,
}
