"""What every reader yields: sentences as columns of tokens and arcs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from metaphor.arrays import Ints, Mask
from metaphor.runtime.compiled import kernel


@dataclass
class DocumentMark:
    """The place where a document starts."""

    position: int  # in the bytes that were read
    id: str | None
    metadata: str | None = None  # a JSON object


@dataclass
class Batch:
    """Tokens are numbered through the batch, and so are sentences."""

    words: pa.Table  # each distinct word once: form, lemma, upos, xpos, feats
    word: Ints  # for each token, its row in `words`
    start: Ints  # for each token, its characters in its sentence's text
    end: Ints

    labels: list[str]
    head: Ints  # for each arc, in the order of the dependents; a token may have no head, or two
    dependent: Ints
    label: Ints

    first_token: Ints  # for each sentence, and one more for the end
    position: Ints  # for each sentence, where it starts in the bytes
    text: pa.Array

    documents: list[DocumentMark]
    broken: list[tuple[int, str]]  # position and cause of each sentence that was left out
    speakers: Sequence[str | None] = ()  # for each sentence, if any has one


def spell(
    forms: pa.Array, written: Ints, spaced: Mask, first_token: Ints
) -> tuple[pa.Array, Ints, Ints]:
    """Each sentence's text, and each token's start and end in it.

    `written` gives each token's row in `forms`, or -1 for a token that shares the written word
    of the one before it, as "el" does in "del".
    """
    offsets = np.frombuffer(forms.buffers()[1], np.int32, len(forms) + 1, 4 * forms.offset)
    letters = np.frombuffer(forms.buffers()[2] or b"", np.uint8)
    text, ends, start, end = _spell(letters, offsets, written, spaced, first_token)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(ends) - 1, buffers), start, end


@kernel
def _spell(
    letters: NDArray[np.uint8],
    offsets: Ints,
    written: Ints,
    spaced: Mask,
    first_token: Ints,
) -> tuple[NDArray[np.uint8], Ints, Ints, Ints]:
    size = 0
    for form in written:
        size += offsets[form + 1] - offsets[form] + 1 if form >= 0 else 0
    text = np.empty(size, np.uint8)
    ends = np.zeros(len(first_token), np.int32)
    start, end = np.empty(len(written), np.int32), np.empty(len(written), np.int32)
    filled = 0
    for sentence in range(len(first_token) - 1):
        characters, began, space = 0, 0, False
        for token in range(first_token[sentence], first_token[sentence + 1]):
            form = written[token]
            if form >= 0:
                text[filled] = 32
                filled += space
                characters += space
                began, space = characters, spaced[token]
                for index in range(np.uint64(offsets[form]), np.uint64(offsets[form + 1])):
                    text[np.uint64(filled)] = letters[index]
                    filled += 1
                    characters += (letters[index] & 0xC0) != 0x80
            start[token], end[token] = began, characters
        ends[sentence + 1] = filled
    return text[:filled], ends, start, end
