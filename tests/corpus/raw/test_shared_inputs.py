"""The raw samples and real exports in shared/, through the whole `extract`."""

import csv

import pytest

from metaphor.corpus.languages import language
from metaphor.errors import MetaphorError
from tests.support.corpora import rows


@pytest.mark.parametrize("lang", ["en", "de"])
def test_each_raw_sample_gives_its_expected_result(shared, extract, lang):
    pytest.importorskip(language(lang).model)
    folder = shared / "inputs-raw"
    with open(folder / "EXPECTED.tsv", encoding="utf-8") as file:
        cases = [case for case in csv.DictReader(file, delimiter="\t") if case["lang"] == lang]
    assert len(cases) >= 2
    for case in cases:
        name = case["file"]
        if case["documents"] == "refuse":
            with pytest.raises(MetaphorError, match=name):
                extract(folder / name, lang=lang)
            continue
        run = extract(folder / name, lang=lang)
        documents, counts = run.table("documents"), run.table("counts")
        assert len(documents) == int(case["documents"]), name
        years = ";".join(map(str, sorted(set(documents.get("year", [])))))
        assert years == case["years"], name
        sums = counts.groupby(["predicate", "relation", "noun"])["count"].sum()
        found = {f"{'/'.join(pair)}={count}" for pair, count in sums.items()}
        assert found >= set(case["pairs"].split(";")), name
        assert not set(counts["noun"]) & set(case["never_a_noun"].split(";")), name


# The file, its articles, and the first one's outlet, date and title, as read by eye.
EXPORTS = [
    (
        "nexisuni_sample.DOCX",
        10,
        "The Guardian(London)",
        "2019-07-01",
        "Lorem ipsum dolor sit amet",
    ),
    ("nexis_sample.TXT", 10, "Guardian.com", "2010-01-11", "Lorem ipsum dolor sit amet"),
    ("nexis_test_en.html", 2, "Some Newspaper", "1991-12-19", "Heading One"),
    ("factiva_test.html", 2, "Test newspaper", "2011-12-29", "Test 1"),
    ("factiva_test.xml", 3, "My Newspaper", "2012-01-09", "TEST - first test article"),
]


@pytest.mark.parametrize(("name", "articles", "outlet", "date", "title"), EXPORTS)
def test_real_exports_give_their_articles(shared, extract, name, articles, outlet, date, title):
    # The stand-in text repeats itself.
    settings = {"extract.duplicates": "keep"}
    run = extract(shared / "exports" / name, settings=settings)
    found = rows(run, "documents", "outlet", "date", "title")
    assert len(found) == articles
    assert found[0] == (outlet, date, title)
    assert all(all(row) for row in found)
    text = " ".join(run.table("sentences")["text"])
    for label in ("LOAD-DATE", "Load-Date", "Byline", "Copyright 2", "Job Number", "Factiva"):
        assert label not in text
