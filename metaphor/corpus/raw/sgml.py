"""Gigaword's <DOC>s. Their text is what lies in <TEXT>, with a <P> for each paragraph."""

import html
import re
from collections.abc import Iterator

from metaphor.corpus.parsed.corenlp import gigaword_metadata
from metaphor.corpus.raw.records import (
    LONGEST_DOCUMENT,
    RawOptions,
    Record,
    bounded,
    numbered_lines,
)
from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError


def read_sgml(source: Source, _: RawOptions) -> Iterator[Record]:
    start, lines, size = 0, list[str](), 0
    for number, line in numbered_lines(source):
        if re.match(r"(?i)\s*<DOC[\s>]", line):
            if start:
                break
            start, lines, size = number, [], 0
        if start:
            lines.append(line)
            if (size := size + len(line)) > LONGEST_DOCUMENT:
                bounded("".join(lines), f"{source.name}, line {start}")
        if start and re.search(r"(?i)</DOC>", line):
            yield _record("".join(lines), start)
            start = 0
    if start:
        raise MetaphorError(f"{source.name}, line {start}: this <DOC> is never closed.")


def _record(markup: str, line: int) -> Record:
    def content(tag: str) -> str:
        found = "\n\n".join(re.findall(rf"(?is)<{tag}>(.*?)</{tag}>", markup))
        return html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "\n\n", found))

    opening, _, rest = markup.partition(">")
    attributes = dict(re.findall(r'(\w+)="([^"]*)"', opening))
    name, fields = attributes.get("id") or content("DOCNO").strip(), gigaword_metadata(attributes)
    if not re.search(r"(?i)<TEXT>", rest):  # as in Wikipedia extracts
        return Record(html.unescape(re.sub(r"(?i)</DOC>", "", rest)), fields, name, line)
    headline = " ".join(content("HEADLINE").split())
    return Record(content("TEXT"), fields | {"headline": headline}, name, line)
