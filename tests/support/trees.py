"""Seeded random dependency trees in each label scheme."""

import random

# kind of word: universal tag, other tag, features, lemmas
ENGLISH = {
    "noun": ("NOUN", "NN", "_", "war peace Debt café nan null trust river 希望 market"),
    "genitive": ("NOUN", "NN", "Case=Gen", "war law state"),
    "name": ("PROPN", "NNP", "_", "Rome Ada"),
    "pronoun": ("PRON", "PRP", "_", "it they"),
    "verb": ("VERB", "VBZ", "_", "eat flow give build have be"),
    "participle": ("VERB", "VBN", "_", "eat break build"),
    "auxiliary": ("AUX", "VBZ", "_", "be have will"),
    "adjective": ("ADJ", "JJ", "_", "deep naïve sharp"),
    "preposition": ("ADP", "IN", "_", "of by into out with"),
    "particle": ("ADP", "RP", "_", "up off"),
    "mark": ("PUNCT", ".", "_", '. " # |'),
}
GERMAN = {
    "noun": ("NOUN", "NN", "_", "Krieg Gefühl Straße Flut Recht Kopf"),
    "name": ("PROPN", "NE", "_", "Rom Effi"),
    "pronoun": ("PRON", "PPER", "_", "es sie"),
    "verb": ("VERB", "VVFIN", "_", "sehen stürmen geben"),
    "participle": ("VERB", "VVPP", "_", "bauen brechen"),
    "auxiliary": ("AUX", "VAFIN", "_", "werden haben sein"),
    "adjective": ("ADJ", "ADJA", "_", "tief süß"),
    "preposition": ("ADP", "APPR", "_", "von in über"),
    "particle": ("ADP", "PTKVZ", "_", "auf ab"),
    "conjunction": ("CCONJ", "KON", "_", "und"),
    "mark": ("PUNCT", "$.", "_", '. "'),
}
NOMINAL = "noun noun noun noun name pronoun"

# For each kind of head, its labels and the kinds of word that each leads to.
_UD_VERB = {
    **dict.fromkeys(
        "nsubj nsubj:pass nsubjpass obj dobj iobj obl obl:arg obl:agent obl:tmod nmod".split(),
        NOMINAL,
    ),
    **dict.fromkeys(["aux", "aux:pass"], "auxiliary"),
    **dict.fromkeys(["conj", "advcl"], "verb participle"),
    "compound:prt": "particle",
}
_UD_NOUN = {
    **dict.fromkeys(["conj", "compound", "nmod:poss", "appos"], NOMINAL),
    "nmod": "noun noun genitive",
    "case": "preposition",
    "amod": "adjective adjective participle",
    "acl": "participle",
}
_CLEAR_VERB = {
    **dict.fromkeys(["nsubj", "nsubjpass", "dobj", "npadvmod"], NOMINAL),
    **dict.fromkeys(["prep", "agent"], "preposition"),
    **dict.fromkeys(["aux", "auxpass"], "auxiliary"),
    "dative": "noun preposition",
    "conj": "verb participle",
    "prt": "particle",
}
_CLEAR_NOUN = {
    **dict.fromkeys(["conj", "compound", "poss", "appos"], NOMINAL),
    "prep": "preposition",
    "amod": "adjective adjective participle",
    "relcl": "verb",
}
_TIGER_VERB = {
    **dict.fromkeys(["sb", "oa", "da"], NOMINAL),
    **dict.fromkeys(["mo", "op", "sbp"], "preposition"),
    "oc": "verb participle auxiliary",
    "svp": "particle",
}
_TIGER_NOUN = {
    **dict.fromkeys(["cj", "ag", "app"], NOMINAL),
    **dict.fromkeys(["pg", "mnr"], "preposition"),
    "nk": "adjective adjective noun",
    "cd": "conjunction",
    "rc": "verb auxiliary",
}
GRAMMARS = {
    "ud": {
        **dict.fromkeys(["verb", "participle"], _UD_VERB),
        **dict.fromkeys(["noun", "genitive", "name", "pronoun"], _UD_NOUN),
        "adjective": {"conj": "adjective", "obl": "noun"},
    },
    "clearnlp": {
        **dict.fromkeys(["verb", "participle"], _CLEAR_VERB),
        **dict.fromkeys(["noun", "name", "pronoun"], _CLEAR_NOUN),
        "adjective": {"conj": "adjective", "prep": "preposition"},
        "preposition": {"pobj": NOMINAL, "prep": "preposition", "conj": "preposition"},
    },
    "tiger": {
        **dict.fromkeys(["verb", "participle", "auxiliary"], _TIGER_VERB),
        **dict.fromkeys(["noun", "name", "pronoun"], _TIGER_NOUN),
        "adjective": {"cj": "adjective"},
        "preposition": {"nk": NOMINAL, "cj": "preposition"},
        "conjunction": {"cj": NOMINAL},
    },
}
LANGUAGES = {"ud": "en", "clearnlp": "en", "tiger": "de"}
# Each sentence has a label that no other scheme has, so that only one reading is right.
_OWN_LABEL = {"ud": "discourse", "clearnlp": "intj", "tiger": "ju"}


def random_sentence(scheme: str, rng: random.Random) -> str:
    grammar, words = GRAMMARS[scheme], GERMAN if scheme == "tiger" else ENGLISH
    root = rng.choice([kind for kind in ("verb", "participle", "auxiliary") if kind in grammar])
    nodes = [(root, None, "root"), ("mark", 0, _OWN_LABEL[scheme])]
    for _ in range(rng.randrange(25)):
        head = rng.choice([at for at, node in enumerate(nodes) if node[0] in grammar])
        label, kinds = rng.choice(list(grammar[nodes[head][0]].items()))
        if label == "sb" and nodes[head][2] == "oc":
            continue  # A subject hangs on the finite verb.
        nodes.append((rng.choice(kinds.split()), head, label))

    order = rng.sample(range(len(nodes)), len(nodes))
    lines = []
    for number, node in enumerate(order, 1):
        kind, head, label = nodes[node]
        *tags, lemmas = words[kind]
        lemma = rng.choice(lemmas.split())
        head_number = 0 if head is None else order.index(head) + 1
        misc = "SpaceAfter=No" if rng.random() < 0.2 else "_"
        columns = number, lemma.title(), lemma, *tags, head_number, label, "_", misc
        lines.append("\t".join(map(str, columns)) + "\n")
    return "".join(lines) + "\n"


def random_documents(scheme: str, seed: int, documents: int, sentences: int = 10) -> list[str]:
    """Documents of up to twice `sentences` sentences. A form is its lemma with a capital."""
    rng = random.Random(seed)
    return [
        f"# newdoc id = {scheme}-{number:03}\n"
        + "".join(random_sentence(scheme, rng) for _ in range(rng.randint(1, 2 * sentences)))
        for number in range(documents)
    ]
