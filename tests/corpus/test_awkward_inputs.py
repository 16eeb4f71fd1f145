import csv
from pathlib import Path

import pytest

import metaphor
from metaphor.errors import MetaphorError
from tests.support.corpora import COMPRESSORS, counts, rows, write
from tests.support.trees import random_documents

FOLDER = Path(__file__).parent / "awkward"
EXPECTED = list(
    csv.DictReader((FOLDER / "EXPECTED.tsv").read_text("utf-8").splitlines(), delimiter="\t")
)
CAUSES = {
    "latin1.conllu": "--encoding",
    "utf16.conllu": "--encoding",
    "truncated.conllu.gz": "truncated or damaged",
    "empty.conllu": "is empty",
}


def cases(*outcomes):
    return [pytest.param(row, id=row["file"]) for row in EXPECTED if row["outcome"] in outcomes]


@pytest.mark.parametrize("case", cases("same", "skip"))
def test_awkward_file_gives_the_expected_rows(extract, case):
    path = FOLDER / case["file"]
    run = extract(path, lang="de" if path.stem.endswith("_de") else "en")
    found = counts(run, by=["noun", "relation", "predicate"])
    triples = [
        "|".join([*key, str(n)]) for key, n in found.items() if key[1] in ("subj", "dobj", "iobj")
    ]
    assert sorted(triples) == sorted(case["triples"].split(";"))
    skipped = [(str(path), 10)] if case["outcome"] == "skip" else []
    assert rows(run, "skipped", "file", "line") == skipped


@pytest.mark.parametrize("case", cases("refuse"))
def test_unreadable_file_is_refused_through_spark_with_its_name_and_cause(spark, tmp_path, case):
    with pytest.raises(MetaphorError, match=f"{case['file']}.*{CAUSES[case['file']]}") as refusal:
        metaphor.extract(FOLDER / case["file"], out=tmp_path / "run", lang="en")
    assert "Traceback" not in str(refusal.value)
    with pytest.raises(MetaphorError):
        metaphor.open(tmp_path / "run")


@pytest.mark.parametrize(("name", "encoding"), [("latin1", "latin-1"), ("utf16", "utf-16")])
def test_the_named_encoding_reads_the_file(extract, name, encoding):
    path = FOLDER / f"{name}.conllu"
    lines = (line.split("\t") for line in path.read_text(encoding).splitlines())
    nouns = {line[2].lower() for line in lines if line[3:4] == ["NOUN"]}
    assert set(extract(path, encoding=encoding).table("nouns")["noun"]) == nouns


def test_an_empty_file_among_good_ones_is_reported(extract, capsys):
    assert counts(extract([FOLDER / "empty.conllu", FOLDER / "bom.conllu"])).total() == 5
    assert "empty.conllu (the file is empty)" in capsys.readouterr().err


@pytest.mark.parametrize("damage", ["half", "last byte", "first bytes only", "not compressed"])
@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_damaged_archive_is_refused(extract, tmp_path, suffix, damage):
    text = "".join(random_documents("ud", 0, 3)).encode()
    data = COMPRESSORS[suffix](text)
    content = {
        "half": data[: len(data) // 2],
        "last byte": data[:-1],
        "first bytes only": data[:3],
        "not compressed": text,
    }[damage]
    with pytest.raises(MetaphorError, match=rf"c\.conllu\.{suffix} is truncated or damaged"):
        extract(write(tmp_path / f"c.conllu.{suffix}", content))
