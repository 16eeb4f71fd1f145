"""What a file is, judged by its name and its first lines."""

import posixpath
import re

from metaphor.corpus.parsed.layouts import Layout, described, known_layouts, recognise
from metaphor.corpus.sheets import column_key
from metaphor.corpus.streams import open_bytes, open_text, reading, uncompressed_name
from metaphor.errors import MetaphorError
from metaphor.store import paths

RAW_KINDS = ("text", "jsonl", "table", "parquet", "tei", "sgml", "zip", "tar")
METADATA = "metadata"

_BY_NAME = {
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "parquet": "parquet",
    "zip": "zip",
    "tar": "tar",
    "tgz": "tar",
}
_XML_MARKS = {
    "tei": rb"<(\w+:)?(TEI|teiCorpus)[\s>.]",
    "rasp-xml": rb"<rasp[\s>]",
    "corenlp-xml": rb"<FILE[\s>]|<root>\s*<document|<sentences[\s>]",
    "sgml": rb"(?i)<DOC[\s>]",
}
_NOT_CORPORA = frozenset(
    "png jpg jpeg gif md rst log ini cfg toml yaml yml py r sh "
    "html htm css js pdf rtf tex bib svg ipynb".split()
)
_HEAD = 1 << 16
_STRAY = re.compile(r"(^|/)(\.|__MACOSX/)|(^|/)(readme|licen[cs]e|copying)(\.\w+)?$", re.I)


def is_stray(name: str) -> bool:
    return bool(_STRAY.search(name))


def identify(url: str, encoding: str, layout: str | None, named: bool) -> str | Layout | None:
    """A kind of file, a column layout, or None for what is not a corpus."""
    name = uncompressed_name(url).lower()
    extension = posixpath.splitext(name)[1][1:]
    if extension in _BY_NAME:
        return _BY_NAME[extension]
    if name.endswith(("-meta.tsv", "-meta-en.tsv")):
        return METADATA if name.endswith("-meta.tsv") else None
    if extension == "conllu":
        return described(layout) if layout else known_layouts()["conllu"]
    with reading(url), open_bytes(url) as file:
        start = file.read(_HEAD)
    if re.match(rb"(\xef\xbb\xbf)?\s*<", start) and not re.search(
        rb"(?m)^[^\s<][^\t\n<]*\t.*\t.*\t", start
    ):
        kind = next((kind for kind, mark in _XML_MARKS.items() if re.search(mark, start)), None)
        if kind or extension != "txt":
            return kind
    # Anything may lie in a folder. Only these must be text, and are refused if they are not.
    textual = (
        named
        or extension in ("txt", "text", "csv", "tsv", "json", "vert", "vrt")
        or "conll" in extension
    )
    if b"\0" in start and encoding == "utf-8" and not textual:
        return None
    if not textual and extension in _NOT_CORPORA:
        return None
    with open_text(url, encoding) as file:
        return _by_content(file.read(_HEAD), paths.shown(url), extension, layout, named)


def _by_content(
    head: str, name: str, extension: str, layout: str | None, named: bool
) -> str | Layout | None:
    if head.count("\0") > len(head) / 10:
        raise MetaphorError(f"{name} is not text, or is UTF-16, which needs --encoding utf-16-le.")
    if re.search(r"(?m)^gr-list: \d", head):
        return "rasp"
    if re.match(r'\s*\{\s*"', head):
        return "jsonl" if named or re.search(r'(?i)"text"\s*:', head) else None
    if extension in ("csv", "tsv") and "SentenceId" not in head[:1000]:
        tokens = re.search(r"(?m)^1\t.*\t\d+\t", head)
        cells = re.split(r"[\t,;|\n]", "\n".join(head.split("\n")[: 1 if tokens else 30]))
        if "text" in (column_key(cell.strip('" ')) for cell in cells):
            return "table"
        if extension == "csv" or not (layout or tokens):
            return None
    if layout and "\t" in head:
        return described(layout)
    prose = extension in ("txt", "text", "") or named
    return recognise(head, name) or (
        "text" if prose and extension not in ("csv", "tsv", "json") else None
    )
