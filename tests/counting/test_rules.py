import pytest

from tests.support.corpora import sentence, spelled, write

ENGLISH = {
    "UD passive and agent": (
        "Wages=wage/NOUN/3/nsubj:pass are=be/AUX/3/aux:pass eaten=eat/VERB/0/root by/ADP/5/case "
        "inflation/NOUN/3/obl:agent",
        "wage dobj eat; inflation subj eat",
    ),
    "UD v1 agent without a label of its own": (
        "Wages=wage/NOUN/3/nsubjpass are=be/AUX/3/auxpass eaten=eat/VERB/0/root by/ADP/5/case "
        "inflation/NOUN/3/nmod",
        "wage dobj eat; inflation subj eat",
    ),
    "UD agent of a bare participle": (
        "damage/NOUN/0/root done=do/VERB:VBN/1/acl by/ADP/4/case war/NOUN/2/obl",
        "war subj do",
    ),
    "UD by after an active perfect is no agent": (
        "Debt/NOUN/3/nsubj has=have/AUX/3/aux grown=grow/VERB:VBN/0/root by/ADP/5/case "
        "half/NOUN/3/obl",
        "debt subj grow; half iobj grow by",
    ),
    "UD particle": (
        "Debt/NOUN/2/nsubj eats=eat/VERB/0/root savings=saving/NOUN/2/obj up/ADP/2/compound:prt",
        "debt subj eat up; saving dobj eat up",
    ),
    "UD conjuncts share a preposition unless they have their own": (
        "flows=flow/VERB/0/root into/ADP/3/case banks=bank/NOUN/1/obl funds=fund/NOUN/3/conj "
        "and/CCONJ/7/cc over/ADP/7/case borders=border/NOUN/3/conj",
        "bank iobj flow into; fund iobj flow into; border iobj flow over",
    ),
    "UD indirect object, but no time adverbial": (
        "give/VERB/0/root peace/NOUN/1/iobj room/NOUN/1/obj today/NOUN/1/obl:tmod",
        "peace iobj give; room dobj give",
    ),
    "UD genitives and other modifiers": (
        "nation/NOUN/3/nmod:poss 's/PART/1/case flood/NOUN/0/root of/ADP/5/case debt/NOUN/3/nmod "
        "in/ADP/7/case spring/NOUN/3/nmod",
        "nation genitive flood; debt genitive flood; spring nmod flood in",
    ),
    "UD compound and coordinated adjectives": (
        "vast/ADJ/5/amod and/CCONJ/3/cc sudden/ADJ/1/conj refugee/NOUN/5/compound "
        "flows=flow/NOUN/0/root",
        "flow amod vast; flow amod sudden; refugee compound flow",
    ),
    "ClearNLP passive and agent": (
        "Wages=wage/NOUN/3/nsubjpass are=be/AUX/3/auxpass eaten=eat/VERB/0/ROOT by/ADP/3/agent "
        "taxes=tax/NOUN/4/pobj and/CCONJ/5/cc rent/NOUN/5/conj",
        "wage dobj eat; tax subj eat; rent subj eat",
    ),
    "ClearNLP chain of conjuncts and a particle": (
        "war/NOUN/4/nsubj hunger/NOUN/1/conj fear/NOUN/2/conj break/VERB/0/ROOT out/ADP/4/prt",
        "war subj break out; hunger subj break out; fear subj break out",
    ),
    "ClearNLP stacked prepositions go by the first": (
        "crawl/VERB/0/ROOT from/ADP/1/prep out/ADP/2/prep of/ADP/3/prep poverty/NOUN/4/pobj",
        "poverty iobj crawl from",
    ),
    "ClearNLP genitives": (
        "nation/NOUN/3/poss 's/PART/1/case flood/NOUN/0/ROOT of/ADP/3/prep debt/NOUN/4/pobj",
        "nation genitive flood; debt genitive flood",
    ),
    "a copula is no predicate": (
        "Old/ADJ/2/amod age/NOUN/3/nsubj is=be/VERB/0/ROOT winter/NOUN/3/attr",
        "age amod old; age copula winter",
    ),
    "Penn tags stand in for universal ones": (
        "Debts=debt/_:NNS/2/nsubj choke/_:VBP/0/root Rome/_:NNP/2/dobj",
        "debt subj choke",
    ),
}
GERMAN = {
    "auxiliary chain": (
        "Angst/NOUN:NN/2/sb muss=müssen/AUX:VMFIN/0/ROOT Mut/NOUN:NN/4/oa "
        "gefressen=fressen/VERB:VVPP/5/oc haben/AUX:VAINF/2/oc",
        "angst subj fressen; mut dobj fressen",
    ),
    "perfect passive and agent": (
        "Mut/NOUN:NN/2/sb ist=sein/AUX:VAFIN/0/ROOT von/ADP:APPR/5/sbp Angst/NOUN:NN/3/nk "
        "gefressen=fressen/VERB:VVPP/6/oc worden=werden/AUX:VAPP/2/oc",
        "mut dobj fressen; angst subj fressen",
    ),
    "the future is not passive": (
        "Angst/NOUN:NN/2/sb wird=werden/AUX:VAFIN/0/ROOT wachsen/VERB:VVINF/2/oc",
        "angst subj wachsen",
    ),
    "haben as a main verb": (
        "Angst/NOUN:NN/2/sb hat=haben/AUX:VAFIN/0/ROOT Flügel/NOUN:NN/2/oa",
        "angst subj haben; flügel dobj haben",
    ),
    "particle and coordination in upper-case labels": (
        "Zorn/NOUN:NN/4/SB und/CCONJ:KON/1/CD Hass/NOUN:NN/2/CJ flammen/VERB:VVFIN/0/ROOT "
        "auf/ADP:PTKVZ/4/SVP",
        "zorn subj aufflammen; hass subj aufflammen",
    ),
    "genitives and adjective": (
        "kalte=kalt/ADJ:ADJA/2/nk Flut/NOUN:NN/0/ROOT Zorns=Zorn/NOUN:NN/2/ag von/ADP:APPR/2/pg "
        "Worten=Wort/NOUN:NN/4/nk",
        "flut amod kalt; zorn genitive flut; wort genitive flut",
    ),
}
SPANISH = {
    "a clitic is no particle, and personal a marks an object": (
        "se/PRON/2/compound:prt come=comer/VERB/0/root a/ADP/4/case niños=niño/NOUN/2/obj",
        "niño dobj comer",
    ),
}
RUSSIAN = {
    "genitive by case alone": (
        "Волна/NOUN/0/root гнева=гнев/NOUN:_:Case=Gen/1/nmod ночью=ночь/NOUN:_:Case=Ins/1/nmod",
        "гнев genitive волна",
    ),
}
CASES = [
    pytest.param(lang, tokens, expected, id=f"{lang}: {name}")
    for lang, cases in {"en": ENGLISH, "de": GERMAN, "es": SPANISH, "ru": RUSSIAN}.items()
    for name, (tokens, expected) in cases.items()
]


@pytest.mark.parametrize(("lang", "tokens", "expected"), CASES)
def test_construction_gives_its_relations(extract, tmp_path, lang, tokens, expected):
    run = extract(write(tmp_path / "one.conllu", sentence(tokens)), lang=lang)
    assert spelled(run) == sorted(expected.split("; "))


def test_proper_names_are_nouns_only_when_asked_for(extract, tmp_path):
    tokens = "Rome/PROPN/4/nsubj and/CCONJ/3/cc greed/NOUN/1/conj devour/VERB/0/root"
    path = write(tmp_path / "one.conllu", sentence(tokens))
    assert spelled(extract(path)) == ["greed subj devour"]
    assert spelled(extract(path, proper_names=True)) == ["greed subj devour", "rome subj devour"]
