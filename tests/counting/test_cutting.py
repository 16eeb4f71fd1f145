"""Nothing that a run reports depends on how its input was cut, packed or encoded."""

import pytest

from tests.support.corpora import COMPRESSORS, counts, rows, sentence, write
from tests.support.plain_reader import plain_counts
from tests.support.trees import random_documents

CYCLE = sentence("Doubt/NOUN/2/nsubj gnaws/VERB/1/acl")
DOCUMENTS = random_documents("ud", 11, 6, sentences=3)
TEXT = "".join(document + CYCLE * (number % 2) for number, document in enumerate(DOCUMENTS))


def result(run):
    tables = "counts", "nouns", "document_counts", "document_nouns", "occurrences", "sentences"
    return {name: sorted(rows(run, name)) for name in tables} | {
        "documents": rows(run, "documents", "id", "sentences", "tokens"),
        "skipped": rows(run, "skipped", "line", "cause"),
    }


@pytest.fixture
def whole(extract, tmp_path):
    return result(extract(write(tmp_path / "whole" / "c.conllu", TEXT)))


@pytest.mark.parametrize("size", [64, 1111, 7000])
def test_any_piece_size_gives_the_same_run(extract, tmp_path, whole, size):
    text = TEXT if size > 64 else DOCUMENTS[0][: DOCUMENTS[0].index("\n\n") + 2] + CYCLE + CYCLE
    path = write(tmp_path / "c.conllu", text)
    expected = whole if size > 64 else result(extract(path))
    assert result(extract(path, settings={"extract.piece_bytes": size})) == expected


def test_broken_sentences_have_their_line_in_the_file(extract, tmp_path):
    run = extract(write(tmp_path / "c.conllu", TEXT), settings={"extract.piece_bytes": 3000})
    lines = [n for n, line in enumerate(TEXT.split("\n"), 1) if line.startswith("1\tDoubt")]
    assert len(lines) == 3
    assert rows(run, "skipped", "line", "cause") == [(n, "the heads form a cycle") for n in lines]
    assert counts(run) == plain_counts("".join(DOCUMENTS), "ud", "en")


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_streams_give_the_same_run(extract, tmp_path, whole, suffix):
    data, compress = TEXT.encode(), COMPRESSORS[suffix]
    # Two streams in one file, as parallel compressors and `cat` write them.
    path = write(tmp_path / f"c.conllu.{suffix}", compress(data[:5001]) + compress(data[5001:]))
    assert result(extract(path, settings={"extract.piece_bytes": 5000})) == whole


@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\n", "utf-16")])
def test_line_ends_and_encodings_give_the_same_run(extract, tmp_path, whole, newline, encoding):
    path = write(tmp_path / "c.conllu", TEXT.replace("\n", newline).encode(encoding))
    run = extract(path, encoding=encoding, settings={"extract.piece_bytes": 5000})
    assert result(run) == whole


def test_a_file_for_each_document_gives_the_same_run(extract, tmp_path, whole):
    for number, document in enumerate(DOCUMENTS):
        write(tmp_path / "split" / f"{9 - number}.conllu", document.rstrip("\n"))
    assert result(extract(tmp_path / "split")) == whole | {"skipped": []}
