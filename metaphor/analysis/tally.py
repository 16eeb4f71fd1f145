"""Hits and exposures by mapping and document, and by the cells that the statistics need."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from metaphor.analysis.expressions import ANY, Expressions, Found
from metaphor.analysis.precision import correction
from metaphor.analysis.statistics import Cells
from metaphor.arrays import Floats, Ints
from metaphor.counting.stored import Part
from metaphor.errors import MetaphorError
from metaphor.mappings.evidence import best_first, examples_of

PER = ("mention", "token")
_LISTED = 6


class Mapping(NamedTuple):
    source: str
    target: str
    hits: Ints  # rows of the found hits


class Tally:
    def __init__(self, expressions: Expressions, found: Found) -> None:
        self.expressions, self.found = expressions, found
        self.documents = expressions.text.documents
        self.document: Ints = found.hits["document"].to_numpy()
        self.correction = correction(expressions, found)

    def mappings(self, by_source: bool = True, by_target: bool = True) -> list[Mapping]:
        """Those that have a hit, in the order of their names."""
        pairs, pair = self.found.pairs, self.found.hits["pair"].to_numpy()
        ends = (
            pairs[end].to_pylist() if apart else [ANY] * len(pairs)
            for end, apart in (("source", by_source), ("target", by_target))
        )
        names = list(zip(*ends, strict=True))
        number = {name: at for at, name in enumerate(sorted(set(names)))}
        mapping = np.array([number[name] for name in names], np.int64)[pair]
        order = np.argsort(mapping, kind="stable")
        rows = np.split(order, np.searchsorted(mapping[order], np.arange(1, len(number))))
        return [
            Mapping(s, t, hits) for (s, t), hits in zip(number, rows, strict=False) if len(hits)
        ]

    def mentions(self, target: str) -> Floats:
        """For each document. ANY stands for every noun that can be a target."""
        rows, matrix = self._mentions
        if target == ANY and ANY not in rows:
            return self.nouns[0]
        entries = slice(*matrix.indptr[rows[target] : rows[target] + 2])
        return np.bincount(matrix.indices[entries], matrix.data[entries], len(self.documents))

    @cached_property
    def nouns(self) -> tuple[Floats, Floats]:
        """For each document, its mentions of the nouns that the run knows, and of all nouns."""
        matrix = self._mentions[1]
        return matrix[:-1].sum(axis=0), matrix.sum(axis=0)

    @cached_property
    def _mentions(self) -> tuple[dict[str, int], sparse.csr_array]:
        """Rows for the targets, for the other known nouns, and for the unknown ones."""
        targets = self.found.target_nouns
        row_of = dict.fromkeys(self.expressions.model.profiles.nouns, len(targets))
        row_of |= {noun: row for row, nouns in enumerate(targets.values()) for noun in nouns}
        known, rows = pa.array(list(row_of)), np.array([*row_of.values(), len(targets) + 1])
        shape = len(targets) + 2, len(self.documents)

        def of_part(part: Part) -> sparse.csr_array:
            noun, document, count = part.mention_counts()
            row = rows[pc.index_in(part.lexicon, known).fill_null(-1).to_numpy()]
            return sparse.csr_array((count.astype(float), (row[noun], document)), shape)

        # A compound mentions its first part, though that is no noun of its own in the text.
        closed = self.found.of_hits("word").is_valid().to_numpy(zero_copy_only=False)
        inside = [row_of[noun] for noun in self.found.of_hits("noun").filter(closed).to_pylist()]
        matrix = sparse.csr_array((np.ones(len(inside)), (inside, self.document[closed])), shape)
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            matrix = sum(pool.map(of_part, self.expressions.text.corpus.parts()), matrix)
        return {name: row for row, name in enumerate(targets)}, matrix

    def exposure(self, target: str, per: str) -> Floats:
        if per not in PER:
            raise MetaphorError(f"Rates are per {' or per '.join(PER)}, not per '{per}'.")
        return self.mentions(target) if per == "mention" else self.documents.tokens.astype(float)

    def precision(self, hits: Ints) -> float | None:
        """The share of these hits that counts; None where nothing was judged."""
        judged = (self.correction.stratum[hits] >= 0).any()
        return round(float(self.correction.weight[hits].mean()), 3) if judged else None

    def evidence(self, rows: list[Ints]) -> list[dict[str, Any]]:
        """For each set of hits: its commonest nouns and predicates, and one sentence."""
        pairs, pair = self.found.pairs, self.found.hits["pair"].to_numpy()
        nouns, predicates = pairs["noun"].to_pylist(), pairs["predicate"].to_pylist()
        found, shown = [], []
        for hits in rows:
            own = pair[hits].tolist()
            counts = Counter(map(nouns.__getitem__, own)), Counter(map(predicates.__getitem__, own))
            listed = ([word for word, _ in words.most_common(_LISTED)] for words in counts)
            found.append(dict(zip(("nouns", "predicates"), listed, strict=True)))
            if own:
                weights = np.bincount(pair[hits], self.correction.weight[hits] + 1e-9)
                shown.append(
                    best_first(self.found.hits.take(hits[pair[hits] == weights.argmax()]))[:1]
                )
        hits = pa.concat_tables([self.found.hits[:0], *shown])
        examples = iter(examples_of(self.expressions.text.corpus, hits))
        return [row | (next(examples) if row["nouns"] else {}) for row in found]


@dataclass
class Design:
    """Each document's cell, or -1 if it is left out; and each cell's unit, group and stratum."""

    cell: Ints
    unit: Ints
    group: Ints
    stratum: Ints

    @classmethod
    def of(cls, unit: Ints, group: Ints, stratum: Ints) -> "Design":
        """From the documents' codes. A negative one leaves its document out."""
        codes = np.column_stack([unit, group, stratum])
        kept, cell = (codes >= 0).all(axis=1), np.full(len(unit), -1)
        distinct, cell[kept] = np.unique(codes[kept], axis=0, return_inverse=True)
        return cls(cell, *distinct.T)

    def sums(self, by_document: Floats | Ints) -> Floats:
        return np.bincount(self.cell + 1, by_document, len(self.unit) + 1)[1:]

    def by_group(self, by_document: Floats | Ints, groups: int) -> Floats:
        return np.bincount(self.group, self.sums(by_document), groups)

    def groups_of(self, documents: Ints) -> Ints:
        return np.append(self.group, -1)[self.cell[documents]]

    def cells(self, tally: Tally, hits: Ints, exposure: Floats) -> Cells:
        """`exposure` is each document's. Cells with none are left out."""
        hits = hits[self.cell[tally.document[hits]] >= 0]
        cell, size = self.cell[tally.document[hits]], len(self.unit)
        weight, error, stratum = (values[hits] for values in tally.correction)
        judged = stratum >= 0
        at = stratum[judged], cell[judged]
        doubt = sparse.csr_array((error[judged], at), (stratum.max(initial=-1) + 1, size))
        codes, sums = (self.unit, self.group, self.stratum), self.sums(exposure)
        return Cells(np.bincount(cell, weight, size), sums, *codes, doubt).take(sums > 0)
