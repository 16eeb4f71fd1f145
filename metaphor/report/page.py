"""All the views of a run, as one HTML file."""

import base64
import gzip
import json
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.tagging import without_refused
from metaphor.analysis.tally import Tally
from metaphor.mappings.questions import Questions
from metaphor.report import by_metadata, figures, mappings, metaphors, words
from metaphor.report.hierarchy import concept_views
from metaphor.report.methods import methods_view
from metaphor.report.views import Views, many, view
from metaphor.store.export import FORMULA_STARTS

_SHELF = 300  # views that are packed, and so unpacked, together
_TABS = ("findings", "flow", "concepts", "trends", "groups", "methods")


def all_views(
    questions: Questions,
    facts: list[tuple[str, str]],
    sentences: bool,
    by: list[str],
    unit: str | None,
) -> Views:
    expressions, listed = Expressions(questions), metaphors.listed_metaphors(questions)
    tally, tagged = None, []
    by = [questions.documents.field(name) for name in by]
    if expressions.can_tag and len((found := expressions.find(Selection())).hits):
        tally = Tally(expressions, found)
        tagged = metaphors.tagged_metaphors(Tally(expressions, without_refused(expressions, found)))
    views, first = mappings.mapping_views(questions, [*listed, *tagged], sentences)
    concepts, places = concept_views(questions)
    views |= concepts | words.source_views(tagged) | mappings.flow_view(tagged or listed)
    views |= words.word_views(questions, listed, tagged, places)
    if tally and tagged:
        by_metadata.add_trends(views, tally, unit)
        views |= by_metadata.group_views(
            tally, by or by_metadata.grouping_fields(tally.documents), unit
        )
    lead = _corpus_line(questions) + " No metaphor is strong enough to list." * (not listed)
    views["findings"] = view("Findings", lead, mappings.findings(listed, first))
    return views | {"methods": methods_view(questions, facts, sentences)}


def _corpus_line(questions: Questions) -> str:
    read, documents = questions.run.counters("extract"), questions.documents
    years = documents.codes("year")[1] if "year" in documents.fields else []
    span = f", from {years[0]} to {years[-1]}" if len(years) > 1 else ""
    tokens = read["tokens"]
    size = f"{tokens / 1e6:,.1f} million tokens" if tokens >= 1e6 else many(tokens, "token")
    return f"{many(read['documents'], 'document')} of {size}{span}."


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def render(questions: Questions, views: Views, name: str, stamp: str) -> str:
    """The findings are ready at once. Other views and the chart library are unpacked on demand."""
    routes, profiles = sorted(views.keys() - {"findings"}), questions.profiles
    shelves = [routes[start : start + _SHELF] for start in range(0, len(routes), _SHELF)]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
    frequency = dict(zip(profiles.nouns, profiles.frequency.tolist(), strict=True))
    known = [views[route]["title"] for route in routes if route.startswith("word/")]
    index: dict[str, Any] = {
        "name": name,
        "lang": questions.run.settings["lang"],
        "findings": views["findings"],
        "shelves": [shelf[0] for shelf in shelves],
        "words": sorted(known, key=lambda word: -frequency.get(word, 0)),
        "template": figures.TEMPLATE,
        "formulaStarts": FORMULA_STARTS,
    }
    return (
        Environment(autoescape=True)
        .from_string(_asset("page.html"))
        .render(
            name=name,
            stamp=stamp,
            tabs=[tab for tab in _TABS if tab in views],
            index=index,
            shelves=(
                _packed(encode({route: views[route] for route in shelf})) for shelf in shelves
            ),
            charts=_packed((files("plotly") / "package_data/plotly.min.js").read_text("utf-8")),
            style=_asset("page.css"),
            script=_asset("page.js"),
        )
    )
