import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

import metaphor
from tests.planted import NOUNS, command, generate  # noqa: F401
from tests.support.daemons import S3, DaskCluster, SparkCluster
from tests.support.results import content


@dataclass
class Growing:
    """A corpus before and after more files arrive, and the result of a clean run of each."""

    old: Path
    new: Path
    old_run: Path
    before: dict
    after: dict
    options = ("--lang", "en", "--vectors", "corpus", "--nouns", NOUNS)

    @staticmethod
    def run(inputs, out, **more):
        return metaphor.run(inputs, out=out, lang="en", vectors="corpus", nouns=NOUNS, **more)

    def copy_of_old_run(self, folder):
        return shutil.copytree(self.old_run, folder)


@pytest.fixture(scope="session")
def growing(spark, tmp_path_factory):
    base = tmp_path_factory.mktemp("growing")
    for seed in range(12):
        for name in ("old", "new")[seed >= 6 :]:
            (base / name).mkdir(exist_ok=True)
            (base / name / f"{seed}.conllu").write_text(generate(4, 100, seed).conllu)
    before, after = (content(Growing.run(base / n, base / f"{n}-run")) for n in ("old", "new"))
    return Growing(base / "old", base / "new", base / "old-run", before, after)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS, which pixi installs")
    server = S3(tmp_path_factory.mktemp("s3"))
    try:
        server.start()
        yield server
    finally:
        server.server.kill()


@pytest.fixture
def s3(s3_server, monkeypatch):
    """A client of the server. The product finds it through the environment."""
    import s3fs

    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    yield s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture(scope="session")
def spark_cluster(tmp_path_factory):
    with SparkCluster(tmp_path_factory.mktemp("spark")) as cluster:
        cluster.start()
        yield cluster


@pytest.fixture
def dask_cluster(tmp_path):
    with DaskCluster(tmp_path / "dask") as cluster:
        cluster.start()
        yield cluster
