import pytest

from metaphor.corpus.inputs import find_inputs
from metaphor.errors import MetaphorError
from metaphor.store.folder import RunFolder
from tests.support.corpora import COMPRESSORS, clause, write


def kinds(*arguments):
    return {file.name: file.kind for file in find_inputs(arguments, "utf-8").files}


def test_the_kind_comes_from_the_content_where_the_name_leaves_it_open(tmp_path):
    write(tmp_path / "parsed.txt", clause("debt"))
    write(tmp_path / "prose.TXT.gz", COMPRESSORS["gz"](b"Debt grows."))
    write(tmp_path / "sub/records.json", '{"text": "Debt grows."}\n' * 2)
    assert kinds(tmp_path) == {
        "parsed.txt": "columns",
        "prose.TXT.gz": "text",
        "sub/records.json": "jsonl",
    }


def test_stray_files_are_passed_over_and_listed(tmp_path):
    strays = ["README.txt", ".hidden.conllu", "__MACOSX/a.conllu", "photo.png"]
    for name in ["a.conllu", *strays]:
        write(tmp_path / name, clause("debt"))
    inputs = find_inputs([tmp_path], "utf-8")
    assert [file.name for file in inputs.files] == ["a.conllu"]
    assert set(inputs.passed_over) == {str(tmp_path / name) for name in strays}


def test_a_file_reached_twice_is_read_once(tmp_path):
    path = write(tmp_path / "a.conllu", clause("debt"))
    (tmp_path / "link.conllu").symlink_to(path)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert kinds(tmp_path, path) == {"a.conllu": "columns"}


def test_a_run_inside_the_corpus_is_not_input(tmp_path):
    write(tmp_path / "a.conllu", clause("debt"))
    RunFolder(tmp_path / "old").claim()
    write(tmp_path / "old/parsed/shard.conllu", clause("debt"))
    assert kinds(tmp_path) == {"a.conllu": "columns"}


def test_a_missing_argument_is_refused_even_beside_a_good_one(tmp_path):
    with pytest.raises(MetaphorError, match=r"typo\.conllu does not exist"):
        kinds(write(tmp_path / "a.conllu", clause("debt")), tmp_path / "typo.conllu")


def test_a_dangling_link_is_refused_by_its_own_name(tmp_path):
    write(tmp_path / "a.conllu", clause("debt"))
    (tmp_path / "gone.conllu").symlink_to(tmp_path / "nowhere")
    with pytest.raises(MetaphorError, match=r"gone\.conllu"):
        kinds(tmp_path)


def test_a_stray_nul_is_text_but_utf_16_without_its_mark_is_refused(tmp_path):
    assert kinds(write(tmp_path / "a.txt", "Debt grows in the town.\0")) == {"a.txt": "text"}
    with pytest.raises(MetaphorError, match="--encoding"):
        kinds(write(tmp_path / "b.txt", "Debt grows.".encode("utf-16-le")))
