import json

import conllu
import pandas as pd
import pytest

from metaphor.analysis.quotes import is_open
from tests.planted import csv_rows
from tests.support.corpora import sentence, write

NEW = """They tried to quench the hatred.
"We shall cure poverty. We shall sow hope," she said.
They never ignite hatred. The farmer painted the table."""


def test_every_planted_expression_is_tagged_in_its_place(debates):
    run = debates.run
    found = run.tag(where="year>0")
    assert found.groupby(["document", "noun"]).size().to_dict() == debates.hits
    assert dict(zip(found.noun, found.source, strict=True)) == {
        "hatred": "fire",
        "poverty": "disease",
        "hope": "light",
        "fear": "plant",
    }
    for row in found[::50].itertuples():
        assert row.text == debates.corpus.sentences[row.document][row.sentence - 1]
        assert row.text[row.noun_start : row.noun_end] == row.noun
        assert row.text[row.predicate_start : row.predicate_end] == row.predicate


@pytest.mark.parametrize(
    ("where", "fields"),
    [
        ("party=red", {"party": "Red"}),
        (["Party != Blue", "year = 1991"], {"party": "Red", "year": 1991}),
        ("year>1990 and year<1992", {"year": 1991}),
        ("year=1993..1994", {"year": 1994}),
        ("year=1993-1994", {"year": 1994}),
        ({"year": range(1993, 1995)}, {"year": 1994}),
        ({"outlet": ["Star"]}, {"outlet": "Star"}),
    ],
)
def test_where_narrows_tags_and_examples(debates, where, fields):
    run, expected = debates.run, debates.total("hatred", **fields)
    assert len(run.tag(source="flame", target="Hatred", where=where)) == expected
    examples = run.examples("fire", "hatred", top=None, where=where)
    assert (examples.predicate == "ignite").sum() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "parti=Red"], "no field 'parti'"),
        (["--where", "party=Rde"], "Some have: red"),
        (["--where", "year>soon"], "not a number"),
        (["--where", "year"], "write it like"),
        (["--where", "year>3000"], "No document has"),
        (["--source", "xqzzy"], "none of the source domains"),
        (["--target", "hatrid"], "Near spellings: hatred"),
    ],
)
def test_a_mistaken_selection_is_explained(debates, command, options, message):
    status, _, error = command("tag", debates.folder, *options)
    assert (status, message in error) == (2, True), error


def test_new_text_is_tagged_without_java_and_flagged(debates, command, monkeypatch, tmp_path):
    monkeypatch.setattr("metaphor.runtime.spark.Spark.context", None)
    rows = json.loads(
        command("tag", debates.folder, write(tmp_path / "new.txt", NEW), "--format", "json")[1]
    )
    flags = {(row["predicate"], row["noun"]): (row["negated"], row["quoted"]) for row in rows}
    assert flags["cure", "poverty"] == flags["sow", "hope"] == (False, True)
    assert flags["ignite", "hatred"] == (True, False)
    assert flags["quench", "hatred"] == (False, False)  # The run has never seen "quench".
    assert {row["document"] for row in rows} == {"new"} and ("paint", "table") not in flags


@pytest.mark.parametrize("new", [False, True])
def test_conllu_has_every_sentence_and_the_same_marks(debates, command, tmp_path, new):
    line = [
        "tag",
        debates.folder,
        *([write(tmp_path / "new.txt", NEW)] if new else ["--where", "year=1990"]),
    ]
    rows = csv_rows(command(*line, "--format", "csv")[1])
    sentences = conllu.parse(command(*line, "--format", "conllu")[1])
    marks = [
        (s.metadata["sent_id"], token["lemma"], source)
        for s in sentences
        for token in s
        if "Metaphor" in (misc := token["misc"] or {})
        for role, source in zip(
            *(misc[f"Metaphor{k}"].split(",") for k in ("Role", "Source")), strict=True
        )
        if role == "Target"
    ]
    assert (
        sorted(marks)
        == sorted((f"{r['document']}-{r['sentence']}", r["noun"], r["source"]) for r in rows)
        != []
    )
    assert all(s.to_tree() for s in sentences)
    years = debates.corpus.metadata
    in_1990 = sum(len(debates.corpus.sentences[d]) for d in years if years[d]["year"] == 1990)
    assert len(sentences) == (5 if new else in_1990)


def test_conllu_keeps_a_contraction_whole(debates, command, tmp_path):
    lines = sentence("cure/VERB/0/root de/ADP/4/case el/DET/4/det poverty/NOUN/1/obj").split("\n")
    lines.insert(1, "2-3\tdel" + "\t_" * 8)
    file = write(tmp_path / "a.conllu", "\n".join(lines))
    (found,) = conllu.parse(command("tag", debates.folder, file, "--format", "conllu")[1])
    assert [token["form"] for token in found] == ["cure", "del", "de", "el", "poverty"]


@pytest.mark.parametrize(
    ("text", "opened"),
    [
        ('He said "we', True),
        ('"Go," he', False),
        ("»Komm«, sagte er, »die", True),
        ("„Komm“, sagte er", False),
        ("«Ven», dijo: «la", True),
        ("the nations’ hopes and the world’s", False),
        ('He said " we', True),
    ],
)
def test_quotation_marks_are_read_in_each_languages_style(text, opened):
    assert is_open(text, False) == opened


def test_all_words_has_every_content_word_and_the_same_hits(debates, tmp_path):
    file = write(tmp_path / "new.txt", NEW)
    hits, words = debates.run.tag(file), debates.run.tag(file, all_words=True)
    assert list(words) == list(hits) and {"farmer", "paint", "table", "never"} <= set(
        words.predicate
    )
    sure = words[words.score >= hits.score.min()].reset_index(drop=True)
    pd.testing.assert_frame_equal(sure, hits, check_dtype=False)
    assert words.mipvu.between(0, 1).all()
    first = debates.run.tag(all_words=True, where="id=debate-000")
    assert len(first) == 2 * len(debates.corpus.sentences["debate-000"])
