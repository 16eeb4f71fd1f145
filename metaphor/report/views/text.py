"""The text itself: a concordance, and a whole document."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from metaphor.analysis.concordance import concordance
from metaphor.analysis.evidence import clearest_first
from metaphor.analysis.hits import Hits
from metaphor.errors import MetaphorError
from metaphor.report.lines import HEADS, Span, lines, pieces
from metaphor.report.parts import (
    View,
    columns,
    field,
    leading,
    link,
    remark,
    run,
    section,
    source_link,
    topic_link,
    view,
)
from metaphor.report.query import Query
from metaphor.report.reading import STATUSES, Reading

_PAGE, _DOCUMENT_PAGE, _EXPORTED_AT_ONCE = 50, 500, 50_000
_SORTS = {
    "clearest": "clearest first",
    "text": "order of the text",
    "source": "source",
    "word": "word",
    "target": "target",
    "-score": "score, highest first",
    "score": "score, lowest first",
    "status": "coding status",
    "random": "at random",
}
_COLUMNS = {"source": "source", "word": "predicate", "target": "noun", "status": "status"}


def sort_of(query: Query) -> str:
    return query.sort or ("clearest" if query.target or query.word or query.noun else "text")


def ordered(reading: Reading, query: Query) -> tuple[Hits, Any]:
    """Some hits, and the query's rows among them in its order. Ties stay in the text's order."""
    (hits, rows), sort = reading.rows(query), sort_of(query)
    if sort == "clearest":
        return clearest_first(hits.take(rows)), np.arange(len(rows))
    rows = rows[np.lexsort((hits["predicate_start"][rows], hits.place[rows]))]
    if sort == "random":
        return hits, np.random.default_rng(reading.expressions.run.settings["seed"]).permutation(
            rows
        )
    if sort == "text":
        return hits, rows
    if (name := sort.removeprefix("-")) == "score":
        key = hits["score"]
    elif name in _COLUMNS:
        key = np.where(
            hits.has(_COLUMNS[name], [""]),
            np.nan,
            hits.alphabet(_COLUMNS[name])[hits[_COLUMNS[name]]],
        )
    else:
        codes = reading.documents.codes(name.removeprefix("by "))[0][hits["document"]]
        key = np.where(codes < 0, np.nan, codes)
    return hits, rows[np.argsort(key[rows] * (-1 if sort[0] == "-" else 1), kind="stable")]


def heading(query: Query) -> dict[str, Any]:
    """What a concordance is of."""
    source, target = (
        query.source and source_link(query.source),
        query.target and topic_link(query.target, bool(query.only)),
    )
    narrowed = [f"“{word}”" for word in (query.word, query.noun) if word]
    narrowed += [*query.where, *[STATUSES[query.status]] * bool(query.status)]
    ends = [query.target.replace(",", ", ").upper(), query.source.upper()]
    title = " · ".join(
        [" as ".join(filter(None, ends)) or ("Hits" if narrowed else "All hits"), *narrowed]
    )
    mapping = (
        source
        and target
        and link("their mapping", Query(query.source, query.target, query.only).route("mapping"))
    )
    return {"title": title, "see": list(filter(None, [target, source, mapping]))}


def sentences(reading: Reading, query: Query) -> View:
    about, form = heading(query), _filters(reading, query)
    try:
        hits, rows = ordered(reading, query)
    except MetaphorError as error:  # The form stays, so that a slip can be mended.
        return view(
            "No sentences", "sentences", remark("Filter", "", form=form), notes=[str(error)]
        )
    pages = max(1, -(-len(rows) // _PAGE))
    page = max(1, min(query.number("page") or 1, pages))
    shown = hits.take(rows[(page - 1) * _PAGE : page * _PAGE])
    turns = [("Previous", page - 1), ("Next", page + 1), ("Last", pages if page + 1 < pages else 0)]
    turning = [
        link(text, query.but(page=str(to)).route("sentences"))
        for text, to in turns
        if 1 <= to <= pages
    ]
    actions = [
        {"text": f"Export all {len(rows):,}", "download": query.but(page="").route("export.csv")}
    ]
    actions += [
        link("Code them", query.but(page="").route("code")) | {"primary": True}
    ] * reading.may_code
    first = (page - 1) * _PAGE + 1
    span = (
        f"Hits {first:,} to {first + len(shown) - 1:,} of {len(rows):,}"
        if pages > 1
        else "Concordance"
        if len(rows)
        else "No hit fits"
    )
    return view(
        about["title"],
        "sentences",
        section(
            span,
            HEADS,
            lines(reading, shown),
            "lines",
            first=_PAGE,
            always=True,
            form=form,
            unsaved=True,
            actions=turning,
        ),
        kicker="Sentences",
        lead=about["see"] and run("See ", about["see"], "."),
        figures=[("hits", len(rows)), ("documents", len(np.unique(hits["document"][rows])))],
        actions=actions * bool(len(rows)),
    )


def _filters(reading: Reading, query: Query) -> dict[str, Any]:
    sorts = _SORTS | {
        f"by {name}": name
        for name in dict.fromkeys([*reading.metadata.byline_fields, *reading.metadata.group_fields])
    }
    fields = [
        *selection_fields(reading, query),
        field("word", "Metaphorical word", query.word),
        field("min_score", "Least score", query.min_score, f"{reading.expressions.cut:g}"),
        field("status", "Coding status", query.status, list(STATUSES.items())),
        field("sort", "Sort by", sort_of(query), list(sorts.items())),
    ]
    return {"kind": "sentences", "fields": fields, "kept": Query(noun=query.noun).pairs()}


def selection_fields(reading: Reading, query: Query) -> list[Any]:
    names = sorted({*reading.expressions.sources.names, query.source} - {""})
    return [
        field("source", "Source", query.source, [("", "any"), *((name, name) for name in names)]),
        field("target", "Target", query.target, "any"),
        field("only", "Nouns", query.only, [("", "with like nouns"), ("1", "this word only")]),
        field(
            "where",
            "Documents where",
            " and ".join(query.where),
            reading.metadata.example_condition,
        ),
    ]


def exported(reading: Reading, query: Query) -> Iterator[pa.Table]:
    """All rows of a concordance, in the columns of `tag`."""
    hits, rows = ordered(reading, query)
    starts = range(0, max(1, len(rows)), _EXPORTED_AT_ONCE)
    return (
        concordance(reading.expressions.corpus, hits.take(rows[at : at + _EXPORTED_AT_ONCE]), 1)
        for at in starts
    )


def document_row(reading: Reading, query: Query) -> int:
    rows = reading.metadata.rows_of_id.get(query.document, [])
    if not 0 <= (namesake := query.number("namesake") or 0) < len(rows):
        raise MetaphorError(f"This result has no document '{query.document}'.")
    return rows[namesake]


def document(reading: Reading, query: Query) -> View:
    row, here = document_row(reading, query), query.number("sentence")
    (facts,) = reading.documents.table.slice(row, 1).to_pylist()
    first = (max(1, min(here or 1, facts["sentences"])) - 1) // _DOCUMENT_PAGE * _DOCUMENT_PAGE + 1
    numbers = np.arange(first, min(first + _DOCUMENT_PAGE, facts["sentences"] + 1))
    hits = reading.hits(Query(status="all"))
    hits = hits.take(hits["document"] == row)
    spans: dict[int, list[Span]] = defaultdict(list)
    for end in "predicate", "noun":  # A word that is both is shown as a metaphor.
        offsets = (
            hits[name].tolist() for name in ("sentence", f"{end}_start", f"{end}_end", "verdict")
        )
        names = (hits.text(name).to_pylist() for name in ("source", "noun", "status"))
        for number, start, stop, verdict, source, noun, status in zip(
            *offsets, *names, strict=True
        ):
            title = " ".join(
                filter(None, [source.upper(), noun and f"→ {noun}", status and f"({status})"])
            )
            if end == "predicate" or not verdict < 0.5:
                spans[number].append(
                    (
                        start,
                        stop,
                        "rejected" if verdict < 0.5 else {"noun": "target"}.get(end, "source"),
                        title,
                    )
                )
    texts = reading.expressions.corpus.texts(np.full(len(numbers), row), numbers)
    rows = [
        [
            number,
            {"pieces": pieces(text, spans[number]), "here": number == here},
            reading.may_code and query.but(sentence=str(number)).route("code"),
        ]
        for number, text in zip(numbers.tolist(), texts, strict=True)
    ]
    turns = ("Earlier", first - _DOCUMENT_PAGE), ("Later", first + _DOCUMENT_PAGE)
    turning = [
        link(text, query.but(sentence=str(to)).route("document"))
        for text, to in turns
        if 1 <= to <= facts["sentences"]
    ]
    counting = int((~(hits["verdict"] < 0.5)).sum())
    metadata = [
        (name, str(value))
        for name, value in facts.items()
        if value is not None and name not in ("id", "sentences", "tokens")
    ]
    note = (
        "Point at a marked word for its source and target."
        + " A sentence's number opens it for coding." * reading.may_code
    )
    whole = len(numbers) == facts["sentences"]
    return view(
        str(facts.get("title") or facts["id"]),
        "sentences",
        section(
            "The text" if whole else f"Sentences {first:,} to {numbers[-1]:,}",
            [],
            rows,
            "text",
            note=note,
            first=_DOCUMENT_PAGE,
            unsaved=True,
            actions=turning,
        ),
        section("Metadata", columns("field", "value"), metadata, "facts", unsaved=True),
        kicker="Document",
        lead=reading.metadata.bylines(np.array([row]))[0],
        figures=[
            ("hits", leading(counting, Query(where=(f"id={facts['id']}",)), counting)),
            ("sentences", facts["sentences"]),
            ("tokens", facts["tokens"]),
        ],
        actions=[link("Code this document", query.route("code"))] * reading.may_code,
    )
