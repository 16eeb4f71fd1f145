"""Sheets of hits, which carry decisions to and from a coder who works in a spreadsheet."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.analysis.anchors import Anchor, Position, anchor, locate
from metaphor.analysis.codes import ACCEPTED, BORDERLINE, REJECTED, Code, Codes, Reading, word_of
from metaphor.analysis.concordance import marked
from metaphor.analysis.expressions import Expressions
from metaphor.counting.stored import Corpus
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding import Coding, Mark, Target
from metaphor.evaluation.sampling import check_writable
from metaphor.evaluation.sheets import Row, Sheet, precision_rows
from metaphor.store.decisions import Entry, add_change, read_changes
from metaphor.text import loosely, normalise

_CELLS = {ACCEPTED: "1", REJECTED: "0", BORDERLINE: "?"}
_NO_TARGET = "none"
_SLIP = 0.8  # a new source that is this like a known one is taken for a slip


def sheet_rows(expressions: Expressions, sample: Entry, coder: str = "") -> list[dict[str, Any]]:
    """In the sample's random order, without its groups, and with that coder's decisions so far."""
    codes, items = expressions.judgement.codes, sample["items"]
    coder, places = codes.coder(coder), [Anchor(*item["place"]) for item in items]
    rows = []
    for item, place, around in zip(items, places, _neighbours(expressions, places), strict=True):
        code = codes.words.get(word_of(item), {}).get(coder)
        reading, text = code.reading if code else Reading(*item["proposed"]), place.text or ""
        offsets = reading.noun_start, reading.noun_end, item["start"], reading.predicate_end
        rows.append(
            {
                "item": item["item"],
                "before": around[0] and around[0].text,
                "example": marked(text, *offsets),
                "after": around[1] and around[1].text,
                "word": text[item["start"] : reading.predicate_end],
                "source": expressions.sources.shown(reading.source),
                "target": reading.noun or _NO_TARGET,
                "accept": _CELLS[code.verdict] if code else "",
                "comment": code.comment if code else "",
            }
            | ({"coder": coder, "saved": code and f"v{code.change[:8]}"} if coder else {})
        )
    return rows


def _neighbours(expressions: Expressions, places: list[Anchor]) -> list[list[Anchor | None]]:
    lengths = expressions.documents.table["sentences"].to_numpy()
    wanted = [
        (at[0], at[1] + step) if at and 1 <= at[1] + step <= lengths[at[0]] else None
        for at in locate(expressions.corpus, places)
        for step in (-1, 1)
    ]
    anchors = iter(anchor(expressions.corpus, list(filter(None, wanted))))
    found = [position and next(anchors) for position in wanted]
    return [found[at : at + 2] for at in range(0, len(found), 2)]


def read_coded(expressions: Expressions, sheets: Sequence[Sheet], coder: str = "") -> pa.Table:
    """Stores the sheets' decisions, and returns each group's precision."""
    coding, folder = Coding(expressions), expressions.run.folder
    check_writable(expressions.run)
    asked = {row.cells["item"].lower() for sheet in sheets for row in sheet.rows}
    samples = [
        (s, {i["item"] for i in s["items"]}) for s in expressions.judgement.codes.samples.values()
    ]
    sample, known = max(samples, key=lambda s: (len(s[1] & asked), -len(s[1])), default=({}, set()))
    if not known & asked:
        names = ", ".join(sheet.name for sheet in sheets)
        raise MetaphorError(
            f"{names}: these items are not those of one sheet written for {folder}."
        )
    readers = [
        _Reader(coding, expressions.judgement.codes, sheet, name)
        for sheet, name in zip(sheets, _coders(sheets, coder), strict=True)
    ]
    # All sheets are read before any is stored, so a fault in one leaves the store as it was.
    for reader, entries in [(reader, reader.entries()) for reader in readers]:
        if entries:
            add_change(folder, reader.coder, entries)
        expressions.note(reader.summary(entries))
    codes = Codes(read_changes(folder))
    verdicts = {
        reader.sheet.name: {
            item["item"]: code.counts
            for item in sample["items"]
            if (code := codes.words.get(word_of(item), {}).get(codes.coder(reader.coder)))
        }
        for reader in readers
    }
    groups = defaultdict(list)
    for item in sorted(sample["items"], key=lambda item: item["group"]):
        groups[item["group"]].append(item["item"])
    return precision_rows("group", {**groups, "all": sorted(known)}, verdicts)


def _coders(sheets: Sequence[Sheet], given: str) -> list[str]:
    """The name that was given, or else the one in the sheet, or else the file's."""
    if given and len(sheets) > 1:
        raise MetaphorError("--coder names one coder. Give one sheet with it.")
    names: list[str] = []
    for number, sheet in enumerate(sheets, 1):
        written = next(filter(None, (row.cells.get("coder") for row in sheet.rows)), "")
        name = given or written or PurePath(sheet.name).stem
        names.append(f"{name} ({number})" if name in names else name)
    return names


class _Reader:
    def __init__(self, coding: Coding, codes: Codes, sheet: Sheet, coder: str) -> None:
        self._coding, self._codes, self.sheet, self.coder = coding, codes, sheet, codes.coder(coder)
        self._expressions, self._file = coding.expressions, PurePath(sheet.name).name
        self._items = {item["item"]: item for s in codes.samples.values() for item in s["items"]}
        self._sources = {*coding.expressions.sources.names, *codes.sources}
        self._skipped: list[str] = []

    def entries(self) -> list[Entry]:
        found: dict[Any, Entry] = {}
        for row in self.sheet.rows:
            try:
                if entry := self._entry(row, row.verdict):
                    found[word_of(entry)] = entry | {"sheet": self._file}
            except MetaphorError as error:
                self._skipped.append(f"line {row.line}: {error}")
        return [entry for word, entry in found.items() if self._is_news(word, entry)]

    def summary(self, entries: list[Entry]) -> str:
        decided = [entry for entry in entries if entry["verdict"]]
        sampled = {word_of(item) for item in self._items.values()}
        added = sum(word_of(entry) not in sampled for entry in decided)
        changed = sum(e["reading"] != e["proposed"] for e in decided if word_of(e) in sampled)
        return (
            f"{self.sheet.name}: stored {len(decided):,} new decisions by {self.coder}, "
            f"{changed:,} with another source or target and {added:,} on added words."
            + "".join(f"\n  Not stored, {reason}" for reason in self._skipped)
        )

    def _is_news(self, word: Any, entry: Entry) -> bool:
        known = self._codes.words.get(word, {}).get(self.coder)
        if not entry["verdict"]:  # A blank takes back only what this sheet said before.
            return bool(known and known.sheet == self._file)
        given = entry["verdict"], entry["reading"], entry["comment"]
        return not known or given != (known.verdict, known.reading, known.comment)

    def _entry(self, row: Row, verdict: str | None) -> Entry | None:
        cells = {key: re.sub(r"^'(?=[=+@-])", "", cell) for key, cell in row.cells.items()}
        item, word = self._items.get(cells["item"].lower()), cells.get("word", "")
        proposed = item and Reading(*item["proposed"])
        if item and proposed:
            place, start, end = Anchor(*item["place"]), item["start"], proposed.predicate_end
        if not item or (word and loosely(word) != loosely((place.text or "")[start:end].strip())):
            place, start, end = self._added(item, cells)
            (position,) = locate(self._expressions.corpus, [place])
            proposed, verdict = self._coding.proposed(position, start), verdict or ACCEPTED
        source, target = self._source(cells.get("source", "")), _target(cells, place, start)
        mark = Mark(start, end, verdict or ACCEPTED, source, target, cells.get("comment", ""))
        entry = self._coding.entry(place, mark, proposed)
        if not verdict and entry["reading"] == proposed:
            if mark.comment:
                raise MetaphorError("it has a comment, but nothing under accept.")
            return entry | {"verdict": None}
        return None if self._is_stale(cells.get("saved", ""), entry) else entry

    def _is_stale(self, saved: str, entry: Entry) -> bool:
        """A row that is as it was written must not undo what its coder has decided since."""
        earlier: Code | None = self._codes.history.get((saved[1:], word_of(entry)))
        given = entry["verdict"], entry["reading"], entry["comment"]
        return bool(earlier and given == (earlier.verdict, earlier.reading, earlier.comment))

    def _source(self, cell: str) -> str:
        sources, name = self._expressions.sources, normalise(cell)
        if not name or name in self._sources:
            return name
        if listing := sources.listing(name) or sources.listing(self._coding.lemma(name)):
            return listing
        if near := difflib.get_close_matches(name, self._sources, 1, _SLIP):
            raise MetaphorError(f"there is no source domain '{cell}'. Did you mean {near[0]}?")
        self._expressions.note(f"{self.sheet.name}: '{name}' is a new source domain.")
        self._sources.add(name)
        return name

    def _added(self, item: Entry | None, cells: dict[str, str]) -> tuple[Anchor, int, int]:
        """A word in an item's sentence or beside it; or in any sentence that the row quotes."""
        example = cells.get("example", "")
        starred = re.findall(r"\*\*(.+?)\*\*", example)
        target = loosely(cells.get("target", "") or "\0")
        word = cells.get("word") or next((w for w in starred if target not in loosely(w)), "")
        if not word:
            raise MetaphorError("write the metaphorical word under `word`.")
        if item:
            own = Anchor(*item["place"])
            places = [own, *filter(None, _neighbours(self._expressions, [own])[0])]
        else:
            places = self._quoting(example.replace("**", ""))
        for place in places:
            if spans := _spans(word, place.text or ""):
                return place, *spans[0]
        raise MetaphorError(f"'{word}' is not in its sentence. Write it as it stands there.")

    def _quoting(self, text: str) -> list[Anchor]:
        on_sheet = (self._items.get(row.cells["item"].lower()) for row in self.sheet.rows)
        places = [Anchor(*item["place"]) for item in on_sheet if item]
        if found := [place for place in places if (place.text or "").strip() == text]:
            return found[:1]
        positions = _holding(self._expressions.corpus, text) if text else []
        if len(positions) != 1:
            where = f"{len(positions):,} sentences" if positions else "no sentence"
            raise MetaphorError(f"it has no known item, and its example is in {where} of the run.")
        return anchor(self._expressions.corpus, positions)


def _holding(corpus: Corpus, text: str) -> list[Position]:
    tables = (part.sentences() for part in corpus.parts())
    found = (table.filter(pc.equal(table["text"], text)).to_pylist() for table in tables)
    return [(row["document"], row["sentence"]) for rows in found for row in rows]


def _target(cells: dict[str, str], place: Anchor, near: int) -> Target | None:
    if not (noun := cells.get("target", "")):
        return None
    if noun.lower() in (_NO_TARGET, "-"):
        return Target("")
    text = place.text or ""
    spans = _spans(noun, text) or _spans(noun[: max(4, len(noun) - 2)], text, r"\w*")
    return (
        Target(noun, *spans[np.abs(np.array(spans)[:, 0] - near).argmin()])
        if spans
        else Target(noun)
    )


def _spans(word: str, text: str, ending: str = "") -> list[tuple[int, int]]:
    pattern = rf"(?<!\w){re.escape(word)}{ending}(?!\w)"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
