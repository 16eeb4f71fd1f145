"""The baseline for `parse`: spaCy's whole pipeline on paragraphs, on every core. It writes nothing.

python -m benchmarks.plain_parser LANG MODEL TEXTS.jsonl
"""

import json
import os
import sys
from typing import Any

import spacy


def load(lang: str, model: str) -> Any:
    return spacy.load(
        model, config={"components.lemmatizer.mode": "pymorphy3"} if lang == "ru" else {}
    )


def main(lang: str, model: str, file: str) -> None:
    with open(file, encoding="utf-8") as lines:
        paragraphs = (p for line in lines for p in json.loads(line)["text"].split("\n\n"))
        cores = len(os.sched_getaffinity(0))
        for _ in load(lang, model).pipe(paragraphs, n_process=cores, batch_size=32):
            pass


if __name__ == "__main__":
    main(*sys.argv[1:])
