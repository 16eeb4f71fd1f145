"""The paragraphs of Word and RTF files, without page headers, footnotes and comments."""

import io
import re
import zipfile
import zlib

from metaphor.corpus.raw.archives import check_zip
from metaphor.corpus.raw.records import bounded, whole_bytes
from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError

_DAMAGE = zipfile.BadZipFile, zlib.error, AttributeError, KeyError, RuntimeError, ValueError
_MOST_XML = 200 << 20  # bytes; it takes ten times as much memory
_LINE = "\ue000"


def word_text(source: Source) -> str:
    """With tracked changes accepted."""
    import docx
    from docx.oxml.ns import qn
    from lxml import etree

    content = whole_bytes(source)
    check_zip(content, source.name, _MOST_XML)
    try:
        body = docx.Document(io.BytesIO(content)).element
    except (*_DAMAGE, etree.XMLSyntaxError) as error:
        raise MetaphorError(f"{source.name} is not a readable Word file: {error}.") from None
    # A text box is stored twice, the second time as a Fallback.
    etree.strip_elements(body, qn("w:del"), qn("w:moveFrom"), "{*}Fallback", with_tail=False)
    paragraphs: dict[object, list[str]] = {}
    for run in body.iter(qn("w:r")):
        paragraphs.setdefault(next(run.iterancestors(qn("w:p")), None), []).append(run.text)
    return bounded("\n\n".join(map("".join, paragraphs.values())), source.name)


def rtf_text(source: Source) -> str:
    from striprtf.striprtf import rtf_to_text

    markup = whole_bytes(source).decode("latin-1")  # RTF names the code page of its own escapes.
    if not markup.rstrip("\0\r\n\t ").endswith("}"):
        raise MetaphorError(f"{source.name} is truncated: its RTF does not end. Fetch it again.")
    if "\\bin" not in markup:  # The library would go through each picture digit by digit.
        markup = re.sub(r"(?<=[\s}])[\da-fA-F]{64}[\da-fA-F\r\n]*", "", markup)
    # The library would print a link's address, and join table cells with bars.
    markup = re.sub(r"(?<!\\)\\(?:nest)?cell\b", r"\\par", markup.replace("HYPERLINK ", "LINK "))
    markup = re.sub(r"(?<!\\)\\line\b ?", _LINE, markup)  # It would end a paragraph.
    try:
        text = rtf_to_text(markup, errors="replace")
    except (ValueError, TypeError, LookupError) as error:
        raise MetaphorError(f"{source.name} is not readable RTF: {error}.") from None
    return bounded(text.replace("\n", "\n\n").replace(_LINE, "\n"), source.name)
