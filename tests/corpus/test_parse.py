import json
import shutil

import conllu
import pytest

import metaphor
from metaphor.corpus.raw import parsing
from metaphor.corpus.raw.annotate import passages
from metaphor.errors import MetaphorError
from tests.support.corpora import clause, counters, rows, spelled, write

pytest.importorskip("en_core_web_sm")

TEXTS = {"a": "The fire destroyed the house.", "b": "The dog ate the bone.", "c": "Prices rose."}


def jsonl(path, texts):
    records = ({"id": name, "text": text, "year": 1990} for name, text in texts.items())
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


def parsed_sentences(folder):
    files = sorted(folder.glob("*.conllu"))
    return [sentence for file in files for sentence in conllu.parse(file.read_text("utf-8"))]


def parsed_texts(folder):
    return sorted(sentence.metadata["text"] for sentence in parsed_sentences(folder))


@pytest.fixture
def parse(in_process, tmp_path):
    return lambda inputs, **more: metaphor.parse(inputs, out=tmp_path / "out", lang="en", **more)


def test_text_and_json_lines_are_parsed_and_counted_on_spark(spark, tmp_path):
    write(tmp_path / "in/story.txt", "The fire destroyed\r\nthe house.\r\n")
    jsonl(tmp_path / "in/records.jsonl", {"b": TEXTS["b"], "blank": " "})
    run = metaphor.extract(tmp_path / "in", out=tmp_path / "run", lang="en")
    expected = ["bone dobj eat", "dog subj eat", "fire subj destroy", "house dobj destroy"]
    assert spelled(run) == expected
    assert rows(run, "documents", "id", "file", "year") == [
        ("b", "records.jsonl", 1990),
        ("story", "story.txt", None),
    ]
    assert counters(run, "parse")["empty"]["examples"] == ["blank in records.jsonl"]


def test_only_new_and_changed_documents_are_parsed_again(parse, tmp_path):
    parse(jsonl(tmp_path / "r.jsonl", TEXTS))
    texts = {"new": "Hope grew.", "a": TEXTS["a"], "b": "The cat ate the fish."}
    done = parse(jsonl(tmp_path / "r.jsonl", texts))
    assert (done["parsed"], done["reused"]) == (2, 1)
    assert parsed_texts(tmp_path / "out") == sorted(texts.values())


def test_a_parse_killed_before_a_receipt_resumes_without_doubles(parse, tmp_path, monkeypatch):
    path, write_receipt = jsonl(tmp_path / "r.jsonl", TEXTS), parsing.write_receipt
    written = []

    def die_at_the_third(*arguments, **facts):
        if len(written) == 2:
            raise InterruptedError
        written.append(write_receipt(*arguments, **facts))
        return written[-1]

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(parsing, "_SHARD", 1)
        patch.setattr(parsing, "write_receipt", die_at_the_third)
        parse(path)
    done = parse(path)
    assert (done["parsed"], done["reused"]) == (1, 2)
    assert parsed_texts(tmp_path / "out") == sorted(TEXTS.values())


def test_a_folder_that_lost_its_receipts_is_parsed_again_without_doubles(parse, tmp_path):
    path = jsonl(tmp_path / "r.jsonl", TEXTS)
    parse(path)
    shutil.rmtree(tmp_path / "out/.receipts")
    parse(path)
    assert parsed_texts(tmp_path / "out") == sorted(TEXTS.values())


def test_what_other_inputs_put_in_the_folder_stays(parse, tmp_path):
    parse(write(tmp_path / "one.txt", TEXTS["a"]))
    parse(write(tmp_path / "two.txt", TEXTS["b"]))
    assert parsed_texts(tmp_path / "out") == sorted([TEXTS["a"], TEXTS["b"]])


def test_a_users_file_that_is_named_like_a_shard_stays(parse, tmp_path):
    own = write(tmp_path / "out/news-20200101-20201231.conllu", clause("debt"))
    parse(write(tmp_path / "one.txt", TEXTS["a"]))
    assert own.read_text() == clause("debt")


def test_the_same_record_twice_is_two_documents(parse, tmp_path):
    parse(write(tmp_path / "r.jsonl", '{"id": 1, "text": "Prices rose."}\n' * 2))
    assert parsed_texts(tmp_path / "out") == ["Prices rose."] * 2


def test_odd_characters_break_no_sentence(extract, tmp_path):
    text = "# newdoc id = x\n\n_ tab\there \x0c\x85\u2028 nul\0 \ufeff cut\ud83d. \n \nPrices rose."
    run = extract(jsonl(tmp_path / "r.jsonl", {"two\nlines": text}))
    assert rows(run, "documents", "id") == [("two lines",)]
    assert rows(run, "skipped") == []
    assert "price subj rise" in spelled(run)


def test_a_very_long_paragraph_is_cut_between_sentences(parse, tmp_path):
    parse(write(tmp_path / "long.txt", f"{TEXTS['a']} " * 450))
    assert parsed_texts(tmp_path / "out") == [TEXTS["a"]] * 450


@pytest.mark.parametrize("unit", ["Prices rose again. ", "word ", "x"])
def test_a_paragraph_beyond_spacys_limit_becomes_short_passages_with_nothing_lost(unit):
    text = unit * (1_100_000 // len(unit))
    cut = list(passages(text))
    assert max(map(len, cut)) <= 10_000
    assert "".join(cut).replace(" ", "") == text.replace(" ", "")


def test_a_missing_model_gets_the_command_that_installs_it(parse, tmp_path):
    with pytest.raises(MetaphorError, match="python -m spacy download xx_absent_sm"):
        parse(write(tmp_path / "a.txt", TEXTS["a"]), model="xx_absent_sm")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"words": "a"}', "--text among words"),
        ('["a"]', "not a record"),
        ('{"text": [3]}', "not a string"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(parse, tmp_path, line, message):
    with pytest.raises(MetaphorError, match=rf"r\.jsonl, line 3: .*{message}"):
        parse(write(tmp_path / "r.jsonl", f'{{"text": "Fine."}}\n\n{line}\n'))
