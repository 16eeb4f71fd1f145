import pytest

from tests.support.corpora import write


@pytest.mark.parametrize(
    ("name", "code", "passes"),
    [
        ("passing", "def test(): pass", True),
        ("in_a_test", "def test(): pytest.skip('needs Chromium')", False),
        ("by_a_mark", "@pytest.mark.skipif(True, reason='no')\ndef test(): pass", False),
        ("on_import", "pytest.importorskip('no_such_model')", False),
        ("excused", "def test(): pytest.skip('needs a mount namespace')", True),
    ],
)
def test_ci_fails_when_a_test_is_skipped(name, code, passes, tmp_path):
    write(tmp_path / f"test_{name}.py", f"import pytest\n{code}\n")
    write(tmp_path / f"test_beside_{name}.py", "def test(): pass\n")
    line = [str(tmp_path), "-p", "tests.support.no_skips", "--import-mode=importlib"]
    assert pytest.main(line) == 0
    assert (pytest.main([*line, "--no-skips"]) == 0) == passes
