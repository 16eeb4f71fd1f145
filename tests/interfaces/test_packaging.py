import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_built_wheel_holds_every_module_and_table(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as zipped:
        names = set(zipped.namelist())
    files = (
        path
        for kind in ("py", "toml", "html", "css", "js")
        for path in (ROOT / "metaphor").rglob(f"*.{kind}")
    )
    assert {path.relative_to(ROOT).as_posix() for path in files} <= names
