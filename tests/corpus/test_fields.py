import json

import pytest

from metaphor.analysis.documents import Documents
from metaphor.corpus.fields import retyped
from metaphor.errors import MetaphorError
from metaphor.pipeline.summary import skipped_summary
from metaphor.store.reader import StoredRun
from tests.support.corpora import clause, write


@pytest.fixture
def described(extract, tmp_path):
    """Documents whose metadata table has the given columns."""

    def make(settings=None, **columns):
        cells = list(zip(*columns.values(), strict=True))
        text = "".join(f"# newdoc id = d{n:02}\n{clause('debt')}" for n in range(len(cells)))
        lines = [("id", *columns), *((f"d{n:02}", *row) for n, row in enumerate(cells))]
        table = write(tmp_path / "m.tsv", "".join("\t".join(line) + "\n" for line in lines))
        out = tmp_path / "run"
        extract(write(tmp_path / "a.conllu", text), metadata=table, out=out, settings=settings)
        documents = Documents(run := StoredRun.open(out))
        documents.notes = skipped_summary(run)
        return documents

    return make


def values(documents, field, where=None):
    return documents.column(field).filter(documents.where(where)).to_pylist()


def test_a_stray_cell_leaves_numbers_numbers(described):
    documents = described(age=["9", "100", "unknown", "17", "tbd", "18"])
    assert documents.codes("age")[1] == [9, 17, 18, 100]
    assert values(documents, "age", "age<18") == [9, 17]
    assert values(documents, "id", "age=unknown") == ["d02"]
    assert "2 cells with no number or date, taken as missing: age 'unknown'" in documents.notes


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "2", "1.300"], [1.5, 2, 1300]),
        (["1.5", "2", "1,300"], [1.5, 2, 1300]),
        (["900", "1,300", "2,345"], [900, 1300, 2345]),
        (["900", "1.300", "2.345"], [900, 1300, 2345]),
        (["1.300", "1.250.000"], [1300, 1_250_000]),
        (["0.250", "1.300"], [0.25, 1.3]),
        (["1\u00a0300", "1'300.5", "−2", "1e-03"], [1300, 1300.5, -2, 0.001]),
    ],
)
def test_numbers_however_they_are_written(described, cells, numbers):
    documents = described(size=cells)
    assert values(documents, "size") == numbers and not documents.notes


def test_an_ambiguous_number_is_not_guessed(described):
    documents = described(size=["1.300", "2.125"])
    assert "size: '1.300' can be 1.3 or 1300" in documents.notes
    with pytest.raises(MetaphorError, match="decimal=point or comma"):
        documents.where("size>2")
    with pytest.raises(MetaphorError, match="decimal=point or comma"):
        documents.times("size")
    assert values(described({"decimal": "comma"}, size=["1.300", "2.125"]), "size") == [1300, 2125]


def test_text_with_numbers_in_it_keeps_their_order(described):
    documents = described(wave=["w10", "w2", "w1", "w11"], code=["010", "9", "100", "007"])
    assert documents.codes("wave")[1] == ["w1", "w2", "w10", "w11"]
    assert values(documents, "wave", "wave>w2") == ["w10", "w11"]
    assert values(documents, "code", "code<10") == ["9", "007"]
    with pytest.raises(MetaphorError, match="holds text, such as 'w1'"):
        documents.where("wave<3")


@pytest.mark.parametrize(
    "names", ["w2|w10|w11", "1 pre|2 war|3 post", "2019-Q3|2019-Q4|2020-Q1", "1890s|1900s|1910s"]
)
def test_numbered_periods_are_in_order(described, names):
    documents = described(period=names.split("|")[::-1])
    assert documents.codes("period")[1] == names.split("|")
    assert list(documents.times("period")[0]) == [0, 1, 2]


@pytest.mark.parametrize("names", ["before|after", "Q4 2019|Q1 2020", "2019 spring|2019 autumn"])
def test_other_periods_are_ordered_by_their_dates_and_never_by_the_alphabet(described, names):
    with pytest.raises(MetaphorError, match=r"order of the periods.*is not known"):
        described(period=names.split("|")).times("period")
    documents = described(period=names.split("|"), date=["2019-11-01", "2020-02-01"])
    assert list(documents.times("period")[0][documents.codes("period")[0]]) == [0, 1]


DAYS = ["31/12/1999", "01/01/2000", "5/3/2000", "2000", "0001-01-01", "28/2/2001"]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("date>=01/01/2000", [1, 2, 3, 5]),
        ("date<2000", [0]),
        ("date<=2000", [0, 1, 2, 3]),
        ("date>March 4, 2000", [2, 5]),
        ("date=2000-03", [2]),
        ("date!=2000-03", [0, 1, 5]),
        ("date=1999-12-31..2000-02", [0, 1]),
        ("date=1999,2001", [0, 5]),
        ("month>=2000-03", [2, 5]),
        ("week=1999-W52", [0, 1]),
        ("year=2000", [1, 2, 3]),
    ],
)
def test_dates_compare_as_dates(described, condition, kept):
    assert described(date=DAYS).where(condition).nonzero()[0].tolist() == kept


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("date>=01/02/2000", "can be 2000-02-01 or 2000-01-02"),
        ("date>soon", "not a date"),
        ("year>1.999", "can be 1.999 or 1999"),
        ("year=2,000", "without a comma"),
    ],
)
def test_an_ambiguous_condition_is_refused(described, condition, message):
    with pytest.raises(MetaphorError, match=message):
        described(date=DAYS).where(condition)


def test_a_date_gives_the_year_the_month_and_the_week(described):
    documents = described(date=DAYS, born=["4 May 1950", "25/12/1949", *[""] * 4])
    assert values(documents, "year") == [1999, 2000, 2000, 2000, None, 2001]
    assert "date '0001-01-01'" in documents.notes
    assert documents.codes("month")[1] == ["1999-12", "2000-01", "2000-03", "2001-02"]
    months, step = documents.times("month")
    assert (list(months - months[0]), step) == ([0, 1, 3, 14], "month")
    weeks, step = documents.times("week")
    assert (list(weeks - weeks[0]), step) == ([0, 9, 61], "week")
    assert values(documents, "born", "born<1950") == ["1949-12-25"]
    assert retyped(documents.table).select(documents.table.column_names) == documents.table


def test_an_ambiguous_date_gives_only_its_year(described):
    documents = described(date=["03/04/2019", "04/04/2020"])
    assert values(documents, "year") == [2019, 2020] and "date_order=dmy" in documents.notes
    for ask in lambda: documents.codes("month"), lambda: documents.where("date>2019-03-20"):
        with pytest.raises(MetaphorError, match="'03/04/2019' can be 2019-04-03 or 2019-03-04"):
            ask()
    assert "a year of two digits" in described(date=["3/4/19", "3/25/19"]).notes
    documents = described({"date_order": "mdy"}, date=["3/4/19", "03/04/2020"])
    assert values(documents, "month") == ["2019-03", "2020-03"]


def test_a_date_in_three_columns(described):
    documents = described(year=["2019", "2,020", "9999"], month=["03", "12", "1"], day="491")
    assert values(documents, "date") == ["2019-03-04", "2020-12-09", None]
    assert values(documents, "month") == ["03", "12", "1"]
    assert values(documents, "date_month") == ["2019-03", "2020-12", None]


def test_each_document_takes_its_year_from_the_field_that_it_has(extract, tmp_path):
    records = [{"year": 1990}, {"date": "4 May 1991"}, {"created_utc": 1551693600}, {"x": 1.125}]
    for name, record in zip("abcd", records, strict=True):
        comments = f"# newdoc id = {name}\n# meta = {json.dumps(record)}\n"
        write(tmp_path / f"in/{name}.conllu", comments + clause("debt"))
    extract(tmp_path / "in", out=tmp_path / "run")
    documents = Documents(StoredRun.open(tmp_path / "run"))
    assert values(documents, "year") == [1990, 1991, 2019, None]
    assert values(documents, "month") == [None, "1991-05", "2019-03", None]
    assert values(documents, "x") == [None, None, None, 1.125]
