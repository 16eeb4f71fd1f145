"""The text of HTML: all of it, or a web page's article without its menus."""

import re
from collections.abc import Mapping
from typing import Any

from metaphor.corpus.raw.records import Record

_BLOCKS = "p div li dt dd td th tr h1 h2 h3 h4 h5 h6 blockquote pre section article hr text".split()
_PARAGRAPH, _LINE = "\ue000", "\ue001"
_CONTROLS = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[12]?\d|3[01])\b;?|(?i:&#x0*1?[\da-f]\b;?)"
)
_LAYOUT = re.compile(r"(?m)^- |(?:^| )\|(?:-+\|)*(?= |$)")  # how lists and tables come back
_MENUS = "//nav | //aside | //footer | //body/header | //*[@role='navigation']"


def all_text(markup: str, prefixes: Mapping[str, str] = {}) -> str:
    """`prefixes` are put before the elements that their XPath selects."""
    from lxml import etree

    if (root := _tree(markup)) is None:
        return ""
    etree.strip_elements(root, "head", "script", "style", with_tail=False)
    before = {found: prefix for path, prefix in prefixes.items() for found in root.xpath(path)}
    pieces = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        edge = _PARAGRAPH if element.tag in _BLOCKS else ""
        if event == "start":
            pieces += [edge, before.get(element, ""), element.text or ""]
        else:
            pieces += [_LINE if element.tag == "br" else edge, element.tail or ""]
    text = " ".join("".join(pieces).split())
    return text.replace(_PARAGRAPH, "\n\n").replace(_LINE, "\n")


def article(markup: str) -> Record:
    from trafilatura import bare_extraction

    if (root := _tree(markup)) is None:
        return Record("")
    found: Any = bare_extraction(
        root,
        include_comments=False,
        with_metadata=True,
        date_extraction_params={"original_date": True, "extensive_search": False},
        prune_xpath=_MENUS,
    )
    if found is None:
        return Record("")
    fields = {"title": found.title, "author": found.author, "date": found.date}
    fields["outlet"] = found.sitename
    text = _LAYOUT.sub("\n", found.text or "").replace("\n", "\n\n")
    return Record(text, {name: value for name, value in fields.items() if value})


def _tree(markup: str) -> Any:
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    return etree.fromstring(_CONTROLS.sub(" ", markup).encode("utf-8", "replace") or b" ", parser)
