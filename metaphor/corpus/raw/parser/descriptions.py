"""What CoNLL-U says of a token apart from its place: worked out once for each distinct kind."""

from typing import Any, NamedTuple

from metaphor.arrays import Ints, Mask
from metaphor.corpus.languages import Language
from metaphor.corpus.raw.words import repair_lemma

_KEY = ["ORTH", "LEMMA", "POS", "TAG", "MORPH", "SENT_START", "DEP", "SPACY"]


class Description(NamedTuple):
    text: str  # with the space after it, if there is one
    before_head: str  # the columns FORM to FEATS
    after_head: str  # DEPREL to MISC


class Parsed(NamedTuple):
    """The tokens of some passages."""

    tokens: list[Description]
    head_offsets: Ints
    starts_sentence: Mask
    lengths: Ints  # of the passages


class Describer:
    def __init__(self, language: Language, lemmatizer: Any) -> None:
        """A rule-based `lemmatizer` sees only a word and its tags, so each is asked about once."""
        self._language, self._lemmatizer = language, lemmatizer
        if lemmatizer is not None and lemmatizer.mode == "rule":  # It would search lists.
            known = lemmatizer.lookups.get_table("lemma_index", {})
            for word_class, lemmas in list(known.items()):
                known[word_class] = frozenset(lemmas)
        self._words: dict[tuple[int, ...], tuple[str, str]] = {}

    def __len__(self) -> int:
        return len(self._words)

    def describe(self, doc: Any) -> list[Description]:
        strings, described = doc.vocab.strings, []
        for index, (*word, label, spaced) in enumerate(doc.to_array(_KEY).tolist()):
            if (key := tuple(word)) not in self._words:
                self._words[key] = self._columns(doc[index])
            form, columns = self._words[key]
            after = f"{strings[label] or '_'}\t_\t{'_' if spaced else 'SpaceAfter=No'}"
            described.append(Description(f"{form} " if spaced else form, columns, after))
        return described

    def _columns(self, token: Any) -> tuple[str, str]:
        form, lemma, upos = token.text, token.lemma_, token.pos_
        if self._lemmatizer is not None and not lemma:
            lemma = self._lemmatizer.lemmatize(token)[0]
        lemma = repair_lemma(lemma, form, upos, self._language)
        columns = form, lemma, upos, token.tag_, str(token.morph)
        return form, "\t".join([column or "_" for column in columns])
