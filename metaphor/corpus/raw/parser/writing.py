"""Parsed tokens as the lines of CoNLL-U."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from metaphor.corpus.raw.parser.descriptions import Parsed
from metaphor.corpus.raw.words import join_hyphenated_nouns

_COLUMNS = "id form lemma upos xpos feats head deprel deps misc".split()


def sentences(parsed: Parsed, join_nouns: bool) -> Iterator[tuple[int, str, str]]:
    """Each sentence's passage, its text, and its tokens' lines."""
    tokens, offsets, ends = list(parsed.tokens), parsed.head_offsets, np.cumsum(parsed.lengths)
    for end in ends.tolist():  # A passage ends in white space, though the parser is given none.
        last = tokens[end - 1]
        tokens[end - 1] = last._replace(after_head=last.after_head.replace("SpaceAfter=No", "_"))
    starts = np.flatnonzero(parsed.starts_sentence)
    numbers = np.arange(1, len(tokens) + 1) - starts[np.cumsum(parsed.starts_sentence) - 1]
    heads = np.where(offsets, numbers + offsets, 0)
    texts = [token[0] for token in tokens]
    lines = [
        f"{number}\t{token[1]}\t{head}\t{token[2]}\n"
        for number, token, head in zip(numbers.tolist(), tokens, heads.tolist(), strict=True)
    ]
    passages = np.searchsorted(ends, starts, "right").tolist()
    bounds = pairwise([*starts.tolist(), len(tokens)])
    for passage, (start, end) in zip(passages, bounds, strict=True):
        own, written = texts[start:end], lines[start:end]
        if join_nouns and "-" in own:
            written = _with_nouns_joined(written)
        yield passage, "".join(own).rstrip(), "".join(written)


def _with_nouns_joined(lines: list[str]) -> list[str]:
    rows = [dict(zip(_COLUMNS, line[:-1].split("\t"), strict=True)) for line in lines]
    for row in rows:
        row |= {name: "" for name in ("lemma", "misc") if row[name] == "_"}
    joined = join_hyphenated_nouns(rows)
    if len(joined) == len(rows):
        return lines
    return ["\t".join([cell or "_" for cell in row.values()]) + "\n" for row in joined]
