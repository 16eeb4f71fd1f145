"""The tagger against XLM-R base as a token classifier, on one core each.

    python -m benchmarks.tagging FILE.conllu

It needs the `training` dependencies. The tagger's time includes reading the parse, and XLM-R's
includes its tokenizer. Neither includes loading the model.
"""

import sys
import time

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from benchmarks.workbench import ratio
from metaphor.corpus.inputs import find_inputs
from metaphor.corpus.parsed.batch import Batch
from metaphor.corpus.parsed.blocks import read_blocks
from metaphor.corpus.parsed.pieces import Piece
from metaphor.pipeline.reading import recipe_for
from metaphor.settings import Settings
from metaphor.tagging.cuts import STORED
from metaphor.tagging.job import rows_of
from metaphor.tagging.model import CPU

_BASELINE = "FacebookAI/xlm-roberta-base"
_SENTENCES, _BATCH = 256, 32  # for the baseline


def tagger(path: str, size: int) -> tuple[float, Batch]:
    """Seconds for each token of the file's first block."""
    (file,), started = find_inputs([path], "utf-8").files, time.process_time()
    batch = next(read_blocks([Piece(file)], size, [0])).batch
    rows_of(batch, recipe_for(Settings(lang="en"), []), CPU).expressions(STORED)
    return (time.process_time() - started) / len(batch.word), batch


def transformer(batch: Batch) -> float:
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(_BASELINE)
    model = AutoModelForTokenClassification.from_pretrained(_BASELINE).eval()
    texts = sorted(batch.text[:_SENTENCES].to_pylist(), key=len)  # So that little is padding.
    with torch.inference_mode():
        model(**tokenizer(texts[:2], padding=True, return_tensors="pt"))
        started = time.process_time()
        for first in range(0, len(texts), _BATCH):
            model(**tokenizer(texts[first : first + _BATCH], padding=True, return_tensors="pt"))
    return (time.process_time() - started) / int(batch.first_token[len(texts)])


if __name__ == "__main__":
    tagger(sys.argv[1], 1 << 16)
    ours, batch = tagger(sys.argv[1], Settings(lang="en").extract.piece_bytes)
    print(ratio("A million tokens, tagged", ours * 1e6, "XLM-R base", transformer(batch) * 1e6))
