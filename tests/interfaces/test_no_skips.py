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
    def succeeds(*options):
        run = f"{name}_{len(options)}"  # A module that was imported once would not skip again.
        write(tmp_path / run / f"test_{run}.py", f"import pytest\n{code}\n")
        write(tmp_path / run / f"test_beside_{run}.py", "def test(): pass\n")
        plugin = "-p", "tests.support.no_skips", "--import-mode=importlib"
        return pytest.main([str(tmp_path / run), *plugin, *options]) == 0

    assert succeeds()
    assert succeeds("--no-skips") == passes
