import pytest

from metaphor.errors import MetaphorError
from tests.support.corpora import COMPRESSORS, clause, rows, sentence, spelled, write

CYCLE = sentence("a/NOUN/2/nsubj b/VERB/1/acl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sentence("a/NOUN/_/_ b/VERB/_/_"), "never parsed"),
        (sentence("a/NOUN/2/Sb_Co b/VERB/0/Pred"), "no known scheme.*Sb_Co"),
        (sentence("a/_/2/nsubj b/_/0/root") * 200, "part-of-speech"),
        (clause("a") * 100 + CYCLE * 50, "50 of 150 sentences are broken.*line 301"),
        ("# only a comment\n", "no sentences"),
    ],
    ids=["unparsed", "unknown labels", "untagged", "much is broken", "no tokens"],
)
def test_a_misread_corpus_is_refused_with_the_cause(extract, tmp_path, text, message):
    with pytest.raises(MetaphorError, match=message):
        extract(write(tmp_path / "c.conllu", text))


def test_the_share_of_broken_sentences_can_be_raised(extract, tmp_path):
    path = write(tmp_path / "c.conllu", clause("a") * 100 + CYCLE * 50)
    assert len(extract(path, settings={"extract.max_broken": 0.5}).table("skipped")) == 50


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mac.conllu", ("# sent_id = 1\n" + clause("b")).replace("\n", "\r")),
        ("nothing.conllu.gz", COMPRESSORS["gz"](b"")),
    ],
    ids=["carriage returns only", "compressed nothing"],
)
def test_a_file_without_sentences_among_good_ones_is_reported(
    extract, tmp_path, capsys, name, content
):
    barren = write(tmp_path / name, content)
    run = extract([write(tmp_path / "good.conllu", clause("a")), barren])
    assert spelled(run) == ["a subj grow"]
    assert rows(run, "skipped", "file") == [(str(barren),)]
    assert name in capsys.readouterr().err
