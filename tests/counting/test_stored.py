from collections import Counter

import numpy as np
import pytest

from metaphor.counting.stored import Corpus
from metaphor.store.reader import StoredRun
from tests.support.corpora import PAIR, clause, counts, rows, sentence, write
from tests.support.plain_reader import plain_counts
from tests.support.trees import random_documents

DOCUMENTS = random_documents("clearnlp", 5, 12)


@pytest.fixture
def run(extract, tmp_path):
    path = write(tmp_path / "c.conllu", "".join(DOCUMENTS))
    return extract(path, out=tmp_path / "run", settings={"extract.piece_bytes": 12_000})


def test_each_document_has_its_own_counts_once_and_they_sum_to_the_total(run):
    expected = [
        (f"clearnlp-{number:03}", *pair, count)
        for number, text in enumerate(DOCUMENTS)
        for pair, count in plain_counts(text, "clearnlp", "en").items()
    ]
    assert sorted(rows(run, "document_counts", "document", *PAIR, "count")) == sorted(expected)
    assert counts(run, "document_counts") == counts(run)


def test_noun_frequencies_count_every_noun_token(run):
    lines = (line.split("\t") for line in "".join(DOCUMENTS).splitlines())
    expected = Counter((line[2].lower(),) for line in lines if line[3:4] == ["NOUN"])
    assert {(noun,): count for noun, count in rows(run, "nouns")} == expected
    assert counts(run, "document_nouns", ["noun"]) == expected


def test_offsets_point_at_the_noun_and_its_predicate(run):
    shown = run.table("occurrences").merge(run.table("sentences"), on=["document", "sentence"])
    assert len(shown) == counts(run).total()
    for row in shown.itertuples():
        assert row.text[row.noun_start : row.noun_end].lower() == row.noun
        assert row.text[row.predicate_start : row.predicate_end].lower() == row.predicate.split()[0]


def test_sentences_are_found_by_document_and_number(run, tmp_path):
    row_of = {name: row for row, name in enumerate(run.table("documents")["id"])}
    names, numbers, texts = zip(*rows(run, "sentences")[::-1], strict=True)
    corpus = Corpus(StoredRun.open(tmp_path / "run"))
    assert corpus.texts(np.array([row_of[n] for n in names]), np.array(numbers)) == list(texts)


def test_text_shows_contractions_and_spacing_as_written(extract, tmp_path):
    text = sentence(
        "Ola/NOUN/0/root de/ADP/4/case el/DET/4/det año/NOUN/1/nmod/SpaceAfter=No ./PUNCT/1/punct"
    ).replace("2\tde", "2-3\tdel" + "\t_" * 8 + "\n2\tde")
    run = extract(write(tmp_path / "c.conllu", text), lang="es")
    assert rows(run, "sentences", "text") == [("Ola del año.",)]
    assert rows(run, "occurrences", "noun_start", "noun_end") == [(8, 11)]


def test_documents_without_an_id_are_named_after_their_file(extract, tmp_path):
    text = f"{clause('a')}# newdoc\n{clause('b')}# newdoc id = x = 1\n{clause('c')}"
    write(tmp_path / "in" / "1990" / "talk.conllu", text)
    run = extract(tmp_path / "in")
    expected = [("1990/talk", "a"), ("1990/talk:1", "b"), ("x = 1", "c")]
    assert rows(run, "document_counts", "document", "noun") == expected
