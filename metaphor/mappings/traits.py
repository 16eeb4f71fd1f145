"""What sort of thing each word names.

A first guess, from the model or with none, is refined with the corpus: words that keep the same
company, and nouns that take the same predicates, are mostly of the same sort.
"""

import tomllib
from collections.abc import Callable
from importlib.resources import files

import numpy as np

from metaphor.arrays import Floats, Ints, sigmoid
from metaphor.mappings.lexicon import Traits, regression

# Replaces each clustered noun's values with the mean over its neighbours in the graph.
Smooth = Callable[[Floats], Floats]

# How much each kind of anchor counts towards a trait.
_CONCRETE = {"thing": 0.4, "nature": 0.4, "person": 0.1, "place": 0.1}
_ABSTRACT = {"feeling": 0.25, "idea": 0.5, "state": 0.25}
_PHYSICAL = {"thing": 1.0, "nature": 1.0, "place": 0.25}
_TOPICAL = {"feeling": 1.0, "idea": 1.0, "state": 1.0, "group": 0.3, "action": 0.5}
_MEASURING = {"amount": 1.0, "time": 0.7}
_DECISIVENESS = 12


def anchors() -> dict[str, list[str]]:
    kinds = tomllib.loads((files(__package__) / "anchors.toml").read_text("utf-8"))
    return {kind: words.split() for kind, words in kinds.items()}


def from_anchors(
    words: list[str], model: Floats, corpus: Floats, nouns: Ints, smooth: Smooth
) -> Traits:
    row_of, kinds = {word: row for row, word in enumerate(words)}, anchors()
    examples = model[[row_of[word] for listed in kinds.values() for word in listed]]
    labels = np.repeat(np.eye(len(kinds)), list(map(len, kinds.values())), axis=0)

    def mix(shares: dict[str, float]) -> Floats:
        return np.array([shares.get(kind, 0) for kind in kinds], np.float32)

    centres = (labels / labels.sum(axis=0)).T @ examples
    concreteness = _refined(
        model @ ((mix(_CONCRETE) - mix(_ABSTRACT)) @ centres), corpus, nouns, smooth
    )

    guess = model @ regression(examples, labels - labels.mean(axis=0), 2)
    usual = guess[nouns].mean(axis=0)
    by_company = usual + 1.5 * corpus @ regression(corpus[nouns], guess[nouns] - usual)
    odds = np.exp(_DECISIVENESS * (2 * guess + smooth(guess) + by_company) / 4)
    kind = odds / odds.sum(axis=1, keepdims=True)
    physical = kind @ mix(_PHYSICAL) * sigmoid(2 * concreteness)
    return Traits(concreteness, physical, kind @ mix(_TOPICAL), kind @ mix(_MEASURING))


def from_length(words: list[str], corpus: Floats, nouns: Ints, smooth: Smooth) -> Traits:
    """With no anchors: abstract words tend to be derived, and so to be longer."""
    guess = -np.log([len(word) + 1 for word in words]).astype(np.float32)
    concreteness = _refined(guess, corpus, nouns, smooth)
    physical = sigmoid(2 * (concreteness - 1))
    return Traits(concreteness, physical, sigmoid(-2 * concreteness), np.zeros_like(physical))


def _refined(guess: Floats, corpus: Floats, nouns: Ints, smooth: Smooth) -> Floats:
    def standardised(values: Floats) -> Floats:
        return np.asarray((values - values[nouns].mean()) / max(float(values[nouns].std()), 1e-6))

    guess = standardised(guess)
    values = standardised(guess + standardised(corpus @ regression(corpus[nouns], guess[nouns])))
    values[nouns] = standardised(smooth(values))[nouns]
    return values
