"""Correcting counts by judged samples: each hit counts as its chance of being metaphorical."""

from typing import NamedTuple

import numpy as np

from metaphor.analysis.hits import Hits
from metaphor.arrays import Floats, Ints

_PRIOR = 2  # judged hits that the estimate of the wider set is worth


class Scope(NamedTuple):
    """The hits that a sample was drawn from."""

    rows: Ints
    group: Ints  # for each row; the groups were sampled apart
    verdict: Floats  # for each row; NaN outside the sample


def weighted(hits: Hits, scopes: list[Scope]) -> Hits:
    """Adds each hit's `weight`, that weight's standard `error`, and its `stratum`.

    The hits of one stratum err together. It is -1 where no sample says anything.
    """
    weight, error = np.ones(len(hits), np.float32), np.zeros(len(hits), np.float32)
    stratum = np.full(len(hits), -1, np.int32)
    # Where samples overlap, the narrower one knows better, and so comes later.
    for scope in sorted(scopes, key=lambda scope: -len(scope.rows)):
        if not np.isnan(scope.verdict).all():
            weight[scope.rows], error[scope.rows], codes = _estimate(hits.take(scope.rows), scope)
            stratum[scope.rows] = codes + stratum.max() + 1
    decided = ~np.isnan(hits["verdict"])
    weight[decided], error[decided] = 1, 0
    return hits.with_columns(weight=weight, error=error, stratum=stratum)


def _estimate(hits: Hits, scope: Scope) -> tuple[Floats, Floats, Ints]:
    """From the whole sample down to a group, its source and its pair, as far as the data go."""
    judged, accepted = ~np.isnan(scope.verdict), np.nan_to_num(scope.verdict)

    def refined(wider: Floats, prior: float, *keys: Ints) -> tuple[Floats, Floats, Ints]:
        codes = np.zeros(len(hits), np.int64)
        for key in keys:
            codes = np.unique(codes * (key.max() + 1) + key, return_inverse=True)[1]
        count = np.bincount(codes, judged)[codes] + prior
        return (np.bincount(codes, accepted)[codes] + prior * wider) / count, count, codes

    overall = np.full(len(hits), accepted[judged].mean())
    of_group = refined(overall, 1, scope.group)[0]
    of_source, count, stratum = refined(of_group, _PRIOR, scope.group, hits["source"])
    of_pair = refined(of_source, _PRIOR, scope.group, hits["predicate"], hits["noun"])[0]
    # Never quite 0 or 1: ten accepted hits of ten still leave some doubt.
    middling = (of_source * count + 1) / (count + 2)
    return of_pair, np.sqrt(middling * (1 - middling) / (count + 1)), stratum
