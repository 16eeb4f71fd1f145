"""Splitting the exports of news databases into articles, by the layouts in exports.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from metaphor.corpus.raw.cleaning import repair_characters
from metaphor.corpus.raw.records import RawOptions, Record
from metaphor.corpus.streams import Source
from metaphor.corpus.xml_stream import elements

Pattern = re.Pattern[str]

_SIGN_WITHIN = 1 << 20  # characters; a cover page lists up to 1,000 titles
_NEVER = "(?!)"
_TRIMMED = {
    "outlet": re.compile(";.*"),  # the place
    "section": re.compile(r"(?i);.*|^(?:pg|s|p|blz)\. .*"),  # the page
    "author": re.compile(r"(?i)^(?:by|von|par|por|door):? "),
}


@dataclass(frozen=True)
class Layout:
    sign: Pattern
    separator: Pattern
    ends: bool
    heads: list[Pattern]
    bodies: list[Pattern]
    tail: Pattern
    fields: dict[str, Pattern]
    furniture: Pattern

    def articles(self, text: str) -> Iterator[Record]:
        text = _regular(self.furniture.sub("", text))
        start = 0
        for found in self.separator.finditer(text):
            groups = found.groupdict()
            part = f"\n{text[start : found.start()].strip()}\n"
            if self.ends or self.sign.search(part):
                yield self._article(part, groups.get("id"))
            start = found.start("kept") if "kept" in groups else found.end()
        if self.sign.search(part := f"\n{text[start:].strip()}\n"):
            yield self._article(part, None)

    def _article(self, text: str, name: str | None) -> Record:
        body = _first(self.bodies, text)
        head = _first(self.heads, text[: body.start() + 1] if body else text)
        start = body.end() if body else head.end() if head else 0
        tail = self.tail.search(text, start - 1 if self.bodies else start)
        end = max(start, tail.start()) if tail else len(text)

        fields = head.groupdict() if head else {}
        for field, label in self.fields.items():
            if found := label.search(f"{text[:start]}\n\n{text[end:]}"):
                fields[field] = found["value"]
        if year := fields.pop("year", None):
            fields.setdefault("date", year)
        return _record(text[start:end].strip(), {"id": name} | fields)


def split_export(text: str) -> list[Record] | None:
    """The articles, if the text is an export."""
    start = _regular(repair_characters(text[:_SIGN_WITHIN]))
    fitting = [one for one in _layouts() if one.sign.search(start) and one.separator.search(start)]
    if not fitting:
        return None
    whole = _regular(repair_characters(text))
    articles = max((list(one.articles(whole)) for one in fitting), key=len)
    if not any("date" in article.fields or article.id for article in articles):
        return None
    for number, article in enumerate(articles if len(articles) > 1 else (), 1):
        article.line = number
    return articles


def is_separator(line: str) -> bool:
    return any(layout.separator.match(f"\n{line}\n") for layout in _layouts())


def html_marks() -> dict[str, str]:
    return dict(_tables()["marks"])


def xml_layout(start: str) -> dict[str, Any] | None:
    layouts = _tables()["xml"].values()
    return next((layout for layout in layouts if re.search(layout["sign"], start)), None)


def read_xml_export(source: Source, _: RawOptions) -> Iterator[Record]:
    with source.text(markup=True) as text:
        layout = xml_layout(text.read(_SIGN_WITHIN))
    assert layout

    def texts(record: Any, path: str) -> list[str]:
        anywhere = re.sub(r"\b(?=[A-Za-z])", "{*}", path)  # in any namespace
        return [" ".join("".join(part.itertext()).split()) for part in record.iterfind(anywhere)]

    for number, record in enumerate(elements(source, [layout["record"]]), 1):
        fields = {name: "; ".join(texts(record, path)) for name, path in layout["fields"].items()}
        paragraphs = (text for path in layout["text"] for text in texts(record, path))
        article = _record("\n\n".join(paragraphs), fields)
        article.line = number
        yield article


def _record(text: str, fields: dict[str, Any]) -> Record:
    tidy = {}
    for name, value in fields.items():
        value = " ".join(repair_characters(value or "").split())
        if value := (_TRIMMED[name].sub("", value).strip() if name in _TRIMMED else value):
            tidy[name] = value
    return Record(text, tidy, tidy.pop("id", "").replace(" ", "") or None)


def _regular(text: str) -> str:
    """As the layouts' patterns expect it."""
    lines = (line.strip() for line in text.replace("\xa0", " ").replace("\ufeff", "").splitlines())
    return re.sub(r"\n\n\n+", "\n\n", "\n".join(["", *lines, ""]))


def _first(patterns: list[Pattern], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(text) for pattern in patterns)), None)


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "exports.toml").read_text("utf-8"))


@cache
def _layouts() -> list[Layout]:
    tables = _tables()["text"]
    return [_layout(tables.get(table.get("like"), {}) | table) for table in tables.values()]


def _layout(table: dict[str, Any]) -> Layout:
    other = table.get("label", _NEVER)
    # A value may stand in the next line or cell, and go on until a blank line or another label.
    value = rf"(?:[\ \t]*+(?=.)|\s*+(?!{other}))(?P<value>.+(?:\n(?!{other}).+)*)"
    return Layout(
        sign=_compiled(table["sign"]),
        separator=_compiled(table["separator"]),
        ends=table.get("ends", False),
        heads=[*map(_compiled, table.get("heads", []))],
        bodies=[*map(_compiled, table.get("bodies", []))],
        tail=_compiled(table["tail"]),
        fields={k: _compiled(rf"\n(?:{v}){value}") for k, v in table.get("fields", {}).items()},
        furniture=_compiled(table.get("furniture", _NEVER)),
    )


def _compiled(pattern: str) -> Pattern:
    def expanded(pattern: str) -> str:
        parts = _tables()["parts"]
        return re.sub(r"(?<!\?P)<(\w+)>", lambda name: f"(?:{expanded(parts[name[1]])})", pattern)

    return re.compile(expanded(pattern), re.VERBOSE)
