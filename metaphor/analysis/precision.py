"""Correcting counts by judged samples: each hit counts as its chance of being metaphorical."""

from typing import Any, NamedTuple

import numpy as np

from metaphor.analysis.expressions import Expressions, Found, Selection
from metaphor.arrays import Floats, Ints

_PRIOR = 2  # judged hits that the estimate of the wider set is worth


class Correction(NamedTuple):
    weight: Floats  # for each hit
    error: Floats  # its standard error
    stratum: Ints  # Hits of one stratum err together; -1 where nothing was judged.


def hit_keys(expressions: Expressions, found: Found) -> list[tuple[Any, ...]]:
    """What names each hit in any later result of the run."""
    ids = expressions.text.documents.table["id"].take(found.hits["document"])
    columns = ids, found.hits["sentence"], found.hits["noun_start"], found.hits["predicate_start"]
    return list(zip(*(column.to_pylist() for column in columns), strict=True))


def correction(expressions: Expressions, found: Found) -> Correction:
    size, samples = len(found.hits), expressions.model.judgement.samples
    result = Correction(np.ones(size), np.zeros(size), np.full(size, -1))
    if not samples:
        return result
    row_of = {key: row for row, key in enumerate(hit_keys(expressions, found))}
    scopes = [expressions.quietly().find(Selection(**sample["selection"])) for sample in samples]
    # Where samples overlap, the narrower one knows better, and so comes later.
    for sample, scope in sorted(zip(samples, scopes, strict=True), key=lambda s: -len(s[1].hits)):
        keys = hit_keys(expressions, scope)
        rows = np.array([row_of.get(key, -1) for key in keys], np.int64)
        if (own := _estimate(expressions, sample, scope, keys)) is not None:
            own.stratum[:] += result.stratum.max(initial=-1) + 1
            for ours, theirs in zip(result, own, strict=True):
                ours[rows[rows >= 0]] = theirs[rows >= 0]
    if corrected := int((result.stratum >= 0).sum()):
        expressions.note(f"Rates are corrected by judged samples, for {corrected:,} of the hits.")
    return result


def _estimate(
    expressions: Expressions, sample: dict[str, Any], scope: Found, keys: list[tuple[Any, ...]]
) -> Correction | None:
    """From the whole sample down to a group, its source and its pair, as far as the data go."""
    given = {tuple(item["hit"]): item["accepted"] for item in sample["items"]}
    verdict = np.array([given.get(key, np.nan) for key in keys])
    if not (judged := ~np.isnan(verdict)).any():
        return None
    document, pair = (scope.hits[name].to_numpy() for name in ("document", "pair"))
    by = sample["by"]
    group = 1 + expressions.text.documents.codes(by)[0][document] if by else 0 * document
    source = scope.of_hits("source").combine_chunks().dictionary_encode().indices.to_numpy()

    def refined(wider: Floats, codes: Ints, prior: float) -> tuple[Floats, Floats, Ints]:
        codes = np.unique(codes, return_inverse=True)[1]
        count = np.bincount(codes, judged)[codes] + prior
        return (
            (np.bincount(codes, np.nan_to_num(verdict))[codes] + prior * wider) / count,
            count,
            codes,
        )

    overall = np.full(len(verdict), verdict[judged].mean())
    of_group = refined(overall, group, 1)[0]
    of_source, count, stratum = refined(of_group, group * (source.max() + 1) + source, _PRIOR)
    of_pair = refined(of_source, group * (pair.max() + 1) + pair, _PRIOR)[0]
    # Never quite 0 or 1: ten accepted hits of ten still leave some doubt.
    middling = (of_source * count + 1) / (count + 2)
    error = np.sqrt(middling * (1 - middling) / (count + 1))
    return Correction(np.where(judged, verdict, of_pair), error * ~judged, stratum)
