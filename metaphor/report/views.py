"""The parts that views are made of. assets/page.js shows them, and works nothing out."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from metaphor.counting.stored import Corpus
from metaphor.report.figures import Figure

View = dict[str, Any]
Section = dict[str, Any]
Views = dict[str, View]  # by route

_AROUND = 110  # characters of a sentence on each side of its marked words


@lru_cache(1 << 16)
def route(*steps: object) -> str:
    """As JavaScript's encodeURIComponent spells each step."""
    return "/".join(quote(str(step), safe="!*'()") for step in steps)


def link(text: object, *steps: object) -> dict[str, str]:
    return {"text": str(text), "link": route(*steps)}


def word(text: str) -> dict[str, str]:
    return link(text, "word", text)


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def view(title: str, lead: object, *sections: Section | None) -> View:
    """`lead` is a cell: text, a number, a link, a line of the corpus, or a list of these."""
    return {"title": title, "lead": lead, "sections": list(filter(None, sections))}


def section(
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    figure: Figure | None = None,
    note: object = "",
    style: str = "table",
) -> Section | None:
    """None if there are no rows. `style` is table, cards, lines, facts, folded or half."""
    cells = [[_rounded(cell) for cell in row] for row in rows]
    parts = {"title": title, "columns": columns, "rows": cells, "style": style}
    return parts | {"figure": figure, "note": note} if cells else None


def _rounded(cell: object) -> object:
    return float(f"{cell:.4g}") if isinstance(cell, float) else cell


def lines(corpus: Corpus, hits: pa.Table) -> list[dict[str, Any]]:
    """Each hit's sentence in five pieces, of which the second and the fourth are the two words."""
    texts = corpus.texts(hits["document"].to_numpy(), hits["sentence"].to_numpy())
    names = "noun_start", "noun_end", "predicate_start", "predicate_end"
    found = []
    for text, *ends in zip(texts, *(hits[name].to_pylist() for name in names), strict=True):
        noun_first = ends[0] <= ends[2]
        a, b, c, d = ends if noun_first else (*ends[2:], *ends[:2])
        c = max(b, c)  # Both words may lie in one written word.
        before, after = text[:a], text[max(c, d) :]
        if len(before) > _AROUND:
            before = "… " + before[-_AROUND:].partition(" ")[2]
        if len(after) > _AROUND:
            after = after[:_AROUND].rpartition(" ")[0] + " …"
        found.append(
            {"pieces": [before, text[a:b], text[b:c], text[c:d], after], "noun": 3 - 2 * noun_first}
        )
    return found
