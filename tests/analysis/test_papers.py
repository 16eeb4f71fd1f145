import re
from collections import Counter

import pytest

from metaphor import MetaphorError
from tests.planted import BARE, DOMAIN_OF, METAPHORS, PLURALS, RARE, TERM

pytestmark = pytest.mark.parametrize("method", ["hgfc", "ward"])


@pytest.mark.parametrize(("source", "target"), METAPHORS.items())
def test_they_link_domains_that_share_predicates(modelless, method, source, target):
    rows = modelless.run.targets(source, method=method)
    assert {DOMAIN_OF[label] for label in rows.label} - {source} == {target}
    assert all(source not in nouns for nouns in rows.nouns)


@pytest.mark.parametrize(("question", "word"), [("targets", "disease"), ("sources", "poverty")])
def test_rows_are_ranked_and_each_has_a_real_marked_sentence(modelless, method, question, word):
    rows = getattr(modelless.run, question)(word, method=method, top=10)
    assert rows["rank"].tolist() == list(range(1, len(rows) + 1)) != []
    assert rows.score.is_monotonic_decreasing and set(rows.method) == {method}
    for row in rows.itertuples():
        assert row.example.replace("**", "") in modelless.corpus.sentences[row.document]
        marked = set(re.findall(r"\*\*(.+?)\*\*", row.example.lower()))
        nouns = row.nouns if question == "targets" else [word]
        assert marked & set(row.predicates)
        assert marked & {form for noun in nouns for form in (noun, PLURALS.get(noun))}


def test_a_rows_hits_are_the_pairs_that_were_written(modelless, method):
    row = modelless.run.targets("Diseases", method=method).iloc[0]
    hits = modelless.run.examples("disease", row.label, top=None, concept=True, method=method)
    found = Counter(zip(hits.noun, hits.relation, hits.predicate, strict=True))
    assert found == {pair: modelless.corpus.counts[pair] for pair in found}
    assert len(hits) == row["count"] and len(found) >= 5


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("povrety", "does not occur as a noun.*Near spellings: poverty"),
        (RARE, f"occurs once but is not among the run's 84 nouns.*--word '{RARE}'"),
        (BARE, "occurs 2 times, but never with a predicate"),
        (TERM, f"clustered only on request.*--word '{TERM}'"),
    ],
)
def test_a_word_without_a_concept_gets_its_reason(modelless, method, word, reason):
    with pytest.raises(MetaphorError, match=reason):
        modelless.run.concepts(word)
    with pytest.raises(MetaphorError, match=reason):
        modelless.run.targets(word, method=method)
