"""Taking the verdicts of format 1 into the store of decisions.

That format kept judged samples in verdicts/ and the keys of sheets in judging/, and named a hit by
its sentence's number and its two words' offsets. Those files stay as they are.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from metaphor.analysis.anchors import Anchor, anchor, locate
from metaphor.analysis.codes import ACCEPTED, REJECTED, Reading
from metaphor.analysis.expressions import Expressions
from metaphor.analysis.judgement import Judgement
from metaphor.errors import MetaphorError
from metaphor.evaluation.coding import Coding
from metaphor.store import paths
from metaphor.store.annotations import read_annotations
from metaphor.store.decisions import Change, Entry, add_change, read_changes
from metaphor.store.folder import RunFolder
from metaphor.store.reader import StoredRun
from metaphor.store.receipts import read_json

_WORD = re.compile(r"\w+(?:-\w+)*|.", re.DOTALL)
_UNKNOWN_SOURCE = "other"


def with_former_verdicts(run: StoredRun, writable: bool) -> StoredRun:
    """`run` is upgraded already. Where the store cannot take them, its manifest does."""
    if kept := run.manifest.get("annotations"):
        if "decisions" in kept:
            return run
        changes = _changes(run, kept["samples"], [])
        return _annotated(run, {"judgement": kept["judgement"], "decisions": changes})
    judged, keys = _files(run.folder, "verdicts", ""), _files(run.folder, "judging", "sample-")
    known = {change["id"] for change in read_changes(run.folder)}
    if not (judged or keys) or _name(judged, keys) in known:
        return run
    changes = _changes(run, judged, keys)
    if not writable:
        return _annotated(run, read_annotations(run.folder, run.manifest) | {"decisions": changes})
    for change in changes:
        add_change(run.folder, change["coder"], change["entries"], change["id"])
    return run


def has_former_verdicts(folder: RunFolder) -> bool:
    return bool(_files(folder, "verdicts", "") or _files(folder, "judging", "sample-"))


def _annotated(run: StoredRun, annotations: dict[str, Any]) -> StoredRun:
    return StoredRun(run.folder, run.manifest | {"annotations": annotations})


def _files(folder: RunFolder, name: str, prefix: str) -> list[dict[str, Any]]:
    names = (file for file in paths.names_in(folder / name) if file.startswith(prefix))
    return list(filter(None, (read_json(folder / f"{name}/{file}") for file in names)))


def _name(*content: object) -> str:
    return paths.digest("former", content)


def _changes(run: StoredRun, judged: list[Any], keys: list[Any]) -> list[Change]:
    """The same files give the same ids. The samples come last, and so say that all was taken in."""
    if not judged and not keys:
        return []
    words = _Words(run, [*judged, *keys])
    changes = [
        {
            "id": _name(sample["selection"], sample["by"], sheet),
            "coder": _coder(sheet),
            "entries": entries,
        }
        for sample in judged
        for sheet, verdicts in sample["sheets"].items()
        if (entries := list(words.decisions(sample, sheet, verdicts)))
    ]
    scopes = [(key["selection"], key["by"]) for key in keys]
    keyless = [sample for sample in judged if (sample["selection"], sample["by"]) not in scopes]
    samples = list(map(words.sample, [*keys, *keyless]))
    changes.append({"id": _name(judged, keys), "coder": "", "entries": samples})
    return [change | {"time": number} for number, change in enumerate(changes)]


def _coder(sheet: str) -> str:
    """As `judge` names the coder of a sheet: anna.csv is anna, and the second such anna (2)."""
    name, second, number = sheet.rpartition(" (") if sheet.endswith(")") else (sheet, "", "")
    return PurePath(name).stem + second + number


def _items(sample: dict[str, Any]) -> dict[str, Any]:
    items = sample["items"]
    return (
        items if isinstance(items, dict) else {f"e{paths.digest(i['hit'])[:10]}": i for i in items}
    )


class _Words:
    def __init__(self, run: StoredRun, samples: list[dict[str, Any]]) -> None:
        self._coding = Coding(expressions := Expressions(run, lambda _: None, Judgement()))
        numbered = list({Anchor(*item["hit"][:2]) for s in samples for item in _items(s).values()})
        found = {
            a: at
            for a, at in zip(numbered, locate(expressions.corpus, numbered), strict=True)
            if at
        }
        self._positions = found
        self._places = dict(
            zip(found, anchor(expressions.corpus, list(found.values())), strict=True)
        )

    def _word(self, hit: list[Any], sample: dict[str, Any]) -> Entry:
        """As today's tagger reads it; or, if that passes it over, as far as the text tells."""
        numbered, (noun_start, start) = Anchor(*hit[:2]), hit[2:]
        place = self._places.get(numbered, numbered)
        if not (reading := self._coding.proposed(self._positions.get(numbered), start)):
            (word, end), (noun, noun_end) = (
                self._at(place, offset) for offset in (start, noun_start)
            )
            reading = Reading(word, end, self._source(word, sample), noun, noun_start, noun_end)
        return {"place": place, "start": start, "proposed": reading}

    def _at(self, place: Anchor, start: int) -> tuple[str, int]:
        match = _WORD.match(place.text or "", start)
        return (self._coding.lemma(match[0]), match.end()) if match else ("", start + 1)

    def _source(self, word: str, sample: dict[str, Any]) -> str:
        asked = sample["selection"]["source"]
        for name in [*asked * (len(asked) == 1), word]:
            with suppress(MetaphorError):
                return self._coding.expressions.sources.named(name)
        return str(next(iter(asked), _UNKNOWN_SOURCE))

    def decisions(self, sample: dict[str, Any], sheet: str, verdicts: list[Any]) -> Iterator[Entry]:
        for hit, accepted in verdicts:
            word = self._word(hit, sample)
            verdict = ACCEPTED if accepted else REJECTED
            yield word | {
                "kind": "word",
                "verdict": verdict,
                "reading": word["proposed"],
                "sheet": sheet,
            }

    def sample(self, former: dict[str, Any]) -> Entry:
        items = [
            self._word(item["hit"], former) | {"item": name, "group": item.get("group", "all")}
            for name, item in _items(former).items()
        ]
        scope = {
            "selection": former["selection"],
            "by": former["by"],
            "scoring": {"model": None, "refit": None},
        }
        return scope | {
            "kind": "sample",
            "name": f"s{paths.digest(sorted(_items(former)))[:5]}",
            "sizes": {},
            "items": items,
        }
