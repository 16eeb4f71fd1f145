"""The trials, and the settings that name and word a study."""

import re
import tomllib
from importlib.resources import files
from itertools import product
from typing import Any
from urllib.parse import urlsplit

from metaphor.errors import MetaphorError
from metaphor.settings import read_toml
from metaphor.store import paths

CHANGES = (-20, -10, 10, 20)  # percent: of the frame's width, and of the sphere's diameter
CONDITIONS = tuple(product(CHANGES, CHANGES))  # displacement and size
REPETITIONS = 3
FRAME, SPHERE = (1200, 700), 64  # pixels
SMALLEST_WINDOW = (960, 480)  # pixels
# The texts that a language may leave out, each with the text that then stands in for it.
_OPTIONAL = {"back": "next", "unfinished": "consent", "resume": "go_on"}
_CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]+)*")


def load_study(path: paths.PathLike | None = None) -> dict[str, Any]:
    """The built-in settings, with those of a file over them, and every text filled in."""
    study = tomllib.loads((files(__package__) / "assets/study.toml").read_text("utf-8"))
    given = read_toml(paths.absolute(path)) if path else {}
    where = paths.shown(str(path))
    _check_like(given, study, where)
    built_in, own = study["text"], given.get("text", {})
    study |= given
    codes = study["languages"]
    if (
        not codes
        or len(set(map(str, codes))) < len(codes)
        or not all(_CODE.fullmatch(str(c)) for c in codes)
    ):
        raise MetaphorError(f'{where}: write languages as distinct codes, such as ["en", "es"].')
    if unused := own.keys() - set(codes):
        raise MetaphorError(f"{where} has text for '{min(unused)}'. Add it to languages.")

    study["text"] = {}
    for code in codes:
        _check_like(own.get(code, {}), built_in["en"], f"{where}, [text.{code}]")
        texts = built_in.get(code, {}) | own.get(code, {})
        if missing := [key for key in built_in["en"] if key not in {*texts, *_OPTIONAL}]:
            raise MetaphorError(f"{where}: [text.{code}] lacks {', '.join(missing)}.")
        texts = {key: texts[other] for key, other in _OPTIONAL.items()} | texts
        study["text"][code] = {k: v.replace("{topic}", texts["topic"]) for k, v in texts.items()}
    retopicked = [code for code in codes if code in built_in and "topic" in own.get(code, {})]
    if retopicked and (left := [code for code in codes if "topic" not in own.get(code, {})]):
        raise MetaphorError(f"{where} changes the topic, but not under [text.{left[0]}].")
    _check_address(study["post_to"], where)
    return dict(study)


def _check_like(given: Any, known: dict[str, Any], where: str) -> None:
    if not isinstance(given, dict):
        raise MetaphorError(f"{where} must be a table of texts.")
    for key, value in given.items():
        if key not in known:
            raise MetaphorError(f"{where} has no setting '{key}'. Use: {', '.join(known)}.")
        if type(value) is not type(known[key]):
            raise MetaphorError(f"{where}: write {key} like {str(known[key])[:40]!r}.")


def _check_address(url: str, where: str) -> None:
    address = urlsplit(url)
    local = address.scheme == "http" and address.hostname in ("localhost", "127.0.0.1")
    if url and not (address.hostname and (address.scheme == "https" or local)):
        raise MetaphorError(f"{where}: post_to must start with https://, to keep answers private.")
    if address.username or address.password:
        raise MetaphorError(
            f"{where}: every participant can read post_to, so it takes no password."
        )
