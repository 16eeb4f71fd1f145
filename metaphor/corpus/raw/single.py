"""Files that are one document, unless they turn out to be an export of many articles."""

import re
from collections.abc import Iterator

from metaphor.corpus.raw import office, web
from metaphor.corpus.raw.cleaning import without_gutenberg
from metaphor.corpus.raw.exports import html_marks, is_separator, split_export
from metaphor.corpus.raw.pages import running_text, without_page_breaks
from metaphor.corpus.raw.pdf import pdf_pages
from metaphor.corpus.raw.records import RawOptions, Record, whole_text
from metaphor.corpus.streams import Source

_BROKEN_SENTENCE = re.compile(r"\n(?<=[\w,-]\n)\n+(?=[a-zà-ÿа-яё])")


def read_text(source: Source, _: RawOptions) -> Iterator[Record]:
    text = whole_text(source)
    if "\f" in text:
        text = without_page_breaks(text, is_separator)
    return iter(split_export(text) or [Record(*without_gutenberg(text))])


def read_word(source: Source, _: RawOptions) -> Iterator[Record]:
    return _typeset(office.word_text(source))


def read_rtf(source: Source, _: RawOptions) -> Iterator[Record]:
    return _typeset(office.rtf_text(source))


def read_pdf(source: Source, _: RawOptions) -> Iterator[Record]:
    pages = pdf_pages(source)
    text = running_text(pages, is_separator)
    blank = sum(not lines for lines in pages)
    # A scan often has a library's cover sheet, or a stamp on each page.
    if blank > 2 * (len(pages) - blank) or not text.strip():
        some = f"{blank} of its {len(pages)} pages have" if 0 < blank < len(pages) else "it has"
        return iter([Record("", skipped=f"{some} no text: a scan needs OCR first")])
    return _typeset(text)


def read_html(source: Source, _: RawOptions) -> Iterator[Record]:
    markup = whole_text(source, markup=True)
    if articles := split_export(web.all_text(markup, html_marks())):
        return iter(articles)
    if "PROJECT GUTENBERG" in markup:
        return _typeset(web.all_text(markup))
    return iter([web.article(markup)])


def _typeset(text: str) -> Iterator[Record]:
    """Here a line or a column may end as a paragraph does, in the middle of a sentence."""
    for record in split_export(text) or [Record(*without_gutenberg(text))]:
        record.text = _BROKEN_SENTENCE.sub("\n", record.text)
        yield record
