"""A refit on top of the tagger: a logistic regression from coded hits to the uncoded ones.

It starts from the tagger's own log odds, so with little to learn from it changes little.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import optimize, sparse, special

from metaphor.analysis.expressions import Expressions, Selection
from metaphor.analysis.hits import Hits
from metaphor.analysis.refitted import log_odds, refitted_scores
from metaphor.arrays import Floats, Ints, Mask
from metaphor.errors import MetaphorError
from metaphor.evaluation.sampling import check_writable
from metaphor.store.decisions import Entry, add_change
from metaphor.vectors.pretrained import word_vectors

FEWEST = 10  # accepted hits, and rejected ones
NO_REFIT: Entry = {"kind": "refit", "terms": None}
_FOLDS = 5
_SLOPES = {"score": 1.0, "mipvu": 0.0}  # where the fit starts
# The standard deviations of the priors, in log odds.
_SLOPE_PRIOR, _VECTOR_PRIOR = 0.5, {"predicate": 1.0, "noun": 0.7}
_TERM_PRIOR = {"predicate": 1.0, "noun": 0.5, "source": 0.5, "relation": 0.5}
_SMALLEST_TERM = 0.02


class Refit(NamedTuple):
    entry: Entry  # for the store
    gain: pa.Table


def ask_for_refit(expressions: Expressions, use: bool | None) -> pa.Table:
    run = expressions.run
    if use is not None:
        check_writable(run)
    if use is False:
        add_change(run.folder, "", [NO_REFIT])
        expressions.note("Uncoded hits have the tagger's own scores again.")
        return pa.table({})
    found = refit(expressions)
    dropped, added = changes_by(expressions, found.entry)
    if use:
        add_change(run.folder, "", [found.entry])
    expressions.note(
        f"The refit {'drops' if use else 'would drop'} {dropped:,} uncoded hits and "
        f"{'adds' if use else 'add'} {added:,}. "
        + ("Draw a new sample to correct what it leaves." if use else "--use takes it up.")
    )
    return found.gain


def refit(expressions: Expressions) -> Refit:
    """From the hits that were coded one by one, as the tagger had them."""
    decisions, stored = expressions.judgement.decisions, expressions.stored
    rows = zip(expressions.review.rows_of(stored, decisions), decisions, strict=True)
    counts = {row: decision.outcome.share >= 0.5 for row, decision in rows if row is not None}
    hits, accepted = stored.take(np.array([*counts], np.int64)), np.array([*counts.values()], bool)
    if min(accepted.sum(), (~accepted).sum()) < FEWEST:
        raise MetaphorError(
            f"A refit needs {FEWEST} accepted and {FEWEST} rejected hits, each coded by itself. "
            f"There are {accepted.sum():,} and {(~accepted).sum():,}."
        )
    lang, cut = expressions.lang, expressions.cut
    gain = gain_table(accepted, hits["score"], cross_validated(hits, accepted, lang), cut)
    model = expressions.run.counters("expressions").get("model")
    entry = {"kind": "refit", "model": model, "gain": gain.to_pylist()}
    return Refit(entry | fit(hits, accepted, lang), gain)


def changes_by(expressions: Expressions, entry: Entry) -> tuple[int, int]:
    """How many of the tagger's uncoded hits a refit drops, and how many it adds."""
    with expressions.quiet():
        judgements = (replace(expressions.judgement, refit=r, samples=[]) for r in (None, entry))
        before, after = (expressions.rejudged(j).select(Selection())["row"] for j in judgements)
    return len(np.setdiff1d(before, after, True)), len(np.setdiff1d(after, before, True))


def cross_validated(hits: Hits, accepted: Mask, lang: str) -> Floats:
    """Each hit's score by a fit that saw nothing of its document or, with few, of its sentence."""
    few = len(np.unique(hits["document"])) < 2 * _FOLDS
    fold = np.unique(hits.place if few else hits["document"], return_inverse=True)[1] % _FOLDS
    hits, scores = _compact(hits), hits["score"].copy()
    for held in (fold == number for number in np.unique(fold)):
        if not held.all():
            fitted = fit(hits.take(~held), accepted[~held], lang)
            scores[held] = refitted_scores(hits.take(held), fitted)
    return scores


def gain_table(accepted: Mask, before: Floats, after: Floats, cut: float) -> pa.Table:
    def row(name: str, scores: Floats) -> dict[str, Any]:
        tagged = scores >= cut
        right = int((tagged & accepted).sum())
        return {
            "scores": name,
            "coded": len(accepted),
            "precision": right / max(1, int(tagged.sum())),
            "recall": right / int(accepted.sum()),
            "f1": 2 * right / int(tagged.sum() + accepted.sum()),
            "accuracy": float((tagged == accepted).mean()),
        }

    return pa.Table.from_pylist([row("tagger", before), row("refit", after)])


def fit(hits: Hits, accepted: Mask, lang: str) -> dict[str, Any]:
    """What `refitted_scores` needs. Every word in `hits.names` gets its term, coded or not."""
    vectors = {c: prior * word_vectors(hits.names[c], lang) for c, prior in _VECTOR_PRIOR.items()}
    odds = np.column_stack([log_odds(hits[column]) for column in _SLOPES])
    centre, usual = odds.mean(axis=0), np.array([*_SLOPES.values()])
    seen = {column: np.unique(hits[column], return_inverse=True) for column in _TERM_PRIOR}
    blocks = [np.ones((len(hits), 1)), _SLOPE_PRIOR * (odds - centre)]
    blocks += [vectors[column][hits[column]] for column in vectors]
    blocks += [_TERM_PRIOR[column] * _indicators(codes) for column, (_, codes) in seen.items()]
    weights = _logistic(sparse.hstack([*map(sparse.csr_array, blocks)]), odds @ usual, accepted)

    intercept, slopes, *rest = np.split(weights, np.cumsum([b.shape[1] for b in blocks])[:-1])
    terms = {column: np.zeros(len(hits.names[column])) for column in _TERM_PRIOR}
    for column, direction in zip(vectors, rest, strict=False):
        terms[column] += vectors[column] @ direction
    for (column, (codes, _)), own in zip(seen.items(), rest[len(vectors) :], strict=True):
        terms[column][codes] += _TERM_PRIOR[column] * own
    return {
        "intercept": float(intercept[0] - _SLOPE_PRIOR * slopes @ centre),
        "slopes": dict(zip(_SLOPES, (usual + _SLOPE_PRIOR * slopes).tolist(), strict=True)),
        "least": float(np.sort(hits["score"])[min(FEWEST, len(hits)) - 1]),
        "terms": {
            column: {
                hits.names[column][code]: round(float(values[code]), 2)
                for code in np.flatnonzero(np.abs(values) >= _SMALLEST_TERM)
            }
            for column, values in terms.items()
        },
    }


def _indicators(codes: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _logistic(inputs: Any, offset: Floats, accepted: Mask) -> Floats:
    """With a standard normal prior on each weight. scikit-learn's regression takes no offset."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = offset + inputs @ weights
        value = np.logaddexp(0, odds).sum() - odds @ accepted + weights @ weights / 2
        return value, inputs.T @ (special.expit(odds) - accepted) + weights

    return np.asarray(optimize.minimize(loss, np.zeros(inputs.shape[1]), (), "L-BFGS-B", True).x)


def _compact(hits: Hits) -> Hits:
    """With only the words that occur in it."""
    for column in _TERM_PRIOR:
        used, codes = np.unique(hits[column], return_inverse=True)
        hits = hits.with_text(column, codes, [hits.names[column][code] for code in used])
    return hits
