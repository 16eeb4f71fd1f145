import zipfile

import pytest

from metaphor.errors import MetaphorError
from tests.support.corpora import clause, counters, rows, write

JOINED = [("a", "Côte d'Ivoire", 1990), ("b", "NA", 1991)]
TABLE = "id,country,year\na,Côte d'Ivoire,1990\nb,NA,1991\n"
SAVED = {
    "plain": TABLE,
    "BOM, CRLF and semicolons": "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n"),
    "separator line": "sep=;\n" + TABLE.replace(",", ";"),
    "carriage returns": TABLE.replace("\n", "\r"),
    "title, empty rows and columns": "Speeches,,,\n,,,\n" + TABLE.replace("\n", ",\n,,,\n"),
    "spaces and capitals": " Doc ID , Country , Year\n a , Côte d'Ivoire, 1990.0\nb, NA ,1991\n",
    "file names": "filename,country,year\na.txt,Côte d'Ivoire,1990\nb.conllu,NA,1991\n",
    "quoted line break": 'id,country,year,note\na,"Côte d\'Ivoire",1990,"x,\ny"\nb,NA,1991,\n',
    "lone quote among tabs": "id\tcountry\tyear\tn\na\tCôte d'Ivoire\t1990\t\"x\nb\tNA\t1991\t\n",
    "a whole speech in a cell": TABLE.replace("year", "year,speech").replace(
        "1990", "1990," + "word " * 40_000
    ),
}


@pytest.fixture
def join(extract, tmp_path):
    for name in "ab":
        write(tmp_path / "in" / f"{name}.conllu", clause("debt"))

    def run(content, **options):
        return extract(tmp_path / "in", metadata=write(tmp_path / "m.csv", content), **options)

    return run


@pytest.mark.parametrize("way", SAVED)
def test_a_table_joins_however_it_was_saved(join, way):
    assert rows(join(SAVED[way]), "documents", "id", "country", "year") == JOINED


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-16"])
def test_a_table_has_an_encoding_of_its_own(join, encoding):
    run = join(TABLE.encode(encoding), encoding="latin-1", metadata_encoding=encoding)
    assert rows(run, "documents", "id", "country", "year") == JOINED


def test_a_workbook_joins_by_numeric_ids(extract, tmp_path):
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("id", "year"))
    cells = f"<row>{header}</row><row><c><v>7</v></c><c><v>1990</v></c></row>"
    link = '<Relationships><Relationship Id="r" Type="{}" Target="{}"/></Relationships>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(tmp_path / "m.xlsx", "w") as book:
        book.writestr("_rels/.rels", link.format(f"{kind}/officeDocument", "xl/workbook.xml"))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{kind}"><sheets><sheet name="s" r:id="r"/></sheets></workbook>',
        )
        book.writestr(
            "xl/_rels/workbook.xml.rels", link.format(f"{kind}/worksheet", "worksheets/s.xml")
        )
        book.writestr(
            "xl/worksheets/s.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
        )
    run = extract(write(tmp_path / "7.conllu", clause("debt")), metadata=tmp_path / "m.xlsx")
    assert rows(run, "documents", "id", "year") == [("7", 1990)]


@pytest.mark.parametrize("date", ["1990-03-04", "4.3.1990", "3/4/1990", "19900304", "4 May 1990"])
def test_the_year_is_read_from_a_date(join, date):
    assert rows(join(f"id,date\na,{date}\nb,\n"), "documents", "year") == [(1990,), (None,)]


def test_codes_keep_their_zeros_and_reserved_names_get_a_prefix(join):
    run = join("id,code,tokens\na,007,many\nb,010,few\n")
    expected = [("007", "many", 2), ("010", "few", 2)]
    assert rows(run, "documents", "code", "meta_tokens", "tokens") == expected


def test_what_did_not_match_is_reported(join):
    report = counters(join("id,party\na,left\na,left\nz,right\n"), "documents")
    assert {name: found["examples"] for name, found in report.items()} == {
        "rows_without_document": ["z"],
        "documents_without_row": ["b"],
        "repeated_rows": ["a"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,year\na,1990\n", "no header row"),
        ("id,year\nx,1990\n", "No id .* matches"),
        ("id,year\na,1990\na,1991\n", "line 3: the id a has an earlier row"),
        ("id,name\na,Doe, Jo\n", "line 2: the row has more cells"),
        ('id,name\na,"Doe\nb,Roe\n', "line 2: a quotation mark"),
        ("id,Year,year\na,1,2\n", "two columns named year"),
        (TABLE.encode("cp1252"), "Save it as"),
    ],
)
def test_a_table_that_cannot_be_joined_safely_is_refused(join, content, message):
    with pytest.raises(MetaphorError, match=message):
        join(content)


def test_parlamint_joins_by_the_column_that_matches(extract, shared):
    stem = shared / "samples" / "conllu_parlamint_en"
    run = extract(f"{stem}.conllu", metadata=f"{stem}-meta.tsv")
    first = rows(run, "documents", "id", "speaker_party", "speaker_birth", "year")[0]
    assert first == ("ParlaMint-GB_2022-07-21-commons.u1", "LAB", None, 2022)
