from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import pytest

import metaphor
from metaphor.runtime.spark import Spark

pytest_plugins = ["tests.support.no_skips"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--kills", type=int, default=2, help="how often the fault suite kills a run")


@pytest.fixture(scope="session")
def spark() -> Iterator[Spark]:
    """One local Spark for all tests. The product finds it running and leaves it open."""
    with Spark() as running:
        _ = running.context
        yield running


@pytest.fixture(scope="session")
def shared() -> Path:
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the folder of sample corpora, shared/, beside the repository")
    return folder


@pytest.fixture
def in_process(monkeypatch: pytest.MonkeyPatch) -> None:
    """Spark's tasks run one after another in this process, for tests that need many jobs."""
    monkeypatch.setattr(Spark, "map", lambda _, work, tasks, *rest: list(map(work, tasks)))
    monkeypatch.setattr(Spark, "cores", 2)


@pytest.fixture
def extract(in_process: None, tmp_path: Path) -> Callable[..., metaphor.Run]:
    """`metaphor.extract`, by default in English and into a new folder."""
    folders = (tmp_path / f"run-{number}" for number in count())

    def run(inputs, **options):
        return metaphor.extract(inputs, **{"lang": "en", "out": next(folders), **options})

    return run
