"""The desk: a queue of sentences to code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from metaphor.analysis.anchors import Anchor, locate
from metaphor.analysis.codes import DISPUTED
from metaphor.arrays import Ints, Mask
from metaphor.errors import MetaphorError
from metaphor.evaluation.misses import nouns_of, to_read
from metaphor.evaluation.quality import AT_RANDOM, sample_outcomes
from metaphor.evaluation.sampling import check_writable, described, sample_named
from metaphor.report.parts import View, link, run, view
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.desk_items import pair_of
from metaphor.report.views.text import document_row, heading, ordered
from metaphor.tagging.domains import DOMAINS, covers

_STRETCH, _BEHIND = (
    2000,
    500,
)  # items that the page gets at a time; of them, before the first open one
_READ = (
    "Mark every metaphor that the tagger missed, and reject its wrong ones. Enter says that you "
    "have read the whole sentence, and accepts the rest."
)


class Queue(NamedTuple):
    title: str
    lead: Any
    places: Ints
    starts: Ints  # of the word to look at first, or -1
    done: Mask
    more: dict[str, Any]  # for the desk: `reading`, `settles`, `blind`, `start`


def desk(reading: Reading, query: Query) -> View:
    check_writable(reading.expressions.run)
    makers = (
        (_sample, query.sample),
        (_document, query.document),
        (_topic, query.order),
        (_disputes, query.status == DISPUTED),
    )
    queue = next((make for make, asked in makers if asked), _selection)(reading, query)
    at = queue.more.get("start", int(queue.done.argmin()) if len(queue.done) else 0)
    first = max(0, at - _BEHIND) if len(queue.done) > _STRETCH else 0
    stretch = slice(first, first + _STRETCH)
    keys = np.column_stack([queue.places >> 32, queue.places & 0xFFFFFFFF, queue.starts])[
        stretch
    ].tolist()
    sources = reading.expressions.sources
    about = {sources.shown(domain): covers(domain) for domain in DOMAINS}
    setup = (
        {
            "queue": keys,
            "pairs": [pair_of(reading, key) for key in keys] if "reading" not in queue.more else [],
            "done": queue.done[stretch].tolist(),
            "total": len(queue.done),
            "before": int(queue.done.sum() - queue.done[stretch].sum()),
            "sources": [
                {"name": name, "about": about.get(name, "what you choose")}
                for name in sorted(sources.names)
            ],
            "result": reading.expressions.run.manifest["published"],
            "nouns": nouns_of(reading.expressions, query.selection),
        }
        | queue.more
        | ({"start": at - first} if "start" in queue.more else {})
    )
    kicker = f"Coding as {reading.coder}" if reading.coder else "Coding"
    return view(queue.title, "coding", kicker=kicker, lead=queue.lead, desk=setup)


def _selection(reading: Reading, query: Query) -> Queue:
    hits, rows = ordered(reading, query.but(status=query.status or "all"))
    lead = run(
        "Is the marked word a metaphor from this source? ",
        link("Back to the sentences", query.route("sentences")),
    )
    return Queue(
        heading(query)["title"],
        lead,
        hits.place[rows],
        hits["predicate_start"][rows],
        ~np.isnan(hits["verdict"][rows]),
        {},
    )


def _anchored(
    reading: Reading, words: Sequence[tuple[Anchor, int, bool]]
) -> tuple[Ints, Ints, Mask]:
    positions = locate(reading.expressions.corpus, [place for place, _, _ in words])
    rows = [
        (at[0] << 32 | at[1], *rest) for at, (_, *rest) in zip(positions, words, strict=True) if at
    ]
    places, starts, done = np.array(rows, np.int64).reshape(-1, 3).T
    return places, starts, done.astype(bool)


def _sample(reading: Reading, query: Query) -> Queue:
    codes = reading.expressions.judgement.codes
    sample = sample_named(reading.expressions, query.sample)
    outcomes = zip(sample["items"], sample_outcomes(codes, sample), strict=True)
    words = [(Anchor(*item["place"]), item["start"], bool(outcome)) for item, outcome in outcomes]
    lead = (
        "Is the marked word a metaphor from this source? The order is random, and where a "
        "sentence is from is hidden."
    )
    return Queue(
        f"A sample of {described(sample)}", lead, *_anchored(reading, words), {"blind": True}
    )


def _disputes(reading: Reading, _: Query) -> Queue:
    if reading.coder:
        raise MetaphorError(
            "Disagreements show the others' decisions. Choose all coders together first."
        )
    codes = reading.expressions.judgement.codes
    words = [
        (codes.places[word[0]], word[1], word in codes.settled) for word in codes.disagreements()
    ]
    lead = (
        "Your decision is final. The coders' own stay on record, and their agreement is measured "
        "without it."
    )
    return Queue("Settle the disagreements", lead, *_anchored(reading, words), {"settles": True})


def _were_read(reading: Reading, places: Ints) -> Mask:
    codes = reading.expressions.judgement.codes
    return np.isin(
        places, _anchored(reading, [(codes.places[each], 0, True) for each in codes.read])[0]
    )


def _topic(reading: Reading, query: Query) -> Queue:
    at_random = query.order == AT_RANDOM
    places, starts = to_read(reading.desk.expressions, query.selection, at_random)
    other = query.but(order="likely" if at_random else AT_RANDOM).route("code")
    order = (
        " These come at random, and so measure recall. "
        if at_random
        else " The likeliest misses come first. "
    )
    lead = run(
        _READ,
        order,
        link(
            "Show likely misses first" if at_random else "Read at random, to measure recall", other
        ),
    )
    title = f"Sentences about {query.target}" if query.target else "Sentences of the corpus"
    return Queue(
        title,
        lead,
        places,
        starts,
        _were_read(reading, places),
        {"reading": AT_RANDOM if at_random else "chosen"},
    )


def _document(reading: Reading, query: Query) -> Queue:
    row = document_row(reading, query)
    size = reading.documents.table["sentences"][row].as_py()
    places = row << 32 | np.arange(1, size + 1)
    more = {"reading": "chosen", "start": max(1, min(query.number("sentence") or 1, size)) - 1}
    lead = run(_READ, " ", link("Back to the document", query.route("document")))
    return Queue(query.document, lead, places, np.full(size, -1), _were_read(reading, places), more)
