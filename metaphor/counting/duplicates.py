"""Copies and near copies of documents, by MinHash over runs of three lemmas.

A sketch keeps the smallest hash in each of its bins, so the sketch of a document is the minimum
of its segments' sketches, wherever it was cut. The share of bins in which two sketches agree
estimates the Jaccard similarity of the documents.
"""

import zlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from metaphor.arrays import Ints
from metaphor.counting.analysed import Analysed
from metaphor.runtime.compiled import kernel

BINS = 64
SHORTEST = 50  # tokens; shorter documents are often the same by chance
LEAST_SIMILARITY = 0.7
_BAND = 4  # bins that must all agree for two documents to be compared
_FEWEST_BINS = 16  # A text that repeats one sentence fills too few to judge by.
_EMPTY = np.uint32(0xFFFFFFFF)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_RIVALS = 8  # kept documents of one bucket that a new one is compared with


def sketches(analysed: Analysed, bounds: Ints) -> pa.Array:
    """One for each run of sentences between two bounds."""
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, analysed.lemmas.numbers)), np.uint64)
    found = _sketch(hashes, analysed.lemma, analysed.batch.first_token, bounds)
    return pa.Array.from_buffers(pa.binary(4 * BINS), len(found), [None, pa.py_buffer(found)])


@kernel
def _sketch(hashes: Ints, lemma: Ints, first_token: Ints, bounds: Ints) -> Ints:
    found = np.full((len(bounds) - 1, BINS), _EMPTY, np.uint32)
    for segment in range(len(found)):
        for sentence in range(bounds[segment], bounds[segment + 1]):
            before, last = np.uint64(0), np.uint64(0)
            for token in range(
                np.uint64(first_token[sentence]), np.uint64(first_token[sentence + 1])
            ):
                this = hashes[np.uint64(lemma[token])]
                code = ((before * _MIX + last) * _MIX + this) * _MIX
                code = (code ^ code >> np.uint64(32)) * _MIX
                place, value = code >> np.uint64(58), np.uint32(code >> np.uint64(24))
                found[segment, place] = min(found[segment, place], value)
                before, last = last, this
    return found


def near_copies(sketch: Ints) -> Iterator[tuple[int, int, float]]:
    """Each row that is like an earlier one that is kept, that row, and their similarity."""
    filled = sketch != _EMPTY
    usable = np.flatnonzero(filled.sum(axis=1) >= _FEWEST_BINS)
    buckets: dict[int, list[tuple[int, int]]] = {}
    for start in range(0, BINS, _BAND):
        keys = np.zeros(len(usable), np.uint64)
        for column in range(start, start + _BAND):
            keys = (keys + sketch[usable, column]) * _MIX
        _, bucket, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        shared = (sizes[bucket] > 1) & filled[usable, start : start + _BAND].any(axis=1)
        for row, number in zip(usable[shared].tolist(), bucket[shared].tolist(), strict=True):
            buckets.setdefault(row, []).append((start, number))

    kept: dict[tuple[int, int], list[int]] = {}
    for row in sorted(buckets):
        rivals = sorted(
            {rival for place in buckets[row] for rival in kept.get(place, [])[-_RIVALS:]}
        )
        agreeing = ((sketch[rivals] == sketch[row]) & filled[row]).sum(axis=1)
        similarity = agreeing / (filled[rivals] | filled[row]).sum(axis=1)
        if rivals and similarity.max() >= LEAST_SIMILARITY:
            yield row, rivals[similarity.argmax()], float(similarity.max())
        else:
            for place in buckets[row]:
                kept.setdefault(place, []).append(row)
