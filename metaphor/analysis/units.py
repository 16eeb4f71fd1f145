"""Which documents hang together, which make a group, and which are compared only as peers."""

from typing import Any, NamedTuple

import numpy as np

from metaphor.analysis.documents import Documents
from metaphor.analysis.expressions import Expressions
from metaphor.arrays import Ints, Mask
from metaphor.errors import MetaphorError

_MOST_GROUPS = 1000
_SPEAKERS, _ORIGINS = ("author", "speaker"), ("outlet", "country")
_ENOUGH_ORIGINS = 5  # in the usual group; fewer say too little about their own spread


class Units(NamedTuple):
    field: str
    codes: Ints  # for each document
    names: list[Any]

    def behind(self, documents: Ints) -> dict[str, Any]:
        """Of some hits, given by their documents: how many units have one, and which has most."""
        if not len(documents):
            return {"units": 0}
        codes, counts = np.unique(self.codes[documents], return_counts=True)
        top, share = str(self.names[codes[counts.argmax()]]), counts.max() / len(documents)
        return {"units": len(codes), "top_unit": top, "top_share": round(float(share), 3)}


def units_of(documents: Documents, unit: str | None, by: str | None = None) -> Units:
    by = by and documents.field(by)
    field = documents.field(unit or _usual_unit(documents, by))
    if field == by:
        raise MetaphorError(
            f"Each {'document' if by == 'id' else by} would be a group of one unit, whose spread "
            "cannot be known. Choose another field for --by, or a smaller --unit."
        )
    codes, names = documents.codes(field)
    # A document with no author is its own.
    alone = np.flatnonzero(codes < 0)
    codes[alone] = len(names) + np.arange(len(alone))
    names += documents.table["id"].take(alone).to_pylist()
    return Units("document" if field == "id" else field, codes, names)


def _usual_unit(documents: Documents, by: str | None) -> str:
    """Whoever speaks; else where the text is from, if that leaves units enough; else its id."""
    fields = set(documents.fields) - {by}
    if speaker := next(filter(fields.__contains__, _SPEAKERS), None):
        return speaker
    group = documents.codes(by)[0] if by else np.zeros(len(documents), np.int64)
    for field in filter(fields.__contains__, _ORIGINS):
        pairs = np.unique(np.column_stack([group, documents.codes(field)[0]]), axis=0)
        units = np.unique(pairs[(pairs >= 0).all(axis=1), 0], return_counts=True)[1]
        if len(units) and np.median(units) >= _ENOUGH_ORIGINS:
            return field
    return "id"


def known(expressions: Expressions, codes: Ints, kept: Mask, field: str) -> Ints:
    """A field's codes, with -1 for the documents that are not kept. Blanks are reported."""
    if blank := int((kept & (codes < 0)).sum()):
        if blank == kept.sum():
            raise MetaphorError(f"None of the documents has a value for {field}.")
        expressions.note(f"Left out: {blank:,} of {kept.sum():,} documents, which have no {field}.")
    return np.where(kept, codes, -1)


def groups_of(expressions: Expressions, by: str, kept: Mask) -> tuple[Ints, list[Any]]:
    """Each document's group, or -1; and the values that the kept documents have."""
    codes, values = expressions.documents.codes(by)
    group = known(expressions, codes, kept, by)
    present = np.unique(group[group >= 0])
    if len(present) > _MOST_GROUPS:
        raise MetaphorError(
            f"'{by}' has {len(present):,} values in these documents, and at most "
            f"{_MOST_GROUPS:,} groups can be compared. Narrow them with --where."
        )
    return np.where(group < 0, -1, np.searchsorted(present, group)), [values[n] for n in present]


def strata_of(expressions: Expressions, within: str | None, groups: Ints) -> Ints:
    if not within:
        return np.zeros(len(groups), np.int64)
    strata = known(expressions, expressions.documents.codes(within)[0], groups >= 0, within)
    kept = strata >= 0
    if len(np.unique(np.column_stack([strata, groups])[kept], axis=0)) == len(
        np.unique(strata[kept])
    ):
        raise MetaphorError(
            f"No {within} has text in two of the groups or periods, so there is nothing to compare "
            "within it. Leave out --within, or use --unit."
        )
    return strata
