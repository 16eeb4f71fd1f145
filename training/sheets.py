"""Sheets of sentences for a labeller, and its answers read back. See LABELLING.md.

python -m training.sheets draw FOLDER SPLIT COLLECTION COUNT
python -m training.sheets collect FOLDER
"""

import json
import random
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import simplemma

from metaphor.text import loosely
from training.labels import Metaphor, add_labels, read_answer, read_labels
from training.lexicon import read_lexicon
from training.texts import Span, documents, language_of, sentences

SPLITS = ("train", "dev", "test")
_SENTENCES_ON_A_SHEET = 400
_WORDS = range(6, 46)


def split_of(collection: str, document: str) -> str:
    """`dev` chooses the cut. `test` is only reported on; it has all plays and the demo's text."""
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


def with_source_words(spans: Sequence[Span], count: int) -> list[Span]:
    """Sentences that hold words of the lexicon, which few others of those drawn have."""
    lang, seen, drawn = language_of(spans[0].collection), Counter[str](), []
    sources = read_lexicon(lang)["sources"]
    for span in spans:
        lemmas = {
            loosely(simplemma.lemmatize(word, lang)) for word in re.findall(r"\w+", span.text)
        }
        listed = lemmas & sources.keys()
        if sum(1 / (1 + seen[word] / 3) for word in listed) >= 1.5:
            seen.update(listed)
            drawn.append(span)
            if len(drawn) == count:
                break
    return drawn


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
    counts, found = Counter[str](), defaultdict[str, dict[Span, list[Metaphor]]](dict)
    for file in sorted(folder.glob("*.answers")):
        *lines, last = file.read_text("utf-8").strip().splitlines()
        if last != "end":
            counts["unfinished sheets"] += 1
            continue
        key = json.loads(file.with_suffix(".json").read_text())
        answers = {line.split()[0]: line.split()[1:] for line in lines if line.strip()}
        for number, span in enumerate(map(Span._make, key["spans"]), 1):
            metaphors = read_answer(span.text, answers.get(str(number), []))
            if metaphors is not None:
                found[key["split"]][span] = metaphors
            counts["left out" if metaphors is None else "sentences"] += 1
    for split, labelled in found.items():
        add_labels(split, labelled)
    return counts


if __name__ == "__main__":
    if sys.argv[1] == "collect":
        print(dict(collect(Path(sys.argv[2]))))
    else:
        split, collection, count = sys.argv[3:]
        write_sheets(Path(sys.argv[2]), split, unlabelled(split, collection)[: int(count)])
