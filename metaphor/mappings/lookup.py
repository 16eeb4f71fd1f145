"""The words of a question: their spelling, and why a run may lack one."""

import difflib
from collections.abc import Sequence

import pyarrow.compute as pc

from metaphor.errors import MetaphorError
from metaphor.store.reader import StoredRun
from metaphor.text import normalise

Words = str | Sequence[str]


def spelled(words: Words) -> list[str]:
    """One word or several, in any letter case. Commas separate them too."""
    given = [words] if isinstance(words, str) else words
    found = [normalise(word) for item in given for word in item.split(",")]
    if not any(found):
        raise MetaphorError("Give at least one word.")
    return list(dict.fromkeys(filter(None, found)))


def looks_mistyped(run: StoredRun, word: str) -> bool:
    """The corpus never has it, and one of the run's nouns is nearly the same."""
    if word in run.read("nouns", ["noun"])["noun"].to_pylist():
        return False
    known = run.read("vocabulary", ["noun"])["noun"].to_pylist()
    return bool(difflib.get_close_matches(word, known, 1, 0.85))


def why_missing(run: StoredRun, word: str) -> str:
    """Why a word is not one of the run's clustered nouns, with near spellings that are."""
    nouns, vocabulary = run.read("nouns"), run.read("vocabulary", ["noun", "clustered"])
    frequency = sum(nouns["frequency"].filter(pc.equal(nouns["noun"], word)).to_pylist())
    add = f"Add it by running the job again with --word '{word}'."
    if frequency:
        times = "once" if frequency == 1 else f"{frequency:,} times"
        if not len(run.rows_of("counts", [word])):
            reason = f"'{word}' occurs {times}, but never with a predicate."
        else:
            count = run.counters("similarity")["nouns"]
            reason = f"'{word}' occurs {times} but is not among the run's {count:,} nouns. {add}"
    elif " " in word and word not in map(normalise, run.settings["nouns"]["words"]):
        reason = f"'{word}' has several words, and such terms are counted only on request. {add}"
    else:
        reason = f"'{word}' does not occur as a noun in this corpus. Give a dictionary form"
        names = run.settings["extract"]["proper_names"]
        reason += "." if names else "; names count only with --proper-names."
    known = vocabulary["noun"].filter(vocabulary["clustered"]).to_pylist()
    near = difflib.get_close_matches(word, known, 4, 0.7)
    return reason + (f" Near spellings: {', '.join(near)}." if near else "")
