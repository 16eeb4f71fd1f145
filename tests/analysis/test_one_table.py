"""Every command counts the same hits."""

import random
import shutil
from collections import Counter

import pandas as pd
import pytest

import metaphor
from tests.planted import csv_rows
from tests.support.tagged import NO_TOPIC, SOURCE_OF, UNSURE, run_with_known_tags

JUDGEMENT = """
[concepts]
poverty = "hardship"
[source_names]
water = "sea"
[sources]
talk = ["express", "provoke"]
[targets]
spite = ["jealousy", "bitterness"]
[reject]
mappings = [{ source = "fire", target = "animosity" }]
pairs = [{ predicate = "cure", noun = "injustice" }]
hits = [HITS]
"""


@pytest.fixture(scope="module", params=["the tagger", "known tags", "judged", "frozen"])
def run(request, known, planted, tmp_path_factory):
    if request.param == "the tagger":
        return planted.run
    if request.param == "known tags":
        return known.run
    folder = shutil.copytree(known.folder, tmp_path_factory.mktemp("one") / "run")
    run, sheet = metaphor.open(folder), folder.with_name("sheet.csv")
    if request.param == "frozen":
        run.freeze("then")
        run = run_with_known_tags(known.file, out=folder, **known.options)
    some = run.tag().sample(30, random_state=0).itertuples()
    hits = ", ".join(f'{{ document = "{h.document}", sentence = {h.sentence} }}' for h in some)
    (folder / "judgement.toml").write_text(JUDGEMENT.replace("HITS", hits))
    run.expression_sheet(sheet, min_score=0.25)
    draw, rows = random.Random(0), pd.read_csv(sheet)
    rows.assign(accept=[draw.randrange(2) for _ in rows.index]).to_csv(sheet)
    run.judge(sheet)
    return run


def test_a_rows_count_is_the_same_in_every_command(run):
    mappings, everything, matrix = run.mappings(), run.tag(), run.features(min_documents=1)
    grouped = everything.value_counts(["source", "target"])
    assert len(mappings) >= 3
    for row in mappings[:5].itertuples():
        asked = {"source": row.source, "target": row.target, "concept": True}
        tagged = run.tag(**asked)
        targets = run.targets(row.source, top=99, min_score=0).set_index("target")
        counts = {
            "tag": len(tagged),
            "all of tag": grouped[row.source, row.target],
            "by another noun": len(run.tag(**asked | {"target": row.nouns[-1]})),
            "targets": targets["count"][row.target],
            "by its label": len(run.tag(**asked | {"target": targets.label[row.target]})),
            "sources": run.sources(row.target).set_index("label")["count"][row.source],
            "compare": run.compare(by="party", **asked).hits.sum(),
            "trends": run.trends(by=20, **asked).hits.sum(),
            "features": matrix[f"{row.target}_is_{row.source}"].sum(),
        }
        assert counts == dict.fromkeys(counts, row.count)
        assert run.examples(row.source, row.target, top=None, concept=True).equals(tagged)
        assert row.documents == tagged.document.nunique()
        assert (row.example, row.document) in set(zip(tagged.marked, tagged.document, strict=True))


def test_a_groups_count_and_rate_are_the_same_in_its_profile_and_its_comparison(run):
    row = run.mappings().iloc[0]
    asked = {"source": row.source, "target": row.target, "concept": True}
    profile = run.sources(row.target, by="party").query("source == @row.source").set_index("group")
    for group in run.compare(by="party", **asked).itertuples():
        own = profile.loc[group.group]
        assert own["count"] == group.hits == len(run.tag(**asked, where={"party": group.group}))
        assert own.mentions == group.mentions
        assert own.per_thousand_mentions == pytest.approx(group.per_thousand_mentions)


def test_the_counts_are_those_that_were_written(known):
    written = Counter()
    for (noun, _, word), count in known.corpus.counts.items():
        if word in SOURCE_OF and word != UNSURE and SOURCE_OF.get(noun) != SOURCE_OF[word]:
            written[SOURCE_OF[word], noun.replace(NO_TOPIC, "")] += count
    assert known.run.tag().value_counts(["source", "noun"]).to_dict() == written
    for row in known.run.mappings().itertuples():
        assert row.count == sum(written[row.source, noun] for noun in row.nouns)


def test_a_hit_with_no_target_counts_for_its_source_alone(known, command):
    run = known.run
    rows = run.tag(source="fire")
    alone = rows.query("target == ''")
    assert set(alone.marked) == {"They **ignite** the thing ."} and alone.noun_start.isna().all()
    assert run.trends(source="fire").hits.sum() == len(rows)
    assert run.features(source="fire", target="any")["any_is_fire"].sum() == len(rows)
    assert run.targets("fire", top=99, min_score=0)["count"].sum() == len(rows) - 7
    assert len(
        csv_rows(command("tag", known.folder, "--source", "fire", "--format", "csv")[1])
    ) == len(rows)


def test_a_lower_cut_takes_in_less_sure_hits(known):
    unsure = sum(
        n
        for (noun, _, w), n in known.corpus.counts.items()
        if w == UNSURE and noun not in SOURCE_OF
    )
    assert len(known.run.tag(min_score=0.3)) == len(known.run.tag()) + unsure > len(known.run.tag())
