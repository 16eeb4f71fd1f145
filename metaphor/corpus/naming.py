"""Names that tell apart the files of several inputs, and the folders that they lie in."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence

from metaphor.corpus.streams import uncompressed_name
from metaphor.store import paths

# A document's folder, as parsed text and archives pass it on in their metadata.
INPUT_FOLDER = "input_folder"


def stem_of(name: str) -> str:
    return posixpath.splitext(uncompressed_name(name))[0]


def root_of(url: str, name: str) -> str:
    """The folder that a file's name starts from."""
    return paths.shown(url).removesuffix(name).rstrip("/")


def root_labels(roots: Collection[str]) -> dict[str, str]:
    """The last part of each folder's path, or as many parts as tell the folders apart."""
    parts = {root: [part for part in root.split("/") if part] for root in roots}
    for count in range(1, max(map(len, parts.values()), default=0) + 1):
        labels = {root: "/".join(own[-count:]) for root, own in parts.items()}
        if len(set(labels.values())) == len(parts):
            return labels
    return {root: root for root in roots}


def distinct_names(files: Sequence[tuple[str, str]]) -> list[str]:
    """Of files given as a label and a name. Only names that clash get their label before them."""
    names, plain = [name for _, name in files], set(range(len(files)))
    while True:
        holders = defaultdict(list)
        for number, name in enumerate(names):
            holders[stem_of(name)].append(number)
        clashing = {
            number
            for numbers in holders.values()
            if len({files[number][0] for number in numbers}) > 1
            for number in numbers
        }
        if not clashing & plain:
            return names
        for number in clashing & plain:  # A new name may clash in its turn.
            names[number] = posixpath.join(*files[number])
        plain -= clashing


def folder_fields(folders: Sequence[str]) -> dict[str, list[str | None]]:
    """`folder`, without what all share; and `folder_1`, `folder_2` ... where folders nest."""
    parts = {folder: [part for part in folder.split("/") if part] for folder in set(folders)}
    shared = posixpath.commonprefix(list(parts.values()))
    if all(own == shared for own in parts.values()):
        return {}
    below = {folder: own[len(shared) :] or shared[-1:] for folder, own in parts.items()}
    fields: dict[str, list[str | None]] = {"folder": ["/".join(below[f]) or None for f in folders]}
    if (depth := max(map(len, below.values()))) > 1:
        for level in range(depth):
            fields[f"folder_{level + 1}"] = [[*below[f], *[None] * depth][level] for f in folders]
    return fields
