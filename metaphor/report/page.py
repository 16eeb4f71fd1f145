"""All the views of a run, as one HTML file."""

import base64
import gzip
import json
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.tally import Tally
from metaphor.clustering.profiles import Profiles
from metaphor.report import by_metadata, figures, mappings, metaphors, words
from metaphor.report.hierarchy import concept_views
from metaphor.report.methods import methods_view
from metaphor.report.views import Views, many, view
from metaphor.store.export import FORMULA_STARTS

_SHELF = 300  # views that are packed, and so unpacked, together
_TABS = ("findings", "flow", "concepts", "trends", "groups", "methods")


def all_views(
    expressions: Expressions,
    facts: list[tuple[str, str]],
    sentences: bool,
    by: list[str],
    unit: str | None,
) -> Views:
    by = [expressions.documents.field(name) for name in by]
    tally = Tally(expressions, expressions.select(Selection()))
    listed, tagged = (
        metaphors.listed_metaphors(expressions, tally),
        metaphors.tagged_metaphors(tally),
    )
    views, first = mappings.mapping_views(expressions, [*listed, *tagged], sentences)
    concepts, places = concept_views(expressions)
    views |= concepts | words.source_views(tagged) | mappings.flow_view(tagged or listed)
    views |= words.word_views(expressions, listed, tagged, places)
    if tagged:
        by_metadata.add_trends(views, tally, unit)
        views |= by_metadata.group_views(
            tally, by or by_metadata.grouping_fields(tally.documents), unit
        )
    lead = _corpus_line(expressions) + " No metaphor is strong enough to list." * (not listed)
    views["findings"] = view("Findings", lead, mappings.findings(listed, first))
    return views | {"methods": methods_view(expressions, facts, sentences)}


def _corpus_line(expressions: Expressions) -> str:
    read, documents = expressions.run.counters("extract"), expressions.documents
    years = documents.codes("year")[1] if "year" in documents.fields else []
    span = f", from {years[0]} to {years[-1]}" if len(years) > 1 else ""
    tokens = read["tokens"]
    size = f"{tokens / 1e6:,.1f} million tokens" if tokens >= 1e6 else many(tokens, "token")
    return f"{many(read['documents'], 'document')} of {size}{span}."


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def render(expressions: Expressions, views: Views, name: str, stamp: str) -> str:
    """The findings are ready at once. Other views and the chart library are unpacked on demand."""
    routes, profiles = sorted(views.keys() - {"findings"}), Profiles(expressions.run)
    shelves = [routes[start : start + _SHELF] for start in range(0, len(routes), _SHELF)]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
    frequency = dict(zip(profiles.nouns, profiles.frequency.tolist(), strict=True))
    known = [views[route]["title"] for route in routes if route.startswith("word/")]
    index: dict[str, Any] = {
        "name": name,
        "lang": expressions.run.settings["lang"],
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
