"""From the INPUT arguments to a list of files, each with its kind."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from metaphor.corpus.formats import METADATA, Unusable, identify, is_stray
from metaphor.corpus.naming import distinct_names, root_labels, root_of, stem_of
from metaphor.corpus.parsed.layouts import Layout
from metaphor.corpus.raw.records import RawOptions
from metaphor.corpus.streams import Source, reading
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.store.folder import MARKER

_USUAL = RawOptions()


@dataclass(frozen=True)
class InputFile:
    url: str
    name: str  # below the INPUT that it was found under, and after that INPUT's name if two clash
    size: int
    version: str
    kind: str
    encoding: str = "utf-8"
    layout: Layout | None = None  # if the kind is "columns"
    folder: str = ""  # that it lies in, from its INPUT's own name on
    options: RawOptions = _USUAL

    @property
    def source(self) -> Source:
        return Source(self.url, self.encoding, self.options.lang)

    @property
    def stem(self) -> str:
        """The id of the document in a file that names none."""
        return stem_of(self.name)

    @property
    def fingerprint(self) -> str:
        read_as = self.layout or f"{self.kind}{self.options.columns or ''}"
        return f"{paths.shown(self.url)}@{self.version}:{self.encoding}:{read_as}"


# What files were found to be, by their shown URL and their version.
KnownKinds = Mapping[tuple[str, str], str | Layout]


@dataclass
class Inputs:
    files: list[InputFile] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)  # ParlaMint's own metadata
    passed_over: dict[str, str] = field(default_factory=dict)  # file -> why
    unreadable: set[str] = field(default_factory=set)  # those passed over for their content


def find_inputs(
    arguments: Sequence[paths.PathLike],
    encoding: str,
    ignore: Sequence[str] = (),
    layout: str | None = None,
    known: KnownKinds | None = None,
    options: RawOptions = _USUAL,
) -> Inputs:
    """Every readable file under the arguments, once. Paths under `ignore` are the job's own."""
    inputs, seen = Inputs(), set()
    for argument in map(paths.absolute, arguments):
        usable, found = 0, []
        for url, name, info in _listing(argument):
            if url != argument and any(url == own or url.startswith(f"{own}/") for own in ignore):
                continue
            if url == argument or not is_stray(name):
                found.append((url, name, info, url == argument))
            elif ".receipts/" not in name:
                inputs.passed_over[paths.shown(url)] = "not corpus text"
        judge = partial(_kind, encoding, layout, options, known or {})
        kinds = paths.map_files(judge, found, argument)
        for (url, name, info, named), kind in zip(found, kinds, strict=True):
            # A named file of no use is reported, and stops the run only if nothing else is read.
            usable += named or not (kind == METADATA or isinstance(kind, Unusable))
            if kind == METADATA:
                inputs.tables.append(url)
            elif isinstance(kind, Unusable):
                inputs.passed_over[paths.shown(url)] = kind.why
                inputs.unreadable.add(paths.shown(url))
            elif (identity := _identity(url)) not in seen:
                seen.add(identity)
                file = _input_file(url, name, info, kind, encoding)
                inputs.files.append(replace(file, options=options))
        if not usable:
            raise MetaphorError(f"{paths.shown(argument)} holds no corpus files.{_why(inputs)}")
    if not inputs.files:
        inputs.passed_over |= dict.fromkeys(
            map(paths.shown, inputs.tables), "it holds only metadata"
        )
        raise MetaphorError(f"There is nothing to read.{_why(inputs)}")
    inputs.files = _told_apart(sorted(inputs.files, key=lambda file: file.url))
    return inputs


def _told_apart(files: list[InputFile]) -> list[InputFile]:
    roots = [root_of(file.url, file.name) for file in files]
    labels = root_labels(set(roots))
    labelled = [(labels[root], file.name) for root, file in zip(roots, files, strict=True)]
    return [
        replace(file, name=name, folder=posixpath.dirname(posixpath.join(*path)))
        for file, name, path in zip(files, distinct_names(labelled), labelled, strict=True)
    ]


def no_longer_readable(file: str, why: str) -> MetaphorError:
    return MetaphorError(
        f"{file} was counted before, but cannot be read now: {why}. The run is unchanged. "
        "Restore the file, or delete it to drop its text."
    )


def _kind(
    encoding: str,
    layout: str | None,
    options: RawOptions,
    known: KnownKinds,
    file: tuple[str, str, dict[str, Any], bool],
) -> str | Layout | Unusable:
    url, _, info, named = file
    if not info["size"]:
        return Unusable("the file is empty")
    kind = known.get((paths.shown(url), paths.version(info)))
    if kind and not paths.is_remote(url) and not os.access(url, os.R_OK):
        raise MetaphorError(f"Cannot read {url}: Permission denied.")
    return kind or identify(Source(url, encoding, options.lang), options, layout, named)


def _identity(url: str) -> str:
    return paths.shown(url) if paths.is_remote(url) else os.path.realpath(url)


def _input_file(
    url: str, name: str, info: dict[str, Any], kind: str | Layout, encoding: str
) -> InputFile:
    facts = url, name, info["size"], paths.version(info)
    if isinstance(kind, Layout):
        return InputFile(*facts, "columns", encoding, kind)
    return InputFile(*facts, kind, encoding)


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
