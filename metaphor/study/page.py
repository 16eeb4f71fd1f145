"""`study build`: the study as one static web page."""

from importlib.resources import files

from jinja2 import Environment

from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.study.design import (
    CONDITIONS,
    FRAME,
    REPETITIONS,
    SMALLEST_WINDOW,
    SPHERE,
    load_study,
)

_MARK = b'<meta name="generator" content="metaphor study">'


def build(settings: paths.PathLike | None = None, *, out: paths.PathLike) -> str:
    """Write index.html in the folder `out`, and return where it lies."""
    study, url = load_study(settings), f"{paths.absolute(out)}/index.html"
    if paths.is_file(url) and _MARK not in paths.read_bytes(url):
        raise MetaphorError(f"{paths.shown(url)} exists and is not a study. Give another --out.")
    design = {
        "conditions": CONDITIONS,
        "repetitions": REPETITIONS,
        "frame": FRAME,
        "sphere": SPHERE,
        "window": SMALLEST_WINDOW,
        "asked": {code: [own["topic"], own["question"]] for code, own in study["text"].items()},
    }
    template, script = (
        (files(__package__) / f"assets/study.{kind}").read_text("utf-8") for kind in ("html", "js")
    )
    page = Environment(autoescape=True).from_string(template)
    paths.replace_bytes(url, page.render(study=study | design, script=script).encode())
    return paths.shown(url)
