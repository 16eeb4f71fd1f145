"""A run as the server holds it: its views for each coder, and the way in for decisions."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from metaphor.analysis.anchors import Anchor, anchor, locate
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.judgement import read_judgement
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding import Coding, Mark, Target, for_its_pair
from metaphor.evaluation.coding_sheets import sheet_rows
from metaphor.evaluation.refit import ask_for_refit
from metaphor.evaluation.sampling import check_writable, draw_sample, sample_named
from metaphor.report.metadata import Metadata
from metaphor.report.parts import View
from metaphor.report.query import Query, parse
from metaphor.report.reading import Reading
from metaphor.report.views import desk_items, view_at
from metaphor.report.views.findings import main_topics
from metaphor.report.views.text import exported
from metaphor.store.annotations import read_annotations
from metaphor.store.decisions import add_change
from metaphor.store.reader import StoredRun
from metaphor.text import loosely

Facts = Sequence[tuple[str, str]]
_KEPT_VIEWS, _SUGGESTIONS = 64, 8
_notes = ContextVar[list[str]]("notes")


def _note(message: str) -> None:
    _notes.get([]).append(message)


@dataclass
class _Judged:
    """What holds until a decision or the judgement file changes."""

    annotations: dict[str, Any]
    reading: Reading
    notes: list[str]
    views: dict[str, View] = field(default_factory=dict)
    later: dict[str, list[Any]] = field(default_factory=dict)


class Workbench:
    def __init__(
        self,
        newest: Callable[[], tuple[StoredRun, Facts]],
        coder: str = "",
        unit: str | None = None,
    ) -> None:
        """`newest` gives the run's current result. A `coder` is the only one who can work here."""
        self._newest, self.coder, self._unit = newest, coder, unit
        self._lock, self._writing = threading.RLock(), threading.Lock()
        self._start(*newest())

    def _start(self, run: StoredRun, facts: Facts) -> None:
        self.run, self._facts, self._judged = run, facts, dict[str, _Judged]()
        self._base = base = Expressions(run, _note)
        _ = base.stored, base.corpus, base.mentions  # Every judged copy shares these.
        self._metadata, self._coding = Metadata(base.documents), Coding(base)
        if self._unit:
            base.documents.field(self._unit)

    def _current(self, coder: str) -> _Judged:
        """It follows updates, other tabs, sheets and the judgement file."""
        coder = self.coder or coder
        with self._lock:
            run, facts = self._newest()
            if run.manifest["published"] != self.run.manifest["published"]:
                self._start(run, facts)
            annotations = read_annotations(self.run.folder, self.run.manifest)
            if (judged := self._judged.get(coder)) and judged.annotations == annotations:
                return judged
            expressions = self._base.rejudged(read_judgement(self.run, coder))
            if expressions.judgement.uncoded() != self._coding.expressions.judgement:
                self._coding = Coding(expressions)
            _notes.set(notes := list[str]())
            _ = expressions.reviewed, self._coding.tagged
            reading = Reading(
                expressions,
                self._metadata,
                self._facts,
                True,
                self._unit,
                self._coding,
                coder,
                bool(self.coder),
            )
            self._judged[coder] = _Judged(annotations, reading, list(dict.fromkeys(notes)))
            _notes.set([])
            return self._judged[coder]

    def reading(self, coder: str = "") -> Reading:
        return self._current(coder).reading

    def view(self, coder: str, route: str) -> View:
        judged = self._current(coder)
        found = self._view(judged, route)
        notes = judged.notes * (route in ("findings", "coding"))
        return found | {"later": "later" in found, "notes": [*found.get("notes", ()), *notes]}

    def later(self, coder: str, route: str) -> dict[str, Any]:
        judged = self._current(coder)
        if route not in judged.later:
            judged.later[route] = list(filter(None, self._view(judged, route).get("later", list)()))
        return {"sections": judged.later[route]}

    def _view(self, judged: _Judged, route: str) -> View:
        if not (found := judged.views.get(route)):
            if len(judged.views) >= _KEPT_VIEWS:
                judged.views.clear()
                judged.later.clear()
            found = judged.views[route] = view_at(judged.reading, route)
        return found

    def warm_up(self) -> None:
        """Loads what the first topic, search and desk would otherwise wait for."""
        reading = self.reading()
        _ = reading.expressions.mentions.of_all_nouns, reading.desk.lemma("words")
        reading.expressions.topics.has("")

    def suggestions(self, coder: str, text: str) -> dict[str, Any]:
        reading, start = self.reading(coder), loosely(text)
        names = [
            *reading.expressions.targets.own_names,
            *(n for n, _ in main_topics(reading)),
            *reading.expressions.sources.names,
        ]
        return {
            "words": [name for name in dict.fromkeys(names) if loosely(name).startswith(start)][
                :_SUGGESTIONS
            ]
        }

    def coders(self, _: str) -> dict[str, Any]:
        return {"coders": read_judgement(self.run).codes.coders}

    def items(
        self, coder: str, keys: list[list[int]], result: float, **setup: Any
    ) -> dict[str, Any]:
        reading = self.reading(coder)
        if result != self.run.manifest["published"]:
            raise MetaphorError(
                "The run was updated. Your decisions are saved; reload the page to go on."
            )
        return {"items": desk_items.items(reading, keys, setup)}

    def decide(
        self,
        coder: str,
        id: str,
        document: str,
        sentence: int,
        text: str,
        decisions: list[dict[str, Any]],
        settles: bool = False,
        pair: bool = False,
        read: str | None = None,
    ) -> dict[str, Any]:
        """It waits for no view. The sentence is known by its text, so an update does no harm."""
        coding, coder = self._coding, self.coder or coder
        check_writable(self.run)
        if (not coder.strip() and not settles) or (settles and self.coder):
            raise MetaphorError(
                "A decision needs its coder's name, and only all coders together settle."
            )
        corpus, place = coding.expressions.corpus, Anchor(document, sentence, text)
        length = self._length(document)
        (position,) = locate(corpus, [place._replace(length=length)])
        if position:
            (place,) = anchor(corpus, [position])
        entries = []
        for each in decisions:
            target = Target(**each["target"]) if each.get("target") else Target("")
            mark = Mark(
                each["start"],
                each["end"],
                each["verdict"],
                each.get("source"),
                target,
                each.get("comment") or "",
            )
            entries.append(coding.entry(place, mark, coding.proposed(position, mark.start)))
        entries += map(for_its_pair, entries[:1] * pair)
        entries = [entry | {"settles": True} if settles else entry for entry in entries]
        return self._add(
            coder, [*entries, *[{"kind": "read", "place": place, "order": read}] * bool(read)], id
        )

    def _length(self, document: str) -> int:
        rows = self._metadata.rows_of_id.get(document)
        return self._base.documents.table["sentences"][rows[0]].as_py() if rows else 0

    def undo(self, coder: str, id: str, undoes: str) -> dict[str, Any]:
        return self._add(self.coder or coder, [{"kind": "undo", "change": str(undoes)}], id)

    def sample(self, coder: str, route: str) -> dict[str, Any]:
        query = parse(route)[1]
        if (size := query.number("size")) is not None and size < 1:
            raise MetaphorError("A sample takes at least one hit.")
        with self._writing:
            sample = draw_sample(self.reading(coder).desk, query.selection, query.by or None, size)
        return {"link": Query(sample=sample["name"]).route("code")}

    def refit(self, _: str, use: bool) -> dict[str, Any]:
        with self._writing:
            ask_for_refit(self.reading().expressions, bool(use))
        return {"link": "coding"}

    def _add(self, coder: str, entries: list[Any], name: str = "") -> dict[str, Any]:
        check_writable(self.run)
        with self._writing:
            add_change(self.run.folder, " ".join(coder.split()), entries, str(name))
        return {}

    def export(self, coder: str, route: str) -> Iterator[pa.Table]:
        return exported(self.reading(coder), parse(route)[1])

    def sheet(self, coder: str, route: str) -> Iterator[pa.Table]:
        reading = self.reading(coder)
        sample = sample_named(reading.expressions, parse(route)[1].sample)
        return iter([pa.Table.from_pylist(sheet_rows(reading.expressions, sample, reading.coder))])
