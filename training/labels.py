"""Model-labelled sentences, stored as references: labels/SPLIT/COLLECTION.tsv.

A row has a document, the sentence's start and end in it, and its metaphors. Each of those is a word's
span in the sentence; a clear one goes on with its source and its target's span: `4-8=water>12-20`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from training.texts import HERE, Span

Offsets = tuple[int, int]
_HEADER = "document\tstart\tend\tmetaphors\n"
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


def add_labels(split: str, labelled: dict[Span, list[Metaphor]]) -> None:
    """A sentence that was labelled before gets the new labels."""
    rows = dict(read_labels(split)) | labelled
    (HERE / "labels" / split).mkdir(exist_ok=True)
    for collection in {span.collection for span in labelled}:
        lines = [
            f"{span.document}\t{span.start}\t{span.end}\t{' '.join(map(str, sorted(rows[span])))}\n"
            for span in sorted(rows)
            if span.collection == collection
        ]
        file = HERE / "labels" / split / f"{collection}.tsv"
        file.write_text(_HEADER + "".join(lines), "utf-8")
