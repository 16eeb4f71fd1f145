import random

import pytest

from tests.support.corpora import counts, rows, write
from tests.support.trees import random_sentence


def document(name, sentences):
    return f"# newdoc id = {name}\n" + "".join(sentences)


@pytest.fixture(scope="module")
def stories():
    rng = random.Random(0)
    return [[random_sentence("ud", rng) for _ in range(40)] for _ in range(12)]


@pytest.mark.parametrize("piece_bytes", [1 << 20, 9000])
def test_reprints_count_once_in_every_table(extract, tmp_path, stories, piece_bytes):
    originals = "".join(document(f"a{n:02}", story) for n, story in enumerate(stories))
    edited = stories[3][:-2] + stories[4][:1]
    reprints = [document(f"b{n:02}", edited if n % 2 else stories[3]) for n in range(10)]
    clean = extract(write(tmp_path / "clean/c.conllu", originals))
    path = write(tmp_path / "wire/c.conllu", "".join([*reprints[:5], originals, *reprints[5:]]))
    run = extract(path, settings={"extract.piece_bytes": piece_bytes})
    assert rows(run, "duplicates", "id", "copy_of") == [(f"b{n:02}", "a03") for n in range(10)]
    for table in "counts", "nouns", "documents", "document_counts", "document_nouns", "sentences":
        assert sorted(rows(run, table)) == sorted(rows(clean, table)), table


def test_duplicates_can_be_kept(extract, tmp_path, stories):
    path = write(tmp_path / "c.conllu", document("a", stories[0]) + document("b", stories[0]))
    once, kept = extract(path), extract(path, settings={"extract.duplicates": "keep"})
    assert counts(kept) == counts(once) + counts(once)
    assert kept.table("duplicates").empty


def test_documents_that_share_a_third_of_their_text_are_both_counted(extract, tmp_path, stories):
    text = document("a", stories[0]) + document("b", stories[0][:13] + stories[1][13:])
    assert extract(write(tmp_path / "c.conllu", text)).table("duplicates").empty


def test_a_duplicates_metadata_row_is_not_reported_as_stray(extract, tmp_path, stories):
    path = write(tmp_path / "c.conllu", document("a", stories[0]) + document("b", stories[0]))
    run = extract(path, metadata=write(tmp_path / "m.csv", "id,year\na,1990\nb,1991\n"))
    assert rows(run, "documents", "id", "year") == [("a", 1990)]
    assert run.manifest["stages"]["documents"]["counters"]["rows_without_document"]["count"] == 0
