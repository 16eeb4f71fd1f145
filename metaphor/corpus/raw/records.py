"""What a reader of raw input yields, and which column of a table is the text, id or date."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError

if TYPE_CHECKING:
    from metaphor.settings import Settings

LONGEST_DOCUMENT = 100_000_000  # characters; the longest novels have a tenth of this
LARGEST_FILE = 1 << 30  # bytes, for formats that are read whole

# The usual names, best first, without case, spaces or punctuation.
_TEXT = """
    text fulltext body content speech selftext articletext bodytext speechtext rawcontent
    texto textocompleto volltext inhalt contenido texte текст""".split()
# A table of metadata has these too, so they count only in a file that is itself named as an input.
_PERHAPS_TEXT = """
    article transcript tweet message comment post review response answer utterance sentence
    paragraph""".split()
_ID = "id docid documentid textid articleid speechid tweetid idstr postid commentid".split()
_DATE = """
    date createdutc createdat publicationdate publishedat published publishdate publisheddate
    datepublished pubdate webpublicationdate datetime timestamp created datum fecha дата""".split()
_REMOVED = frozenset({"[deleted]", "[removed]"})  # Reddit's stand-ins


@dataclass(frozen=True)
class RawOptions:
    """The corpus's language, and the columns that its user named."""

    lang: str = ""
    text: str | None = None  # several are separated by commas
    id: str | None = None
    date: str | None = None

    @classmethod
    def of(cls, settings: Settings) -> RawOptions:
        return cls(settings.lang, settings.input.text, settings.input.id, settings.input.date)

    @property
    def columns(self) -> dict[str, str]:
        named = {"text": self.text, "id": self.id, "date": self.date}
        return {role: name for role, name in named.items() if name}


@dataclass
class Record:
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    id: str | None = None
    line: int | None = None  # None for the only document of its file
    skipped: str = ""  # why it has no text
    turns: Sequence[tuple[str | None, str]] = ()  # speaker and text, in place of `text`


class Columns(NamedTuple):
    text: list[str]
    id: str | None
    date: str | None


def bounded(text: str, where: str) -> str:
    if len(text) > LONGEST_DOCUMENT:
        raise MetaphorError(
            f"{where}: a document is longer than {LONGEST_DOCUMENT:,} characters. "
            "Split it into its parts."
        )
    return text


def whole_text(source: Source, markup: bool = False) -> str:
    with source.text(markup=markup) as stream:
        return bounded(stream.read(LONGEST_DOCUMENT + 1), source.name)


def whole_bytes(source: Source) -> bytes:
    content = bytearray()
    with source.open() as stream:
        while more := stream.read(1 << 24):
            content += more
            if len(content) > LARGEST_FILE:
                raise MetaphorError(
                    f"{source.name} is larger than {LARGEST_FILE >> 30} GB. Split it into parts."
                )
    return bytes(content)


def numbered_lines(source: Source) -> Iterable[tuple[int, str]]:
    with source.text() as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_DOCUMENT + 1), ""), 1):
            if len(line) > LONGEST_DOCUMENT:
                bounded(line, f"{source.name}, line {number}")
            yield number, line


def text_columns(names: Iterable[str], options: RawOptions, loosely: bool = True) -> list[str]:
    """Those that the user named, or else all that have a usual name for the text."""
    keys = {_key(name): name for name in names}
    if options.text:
        wanted = [options.text] if _key(options.text) in keys else options.text.split(",")
        return [keys[_key(name)] for name in wanted if _key(name) in keys]
    if best := [keys[key] for key in _TEXT[:2] if key in keys]:
        return best[:1]
    usual = [keys[key] for key in _TEXT if key in keys]
    return usual or [keys[key] for key in _PERHAPS_TEXT if key in keys and loosely]


def no_text_among(names: Iterable[str], options: RawOptions) -> str:
    listed = ", ".join(name[:40] for name in names if name)
    if options.text:
        return f"it has no column {options.text}, only {listed}"
    return f"no column is named as text; choose with --text among {listed}"


def table_record(row: Mapping[str, Any], line: int, where: str, options: RawOptions) -> Record:
    try:
        columns = _columns(tuple(row), options)
    except MetaphorError as error:
        raise MetaphorError(f"{where}: {error}.") from None
    fields = dict(row)
    texts = [fields.pop(name) for name in columns.text]
    if any(isinstance(text, dict | list | bytes) for text in texts):
        raise MetaphorError(f'{where}: the "{columns.text[0]}" field is not a string.')
    # A number is text, as in a CSV file. pandas writes NaN for an empty cell.
    cells = (str(text) for text in texts if text is not None and text == text)
    text = "\n\n".join(cell for cell in cells if cell not in _REMOVED)
    given = row[columns.id] if columns.id else None
    fields = {
        name: value for name, value in fields.items() if (name, "id") != (columns.id, _key(name))
    }
    if columns.date:
        fields = {name: value for name, value in fields.items() if _key(name) != "date"}
        fields[columns.date if _key(columns.date) == "date" else "date"] = row[columns.date]
    name = " ".join(str("" if given is None else given).split())
    return Record(bounded(text, where), fields, name or None, line)


@lru_cache(256)
def _columns(names: tuple[str, ...], options: RawOptions) -> Columns:
    keys, listed = {_key(name): name for name in names}, ", ".join(names)
    text = text_columns(names, options)
    if not text:
        raise MetaphorError(no_text_among(names, options))
    if len(text) > 1 and not options.text:
        raise MetaphorError(
            f"{' and '.join(text)} could each be the text; choose with --text among {listed}"
        )

    def column(named: str | None, usual: list[str]) -> str | None:
        if named and _key(named) not in keys:
            raise MetaphorError(f"it has no column {named}, only {listed}")
        return next((keys[key] for key in ([_key(named)] if named else usual) if key in keys), None)

    return Columns(text, column(options.id, _ID), column(options.date, _DATE))


@lru_cache(4096)
def _key(name: str) -> str:
    return name if name.startswith("_") else re.sub(r"[\W_]+", "", name.lower())
