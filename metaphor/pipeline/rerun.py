"""Running again: from a run's recorded inputs and settings, and what a command would drop."""

import copy
import os
import posixpath
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from metaphor.corpus.inputs import InputFile
from metaphor.errors import MetaphorError
from metaphor.settings import Settings, load_settings
from metaphor.store import paths, snapshots
from metaphor.store.folder import RunFolder
from metaphor.store.reader import StoredRun

_PATHS = ("metadata", "nouns.source", "spelling.table", "mappings.balance")
_NAMES_OR_PATHS = ("parse.model", "mappings.vectors")
_UNRECORDED = ("spark", "tagging", "dask", "report")
_SHOWN = 3


def requested(
    inputs: Sequence[paths.PathLike] | None,
    out: paths.PathLike,
    config: paths.PathLike | None = None,
    changes: Mapping[str, Any] | None = None,
    **options: Any,
) -> tuple[Sequence[paths.PathLike], Settings]:
    """A command's inputs and settings. Without inputs it starts from those of the run."""
    if inputs is not None:
        return inputs, load_settings(config, changes, **options)
    folder = RunFolder(out)
    if not (manifest := folder.latest()):
        raise MetaphorError(f"Name the corpus's files or folders: {folder} has no run to update.")
    run = StoredRun(folder, manifest)
    recorded = copy.deepcopy({k: v for k, v in run.settings.items() if k not in _UNRECORDED})
    for key, url in manifest.get("setting_paths", {}).items():
        _put(recorded, key, _reached_as(url, folder))
    if "mappings" in run.tables and not paths.is_file(folder / "report.html"):
        recorded["report"] = {"write": False}
    inputs = [_reached_as(url, folder) for url in manifest["inputs"]]
    return inputs, load_settings(config, changes, recorded, **options)


def _reached_as(url: str, folder: RunFolder) -> str:
    """No user name is recorded. On the run's own server, that of --out is meant."""
    server = "/".join(folder.url.split("/")[:3]) + "/"
    own = paths.is_remote(url) and url.startswith(paths.shown(server))
    return server + url.removeprefix(paths.shown(server)) if own else url


def setting_paths(settings: Settings) -> dict[str, str]:
    """Where the settings' files lie, so that an update finds them from any folder."""
    values = settings.model_dump(mode="json")
    return {
        key: paths.shown(paths.absolute(path))
        for key in (*_PATHS, *_NAMES_OR_PATHS)
        if (path := _get(values, key)) and (key in _PATHS or os.path.exists(path))
    }


def keep_spellings(recorded: dict[str, Any], urls: dict[str, str], previous: StoredRun) -> None:
    """The same file by another path is the same setting."""
    for key, url in previous.manifest.get("setting_paths", {}).items():
        if urls.get(key) == url:
            _put(recorded, key, _get(previous.settings, key))


def keep_if_dropping(
    previous: StoredRun,
    arguments: Sequence[paths.PathLike],
    files: list[InputFile],
    settings: Settings,
    say: Callable[[str], None],
) -> None:
    """Say what this command leaves out, and keep a snapshot. To change a setting drops nothing."""
    lost = list(_dropped_settings(previous.settings, settings))
    if urls := _dropped_files(previous, arguments, files):
        names = ", ".join([*urls[:_SHOWN], *["..."] * (len(urls) > _SHOWN)])
        lost.insert(0, f"{len(urls):,} input file{'s' * (len(urls) > 1)}: {names}")
    if not lost:
        return
    folder, name = previous.folder, f"result-{previous.manifest['number']}"
    if name not in snapshots.snapshot_names(folder):
        snapshots.save_snapshot(folder, previous.manifest, name)
    run = shlex.quote(str(folder))
    lines = [
        "Note     This command leaves out what the run was made with:",
        *(f"  {each}" for each in lost),
        f"To undo that:                  metaphor restore {run} {name}",
        f"To update a run as it is, use: metaphor run --out {run}",
    ]
    say("\n         ".join(lines))


def _dropped_files(
    previous: StoredRun, arguments: Sequence[paths.PathLike], files: list[InputFile]
) -> list[str]:
    """Not those that were deleted from an input folder, or only moved."""
    if not previous.has("listing"):
        return []
    given = tuple(f"{paths.shown(paths.absolute(argument))}/" for argument in arguments)
    present = {(posixpath.basename(file.url), file.version) for file in files}
    urls = {paths.shown(file.url) for file in files}
    return [
        url
        for row in previous.read("listing", ["file", "version"]).to_pylist()
        if not f"{(url := row['file'])}/".startswith(given)
        and url not in urls
        and ((posixpath.basename(url), row["version"]) not in present or _is_here(url))
    ]


def _is_here(url: str) -> bool:
    return not paths.is_remote(url) and paths.is_file(url)


def _dropped_settings(
    earlier: Mapping[str, Any], now: BaseModel, prefix: str = ""
) -> Iterator[str]:
    values = now.model_dump(mode="json")
    for name, value in now:
        if name not in earlier or name in _UNRECORDED:
            continue
        if isinstance(value, BaseModel):
            yield from _dropped_settings(earlier[name], value, f"{name}.")
        elif name == "words":
            if words := [word for word in earlier[name] if word not in value]:
                yield f"{prefix}{name} = {', '.join(words)}"
        elif name not in now.model_fields_set and earlier[name] != values[name]:
            yield f"{prefix}{name} = {earlier[name]}"


def _get(values: Mapping[str, Any], key: str) -> Any:
    section, _, name = key.rpartition(".")
    return (values.get(section, {}) if section else values).get(name)


def _put(values: dict[str, Any], key: str, value: Any) -> None:
    section, _, name = key.rpartition(".")
    (values.setdefault(section, {}) if section else values)[name] = value
