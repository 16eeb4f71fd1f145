from pathlib import Path

import pytest

from metaphor import MetaphorError
from metaphor.settings import Settings, load_settings

CONF = Path(__file__).parents[2] / "conf"
FOR_RUNS = sorted(set(CONF.glob("*.toml")) - {CONF / "study.toml"})  # docs/study.md builds that


@pytest.mark.parametrize("file", FOR_RUNS, ids=lambda file: file.name)
def test_the_settings_to_copy_load(file):
    assert load_settings(file, lang="de").lang == "de"


def test_the_laptop_settings_are_the_defaults():
    assert load_settings(CONF / "laptop.toml") == Settings(lang="en")


def test_the_paper_settings_are_as_printed():
    settings = load_settings(CONF / "paper.toml", lang="en")
    assert settings.similarity.relations == ["subj", "dobj", "iobj"]
    assert (settings.nouns.count, settings.mappings.method) == (2000, "hgfc")
    concepts = settings.concepts
    assert (concepts.clusters, concepts.level_rule, concepts.level) == (800, "paper", 3)


def test_options_outrank_changes_and_changes_outrank_the_file(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('lang = "DE"\nseed = 1\n[nouns]\ncount = 10\nwords = ["öl"]', "utf-8-sig")
    settings = load_settings(file, {"seed": 2, "nouns": {"count": 20}}, nouns=30, seed=None)
    assert (settings.lang, settings.seed) == ("de", 2)
    assert (settings.nouns.count, settings.nouns.words) == (30, ["öl"])


def test_an_option_adds_to_a_section_and_leaves_the_callers_dict_unchanged():
    changes = {"nouns": {"count": 20}}
    assert load_settings(None, changes, lang="en", words=["oil"]).nouns.count == 20
    assert changes == {"nouns": {"count": 20}}


def test_one_word_needs_no_list():
    assert load_settings(lang="en", words="asylum seeker").nouns.words == ["asylum seeker"]


def test_spark_options_may_be_fractions_and_need_no_quotation_marks(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('[spark]\nspark.master = "local[1]"\n"spark.memory.fraction" = 0.6')
    settings = load_settings(file, {"spark.spark.ui.enabled": False}, lang="en")
    expected = {"spark.master": "local[1]", "spark.memory.fraction": 0.6, "spark.ui.enabled": False}
    assert settings.spark == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nouns.cuont": 5}, "nouns.cuont: no such setting. Did you mean nouns.count"),
        ({"count": 5}, "count: no such setting"),
        ({"nouns.count": 1}, "nouns.count: .*greater than or equal to 2"),
        ({"lang": "English"}, "such as --lang en"),
        ({"encoding": "utf-9"}, "no such encoding"),
        ({"similarity.relations": ["verb"]}, "'subj', 'dobj'"),
        ({"similarity.sharpness": float("inf")}, "similarity.sharpness: .*finite"),
        ({"seed": {"value": 1}}, "seed: .*integer"),
        ({"seed.value": 1}, "seed"),
    ],
)
def test_a_bad_setting_is_named_and_explained(changes, message):
    with pytest.raises(MetaphorError, match=message):
        load_settings(CONF / "laptop.toml", changes)


@pytest.mark.parametrize("content", [b"lang = en", b'lang = "\xff"', None])
def test_an_unreadable_file_is_named(tmp_path, content):
    if content:
        (tmp_path / "settings.toml").write_bytes(content)
    with pytest.raises(MetaphorError, match=r"settings\.toml"):
        load_settings(tmp_path / "settings.toml")
