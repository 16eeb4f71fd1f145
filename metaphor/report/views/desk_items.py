"""A sentence as the desk shows it: word by word, with the tagger's and the coder's reading."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from metaphor.analysis.anchors import locate
from metaphor.analysis.codes import DISPUTED, Code
from metaphor.analysis.hits import Hits
from metaphor.evaluation.coding import reading_of
from metaphor.report.lines import beginning, ending, place_cells
from metaphor.report.reading import Reading

_NEIGHBOUR = 220  # characters of the sentences on each side
_WORD = re.compile(r"\w+(?:[-'’]\w+)*")


def pair_of(reading: Reading, key: Sequence[int]) -> str | None:
    """Which pair a hit is of, as the tagger has it."""
    tagged = reading.desk.tagged
    if (row := tagged.row((key[0], key[1]), key[2])) is None or tagged.hits["score"][
        row
    ] < reading.expressions.cut:
        return None
    read = reading_of(tagged.hits, row)
    return f"{read.predicate} + {read.noun}" if read.noun else None


def items(
    reading: Reading, keys: Sequence[Sequence[int]], setup: dict[str, Any]
) -> list[dict[str, Any]]:
    expressions = reading.expressions
    documents, sentences, starts = np.array(keys, np.int64).reshape(-1, 3).T
    lengths = reading.documents.table["sentences"].to_numpy()[documents]
    steps = np.clip(sentences[:, None] + np.arange(-1, 2), 1, lengths[:, None])
    texts = np.array(expressions.corpus.texts(documents.repeat(3), steps.ravel()), object).reshape(
        -1, 3
    )
    places = documents << 32 | sentences
    hits = expressions.reviewed.take(np.isin(expressions.reviewed.place, places))
    opinions = _opinions(reading) if setup.get("settles") else {}
    found = []
    for at, facts in enumerate(place_cells(reading, documents, sentences)):
        key, (before, text, after) = [int(documents[at]), int(sentences[at])], texts[at]
        words = _words(reading, key, text, hits.take(hits.place == places[at]), int(starts[at]))
        for word in words:
            word |= (
                {"opinions": said}
                if (said := opinions.get((places[at], word.get("start", -1))))
                else {}
            )
        marked = [n for n, word in enumerate(words) if "start" in word]
        focus = max(
            marked, key=lambda n: (words[n]["start"] == starts[at], "tagged" in words[n]), default=0
        )
        found.append(
            {
                "key": str(key),
                "place": {
                    "document": reading.metadata.ids[key[0]],
                    "sentence": key[1],
                    "text": text,
                },
                "before": ending(before, _NEIGHBOUR) * (key[1] > 1),
                "after": beginning(after, _NEIGHBOUR) * bool(key[1] < lengths[at]),
                "facts": "" if setup.get("blind") else facts,
                "words": words,
                "focus": focus,
            }
        )
    return found


def _words(
    reading: Reading, key: list[int], text: str, hits: Hits, first: int
) -> list[dict[str, Any]]:
    """The sentence in pieces. One that can be marked, unlike a space or a sign, has a `start`."""
    expressions = reading.expressions
    rows = {int(start): row for row, start in enumerate(hits["predicate_start"])}
    spans = [(start, int(hits["predicate_end"][row])) for start, row in rows.items()]
    written = [match.span() for match in _WORD.finditer(text)]
    cuts = {end for span in written for end in span if not any(a < end < b for a, b in spans)}
    words: list[dict[str, Any]] = []
    for start, end in pairwise(
        sorted({0, len(text), *cuts, *(end for span in spans for end in span)})
    ):
        word: dict[str, Any] = {"text": text[start:end]}
        words.append(word)
        if start not in rows and not _WORD.match(word["text"]):
            continue
        lemma = reading.desk.lemma(word["text"])
        word |= {
            "start": start,
            "end": end,
            "lemma": lemma,
            "domains": expressions.sources.of(lemma),
        }
        if (row := rows.get(start)) is None:
            word |= {"likely": True} if start == first else {}
            continue
        read, status = reading_of(hits, row), hits.names["status"][hits["status"][row]]
        target = (
            {"noun": read.noun, "start": read.noun_start, "end": read.noun_end}
            if read.noun
            else None
        )
        word |= {"source": read.source, "target": target, "pair": pair_of(reading, [*key, start])}
        word |= {"tagged" if hits["score"][row] >= expressions.cut else "likely": True}
        if status and status != DISPUTED:
            comment = hits.names["comment"][hits["comment"][row]]
            word |= {"verdict": status, "comment": comment, "byPair": bool(hits["by_pair"][row])}
    return words or [{"text": ""}]


def _opinions(reading: Reading) -> dict[tuple[int, int], list[list[str]]]:
    codes, shown = reading.expressions.judgement.codes, reading.expressions.sources.shown
    words = codes.disagreements()
    positions = locate(
        reading.expressions.corpus, [codes.places[sentence] for sentence, _ in words]
    )

    def said(coder: str, code: Code) -> list[str]:
        mapping = shown(code.reading.source).upper() + f" → {code.reading.noun}" * bool(
            code.reading.noun
        )
        return [coder, code.verdict, mapping * code.counts, code.comment]

    return {
        (at[0] << 32 | at[1], word[1]): [
            said(*each) for each in sorted(codes.opinions(word).items())
        ]
        for word, at in zip(words, positions, strict=True)
        if at
    }
