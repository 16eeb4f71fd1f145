import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.corpora import clause, write

ROOT = Path(__file__).resolve().parents[2]


def test_the_built_wheel_holds_every_module_and_table(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as zipped:
        names = set(zipped.namelist())
    files = (path for kind in ("py", "toml") for path in (ROOT / "metaphor").rglob(f"*.{kind}"))
    assert {path.relative_to(ROOT).as_posix() for path in files} <= names


def test_the_job_runs_under_spark_submit(tmp_path):
    corpus = write(tmp_path / "a.conllu", clause("debt") + clause("hope"))
    job = [ROOT / "jobs/run.py", corpus, "--lang", "en", "--out", tmp_path / "run"]
    loopback = [f"--conf=spark.driver.{key}=127.0.0.1" for key in ("host", "bindAddress")]
    submit = [Path(sys.executable).with_name("spark-submit"), "--master", "local[1]", *loopback]
    done = subprocess.run(
        [*submit, "--conf=spark.ui.enabled=false", *job, "--vectors", "corpus"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    assert "2 subj" in done.stdout + done.stderr
