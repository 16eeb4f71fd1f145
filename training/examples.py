"""Labelled words with all that the network is shown of them."""

import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from metaphor.arrays import Floats, Ints
from metaphor.relations import RELATIONS
from metaphor.tagging.context import context_of, sentence_bags
from metaphor.tagging.domains import DOMAINS
from metaphor.tagging.pairs import as_sentences
from metaphor.tagging.sentences import Sentences, WordClass
from metaphor.tagging.targets import candidates_of
from metaphor.tagging.words import Words, describe
from metaphor.text import loosely
from training.labels import Metaphor, read_labels, read_written
from training.parsed import parsed_texts
from training.texts import HERE, SHARED, documents, language_of

# The kinds of label. ANY is our own, clear or worn; learning it helps the others.
LABELS = CLEAR, MIPVU, PAIR, ANY, LCC = range(5)
_LABELLED_THROUGHOUT = ("en", "es")  # by people. Elsewhere our own labels stand in for theirs.


@dataclass
class Examples:
    """A row for each labelled word. -1 stands for no label."""

    features: Floats  # of the distinct words
    identity: Ints
    bags: csr_array
    sentence: Ints
    word: Ints
    slots: Ints
    links: Ints
    labels: Ints  # rows x LABELS
    source: Ints
    # For the clear metaphors alone:
    clear: Ints  # their rows
    candidates: Ints
    facts: Ints
    target: Ints  # a place among the candidates


def gold_files(split: str, lang: str) -> list[str]:
    files = sorted((SHARED / "gold/running-text").glob(f"*_{lang}_{split}.jsonl.gz"))
    return [file.name.partition(".")[0] for file in files]


def own_labels(split: str, lang: str) -> dict[str, list[Metaphor]]:
    labelled = {s.text: m for s, m in read_labels(split) if language_of(s.collection) == lang}
    return labelled | (read_written(lang) if split == "train" else {})


class LabelledText:
    """The `train` sentences of one language: our own, and those that people labelled."""

    def __init__(self, lang: str, work: Path) -> None:
        own = own_labels("train", lang)
        gold = [(f, row) for f in gold_files("train", lang) for row in documents(f).values()]
        texts = list(dict.fromkeys([*own, *(row["text"] for _, row in gold)]))
        number = {text: place for place, text in enumerate(texts)}
        parsed = parsed_texts(texts, lang, work)
        self.sentences = sentences = parsed.sentences
        self.labels = np.full((len(sentences.lemma), len(LABELS)), -1, np.int8)
        self.labels[np.ix_(parsed.text_of_token < len(own), [CLEAR, ANY])] = 0
        self.source = np.full(len(sentences.lemma), -1)
        self.targets: dict[int, range] = {}
        for text, metaphors in own.items():
            for word, source, target in metaphors:
                tokens = parsed.tokens(number[text], word)
                self.labels[tokens, ANY], self.labels[tokens, CLEAR] = 1, bool(source)
                if source:
                    self.source[tokens] = DOMAINS.index(source)
                    named = parsed.tokens(number[text], target) if target else range(0)
                    self.targets |= dict.fromkeys(tokens, named)
        if lang not in _LABELLED_THROUGHOUT:
            ours = ~np.isin(parsed.text_of_token, [number[row["text"]] for _, row in gold])
            self.labels[ours, MIPVU] = self.labels[ours, ANY]
        for file, row in gold:
            for word in row["words"]:
                tokens = parsed.tokens(number[row["text"]], (word["start"], word["end"]))
                self.labels[tokens, LCC if file.startswith("lcc") else MIPVU] = word["metaphor"]
        self.labels[sentences.word_class < WordClass.NOUN] = -1

    def domains_by_lemma(self) -> dict[str, Counter[str]]:
        counts = defaultdict[str, Counter[str]](Counter)
        for token in np.flatnonzero(self.labels[:, CLEAR] == 1):
            lemma = self.sentences.lemmas[self.sentences.lemma[token]]
            counts[loosely(lemma)][DOMAINS[self.source[token]]] += 1
        return counts

    def examples(self) -> Examples:
        return _examples(self.sentences, self.labels, self.source, self.targets)

    def pairs(self) -> Examples:
        """The model-labelled pairs, and as many of each kind from the labelled sentences."""
        sentences, file = self.sentences, HERE / "pairs" / f"{self.sentences.lang}.toml"
        rows = (
            [
                (relation, predicate.replace("_", " "), noun, label)
                for relation, table in tomllib.loads(file.read_text("utf-8")).items()
                for predicate, listed in table.items()
                for label, nouns in zip((1, 0), listed.split("|"), strict=True)
                for noun in nouns.split()
            ]
            if file.exists()
            else []
        )
        noun, predicate, relation, _ = sentences.relations
        named = [
            a in self.targets.get(b, ())
            for a, b in zip(noun.tolist(), predicate.tolist(), strict=True)
        ]
        literal = (self.labels[predicate, ANY] == 0) & (self.labels[noun, ANY] == 0)
        drawn = np.random.default_rng(0).permutation(np.flatnonzero(literal))[: sum(named)]
        rows += [
            (
                RELATIONS[relation[at]],
                *(sentences.lemmas[sentences.lemma[t[at]]] for t in (predicate, noun)),
                label,
            )
            for label, chosen in ((1, np.flatnonzero(named)), (0, drawn))
            for at in chosen
        ]
        relations, predicates, nouns, verdicts = zip(*rows, strict=True)
        pairs, tokens = as_sentences(relations, predicates, nouns, sentences.lang)
        labels = np.full((len(pairs.lemma), len(LABELS)), -1, np.int8)
        labels[tokens, PAIR] = verdicts
        return _examples(pairs, labels, np.full(len(labels), -1), {})


def _examples(
    sentences: Sentences, labels: Ints, source: Ints, targets: dict[int, range]
) -> Examples:
    words, tokens = Words(sentences), np.flatnonzero((labels >= 0).any(axis=1))
    clear = np.flatnonzero(labels[tokens, CLEAR] == 1)
    found, candidates, facts = candidates_of(tokens[clear], sentences, words)
    target = [
        target_place(row, targets[token], sentences)
        for token, row in zip(tokens[clear].tolist(), found.tolist(), strict=True)
    ]
    return Examples(
        *describe(words.entries, words.lang),
        sentence_bags(sentences, words),
        sentences.sentence[tokens],
        words.of_token[tokens],
        *context_of(tokens, sentences, words),
        labels[tokens],
        source[tokens],
        clear,
        candidates,
        facts,
        np.array(target, np.int64),
    )


def target_place(candidates: list[int], named: range, sentences: Sentences) -> int:
    """0 for no target, and -1 for one that is no candidate. Any word of a name stands for it."""
    if not named:
        return 0
    tokens, token = list(named), named[-1]
    while sentences.word_class[token] == WordClass.NAME and len(tokens) < len(named) + 3:
        token = sentences.head[token]
        tokens += [token] if sentences.word_class[token] == WordClass.NAME else []
    return next((candidates.index(t) for t in tokens if t >= 0 and t in candidates), -1)
