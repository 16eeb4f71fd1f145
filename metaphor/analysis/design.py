"""A question's documents by unit, group and stratum: the cells that the statistics need."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from metaphor.analysis.mentions import summed
from metaphor.analysis.statistics import Cells
from metaphor.analysis.tally import Mapping, Tally
from metaphor.arrays import Floats, Ints


@dataclass
class Design:
    """Each document's cell, or -1 if it is left out; and each cell's unit, group and stratum."""

    cell: Ints
    unit: Ints
    group: Ints
    stratum: Ints
    _last: tuple[object, Ints, Cells] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, unit: Ints, group: Ints, stratum: Ints) -> "Design":
        """From the documents' codes. A negative one leaves its document out."""
        codes = np.column_stack([unit, group, stratum])
        kept, cell = (codes >= 0).all(axis=1), np.full(len(unit), -1)
        distinct, cell[kept] = np.unique(codes[kept], axis=0, return_inverse=True)
        return cls(cell, *distinct.T.copy())

    def sums(self, by_document: Floats | Ints) -> Floats:
        return np.bincount(self.cell + 1, by_document, len(self.unit) + 1)[1:]

    def by_group(self, by_document: Floats | Ints, groups: int) -> Floats:
        return np.bincount(self.group, self.sums(by_document), groups)

    def groups_of(self, documents: Ints) -> Ints:
        return np.append(self.group, -1)[self.cell[documents]]

    def cells(self, tally: Tally, mapping: Mapping, per: str) -> Cells:
        """Each noun of the target makes strata of its own, so that like is compared with like."""
        keys, empty = self._without_hits(tally, mapping.target, per)
        own = self.cell[tally.document[mapping.hits]]
        wanted = tally.noun_rows(mapping, per) * len(self.unit) + own
        at = np.searchsorted(keys, wanted)
        kept = (own >= 0) & (keys[at] == wanted)
        at, hits, size = at[kept], mapping.hits[kept], len(empty.hits)
        weight, error, stratum = (tally.hits[name][hits] for name in ("weight", "error", "stratum"))
        cells = empty._replace(hits=np.bincount(at, weight, size))
        if not (judged := stratum >= 0).any():
            return cells
        entries = error[judged].astype(float), (stratum[judged], at[judged])
        return cells._replace(doubt=sparse.csr_array(entries, (stratum.max() + 1, size)))

    def _without_hits(self, tally: Tally, target: str, per: str) -> tuple[Ints, Cells]:
        """Also a key for each, and one beyond all. One target's mappings come one after another."""
        if not self._last or self._last[0] != (tally, target, per):
            noun, document, amount = tally.exposure_by_noun(target, per)
            cell, size = self.cell[document], len(self.unit)
            noun, cell, amount = summed([(np.where(cell < 0, -1, noun), cell, amount)], size)
            stratum = noun * (self.stratum.max(initial=0) + 1) + self.stratum[cell]
            codes = self.unit[cell], self.group[cell], stratum
            cells = Cells(0.0 * amount, 1.0 * amount, *codes, np.zeros((0, len(cell))))
            self._last = (tally, target, per), np.append(noun * size + cell, 1 << 62), cells
        return self._last[1:]
