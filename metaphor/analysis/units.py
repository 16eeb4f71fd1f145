"""Which documents hang together, and which are compared only with each other."""

from typing import Any, NamedTuple

import numpy as np

from metaphor.arrays import Ints, Mask
from metaphor.errors import MetaphorError
from metaphor.mappings.questions import Questions


class Units(NamedTuple):
    field: str
    codes: Ints  # for each document
    names: list[Any]


def units_of(questions: Questions, unit: str | None, by: str | None = None) -> Units:
    """By default the author, if there is one and authors are not what is compared."""
    documents = questions.documents
    by = by and documents.field(by)
    field = documents.field(
        unit or ("author" if "author" in documents.fields and by != "author" else "id")
    )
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


def known(questions: Questions, codes: Ints, kept: Mask, field: str) -> Ints:
    """A field's codes, with -1 for the documents that are not kept. Blanks are reported."""
    if blank := int((kept & (codes < 0)).sum()):
        if blank == kept.sum():
            raise MetaphorError(f"None of the documents has a value for {field}.")
        questions.note(f"Left out: {blank:,} of {kept.sum():,} documents, which have no {field}.")
    return np.where(kept, codes, -1)


def strata_of(questions: Questions, within: str | None, groups: Ints) -> Ints:
    if not within:
        return np.zeros(len(groups), np.int64)
    strata = known(questions, questions.documents.codes(within)[0], groups >= 0, within)
    kept = strata >= 0
    if len(np.unique(np.column_stack([strata, groups])[kept], axis=0)) == len(
        np.unique(strata[kept])
    ):
        raise MetaphorError(
            f"No {within} has text in two of the groups or periods, so there is nothing to compare "
            "within it. Leave out --within, or use --unit."
        )
    return strata
