"""Reading a run's parts back: occurrences, their documents and their sentences."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metaphor.arrays import Ints, Mask
from metaphor.relations import RELATIONS
from metaphor.store.parquet import groups_holding, open_table, read_table
from metaphor.store.reader import StoredRun

PAIR = ["noun", "relation", "predicate", "preposition"]
# From pairs and their hits, to the hits that count.
Allows = Callable[[pa.Table, pa.Table], Mask]
_PARTS_AT_ONCE = 64  # about 100 million tokens


@dataclass
class Part:
    url: str  # without the table's name
    segments: pa.Table

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        return read_table(f"{self.url}.{table}.parquet", columns)

    @cached_property
    def lexicon(self) -> pa.Array:
        return self.read("lexicon", ["lemma"])["lemma"].combine_chunks()

    def locate(self, sentence_rows: Ints) -> tuple[Ints, Ints]:
        """Each sentence's document, or -1 in a duplicate; and its number, from 1."""
        first, document, before = (
            self.segments[name].to_numpy()
            for name in ("first_sentence", "document", "sentences_before")
        )
        segment = np.searchsorted(first, sentence_rows, side="right") - 1
        return document[segment], before[segment] + sentence_rows - first[segment] + 1

    def find(self, pairs: pa.Table, among: str) -> pa.Table:
        """The occurrences of distinct pairs, each with its row in `pairs`."""
        noun, predicate, preposition = (
            pc.index_in(pairs[name], self.lexicon).fill_null(-1).to_numpy()
            for name in ("noun", "predicate", "preposition")
        )
        relation = pc.index_in(pairs["relation"], pa.array(RELATIONS)).to_numpy()
        rows = np.flatnonzero((noun >= 0) & (predicate >= 0) & (preposition >= 0))
        wanted = self._keys(noun[rows], relation[rows], predicate[rows], preposition[rows])
        with open_table(f"{self.url}.{among}.parquet") as file:
            groups = groups_holding(file, [(row, row) for row in np.unique(noun[rows]).tolist()])
            table = file.read_row_groups(groups, use_threads=False)
        keys = self._keys(*(table[name].to_numpy() for name in PAIR))
        match = pc.index_in(pa.array(keys), pa.array(wanted))
        table = table.filter(match.is_valid())
        flagged = "negated" in table.column_names  # Parts of version 1 lack it.
        negated = table["negated"].cast(pa.bool_()) if flagged else pa.nulls(len(table), pa.bool_())
        found = self._placed(table).append_column("negated", negated)
        return _counted_once(
            found.add_column(0, "pair", pa.array(rows[match.drop_null().to_numpy()]))
        )

    def _keys(self, noun: Ints, relation: Ints, predicate: Ints, preposition: Ints) -> Ints:
        size = len(self.lexicon)  # One part is small enough for three lemmas to fit in 64 bits.
        return (
            (noun.astype(np.int64) * len(RELATIONS) + relation) * size + predicate
        ) * size + preposition

    def _placed(self, table: pa.Table) -> pa.Table:
        row, start = table["sentence"].to_numpy(), table["noun_start"].to_numpy()
        predicate_start = start + table["predicate_shift"].to_numpy()
        document, sentence = self.locate(row)
        return pa.table(
            {
                "document": document,
                "sentence": sentence,
                "noun_start": start,
                "noun_end": start + table["noun_length"].to_numpy(),
                "predicate_start": predicate_start,
                "predicate_end": predicate_start + table["predicate_length"].to_numpy(),
            }
        )

    def occurrences(self) -> pa.Table:
        stored = self.read("occurrences")
        table = self._placed(stored)
        for index, name in enumerate(PAIR):
            spelling = pa.array(RELATIONS) if name == "relation" else self.lexicon
            table = table.add_column(2 + index, name, spelling.take(stored[name]))
        return _counted_once(table)

    def mention_counts(self) -> tuple[Ints, Ints, Ints]:
        """Rows of the lexicon, documents and counts."""
        noun, segment, count = (column.to_numpy() for column in self.read("mentions"))
        numbers, documents = (self.segments[name].to_numpy() for name in ("segment", "document"))
        document = documents[np.searchsorted(numbers, segment)]
        kept = document >= 0
        return noun[kept], document[kept], count[kept].astype(np.int64)

    def mentions(self) -> pa.Table:
        noun, document, count = self.mention_counts()
        return pa.table({"document": document, "noun": self.lexicon.take(noun), "count": count})

    def sentences(self) -> pa.Table:
        text = self.read("sentences")["text"]
        document, sentence = self.locate(np.arange(len(text)))
        return _counted_once(pa.table({"document": document, "sentence": sentence, "text": text}))

    def texts(self, rows: Ints) -> list[str]:
        with open_table(f"{self.url}.sentences.parquet") as file:
            size = file.metadata.row_group(0).num_rows
            groups, place = np.unique(rows // size, return_inverse=True)
            text = file.read_row_groups(groups.tolist(), use_threads=False)["text"]
        return list(text.take(place * size + rows % size).to_pylist())


class Corpus:
    """The counted text of a run. Documents are named by their row in its documents table."""

    def __init__(self, run: StoredRun, allows: Allows | None = None) -> None:
        self.run, self._allows = run, allows
        self._segments = run.read("segments")
        runs = pc.run_end_encode(self._segments["part"].combine_chunks())
        self._ends = runs.run_ends.to_numpy()
        self._urls = [run.folder / f"parts/{name}" for name in runs.values.to_pylist()]

    def part(self, number: int) -> Part:
        start = self._ends[number - 1] if number else 0
        return Part(self._urls[number], self._segments[start : self._ends[number]])

    def parts(self) -> Iterator[Part]:
        """In the order of their names, which are hashes: a prefix is spread over the corpus."""
        return map(self.part, range(len(self._urls)))

    def find(self, pairs: pa.Table, closed: bool = False) -> Iterator[pa.Table]:
        """The allowed occurrences of distinct pairs, from some parts at a time.

        Pairs that are `closed` compounds are found as the one `word` that each is written as.
        """
        parts, sought, among = self.parts(), pairs, "occurrences"
        if closed:
            columns = [pairs[name] for name in ("word", "relation", "word", "preposition")]
            sought, among = pa.table(columns, PAIR), "long_nouns"
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            while batch := list(islice(parts, _PARTS_AT_ONCE)):
                hits = pa.concat_tables(pool.map(lambda part: part.find(sought, among), batch))
                yield hits.filter(self._allows(pairs, hits)) if self._allows else hits

    def texts(self, document: Ints, sentence: Ints) -> list[str]:
        """The text of sentences, each given by its document and its number there."""
        first, documents, before = (
            self._segments[name].to_numpy()
            for name in ("first_sentence", "document", "sentences_before")
        )
        order = np.argsort(documents << 32 | before)
        starts = (documents << 32 | before)[order]
        segment = order[np.searchsorted(starts, document << 32 | sentence - 1, side="right") - 1]
        rows = first[segment] + sentence - 1 - before[segment]
        part = np.searchsorted(self._ends, segment, side="right")
        texts = np.empty(len(rows), object)
        for number in np.unique(part).tolist():
            texts[part == number] = self.part(number).texts(rows[part == number])
        return list(texts)

    def table(self, name: str) -> Iterator[pa.Table]:
        """One of DERIVED_TABLES, a part at a time, with documents named by their id."""
        ids = self.run.read("origins", ["id"])["id"]
        if name == "document_counts":
            tables = self._by_document((_counted(p.occurrences()) for p in self.parts()), PAIR)
        elif name == "document_nouns":
            tables = self._by_document((part.mentions() for part in self.parts()), ["noun"])
        else:
            tables = (getattr(part, name)() for part in self.parts())
        for table in tables:
            yield table.set_column(0, "document", ids.take(table["document"]))

    def _by_document(self, tables: Iterator[pa.Table], keys: list[str]) -> Iterator[pa.Table]:
        """Sums by document. One that spans several parts waits for the last of them."""
        documents = self._segments["document"].to_numpy()
        last_part = np.zeros(documents.max() + 2, np.int64)  # The last is for duplicates.
        last_part[documents] = np.searchsorted(self._ends, np.arange(len(documents)), side="right")
        waiting: list[pa.Table] = []
        for number, table in enumerate(tables):
            summed = _summed(pa.concat_tables([*waiting, table]), ["document", *keys])
            finished = last_part[summed["document"].to_numpy()] == number
            waiting = [summed.filter(~finished)]
            yield summed.filter(finished)


DERIVED_TABLES = ("document_counts", "document_nouns", "occurrences", "sentences")


def _counted_once(table: pa.Table) -> pa.Table:
    return table.filter(pc.greater_equal(table["document"], 0))


def _counted(occurrences: pa.Table) -> pa.Table:
    ones = pa.array(np.ones(len(occurrences), np.int64))
    return occurrences.select(["document", *PAIR]).append_column("count", ones)


def _summed(table: pa.Table, keys: list[str]) -> pa.Table:
    sums = table.group_by(keys).aggregate([("count", "sum")]).select([*keys, "count_sum"])
    return sums.rename_columns([*keys, "count"]).sort_by([(key, "ascending") for key in keys])
