import pytest

from metaphor import MetaphorError
from tests.planted import BARE, RARE, TERM


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("povrety", "does not occur as a noun.*Near spellings: poverty"),
        ("ignite", "does not occur as a noun"),
        (RARE, f"occurs once but is not among the run's 84 nouns.*--word '{RARE}'"),
        (BARE, "occurs 2 times, but never with a predicate"),
        (TERM, f"counted only on request.*--word '{TERM}'"),
    ],
)
def test_a_word_without_a_concept_gets_its_reason(modelless, word, reason):
    with pytest.raises(MetaphorError, match=reason):
        modelless.run.concepts(word)
    with pytest.raises(MetaphorError, match=reason):
        modelless.run.targets(word, method="hgfc")


@pytest.mark.parametrize(
    "question",
    [("targets", "fier"), ("sources", "fier"), ("examples", "fier", "hatred")],
    ids=lambda question: question[0],
)
def test_without_a_model_every_question_refuses_an_unknown_word(modelless, question):
    with pytest.raises(MetaphorError, match=r"'fier' does not occur.*Near spellings: .*fire"):
        getattr(modelless.run, question[0])(*question[1:])
