"""TEI and Gigaword's SGML."""

import pytest

from metaphor.errors import MetaphorError
from tests.support.corpora import write
from tests.support.documents import documents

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


def tei(tmp_path, body, prolog="", lang="en"):
    content = f"{prolog}<TEI><text><body>{body}</body></text></TEI>"
    return documents(write(tmp_path / "a.xml", content), lang=lang)


def test_tei_gives_its_body_and_its_header(tmp_path):
    metadata = {"title": "The Flood", "author": "Doe, Jane", "year": 1850}
    text = ["Debt swallowed the town.", "It rained."]
    assert documents(write(tmp_path / "flood.xml", TEI)) == [("flood", text, metadata)]


def test_a_sitting_keeps_its_whole_date(tmp_path):
    sitting = TEI.replace("<date>1850</date>", '<date when="1850-03-04"/>')
    assert documents(write(tmp_path / "a.xml", sitting))[0][2]["date"] == "1850-03-04"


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


@pytest.mark.parametrize(
    "body",
    [
        "<s><w>Inflation</w><w>grows</w><pc>.</pc></s><s><w>It</w> <w>rained</w><pc>.</pc></s>",
        "<seg>Inflation grows.</seg><seg>It rained.</seg>",
        '<w join="right">In</w><w>flation</w> <w><w>grow</w><w>s</w></w>. It rained.',
        "Inflation grows.<vocal><desc>Laughter</desc></vocal>It <kinesic>Nods</kinesic> rained.",
        'Infla-<lb/>\n  tion<lb/>grows. It rai<cb break="no"/>\nned.',
        "Infla¬<lb/><pb/><fw>12</fw><lb/>tion gr<pb/>ows. It rained.",
    ],
)
def test_tei_words_are_neither_split_nor_run_together(tmp_path, body):
    assert tei(tmp_path, f"<p>{body}</p>") == [("a", ["Inflation grows. It rained."], {})]


def test_entities_are_resolved_whether_declared_or_standard(tmp_path):
    prolog = """<!DOCTYPE TEI SYSTEM "tei2.dtd" [<!ENTITY % lat SYSTEM "iso-lat1.ent"> %lat;
    <!ENTITY sie "<hi>Sie</hi>">]>"""
    ((_, text, _),) = tei(tmp_path, "<p>&sie; sah die Tr&auml;ne.</p>" * 5000, prolog, "de")
    assert text == ["Sie sah die Träne."] * 5000
    with pytest.raises(MetaphorError, match=r"a\.xml.*Entity 'own' not defined"):
        tei(tmp_path, "<p>&own;</p>", prolog)


def test_entities_that_multiply_are_refused(tmp_path):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(MetaphorError, match="not well-formed"):
        tei(tmp_path, "<p>&e9;</p>", f'<!DOCTYPE TEI [<!ENTITY e0 "debt">{levels}]>')


def test_each_speaker_has_their_own_turns(tmp_path):
    turns = '<u who="#a">Why?</u> <u who="#b">Debt grows.</u><p>A pause.</p><u who="#a">I see.</u>'
    assert tei(tmp_path, turns) == [
        ("a#a", ["Why?", "I see."], {"speaker": "a", "transcript": "a"}),
        ("a#b", ["Debt grows."], {"speaker": "b", "transcript": "a"}),
        ("a", ["A pause."], {"transcript": "a"}),
    ]
