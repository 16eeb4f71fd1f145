"""The relation rules written plainly, a sentence at a time, on the `conllu` package.

It shares no code and no label tables with the product, and is told the label scheme.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import conllu

COPULAS = {"en": ["be"], "de": ["sein", "werden"], "es": ["ser", "estar"], "ru": ["быть"]}
MAIN_VERBS = {"en": ["have", "do"], "de": ["haben"], "es": [], "ru": []}
PASSIVE_AUXILIARIES = {"en": ["be", "get"], "de": ["werden"], "es": ["ser"], "ru": ["быть"]}
OF = {"en": ["of"], "de": ["von", "vom"], "es": ["de", "del"], "ru": []}
BY = {"en": ["by"], "de": [], "es": ["por"], "ru": []}
PERSONAL_A = {"en": [], "de": [], "es": ["a", "al"], "ru": []}
PARTICLE = {"en": "{verb} {particle}", "de": "{particle}{verb}", "es": "{verb}", "ru": "{verb}"}


@dataclass(eq=False)
class Word:
    lemma: str
    upos: str
    xpos: str
    feats: dict
    label: str
    children: list["Word"] = field(default_factory=list)

    def below(self, *labels):
        return [child for child in self.children if child.label in labels]

    def coordinated(self):
        """This word and those that are joined to it."""
        later = self.below("conj", "cj")
        later += [word for conjunction in self.below("cd") for word in conjunction.below("cj")]
        return [self, *(word for conjunct in later for word in conjunct.coordinated())]

    def members(self, *labels):
        return [word for child in self.below(*labels) for word in child.coordinated()]

    @property
    def is_noun(self):
        return self.upos == "NOUN" or (self.upos in ("X", "SYM") and self.xpos in ("NN", "NNS"))

    @property
    def is_preposition(self):
        return self.upos in ("ADP", "SCONJ")

    @property
    def is_participle(self):
        present = self.feats.get("Tense") == "Pres" or self.xpos == "VBG"
        by_features = self.feats.get("VerbForm") == "Part" and not present
        return by_features or self.xpos in ("VBN", "VVPP", "VAPP", "VMPP")


def plain_counts(text: str, scheme: str, lang: str) -> Counter:
    reader = {"ud": Universal, "clearnlp": ClearNLP, "tiger": Tiger}[scheme](lang)
    for sentence in conllu.parse(text):
        for word in words_of(sentence):
            reader.visit(word)
    return reader.counts


def words_of(sentence):
    tokens = [token for token in sentence if isinstance(token["id"], int)]
    words = []
    for token in tokens:
        lemma = token["form"] if token["lemma"] in ("_", "--") else token["lemma"]
        lemma = unicodedata.normalize("NFC", lemma.lower())
        tags = token["upos"], token["xpos"] or "", token["feats"] or {}
        words.append(Word(lemma, *tags, token["deprel"].lower()))
    for token, word in zip(tokens, words, strict=True):
        if token["head"]:
            words[token["head"] - 1].children.append(word)
    return words


class Reader:
    particle_label: str

    def __init__(self, lang):
        self.lang, self.counts = lang, Counter()

    def is_auxiliary(self, word):
        if word.xpos == "MD":
            return True
        return word.upos == "AUX" or (word.upos == "VERB" and word.lemma in COPULAS[self.lang])

    def is_verb(self, word):
        if self.is_auxiliary(word):
            return word.lemma in MAIN_VERBS[self.lang]
        return word.upos == "VERB"

    def add(self, nouns, relation, predicate, preposition=""):
        name = predicate.lemma
        particles = predicate.below(self.particle_label)
        if particles and relation in ("subj", "dobj", "iobj"):
            name = PARTICLE[self.lang].format(verb=name, particle=particles[0].lemma)
        for noun in nouns:
            if noun.is_noun:
                self.counts[noun.lemma, relation, name, preposition] += 1

    def add_adjectives(self, noun, label):
        for word in noun.members(label):
            if word.upos == "ADJ" or self.is_verb(word):
                self.add([noun], "amod", word)

    def add_modifiers(self, nouns, head, preposition):
        if preposition in OF[self.lang]:
            self.add(nouns, "genitive", head)
        else:
            self.add(nouns, "nmod", head, preposition)

    def phrases(self, head, labels, complement):
        """Prepositions that head their nouns. "Out of X" goes by its first word."""
        for preposition in head.members(*labels):
            if preposition.is_preposition:
                yield preposition.lemma, preposition.members(complement)
                for _, nouns in self.phrases(preposition, labels, complement):
                    yield preposition.lemma, nouns


class Universal(Reader):
    particle_label = "compound:prt"

    def visit(self, word):
        if self.is_verb(word):
            self.verb(word)
        if word.is_noun:
            self.noun(word)

    def marked(self, head, *labels):
        """Dependents with their prepositions. A conjunct with none takes the first one's."""
        for first in head.below(*labels):
            for word in first.coordinated():
                markers = word.below("case") or first.below("case")
                yield word, markers[0].lemma if markers else ""

    def verb(self, verb):
        auxiliaries = [word.lemma for word in verb.below("aux")]
        passive = verb.below("nsubj:pass", "nsubjpass", "aux:pass", "auxpass", "expl:pass") or (
            verb.is_participle and set(auxiliaries) & set(PASSIVE_AUXILIARIES[self.lang])
        )
        self.add(verb.members("nsubj"), "dobj" if passive else "subj", verb)
        self.add(verb.members("nsubj:pass", "nsubjpass"), "dobj", verb)
        self.add(verb.members("obl:agent", "nmod:agent"), "subj", verb)
        obliques = list(self.marked(verb, "iobj", "obl", "obl:arg", "nmod"))
        for noun, preposition in self.marked(verb, "obj", "dobj"):
            if not preposition or preposition in PERSONAL_A[self.lang]:
                self.add([noun], "dobj", verb)
            else:
                obliques.append((noun, preposition))
        takes_agent = passive or (verb.is_participle and not auxiliaries)
        for noun, preposition in obliques:
            if takes_agent and preposition in BY[self.lang]:
                self.add([noun], "subj", verb)
            else:
                self.add([noun], "iobj", verb, preposition)

    def noun(self, head):
        self.add_adjectives(head, "amod")
        self.add(head.members("nmod:poss"), "genitive", head)
        self.add(head.members("compound"), "compound", head)
        for noun, preposition in self.marked(head, "nmod"):
            if preposition:
                self.add_modifiers([noun], head, preposition)
            elif noun.feats.get("Case") == "Gen":
                self.add([noun], "genitive", head)


class ClearNLP(Reader):
    particle_label = "prt"

    def visit(self, word):
        phrases = list(self.phrases(word, ["prep", "dative"], "pobj"))
        if self.is_verb(word):
            helpers = {helper.lemma for helper in word.below("aux")}
            passive = word.below("auxpass", "nsubjpass") or (
                word.is_participle and helpers & {"be", "get"}
            )
            self.add(word.members("nsubj"), "dobj" if passive else "subj", word)
            self.add(word.members("nsubjpass", "dobj"), "dobj", word)
            self.add(word.members("dative"), "iobj", word)
            for _, nouns in self.phrases(word, ["agent"], "pobj"):
                self.add(nouns, "subj", word)
            for preposition, nouns in phrases:
                if preposition == "by" and (passive or (word.is_participle and not helpers)):
                    self.add(nouns, "subj", word)  # Stanford's labels have no `agent`.
                else:
                    self.add(nouns, "iobj", word, preposition)
        if word.is_noun:
            self.add_adjectives(word, "amod")
            self.add(word.members("poss"), "genitive", word)
            self.add(word.members("compound"), "compound", word)
            for preposition, nouns in phrases:
                self.add_modifiers(nouns, word, preposition)


class Tiger(Reader):
    particle_label = "svp"

    def is_auxiliary(self, word):
        return bool(re.match("V[AM]", word.xpos)) or super().is_auxiliary(word)

    def last_verb(self, word, passive=False):
        """The verb at the end of a chain of auxiliaries, and whether it is passive."""
        if self.is_auxiliary(word):
            for verb in word.below("oc"):
                if self.is_verb(verb) or self.is_auxiliary(verb):
                    return self.last_verb(verb, word.lemma == "werden" and verb.is_participle)
        return word, passive

    def visit(self, word):
        phrases = list(self.phrases(word, ["op", "mo", "cvc", "pg", "mnr"], "nk"))
        verb, passive = self.last_verb(word)
        if self.is_verb(verb):
            self.add(word.members("sb"), "dobj" if passive else "subj", verb)
            self.add(word.members("oa", "oa2"), "dobj", verb)
            self.add(word.members("da", "og"), "iobj", verb)
            for _, nouns in self.phrases(word, ["sbp"], "nk"):
                self.add(nouns, "subj", verb)
            for preposition, nouns in phrases:
                self.add(nouns, "iobj", verb, preposition)
        if word.is_noun:
            self.add_adjectives(word, "nk")
            self.add(word.members("ag"), "genitive", word)
            for preposition, nouns in phrases:
                self.add_modifiers(nouns, word, preposition)
