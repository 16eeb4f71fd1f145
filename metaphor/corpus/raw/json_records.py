"""Records in JSON: one on each line, or in an array, which an object may wrap."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from typing import Any

from metaphor.corpus.raw.records import (
    LONGEST_DOCUMENT,
    RawOptions,
    Record,
    numbered_lines,
    table_record,
    text_columns,
)
from metaphor.corpus.streams import Source, Utf8
from metaphor.errors import MetaphorError

_FIRST_EVENTS = 5000  # keys and values, among which the records are looked for
_DEEPEST = 100
_STEP = 1 << 16


def read_json_lines(
    source: Source, options: RawOptions, wanted: Container[int] | None = None
) -> Iterator[Record]:
    """A line that is not `wanted` is not decoded."""
    for number, line in numbered_lines(source):
        if (wanted is None or number in wanted) and not line.isspace():
            where = f"{source.name}, line {number}"
            try:
                row = json.loads(line.lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError) as error:
                raise MetaphorError(
                    f"{where}: not valid JSON ({getattr(error, 'msg', 'nested too deeply')}). "
                    "JSON Lines has one whole object on each line."
                ) from None
            yield _record(row, number, where, options)


def find_records(source: Source, options: RawOptions) -> tuple[str, list[str]]:
    """The path to the outermost objects that have a text, or else to any; and their keys."""
    keys: dict[str, dict[str, None]] = defaultdict(dict)
    with _events(source) as events:
        for (path, event, key), (_, value, _) in pairwise(islice(events, _FIRST_EVENTS)):
            is_record = path.rpartition(".")[2] in ("", "item")
            if event == "map_key" and is_record and not value.startswith("start"):
                keys[path][key] = None

    def rank(path: str) -> tuple[bool, bool, bool, int]:
        surely, perhaps = (text_columns(keys[path], options, loosely) for loosely in (False, True))
        return not surely, not perhaps, not surely and not path, len(path.split(".")) + bool(path)

    best = min(keys, key=rank, default="")
    return best, list(keys[best])


def read_json(source: Source, options: RawOptions) -> Iterator[Record]:
    import ijson

    path, _ = find_records(source, options)
    with _events(source) as events:
        for number, row in enumerate(ijson.items(events, path), 1):
            yield _record(row, number, f"{source.name}, record {number}", options)


@contextmanager
def _events(source: Source) -> Iterator[Iterator[tuple[str, str, Any]]]:
    import ijson

    since_event = 0

    def pieces() -> Iterator[str]:
        nonlocal since_event
        while piece := text.read(max(_STEP, since_event)):
            if (since_event := since_event + len(piece)) > 2 * LONGEST_DOCUMENT:
                raise MetaphorError(
                    f"{source.name}: a value is longer than {LONGEST_DOCUMENT:,} characters."
                )
            yield piece

    def events() -> Iterator[tuple[str, str, Any]]:
        nonlocal since_event
        flat = ijson.basic_parse(Utf8(pieces()), multiple_values=True, use_float=True)
        for event in ijson.parse(flat):
            if event[0].count(".") > _DEEPEST:
                raise MetaphorError(f"{source.name} is nested more than {_DEEPEST} levels deep.")
            since_event = 0
            yield event

    with source.text() as text:
        try:
            yield events()
        except ijson.JSONError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise MetaphorError(f"{source.name} is not valid JSON ({cause}).") from None


def _record(row: Any, number: int, where: str, options: RawOptions) -> Record:
    if not isinstance(row, dict):
        raise MetaphorError(f'{where}: this is not a record with a "text" field.')
    return table_record(row, number, where, options)
