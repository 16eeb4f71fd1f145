"""What decisions do to every answer."""

import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

import metaphor
from metaphor import MetaphorError
from tests.support import tagged
from tests.support.coding import Coder, archive_corpus

WATER = "code?source=water&target=migrant&sort=text"


def coders(study, *names):
    workbench = study.workbench()
    return [Coder(workbench, name) for name in names]


def is_literal(item):
    return "drown" in item["place"]["text"]


def measures(run):
    return run.judge().set_index("measure")


def test_after_complete_coding_every_count_is_exact(study):
    (anna,) = coders(study, "Anna")
    anna.workbench.sample("Anna", "?source=water&target=migrant&size=10")
    for item in anna.items(WATER):
        anna.decide(item, "rejected" if is_literal(item) else "accepted")
    rows = study.run.compare(by="party", source="water", target="migrant").set_index("group")
    assert list(rows.hits) == [12, 12] and list(rows.precision) == [1, 1]
    assert rows.per_thousand_mentions.to_dict() == {"Blue": 1000, "Red": 500}
    assert list(study.run.tag(source="water").verdict) == ["accepted"] * 24
    assert study.run.sources("migrant")["count"].tolist() == [24]


def test_a_hit_counts_as_it_was_corrected_whatever_its_score(study):
    (anna,) = coders(study, "Anna")
    first, second, *_ = anna.items("code?source=disease&sort=text")
    anna.decide(first, "borderline", source="Medicine", comment="=worn?")
    anna.decide(second, "accepted", target=None)
    anna.decide(anna.items("code?target=fear&order=likely")[0], "accepted")
    hope = anna.items("code?target=hope&order=likely")[0]
    target = next(word for word in hope["words"] if word["text"] == "hope")
    target = {"noun": "hopes", "start": target["start"], "end": target["end"]}
    anna.decide(hope, "accepted", "crush", source="force", target=target)

    hits = study.run.tag().query("verdict != ''").set_index("source")
    assert hits.loc["medicine", ["verdict", "comment"]].tolist() == ["borderline", "=worn?"]
    assert hits.noun.to_dict() == {
        "medicine": "poverty",
        "disease": "",
        "fire": "fear",
        "force": "hope",
    }
    assert hits.marked["force"] == "They **crush** the **hope** ."
    assert hits.score["fire"] == pytest.approx(0.3)
    assert len(study.run.tag(source="medicine")) == 1 and len(study.run.tag(source="disease")) == 23


def test_a_decision_on_a_pair_covers_its_hits_and_is_not_subtracted_again(study):
    (anna,) = coders(study, "Anna")
    route = anna.workbench.sample("Anna", "?source=water&target=migrant&size=20")["link"]
    items = anna.items(route)
    literal = list(filter(is_literal, items))
    change = anna.decide(literal[0], "rejected", pair=True)
    for item in items:
        if not is_literal(item):
            anna.decide(item, "accepted")
    (row,) = study.run.trends(source="water", target="migrant", by=100).itertuples()
    assert (row.hits, row.precision) == (24, 1)
    assert measures(study.run).value["precision"] == pytest.approx(1 - len(literal) / 20)

    anna.decide(literal[1], "accepted")
    assert len(study.run.tag(source="water")) == 25
    anna.undo(change)
    assert len(study.run.tag(source="water")) == 36


def test_coders_are_blind_to_each_other_and_one_person_settles(study):
    anna, ben, judge = coders(study, "Anna", "Ben", "")
    items, said = anna.items(WATER)[:12], {"Anna": [], "Ben": []}
    for number, item in enumerate(items):
        said["Anna"].append(not is_literal(item))
        said["Ben"].append(said["Anna"][-1] != (number < 2))
        anna.decide(item, "accepted" if said["Anna"][-1] else "rejected", comment="my own")
    assert "my own" not in str(ben.items(WATER)) + str(ben.workbench.view("Ben", "coding"))
    assert ben.workbench.view("Ben", "sentences?source=water")["figures"][0] == ("hits", 36)
    with pytest.raises(MetaphorError, match="others' decisions"):
        ben.items("code?status=disputed")
    for number, (item, accepts) in enumerate(zip(items, said["Ben"], strict=True)):
        changes = {"source": "weather"} if number == 2 else {}
        Coder(ben.workbench, "BEN " if number else "Ben").decide(
            item, "accepted" if accepts else "rejected", **changes
        )

    before = measures(study.run)
    assert before.value["kappa for metaphor"] == pytest.approx(cohen_kappa_score(*said.values()))
    assert before.value["agreement on source"] == pytest.approx(6 / 7)
    assert list(study.run.tag(source="water").verdict[:3]) == ["disputed"] * 3
    disputes = judge.items("code?status=disputed")
    assert [item["place"] for item in disputes] == [item["place"] for item in items[:3]]
    for item, verdict in zip(disputes, ["accepted", "rejected", "accepted"], strict=True):
        judge.decide(item, verdict, settles=True)
    assert set(study.run.tag(source="water").verdict) == {"accepted", ""}
    assert len(study.run.tag(source="water")) == 32 and measures(study.run).equals(before)
    assert study.run.decisions().coder.value_counts().to_dict() == {
        "Anna": 12,
        "Ben": 12,
        "(settled)": 3,
    }
    study.run.drop("ben")
    assert set(study.run.decisions().coder) == {"Anna", "(settled)"}


def test_recall_is_measured_on_fully_read_sentences(study):
    (anna,) = coders(study, "Anna")
    found = 0
    for item in anna.items("code?order=random")[:60]:
        text = item["place"]["text"]
        if "crush" in text:
            anna.decide(item, "accepted", "crush", source="force")
        elif "Smoky" in text or "tagged" in item["words"][item["focus"]]:
            found += "Smoky" not in text and not is_literal(item)
            anna.decide(
                item, "rejected" if is_literal(item) else "accepted", *["Smoky"] * ("Smoky" in text)
            )
        anna.read(item)
    row, size = measures(study.run).loc["recall"], len(study.run.tag().query("verdict != ''"))
    assert 0 < found < size == row["items"] and row.value == pytest.approx(found / size)
    expected = binomtest(found, size).proportion_ci(method="wilson")
    assert (row.low, row.high) == pytest.approx(expected) and row.of.startswith("60 sentences")


def test_the_likeliest_misses_come_first_and_no_sentence_of_the_topic_is_left_out(study):
    (anna,) = coders(study, "Anna")
    items = anna.items("code?target=fear,hope,hatred&only=1&order=likely")
    first_words = [item["words"][item["focus"]]["text"] for item in items]
    assert first_words[:48] == ["Smoky"] * 24 + ["crush"] * 24 and len(items) == 112


def test_decisions_outlast_an_update_and_a_new_model_and_a_snapshot_keeps_its_own(
    study, monkeypatch
):
    (anna,) = coders(study, "Anna")
    wave, drown, other, *_ = anna.items(WATER)
    anna.decide(wave, "accepted")
    anna.decide(drown, "rejected")
    paper = study.run.snapshot("paper")

    monkeypatch.delitem(tagged.SOURCE_OF, "wave")
    study.update(archive_corpus(["poverty dobj heal"]))
    anna.decide(other, "accepted")  # from a page that was opened before the update
    hits = study.run.tag(source="water")
    assert list(hits.predicate) == ["wave", "wave", *["drown"] * 11]
    assert hits.sentence[0] == wave["place"]["sentence"] + 1
    assert anna.workbench.view("Anna", "sentences?source=water")["figures"][0] == ("hits", 13)

    assert list(paper.tag(source="water").verdict[:2]) == ["accepted", ""]
    with pytest.raises(MetaphorError, match="keeps its decisions as they were"):
        paper.expression_sheet(study.base / "sheet.csv")


def test_a_refit_is_used_only_when_asked_for_and_is_recorded(study, command):
    (anna,) = coders(study, "Anna")
    assert "needs 10 accepted and 10 rejected" in command("refit", study.folder)[2]
    for item in anna.items(WATER)[:31]:
        anna.decide(item, "rejected" if is_literal(item) else "accepted")
    gain = study.run.refit().set_index("scores")
    assert gain.precision["tagger"] == pytest.approx(21 / 31) and gain.accuracy["refit"] > 0.9
    assert (study.run.tag().predicate == "drown").sum() == 2

    assert "drops 2 uncoded hits" in command("refit", study.folder, "--use")[2]
    assert "drown" not in set(study.run.tag().predicate)
    assert "your refit on 31" in command("tag", study.folder)[2]
    assert "logistic regression on 31" in str(anna.workbench.view("", "methods"))
    study.run.snapshot("refitted")
    assert command("refit", study.folder, "--drop")[0] == 0
    assert (study.run.tag().predicate == "drown").sum() == 2
    assert "drown" not in set(metaphor.open(f"{study.folder}@refitted").tag().predicate)
