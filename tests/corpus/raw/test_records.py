"""Tables and JSON with a text in each row."""

import json
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

import metaphor
from metaphor.corpus.inputs import find_inputs
from metaphor.errors import MetaphorError
from tests.support.corpora import rows, write
from tests.support.documents import documents, read

TEXTS = ['"Debt" grows; it grows,\nand grows.', "It rained."]
EXPECTED = [
    ("7", ['"Debt" grows; it grows, and grows.'], {"year": "1990"}),
    ("8", ["It rained."], {"year": "1991"}),
]
RECORDS = [{"id": 7 + n, "body": text, "year": f"199{n}"} for n, text in enumerate(TEXTS)]


def table(separator):
    first = ["7", '"' + TEXTS[0].replace('"', '""') + '"', "1990"]
    cells = [["ID", "Full Text", "year"], first, [], ["8", TEXTS[1], "1991"]]
    return "".join(separator.join(row) + "\r\n" for row in cells)


def workbook(path, sheets):
    def cells(row):
        return "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row)

    numbered = list(enumerate(sheets.items(), 1))
    listed = "".join(f'<sheet name="{t}" sheetId="{n}" r:id="r{n}"/>' for n, (t, _) in numbered)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = (
        f'<Relationship Id="r{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>'
        for n, _ in numbered
    )
    book = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile(path, "w") as zipped:
        zipped.writestr("_rels/.rels", f"<Relationships>{book}</Relationships>")
        zipped.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        )
        zipped.writestr(
            "xl/_rels/workbook.xml.rels", f"<Relationships>{''.join(links)}</Relationships>"
        )
        for number, (_, content) in numbered:
            data = "".join(f"<row>{cells(row)}</row>" for row in content)
            zipped.writestr(
                f"xl/worksheets/{number}.xml",
                f"<worksheet><sheetData>{data}</sheetData></worksheet>",
            )
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(",")),
        ("a.csv", "sep=;\nSpeeches;;\n\n" + table(";")),
        ("a.tsv", table("\t")),
        ("a.txt", table("\t").encode("utf-16")),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps({"message": "ok", "page": {"results": RECORDS}}).encode("utf-16")),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", json.dumps(RECORDS)),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig")),
    ],
)
def test_every_spelling_of_a_table_gives_the_same_documents(tmp_path, name, content):
    assert documents(write(tmp_path / name, content)) == EXPECTED


def test_workbooks_and_parquet(tmp_path):
    content = [["Speeches"], list(RECORDS[0]), *(record.values() for record in RECORDS)]
    assert (
        documents(workbook(tmp_path / "a.xlsx", {"About": [["By me"]], "S": content})) == EXPECTED
    )
    both = read(workbook(tmp_path / "b.xlsx", dict.fromkeys("AB", (["text"], ["It rained."]))))
    assert [(d.id, d.metadata) for d in both] == [("b:1", {"sheet": "A"}), ("b:2", {"sheet": "B"})]
    parquet.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert documents(tmp_path / "a.parquet") == EXPECTED


def test_quotation_marks_in_an_unquoted_tsv_are_text(tmp_path):
    for texts in ['"Debt grows', 'It rained."'], ['"Debt," he said.', "It rained."]:
        content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
        assert [d.text for d in read(write(tmp_path / "a.tsv", content))] == texts


def test_a_broken_row_is_refused_with_its_line(tmp_path):
    for row, cause in ('2,"It rained.\n3,No.', "quotation mark"), ("2,Well, no.", "more cells"):
        with pytest.raises(MetaphorError, match=rf"a\.csv, line 3: .*{cause}"):
            read(write(tmp_path / "a.csv", f"id,text\n1,Debt grows.\n{row}\n"))
    with pytest.raises(MetaphorError, match=r"a\.json is not valid JSON"):
        read(write(tmp_path / "a.json", json.dumps(RECORDS)[:-9]))
    with pytest.raises(MetaphorError, match="nested more than 100"):
        read(write(tmp_path / "a.json", '[{"text": "a", "b": ' + "[" * 9999))


def test_usual_names_and_the_outermost_text(tmp_path):
    tweet = {"entities": {"tags": [{"text": "x"}]}, "id_str": "9", "full_text": "It rained."}
    (found,) = read(write(tmp_path / "a.json", json.dumps([tweet | {"created_at": "2019"}])))
    assert (found.id, found.text, found.metadata["date"]) == ("9", "It rained.", "2019")


def test_the_message_lists_the_columns_and_options_settle_them(extract, tmp_path):
    path = write(tmp_path / "a.csv", "nr,head,words,when\nk,Prices,Debt grows.,2019-03-04\n")
    with pytest.raises(MetaphorError, match="--text among nr, head, words, when"):
        extract(path)
    with pytest.raises(MetaphorError, match="no column key, only nr, head, words, when"):
        extract(path, text="words", id="key")
    options = {"text": "Words", "id": "nr", "date": "when", "out": tmp_path / "run"}
    assert rows(extract(path, **options), "documents", "id", "year") == [("k", 2019)]
    both = extract(path, **options | {"text": "head,words"})
    assert rows(both, "sentences", "text") == [("Prices",), ("Debt grows.",)]
    with pytest.raises(MetaphorError, match="could each be the text; choose with --text"):
        read(write(tmp_path / "b.csv", "body,speech\nSenate,Debt grows.\n"))


def test_a_table_of_metadata_is_no_corpus_though_a_cell_says_speech(tmp_path):
    write(tmp_path / "a.txt", "Debt grows.")
    write(tmp_path / "about.csv", "id,genre\na,speech\nb,text\n")
    write(tmp_path / "notes.csv", "id,comment\na,Read it again.\n")
    assert [file.name for file in find_inputs([tmp_path], "utf-8").files] == ["a.txt"]
    assert documents(tmp_path / "notes.csv") == [("a", ["Read it again."], {})]


def test_inspect_shows_the_documents_their_fields_and_the_clean_text(tmp_path):
    write(tmp_path / "a.csv", "body,year\nThe con\ufb02ict &amp; the tide.,1990\n,1991\nNo.,1992\n")
    write(tmp_path / "b.csv", "body\nIt rained.\n")
    first, _ = metaphor.inspect(tmp_path).to_dict("records")
    assert (first["documents"], first["documents_in_all"], list(first["fields"])) == (
        2,
        3,
        ["year"],
    )
    assert first["sentences"][0]["text"] == "The conflict & the tide."
    assert list(first["skipped"]) == ["a:2 (no text)"]
