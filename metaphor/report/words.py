"""The views of a word, and of a source domain."""

from collections import Counter, defaultdict
from typing import Any

from metaphor.analysis.expressions import Expressions
from metaphor.clustering.profiles import Profiles
from metaphor.report import figures
from metaphor.report.metaphors import Metaphor
from metaphor.report.views import Section, Views, link, many, route, section, view, word

_BARS = 12


def _uses(
    title: str, uses: list[tuple[Metaphor, Counter[str]]], side: int, note: object = ""
) -> Section | None:
    """Mappings, each with the words on the other `side` that one word meets in it."""
    uses = sorted(uses, key=lambda use: -use[1].total())
    rows = ((m.link, met.total(), [w for w, _ in met.most_common(6)]) for m, met in uses)
    labels = [(m.target, m.source)[side].upper() for m, _ in uses[:_BARS]]
    values = [met.total() for _, met in uses[:_BARS]]
    figure = figures.bars(labels, values, "hits", (figures.TARGET, figures.SOURCE)[side])
    columns = ["mapping", "hits", ("nouns", "predicates")[side]]
    return section(title, columns, rows, figure if len(labels) > 1 else None, note)


def source_views(tagged: list[Metaphor]) -> Views:
    by_source = defaultdict(list)
    for metaphor in tagged:
        by_source[metaphor.source].append(metaphor)
    views = Views()
    for source, metaphors in by_source.items():
        predicates = sum((Counter(dict(m.counts(1))) for m in metaphors[:500]), Counter[str]())
        lead = [
            "A source domain, with words such as ",
            [word(w) for w, _ in predicates.most_common(10)],
            ".",
        ]
        uses = [(m, Counter(dict(m.counts(0)))) for m in metaphors]
        views[route("source", source)] = view(
            source.upper(), {"run": lead}, _uses("What is spoken of in its terms", uses, 0)
        )
    return views


def word_views(
    expressions: Expressions, listed: list[Metaphor], tagged: list[Metaphor], places: dict[str, Any]
) -> Views:
    """`places` has a link to each clustered noun's concept."""
    met: list[dict[str, dict[int, Counter[str]]]] = [defaultdict(dict), defaultdict(dict)]
    for number, metaphor in enumerate(tagged):
        for pair, count in metaphor.pairs.items():
            for side in 0, 1:
                met[side][pair[side]].setdefault(number, Counter())[pair[1 - side]] += count
    among = defaultdict(list)
    for metaphor in listed:
        among[metaphor.source].append((metaphor.link, "source", metaphor.hits))
        for side, role in enumerate(("target", "predicate")):
            for text, count in metaphor.counts(side):
                if text != metaphor.source:
                    among[text].append((metaphor.link, role, count))
    profiles, domains = Profiles(expressions.run), {metaphor.source for metaphor in tagged}
    frequency = dict(zip(profiles.nouns, profiles.frequency.tolist(), strict=True))
    views = Views()
    for text in sorted({*frequency, *met[0], *met[1], *among, *domains}):
        as_target, as_source = (
            [(tagged[n], c) for n, c in side.get(text, {}).items()] for side in met
        )
        lead: list[object] = (
            [f"{many(frequency[text], 'mention')} as a noun. "] if text in frequency else []
        )
        lead += (
            ["It takes much the same predicates as the concept ", places[text], ". "]
            if text in places
            else []
        )
        if domain := text if text in domains else as_source and as_source[0][0].source:
            lead += [
                "It belongs to the source domain ",
                link(domain.upper(), "source", domain),
                ".",
            ]
        elif not as_target and text not in among:
            lead += ["No metaphor in this report has it."]
        views[route("word", text)] = view(
            text,
            {"run": lead},
            _uses("As a source", as_source, 0, "What this word is said of."),
            _uses("As a target", as_target, 1, "In whose terms it is spoken of."),
            section(
                "Among the strongest metaphors", ["metaphor", "as", "hits"], among.get(text, ())
            ),
        )
    return views
