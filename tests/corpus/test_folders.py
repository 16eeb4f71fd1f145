import zipfile

import pytest

from metaphor.errors import MetaphorError
from tests.support.corpora import clause, rows, write

FILES = ["dem/1", "dem/2", "rep/1"]


@pytest.fixture
def parties(tmp_path):
    for name in FILES:
        write(tmp_path / f"in/{name}.conllu", clause("debt"))
    return [tmp_path / "in/dem", tmp_path / "in/rep"]


def test_only_names_that_clash_get_their_folder(extract, parties):
    expected = [("2", "2.conllu", "dem"), ("dem/1", "dem/1.conllu", "dem")]
    expected.append(("rep/1", "rep/1.conllu", "rep"))
    assert rows(extract(parties), "documents", "id", "file", "folder") == expected
    files = [file for folder in parties for file in folder.iterdir()]
    assert rows(extract(files), "documents", "id", "file", "folder") == expected


def test_archives_of_the_same_names_are_told_apart_too(extract, tmp_path):
    for name, text in ("dem", "Debt grows."), ("rep", "Prices rose."):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.writestr("1.txt", text)
    run = extract([tmp_path / "dem.zip", tmp_path / "rep.zip"])
    assert rows(run, "documents", "id", "folder") == [("dem/1", "dem"), ("rep/1", "rep")]


def test_a_transcripts_row_describes_each_speakers_part(extract, tmp_path):
    parts = (
        f'# newdoc id = talk#{name}\n# meta = {{"transcript": "talk"}}\n{clause("debt")}'
        for name in "AB"
    )
    table = write(tmp_path / "m.csv", "id,year,role\ntalk#B,,host\ntalk,1990,guest\n")
    run = extract(write(tmp_path / "a.conllu", "".join(parts)), metadata=table)
    assert rows(run, "documents", "year", "role") == [(1990, "guest"), (1990, "host")]


def test_subfolders_are_a_field_at_each_level(extract, tmp_path):
    for name in "dem/2019/a", "dem/2020/b", "rep/c":
        write(tmp_path / f"in/{name}.conllu", clause("debt"))
    assert rows(extract(tmp_path / "in"), "documents", "id", "folder", "folder_1", "folder_2") == [
        ("dem/2019/a", "dem/2019", "dem", 2019),
        ("dem/2020/b", "dem/2020", "dem", 2020),
        ("rep/c", "rep", "rep", None),
    ]
    assert "folder" not in extract(tmp_path / "in/rep").table("documents")


def test_folders_of_one_name_are_told_apart_by_those_above(extract, tmp_path):
    files = [write(tmp_path / f"{name}/texts/1.conllu", clause("debt")) for name in "ab"]
    assert rows(extract(files), "documents", "id") == [("a/texts/1",), ("b/texts/1",)]


@pytest.mark.parametrize(
    "table",
    [
        "id,n\n2,0\ndem/1,1\nrep/1,2\n",
        "file,n\ndem\\2.conllu,0\nDem\\1.CONLLU,1\n./rep/1.conllu,2\n",
        "id,folder,n\n2,dem,0\n1,dem,1\n1,rep,2\n",
    ],
)
def test_each_document_gets_its_own_row(extract, parties, tmp_path, table):
    run = extract(parties, metadata=write(tmp_path / "m.csv", table))
    assert rows(run, "documents", "id", "n") == [("2", 0), ("dem/1", 1), ("rep/1", 2)]


def test_one_row_never_labels_two_texts(extract, parties, tmp_path):
    table = write(tmp_path / "m.csv", "id,n\n2,0\n1,1\n")
    with pytest.raises(MetaphorError, match=r"line 3.*dem/1\.conllu and another in rep/1\.conllu"):
        extract(parties, metadata=table)
    files = [
        write(tmp_path / f"{name}.conllu", "# newdoc id = 1\n" + clause("debt") * length)
        for name, length in (("a", 1), ("b", 2))
    ]
    with pytest.raises(MetaphorError, match="a column named folder or file"):
        extract(files, metadata=table)
    run = extract(files, metadata=write(table, "id,file,n\n1,b.conllu,2\n1,a.conllu,1\n"))
    assert rows(run, "documents", "sentences", "n") == [(1, 1), (2, 2)]
