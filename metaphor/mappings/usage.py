"""What a run's counts say of single words. Any word may be asked about."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from metaphor.arrays import Floats, Ints, Mask
from metaphor.mappings.transfer import Transfer
from metaphor.relations import RELATIONS

_USUAL_NOUNS = 2  # added to every predicate's own, so that one or two of those prove little
_FREQUENT = 7e-4  # of all nouns in the text
_RAREST = 3.0  # Below a twentieth of that, nouns are all alike.


class Usage:
    def __init__(self, transfer: Transfer) -> None:
        self._transfer, self._profiles = transfer, transfer.profiles

    @cached_property
    def counted(self) -> Mask:
        """Which relations the run's features have in any number."""
        features = np.bincount(self._transfer.relation, minlength=len(RELATIONS))
        return np.asarray(features > 0.01 * features.sum())

    def uses(self, words: Sequence[str]) -> Floats:
        """Words x relations: how many nouns take each as their predicate."""
        transfer = self._transfer
        feature = transfer.feature_word.astype(np.int64) * len(RELATIONS) + transfer.relation
        uses = np.bincount(feature[self._profiles.feature], None, self._size * len(RELATIONS))
        return self._of(words, uses.reshape(-1, len(RELATIONS)))

    def company(self, words: Sequence[str]) -> Floats:
        """How much more than others each predicate takes things and topics.

        A live image is said of both, as "kindle" is. A pale one goes with plans, amounts and acts.
        """
        transfer, profiles = self._transfer, self._profiles
        traits, weight = transfer.nouns.traits, np.sqrt(profiles.count)
        telling = (traits.physical + traits.topical)[profiles.noun]
        excess = weight * (telling - np.average(telling, weights=weight))
        predicate = transfer.feature_word[profiles.feature]
        sums, nouns = (np.bincount(predicate, values, self._size) for values in (excess, weight))
        return self._of(words, sums / (nouns + _USUAL_NOUNS))

    def rarity(self, words: Sequence[str]) -> Floats:
        """0 for a frequent noun. Rare ones have worse vectors, and many are a parser's slips."""
        frequency = self._profiles.frequency
        shares = np.bincount(self._transfer.noun_word, frequency / frequency.sum(), self._size)
        return -np.log(np.clip(self._of(words, shares) / _FREQUENT, np.exp(-_RAREST), 1))

    @property
    def _size(self) -> int:
        return len(self._transfer.lexicon.row_of) + 1  # The last row is for words that it lacks.

    def _of(self, words: Sequence[str], by_word: Floats | Ints) -> Floats:
        return by_word[self._transfer.lexicon.rows(words)].astype(np.float32)
