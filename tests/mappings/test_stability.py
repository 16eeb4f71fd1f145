from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from metaphor.counting.stored import Corpus
from metaphor.mappings.stability import counts_by_unit, resampled_associations
from metaphor.store.reader import StoredRun


def test_counts_by_document_are_those_of_the_text(modelless):
    pair = {"noun": "hatred", "relation": "dobj", "predicate": "stoke", "preposition": ""}
    corpus = Corpus(StoredRun.open(modelless.folder))
    counts = counts_by_unit(corpus, pa.Table.from_pylist([pair]))
    written = [s.count("They stoke the hatred .") for s in modelless.corpus.sentences.values()]
    assert counts.toarray().tolist() == [written]


def test_evidence_from_one_document_vanishes_when_that_is_not_drawn():
    profiles = SimpleNamespace(count=np.array([40, 40]), association=np.array([5.0, 5.0]))
    counts = sparse.csr_array([[1] * 40, [40] + [0] * 39])
    spread, single = resampled_associations(profiles, np.arange(2), counts, 2000, 0)
    np.testing.assert_allclose(spread, 5, rtol=1e-5)
    assert (single == 0).mean() == pytest.approx((39 / 40) ** 40, abs=0.04)
