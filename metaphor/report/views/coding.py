"""The state of the coding: samples, the tagger's precision and recall, agreement, and the refit."""

from typing import Any

from metaphor.analysis.codes import DISPUTED, VERDICTS
from metaphor.evaluation import quality
from metaphor.evaluation.quality import Measure, sample_outcomes
from metaphor.evaluation.refit import changes_by, refit
from metaphor.evaluation.sampling import described
from metaphor.report.lines import beginning, ending
from metaphor.report.parts import (
    Section,
    View,
    column,
    columns,
    field,
    leading,
    link,
    many,
    remark,
    section,
    view,
)
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.text import selection_fields

_SHARES = [column(name, kind="index", minor=name != "value") for name in ("value", "low", "high")]
_LOST = 200
_AROUND = 70  # characters


def overview(reading: Reading, query: Query) -> View:
    expressions = reading.expressions
    codes, hits = expressions.judgement.codes, reading.hits(Query(status="coded"))
    counts = ((status, int(hits.has("status", [status]).sum())) for status in (*VERDICTS, DISPUTED))
    lead = (
        f"You are coding as {reading.coder}. Every view shows your own decisions, and no one "
        "else's."
        if reading.coder
        else "The decisions of all coders together, as the commands count them."
        + f" The coders: {', '.join(codes.coders)}." * bool(codes.coders)
    )
    return view(
        "Coding",
        "coding",
        _samples(reading, query),
        accuracy(reading)
        or remark(
            "The tagger on this corpus",
            "Code a random sample for its precision, and read sentences in full for its recall.",
            actions=_reading_actions(reading, query),
        ),
        _others(reading) if reading.coder else agreement(reading),
        _disagreements(reading),
        _refit(reading)
        if (reading.may_code and not reading.coder) or expressions.judgement.refit
        else None,
        _lost(reading),
        lead=lead + " This snapshot keeps them as they were." * (not reading.may_code),
        figures=[
            (status, leading(n, Query(status=status), n))
            for status, n in counts
            if n or status != DISPUTED
        ],
    )


def _samples(reading: Reading, query: Query) -> Section | None:
    codes, rows = reading.expressions.judgement.codes, []
    for name, sample in codes.samples.items():
        done = sum(map(bool, sample_outcomes(codes, sample)))
        actions = [
            link(
                "Code" if done < len(sample["items"]) else "Review",
                Query(sample=name).route("code"),
            )
        ]
        actions += [{"text": "Sheet", "download": Query(sample=name).route("sheet.csv")}]
        rows.append(
            [
                described(sample),
                name,
                len(sample["items"]),
                done,
                {"actions": actions * reading.may_code},
            ]
        )
    groups = [
        ("", "no groups"),
        *((name, name) for name in [*reading.metadata.group_fields, *reading.metadata.time_fields]),
    ]
    form = {
        "kind": "coding",
        "fields": [
            *selection_fields(reading, query),
            field("by", "From each", query.by, groups),
            field("size", "Hits", "", "100, or 30 of each"),
        ],
        "action": {"text": "Draw a sample", "path": "sample", "primary": True},
    }
    return section(
        "Random samples",
        columns("drawn from", "name~", "hits", column("coded", kind="count"), " "),
        rows,
        always=reading.may_code,
        note=(
            "Coded hits count exactly. A coded sample also corrects the rates of the uncoded "
            "hits that it was drawn from, so draw it from each of the groups that you will "
            "compare. Every coder gets the same one."
        ),
        form=reading.may_code and form,
        unsaved=True,
    )


def _reading_actions(reading: Reading, query: Query) -> list[Any]:
    own = Query(target=query.target, only=query.only, where=query.where)
    of = f" of {query.target}" * bool(query.target)
    routes = (own.but(order=order).route("code") for order in (quality.AT_RANDOM, "likely"))
    return (
        list(map(link, [f"Read random sentences{of}", "Look for misses"], routes))
        * reading.may_code
    )


def _rows(measures: list[Measure]) -> list[list[Any]]:
    return [[m.measure, m.of, m.items, m.value, m.low, m.high] for m in measures]


def accuracy(reading: Reading) -> Section | None:
    expressions = reading.expressions
    meaning = (
        "Precision is the share of a sample's hits that the coders count; source right and "
        "target right are the shares of those that they left unchanged. Recall is the share of "
        "the metaphors in fully read sentences that the tagger found."
    )
    rows = _rows([*quality.precision(expressions), *quality.recall(expressions)])
    heads = columns("measure", "of", "items", *_SHARES)
    return section(
        "The tagger on this corpus",
        heads,
        rows,
        note=meaning,
        actions=_reading_actions(reading, Query()),
    )


def agreement(reading: Reading) -> Section | None:
    """A page that is passed on does not name the coders."""
    codes = reading.expressions.judgement.codes
    measures = [m for m in quality.agreement(codes) if reading.live or m.of == "all coders"]
    meaning = (
        "On the words that two or more have coded, before any settlement. Agreement is the share "
        "on which all agree. Krippendorff's alpha and Cohen's kappa discount chance: 1 is full "
        "agreement and 0 is chance; 0.8 is commonly asked for. Sources are compared where the "
        "coders count the word."
    )
    rows = [row[:4] for row in _rows(measures)]
    found = section(
        "Agreement", columns("measure", "between", "items", _SHARES[0]), rows, note=meaning
    )
    return found or (
        remark(
            "Agreement",
            "It shows once two coders have coded the same hits. The button at the top changes "
            "the coder.",
        )
        if reading.may_code
        else None
    )


def _others(reading: Reading) -> Section | None:
    note = (
        "It is hidden while you code, with the disagreements and the refit, because they show "
        "the others' decisions."
    )
    return remark(
        "Agreement",
        note,
        actions=[{"text": "Show all coders together", "role": ""}] * (not reading.fixed_coder),
    )


def _disagreements(reading: Reading) -> Section | None:
    expressions, rows = reading.expressions, []
    codes = expressions.judgement.codes
    for word in (words := codes.disagreements()):
        opinions, text = codes.opinions(word), codes.places[word[0]].text or ""
        start, end = word[1], next(iter(opinions.values())).reading.predicate_end
        line = {
            "pieces": [
                [ending(text[:start], _AROUND)],
                [text[start:end], "source"],
                [beginning(text[end:], _AROUND)],
            ]
        }
        said = "; ".join(
            f"{coder}: {_gist(reading, code)}" for coder, code in sorted(opinions.items())
        )
        rows.append(
            [line, said, _gist(reading, codes.settled[word]) if word in codes.settled else "open"]
        )
    rows.sort(key=lambda row: row[2] != "open")
    left = sum(word not in codes.settled for word in words)
    settle = link(
        f"Settle {left:,}" if left else "Review the settlements",
        Query(status=DISPUTED).route("code"),
    )
    return section(
        "Disagreements",
        columns("sentence", "decisions", "settled as"),
        rows,
        note=(
            f"{left:,} of {len(words):,} are open. Until one is settled the majority holds, and "
            "in a tie the hit counts."
        ),
        actions=[settle | {"primary": bool(left)}] * reading.may_code,
        first=6,
    )


def _gist(reading: Reading, code: Any) -> str:
    source, noun = reading.expressions.sources.shown(code.reading.source).upper(), code.reading.noun
    return code.verdict + (f", {source}" + f" → {noun}" * bool(noun)) * code.counts


def gain_section(title: str, gain: list[dict[str, Any]], **more: Any) -> Section | None:
    heads = columns(
        "scores",
        column("coded", kind="count", minor=True),
        *(column(n, kind="index") for n in ("precision", "recall", "F1", "accuracy")),
    )
    return section(title, heads, [list(row.values()) for row in gain], always=True, **more)


def _refit(reading: Reading) -> Section | None:
    used = reading.expressions.judgement.refit
    about = (
        "A refit learns from your decisions which uncoded hits to trust. Its figures are "
        "cross-validated on the coded hits: each is scored by a fit that did not see it. "
    )
    if used:
        note = about + (
            "It is in use, and every command follows it. Draw a new sample to correct what "
            "it leaves."
        )
        actions = [
            {"text": "Refit again", "link": "refit"},
            {"text": "Stop using it", "path": "refit", "body": {"use": False}},
        ]
        return gain_section("Refit", used["gain"], note=note, actions=actions * reading.may_code)
    return remark(
        "Refit",
        about + "Nothing changes until you choose to use it.",
        actions=[link("See what it would gain", "refit")],
    )


def refit_preview(reading: Reading, _: Query) -> View:
    found = refit(reading.expressions)
    lost, won = changes_by(reading.expressions, found.entry)
    before, after = found.gain["accuracy"].to_pylist()
    note = f"It would drop {many(lost, 'uncoded hit')} and add {won:,}. "
    note += (
        "Each coded hit is scored by a fit that did not see it."
        + " It gains nothing here: code more hits first." * (after <= before)
    )
    use = {
        "text": "Use this refit",
        "path": "refit",
        "body": {"use": True},
        "primary": after > before,
    }
    return view(
        "Refit",
        "coding",
        gain_section(
            "What it would gain",
            found.gain.to_pylist(),
            note=note,
            actions=[use, link("Leave it", "coding")],
        ),
        kicker="Coding",
        lead=(
            "A logistic regression on top of the tagger, from your decisions to the hits that "
            "nobody has coded."
        ),
    )


def _lost(reading: Reading) -> Section | None:
    lost = reading.expressions.review.lost
    note = (
        f"{many(len(lost), 'sentence')} left the corpus or changed. Their decisions are kept, and "
        "apply again if the text returns."
    )
    rows = [[place.document, place.text or f"sentence {place.sentence}"] for place in lost[:_LOST]]
    return section("Decisions without their text", columns("document", "sentence"), rows, note=note)
