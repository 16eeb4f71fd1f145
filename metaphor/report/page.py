"""The one page: around views that a server computes, or views that are packed into it."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from metaphor.report import figures
from metaphor.report.reading import Reading
from metaphor.report.views import tabs
from metaphor.store.export import FORMULA_STARTS

_SERVED = ("served", "desk", "desk-nodes")


def _assets(folder: str, names: Iterable[str], suffix: str) -> str:
    return "\n".join(
        (files(__package__) / f"assets/{folder}{name}.{suffix}").read_text("utf-8")
        for name in names
    )


def chart_library() -> bytes:
    return (files("plotly") / "package_data/plotly.min.js").read_bytes()


def render(reading: Reading, index: dict[str, Any], **packed: Any) -> str:
    """`index` is what the page's script needs to know at its start."""
    run, live = reading.expressions.run, reading.live
    name = str(run.folder).rpartition("/")[2] + (
        f"@{s}" if (s := run.manifest.get("snapshot")) else ""
    )
    shared = {
        "name": name,
        "lang": run.settings["lang"],
        "template": figures.TEMPLATE,
        "formulaStarts": FORMULA_STARTS,
    }
    template = Environment(autoescape=True).from_string(_assets("", ["page"], "html"))
    return template.render(
        name=name,
        live=live,
        tabs=tabs(reading),
        index=shared | index,
        style=_assets("style/", ["page", *["desk"] * live], "css"),
        script=_assets(
            "script/",
            ["elements", *(_SERVED if live else ["packed"]), "sections", "navigation"],
            "js",
        ),
        **packed,
    )
