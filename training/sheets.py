"""Sheets of sentences for a labeller, and its answers read back. See README.md."""

import argparse
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import simplemma

from metaphor.counting.stored import Corpus
from metaphor.store.reader import StoredRun
from metaphor.text import loosely
from training.labels import Metaphor, add_labels, read_answer, read_labels
from training.lexicon import read_lexicon
from training.texts import Span, documents, language_of, sentences

SPLITS = ("train", "dev", "test")
_SENTENCES_ON_A_SHEET = 400
_WORDS = range(6, 46)
_SURE, _OF_A_WORD = 0.85, 12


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


def doubtful(run: Path, collection: str, count: int) -> list[Span]:
    """Sentences with words that the tagger is unsure of, from a run of (part of) the collection."""
    stored, done = StoredRun.open(run), {span for span, _ in read_labels("train")}
    rows = stored.read("expressions").to_pandas().query(f"score < {_SURE}")
    rows = rows.sample(frac=1, random_state=0).groupby("predicate").head(_OF_A_WORD)
    names = stored.read("origins")["id"].take(rows.document.to_numpy()).to_pylist()
    texts = Corpus(stored).texts(*(rows[n].to_numpy(np.int64) for n in ("document", "sentence")))
    spans = [
        Span(collection, name, start, start + len(text))
        for name, text in zip(names, texts, strict=True)
        if split_of(collection, name) == "train" and len(text.split()) in _WORDS
        if (start := documents(collection)[name]["text"].find(text)) >= 0
    ]
    return [span for span in dict.fromkeys(spans) if span not in done][:count]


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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.sheets")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("collect").add_argument("folder", type=Path)
    draw = commands.add_parser("draw")
    draw.add_argument("folder", type=Path)
    draw.add_argument("split", choices=SPLITS)
    draw.add_argument("collection")
    draw.add_argument("count", type=int)
    draw.add_argument("--genre")
    draw.add_argument("--source-words", action="store_true")
    draw.add_argument("--doubtful", type=Path, metavar="RUN")
    given = parser.parse_args()
    if given.command == "collect":
        print(dict(collect(given.folder)))
        return
    if (given.doubtful or given.source_words) and given.split != "train":
        parser.error("only training sentences may be picked; the others must be random")
    if given.doubtful:
        spans = doubtful(given.doubtful, given.collection, given.count)
    else:
        spans = unlabelled(given.split, given.collection, given.genre)
        spans = with_source_words(spans, given.count) if given.source_words else spans
    write_sheets(given.folder, given.split, spans[: given.count])


if __name__ == "__main__":
    main()
