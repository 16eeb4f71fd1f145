"""Documents in raw input: plain text and JSON Lines."""

import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

from metaphor.corpus.inputs import InputFile
from metaphor.corpus.streams import open_text
from metaphor.errors import MetaphorError
from metaphor.store import paths

LONGEST_DOCUMENT = 100_000_000  # characters; the longest novels have a tenth of this


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    metadata: dict[str, Any]
    file: str
    line: int


def read_documents(file: InputFile, lines: Container[int] | None = None) -> Iterator[Document]:
    """The documents of a file, or only those that start on the given lines."""
    with open_text(file.url, file.encoding) as stream:
        if file.kind == "text":
            text = _bounded(stream.read(LONGEST_DOCUMENT + 1), paths.shown(file.url))
            yield Document(" ".join(file.stem.split()), text, {}, file.name, 1)
            return
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_DOCUMENT + 1), ""), 1):
            if (lines is None or number in lines) and not line.isspace():
                yield _record(line, file, number)


def _bounded(text: str, where: str) -> str:
    if len(text) > LONGEST_DOCUMENT:
        raise MetaphorError(
            f"{where}: a document is longer than {LONGEST_DOCUMENT:,} characters. "
            "Split it into its parts."
        )
    return text


def _record(line: str, file: InputFile, number: int) -> Document:
    where = f"{paths.shown(file.url)}, line {number}"
    try:
        record = json.loads(_bounded(line, where).lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        raise MetaphorError(
            f"{where}: not valid JSON ({getattr(error, 'msg', 'nested too deeply')}). "
            "JSON Lines has one whole object on each line."
        ) from None
    names = {name.strip().lower(): name for name in record} if isinstance(record, dict) else {}
    if "text" not in names:
        has = f" Its fields are: {', '.join(names.values())}." if names else ""
        raise MetaphorError(f'{where}: the line is not an object with a "text" field.{has}')
    text = record.pop("text" if "text" in record else names["text"])
    if not isinstance(text, str | None):
        raise MetaphorError(f'{where}: the "text" field is not a string.')
    given = record.pop(names["id"]) if "id" in names else None
    identifier = " ".join(str("" if given is None else given).split()) or f"{file.stem}:{number}"
    # JSON can spell half of a surrogate pair, as in a tweet that was cut short. UTF-8 cannot.
    identifier, text = (s.encode("utf-8", "replace").decode() for s in (identifier, text or ""))
    return Document(identifier, text, record, file.name, number)
