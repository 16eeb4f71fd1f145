import shutil

import pytest

import metaphor
from tests.planted import NOUNS, Planted, command, either, generate, modelless, planted  # noqa: F401
from tests.support.debates import debates  # noqa: F401
from tests.support.tagged import NO_TOPIC, run_with_known_tags


@pytest.fixture(scope="session")
def known(tmp_path_factory):
    """The planted corpus, with known expressions."""
    folder, corpus = tmp_path_factory.mktemp("known"), generate()
    for _ in range(7):
        corpus.say(list(corpus.sentences)[-1], NO_TOPIC, "dobj", "ignite")
    file = corpus.write(folder / "input")
    options = {"metadata": file.with_name("metadata.csv"), "nouns": NOUNS}
    run_with_known_tags(file, out=folder / "run", **options)
    return Planted(corpus, file, folder / "run", options)


@pytest.fixture
def judged(debates, tmp_path):  # noqa: F811
    """A copy of the run, with this text as its judgement file."""
    folder = shutil.copytree(debates.folder, tmp_path / "judged")

    def open_with(text=""):
        (folder / "judgement.toml").write_text(text, "utf-8")
        return metaphor.open(folder)

    open_with.folder = folder
    return open_with
