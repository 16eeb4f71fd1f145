"""Model-labelled sentences, stored as references: labels/SPLIT/COLLECTION.tsv.

A row has a document, the sentence's start and end in it, and its metaphors. Each of those is a
word's span in the sentence. A clear one goes on with its source and its target's span:
`4-8=water>12-20`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from metaphor.tagging.domains import DOMAINS
from training.texts import HERE, Span

Offsets = tuple[int, int]
_HEADER = "document\tstart\tend\tmetaphors\n"
_ANSWER = re.compile(r"([^=>\s]+)(?:=(\w+))?(?:>(\S+))?")
_METAPHOR = re.compile(r"(\d+)-(\d+)(?:=(\w+))?(?:>(\d+)-(\d+))?")


class Metaphor(NamedTuple):
    word: Offsets
    source: str | None = None  # A worn metaphor has none.
    target: Offsets | None = None

    def __str__(self) -> str:
        source = f"={self.source}" if self.source else ""
        target = ">{}-{}".format(*self.target) if self.target else ""
        return "{}-{}".format(*self.word) + source + target


def read_labels(split: str) -> Iterator[tuple[Span, list[Metaphor]]]:
    for file in sorted((HERE / "labels" / split).glob("*.tsv")):
        for line in file.read_text("utf-8").splitlines()[1:]:
            document, start, end, listed = line.split("\t")
            metaphors = [
                Metaphor((int(a), int(b)), source or None, (int(c), int(d)) if c else None)
                for a, b, source, c, d in _METAPHOR.findall(listed)
            ]
            yield Span(file.stem, document, int(start), int(end)), metaphors


def read_written(lang: str) -> dict[str, list[Metaphor]]:
    """Sentences that a model wrote as well as labelled. A line is a sentence, `|`, an answer."""
    found = {}
    for file in sorted((HERE / "written").glob(f"{lang}*.txt")):
        for line in file.read_text("utf-8").splitlines():
            text, _, answer = map(str.strip, line.partition("|"))
            if text and (metaphors := read_answer(text, answer.split())) is not None:
                found[text] = metaphors
    return found


def read_answer(text: str, items: list[str]) -> list[Metaphor] | None:
    """In the format of LABELLING.md. None if a word or a domain cannot be found."""
    metaphors = [_metaphor(text, item) for item in items]
    whole = [m for m in metaphors if m and (not m.source or m.source in DOMAINS)]
    return list({m.word: m for m in whole}.values()) if len(whole) == len(items) else None


def add_labels(split: str, labelled: dict[Span, list[Metaphor]]) -> None:
    """A sentence that was labelled before gets the new labels."""
    rows = dict(read_labels(split)) | labelled
    (HERE / "labels" / split).mkdir(parents=True, exist_ok=True)
    for collection in {span.collection for span in labelled}:
        lines = [
            f"{span.document}\t{span.start}\t{span.end}\t{' '.join(map(str, sorted(rows[span])))}\n"
            for span in sorted(rows)
            if span.collection == collection
        ]
        file = HERE / "labels" / split / f"{collection}.tsv"
        file.write_text(_HEADER + "".join(lines), "utf-8")


def _metaphor(text: str, item: str) -> Metaphor | None:
    if not (parts := _ANSWER.match(item)) or not (word := _find(text, parts[1])):
        return None
    if not parts[2] or not parts[3]:
        return Metaphor(word, parts[2])
    target = _find(text, parts[3], word[0])
    # In a closed compound, the target is a part of the word itself.
    if not target and parts[3].lower()[:4] in text[slice(*word)].lower():
        target = word
    return Metaphor(word, parts[2], target)


def _find(text: str, item: str, near: int = 0) -> Offsets | None:
    word, _, number = item.partition("#")
    spans = [m.span() for m in re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.I)]
    if number.isdigit() and 0 < int(number) <= len(spans):
        return spans[int(number) - 1]
    return min(spans, key=lambda span: abs(span[0] - near), default=None)
