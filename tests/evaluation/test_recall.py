import pytest

from metaphor import MetaphorError
from metaphor.evaluation.recall import Known, read_metanet, recall_and_control
from tests.planted import DOMAINS, METAPHORS


def known(sources, targets):
    return Known(frozenset(sources.split()), frozenset(targets.split()))


def write_metanet(folder, entries, mappings):
    folder.mkdir(parents=True)
    for name, rows in (
        ("frame_lus.tsv", ["frame lemma pos", *entries]),
        ("mappings.tsv", ["source_frame target_frame", *mappings]),
    ):
        (folder / name).write_text("\n".join(rows).replace(" ", "\t"))
    return folder


@pytest.fixture
def associations(tmp_path):
    rows = [f"{s.title()}\t{t}\t{', '.join(DOMAINS[t].nouns)}" for s, t in METAPHORS.items()]
    file = tmp_path / "en.tsv"
    file.write_text("\n".join(["source\ttarget\tnouns", *rows, "qwerty\tlove\tlove"]))
    return file


def test_recall_and_control_worked_by_hand():
    answers = {"fire": {"anger", "time"}, "river": {"time"}, "war": {"love"}}
    gold = [known("fire", "anger rage"), known("fire", "love"), known("river", "time")]
    gold.append(known("war", "debate"))
    # Right sources: 1, 0, 1, 0. Of the two wrong ones: 0, 1/2 (war), 1/2 (fire), 0.
    assert recall_and_control(gold, answers.get) == (0.5, 0.25)


def test_each_noun_of_a_frame_is_asked_alone_and_pairs_count_equally():
    answers = {"fire": {"anger"}, "flame": set(), "spark": {"time"}, "river": {"time"}}
    gold = [known("fire flame spark", "anger"), known("river", "time")]
    assert recall_and_control(gold, answers.get) == pytest.approx(((1 / 3 + 1) / 2, 1 / 6))


def test_a_frames_nouns_are_its_noun_entries_and_its_name_within_the_vocabulary(tmp_path):
    entries = ["Fire flame n", "Fire burn v", "Fire pyre n", "Fire heat n", "Anger heat n"]
    folder = write_metanet(tmp_path / "frames", entries, ["Fire Anger", "Fire Anger", "Fire Love"])
    found = read_metanet(str(folder), {"fire", "flame", "burn", "heat", "anger"})
    assert found == [known("fire flame heat", "anger")]


def test_planted_metaphors_are_recalled_and_an_unknown_source_recalls_nothing(
    modelless, associations
):
    rows = modelless.run.evaluate(associations).set_index("method")
    assert rows.index.tolist() == ["transfer", "hgfc", "ward", "most frequent nouns"]
    assert rows.recall[:3].tolist() == [0.75] * 3
    assert rows.gain["transfer"] > 0.5
    assert rows.gain["most frequent nouns"] == 0


def test_a_folder_gives_only_the_sets_of_the_runs_language(modelless, associations, tmp_path):
    (tmp_path / "de.tsv").write_text("source\tnouns\nfeuer\tzorn\n")
    for lang in "en", "es":
        write_metanet(tmp_path / f"metanet_{lang}", ["Fire flame n"], ["Fire Hatred"])
    rows = modelless.run.evaluate(tmp_path, "transfer").query("method == 'transfer'")
    assert [name.rpartition("/")[2] for name in rows.gold] == ["en.tsv", "metanet_en"]
    assert rows.recall.tolist() == [0.75, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source\tnouns\n", "lists no metaphors"),
        ("source\tnouns\nfire\thatred\n\tpoverty\n", "line 3: give a source and its nouns"),
        ("word\tcount\nfire\t3\n", "no header row"),
    ],
)
def test_a_bad_list_is_refused(modelless, tmp_path, text, message):
    (tmp_path / "gold.tsv").write_text(text)
    with pytest.raises(MetaphorError, match=message):
        modelless.run.evaluate(tmp_path / "gold.tsv")


def test_a_missing_file_is_not_mistaken_for_one_in_another_language(modelless, tmp_path):
    with pytest.raises(MetaphorError, match="no file or folder"):
        modelless.run.evaluate(tmp_path / "absent.tsv")
