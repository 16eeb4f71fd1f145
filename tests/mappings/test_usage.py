import numpy as np
import pytest

from metaphor.mappings.questions import Questions
from metaphor.mappings.usage import Usage
from metaphor.store.reader import StoredRun


@pytest.fixture
def transfer(planted):
    return Questions(StoredRun.open(planted.folder), print).transfer


def test_uses_and_company_are_their_definitions_over_the_counted_pairs(transfer):
    profiles, traits = transfer.profiles, transfer.nouns.traits
    pairs = profiles.pairs(np.arange(len(profiles.count))).to_pandas()
    pairs["weight"] = np.sqrt(profiles.count)
    pairs["telling"] = (traits.physical + traits.topical)[profiles.noun]
    usual = np.average(pairs.telling, weights=pairs.weight)
    for predicate, own in pairs.groupby("predicate"):
        smoothed = np.average([*own.telling, usual], weights=[*own.weight, 2])
        assert Usage(transfer).company([predicate])[0] == pytest.approx(smoothed - usual, abs=1e-5)
        assert Usage(transfer).uses([predicate]).sum() == len(own)


def test_a_verb_said_of_things_and_topics_keeps_the_better_company(transfer):
    kindle, publish, hire = Usage(transfer).company(["kindle", "publish", "hire"])
    assert kindle > max(publish, hire)


def test_a_word_that_the_run_lacks_is_rare_and_has_no_company(transfer):
    usage, words = Usage(transfer), ["poverty", "zeppelin"]
    assert usage.rarity(words).tolist() == pytest.approx([0, 3])
    assert usage.company(words)[1] == usage.uses(words)[1].sum() == 0
