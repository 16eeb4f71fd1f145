"""What the views say, apart from any browser."""

import pytest

from metaphor.report import figures
from metaphor.report.query import parse
from tests.support.coding import Coder, Study, archive_corpus

MAIN = "findings topics sources trends groups topic?target=hatred source?source=fire"
MAIN = [*MAIN.split(), "mapping?source=fire&target=hatred", "document?document=d00"]


@pytest.fixture(scope="module")
def bench(archive):
    return archive.workbench()


def whole(bench, route):
    view = bench.view("", route)
    return view | {"sections": view["sections"] + bench.later("", route)["sections"]}


def table(view, title):
    (section,) = (each for each in view["sections"] if each["title"] == title)
    names = [column["name"] for column in section["columns"]]
    values = (
        [c.get("value", c.get("text")) if isinstance(c, dict) else c for c in row]
        for row in section["rows"]
    )
    return [dict(zip(names, row, strict=True)) for row in values]


def counts(view):
    """Each cell that says a number of hits."""
    yield from (cell for label, cell in view.get("figures", ()) if label == "hits")
    for section in view["sections"]:
        for row in section["rows"]:
            yield from (
                c
                for head, c in zip(section["columns"], row, strict=False)
                if head["name"] == "hits"
            )


def test_every_number_of_hits_leads_to_that_many_sentences(study):
    bench = study.workbench()
    anna = Coder(bench, "Anna")
    first, second, *_ = anna.items("code?source=fire&target=hatred")
    anna.decide(first, "rejected")
    anna.decide(second, "accepted", source="light")
    run = study.run
    cells = {
        c["link"]: c["value"]
        for route in MAIN
        for c in counts(whole(bench, route))
        if isinstance(c, dict)
    }
    assert len(cells) > 50
    for route, count in cells.items():
        assert bench.view("", route)["figures"][0] == ("hits", count), route
        query = parse(route)[1]
        if not query.word and not query.noun:
            assert len(run.tag(**vars(query.selection))) == count, route


def test_its_figures_are_those_of_the_commands(archive, bench):
    run, asked = archive.run, {"source": "fire", "target": "poverty", "concept": True}
    view = whole(bench, "mapping?source=fire&target=poverty&period=2&by=outlet")
    shown, expected = table(view, "Over time"), run.trends(by=2, **asked)
    for name in "rate", "low", "high", "hits", "tokens":
        assert [row[name] for row in shown] == pytest.approx(list(expected[name]))
    shown, expected = table(view, "By outlet"), run.compare(by="outlet", **asked)
    for name in "ratio", "low", "q", "hits":
        assert [row[name] for row in shown] == pytest.approx(list(expected[name]))

    view, expected = whole(bench, "topic?target=hatred&by=party"), run.sources("hatred", by="party")
    overall = expected[expected.group.isna()].set_index("source")
    for row in table(view, "In whose terms it is spoken of"):
        own = overall.loc[row["source"].lower(), ["count", "share", "per_thousand_mentions"]]
        assert [row["hits"], row["share"], row["rate"]] == pytest.approx(list(own), abs=1e-4)
    fire = expected.dropna(subset="group").query("source == 'fire'").set_index("group")
    rates = {row["party"]: row["FIRE"] for row in table(view, "By party")}
    assert rates == pytest.approx(fire.per_thousand_mentions.to_dict())


def test_the_search_takes_plurals_any_case_and_the_users_own_targets(study):
    (study.folder / "judgement.toml").write_text('[targets]\nevils = ["hatred", "poverty"]')
    bench = study.workbench()
    for word, title in ("MIGRANTS", "migrant"), ("Evils", "evils"), ("Waters", "WATER"):
        assert bench.view("", bench.view("", f"search?word={word}")["redirect"])["title"] == title
    assert bench.view("", "search?word=ignited")["redirect"] == "sentences?word=ignite"
    assert "Near spellings: hatred" in bench.view("", "search?word=hatrid")["lead"]


def test_the_concordance_filters_sorts_and_exports_all_its_rows(archive, bench):
    hits = archive.run.tag()
    route = "sentences?where=party%3DRed+and+year%3E%3D2002&sort=by+outlet&min_score=0.25"
    rows = [row for part in bench.export("", route) for row in part.to_pylist()]
    expected = archive.run.tag(where="party=Red and year>=2002", min_score=0.25)
    assert len(rows) > 50 and "smoky" in set(expected.predicate)
    ordered = expected.sort_values("outlet", kind="stable")
    assert [(r["document"], r["marked"]) for r in rows] == list(
        zip(ordered.document, ordered.marked, strict=True)
    )
    last = bench.view("", "sentences?sort=word&page=99")["sections"][0]
    assert last["title"].endswith(f"to {len(hits)} of {len(hits)}")
    assert ["wave", "source"] in last["rows"][-1][0]["pieces"]
    assert last["rows"][-1][3]["run"][0] == "Sun · 2011 · Writer 7 · Blue · "
    assert "no document has 'green'" in bench.view("", "sentences?where=party%3DGreen")["notes"][0]


def test_a_concepts_parts_add_up(planted, tmp_path):
    (tmp_path / "run").symlink_to(planted.folder)
    bench, checked = Study(tmp_path).workbench(), 0
    for level in range(2, planted.run.table("concepts").level.max() + 1):
        for name, size, _ in bench.view("", f"concepts?level={level}")["sections"][0]["rows"]:
            parts = table(bench.view("", name["link"]), "Its parts, a level down")
            assert sum(row["nouns"] for row in parts) == size
            checked += len(parts) > 1
    assert checked


def test_one_stray_year_takes_no_trend_away(study):
    corpus = archive_corpus()
    corpus.metadata["d00"]["year"], corpus.metadata["d01"]["year"] = "0001", "1202"
    study.update(corpus)
    bench = study.workbench()
    assert bench.view("", "findings")["lead"].endswith("from 2001 to 2011 (but for 1 dated 1202).")
    view = whole(bench, "trends")
    assert [row["period"] for row in table(view, "Over time")][-11:] == list(
        map(str, range(2001, 2012))
    )
    assert view["sections"][0]["figure"]["layout"]["xaxis"]["type"] == "category"


@pytest.mark.parametrize(
    ("low", "high"), [(0.62, 1.5), (0.9, 1.1), (0.02, 40), (1, 1), (1e-9, 1e12)]
)
def test_a_logarithmic_axis_has_few_ticks_and_one_at_one(low, high):
    ticks = figures.logarithmic_ticks(low, high)
    assert 1 in ticks and len(ticks) <= 7 and low <= min(ticks) <= max(ticks) <= high
