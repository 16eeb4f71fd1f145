"""`inspect`: how the input would be read, shown without Spark."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from metaphor.corpus.formats import RAW_KINDS
from metaphor.corpus.inputs import InputFile, find_inputs
from metaphor.corpus.metadata import own_metadata
from metaphor.corpus.parsed.blocks import read_blocks
from metaphor.corpus.parsed.pieces import Piece
from metaphor.corpus.raw.documents import read_documents
from metaphor.counting.ledger import check_labels
from metaphor.counting.parts import Recipe, count_block, schemes_found, unknown_labels
from metaphor.pipeline.reading import recipe_for
from metaphor.relations import RELATIONS, feature_name
from metaphor.settings import Settings
from metaphor.store import paths

_SAMPLE = 1 << 20  # bytes
_FILES_OF_A_KIND = 3


def inspect(
    arguments: Sequence[paths.PathLike], settings: Settings, sentences: int
) -> list[dict[str, Any]]:
    """A row for the first few files of each format, and for each that is passed over."""
    inputs = find_inputs(arguments, settings.encoding, layout=settings.input.layout)
    totals, shown, rows = Counter(map(_format, inputs.files)), Counter[str](), []
    for file in inputs.files:
        shown[name := _format(file)] += 1
        if shown[name] <= _FILES_OF_A_KIND:
            found = (
                _raw(file)
                if file.kind in RAW_KINDS
                else _parsed(file, recipe_for(settings, []), sentences)
            )
            rows.append(_row(file.url, name, files=totals[name], **found))
    rows += [_row(url, "metadata table") for url in inputs.tables]
    return rows + [_row(url, f"passed over: {why}") for url, why in inputs.passed_over.items()]


def _row(url: str, name: str, **found: Any) -> dict[str, Any]:
    blank = dict.fromkeys(("columns", "scheme", "document", "metadata", "broken"))
    return {"file": paths.shown(url), "format": name, "files": 1, **blank, "sentences": [], **found}


def _format(file: InputFile) -> str:
    return file.layout.name if file.layout else file.kind


def _pairs(metadata: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in metadata.items()]


def _raw(file: InputFile) -> dict[str, Any]:
    first = next((document for document in read_documents(file) if document.text), None)
    if first is None:
        return {}
    opening = {"text": " ".join((first.text or "")[:1000].split())[:300], "relations": []}
    return {"document": first.id, "metadata": _pairs(first.metadata), "sentences": [opening]}


def _parsed(file: InputFile, recipe: Recipe, sentences: int) -> dict[str, Any]:
    block = next(read_blocks([Piece(file)], _SAMPLE, [0]), None)
    if block is None:
        return {}
    (analysed, found), batch = count_block(block, recipe), block.batch
    totals = Counter(tokens=len(batch.word), unknown_labels=int(analysed.unknown.sum()))
    check_labels(paths.shown(file.url), totals, unknown_labels(batch, recipe))
    lemmas, sentence = list(analysed.lemmas.numbers), analysed.sentence[found.noun_token]

    def relations(number: int) -> Iterator[str]:
        rows = np.flatnonzero(sentence == number)
        for row in rows[np.argsort(found.noun_token[rows], kind="stable")].tolist():
            feature = (
                lemmas[found.predicate[row]],
                RELATIONS[found.relation[row]],
                lemmas[found.preposition[row]],
            )
            yield f"{lemmas[analysed.lemma[found.noun_token[row]]]}: {feature_name(*feature)}"

    mark = batch.documents[0] if batch.documents else None
    return {
        "columns": " ".join(file.layout.columns) if file.layout else None,
        "scheme": next(
            (name for name, _ in Counter(schemes_found(analysed, recipe)).most_common()), None
        ),
        "document": (mark and mark.id) or file.stem,
        "metadata": _pairs(own_metadata(mark.metadata if mark else None)),
        "broken": [f"line {line}: {cause}" for _, line, cause in block.broken[:5]],
        "sentences": [
            {"text": batch.text[number].as_py(), "relations": list(relations(number))}
            for number in islice(np.unique(sentence).tolist(), sentences)
        ],
    }
