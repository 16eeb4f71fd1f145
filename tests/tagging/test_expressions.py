"""What the shipped tagger finds in sentences that it was not trained on."""

import pytest

from metaphor.tagging.cuts import STORED, default_cut

FIGURATIVE = {
    "A flood of complaints reached the ministry on Monday.": ("flood", "water", "complaint"),
    "The new government has promised to fight poverty.": ("fight", "war", "poverty"),
    "His speeches sowed hatred among the villagers.": ("sow", "plant", "hatred"),
    "The agreement paved the way for peace.": ("pave", "journey", "peace"),
    "Both parties want to fix our broken immigration system.": (
        "broken",
        "breakage",
        "immigration",
    ),
    "Corruption is a cancer, the judge said.": ("cancer", "disease", "corruption"),
    "The small towns are facing an economic storm.": ("storm", "weather", "economy"),
    "They are slowly strangling North Korea.": ("strangle", "violence", "north korea"),
}
LITERAL = [
    "The workers will build the wall along the river next year.",
    "Nine migrants drowned when their boat sank near the island.",
    "The farmer sowed wheat in the field behind his house.",
    "The company opened a new power plant in the valley.",
    "A fire destroyed two houses on Sunday night.",
]
OTHERS = ["They really do not cure poverty.", "We are at a crossroads, she said."]


@pytest.fixture(scope="module")
def corpus(parsed):
    return parsed({f"d{n:02}": text for n, text in enumerate([*FIGURATIVE, *LITERAL, *OTHERS])})


def rows_by_text(run):
    texts = [*FIGURATIVE, *LITERAL, *OTHERS]
    table = run.stored.read("expressions").to_pylist()
    return {text: [r for r in table if r["document"] == n] for n, text in enumerate(texts)}


def test_metaphors_get_their_source_and_target_and_literal_uses_do_not_count(tagged, corpus):
    rows = rows_by_text(tagged(corpus))
    counting = {
        t: [r for r in found if r["score"] >= default_cut("en")] for t, found in rows.items()
    }
    for text, expected in FIGURATIVE.items():
        assert expected in [(r["predicate"], r["source"], r["noun"]) for r in counting[text]], text
    assert [text for text in LITERAL if counting[text]] == []


def test_rows_point_at_their_words(tagged, corpus):
    rows = rows_by_text(tagged(corpus))
    words = {
        r["predicate"]: (text[r["predicate_start"] : r["predicate_end"]], r, text)
        for text, found in rows.items()
        for r in found
    }
    written, row, text = words["strangle"]
    assert (written, text[row["noun_start"] : row["noun_end"]]) == ("strangling", "North Korea")
    assert (row["relation"], row["is_name"], row["negated"]) == ("dobj", True, False)
    assert [words[word][1]["relation"] for word in ("flood", "cancer", "pave")] == [
        "genitive",
        "copula",
        "other",
    ]
    assert words["cure"][1]["negated"]
    assert all(r["mipvu"] >= r["score"] >= STORED for found in rows.values() for r in found)


def test_an_expression_without_a_target_is_kept(tagged, corpus):
    (row,) = [
        r for r in rows_by_text(tagged(corpus))[OTHERS[1]] if r["predicate"].startswith("crossroad")
    ]
    assert (row["source"], row["noun"], row["relation"], row["noun_start"]) == (
        "journey",
        "",
        "",
        None,
    )


def test_names_and_topic_adjectives_are_counted_as_mentions(tagged, corpus):
    mentions = tagged(corpus).stored.read("topic_mentions").to_pylist()
    counts = {(row["document"], row["noun"]): row["count"] for row in mentions}
    assert counts[6, "economy"] == counts[7, "north korea"] == 1
    assert "poverty" not in {noun for _, noun in counts}


def test_unrelated_settings_change_no_row(tagged, corpus):
    plain = tagged(corpus).stored.read("expressions")
    assert tagged(corpus, proper_names=True).stored.read("expressions") == plain


def test_a_term_and_stems_respell_the_answers_alone(tagged, corpus):
    plain = tagged(corpus).stored.read("expressions")
    joined = tagged(corpus, words=["immigration system"]).stored.read("expressions")
    stemmed = tagged(corpus, spelling="stem").stored.read("expressions")
    assert joined["score"] == stemmed["score"] == plain["score"]
    assert "immigration system" in joined["noun"].to_pylist()
    assert "poverti" in stemmed["noun"].to_pylist()


def test_a_closed_compound_holds_its_own_target(tagged, tmp_path):
    words = [
        ("Die", "der", "DET", 2, "det"),
        ("Protestwelle", "Protestwelle", "NOUN", 3, "nsubj"),
        ("beunruhigt", "beunruhigen", "VERB", 0, "root"),
        ("uns", "wir", "PRON", 3, "obj"),
    ]
    lines = (
        f"{n}\t{f}\t{w}\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (f, w, t, h, r) in enumerate(words, 1)
    )
    (tmp_path / "de.conllu").write_text("".join(lines), "utf-8")
    run = tagged(tmp_path / "de.conllu", lang="de").stored
    row = run.read("expressions").to_pylist()[0]
    assert [row[name] for name in ("predicate", "source", "noun", "relation")] == [
        "welle",
        "water",
        "protest",
        "compound",
    ]
    assert [row[f"{word}_{end}"] for word in ("noun", "predicate") for end in ("start", "end")] == [
        4,
        11,
        11,
        16,
    ]
    assert run.read("topic_mentions")["noun"].to_pylist() == ["protest"]
