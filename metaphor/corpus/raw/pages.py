"""Printed pages as running text: in paragraphs, without running heads and page numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

_MARGIN, _OUTER_MARGIN = 0.2, 0.08  # of the page's height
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


def form_feed_pages(text: str) -> list[list[Line]]:
    """Pages as pdftotext and printers write them. The first and last lines are at the margins."""
    pages = []
    for page in text.split("\f"):
        lines = [line.strip() for line in page.strip().split("\n")]
        steps = 0.8 / len(lines)
        places = [0.05, *(0.1 + steps * n for n in range(1, len(lines) - 1)), 0.95]
        pages.append([Line(t, place, steps) for t, place in zip(lines, places, strict=False) if t])
    return pages


def running_text(pages: list[list[Line]], is_kept: Callable[[str], bool]) -> str:
    """A line that `is_kept` is no running head, however often it stands in a margin."""
    parts, previous = [], None
    for lines in _without_running_heads(pages, is_kept):
        wide = _WIDE * _usual_step(lines)
        for number, line in enumerate(lines):
            apart = previous and (
                (number and line.place - previous.place > wide)
                or max(line.size, previous.size) > _WIDE * min(line.size, previous.size)
            )
            parts += ["\n\n" if apart else "\n", line.text]
            previous = line
    return "".join(parts)


def _usual_step(lines: list[Line]) -> float:
    steps = [b.place - a.place for a, b in pairwise(lines) if b.place - a.place > a.size / 2]
    return min(median_low(steps), 2.5 * median_low(line.size for line in lines)) if steps else 1


def _without_running_heads(
    pages: list[list[Line]], is_kept: Callable[[str], bool]
) -> Iterator[list[Line]]:
    marginal = [set(_in_margins(lines)) for lines in pages]
    seen = defaultdict(set)
    for number, lines in enumerate(marginal):
        for line in lines:
            seen[_shape(line)].add(number)
    openings: list[str] = []

    def is_head(line: Line, number: int) -> bool:
        if _PAGE_NUMBER.fullmatch(line.text) or _PAGE_OF.search(line.text):
            return True
        outer = not _OUTER_MARGIN < line.place < 1 - _OUTER_MARGIN
        if _ENDS_SENTENCE.search(line.text) and not outer:
            return False
        if any(number + step in seen[_shape(line)] for step in range(-_NEAR, _NEAR + 1) if step):
            return True
        # A short article's title heads its second page, and no other.
        title = line.text.rstrip(". …")
        return outer and len(title) > 8 and any(title in text for text in openings[-_NEAR:])

    for number, lines in enumerate(pages):
        heads = {line for line in marginal[number] if is_head(line, number)}
        kept = [line for line in lines if line not in heads or is_kept(line.text)]
        openings.append(" ".join(line.text for line in kept[:_MOST_LINES]))
        yield kept


def _shape(line: Line) -> tuple[str, bool]:
    return re.sub(r"\d+", "", line.text).strip(), line.place < 0.5


def _in_margins(lines: list[Line]) -> Iterator[Line]:
    """The lines at the top and the bottom that stand apart from the text, or are a number."""
    wide, ordered = _WIDE * _usual_step(lines), sorted(lines, key=lambda line: line.place)
    for inward in ordered, ordered[::-1]:
        edge = inward[:_MOST_LINES]
        gaps = [abs(a.place - b.place) for a, b in pairwise(inward[: _MOST_LINES + 1])]
        apart = max((count for count, gap in enumerate(gaps, 1) if gap > wide), default=0)
        for count, line in enumerate(edge):
            depth = min(line.place, 1 - line.place)
            numbered = not count and _PAGE_NUMBER.fullmatch(line.text)
            if numbered or depth < _OUTER_MARGIN or (count < apart and depth < _MARGIN):
                yield line
