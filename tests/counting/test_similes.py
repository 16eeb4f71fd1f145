import pytest

from metaphor.counting.stored import Corpus
from metaphor.store.reader import StoredRun
from tests.support.corpora import sentence, spelled, write

CASES = {
    "UD: X is a Y": (
        "en",
        "poverty/NOUN/4/nsubj is=be/AUX/4/cop a/DET/4/det disease/NOUN/0/root",
        "poverty copula disease",
    ),
    "UD: X is in a Y": (
        "en",
        "poverty/NOUN/4/nsubj is=be/AUX/4/cop in/ADP/4/case town/NOUN/0/root",
        None,
    ),
    "UD: X is like a Y": (
        "en",
        "hope/NOUN/4/nsubj is=be/AUX/4/cop like/ADP/4/case fire/NOUN/0/root",
        "hope simile fire",
    ),
    "UD: X spreads like a Y": (
        "en",
        "fear/NOUN/2/nsubj spread/VERB/0/root like/ADP/4/case fire/NOUN/2/obl",
        "fear simile fire",
    ),
    "UD: the verb like": ("en", "cat/NOUN/2/nsubj like/VERB/0/root milk/NOUN/2/obj", None),
    "ClearNLP: X is a Y": (
        "en",
        "poverty/NOUN/2/nsubj is=be/AUX/0/ROOT disease/NOUN/2/attr",
        "poverty copula disease",
    ),
    "ClearNLP: X spreads like a Y": (
        "en",
        "fear/NOUN/2/nsubj spread/VERB/0/ROOT like/ADP/2/prep fire/NOUN/3/pobj",
        "fear simile fire",
    ),
    "TIGER: X ist ein Y": (
        "de",
        "Leben/NOUN/2/sb ist=sein/AUX/0/ROOT Strom/NOUN/2/pd",
        "leben copula strom",
    ),
    "TIGER: X hat gebrannt wie ein Y": (
        "de",
        "Zorn/NOUN/2/sb hat=haben/AUX/0/ROOT gebrannt/VERB/2/oc wie/ADP/5/cm Feuer/NOUN/3/mo",
        "zorn simile feuer",
    ),
    "Spanish: como": (
        "es",
        "amor/NOUN/2/nsubj arde=arder/VERB/0/root como/SCONJ/4/mark fuego/NOUN/2/obl",
        "amor simile fuego",
    ),
    "Russian: no copula": (
        "ru",
        "жизнь/NOUN/3/nsubj —/PUNCT/3/punct река/NOUN/0/root",
        "жизнь copula река",
    ),
    "Russian: как, on a noun": (
        "ru",
        "тоска/NOUN/0/root как/SCONJ/3/case камень/NOUN/1/acl",
        "тоска simile камень",
    ),
}


@pytest.mark.parametrize(("lang", "tokens", "expected"), CASES.values(), ids=CASES)
def test_a_stated_likeness_is_counted(extract, tmp_path, lang, tokens, expected):
    run = extract(write(tmp_path / "a.conllu", sentence(tokens)), lang=lang)
    found = [row for row in spelled(run) if " copula " in row or " simile " in row]
    assert found == [expected] * bool(expected)


@pytest.mark.parametrize(
    ("lang", "tokens", "negated"),
    [
        ("en", "not/PART/2/advmod cure/VERB/0/root debt/NOUN/2/obj", True),
        ("en", "cure/VERB/0/root no/DET/3/det debt/NOUN/1/obj", True),
        ("en", "not/PART/3/advmod only/ADV/3/advmod cure/VERB/0/root debt/NOUN/3/obj", False),
        ("en", "not/PART/2/advmod try/VERB/0/root cure/VERB/2/advcl debt/NOUN/3/obj", False),
        ("en", "debt/NOUN/2/nsubj be/AUX/0/ROOT not/PART/2/neg fire/NOUN/2/attr", True),
        ("de", "kann/AUX/0/ROOT Not/NOUN/4/oa nicht/PART/1/ng heilen/VERB/1/oc", True),
        ("ru", "не/PART/2/advmod лечить/VERB/0/root бедность/NOUN/2/obj", True),
    ],
)
def test_negation_is_flagged(extract, tmp_path, lang, tokens, negated):
    extract(write(tmp_path / "a.conllu", sentence(tokens)), lang=lang, out=tmp_path / "run")
    run = StoredRun.open(tmp_path / "run")
    (hits,) = Corpus(run).find(run.read("counts"))
    assert hits["negated"].to_pylist() == [negated]
