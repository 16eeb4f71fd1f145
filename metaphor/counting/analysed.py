"""A batch in the terms of the relation rules: lemmas, word classes and roles.

Each sentence is read in the scheme that knows most of its labels. A corpus may therefore mix
schemes, and no result depends on where the input was cut.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metaphor.arrays import Ints, Mask
from metaphor.corpus.languages import Language
from metaphor.corpus.parsed.batch import Batch
from metaphor.corpus.parsed.schemes import Role, Scheme, Tag, read_tags
from metaphor.corpus.spelling import Spelling
from metaphor.counting.lemmas import Lemmas, standard_lemmas
from metaphor.runtime.compiled import kernel

_NO_LEMMA = ["_", "--", "@card@", "<unknown>", ""]


@dataclass
class Analysed:
    batch: Batch
    lemmas: Lemmas
    as_parsed: Ints  # for each word, its lemma before it was respelled
    lemma: Ints  # for each token
    tag: NDArray[np.uint16]
    sentence: Ints
    role: Ints  # for each arc
    scheme: Ints  # for each sentence; -1 where its labels fit more than one
    unknown: Ints  # for each sentence, its arcs whose label the scheme lacks

    def arcs(self, role: Role) -> tuple[Ints, Ints]:
        """The heads and the dependents of the arcs that can have this role."""
        if role not in self._arcs:  # A scheme has only some of the roles.
            roles = self.role[: len(self.role) if role & self._roles_present else 0]
            self._arcs[role] = _having(roles, int(role), self.batch.head, self.batch.dependent)
        heads, dependents = self._arcs[role]
        return heads.copy(), dependents.copy()

    def __post_init__(self) -> None:
        self._arcs: dict[Role, tuple[Ints, Ints]] = {}
        self._roles_present = int(np.bitwise_or.reduce(self.role))

    def tagged(self, tokens: Ints, tag: Tag) -> Mask:
        return np.asarray(self.tag.take(tokens) & int(tag) != 0)

    def spelled(self, tokens: Ints, lemmas: Iterable[str]) -> Mask:
        return self.lemmas.among(self.lemma[tokens], lemmas)


def analyse(
    batch: Batch,
    schemes: tuple[Scheme, ...],
    language: Language,
    proper_names: bool,
    spelling: Spelling,
) -> Analysed:
    words, lemmas = batch.words, Lemmas()
    missing = pc.is_in(words["lemma"], pa.array(_NO_LEMMA))
    as_parsed = lemmas.add_column(pc.if_else(missing, words["form"], words["lemma"]))

    tags = _tags(words, schemes)
    lemma = standard_lemmas(lemmas, as_parsed, words["form"], tags, spelling, language.code)
    if proper_names:
        tags[tags & Tag.NAME != 0] |= int(Tag.NOUN)
    tags[(tags & Tag.AUXILIARY != 0) & lemmas.among(lemma, language.main_verbs)] |= int(Tag.VERB)
    copula = (tags & Tag.VERB != 0) & lemmas.among(lemma, language.copulas)
    tags[copula] = tags[copula] & int(~Tag.VERB) | int(Tag.AUXILIARY)
    tags[:, lemma == 0] = 0

    roles = [[scheme.role(label) for scheme in schemes] for label in batch.labels]
    table = np.array([-1 if r is None else r for row in roles for r in row], np.int32)
    misfits = np.array(
        [scheme.misfit(label) for label in batch.labels for scheme in schemes], np.int32
    )
    sentence = np.repeat(np.arange(len(batch.text), dtype=np.int32), np.diff(batch.first_token))
    tag, role, scheme, unknown = _in_best_scheme(
        table.reshape(-1, len(schemes)),
        misfits.reshape(-1, len(schemes)),
        tags,
        batch.word,
        sentence,
        batch.dependent,
        batch.label,
    )
    return Analysed(
        batch, lemmas, as_parsed, lemma[batch.word], tag, sentence, role, scheme, unknown
    )


def _tags(words: pa.Table, schemes: tuple[Scheme, ...]) -> NDArray[np.uint16]:
    """Schemes x words."""
    joined = pc.binary_join_element_wise(words["upos"], words["xpos"], words["feats"], "\t")
    encoded = joined.combine_chunks().dictionary_encode()
    distinct = [tags.split("\t") for tags in encoded.dictionary.to_pylist()]
    table = np.array([[read_tags(s, *tags) for tags in distinct] for s in schemes], np.uint16)
    return np.ascontiguousarray(table[:, encoded.indices.to_numpy()])


@kernel
def _in_best_scheme(
    roles: Ints,
    misfits: Ints,
    tags: NDArray[np.uint16],
    word: Ints,
    sentence: Ints,
    dependent: Ints,
    label: Ints,
) -> tuple[NDArray[np.uint16], Ints, Ints, Ints]:
    sentences, schemes = sentence[-1] + 1 if len(sentence) else 0, roles.shape[1]
    misses = np.zeros((sentences, schemes), np.int32)
    for arc in range(len(label)):
        at, row = np.uint32(sentence[dependent[arc]]), np.uint32(label[arc])
        for scheme in range(schemes):
            misses[at, scheme] += misfits[row, scheme]
    best, decided = np.empty(sentences, np.int32), np.empty(sentences, np.int32)
    unknown = np.zeros(sentences, np.int32)
    for index in range(sentences):
        best[index] = np.argmin(misses[index])
        alone = np.sum(misses[index] == misses[index, best[index]]) == 1
        decided[index] = best[index] if alone else -1
    tag, role = np.empty(len(word), np.uint16), np.empty(len(label), np.int32)
    for token in range(len(word)):
        tag[token] = tags[best[sentence[token]], word[token]]
    for arc in range(len(label)):
        found = roles[label[arc], best[sentence[dependent[arc]]]]
        role[arc] = max(0, found)
        unknown[sentence[dependent[arc]]] += found < 0
    return tag, role, decided, unknown


@kernel
def _having(roles: Ints, role: int, head: Ints, dependent: Ints) -> tuple[Ints, Ints]:
    heads, dependents, found = np.empty_like(head), np.empty_like(dependent), np.uint64(0)
    for arc in range(len(roles)):  # Always writing, and sometimes stepping on, needs no branch.
        heads[found], dependents[found] = head[arc], dependent[arc]
        found += np.uint64(roles[arc] & role != 0)
    return heads[:found].copy(), dependents[:found].copy()
