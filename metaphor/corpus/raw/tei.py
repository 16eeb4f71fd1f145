"""TEI: the body without its notes and headings, and title, author and year from the header."""

import re
from collections.abc import Iterator
from typing import Any

from metaphor.corpus.xml_stream import elements, local_name

_LEFT_OUT = frozenset("note head fw figure speaker sic orig abbr del gap rdg".split())
_BLOCKS = frozenset("p lg div sp ab list item table row cell trailer opener closer u".split())
_SOFT_BREAK = "\ue000"
_FIRST_DATES = (
    ".//{*}bibl[@type='firstEdition']/{*}date",
    ".//{*}date[@type='firstPublication']",
    ".//{*}creation/{*}date",
    ".//{*}sourceDesc//{*}date",
)


def read_tei(url: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The text and the metadata of each <TEI> in a file."""
    for element in elements(url, whole=["TEI", "TEI.2"]):
        bodies = element.iterfind(".//{*}body")
        outermost = (b for b in bodies if next(b.iterancestors("{*}body"), None) is None)
        text = "\n\n".join("".join(_text(body)) for body in outermost)
        yield re.sub(rf"[-¬]?\s*{_SOFT_BREAK}\s*", "", text), _metadata(element)


def _text(element: Any) -> Iterator[str]:
    name = local_name(element)
    in_choice = name not in ("sic", "orig", "abbr") or local_name(element.getparent()) == "choice"
    if not name or (name in _LEFT_OUT and in_choice):
        return
    if name in ("lb", "pb") and element.get("break") == "no":
        yield _SOFT_BREAK
    edge = "\n\n" if name in _BLOCKS else " " if name in ("l", "lb") else ""
    yield edge + _spaced(element.text)
    for child in element:
        yield from _text(child)
        yield _spaced(child.tail)
    yield edge


def _spaced(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def _metadata(tei: Any) -> dict[str, Any]:
    def words(element: Any) -> str:
        return " ".join(" ".join(element.itertext()).split()) if element is not None else ""

    header = tei.find("{*}teiHeader")
    if header is None:
        return {}
    dates = (date for path in _FIRST_DATES for date in header.iterfind(path))
    years = (re.search(r"\d{4}", date.get("when") or words(date)) for date in dates)
    author = words(header.find(".//{*}titleStmt/{*}author"))
    found = {
        "title": words(header.find(".//{*}titleStmt/{*}title")),
        "author": re.sub(r"\s*\([^()]*\d{4}[^()]*\)$", "", author),  # without the life dates
        "year": next((int(year[0]) for year in years if year), None),
    }
    return {name: value for name, value in found.items() if value}
