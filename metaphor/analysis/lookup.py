"""The words of a question: their spelling, and why a run may lack one."""

import difflib
from collections.abc import Sequence

import pyarrow.compute as pc

from metaphor.corpus.spelling import respelled_query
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


def dictionary_form(word: str, lang: str) -> str:
    import simplemma  # Its dictionaries are slow to load, and few questions need them.

    try:
        typed = word.capitalize() if lang == "de" else word  # as German writes its nouns
        return normalise(simplemma.lemmatize(typed, lang))
    except ValueError:  # It lacks the language.
        return word


def other_forms(run: StoredRun, word: str) -> list[str]:
    """How the run may have counted a word that it lacks as typed."""
    table = run.counters("extract").get("spelling_table")
    forms = word, dictionary_form(word, run.settings["lang"])
    return list(dict.fromkeys([*forms, *(respelled_query(f, run.settings, table) for f in forms)]))


def near_spellings(word: str, known: Sequence[str]) -> str:
    near = difflib.get_close_matches(word, known, 4, 0.7)
    return f" Near spellings: {', '.join(near)}." if near else ""


def why_unclustered(run: StoredRun, word: str) -> str:
    """Why a word is in no concept, with near spellings that are."""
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
        reason = f"'{word}' has several words, and such terms are clustered only on request. {add}"
    else:
        reason = f"'{word}' does not occur as a noun in this corpus"
        names = run.settings["extract"]["proper_names"]
        reason += "." if names else "; names are clustered only with --proper-names."
    known = vocabulary["noun"].filter(vocabulary["clustered"]).to_pylist()
    return reason + near_spellings(word, known)
