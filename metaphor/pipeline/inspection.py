"""`inspect`: how the input would be read, shown without Spark."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from metaphor.corpus.formats import RAW_KINDS
from metaphor.corpus.inputs import InputFile, find_inputs
from metaphor.corpus.metadata import own_metadata
from metaphor.corpus.naming import INPUT_FOLDER
from metaphor.corpus.parsed.blocks import read_blocks
from metaphor.corpus.parsed.pieces import Piece
from metaphor.corpus.raw.documents import Document, read_documents
from metaphor.corpus.raw.records import RawOptions
from metaphor.corpus.sheets import column_key
from metaphor.counting.ledger import check_labels
from metaphor.counting.parts import Recipe, count_block, schemes_found, unknown_labels
from metaphor.pipeline.reading import recipe_for
from metaphor.relations import RELATIONS, feature_name
from metaphor.settings import Settings
from metaphor.store import paths

_SAMPLE = 1 << 20  # bytes
_FILES_OF_A_KIND = 3
_MOST_READ = 100_000_000  # characters of a raw format, after which documents are not counted
_OPENING = 600  # characters
_FACTS = """columns scheme documents documents_in_all read_whole fields document metadata broken
    skipped""".split()


def inspect(
    arguments: Sequence[paths.PathLike], settings: Settings, sentences: int
) -> list[dict[str, Any]]:
    """A row for the first few files of each format, and for each that is passed over."""
    layout, options = settings.input.layout, RawOptions.of(settings)
    inputs = find_inputs(arguments, settings.encoding, layout=layout, options=options)
    formats, rows = defaultdict(list), []
    for file in inputs.files:
        formats[_format(file)].append(file)
    for name, files in formats.items():
        shown, recipe = files[:_FILES_OF_A_KIND], recipe_for(settings, [])
        found = _raw(files) if name in RAW_KINDS else [_parsed(f, recipe, sentences) for f in shown]
        for file, facts in zip(shown, found, strict=False):
            rows.append(_row(file.url, name, files=len(files), **facts))
    rows += [_row(url, "metadata table") for url in inputs.tables]
    return rows + [_row(url, f"passed over: {why}") for url, why in inputs.passed_over.items()]


def _row(url: str, name: str, **found: Any) -> dict[str, Any]:
    blank = dict.fromkeys(_FACTS)
    return {"file": paths.shown(url), "format": name, "files": 1, **blank, "sentences": [], **found}


def _format(file: InputFile) -> str:
    return file.layout.name if file.layout else file.kind


def _pairs(metadata: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in metadata.items()]


def _raw(files: list[InputFile]) -> list[dict[str, Any]]:
    """The facts of each file that was reached."""
    found, unread = list[dict[str, Any]](), _MOST_READ
    for file in files:
        facts: dict[str, Any] = {"documents": 0, "fields": {}, "skipped": []}
        for document in read_documents(file) if unread > 0 else ():
            if not document.text or document.text.isspace():
                facts["skipped"].append(f"{document.id} ({document.skipped or 'no text'})")
                continue
            if not facts["documents"]:
                facts |= _first(document)
            facts["documents"] += 1
            facts["fields"] |= dict.fromkeys(_fields(document))
            if (unread := unread - len(document.text)) <= 0:
                break
        found.append(facts | {"fields": list(facts["fields"]), "skipped": facts["skipped"][:5]})
    in_all = {"documents_in_all": sum(f["documents"] for f in found), "read_whole": unread > 0}
    return [facts | in_all for facts in found]


def _fields(document: Document) -> dict[str, Any]:
    return {column_key(k): v for k, v in document.metadata.items() if k != INPUT_FOLDER}


def _first(document: Document) -> dict[str, Any]:
    text = " ".join((document.text or "").strip()[: 2 * _OPENING].split())[:_OPENING]
    return {
        "document": document.id,
        "metadata": _pairs(_fields(document)),
        "sentences": [{"text": text, "relations": []}],
    }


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
