"""Printed pages as running text: in paragraphs, without running heads and page numbers."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

_MARGIN, _OUTER_MARGIN = 0.2, 0.08  # of the page's height
_ASTRAY = 0.03  # how far a head may move between scanned pages
_MOST_LINES = 3  # in a running head
_WIDE = 1.35  # times the usual distance between lines
_NEAR = 2  # pages: left and right pages have their own heads
_NUMBER = r"(?:\d{1,4}|(?=[xvi])x{0,3}(?:i[xv]|v?i{0,3}))"
_OF = r"(?:of|von|de|sur|из|/)"
_PAGE = r"(?i:page|p\.|seite|página|pág\.|стр\.|страница)"
_PAGE_NUMBER = re.compile(rf"[-–—\[( ]*(?:{_PAGE} ?)?{_NUMBER}(?: ?{_OF} ?\d+)?[-–—\]) ]*")
_PAGE_OF = re.compile(rf"{_PAGE} \d+ {_OF} \d+")
_ENDS_SENTENCE = re.compile(r"[.!?][\"'”’»“)]*$")


class Line(NamedTuple):
    text: str
    place: float  # from the top, as a share of the page's height
    size: float


def without_page_breaks(text: str, is_kept: Callable[[str], bool]) -> str:
    """For pages that end in a form feed, as pdftotext writes them. Blank lines stay."""
    pages, marginal = [], []
    for page in filter(str.strip, text.split("\f")):
        first, *rest = (Line(line.strip(), 0.5, 0) for line in page.strip().split("\n"))
        lines = [first._replace(place=0), *rest[:-1], *(n._replace(place=1) for n in rest[-1:])]
        pages.append(lines)
        marginal.append({lines[0], lines[-1]} if rest else set())
    kept = _without_running_heads(pages, marginal, is_kept)
    return "\n".join("\n".join(line.text for line in lines).strip() for lines in kept)


def running_text(pages: list[list[Line]], is_kept: Callable[[str], bool]) -> str:
    """A line that `is_kept` is no running head, however often it stands in a margin."""
    usual = _line_spacing([line for lines in pages for line in lines])
    gaps = [_WIDE * (_line_spacing(lines) or usual or _solid(lines)) for lines in pages]
    marginal = [set(_in_margins(lines, gap)) for lines, gap in zip(pages, gaps, strict=True)]
    parts: list[str] = []
    previous: Line | None = None
    for lines, gap in zip(_without_running_heads(pages, marginal, is_kept), gaps, strict=True):
        for number, line in enumerate(lines):
            apart = (
                previous
                and not previous.text.endswith("-")
                and (
                    (number and line.place - previous.place > gap)
                    or max(line.size, previous.size) > _WIDE * min(line.size, previous.size)
                )
            )
            parts += ["\n\n" if apart else "\n", line.text]
            previous = line
    return "".join(parts)


def _line_spacing(lines: list[Line]) -> float:
    """Inside a paragraph, where a line starts with a small letter; 0 if none does."""
    steps = ((b.place - a.place, a.size) for a, b in pairwise(lines) if b.text[0].islower())
    return median_low([step for step, size in steps if size / 2 < step < 3 * size] or [0])


def _solid(lines: list[Line]) -> float:
    return 1.2 * median_low([line.size for line in lines] or [0])


def _without_running_heads(
    pages: list[list[Line]], marginal: list[set[Line]], is_kept: Callable[[str], bool]
) -> Iterator[list[Line]]:
    openings: list[str] = []

    def is_head(line: Line, number: int) -> bool:
        if _PAGE_NUMBER.fullmatch(line.text) or _PAGE_OF.search(line.text):
            return True
        outer = not _OUTER_MARGIN < line.place < 1 - _OUTER_MARGIN
        if _ENDS_SENTENCE.search(line.text) and not outer:
            return False
        near = marginal[max(0, number - _NEAR) : number] + marginal[number + 1 : number + 1 + _NEAR]
        if any(_is_like(line, other) for lines in near for other in lines):
            return True
        # A short article's title heads its second page, and no other.
        title = line.text.rstrip(". …")
        return outer and len(title) > 8 and any(title in text for text in openings[-_NEAR:])

    for number, lines in enumerate(pages):
        heads = {line for line in marginal[number] if is_head(line, number)}
        kept = [line for line in lines if line not in heads or is_kept(line.text)]
        openings.append(" ".join(line.text for line in kept[:_MOST_LINES]))
        yield kept


def _is_like(one: Line, other: Line) -> bool:
    words = (re.sub(r"\d+", "", line.text).split() for line in (one, other))
    return abs(one.place - other.place) < _ASTRAY and next(words) == next(words)


def _in_margins(lines: list[Line], wide: float) -> Iterator[Line]:
    """The lines at the top and the bottom that stand apart from the text, or are a number."""
    ordered = sorted(lines, key=lambda line: line.place)
    for inward in ordered, ordered[::-1]:
        edge = inward[:_MOST_LINES]
        gaps = [abs(a.place - b.place) for a, b in pairwise(inward[: _MOST_LINES + 1])]
        apart = min((count for count, gap in enumerate(gaps, 1) if gap > wide), default=0)
        for count, line in enumerate(edge):
            depth = min(line.place, 1 - line.place)
            numbered = not count and _PAGE_NUMBER.fullmatch(line.text)
            if numbered or depth < _OUTER_MARGIN or (count < apart and depth < _MARGIN):
                yield line
