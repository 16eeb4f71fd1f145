"""The store of decisions as a table, to publish with a study or to analyse elsewhere."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from metaphor.analysis.anchors import locate
from metaphor.analysis.codes import Code
from metaphor.analysis.concordance import marked
from metaphor.analysis.expressions import Expressions

_TEXT = pa.string()
_SCHEMA = pa.schema(
    {
        "coder": _TEXT,
        "about": _TEXT,
        "document": _TEXT,
        "sentence": pa.int64(),
        "predicate_start": pa.int64(),
    }
    | dict.fromkeys(("predicate", "verdict", "source", "noun", "comment"), _TEXT)
    | {"coders_agree": pa.bool_(), "marked": _TEXT}
)
_SETTLED = "(settled)"


def decision_table(expressions: Expressions) -> pa.Table:
    """`sentence` is blank where the text has left the corpus."""
    return pa.Table.from_pylist(list(_rows(expressions)), _SCHEMA)


def _rows(expressions: Expressions) -> Iterator[dict[str, Any]]:
    codes = expressions.judgement.codes
    positions = dict(
        zip(codes.places, locate(expressions.corpus, [*codes.places.values()]), strict=True)
    )

    def rows(key: Any, given: dict[str, Code]) -> Iterator[tuple[dict[str, Any], Code]]:
        agree = len({code.gist for code in given.values()}) == 1 if len(given) > 1 else None
        settled = [(_SETTLED, codes.settled[key])] if key in codes.settled else []
        for coder, code in [*sorted(given.items()), *settled]:
            said = {
                "coder": coder,
                "verdict": code.verdict,
                "comment": code.comment,
                "coders_agree": agree,
            }
            yield (
                said
                | code.reading._asdict()
                | {"source": expressions.sources.shown(code.reading.source)},
                code,
            )

    for word in codes.words:
        (sentence, start), position = word, positions[word[0]]
        place = {
            "about": "word",
            "document": sentence[0],
            "sentence": position and position[1],
            "predicate_start": start,
        }
        for row, code in rows(word, codes.opinions(word)):
            offsets = (
                code.reading.noun_start,
                code.reading.noun_end,
                start,
                code.reading.predicate_end,
            )
            yield row | place | {"marked": marked(codes.places[sentence].text or "", *offsets)}
    for pair, given in codes.pairs.items():
        yield from (row | {"about": "pair"} for row, _ in rows(pair, given))
