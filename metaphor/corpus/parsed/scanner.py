"""The compiled pass that turns tab-separated token lines into integer columns.

It never makes a string. A word's columns, and a label, are each looked up in a hash table as
one run of bytes, so the rest of the reader handles each distinct word once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metaphor.arrays import Ints
from metaphor.runtime.compiled import (
    byte_at,
    eight_bytes_at,
    inner_kernel,
    kernel,
    lowest_bit,
    places_of,
)

Bytes = NDArray[np.uint8]

PADDING = b"\n\n" + bytes(64)  # ends the last sentence, and makes reads past a line safe
CAUSES = (
    "",
    "a line has the wrong number of columns",
    "the tokens are not numbered 1, 2, 3",
    "a token has no head",
    "a head points outside the sentence",
    "the heads form a cycle",
)
_COLUMNS, _NUMBERING, _NO_HEAD, _OUTSIDE, _CYCLE, _FRAGMENT = 1, 2, 3, 4, 5, 6
_TAB, _LF, _CR, _SPACE, _HASH, _DASH, _DOT, _ZERO, _LESS, _UNDERSCORE = b"\t\n\r #-.0<_"
_MOST_FIELDS = 255


def _as_number(text: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(text, "little"))


_NEWDOC, _META = _as_number(b"# newdoc"), _as_number(b"# meta =")
_SPEAKER = _as_number(b"# speake")
_GLUE, _SENTENCE_END = _as_number(b"<g/>"), _as_number(b"</s>")
_SENTENCE_STARTS = _as_number(b"<s>"), _as_number(b"<s ")
_TITLE = _as_number(b"TokenId")  # in a header row
_BOM = _as_number(b"\xef\xbb\xbf")
_SPACE_AFTER, _AFTER_NO = _as_number(b"SpaceAft"), _as_number(b"After=No")
_MIX = np.uint64(0x9E3779B97F4A7C15)


@inner_kernel
def _chunk(data: Bytes, position: int, end: int) -> Any:
    """Up to eight bytes from `position`, with zeros for those at or past `end`."""
    spare = np.uint64(8 * min(7, max(0, position + 8 - end)))
    return (eight_bytes_at(data, position) << spare) >> spare


@inner_kernel
def _intern(data: Bytes, start: int, end: int, slots: Ints, spans: Ints, count: int) -> int:
    """The number of this run of bytes; `count` if it is new."""
    code = np.uint64(end - start)
    for position in range(start, end, 8):
        code = (code ^ _chunk(data, position, end)) * _MIX
        code ^= code >> np.uint64(29)
    mask = np.uint64(len(slots) - 1)
    slot = (code * _MIX >> np.uint64(32)) & mask
    while slots[slot]:
        known = slots[slot] - 1
        shift = spans[known, 0] - start
        if spans[known, 1] - shift == end:
            difference = np.uint64(0)
            for position in range(start, end, 8):
                ours = _chunk(data, position, end)
                difference |= ours ^ _chunk(data, position + shift, end + shift)
            if not difference:
                return int(known)
        slot = (slot + np.uint64(1)) & mask
    slots[slot] = count + 1
    spans[count, 0], spans[count, 1] = start, end
    return count


@kernel
def _grown(data: Bytes, slots: Ints, spans: Ints, count: int) -> Ints:
    """A larger table. Starting small keeps the usual one in the processor's cache."""
    larger = np.zeros(4 * len(slots), np.int32)
    for known in range(count):
        _intern(data, spans[known, 0], spans[known, 1], larger, spans, known)
    return larger


@inner_kernel
def _split_line(data: Bytes, start: int, before: Ints) -> tuple[int, int]:
    """Note the position before each field. Returns the line's end and its number of fields."""
    before[0], fields, one = start - 1, 1, np.uint64(1)
    while True:
        ends = places_of(data, start, _LF)
        tabs = places_of(data, start, _TAB) & (ends ^ (ends - one))
        while tabs:
            before[np.uint64(min(fields, _MOST_FIELDS))] = start + lowest_bit(tabs)
            fields += 1
            tabs &= tabs - one
        start += lowest_bit(ends)
        if ends:
            return start, fields


@inner_kernel
def _digits(data: Bytes, position: int) -> tuple[int, int]:
    """The number that starts here (-1 if none does), and where it ends."""
    value, end = 0, position
    while _ZERO <= byte_at(data, end) <= _ZERO + 9 and end - position < 9:
        value = 10 * value + byte_at(data, end) - _ZERO
        end += 1
    return (value if end > position else -1), end


@inner_kernel
def _token_number(data: Bytes, position: int) -> tuple[int, int]:
    """As `_digits`, but Mate's "3_1", the first token of sentence 3, is 1."""
    value, end = _digits(data, position)
    if value >= 0 and byte_at(data, end) == _UNDERSCORE:
        return _digits(data, end + 1)
    return value, end


@inner_kernel
def _blank(data: Bytes, start: int, end: int) -> bool:
    for position in range(start, end):
        if byte_at(data, position) != _TAB and byte_at(data, position) != _SPACE:
            return False
    return True


@inner_kernel
def _no_space_after(data: Bytes, start: int, end: int) -> bool:
    for position in range(start, end - 12):
        if eight_bytes_at(data, position) == _SPACE_AFTER:
            return bool(eight_bytes_at(data, position + 5) == _AFTER_NO)
    return False


@inner_kernel
def _tree_fault(head: Ints, first: int, end: int, visited: Ints) -> int:
    for token in range(first, end):
        if head[token] >= end:
            return _OUTSIDE
        visited[token] = -1
    for token in range(first, end):
        at = token
        while at >= 0 and visited[at] < 0:
            visited[at] = token
            at = head[at]
        if at >= 0 and visited[at] == token:
            return _CYCLE
    return 0


@kernel
def scan(
    data: Bytes, lines: int, columns: tuple[int, ...], width: int, open_ended: bool, vertical: bool
) -> tuple[Any, ...]:
    """Read `data`, which has `lines` line ends and ends with PADDING."""
    id_at, first_word_at, last_word_at, head_at, label_at, misc_at, sentence_at = columns
    word, written = np.empty(lines, np.int32), np.empty(lines, np.int32)
    head, label = np.empty(lines, np.int32), np.empty(lines, np.int32)
    spaced, visited = np.empty(lines, np.bool_), np.empty(lines, np.int32)
    first_token, position = np.zeros(lines + 1, np.int32), np.empty(lines, np.int64)
    word_slots: Ints = np.zeros(1 << 17, np.int32)
    label_slots: Ints = np.zeros(1 << 10, np.int32)
    word_spans, label_spans = np.empty((lines, 2), np.int32), np.empty((lines, 2), np.int32)
    comments, broken = np.empty((lines, 2), np.int64), np.empty((lines, 2), np.int64)
    before = np.empty(_MOST_FIELDS + 2, np.int64)  # the position before each field
    tokens = sentences = words = labels = commented = faulty = longest = 0
    opened, fault, last_fault = -1, 0, 0  # where the open sentence began, and what is wrong
    range_word, range_end, range_spaced = -1, 0, True
    open_sentence, skipped = -1, 0

    after = 0
    for _ in range(lines):
        start = after + (3 if _chunk(data, after, after + 3) == _BOM else 0)
        end, fields = _split_line(data, start, before)
        after = end + 1
        end -= end > start and byte_at(data, end - 1) == _CR
        before[min(fields, _MOST_FIELDS)] = end

        blank = _blank(data, start, end)
        if vertical and fields == 1 and byte_at(data, start) == _LESS:
            opening = _chunk(data, start, start + 4)
            blank = opening == _SENTENCE_END or _chunk(data, start, start + 3) in _SENTENCE_STARTS
            if opening == _GLUE and tokens:
                spaced[tokens - 1] = False
            elif not blank and end - start > 8 and byte_at(data, start + 2) != _SPACE:
                comments[commented, 0], comments[commented, 1] = start, end  # perhaps a document
                commented += 1
            if not blank:
                continue
        elif not vertical and byte_at(data, start) == _HASH:
            last_fault = 0
            if eight_bytes_at(data, start) in (_NEWDOC, _META, _SPEAKER):
                comments[commented, 0], comments[commented, 1] = start, end
                commented += 1
            continue
        whole = fields == width or (
            fields > width and (open_ended or _blank(data, before[width], end))
        )
        first = first_token[sentences]
        number, number_end = -1, 0
        if whole and id_at >= 0:
            number, number_end = _token_number(data, before[id_at] + 1)
        empty_node = number >= 0 and byte_at(data, number_end) == _DOT
        restarts = number == 1 and tokens > first and not empty_node
        if sentence_at >= 0:
            if (
                whole
                and number < 0
                and _chunk(data, before[id_at] + 1, before[id_at + 1]) == _TITLE
            ):
                continue
            this_sentence = _digits(data, before[sentence_at] + 1)[0] if whole else open_sentence
            restarts, open_sentence = this_sentence != open_sentence, this_sentence

        if opened >= 0 and (blank or restarts):
            fault = fault or _tree_fault(head, first, tokens, visited)
            if fault:
                tokens = first
                broken[faulty, 0], broken[faulty, 1] = opened, fault
                faulty += fault != _FRAGMENT
            elif tokens > first:
                position[sentences] = opened
                sentences += 1
                first_token[sentences] = first = tokens
            longest = max(longest, start - opened)
            opened, fault, last_fault = -1, 0, fault
        if blank:
            continue
        if opened < 0:
            opened, range_word, range_end = start, -1, 0
            skipped = number - 1 if sentence_at >= 0 else 0  # ids before this sentence's
            # A line break inside a token leaves scraps that belong to the sentence before.
            fault = _FRAGMENT if last_fault and byte_at(data, start) == _TAB else 0
        if not whole:
            fault = fault or _COLUMNS
            continue
        if empty_node:
            continue

        if 2 * words > len(word_slots):
            word_slots = _grown(data, word_slots, word_spans, words)
        if 2 * labels > len(label_slots):
            label_slots = _grown(data, label_slots, label_spans, labels)
        word_start, word_end = before[first_word_at] + 1, before[last_word_at + 1]
        this_word = _intern(data, word_start, word_end, word_slots, word_spans, words)
        words += this_word == words
        space = misc_at < 0 or not _no_space_after(data, before[misc_at] + 1, before[misc_at + 1])
        if byte_at(data, number_end) == _DASH and number >= 0:
            range_word, range_end, range_spaced = this_word, _digits(data, number_end + 1)[0], space
            continue

        if id_at >= 0 and (
            number - skipped != tokens - first + 1 or number_end != before[id_at + 1]
        ):
            fault = fault or _NUMBERING
        governor, governor_end = _token_number(data, before[head_at] + 1)
        if governor < 0 or governor_end != before[head_at + 1]:
            written_root = _UNDERSCORE if sentence_at >= 0 else _DASH if vertical else 0
            if (
                _chunk(data, before[head_at] + 1, before[head_at + 1]) != written_root
                or not written_root
            ):
                fault = fault or _NO_HEAD
        elif sentence_at >= 0:
            governor -= skipped
            fault = fault or (_OUTSIDE if governor < 1 else 0)
        label_start, label_end = before[label_at] + 1, before[label_at + 1]
        label[tokens] = _intern(data, label_start, label_end, label_slots, label_spans, labels)
        labels += label[tokens] == labels
        head[tokens] = first + governor - 1 if governor > 0 else -1
        word[tokens], written[tokens], spaced[tokens] = this_word, this_word, space
        if 0 < number <= range_end:
            written[tokens], spaced[tokens], range_word = range_word, range_spaced, -1
        tokens += 1

    return (
        (word[:tokens], written[:tokens], spaced[:tokens], head[:tokens], label[:tokens]),
        (first_token[: sentences + 1], position[:sentences], longest),
        (word_spans[:words], label_spans[:labels], comments[:commented], broken[:faulty]),
    )


@kernel
def gather(data: Bytes, spans: Ints) -> tuple[Ints, Bytes]:
    """The spans side by side, as the offsets and the bytes of an Arrow string array."""
    offsets = np.zeros(len(spans) + 1, np.int32)
    offsets[1:] = np.cumsum(spans[:, 1] - spans[:, 0])
    joined = np.empty(offsets[-1], np.uint8)
    for row in range(len(spans)):
        for step in range(spans[row, 1] - spans[row, 0]):
            joined[offsets[row] + step] = data[spans[row, 0] + step]
    return offsets, joined
