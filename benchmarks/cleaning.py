"""What looking for exports and cleaning add to parsing, on one core and clean text.

python -m benchmarks.cleaning LANG FILE
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from metaphor.corpus.inputs import find_inputs
from metaphor.corpus.raw.annotate import annotator
from metaphor.corpus.raw.cleaning import clean
from metaphor.corpus.raw.documents import read_documents
from metaphor.corpus.raw.exports import split_export
from metaphor.corpus.raw.parser.models import choose_model

_DOCUMENTS, _CHARACTERS = 20, 20_000
_READINGS = 2  # one to list the documents, and one to parse them


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(lang: str, corpus: str) -> None:
    file = find_inputs([corpus], "utf-8").files[0]
    found = islice(read_documents(file), _DOCUMENTS)
    documents = [replace(d, text=(d.text or "")[:_CHARACTERS]) for d in found]
    texts = [document.text or "" for document in documents]
    parser = annotator(lang, choose_model(lang, None)[0])
    split_export("")  # Compiling the layouts is left out, as loading the model is.
    clean("SOME WORDS IN CAPITALS", lang)  # So is the dictionary, which the parser loads too.
    cleaning = seconds(lambda: [(split_export(t), clean(t, lang)) for t in texts * _READINGS])
    parsing = seconds(lambda: parser.annotate(documents))
    size = sum(map(len, texts))
    print(f"{size:,} characters: cleaning {cleaning:.3f} s, parsing {parsing:.1f} s")
    print(f"Cleaning adds {cleaning / parsing:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
