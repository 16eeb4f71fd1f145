"""The methods view: what a reader needs to judge the results, and to cite them."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from metaphor.analysis.expressions import Expressions
from metaphor.report.views import View, many, section, view

# A report is passed on, so it names files without saying where they lie.
_FOLDERS = re.compile(r"(?:\w+://|(?<![\w.-])~?/)[^\s,;]*(?: [^\s,;/(]+)*/")


def _settings(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{key}.")
        elif value not in (None, []) and not prefix.startswith("spark"):
            text = ", ".join(value) if isinstance(value, list) else str(value)
            yield prefix + key, _FOLDERS.sub("", text)


def methods_view(expressions: Expressions, facts: list[tuple[str, str]], sentences: bool) -> View:
    """`facts` are the lines of the run's summary."""
    manifest, judgement = expressions.run.manifest, expressions.judgement
    versions, date = manifest["versions"], datetime.fromtimestamp(manifest["published"], UTC)
    result = (
        f"snapshot {manifest['snapshot']}"
        if "snapshot" in manifest
        else f"result {manifest['number']}"
    )
    rejected = len(judgement.mappings) + len(judgement.pairs) + len(judgement.hits)
    own = [
        many(len(judgement.concepts) + len(judgement.source_names), "new name"),
        many(len(judgement.sources) + len(judgement.targets), "own domain"),
        many(rejected, "rejection"),
        many(len(judgement.samples), "judged sample"),
    ]
    method = [
        (
            "Concepts",
            "Nouns are compared by the predicates that they take, and clustered with "
            f"{expressions.run.settings['concepts'].get('method', 'hgfc').upper()}.",
        ),
        (
            "Strongest metaphors",
            "Tagged expressions, grouped by source and target, and ranked by variety and "
            "association. Stability is the share of resampled corpora that still list it.",
        ),
        (
            "Tagged expressions",
            f"Words that the tagger scores {expressions.cut} or more. Every number counts these. "
            "Some are wrong and many metaphors are missed, so rates serve to compare.",
        ),
        ("The researcher's judgement", ", ".join(own) + "."),
        ("Sentences", "Shortened to the words around a hit." if sentences else "Left out."),
    ]
    cite = [
        ("The software", f"metaphor {versions['metaphor']}, {result} of {date:%Y-%m-%d}."),
        ("Finding metaphors by clustering nouns", "Psychologically Motivated Text Mining."),
        (
            "Its use on literature",
            "Metaphor Mining in Historical German Novels: Using Unsupervised Learning to Uncover "
            "Conceptual Systems in Literature.",
        ),
        ("The word vectors", _FOLDERS.sub("", expressions.run.counters("vectors")["vectors"])),
    ]
    used = versions | {"metaphor, for this report": version("metaphor")}
    return view(
        "Methods",
        "How these results were made, and from what.",
        section("In short", ["part", "method"], method, style="facts"),
        section(
            "What was read and skipped",
            ["step", "result"],
            ((step, _FOLDERS.sub("", text)) for step, text in facts),
            style="facts",
        ),
        section("What to cite", ["for", "cite"], cite, style="facts"),
        section(
            "Settings", ["setting", "value"], _settings(expressions.run.settings), style="half"
        ),
        section("Versions", ["software", "version"], used.items(), style="half"),
    )
