"""The lines of a PDF, with their places on the page."""

import re
import threading
import zlib
from contextlib import suppress
from typing import Any

from metaphor.corpus.raw.archives import Allowance
from metaphor.corpus.raw.pages import Line
from metaphor.corpus.raw.records import LONGEST_DOCUMENT, whole_bytes
from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe.
# PDFium marks a hyphen at a line's end. TeX's bitmap fonts give ligatures as control characters.
_SPELLED = {0x02: "-", 0xFFFE: "-", 0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi", 0x1F: "ffl"}
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_STEP = 1 << 14
_LETTER = re.compile(r"\w")


def pdf_pages(source: Source) -> list[list[Line]]:
    import pypdfium2

    content, pages, size = whole_bytes(source), [], 0
    _check_streams(content, source.name)
    try:
        with _ONE_AT_A_TIME, pypdfium2.PdfDocument(content) as document:
            for page in document:
                characters = page.get_textpage()
                if (size := size + characters.count_chars()) > LONGEST_DOCUMENT:
                    raise MetaphorError(
                        f"{source.name} is longer than {LONGEST_DOCUMENT:,} characters."
                    )
                pages.append(_lines(characters, page.get_bbox()))
                page.close()
    except pypdfium2.PdfiumError as error:
        raise MetaphorError(f"{source.name} is not a readable PDF: {error}") from None
    return pages


def _check_streams(content: bytes, name: str) -> None:
    """PDFium unpacks a page whatever its size. It leaves pictures packed."""
    allowance, view = Allowance(name, len(content)), memoryview(content)
    for found in re.finditer(rb"stream(?<!endstream)\r?\n", content):
        about = content[max(0, found.start() - 1000) : found.start()].rpartition(b"obj")[2]
        if b"/Image" not in about:
            unpacking, at = zlib.decompressobj(), found.end()
            with suppress(zlib.error):  # It is not packed, or not so.
                while at < len(content) and not unpacking.eof:
                    allowance.spend(len(unpacking.decompress(view[at : (at := at + _STEP)])))


def _lines(characters: Any, box: tuple[float, float, float, float]) -> list[Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex as character_at

    lines, height = [], box[3] - box[1] or 1
    for found in _LINE.finditer(characters.get_text_range()):
        # A line may start with a bullet and end with a footnote's mark, so its middle is measured.
        middle = _LETTER.search(found.string, sum(found.span()) // 2, found.end()) or found
        index = max(0, character_at(characters, middle.start()))
        _, bottom, _, top = characters.get_charbox(index, loose=True)
        if text := found[0].translate(_SPELLED).strip():
            lines.append(Line(text, (box[3] - bottom) / height, (top - bottom) / height))
    return lines
