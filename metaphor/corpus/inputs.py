"""From the INPUT arguments to a list of files, each with its kind."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from metaphor.corpus.streams import open_text, reading, uncompressed_name
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import MARKER

_KINDS = {"conllu": "conllu", "jsonl": "jsonl", "ndjson": "jsonl"}
_SNIFFED = {"txt", "text", "conll", "json", ""}
_STRAY = re.compile(r"(^|/)(\.|__MACOSX/)|(^|/)(readme|licen[cs]e|copying)(\.\w+)?$", re.I)
_TOKEN_LINE = re.compile(r"^\d+\t([^\t\n]*\t){5}[^\t\n]*\t", re.M)
RAW_KINDS = ("text", "jsonl")


@dataclass(frozen=True)
class InputFile:
    url: str
    name: str  # relative to the INPUT argument that it was found under
    size: int
    version: str
    kind: str
    encoding: str = "utf-8"

    @property
    def stem(self) -> str:
        """The id of the document in a file that names none."""
        return posixpath.splitext(uncompressed_name(self.name))[0]

    @property
    def fingerprint(self) -> str:
        return f"{paths.shown(self.url)}@{self.version}:{self.encoding}"


@dataclass
class Inputs:
    files: list[InputFile] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)  # file -> why


def find_inputs(
    arguments: Sequence[paths.PathLike], encoding: str, ignore: Sequence[str] = ()
) -> Inputs:
    """Every readable file under the arguments, once. Paths under `ignore` are the job's own."""
    inputs, seen = Inputs(), set()
    for argument in map(paths.absolute, arguments):
        usable = 0
        for url, name, info in _listing(argument):
            named = url == argument
            if not named and any(url == own or url.startswith(f"{own}/") for own in ignore):
                continue
            if not named and _STRAY.search(name):
                if ".receipts/" not in name:
                    inputs.passed_over[paths.shown(url)] = "not corpus text"
            elif info["size"] == 0:
                inputs.passed_over[paths.shown(url)] = "the file is empty"
                usable += named  # It is reported, and stops the run only if nothing else is read.
            elif kind := _kind(url, encoding):
                usable += 1
                identity = url if "://" in url else os.path.realpath(url)
                if identity not in seen:
                    seen.add(identity)
                    version = paths.version(info)
                    inputs.files.append(InputFile(url, name, info["size"], version, kind, encoding))
            else:
                inputs.passed_over[paths.shown(url)] = "not CoNLL-U, JSON Lines or plain text"
                usable += named
        if not usable:
            raise MetaphorError(f"{paths.shown(argument)} holds no corpus files.{_why(inputs)}")
    if not inputs.files:
        raise MetaphorError(f"There is nothing to read.{_why(inputs)}")
    inputs.files.sort(key=lambda file: file.url)
    return inputs


def _why(inputs: Inputs) -> str:
    return "".join(f"\n  {file}: {why}" for file, why in list(inputs.passed_over.items())[:5])


def _listing(argument: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    with reading(argument):
        try:
            info = paths.details(argument)
        except FileNotFoundError:
            raise MetaphorError(f"{paths.shown(argument)} does not exist.") from None
        if info["type"] != "directory":
            yield argument, posixpath.basename(argument), info
            return
        found = paths.files_under(argument)
    runs = tuple(name.removesuffix(MARKER) for name in found if name.endswith(MARKER))
    for name, info in found.items():
        if not name.startswith(runs):
            yield f"{argument}/{name}", name, info


def _kind(url: str, encoding: str) -> str | None:
    extension = posixpath.splitext(uncompressed_name(url))[1][1:].lower()
    if extension not in _SNIFFED:
        return _KINDS.get(extension)
    with open_text(url, encoding) as file:
        head = file.read(1 << 16)
    if _TOKEN_LINE.search(head):
        return "conllu"
    if re.match(r'\s*\{\s*"', head):
        return "jsonl"
    return "text" if extension in ("txt", "text", "") and "\0" not in head else None
