"""The desk: a queue of sentences to code, and each of them word by word."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from metaphor.analysis.anchors import Anchor, locate
from metaphor.analysis.codes import DISPUTED, Code
from metaphor.analysis.hits import Hits
from metaphor.arrays import Ints, Mask
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding import reading_of
from metaphor.evaluation.misses import nouns_of, to_read
from metaphor.evaluation.quality import AT_RANDOM, sample_outcomes
from metaphor.evaluation.sampling import check_writable, described, sample_named
from metaphor.report.lines import beginning, ending, place_cells
from metaphor.report.parts import View, link, run, view
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.text import document_row, heading, ordered
from metaphor.tagging.domains import DOMAINS, covers

_STRETCH, _BEHIND = (
    2000,
    500,
)  # items that the page gets at a time; of them, before the first open one
_NEIGHBOUR = 220  # characters of the sentences on each side
_WORD = re.compile(r"\w+(?:[-'’]\w+)*")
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
            "pairs": [_pair(reading, key) for key in keys] if "reading" not in queue.more else [],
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


def _pair(reading: Reading, key: Sequence[int]) -> str | None:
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
        word |= {"source": read.source, "target": target, "pair": _pair(reading, [*key, start])}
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
