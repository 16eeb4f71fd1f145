import io
import tarfile
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from metaphor.corpus.inputs import find_inputs
from metaphor.corpus.raw.annotate import passages
from metaphor.corpus.raw.documents import read_documents
from metaphor.errors import MetaphorError
from tests.support.corpora import clause, rows, spelled, write

TEI = """<?xml version="1.0"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>The Flood</title><author>Doe, Jane (1801-1870)</author></titleStmt>
<publicationStmt><date when="2021-04-09"/></publicationStmt>
<sourceDesc><bibl type="digitalSource"><date>2001</date></bibl>
<bibl type="firstEdition"><date>1850</date></bibl></sourceDesc></fileDesc></teiHeader>
<text><front><p>Preface.</p></front><body><div><head>One</head>
<p>Debt <hi>swal</hi>-<lb break="no"/>
lowed<note>A note.</note> the
<choice><sic>twon</sic><corr>town</corr></choice>.</p><p>It rained.</p></div></body></text></TEI>
"""
SGML = """<DOC id="AFP_ENG_19940512.0003" type="story" >
<HEADLINE>
Prices rise
</HEADLINE>
<TEXT>
<P>
Inflation eats
wages &amp; savings.
</P>
<P>
It rained.
</P>
</TEXT>
</DOC>
"""
FILES = {"b/two.txt": "It rained.", "one.txt": "Debt grows.", "README": "About", ".DS_Store": "x"}


def documents(path):
    (file,) = find_inputs([path], "utf-8").files
    found = read_documents(file)
    return [(d.id, d.text and list(passages(d.text)), d.metadata) for d in found]


def test_tei_gives_its_body_and_its_header(tmp_path):
    metadata = {"title": "The Flood", "author": "Doe, Jane", "year": 1850}
    text = ["Debt swallowed the town.", "It rained."]
    assert documents(write(tmp_path / "flood.xml", TEI)) == [("flood", text, metadata)]


def test_real_tei_novels_have_their_first_editions_year(shared):
    found = [documents(path)[0] for path in sorted((shared / "corpora/tei").iterdir())]
    assert [metadata["year"] for *_, metadata in found] == [1897, 1886, 1681]
    assert all(len(" ".join(text)) > 50_000 and metadata["author"] for _, text, metadata in found)


def test_gigaword_documents_keep_their_paragraphs_and_dates(tmp_path):
    first, _ = documents(write(tmp_path / "afp_eng_199405", SGML * 2))
    metadata = {"type": "story", "outlet": "AFP", "date": "1994-05-12", "headline": "Prices rise"}
    text = ["Inflation eats wages & savings.", "It rained."]
    assert first == ("AFP_ENG_19940512.0003", text, metadata)
    with pytest.raises(MetaphorError, match="line 15: this <DOC> is never closed"):
        documents(write(tmp_path / "cut", SGML + SGML[:-8]))


def test_tables_with_a_text_column(tmp_path):
    expected = [("7", ["Debt grows, and grows.", "It rained."], {"year": "1990"})]
    csv = 'Speeches\n\nID;Text;year\n7;"Debt grows,\nand grows.\n\nIt rained.";1990\n'
    assert documents(write(tmp_path / "a.csv", csv)) == expected
    table = {"id": [7], "text": ["Debt grows, and grows.\n\nIt rained."], "year": ["1990"]}
    parquet.write_table(pa.table(table), tmp_path / "a.parquet")
    assert documents(tmp_path / "a.parquet") == expected


def archive(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, text in files.items():
                zipped.writestr(name, text)
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tgz"])
def test_archives_give_their_text_files_and_name_the_rest(tmp_path, name):
    assert [found[:2] for found in documents(archive(tmp_path / name, FILES))] == [
        ("b/two", ["It rained."]),
        ("one", ["Debt grows."]),
        ("README", None),
        (".DS_Store", None),
    ]


def test_an_archive_of_parsed_text_or_a_damaged_one_is_refused(extract, tmp_path):
    with pytest.raises(MetaphorError, match="a parsed corpus must be unpacked first"):
        extract(archive(tmp_path / "a.zip", {"a.txt": clause("debt")}))
    with pytest.raises(MetaphorError, match=r"b\.zip is not a readable archive"):
        documents(write(tmp_path / "b.zip", (tmp_path / "a.zip").read_bytes()[:40]))


def test_a_folder_of_mixed_raw_formats_is_parsed_and_counted(extract, tmp_path, capsys):
    write(tmp_path / "in/flood.xml", TEI)
    archive(tmp_path / "in/a.zip", FILES)
    run = extract(tmp_path / "in")
    assert rows(run, "documents", "id", "year") == [("b/two", None), ("flood", 1850), ("one", None)]
    assert "town dobj swallow" in spelled(run)
    assert "README in a.zip" in capsys.readouterr().err
