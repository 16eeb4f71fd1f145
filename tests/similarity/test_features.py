from math import log

import numpy as np
import pyarrow as pa
from scipy import sparse

from metaphor.similarity.features import association, feature_matrix


def counts(*rows):
    names = ["noun", "relation", "predicate", "preposition", "count"]
    return pa.table(list(zip(*rows, strict=True)), names)


STUDY = [
    counts(("sea", "iobj", "flow", "into", 2), ("sea", "amod", "deep", "", 5)),
    counts(
        ("sea", "iobj", "flow", "from", 1),
        ("river", "subj", "flow", "", 4),
        ("tap", "subj", "flow", "", 9),
    ),
]


def cells(corpora, relations=("subj", "iobj"), **options):
    matrix = feature_matrix(corpora, ["river", "sea"], relations, **options)
    return matrix.feature_names(), *(part.toarray().tolist() for part in matrix.counts)


def test_only_the_chosen_nouns_and_relations_count_and_features_are_sorted():
    names = ["flow-from-iobj", "flow-into-iobj", "flow-subj"]
    assert cells([STUDY]) == cells([STUDY[::-1]]) == (names, [[0, 0, 4], [1, 2, 0]])


def test_without_prepositions_their_features_merge():
    assert cells([STUDY], prepositions=False) == (["flow-iobj", "flow-subj"], [[0, 4], [3, 0]])


def test_the_frequency_cut_sees_both_corpora_but_their_counts_stay_apart():
    general = [counts(("river", "iobj", "flow", "into", 1))]
    expected = ["flow-into-iobj", "flow-subj"], [[0, 4], [2, 0]], [[1, 0], [0, 0]]
    assert cells([STUDY, general], min_count=3) == expected


def test_a_relation_that_never_occurs_gives_no_features():
    assert cells([STUDY], ["genitive"]) == ([], [[], []])


def test_association_is_positive_pmi_times_log_count():
    found = association(sparse.csr_array([[6, 2], [0, 0], [1, 3]])).toarray()
    expected = [[log(6 * 12 / (8 * 7)) * log(7), 0], [0, 0], [0, log(3 * 12 / (4 * 5)) * log(4)]]
    np.testing.assert_allclose(found, expected)
