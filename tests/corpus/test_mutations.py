"""Damage to one sentence never crashes the reader, spreads to others or goes unreported."""

import random

import pytest

from metaphor.corpus.parsed.columns import read_columns
from metaphor.corpus.parsed.layouts import known_layouts
from metaphor.errors import MetaphorError
from tests.support.corpora import clause, counters, rows, write
from tests.support.trees import random_documents, random_sentence

CONLLU = known_layouts()["conllu"]
SCRAPS = [
    "\t",
    "\n",
    "\n\n",
    "\r",
    " ",
    "0",
    "1",
    "99999999999",
    "-",
    ".",
    "_",
    "\0",
    "é",
    "\u2028",
]


def mutated(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice([*SCRAPS, "", ""]) + text[at + rng.choice([0, 1, 1, 5]) :]


def test_a_damaged_sentence_is_read_whole_or_reported_and_its_neighbours_are_untouched():
    before, after, reported = clause("before"), clause("after"), 0
    for seed in range(1500):
        rng = random.Random(seed)
        valid = random_sentence("ud", rng).rstrip("\n")
        damaged = mutated(valid, rng)
        batch = read_columns([f"{before}{damaged}\n\n{after}".encode()], CONLLU)
        texts = batch.text.to_pylist()
        assert (texts[0], texts[-1]) == ("before grow", "after grow"), seed
        reported += bool(batch.broken)
        # A dash or a dot in an id makes a valid line that is not a token.
        ids = (line.partition("\t")[0] for line in damaged.split("\n"))
        if not batch.broken and not any("-" in id_ or "." in id_ for id_ in ids):
            assert len(batch.word) == len(valid.split("\n")) + 4, seed
    assert 300 < reported < 1400


def test_each_of_two_damaged_neighbours_is_reported():
    lost_id = "# sent_id = 2\n" + clause("b").removeprefix("1")
    batch = read_columns([(clause("a").replace("\t2\t", "\t9\t") + lost_id).encode()], CONLLU)
    assert len(batch.broken) == 2


@pytest.mark.parametrize("seed", range(6))
def test_a_file_damaged_all_over_reads_the_same_however_it_is_cut(extract, tmp_path, seed):
    rng, text = random.Random(seed), "".join(random_documents("ud", seed, 5, sentences=4))
    for _ in range(40):
        text = mutated(text, rng)
    path = write(tmp_path / "c.conllu", text)
    whole, cut = (
        extract(path, settings={"extract.max_broken": 1, "extract.piece_bytes": size})
        for size in (1 << 20, 2500)
    )
    assert counters(whole)["broken_sentences"] > 0
    for table in "counts", "skipped", "documents", "sentences":
        assert sorted(rows(cut, table)) == sorted(rows(whole, table))


def test_random_bytes_are_refused(extract, tmp_path):
    with pytest.raises(MetaphorError, match=r"noise\.conllu"):
        extract(write(tmp_path / "noise.conllu", random.Random(0).randbytes(5000)))
