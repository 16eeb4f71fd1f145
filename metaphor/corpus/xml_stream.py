"""XML in constant memory. Entities are resolved, but no DTD, file or address is ever opened."""

import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from typing import IO, Any

from metaphor.corpus.streams import Source, Utf8
from metaphor.errors import MetaphorError

_STEP = 1 << 16
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")


def elements(source: Source, whole: Sequence[str], opening: Sequence[str] = ()) -> Iterator[Any]:
    """The outermost `whole` elements once complete, and `opening` ones as they start.

    Everything is dropped once it has been seen. libxml2 itself refuses very deep or long nodes,
    and entities that multiply.
    """
    from lxml import etree

    with source.text(markup=True) as text:
        safe = {"resolve_entities": "internal", "no_network": True, "load_dtd": False}
        options = {"encoding": "utf-8", "remove_comments": True, "remove_pis": True, **safe}
        inside = None
        try:
            for event, element in etree.iterparse(Utf8(_pieces(text)), ("start", "end"), **options):
                if inside is not None and element is not inside:
                    continue
                name = local_name(element)
                if event == "start":
                    inside = element if name in whole else None
                    if name in opening:
                        yield element
                    continue
                if inside is not None:
                    yield element
                inside = None
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise MetaphorError(f"{source.name} is not well-formed XML: {error.msg}.") from None


def _pieces(text: IO[str]) -> Iterator[str]:
    """The standard entities, such as &auml;, are spelled out: their DTD is not opened."""
    start = text.read(_STEP).lstrip()
    own = {f"{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", start)}
    piece = re.sub(r"(?<=[>\[\s])%[\w.-]+;(?=\s*[<%\]])", "", start)  # "%ISOlat1;" loads them.

    def spelled(entity: re.Match[str]) -> str:
        letters = "" if entity[1] in own else html5.get(entity[1], "")
        return "".join(f"&#{ord(letter)};" for letter in letters) or entity[0]

    while piece:
        while re.search(r"&\w*\Z", piece[-32:]) and (letter := text.read(1)):
            piece += letter
        yield _ENTITY.sub(spelled, piece)
        piece = text.read(_STEP)


def local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
