"""What the store of decisions says now: each coder's codes, and the verdict that holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from metaphor.analysis.anchors import Anchor
from metaphor.store.decisions import Change, Entry
from metaphor.text import normalise

ACCEPTED, BORDERLINE, REJECTED = VERDICTS = ("accepted", "borderline", "rejected")
DISPUTED = "disputed"

Sentence = tuple[str, str | int, int]  # a document's id, the text, and which of its repeats
Word = tuple[Sentence, int]
Pair = tuple[str, str]  # a predicate and a noun


class Reading(NamedTuple):
    """A word as a metaphor. Its fields are columns of a hit."""

    predicate: str
    predicate_end: int
    source: str
    noun: str = ""
    noun_start: int = -1
    noun_end: int = -1


class Code(NamedTuple):
    """One coder's decision on one word, or on all hits of a pair."""

    verdict: str
    reading: Reading
    proposed: Reading | None = None  # the tagger's, if it had the word
    comment: str = ""
    change: str = ""  # its id in the store
    sheet: str = ""  # the name of the file that it came from

    @property
    def counts(self) -> bool:
        """A borderline case is left in, as MIPVU advises."""
        return self.verdict != REJECTED

    @property
    def gist(self) -> tuple[str, ...]:
        """What two coders must share to agree."""
        return self.verdict, *(self.reading.source, self.reading.noun) * self.counts


class Outcome(NamedTuple):
    share: float  # of the coders, who count it
    status: str
    code: Code  # whose reading holds
    comment: str


def sentence_of(place: Anchor) -> Sentence:
    """The same in every state of a document."""
    return place.document, place.text or place.sentence, place.repeat


def word_of(entry: Entry) -> Word:
    return sentence_of(Anchor(*entry["place"])), entry["start"]


class Codes:
    def __init__(self, changes: Sequence[Change] = (), only: str = "") -> None:
        """With `only`, as one coder may see it: without the others' decisions, or settlements."""
        self.places: dict[Sentence, Anchor] = {}
        self.words: dict[Word, dict[str, Code]] = defaultdict(dict)  # by coder
        self.pairs: dict[Pair, dict[str, Code]] = defaultdict(dict)
        self.read: dict[Sentence, dict[str, str]] = defaultdict(dict)  # how each came to read it
        self.settled: dict[Word | Pair, Code] = {}
        self.history: dict[tuple[str, Word], Code] = {}  # by the start of its change's id
        self.samples: dict[str, Entry] = {}
        self.refit: Entry | None = None
        self._names: dict[str, str] = {}
        undone = {e["change"] for c in changes for e in c["entries"] if e["kind"] == "undo"}
        for change in (change for change in changes if change["id"] not in undone):
            own = not only or normalise(change["coder"]) == normalise(only)
            for entry in change["entries"]:
                if entry["kind"] == "sample":
                    self.samples[entry["name"]] = entry
                elif entry["kind"] == "refit":
                    self.refit = entry | {"id": change["id"]} if entry["terms"] else None
                elif entry["kind"] != "undo" and own and not (only and entry.get("settles")):
                    self._take(change, entry)
        self.samples = {name: sample for name, sample in self.samples.items() if sample["items"]}

    def __bool__(self) -> bool:
        return bool(self.places or self.pairs)

    @property
    def coders(self) -> list[str]:
        return sorted(self._names.values(), key=normalise)

    @property
    def sources(self) -> list[str]:
        """Those that decisions name. Some may be the coders' own."""
        given = (
            *(c for codes in self.words.values() for c in codes.values()),
            *self.settled.values(),
        )
        return sorted({code.reading.source for code in given if code.counts})

    def coder(self, name: str) -> str:
        """As it was first spelled."""
        return self._names.get(normalise(name), " ".join(name.split()))

    def _take(self, change: Change, entry: Entry) -> None:
        coder = self.coder(change["coder"])
        if not entry.get("settles"):
            self._names[normalise(coder)] = coder
        if "place" in entry:
            place = Anchor(*entry["place"])
            self.places[sentence := sentence_of(place)] = place
        if entry["kind"] == "read":
            self.read[sentence].setdefault(coder, entry["order"])
            return
        proposed = entry["proposed"] and Reading(*entry["proposed"])
        more = entry.get("comment", ""), change["id"], entry.get("sheet", "")
        code = Code(entry["verdict"], Reading(*entry["reading"]), proposed, *more)
        if entry["kind"] == "pair":
            key: Any = proposed.predicate, proposed.noun
            by_coder = self.pairs[key]
        else:
            by_coder = self.words[key := (sentence, entry["start"])]
            self.history[change["id"][:8], key] = code
        if entry.get("settles"):
            self.settled[key] = code
        elif code.verdict:
            by_coder[coder] = code
        else:
            by_coder.pop(coder, None)

    def opinions(self, word: Word) -> dict[str, Code]:
        """By coder. A decision on its pair covers a word. To read past it rejects it."""
        given = self.words.get(word, {})
        if not (some := next(iter(given.values()), None)):
            return {}
        implied = dict.fromkeys(self.read.get(word[0], ()), Code(REJECTED, some.reading))
        if proposed := some.proposed:
            for coder, code in self.pairs.get((proposed.predicate, proposed.noun), {}).items():
                source = code.reading.source
                implied[coder] = Code(code.verdict, proposed._replace(source=source), proposed)
        return implied | given

    def outcome(self, word: Word) -> Outcome | None:
        settled = self.settled.get(word)
        return _outcome([settled] if settled else self.opinions(word).values())

    def pair_outcome(self, pair: Pair) -> Outcome | None:
        settled = self.settled.get(pair)
        return _outcome([settled] if settled else self.pairs[pair].values())

    def disagreements(self) -> list[Word]:
        """Settled ones too."""
        return [w for w in self.words if len({c.gist for c in self.opinions(w).values()}) > 1]


def _outcome(given: Iterable[Code]) -> Outcome | None:
    """Until a dispute is settled the majority holds; in a tie the hit counts as it was tagged."""
    if not (codes := list(given)):
        return None
    votes = Counter(code.gist[1:] for code in codes if code.counts)
    leading = max(
        codes, key=lambda code: (code.counts, votes[code.gist[1:]], code.reading == code.proposed)
    )
    status = leading.verdict if len({code.gist for code in codes}) == 1 else DISPUTED
    comment = "; ".join(dict.fromkeys(code.comment for code in codes if code.comment))
    return Outcome(votes.total() / len(codes), status, leading, comment)
