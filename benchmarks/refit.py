"""What a refit gains in genres that the tagger was not trained on.

    python -m benchmarks.refit WORK

The model-labelled test sentences stand in for a coder, who decides on every stored word. WORK keeps
their parses.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from metaphor.analysis.hits import Hits
from metaphor.evaluation.refit import cross_validated, gain_table
from metaphor.tagging.cuts import STORED, default_cut
from metaphor.tagging.model import Reading
from metaphor.tagging.rows import Rows
from metaphor.tagging.topics import Topics
from training.labels import read_labels
from training.parsed import parsed_texts
from training.texts import documents, language_of

GENRES = {"sotu": None, "ru-prose": "drama"}


def coded(collection: str, genre: str | None, work: Path) -> tuple[Hits, np.ndarray]:
    """Each stored word, and its grade: 0 if it is literal, 1 if worn and 2 if clear."""
    labelled = [
        (span, metaphors)
        for span, metaphors in read_labels("test")
        if span.collection == collection
        and genre in (None, documents(collection)[span.document].get("genre"))
    ]
    parsed = parsed_texts([span.text for span, _ in labelled], language_of(collection), work)
    sentences, reading = parsed.sentences, Reading(parsed.sentences)
    hits = Hits.of(Rows(reading, Topics.of(sentences, reading.words), str).expressions(STORED))
    grades = {
        (sentences.sentence[token], sentences.start[token]): 1 + bool(metaphor.source)
        for number, (_, metaphors) in enumerate(labelled)
        for metaphor in metaphors
        for token in parsed.tokens(number, metaphor.word)
    }
    document = np.unique([span.document for span, _ in labelled], return_inverse=True)[1]
    text = parsed.text_of_token[sentences.first_token[hits["sentence"]]]
    words = zip(hits["sentence"], hits["predicate_start"], strict=True)
    return hits.with_columns(document=document[text]), np.array([grades.get(w, 0) for w in words])


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    for collection, genre in GENRES.items():
        (hits, grade), lang = coded(collection, genre, work), language_of(collection)
        for coder, accepted in ("any metaphor", grade >= 1), ("clear ones only", grade == 2):
            after = cross_validated(hits, accepted, lang)
            table = gain_table(accepted, hits["score"], after, default_cut(lang))
            print(f"\n{collection} {genre or ''}; the coder accepts {coder}")
            print(pd.DataFrame(table.to_pylist()).round(3).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
