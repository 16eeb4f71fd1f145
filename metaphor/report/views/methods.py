"""The methods view: what a reader needs to judge the results, and to cite them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from metaphor import __version__
from metaphor.report.parts import Section, View, columns, section, view
from metaphor.report.query import Query
from metaphor.report.reading import Reading
from metaphor.report.views.citing import paragraphs, references
from metaphor.report.views.coding import accuracy, agreement

# A report is passed on, so it names files without saying where they lie.
_FOLDERS = re.compile(
    r"(?:\w+://|\b[A-Za-z]:[\\/]|\\\\|(?<![\w.-])~?/)"
    r"[^\s,;]*(?:(?: [^\s,;/\\(]+)+[\\/][^\s,;]*)*(?<=[\\/])"
)


def methods(reading: Reading, _: Query) -> View:
    run = reading.expressions.run
    versions = run.manifest["versions"] | {"metaphor, for this page": __version__}
    return view(
        "Methods",
        "methods",
        _prose(
            "A paragraph for your paper",
            list(paragraphs(reading)),
            "With this run's figures. Add what your corpus is, and how it was gathered.",
        ),
        _prose(
            "What to cite",
            references(reading),
            "Cite a snapshot, whose numbers never change: the command metaphor snapshot saves one.",
        ),
        None if reading.live else accuracy(reading),
        None if reading.live else agreement(reading),
        None
        if reading.live
        else section(
            "What this report leaves out",
            columns("part", "extent"),
            _left_out(reading),
            "facts",
            unsaved=True,
        ),
        section(
            "What was read and skipped",
            columns("step", "result"),
            _facts(reading),
            "facts",
            first=40,
        ),
        section(
            "Settings",
            columns("setting", "value"),
            _settings(run.settings),
            "facts",
            half=True,
            first=10,
        ),
        section(
            "Versions",
            columns("software", "version"),
            versions.items(),
            "facts",
            half=True,
            first=10,
        ),
        lead="How these results were made, and from what.",
        notes=[
            f"These are the figures of {reading.coder} alone. A paper needs those of all coders."
        ]
        * bool(reading.coder),
    )


def _prose(title: str, texts: list[str], note: str) -> Section | None:
    actions = [{"text": "Copy", "copy": "\n\n".join(texts)}]
    return section(
        title,
        [],
        ([each] for each in texts),
        "prose",
        note=note,
        actions=actions,
        unsaved=True,
    )


def _left_out(reading: Reading) -> Iterator[tuple[str, str]]:
    yield (
        "Sentences",
        (
            "They are shortened to the words around a hit. In a large corpus a concordance has "
            "only its clearest, and says how many it lacks."
            if reading.sentences
            else (
                "All, and with them the documents' metadata, but for ids, years and any fields "
                "that were asked for."
            )
        ),
    )
    yield (
        "Views",
        "Rarer topics and mappings have no page, or one without groups and periods. Long tables "
        "say where they are cut.",
    )
    yield (
        "Coding",
        "The counts follow the coders' decisions. Their names and comments are not here.",
    )
    yield (
        "To see the rest",
        "The command metaphor explore opens the run itself: every view, filters, whole "
        "documents, and coding.",
    )


def without_folders(text: str) -> str:
    return _FOLDERS.sub("", text)


def _facts(reading: Reading) -> Iterator[tuple[str, str]]:
    """What was skipped or noted comes with examples, which may be anything from the input."""
    for step, text in reading.facts:
        if reading.sentences or step not in ("", "Note", "Skipped"):
            yield step, without_folders(text)
        elif text[0].isdigit():
            yield step, without_folders(text).partition(":")[0]


def _settings(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{key}.")
        elif value not in (None, []) and not prefix.startswith("spark"):
            text = ", ".join(value) if isinstance(value, list) else str(value)
            yield prefix + key, without_folders(text)
