"""Sheets of sentences for a labeller, and its answers read back. See LABELLING.md.

python -m training.sheets draw FOLDER SPLIT COLLECTION COUNT
python -m training.sheets collect FOLDER
"""

import json
import random
import re
import sys
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from training.labels import Metaphor, Offsets, add_labels, read_labels
from training.texts import HERE, Span, documents, language_of, sentences

SPLITS = ("train", "dev", "test")
_SENTENCES_ON_A_SHEET = 400
_WORDS = range(6, 46)
_ANSWER = re.compile(r"([^=>\s]+)(?:=(\w+))?(?:>(\S+))?")


def split_of(collection: str, document: str) -> str:
    """`dev` chooses the cut. `test` is only reported on; it holds all plays and the demo's speeches."""
    row, bucket = documents(collection)[document], zlib.crc32(document.encode()) % 10
    if collection == "sotu" or row.get("genre") == "drama":
        return "test"
    if collection.endswith(("_train", "_dev")):
        return "train" if collection.endswith("_train") else SPLITS[1 + bucket % 2]
    return SPLITS[bucket] if bucket in (1, 2) else "train"


def unlabelled(split: str, collection: str, genre: str | None = None) -> list[Span]:
    """In a random order."""
    done = {span for span, _ in read_labels(split)}
    spans = [
        span
        for name, row in documents(collection).items()
        if split_of(collection, name) == split and genre in (None, row.get("genre"))
        for span in sentences(collection, name)
        if span not in done and len(span.text.split()) in _WORDS
    ]
    random.Random(len(done)).shuffle(spans)
    return spans


def write_sheets(folder: Path, split: str, spans: Sequence[Span]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    language = language_of(spans[0].collection)
    for first in range(0, len(spans), _SENTENCES_ON_A_SHEET):
        some = spans[first : first + _SENTENCES_ON_A_SHEET]
        sheet = folder / f"{language}-{len(list(folder.glob(f'{language}-*.json'))) + 1:02}.txt"
        lines = (f"{n} {' '.join(span.text.split())}\n" for n, span in enumerate(some, 1))
        sheet.write_text("".join(lines), "utf-8")
        sheet.with_suffix(".json").write_text(json.dumps({"split": split, "spans": some}))


def collect(folder: Path) -> Counter[str]:
    """A sentence with a word that cannot be found is left out, lest that word count as literal."""
    domains = tomllib.loads((HERE.parent / "metaphor/tagging/domains.toml").read_text("utf-8"))
    counts, found = Counter[str](), defaultdict[str, dict[Span, list[Metaphor]]](dict)
    for file in sorted(folder.glob("*.answers")):
        *lines, last = file.read_text("utf-8").strip().splitlines()
        if last != "end":
            counts["unfinished sheets"] += 1
            continue
        key = json.loads(file.with_suffix(".json").read_text())
        answers = {line.split()[0]: line.split()[1:] for line in lines if line.strip()}
        for number, span in enumerate(map(Span._make, key["spans"]), 1):
            metaphors = [_metaphor(span.text, item) for item in answers.get(str(number), [])]
            whole = [m for m in metaphors if m and (not m.source or m.source in domains)]
            if len(whole) == len(metaphors):
                found[key["split"]][span] = list({m.word: m for m in whole}.values())
            counts["sentences" if len(whole) == len(metaphors) else "left out"] += 1
    for split, labelled in found.items():
        add_labels(split, labelled)
    return counts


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


if __name__ == "__main__":
    if sys.argv[1] == "collect":
        print(dict(collect(Path(sys.argv[2]))))
    else:
        split, collection, count = sys.argv[3:]
        write_sheets(Path(sys.argv[2]), split, unlabelled(split, collection)[: int(count)])
