"""CoreNLP XML and Annotated Gigaword. Of a sentence's dependency sets, only the basic is read."""

import json
import re
from collections.abc import Iterator
from typing import Any

from metaphor.corpus.inputs import InputFile
from metaphor.corpus.parsed.trees import NewDocument, Tree, checked
from metaphor.corpus.xml_stream import elements


def read_corenlp(file: InputFile) -> Iterator[Tree | NewDocument]:
    for element in elements(file.source, whole=["sentence"], opening=["DOC"]):
        if element.tag == "DOC":
            yield NewDocument(
                element.get("id"), json.dumps(gigaword_metadata(dict(element.attrib)))
            )
        elif element.find("tokens") is not None:  # Coreference mentions have a <sentence> too.
            yield _tree(element)


def gigaword_metadata(attributes: dict[str, str]) -> dict[str, str]:
    """A document's attributes, with the outlet and date in an id like AFP_ENG_19940512.0003."""
    found = re.fullmatch(r"([A-Z]+)_[A-Z]+_(\d{4})(\d\d)(\d\d)\.\d+", attributes.pop("id", ""))
    return attributes | (
        {"outlet": found[1], "date": "-".join(found.groups()[1:])} if found else {}
    )


def _tree(sentence: Any) -> Tree:
    words = [
        (token.findtext("word") or "", token.findtext("lemma") or "_", token.findtext("POS") or "_")
        for token in sentence.iterfind("tokens/token")
    ]
    basic = sentence.xpath("basic-dependencies | dependencies[@type='basic-dependencies']")
    if not basic:
        return Tree(sentence.sourceline, words, [], "a token has no head")
    try:
        arcs = [
            (_index(d, "governor"), _index(d, "dependent"), d.attrib["type"])
            for d in basic[0].iterfind("dep")
        ]
    except (AttributeError, KeyError, TypeError, ValueError):
        return Tree(
            sentence.sourceline, words, [], "a dependency lacks its type or one of its ends"
        )
    return checked(Tree(sentence.sourceline, words, [arc for arc in arcs if arc[0] != -1]))


def _index(dependency: Any, end: str) -> int:
    element = dependency.find(end)
    return int(element.get("idx") or element.text) - 1
