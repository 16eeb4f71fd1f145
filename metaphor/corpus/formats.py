"""What a file is, judged by its name and its first lines."""

import posixpath
import re
from typing import NamedTuple

from metaphor.corpus.parsed.layouts import Layout, described, known_layouts, recognise
from metaphor.corpus.raw import json_records, tables
from metaphor.corpus.raw.exports import xml_layout
from metaphor.corpus.raw.records import RawOptions, no_text_among, text_columns
from metaphor.corpus.streams import Source, uncompressed_name
from metaphor.errors import MetaphorError

ARCHIVES = ("zip", "tar")
RAW_KINDS = (
    *("text", "word", "rtf", "pdf", "html", "subtitles", "news-xml", "tei", "sgml"),
    *("jsonl", "json", "table", "workbook", "parquet", *ARCHIVES),
)
METADATA = "metadata"


class Unusable(NamedTuple):
    why: str


_Table = tuple[str, list[str]]  # its kind and its columns
_UNKNOWN = Unusable("not a known corpus format")
_BY_NAME = {
    **{kind: kind for kind in ("parquet", *ARCHIVES)},
    "srt": "subtitles",
    "vtt": "subtitles",
}
# These go before the name: databases call their RTF and HTML files .doc.
_BY_START = {rb"(\xef\xbb\xbf)?\s*\{\\rtf": "rtf", rb"\s*%PDF-": "pdf"}
_WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
_OTHER_DOCUMENTS = ("doc", "odt", "pages", "epub", "wpd", "mht", "mhtml")
_XML_MARKS = {
    "tei": r"<(\w+:)?(TEI|teiCorpus)[\s>.]",
    "rasp-xml": r"<rasp[\s>]",
    "corenlp-xml": r"<FILE[\s>]|<root>\s*<document|<sentences[\s>]",
    "sgml": r"(?i)<DOC[\s>]",
}
_HTML = re.compile(r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html[\s>])")
_NOT_CORPORA = frozenset(
    "png jpg jpeg gif md rst log ini cfg toml yaml yml py r sh css js tex bib svg ipynb".split()
)
_HEAD = 1 << 16
_STRAY = re.compile(
    r"""(?ix)
    (^|/)( \. | __MACOSX/ | ~\$ )                       # hidden files, and Word's locks
  | (^|/)( readme | licen[cs]e | copying )(\.\w+)?$
  | (^|/)_( (temporary|logs|spark_metadata|delta_log)/  # what Hadoop and Spark keep beside output
          | (SUCCESS|(common_)?metadata|(started|committed)_\w+)$ )
  | ( \._COPYING_ | \.crdownload | _doclist\.\w+ )$     # unfinished copies; Nexis Uni's list
    """
)


def is_stray(name: str) -> bool:
    return bool(_STRAY.search(name))


def identify(
    source: Source, options: RawOptions, layout: str | None, named: bool
) -> str | Layout | Unusable:
    """A kind of file, a column layout, or why it is no corpus."""
    name = uncompressed_name(source.url).lower()
    extension = posixpath.splitext(name)[1][1:]
    if extension in _BY_NAME:
        return _BY_NAME[extension]
    if name.endswith(("-meta.tsv", "-meta-en.tsv")):
        return METADATA if name.endswith("-meta.tsv") else _UNKNOWN
    if extension == "conllu":
        return described(layout) if layout else known_layouts()["conllu"]
    start = source.start(_HEAD)
    if extension in ("jsonl", "ndjson"):
        return "json" if re.match(rb"\s*\[\s*\{", start) else "jsonl"

    def if_text(kind: str, names: list[str]) -> str | Unusable:
        if text_columns(names, options, loosely=named):
            return kind
        return Unusable(no_text_among(names, options)) if names else _UNKNOWN

    if kind := _document(start, extension) or _markup(start, extension):
        return kind
    if extension in _WORKBOOKS:
        return if_text("workbook", tables.workbook_header(source, options))
    # Anything may lie in a folder. Only these must be text, and are refused if they are not.
    textual = (
        named
        or extension in ("txt", "text", "csv", "tsv", "json", "vert", "vrt")
        or "conll" in extension
    )
    if not textual and (extension in _NOT_CORPORA or _is_binary(start, source)):
        return _UNKNOWN
    with source.text() as file:
        head = file.read(_HEAD)
    if head.count("\0") > len(head) / 10:
        raise MetaphorError(
            f"{source.name} is not text, or is UTF-16, which needs --encoding utf-16-le."
        )
    if found := _json(source, head, options) or _delimited(head, extension, options, layout):
        return if_text(*found)
    return _lines(head, source.name, extension, layout, named)


def _document(start: bytes, extension: str) -> str | Unusable | None:
    for mark, kind in _BY_START.items():
        if re.match(mark, start):
            return kind
    if extension in ("docx", "docm", "pdf"):
        return "pdf" if extension == "pdf" else "word"
    if extension in _OTHER_DOCUMENTS and not re.match(rb"\s*<", start):
        return Unusable(f".{extension} files are not read: save it as .docx or as text")
    return None


def _is_binary(start: bytes, source: Source) -> bool:
    return b"\0" in start and not source.encoding.startswith("utf-16")


def _markup(start: bytes, extension: str) -> str | Unusable | None:
    head = re.sub(rb"^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0", b"", start).decode("latin-1")
    if extension in ("html", "htm", "xhtml") or _HTML.match(head):
        return "html"
    if not re.match(r"\s*<", head) or re.search(r"(?m)^[^\s<][^\t\n<]*\t.*\t.*\t", head):
        return None
    if xml_layout(head):
        return "news-xml"
    kind = next((kind for kind, mark in _XML_MARKS.items() if re.search(mark, head)), None)
    is_vertical = re.search(r"(?m)^[^\s<]+\t\S+", head) and extension != "xml"
    return kind or (None if extension == "txt" or is_vertical else _UNKNOWN)


def _json(source: Source, head: str, options: RawOptions) -> _Table | None:
    if first := re.match(r'\s*(\{\s*".*\})[ \t]*\n\s*\{', head):
        return "jsonl", re.findall(r'"([^"\\]+)"\s*:', first[1])
    if re.match(r'\s*(\[\s*)?\{\s*"', head):
        return "json", json_records.find_records(source, options)[1]
    return None


def _delimited(head: str, extension: str, options: RawOptions, layout: str | None) -> _Table | None:
    """Lines of tokens have tabs too, and one of their words may be "text"."""
    is_named = extension in ("csv", "tsv")
    if not (is_named or (extension == "txt" and "\t" in head)) or "SentenceId" in head[:1000]:
        return None
    separator, (line, header) = tables.delimited_header(head, options)
    are_titles = all(not cell.isdigit() and cell.count(" ") < 4 for cell in header)
    if is_named:
        may_be_tokens = extension == "tsv" and (layout or re.search(r"(?m)^1\t.*\t\d+\t", head))
        is_table = not may_be_tokens or (are_titles and text_columns(header, options))
    else:  # Excel saves a table as text with tabs.
        tabbed = separator == "\t" and "\t" in "".join(head.split("\n")[line : line + 3])
        titled = are_titles and len(set(header)) > 1 and text_columns(header, options, False)
        is_table = tabbed and titled
    return ("table", header) if is_table else None


def _lines(
    head: str, name: str, extension: str, layout: str | None, named: bool
) -> str | Layout | Unusable:
    if re.search(r"(?m)^gr-list: \d", head):
        return "rasp"
    if re.match(r"WEBVTT\b|\s*\d+\s*\n\d+:\d\d:\d\d,\d+ --> ", head):
        return "subtitles"
    if layout and "\t" in head:
        return described(layout)
    prose = (extension in ("txt", "text", "") or named) and extension not in ("csv", "tsv", "json")
    return recognise(head, name) or ("text" if prose else _UNKNOWN)
