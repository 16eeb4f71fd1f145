"""Runs whose expressions are known, whatever the tagger's weights.

The pipeline is the real one, but for its tagging stage: here a counted pair is an expression if
SOURCE_OF lists its predicate, and its noun is not of the same domain.
"""

import random
from unittest.mock import patch

import numpy as np
import pyarrow as pa

import metaphor
from metaphor.analysis.hits import SCHEMA
from metaphor.counting.stored import Corpus as StoredCorpus
from metaphor.runtime.spark import Spark
from tests.planted import DOMAINS, Corpus

SOURCE_OF = {
    word: name for name in ("fire", "disease", "water") for words in DOMAINS[name] for word in words
}
SOURCE_OF |= dict.fromkeys("seed sow root reap".split(), "plant")
SOURCE_OF |= dict.fromkeys("ray beacon".split(), "light")
SOURCE_OF |= dict.fromkeys("pave way path".split(), "journey")
SOURCE_OF["drown"] = "water"
UNSURE, CUT = "smoky", 0.5  # That word scores 0.3.
NO_TOPIC = "thing"  # Its hits have no target.


def _tag(stage, run, *_):
    found = pa.concat_tables(part.occurrences() for part in StoredCorpus(run).parts()).to_pylist()
    rows = {}
    for row in found:
        if (source := SOURCE_OF.get(row["predicate"])) and SOURCE_OF.get(row["noun"]) != source:
            if row["noun"] == NO_TOPIC:
                row |= {"noun": "", "noun_start": None, "noun_end": None, "relation": ""}
            score = 0.3 if row["predicate"] == UNSURE else 0.9
            facts = {"source": source, "score": score, "mipvu": 0.95, "is_name": False}
            rows[row["document"], row["sentence"], row["predicate_start"]] = (
                row | facts | {"negated": False}
            )
    stage.write(
        run.folder, "expressions", pa.Table.from_pylist([rows[k] for k in sorted(rows)], SCHEMA)
    )
    none = np.zeros(0, np.int32)
    mentions = pa.table({"document": none, "noun": pa.array([], pa.string()), "count": none})
    stage.write(run.folder, "topic_mentions", mentions)
    counting = sum(row["score"] > CUT for row in rows.values())
    stage.counters = {"model": "planted", "cut": CUT, "stored": len(rows), "expressions": counting}


def run_with_known_tags(inputs, settings=(), **options):
    settings = {"extract.duplicates": "keep", "report.write": False, **dict(settings)}
    with (
        patch("metaphor.pipeline.reading.tag_corpus", _tag),
        patch.object(Spark, "map", lambda _, work, tasks, *rest: list(map(work, tasks))),
        patch.object(Spark, "cores", 2),
    ):
        return metaphor.run(inputs, settings=settings, **{"lang": "en", **options})


def small_run(folder, says, parties=("Red", "Blue"), documents=40, **options):
    """`says(number, draw)` gives a document's clauses, each as "noun relation predicate"."""
    corpus, draw = Corpus(), random.Random(0)
    for number in range(documents):
        name = f"d{number:02}"
        facts = {"year": str(1980 + number), "party": parties[number % len(parties)], "title": "t"}
        corpus.metadata[name] = facts
        for clause in *says(number, draw), "bread dobj eat", "soup dobj eat":
            corpus.say(name, *clause.split())
    file = corpus.write(folder / "input")
    metadata = file.with_name("metadata.csv")
    return run_with_known_tags(file, out=folder / "run", metadata=metadata, **options)
