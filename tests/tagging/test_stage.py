import numpy as np
import pytest

from metaphor.store.parquet import read_table
from metaphor.store.stage import Stage
from metaphor.tagging import job
from metaphor.tagging.cuts import STORED, default_cut
from metaphor.tagging.model import Reading
from metaphor.tagging.texts import ParsedTexts, parse_texts
from tests.planted import generate
from tests.tagging.test_expressions import FIGURATIVE, LITERAL


@pytest.fixture
def corpus(tmp_path):
    return generate(documents=6, sentences=60).write(tmp_path / "first")


def test_results_do_not_depend_on_where_the_input_is_cut(tagged, corpus):
    whole = tagged(corpus).stored.read("expressions").to_pandas()
    cut = tagged(corpus, settings={"extract.piece_bytes": 9000}).stored
    assert cut.counters("expressions")["tasks_run"] > 3
    pieces, scores = cut.read("expressions").to_pandas(), ["score", "mipvu"]
    assert len(whole) > 20
    assert pieces.drop(columns=scores).equals(whole.drop(columns=scores))
    assert np.allclose(pieces[scores], whole[scores], atol=0.0011)


def test_an_update_tags_only_new_text(tagged, corpus, tmp_path, monkeypatch):
    before = tagged(corpus).stored.read("expressions")
    more, read = generate(documents=2, sentences=60, seed=1).write(tmp_path / "second"), []
    rows_of = job.rows_of
    monkeypatch.setattr(
        job, "rows_of", lambda b, *rest: read.append(len(b.text)) or rows_of(b, *rest)
    )
    after = tagged([corpus, more]).stored
    assert read == [sum(after.read("documents")["sentences"].to_pylist()[6:])]
    assert after.read("expressions")[: len(before)] == before
    assert len(after.read("expressions")) > len(before)


def test_another_model_tags_again_and_a_snapshot_keeps_its_rows(tagged, corpus, monkeypatch):
    first = tagged(corpus).stored
    monkeypatch.setattr(job, "model_hash", lambda: "another")
    second = tagged(corpus).stored
    assert second.counters("expressions")["model"] == "another"
    assert second.counters("expressions")["tasks_run"] == 1
    assert second.tables["expressions"] != first.tables["expressions"]
    assert first.has("expressions")


def test_the_stages_before_it_do_not_tag(tagged, corpus):
    assert "expressions" not in tagged(corpus, until="concepts", nouns=40).stored.tables


def test_stored_text_gives_nearly_the_expressions_of_the_parse(tagged, parsed):
    run, stage = tagged(parsed({"all": " ".join([*FIGURATIVE, *LITERAL])})).stored, Stage("old")
    job.tag_stored_text(stage, run)
    rebuilt = read_table(run.folder / stage.tables["expressions"][0])
    assert rebuilt.schema == run.read("expressions").schema

    def counting(table):
        rows = table.to_pylist()
        return {
            (r["sentence"], r["predicate_start"], r["source"])
            for r in rows
            if r["score"] >= default_cut("en")
        }

    found, expected = counting(rebuilt), counting(run.read("expressions"))
    assert len(found & expected) >= 0.8 * len(found | expected)


def test_the_words_that_are_skipped_could_not_have_been_stored():
    texts = [*FIGURATIVE, *LITERAL]
    reading = Reading(ParsedTexts(texts, parse_texts(texts, "en"), "en").sentences)
    every, read = reading.sentences.content_words, reading.may_reach(STORED)
    assert len(read) < 0.7 * len(every)
    assert set(every[reading.judge(every).score >= np.float32(STORED)]) <= set(read)


def test_a_language_that_the_tagger_was_not_trained_on_is_pointed_out(tagged, corpus, capfd):
    tagged(corpus)
    assert "not trained" not in capfd.readouterr().err
    tagged(corpus, lang="pl", settings={"extract.foreign": "keep"})
    assert "not trained on 'pl'" in capfd.readouterr().err
