"""Two sentences, written out in every label scheme and every layout."""

from xml.sax.saxutils import escape

# "Rampant inflation has eaten wages and savings. The debt of banks was swallowed by fire in days."
EXPECTED = sorted(
    [
        "inflation amod rampant",
        "inflation subj eat",
        "wage dobj eat",
        "saving dobj eat",
        "bank genitive debt",
        "debt dobj swallow",
        "fire subj swallow",
        "day iobj swallow in",
    ]
)
WORDS = [
    "Rampant/rampant/JJ inflation/inflation/NN has/have/VBZ eaten/eat/VBN wages/wage/NNS "
    "and/and/CC savings/saving/NNS",
    "debt/debt/NN of/of/IN banks/bank/NNS was/be/VBD swallowed/swallow/VBN by/by/IN fire/fire/NN "
    "in/in/IN days/day/NNS",
]
ARCS = {
    "ud2": [
        "2/amod 4/nsubj 4/aux 0/root 4/obj 7/cc 5/conj",
        "5/nsubj:pass 3/case 1/nmod 5/aux:pass 0/root 7/case 5/obl:agent 9/case 5/obl",
    ],
    "ud1": [
        "2/amod 4/nsubj 4/aux 0/root 4/dobj 5/cc 5/conj",
        "5/nsubjpass 3/case 1/nmod 5/auxpass 0/root 7/case 5/nmod 9/case 5/nmod",
    ],
    "clearnlp": [
        "2/amod 4/nsubj 4/aux 0/ROOT 4/dobj 5/cc 5/conj",
        "5/nsubjpass 1/prep 2/pobj 5/auxpass 0/ROOT 5/agent 6/pobj 5/prep 8/pobj",
    ],
    "stanford": [
        "2/amod 4/nsubj 4/aux 0/root 4/dobj 5/cc 5/conj",
        "5/nsubjpass 1/prep 2/pobj 5/auxpass 0/root 5/prep 6/pobj 5/prep 8/pobj",
    ],
    "pukwac": [
        "2/NMOD 3/SBJ 0/ROOT 3/VC 4/OBJ 5/CC 5/COORD",
        "4/SBJ 1/NMOD 2/PMOD 0/ROOT 4/VC 5/LGS 6/PMOD 5/ADV 8/PMOD",
    ],
    "conll2008": [
        "2/NMOD 3/SBJ 0/ROOT 3/VC 4/OBJ 5/COORD 6/CONJ",
        "4/SBJ 1/NMOD 2/PMOD 0/ROOT 4/VC 5/LGS 6/PMOD 5/TMP 8/PMOD",
    ],
}
_LINES = {
    "conllx": "{id} {form} {lemma} {tag} {tag} _ {head} {label} _ _",
    "conll8": "{id} {form} {lemma} {tag} {tag} _ {head} {label}",
    "conll2008": "{id} {form} {lemma} {tag} _ {form} {lemma} {tag} {head} {label} _ _ _",
    "conll2009": "{id} {form} {lemma} _ {tag} _ _ _ {head} _ {label} _ _ _ A0",
    "mate": "{sentence}_{id} {form} _ {lemma} _ {tag} _ _ -1 {head} _ {label} _ _",
    "nlp4j": "{id} {form} {lemma} {tag} _ {head} {label} _ O",
    "wacky": "{form} {lemma} {tag} {id} {head} {label}",
    "ruwac": "{form} - {tag} {lemma} {id} {head} {label}",
    "malt-tab": "{lemma} {tag} {head} {label}",
    "dariah": "{sentence} {running} {form} {lemma} X {tag} {running_head} {label}",
}
_DARIAH = "SentenceId TokenId Token Lemma CPOS POS DependencyHead DependencyRelation\n"
LAYOUTS = [*_LINES, "corenlp", "gigaword"]


def tokens(scheme, repeats=1):
    start = 0
    for sentence, (words, arcs) in enumerate(list(zip(WORDS, ARCS[scheme], strict=True)) * repeats):
        rows = []
        for number, (word, arc) in enumerate(zip(words.split(), arcs.split(), strict=True), 1):
            (form, lemma, tag), (head, label) = word.split("/"), arc.split("/")
            rows.append(
                {"id": number, "form": form, "lemma": lemma, "tag": tag, "head": head}
                | {"label": label, "sentence": sentence + 1, "running": start + number - 1}
                | {"running_head": start + int(head) - 1 if int(head) else "_"}
            )
        start += len(rows)
        yield rows


def written(layout, scheme, repeats=1):
    sentences = list(tokens(scheme, repeats))
    if layout in ("corenlp", "gigaword"):
        return _xml(sentences, layout == "corenlp")
    line = _LINES[layout].replace(" ", "\t") + "\n"
    blocks = ["".join(line.format(**token) for token in rows) for rows in sentences]
    if layout == "wacky":
        return (
            '<text id="a&b">\n' + "".join(f"<s>\n{block}</s>\n" for block in blocks) + "</text>\n"
        )
    if layout == "ruwac":
        return '<text id="a">\n' + "".join(blocks)
    return _DARIAH.replace(" ", "\t") + "".join(blocks) if layout == "dariah" else "\n".join(blocks)


def _xml(sentences, corenlp):
    token = '<token id="{id}"><word>{form}</word><lemma>{lemma}</lemma><POS>{tag}</POS></token>'
    if corenlp:
        arc = '<dep type="{label}"><governor idx="{head}"/><dependent idx="{id}"/></dep>'
        sets = [
            f'<dependencies type="{k}-dependencies">{{0}}</dependencies>' for k in ("basic", "x")
        ]
        whole = "<root><document><sentences>\n{}</sentences></document></root>"
    else:
        arc = '<dep type="{label}"><governor>{head}</governor><dependent>{id}</dependent></dep>'
        sets = [f"<{k}-dependencies>{{0}}</{k}-dependencies>" for k in ("basic", "collapsed")]
        whole = '<FILE><DOC id="AFP_ENG_19940512.0003"><sentences>\n{}</sentences></DOC></FILE>'
    body = ""
    for rows in sentences:
        words = "".join(token.format(**row | {"form": escape(row["form"])}) for row in rows)
        arcs = "".join(sets).format("".join(arc.format(**row) for row in rows))
        body += f"<sentence><tokens>{words}</tokens>{arcs}</sentence>\n"
    return whole.format(body)


RASP = """(|Rampant| |inflation| |has| |eaten| |wages| |and| |savings|) 1 ; (-9.1)
gr-list: 1
(|ncsubj| |eat+en:4_VVN| |inflation:2_NN1| _)
(|aux| |eat+en:4_VVN| |have+s:3_VHZ|)
(|dobj| |eat+en:4_VVN| |and:6_CC|)
(|conj| |and:6_CC| |wage+s:5_NN2|)
(|conj| |and:6_CC| |saving+s:7_NN2|)
(|ncmod| _ |inflation:2_NN1| |Rampant:1_JJ|)


(|debt| |of| |banks| |was| |swallowed| |by| |fire| |in| |days|) 1 ; (-12.0)
gr-list: 1
(|ncsubj| |swallow+ed:6_VVN| |debt:2_NN1| _)
(|aux| |swallow+ed:6_VVN| |be+ed:5_VBDZ|)
(|passive| |swallow+ed:6_VVN|)
(|iobj| |swallow+ed:6_VVN| |by:7_II|)
(|dobj| |by:7_II| |fire:8_NN1|)
(|ncmod| _ |swallow+ed:6_VVN| |in:9_II|)
(|dobj| |in:9_II| |day+s:10_NNT2|)
(|iobj| |debt:2_NN1| |of:3_IO|)
(|dobj| |of:3_IO| |bank+s:4_NN2|)
(|ta| |quote| |ellip| |debt:2_NN1|)
"""
