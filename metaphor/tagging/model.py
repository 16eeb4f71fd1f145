"""The trained network, on ONNX Runtime. docs/model.md describes it, and training/ makes it.

It has three parts. `words` reads each distinct word once, `tokens` reads a word among its
neighbours, and `targets` picks what a metaphorical word speaks of.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from metaphor.arrays import Floats, Ints, Mask
from metaphor.runtime.onnx import session
from metaphor.tagging.context import context_of, sentence_bags
from metaphor.tagging.domains import DOMAINS, domains_of
from metaphor.tagging.fixed_terms import in_fixed_terms
from metaphor.tagging.sentences import Sentences, WordClass
from metaphor.tagging.targets import candidates_of, past_shells
from metaphor.tagging.weights import WEIGHTS
from metaphor.tagging.words import Entry, Words, describe, look_up

CPU = "CPUExecutionProvider"
_ROWS = 128  # read at once; their activations stay in the processor's cache
_DECIMALS = 3


class Judged(NamedTuple):
    """A value for each of some tokens."""

    score: Floats
    mipvu: Floats
    as_pair: Floats
    source: Ints  # a place in DOMAINS


class Tagger:
    def __init__(self, provider: str) -> None:
        self._parts = {
            name: session((WEIGHTS / f"{name}.onnx").read_bytes(), provider)
            for name in ("words", "tokens", "targets")
        }

    def run(self, part: str, **inputs: Any) -> list[Any]:
        return list(self._parts[part].run(None, inputs))

    def read_words(self, entries: list[Entry], lang: str) -> list[Any]:
        features, identity = describe(entries, lang)
        read = [
            self.run("words", features=features[some], identity=identity[some])
            for some in _steps(len(entries))
        ]
        return list(map(np.concatenate, zip(*read, strict=True)))

    def nearest_domain(self, word: str, lang: str) -> str:
        """For a noun or a verb on its own."""
        entries = [look_up(word, kind, lang) for kind in (WordClass.NOUN, WordClass.VERB)]
        *_, guesses = self.read_words(entries, lang)
        return (*domains_of(word, lang), DOMAINS[guesses.sum(axis=0).argmax()])[0]


@cache
def load_tagger(provider: str = CPU) -> Tagger:
    return Tagger(provider)


def _steps(count: int) -> Iterator[slice]:
    """At least one, so that no rows still give arrays of the right kind."""
    return (slice(first, first + _ROWS) for first in range(0, max(count, 1), _ROWS))


class Reading:
    """The tagger at work on some sentences."""

    def __init__(self, sentences: Sentences, tagger: Tagger | None = None) -> None:
        self.sentences, self.words = sentences, Words(sentences)
        self._tagger = tagger or load_tagger()
        read = self._tagger.read_words(self.words.entries, sentences.lang)
        self._as_context, self._own, self._ceiling, guesses = read
        self._gist = sentence_bags(sentences, self.words) @ self._as_context
        self._fixed = in_fixed_terms(sentences)
        self._senses = self._possible_domains(guesses.argmax(axis=1))

    def may_reach(self, score: float) -> Ints:
        """Most words are so seldom clear metaphors that no sentence can lift them to a score."""
        tokens = self.sentences.content_words
        ceiling = np.round(self._ceiling, _DECIMALS)
        return tokens[(ceiling >= np.float32(score))[self.words.of_token[tokens]]]

    def judge(self, tokens: Ints) -> Judged:
        word, (slots, links) = self.words.of_token[tokens], self._context(tokens)
        scores, source = np.zeros((len(tokens), 3), np.float32), np.zeros(len(tokens), np.int32)
        for some in _steps(len(tokens)):
            scores[some], domains, _ = self._read(tokens[some], slots[some], links[some])
            source[some] = np.where(self._senses[word[some]], domains, -np.inf).argmax(axis=1)
        scores[:, 0] = np.minimum(scores[:, 0], self._ceiling[word] * ~self._fixed[tokens])
        score, mipvu, as_pair = np.round(scores, _DECIMALS).T
        return Judged(score, np.maximum(score, mipvu), as_pair, source)

    def targets(self, tokens: Ints) -> Ints:
        """Each one's target: a token, itself if it is a compound that holds it, or -1."""
        found, word, facts = candidates_of(tokens, self.sentences, self.words)
        (slots, links), chosen = self._context(tokens), np.zeros(len(tokens), np.int32)
        for some in _steps(len(tokens)):
            *_, state = self._read(tokens[some], slots[some], links[some])
            (odds,) = self._tagger.run(
                "targets",
                state=state,
                as_context=self._as_context,
                words=word[some],
                facts=facts[some],
            )
            chosen[some] = odds.argmax(axis=1)
        targets = found[np.arange(len(tokens)), chosen]
        onward = past_shells(targets, self.sentences, self.words)
        return np.where(targets == tokens, targets, np.where(onward == tokens, -1, onward))

    def _context(self, tokens: Ints) -> tuple[Ints, Ints]:
        return context_of(tokens, self.sentences, self.words)

    def _read(self, tokens: Ints, slots: Ints, links: Ints) -> list[Any]:
        return self._tagger.run(
            "tokens",
            own=self._own[self.words.of_token[tokens]],
            gist=self._gist[self.sentences.sentence[tokens]],
            as_context=self._as_context,
            slots=slots,
            links=links,
        )

    def _possible_domains(self, guesses: Ints) -> Mask:
        """Words x domains: the lexicon's senses, or else the one that the word alone suggests."""
        possible = np.zeros((len(guesses), len(DOMAINS)), bool)
        for word, entry in enumerate(self.words.entries):
            for domain in entry.senses:
                possible[word, domain] = True
        unlisted = np.flatnonzero(~possible.any(axis=1))
        possible[unlisted, guesses[unlisted]] = True
        return possible
