import shutil

import pandas as pd
import pytest

import metaphor
from metaphor import MetaphorError
from tests.planted import Corpus
from tests.support.corpora import write


def pair(run, relation, predicate, noun):
    rows = pd.DataFrame({"relation": [relation], "predicate": [predicate], "noun": [noun]})
    return run.score(rows).iloc[0]


def test_a_new_name_shows_everywhere_and_survives_a_rerun(debates, judged, tmp_path):
    judged('[concepts]\nHatred = "Ill will"\n[source_names]\nfire = "Feuer"')
    more = Corpus()
    more.say("more", "hatred", "dobj", "ignite")
    run = debates.rerun(judged.folder, write(tmp_path / "more.conllu", more.conllu))
    assert set(run.concepts("hatred").label) == {"ill will"}
    assert "ill will" in set(run.targets("fire", min_score=0).label)
    assert list(run.compare(by="party")[["target", "source"]].iloc[0]) == ["ill will", "feuer"]
    assert "ill will_is_feuer" in run.features()
    assert len(run.tag(source="Feuer", target="ill will")) == debates.total("hatred") + 1


def test_own_domains_pool_nouns_and_tag_their_own_pairs(debates, judged):
    run = judged('[sources]\ntalk = ["discuss"]\n[targets]\nevils = "hatred, poverty"')
    rows = run.tag(target="evils", where="year>0")
    assert set(rows.target) == {"evils"} and set(rows.source) == {"fire", "disease", "talk"}
    assert (rows.source == "talk").sum() == sum(
        debates.corpus.counts[noun, "dobj", "discuss"] for noun in ("hatred", "poverty")
    )
    assert pair(run, "dobj", "discuss", "hatred").metaphorical == 1
    assert set(run.examples("fire,disease", "evils", top=None).noun) == {"hatred", "poverty"}


def test_a_rejected_mapping_is_gone_from_every_answer(known, tmp_path):
    run = metaphor.open(shutil.copytree(known.folder, tmp_path / "run"))
    row = next(row for row in run.mappings().itertuples() if "hatred" in row.nouns)
    assert len(run.tag(source="fire", target="hatred")) and len(
        run.examples("fire", "hatred", method="ward")
    )
    entry = f'{{ source = "flame", target = "{row.target}" }}'
    write(
        tmp_path / "run/judgement.toml", f"[reject]\nmappings = [{entry}]"
    )  # An open run notices.
    assert row.name not in set(run.mappings().name) and run.mappings()["rank"][0] == 1
    assert "hatred" not in run.targets("fire", min_score=0).nouns.explode().to_list()
    assert run.sources("hatred").empty and run.tag(source="fire", target="hatred").empty
    assert run.examples("fire", "hatred", method="ward").empty
    assert pair(run, "dobj", "kindle", "hatred").metaphorical == 0


def test_rejected_hits_and_pairs_are_neither_shown_nor_counted(debates, judged):
    before = debates.run
    hit = before.examples("fire", "hatred").query("predicate == 'ignite'").iloc[0]
    run = judged(
        f'[reject]\npairs = [{{ predicate = "ray", noun = "hope" }}]\n'
        f'hits = [{{ document = "{hit.document}", sentence = {hit.sentence} }}]'
    )
    assert run.tag(target="hope").empty
    for rows in run.tag(), run.examples("fire", "hatred", top=None):
        assert not ((rows.document == hit.document) & (rows.sentence == hit.sentence)).any()
    old, new = (r.targets("fire", min_score=0).set_index("label")["count"] for r in (before, run))
    assert new["hatred"] == old["hatred"] - 1
    assert run.trends(source="fire", target="hatred").hits.sum() == debates.total("hatred") - 1


def test_a_snapshot_keeps_the_judgement_of_its_day(judged):
    judged('[source_names]\nfire = "blaze"').snapshot("paper")
    assert set(judged().tag(target="hatred").source) == {"fire"}
    assert set(metaphor.open(f"{judged.folder}@paper").tag(target="hatred").source) == {"blaze"}


def test_new_text_moves_no_old_hit_of_a_frozen_run(debates, judged, tmp_path):
    before = judged().tag()
    judged().freeze("paper")
    more = Corpus()
    for _ in range(3000):  # So common a verb would wear smooth.
        more.say("more", "hatred", "dobj", "ignite")
    after = debates.rerun(judged.folder, write(tmp_path / "more.conllu", more.conllu)).tag()
    assert after.query("document != 'more'").reset_index(drop=True)[list(before)].equals(before)
    assert len(after) == len(before) + 3000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[concepts]\nträne = 'x'", "quotation marks"),
        ("[rename]", "no section 'rename'"),
        ("[concepts]\nwar = 3", r"\[concepts\] is not as expected"),
        ("[sources]\na = ['x']\nb = ['X']", "'x' is in two domains"),
        ("[reject]\nhits = [{ document = 'a' }]", "needs document and sentence"),
        ("[source_names]\nfier = 'x'", "'fier', which is not a source domain"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(judged, text, message):
    with pytest.raises(MetaphorError, match=rf"judgement\.toml.*{message}"):
        judged(text).tag()


def test_a_judged_sample_takes_a_literal_peak_out_of_the_rates(debates, judged, command, tmp_path):
    """Here the judge finds two in three of Red's hits literal, and all of Blue's good."""
    run, sheet = judged(), tmp_path / "sheet.csv"
    asked = {"by": "party", "source": "fire", "target": "hatred"}
    before = run.compare(**asked).iloc[0]
    assert (before.group, before.significant) == ("Red", True)
    options = [word for key, value in asked.items() for word in (f"--{key}", value)]
    assert command("judge", judged.folder, *options, "--top", 60, "--out", sheet)[0] == 0
    rows = pd.read_csv(sheet)
    assert len(rows) == 120 and not rows.isin(["Red", "Blue"]).any(axis=None)

    (sample,) = run.expressions.judgement.codes.samples.values()
    red = rows["item"].isin([item["item"] for item in sample["items"] if item["group"] == "Red"])
    rows["accept"] = (~red | (red.cumsum() % 3 == 0)).astype(int)
    rows.to_csv(sheet, index=False, sep=";")
    precision = run.judge(sheet).set_index("group").precision
    assert (precision["Red"], precision["Blue"]) == (0.333, 1)

    after = run.compare(**asked).query("group == 'Red'").iloc[0]
    assert not after.significant and after.low < 1 < after.high
    assert after.hits == before.hits - 40
    assert after.per_thousand_mentions == pytest.approx(before.per_thousand_mentions / 3, 0.05)
    assert after.high / after.low > 1.2 * before.high / before.low  # The sample's own error.
    series = run.trends(source="fire", target="hatred", by=5000, where="party=Red")
    assert series.rate[0] == pytest.approx(after.per_thousand_mentions)
    assert len(run.tag(source="fire", target="hatred")) == debates.total("hatred") - 40
    assert run.trends(target="poverty").precision.isna().all()

    rows[:3].assign(accept=rows.accept[:3]).to_csv(tmp_path / "second-judge.csv")
    run.judge(tmp_path / "second-judge.csv")
    assert run.compare(**asked).query("group == 'Red'").precision.iloc[0] == after.precision


def test_words_and_documents_that_the_corpus_lacks_are_pointed_out(judged, command):
    judged('[targets]\nevils = ["fears"]\n[reject]\nhits = [{ document = "x", sentence = 1 }]')
    notes = command("compare", judged.folder, "--by", "party", "--target", "evils")[2]
    assert (
        "lacks: fears." in notes
        and "x, sentence 1" in notes
        and "Nothing was tested" in notes
        and "significant" not in notes
    )
