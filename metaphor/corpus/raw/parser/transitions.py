"""spaCy's greedy arc-eager parser, as one compiled loop over a passage.

It is the non-monotonic kind (Honnibal and Johnson, 2015): a left arc may replace a head, and a
word that is reduced without one goes back to the buffer.
"""

from typing import Any

import numpy as np

from metaphor.arrays import Floats, Ints, Mask
from metaphor.runtime.compiled import kernel, summing_kernel

_MOVES = "SDLRB"
_SHIFT, _REDUCE, _LEFT, _RIGHT, _BREAK = range(len(_MOVES))
_FEATURES = 8
_DEPTH = 3  # of the stack, as far as the network looks


class Transitions:
    def __init__(self, parser: Any) -> None:
        lower, upper = parser.model.get_ref("lower"), parser.model.get_ref("upper")
        narrowing = parser.model.get_ref("tok2vec").layers[-1]
        self._narrow = narrowing.get_param("W").T, narrowing.get_param("b")
        weights = lower.get_param("W")  # features x hidden units x pieces x inputs
        self._lower = weights.transpose(3, 0, 2, 1).reshape(weights.shape[3], -1)
        absent = lower.get_param("pad")[0].transpose(0, 2, 1).reshape(_FEATURES, -1)
        count = parser.moves.n_moves
        bias = upper.get_param("b")[:count].copy()
        bias[list(parser.model.attrs["unseen_classes"])] = -1e9
        arrays = absent, lower.get_param("b").T.ravel(), upper.get_param("W")[:count].T, bias
        self._network = [np.ascontiguousarray(array) for array in arrays]

        names = [parser.moves.get_class_name(move).partition("-") for move in range(count)]
        # An arc that had to be lifted for the tree to be projective is "label||its head's label".
        parts = {part for *_, label in names for part in (label, *label.split("||"))}
        self.labels = ["ROOT", *sorted(parts - {"ROOT"})]
        self._kinds = np.array([_MOVES.index(kind) for kind, *_ in names])
        self._arc_labels = np.array([self.labels.index(label) for *_, label in names])
        lifted = [label.split("||") for label in self.labels]
        self._lifted = np.array([[self.labels.index(own[at]) for own in lifted] for at in (0, -1)])

    def parse(self, vectors: Floats, lengths: Ints) -> tuple[Ints, Ints, Mask]:
        """For each token: how far off its head is, its label, and whether it starts a sentence."""
        narrowed, trees = vectors @ self._narrow[0] + self._narrow[1], []
        for passage in np.split(narrowed, np.cumsum(lengths)[:-1]):
            terms = (passage @ self._lower).reshape(len(passage), _FEATURES, -1)
            heads, labels = _parse(terms, self._kinds, self._arc_labels, *self._network)
            starts = _lower_arcs(heads, labels, self._lifted)
            trees.append((heads - np.arange(len(heads)), labels, starts))
        offsets, labels, starts = map(np.concatenate, zip(*trees, strict=True))
        return offsets, labels, starts


@summing_kernel
def _score(
    seen: Ints, terms: Floats, absent: Floats, sums: Floats, upper: Floats, scores: Floats
) -> None:
    """`sums` and `scores` come holding their biases."""
    for feature in range(_FEATURES):
        term = absent[feature] if seen[feature] < 0 else terms[seen[feature], feature]
        for i in range(len(sums)):
            sums[i] += term[i]
    units = len(upper)
    for unit in range(0, units, 4):
        a, b = max(sums[unit], sums[units + unit]), max(sums[unit + 1], sums[units + unit + 1])
        c = max(sums[unit + 2], sums[units + unit + 2])
        d = max(sums[unit + 3], sums[units + unit + 3])
        p, q, r, s = upper[unit], upper[unit + 1], upper[unit + 2], upper[unit + 3]
        for move in range(len(scores)):
            scores[move] += a * p[move] + b * q[move] + c * r[move] + d * s[move]


@kernel
def _parse(
    terms: Floats,
    kinds: Ints,
    arc_labels: Ints,
    absent: Floats,
    lower_bias: Floats,
    upper: Floats,
    upper_bias: Floats,
) -> tuple[Ints, Ints]:
    """`terms` holds what each token adds to the hidden layer, as each of the features."""
    size = len(terms)
    heads, labels = np.arange(size), np.zeros(size, np.int64)
    # Both stacks rest on some -1, which is no token; arrays by token have a last entry for it.
    stack, buffer = np.full(size + _DEPTH, -1), np.full(size + 2, -1)
    top, front = _DEPTH - 1, size + 1
    for token in range(size):
        buffer[front - token] = token
    left, right, right_before = np.full(size + 1, -1), np.full(size + 1, -1), np.full(size, -1)
    starts, returned = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    seen, valid = np.zeros(_FEATURES, np.int64), np.zeros(_BREAK + 1, np.int64)
    sums, scores = lower_bias.copy(), upper_bias.copy()
    while stack[top] >= 0 or buffer[front] >= 0:
        s, b, following = stack[top], buffer[front], buffer[front - 1]
        valid[_SHIFT] = s < 0 or (following >= 0 and not starts[b] and not returned[b])
        valid[_REDUCE] = s >= 0
        valid[_LEFT] = valid[_RIGHT] = s >= 0 and b >= 0 and not starts[b]
        valid[_BREAK] = b >= 0 and following == b + 1 and not starts[following]
        seen[0], seen[1], seen[2], seen[3] = b, following, s, stack[top - 1]
        seen[4], seen[5], seen[6], seen[7] = stack[top - 2], left[b], left[s], right[s]
        for i in range(len(sums)):
            sums[i] = lower_bias[i]
        for i in range(len(scores)):
            scores[i] = upper_bias[i]
        _score(seen, terms, absent, sums, upper, scores)
        best, highest = 0, -np.inf
        for move in range(len(scores)):
            if scores[move] > highest and valid[kinds[move]]:
                best, highest = move, scores[move]

        kind = kinds[best]
        if kind == _BREAK:
            starts[following] = True
        elif kind == _LEFT:
            if heads[s] != s:
                right[heads[s]] = right_before[s]
            heads[s], labels[s], left[b], returned[b] = b, arc_labels[best], s, False
            top -= 1
        elif kind == _REDUCE:
            if heads[s] == s and top > _DEPTH:
                front += 1
                buffer[front], returned[s] = s, True
            top -= 1
        else:
            if kind == _RIGHT:
                heads[b], labels[b], right_before[b], right[s] = s, arc_labels[best], right[s], b
            top, front = top + 1, front - 1
            stack[top] = b
    return heads, labels


@kernel
def _lower_arcs(heads: Ints, labels: Ints, lifted: Ints) -> Mask:
    """Move each lifted arc down to the nearest word of its head's label; find the sentences."""
    size = len(heads)
    first, last, queue = np.arange(size), np.arange(size), np.arange(size)
    for token in range(size):  # In a projective tree, one pass each way finds the subtrees' edges.
        first[heads[token]] = min(first[heads[token]], first[token])
        back = size - 1 - token
        last[heads[back]] = max(last[heads[back]], last[back])
    starts = np.zeros(size, np.bool_)
    for token in range(size):
        starts[first[token]] |= heads[token] == token
    for token in range(size):
        label, sought = lifted[0, labels[token]], lifted[1, labels[token]]
        if label == labels[token]:
            continue
        queue[0], done, queued = heads[token], 0, 1
        while done < queued:
            parent, done = queue[done], done + 1
            for child in range(first[parent], last[parent] + 1):
                if heads[child] == parent and child != parent and child != token:
                    if labels[child] == sought:
                        heads[token], queued = child, 0
                        break
                    queue[queued], queued = child, queued + 1
        labels[token] = label
    return starts
