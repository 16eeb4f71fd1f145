"""TEI: the body without its notes and headings, and title, author and date from the header."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from metaphor.corpus.raw.records import RawOptions, Record
from metaphor.corpus.streams import Source
from metaphor.corpus.xml_stream import elements, local_name

_LEFT_OUT = frozenset(
    """note head fw figure speaker sic orig abbr del gap rdg desc kinesic vocal incident writing
    spanGrp interpGrp fs""".split()
)
_BLOCKS = frozenset("p lg div sp ab list item table row cell trailer opener closer u".split())
_UNITS = frozenset("w pc s seg phr cl name".split())  # With no space between, two are still two.
_BREAKS = ("lb", "pb", "cb")
_NO_BREAK, _LINE_END, _PAGE_END = "\ue000", "\ue001", "\ue002"
_DATE = re.compile(r"(\d{4})(-[01]\d)?(-\d\d)?")
_FIRST_DATES = (
    ".//{*}bibl[@type='firstEdition']/{*}date",
    ".//{*}date[@type='firstPublication']",
    ".//{*}creation/{*}date",
    ".//{*}setting/{*}date",
    ".//{*}sourceDesc//{*}date",
)

Piece = tuple[str | None, str]  # a speaker, if any, and some text


def read_tei(source: Source, _: RawOptions) -> Iterator[Record]:
    """One for each <TEI> in a file."""
    for number, element in enumerate(elements(source, whole=["TEI", "TEI.2"]), 1):
        bodies = element.iterfind(".//{*}body")
        outermost = (b for b in bodies if next(b.iterancestors("{*}body"), None) is None)
        pieces = (piece for body in outermost for piece in (*_text(body, None), (None, "\n\n")))
        turns = [
            (speaker, _with_breaks("".join(text for _, text in turn)))
            for speaker, turn in groupby(pieces, itemgetter(0))
        ]
        yield Record("", _metadata(element), line=number if number > 1 else None, turns=turns)


def _text(element: Any, speaker: str | None) -> Iterator[Piece]:
    name = local_name(element)
    parent = local_name(element.getparent())
    if name in _LEFT_OUT and (name not in ("sic", "orig", "abbr") or parent == "choice"):
        yield speaker, " " if name in ("kinesic", "vocal", "incident", "gap") else ""
        return
    if name == "stage" and speaker:  # Nobody says it.
        yield speaker, " "
        return
    if name in ("u", "sp"):
        speaker = " ".join(who.lstrip("#") for who in element.get("who", "").split()) or None
    if name in _BREAKS:
        joined = element.get("break") == "no" or element.get("type") == "inWord"
        yield speaker, _NO_BREAK if joined else _LINE_END if name == "lb" else _PAGE_END
    edge = "\n\n" if name in _BLOCKS else " " if name in ("l", "pause", "stage") else ""
    yield speaker, edge + " " * _follows_unspaced(element) + _spaced(element.text)
    for child in element:
        yield from _text(child, speaker)
        yield speaker, _spaced(child.tail)
    yield speaker, edge


def _follows_unspaced(element: Any) -> bool:
    if local_name(element) not in _UNITS or (before := element.getprevious()) is None:
        return False
    joined = element.get("join") in ("left", "both") or before.get("join") in ("right", "both")
    if joined or before.tail or local_name(element.getparent()) == "w":
        return False
    closes = next(element.itertext(), "")[:1] in ".,;:!?)]}"
    return local_name(before) in _UNITS and not closes and before.text not in ("(", "[")


def _with_breaks(text: str) -> str:
    """A hyphen before a break is left at a line's end, where cleaning decides about it."""
    breaks = f"[ {_NO_BREAK}{_LINE_END}{_PAGE_END}]"

    def spelled(found: re.Match[str]) -> str:
        hyphen, marks = found.groups()
        if _NO_BREAK in marks:
            return ""
        return f"{hyphen}\n" if hyphen or _LINE_END in marks else " " * (" " in marks)

    return re.sub(rf"([-¬⸗\xad]?)( ?[{_NO_BREAK}{_LINE_END}{_PAGE_END}]{breaks}*)", spelled, text)


def _spaced(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def _metadata(tei: Any) -> dict[str, Any]:
    def words(element: Any) -> str:
        return " ".join(" ".join(element.itertext()).split()) if element is not None else ""

    header = tei.find("{*}teiHeader")
    if header is None:
        return {}
    given = (d.get("when") or words(d) for path in _FIRST_DATES for d in header.iterfind(path))
    date = next(filter(None, map(_DATE.search, given)), None)
    author = words(header.find(".//{*}titleStmt/{*}author"))
    found = {
        "title": words(header.find(".//{*}titleStmt/{*}title")),
        "author": re.sub(r"\s*\([^()]*\d{4}[^()]*\)$", "", author),  # without the life dates
        "year": date and int(date[1]),
        "date": date[0] if date and date[2] and date[0] == date.string else None,
    }
    return {name: value for name, value in found.items() if value}
