import shutil

import pytest

import metaphor
from tests.planted import command, modelless, planted  # noqa: F401
from tests.support.debates import debates  # noqa: F401


@pytest.fixture
def judged(debates, tmp_path):  # noqa: F811
    """A copy of the run, with this text as its judgement file."""
    folder = shutil.copytree(debates.folder, tmp_path / "judged")

    def open_with(text=""):
        (folder / "judgement.toml").write_text(text, "utf-8")
        return metaphor.open(folder)

    open_with.folder = folder
    return open_with
