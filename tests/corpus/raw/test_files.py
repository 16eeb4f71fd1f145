"""Word, RTF, PDF, HTML and subtitle files, alone and in archives."""

import zipfile
import zlib

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from metaphor.corpus.inputs import find_inputs
from metaphor.corpus.raw.documents import read_documents
from metaphor.errors import MetaphorError
from tests.support.corpora import clause, rows, spelled, write
from tests.support.documents import (
    archive,
    as_pdf,
    as_rtf,
    as_word,
    documents,
    paragraphs,
    pdf,
    read,
)

PROSE = [
    f"In year {n} the minister sowed discord in the cabinet, and the café’s owners fought "
    "inflation with all the tools they had, until the long storm of that winter had passed them by."
    for n in range(9)
]


def text_of(path):
    (document,) = read(path)
    return paragraphs(document)


@pytest.mark.parametrize("save", [as_word, as_rtf])
def test_paragraphs_come_back(tmp_path, save):
    assert text_of(save(tmp_path / "a", PROSE)) == PROSE


def test_word_gives_its_accepted_text_and_tables_without_page_headers(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    changed = f"""<w:p {nsdecls("w")}><w:r><w:t>Debt </w:t></w:r>
        <w:del><w:r><w:t>shrinks</w:t></w:r></w:del><w:ins><w:r><w:t>grows.</w:t></w:r></w:ins></w:p>"""
    document.element.body.insert(0, parse_xml(changed))
    document.add_table(1, 1).cell(0, 0).text = "It rained."
    document.save(tmp_path / "a.docx")
    assert text_of(tmp_path / "a.docx") == ["Debt grows.", "It rained."]


def test_rtf_uses_its_own_code_page_and_drops_addresses_whatever_its_name(tmp_path):
    link = r'{\field{\*\fldinst{HYPERLINK "http://example.org"}}{\fldrslt{\'e4\'ee\'eb\'e3}}}'
    content = r"{\rtf1\ansi\ansicpg1251{\header Draft\par}" + link + r" \'f0\'ee\'f1.\par}"
    assert text_of(write(tmp_path / "a.DOC", content)) == ["долг рос."]


@pytest.mark.parametrize("foot", ["{}", "- {} -", "Page {} of 9", "The Treasury | {}"])
def test_running_heads_and_page_numbers_break_no_sentence(tmp_path, foot):
    found = text_of(as_pdf(tmp_path / "a", PROSE, lines_on_a_page=7, foot=foot))
    assert " ".join(found) == " ".join(PROSE)
    assert all(paragraph.endswith("by.") for paragraph in found)


def test_a_pdf_rejoins_words_and_keeps_a_title_that_heads_its_second_page(tmp_path):
    first = [(700, "The rising tide"), (660, "We must eradi-"), (647, "cate poverty and infla-")]
    second = [(750, "The rising tide"), (700, "tion, and restore self-"), (687, "esteem.")]
    assert text_of(pdf(tmp_path / "a.pdf", [first, second])) == [
        "The rising tide",
        "We must eradicate poverty and inflation, and restore self-esteem.",
    ]


def test_pages_of_plain_text_lose_their_heads_too(tmp_path):
    content = "Report\n\nThe minister sowed\n\n1\n\fReport\n\ndiscord.\n\n2\n\f"
    assert text_of(write(tmp_path / "a.txt", content)) == ["The minister sowed discord."]


def test_a_scan_says_that_it_needs_ocr(extract, tmp_path, capsys):
    scan = pdf(tmp_path / "in/scan.pdf", [[], []])
    with pytest.raises(MetaphorError, match=r"scan\.pdf.*needs OCR"):
        extract(scan)
    as_word(tmp_path / "in/a", PROSE[:1])
    assert rows(extract(tmp_path / "in"), "documents", "id") == [("a",)]
    assert "scan.pdf (it has no text: a scan needs OCR" in capsys.readouterr().err


@pytest.mark.parametrize("count", [1, 4])
def test_a_web_page_gives_its_article(tmp_path, count):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in PROSE[:count])
    page = f"""<!DOCTYPE html><html><head><meta charset="iso-8859-1"><title>The tide</title>
    <meta property="article:published_time" content="2019-03-04T10:00:00Z"><script>go()</script>
    </head><body><div class="menu"><ul><li><a href="/">Home</a><li><a href="/s">Sport</a></ul></div>
    <article>{body}</article><aside>Most read</aside><footer>Privacy</footer></body></html>"""
    ((_, text, fields),) = documents(write(tmp_path / "a.html", page.encode("cp1252")))
    assert (text, fields) == (PROSE[:count], {"title": "The tide", "date": "2019-03-04"})


SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}[door slams]
- The minister sowed...

2
00:00:03,100 --> 00:00:05,000
<i>...discord.</i>
"""
VTT = """WEBVTT

NOTE A comment

00:01.000 --> 00:03.000 align:start
<v Ann>The minister sowed

00:03.000 --> 00:04.000
<v Ann>The minister sowed
discord.

00:04.000 --> 00:05.000
<v Bo>It rained.
"""


def test_subtitles_are_running_text_and_voices_are_speakers(tmp_path):
    assert text_of(write(tmp_path / "a.srt", SRT.encode("utf-16"))) == [
        "The minister sowed discord."
    ]
    assert documents(write(tmp_path / "a.vtt", VTT)) == [
        ("a#Ann", ["The minister sowed discord."], {"speaker": "Ann", "transcript": "a"}),
        ("a#Bo", ["It rained."], {"speaker": "Bo", "transcript": "a"}),
    ]


@pytest.mark.parametrize("save", [as_word, as_rtf, as_pdf])
def test_a_damaged_file_names_itself_in_an_archive_too(tmp_path, save):
    path = save(tmp_path / "cut", PROSE)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(MetaphorError, match=path.name):
        read(path)
    with pytest.raises(MetaphorError, match=f"a.zip/{path.name}"):
        read(archive(tmp_path / "a.zip", {path.name: path.read_bytes()}))


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tgz", "a.tar.xz"])
def test_archives_give_their_documents_and_name_the_rest(tmp_path, name):
    files = {
        "b/two.docx": as_word(tmp_path / "two", ["It rained."]).read_bytes(),
        "rows.csv": "id,body\nr1,Debt grows.\nr2,Debt grew.\n",
        "in.zip": archive(tmp_path / "in.zip", {"c.txt": "It snowed."}).read_bytes(),
        "README": "About",
        "parsed.txt": clause("debt"),
    }
    (file,) = find_inputs([archive(tmp_path / name, files)], "utf-8").files
    found = list(read_documents(file))
    assert [(d.id, d.text, d.metadata.get("input_folder")) for d in found] == [
        ("b/two", "It rained.", "a/b"),
        ("r1", "Debt grows.", "a"),
        ("r2", "Debt grew.", "a"),
        ("in/c", "It snowed.", "a/in"),
        ("README", None, None),
        ("parsed.txt", None, None),
    ]
    assert list(read_documents(file, {found[0].line, found[2].line})) == [found[0], found[2]]


def test_a_damaged_archive_is_refused(tmp_path):
    for name in "a.zip", "a.tgz":
        whole = archive(tmp_path / name, {"a.txt": "Debt grows."}).read_bytes()
        with pytest.raises(MetaphorError, match=rf"cut-{name} is (not a readable|truncated)"):
            read(write(tmp_path / f"cut-{name}", whole[:-8]))


@pytest.mark.parametrize("name", ["a.zip", "a.docx", "a.xlsx"])
def test_what_unpacks_past_the_limit_is_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr("word/document.xml", bytes(51 << 20))
    with pytest.raises(MetaphorError, match=rf"{name} unpacks to more than 50 MB"):
        read(tmp_path / name)


def test_a_pdf_that_unpacks_past_the_limit_is_refused(tmp_path):
    stream = b"9 0 obj <</Filter /FlateDecode>> stream\n" + zlib.compress(b" " * (51 << 20), 1)
    with pytest.raises(MetaphorError, match=r"a\.pdf unpacks to more than 50 MB"):
        read(write(tmp_path / "a.pdf", b"%PDF-1.4\n" + stream))


def test_archives_nest_three_deep_at_most(tmp_path):
    path = write(tmp_path / "a.txt", "Debt grows.")
    for depth in range(4):
        path = archive(tmp_path / f"{depth}.zip", {path.name: path.read_bytes()})
    assert text_of(tmp_path / "2.zip") == ["Debt grows."]
    with pytest.raises(MetaphorError, match="lies in 3 other archives"):
        read(path)


def test_a_folder_of_mixed_formats_is_parsed_and_counted(extract, tmp_path, capsys):
    write(tmp_path / "in/old.doc", b"\xd0\xcf\x11\xe0\0\0")
    as_pdf(tmp_path / "in/report", ["Debt swallowed the town."])
    archive(tmp_path / "in/a.zip", {"one.txt": "Debt grows.", "README": "About"})
    run = extract(tmp_path / "in")
    assert rows(run, "documents", "id") == [("one",), ("report",)]
    assert "town dobj swallow" in spelled(run)
    said = capsys.readouterr().err
    assert "README in a.zip" in said
    assert "save it as .docx" in said
