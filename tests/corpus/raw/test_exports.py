"""Each layout of a news export, written out here, in each format that it is downloaded in."""

import pytest

from tests.support.corpora import write
from tests.support.documents import as_html, as_pdf, as_rtf, as_text, as_word, documents, read

# Lines that look like labels, or like the end of an article, are text here.
BODY = [
    "The minister sowed discord in 2019, and a tide of complaints about copyright followed him.",
    "Subject: that was all that the letter said, to the dismay of the whole of the cabinet.",
    "OBAMA: We will fight inflation.",
    "IN the end the storm passed.",
]
FIRST = {"outlet": "The Post", "title": "Budget 2019", "author": "Ann Lee", "section": "News"}
SECOND = {"outlet": "The Post", "title": "Prices rise again"}


def nexis(number, date, fields, of="{} of 2 DOCUMENTS", labels=("BYLINE", "SECTION", "LENGTH")):
    head = [
        of.format(number),
        fields["outlet"],
        f"{date} Monday\nEdition 1;\nFinal",
        fields["title"],
    ]
    if "author" in fields:
        head += [f"{labels[0]}: By {fields['author']}", f"{labels[1]}: {fields['section']}; Pg. 4"]
    tail = ["SUBJECT: BUDGETS (90%);\nTAXES (80%)", f"LOAD-DATE: {date}", "GRAPHIC: A photograph."]
    return [
        *head,
        f"{labels[2]}: 40 words",
        *BODY,
        *tail,
        "Copyright 2019 Press\nAll Rights Reserved",
    ]


def nexis_german(number, date, fields):
    return nexis(number, date, fields, "Dokument {} von 2", ("AUTOR", "RUBRIK", "LÄNGE"))


def nexis_uni(_, date, fields):
    head = [fields["title"], fields["outlet"], f"{date} Monday", "Edition 1, Ireland"]
    head += ["Copyright 2019 Press All Rights Reserved"]
    if "author" in fields:
        head += [f"Section:\xa0{fields['section']}; Pg. 4", f"Byline:\xa0{fields['author']}"]
    head += ["Length:\xa040 words", "Highlight:\xa0A teaser.", "Body"]
    return [*head, *BODY, "Graphic", "A photograph.", f"Load-Date:\xa0{date}", "End of Document"]


def factiva(number, date, fields, words="words", language="English", document="Document"):
    head = [fields.get("section"), fields["title"], fields.get("author"), f"1,204 {words}", date]
    head += ["14:05", fields["outlet"], "POST", "Final", "4", language, "© 2019 Press Ltd."]
    tail = ["Press Holdings, Inc.", f"{document} POST000020190304ef340000{number}"]
    return [*filter(None, head), *BODY, *tail]


def factiva_spanish(number, date, fields):
    return factiva(number, date, fields, "palabras", "Español", "Documento")


def factiva_tagged(number, date, fields):
    tags = {"SE": fields.get("section"), "HD": fields["title"], "BY": fields.get("author")}
    tags |= {"WC": "40 words", "PD": date, "SN": fields["outlet"], "LA": "English", "CY": "(c) P"}
    head = [f"{tag} {value}" for tag, value in tags.items() if value]
    tail = [
        "NS",
        "gpol : Politics",
        "PUB",
        "Press",
        "AN",
        f"Document POST000020190304ef340000{number}",
    ]
    return [*head, "LP", BODY[0], "TD", *BODY[1:], *tail]


ENGLISH = "Abstract|Full text|Subject|Author|Section|Publication title|Publication date"
SPANISH = "Resumen|Texto completo|Materia|Autor|Sección|Título de publicación|Fecha de publicación"
GERMAN = "Kurzfassung|Volltext|Thema|Autor|Bereich|Titel der Publikation|Publikationsdatum"


def proquest(number, date, fields, labels=ENGLISH):
    abstract, text, *names = labels.split("|")
    values = "Politics", fields.get("author"), fields.get("section"), "The Post; London", date
    tail = [f"{name}: {value}" for name, value in zip(names, values, strict=True) if value]
    head = ["_" * 60, f"Document {number} of 2", fields["title"], "https://example.org/docview/1"]
    return [*head, f"{abstract}: {BODY[0]}", f"{text}: {BODY[0]}", *BODY[1:], *tail]


def proquest_spanish(number, date, fields):
    return proquest(number, date, fields, SPANISH)


def proquest_german(number, date, fields):
    return proquest(number, date, fields, GERMAN)


def proquest_report(number, date, fields):
    head = [fields["title"], f"The Post ; London [London]. {date}: 4.", "ProQuest document link"]
    cells = ["Subject:", "Politics", "Publication title:", "The Post; London"]
    if "author" in fields:
        cells += ["Author:", fields["author"], "Section:", fields["section"]]
    cells += ["Publication date:", date, "ProQuest document ID:", f"100{number}"]
    return [*head, "ABSTRACT", BODY[0], "FULL TEXT", *BODY, "DETAILS", *cells, "LINKS", "Find it"]


COVERS = {
    "nexis": ["Download Request: Items 1-2\nTime Of Request: Friday, March 20, 2018", "Terms: x"],
    "uni": ["Job Number: 1", "Documents (2)", "1. Budget 2019", "Search Terms: x", "March 2019"],
    "proquest": ["Report Information from ProQuest", "_" * 60, "Table of contents", "1. Budget"],
}
LAYOUTS = [
    (nexis, COVERS["nexis"], "March 4, 2019"),
    (nexis_german, [], "4. März 2019"),
    (nexis_uni, COVERS["uni"], "March 4, 2019"),
    (nexis_uni, [], "4 marzo 2019"),
    (factiva, [], "4 March 2019"),
    (factiva_spanish, [], "4 de marzo de 2019"),
    (factiva_tagged, [], "4 March 2019"),
    (proquest, COVERS["proquest"], "Mar 4, 2019"),
    (proquest_spanish, [], "Mar 4, 2019"),
    (proquest_german, [], "Mar 4, 2019"),
    (proquest_report, ["Search Strategy", "You searched for: budget."], "Mar 4, 2019"),
]
END = ["_" * 60, "Contact ProQuest", "Search Summary", "Text budget", "Results Found 2"]


@pytest.mark.parametrize("save", [as_text, as_word, as_rtf, as_html, as_pdf])
@pytest.mark.parametrize(("layout", "cover", "date"), LAYOUTS)
def test_each_article_has_its_text_and_its_fields(tmp_path, save, layout, cover, date):
    parts = [*cover, *layout(1, date, FIRST), *layout(2, date, SECOND)]
    end = [] if layout in (nexis, nexis_german) else END
    found = documents(save(tmp_path / "export", parts + end))
    assert [fields for *_, fields in found] == [FIRST | {"date": date}, SECOND | {"date": date}]
    assert [" ".join(text) for _, text, _ in found] == [" ".join(BODY)] * 2
    assert len({name for name, *_ in found}) == 2


def test_an_export_that_was_cut_short_keeps_its_last_article(tmp_path):
    parts = nexis_uni(1, "March 4, 2019", FIRST) + nexis_uni(2, "June 8, 2021", SECOND)[:-4]
    assert [text for _, text, _ in documents(as_text(tmp_path / "a", parts))] == [BODY, BODY]


def test_an_abstract_counts_only_where_there_is_no_full_text(tmp_path):
    def record(*fields):
        return ["_" * 60, "A title", *fields, "Publication title: Post", "Publication year: 2019"]

    parts = record("Abstract: Debt grows.", "Links: Find it", "Full text: Not available.")
    parts += record("Abstract: None available.")
    found = read(as_text(tmp_path / "a", parts))
    assert [(d.text, d.metadata["date"]) for d in found] == [("Debt grows.", "2019"), ("", "2019")]


def test_factivas_html_tells_a_section_and_a_title_from_a_title_and_an_author(tmp_path):
    def article(number, above, below):
        return f"""<div class="article enArticle">{above}
        <div id="hd"><span class="enHeadline">Rising Tide</span></div>{below}
        <div>9 words</div><div>4 March 2019</div><div>Post</div><div>POST</div>
        <div>English</div><div>Copyright 2019</div><p class="articleParagraph">Debt grows.</p>
        <p>Document POST000020190304ef340000{number}</p></div>"""

    body = article(1, "<div>Money and markets</div>", "")
    body += article(2, "", '<div class="author">our own staff</div>')
    page = write(tmp_path / "a.htm", f"<html><body><h1>Factiva</h1>Dow Jones{body}</body></html>")
    common = {"title": "Rising Tide", "date": "4 March 2019", "outlet": "Post"}
    assert [found[1:] for found in documents(page)] == [
        (["Debt grows."], common | {"section": "Money and markets"}),
        (["Debt grows."], common | {"author": "our own staff"}),
    ]


XML = [
    """<r xmlns="urn:x"><ppsarticle><article><accessionNo>7</accessionNo><byline>By Ann Lee</byline>
    <headline><paragraph>A <hlt>tide</hlt></paragraph></headline><sourceName>Post</sourceName>
    <tailParagraphs><paragraph>It rained.</paragraph></tailParagraphs><notes>A note.</notes>
    <leadParagraph><paragraph>Debt grows.</paragraph></leadParagraph>
    <publicationDate><date>2019-03-04</date></publicationDate></article></ppsarticle></r>""",
    """<RECORD><GOID>7</GOID><Obj><TitleAtt><Title>A tide</Title></TitleAtt>
    <NumericDate>2019-03-04</NumericDate><Abstract>Debt grows.</Abstract><Contributors><Author>
    <NormalizedDisplayForm>Ann Lee</NormalizedDisplayForm></Author></Contributors></Obj>
    <TextInfo><Text>&lt;p&gt;Debt grows.&lt;/p&gt;&lt;p&gt;It rained.&lt;/p&gt;</Text></TextInfo>
    <DFS><PubFrosting><Title>Post</Title></PubFrosting></DFS></RECORD>""",
]


@pytest.mark.parametrize("content", XML)
def test_xml_exports(tmp_path, content):
    fields = {"outlet": "Post", "date": "2019-03-04", "title": "A tide", "author": "Ann Lee"}
    assert documents(write(tmp_path / "a.xml", content)) == [
        ("7", ["Debt grows.", "It rained."], fields)
    ]


def test_prose_with_a_line_like_a_separator_stays_one_document(tmp_path):
    parts = [
        "Minutes",
        "Section: General",
        "Debt grows.",
        "End of Document",
        "_" * 60,
        "It rained.",
    ]
    assert documents(as_text(tmp_path / "a", parts)) == [("a", parts, {})]
