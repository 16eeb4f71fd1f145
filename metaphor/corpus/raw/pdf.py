"""The lines of a PDF, with their places on the page."""

import re
import threading
from typing import Any

from metaphor.corpus.raw.pages import Line
from metaphor.corpus.raw.records import LONGEST_DOCUMENT, whole_bytes
from metaphor.corpus.streams import Source
from metaphor.errors import MetaphorError

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe.
_HYPHEN = "\x02\ufffe"  # PDFium's marks for a hyphen at the end of a line


def pdf_pages(source: Source) -> list[list[Line]]:
    import pypdfium2

    content, pages, size = whole_bytes(source), [], 0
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


def _lines(characters: Any, box: tuple[float, float, float, float]) -> list[Line]:
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex as character_at

    lines, height = [], box[3] - box[1] or 1
    for found in re.finditer(rf"\S[^\r\n{_HYPHEN}]*[{_HYPHEN}]?", characters.get_text_range()):
        index = max(0, character_at(characters, found.start()))
        _, bottom, _, top = characters.get_charbox(index, loose=True)
        text = re.sub(f"[{_HYPHEN}]", "-", found[0]).strip()
        lines.append(Line(text, (box[3] - bottom) / height, (top - bottom) / height))
    return lines
