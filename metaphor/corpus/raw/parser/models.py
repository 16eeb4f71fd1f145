"""Which spaCy model parses a language, and installing it."""

import asyncio
import importlib.metadata
import importlib.util
import json
import os
import shutil
import sysconfig
import tempfile
from pathlib import Path

from metaphor.corpus.languages import language
from metaphor.errors import MetaphorError, UnavailableError
from metaphor.store import paths


def choose_model(lang: str, model: str | None) -> tuple[str, str]:
    """The name and version of the spaCy model to use, checked without loading it."""
    name = _named(lang, model)
    if os.path.isfile(meta := os.path.join(name, "meta.json")):
        with open(meta, encoding="utf-8") as file:
            return paths.absolute(name), str(json.load(file).get("version"))
    if version := _installed(name):
        return name, version
    raise not_installed(name, lang)


def not_installed(model: str, lang: str = "") -> MetaphorError:
    usual = model == language(lang).model
    command = f"metaphor install {lang}" if usual else f"python -m spacy download {model}"
    return MetaphorError(
        f"The spaCy model {model} is not installed. Install it with:\n  {_typed(command)}"
    )


def install_model(lang: str, channel: str) -> str:
    """Put a language's model into this Python environment. Returns its name and version.

    Only the model's own files are taken. conda itself refuses a model that names an older spaCy,
    as the Russian one does, and pip finds none of them on PyPI.
    """
    name = _named(lang, None)
    if not _installed(name):
        libraries = Path(sysconfig.get_path("purelib"))
        with tempfile.TemporaryDirectory(dir=libraries) as unpacked:
            asyncio.run(_download(name, channel, Path(unpacked)))
            # The record of the version comes last, so that half an installation counts as none.
            entries = Path(unpacked, "site-packages").iterdir()
            for entry in sorted(entries, key=lambda entry: entry.suffix.endswith("-info")):
                shutil.rmtree(libraries / entry.name, ignore_errors=True)
                entry.rename(libraries / entry.name)
        importlib.invalidate_caches()
    return f"{name} {_installed(name)}"


async def _download(model: str, channel: str, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    major, minor, *_ = importlib.metadata.version("spacy").split(".")
    wanted = f"spacy-model-{model} >={major},<{major}.{int(minor) + 1}"
    otherwise = f"Or ask spaCy for it:\n  {_typed(f'python -m spacy download {model}')}"
    try:
        found = await Gateway().query([channel], ["noarch"], [wanted], recursive=False)
        if newest := max((r for records in found for r in records), default=None):
            sha256, _ = await download_and_extract(Client.default_client(), newest.url, folder)
            if sha256 != newest.sha256:
                raise ValueError("its checksum is wrong")
    except Exception as error:  # rattler's exceptions share no class.
        raise UnavailableError(
            f"Could not download {model} from {channel}: {error}. Try again. {otherwise}"
        ) from None
    if not newest:
        raise MetaphorError(f"{channel} has no {model}. Name another --channel. {otherwise}")


def _named(lang: str, model: str | None) -> str:
    if not (name := model or language(lang).model):
        raise MetaphorError(
            f"No parser is set for the language '{lang}'. Name a spaCy model with --model "
            "(see https://spacy.io/models), or bring text that is already parsed."
        )
    if importlib.util.find_spec("spacy") is None:
        raise MetaphorError(
            'Raw text needs spaCy. In the project\'s folder, run: pip install ".[parse]"'
        )
    return name


def _installed(name: str) -> str | None:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None


def _typed(command: str) -> str:
    return f"pixi run {command}" if "PIXI_PROJECT_ROOT" in os.environ else command
