"""XML in constant memory, with no entity, DTD or address ever resolved."""

from collections.abc import Iterator, Sequence
from typing import Any

from metaphor.corpus.streams import open_bytes, reading
from metaphor.errors import MetaphorError
from metaphor.store import paths


def elements(url: str, whole: Sequence[str], opening: Sequence[str] = ()) -> Iterator[Any]:
    """The outermost `whole` elements once complete, and `opening` ones as they start.

    Everything is dropped once it has been seen. libxml2 refuses very deep or long nodes itself.
    """
    from lxml import etree

    with reading(url), open_bytes(url) as stream:
        safe = {"resolve_entities": False, "no_network": True, "load_dtd": False}
        inside = None
        try:
            for event, element in etree.iterparse(
                stream, ("start", "end"), remove_comments=True, remove_pis=True, **safe
            ):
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
            raise MetaphorError(
                f"{paths.shown(url)} is not well-formed XML: {error.msg}."
            ) from None


def local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
