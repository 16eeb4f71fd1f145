"""The model-labelled lexicon: lexicon/LANGUAGE.toml, and the one file that it is shipped as."""

import json
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from metaphor.text import loosely
from training.texts import HERE, LANGUAGES

SHIPPED = HERE.parent / "metaphor/tagging/weights/lexicon.json"
_LISTED_VOTES = 2  # An entry of the lexicon weighs as much as this many labelled sentences.
_SMALLEST_SHARE = 0.2  # of a word's votes, for a sense to be kept


def read_lexicon(lang: str) -> dict[str, dict[str, Any]]:
    """By word: its source domains, its kind of noun, and the noun that an adjective stands for."""
    file = HERE / "lexicon" / f"{lang}.toml"
    tables = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}

    def entries(table: str) -> list[tuple[str, str]]:
        lists = tables.get(table, {}).items()
        return [(loosely(w).replace("_", " "), key) for key, words in lists for w in words.split()]

    sources = defaultdict[str, list[str]](list)
    for word, domain in dict.fromkeys(entries("sources")):
        sources[word].append(domain)
    topics = {adjective: noun.replace("_", " ") for adjective, noun in entries("topics")}
    return {"sources": sources, "nouns": dict(entries("nouns")), "topics": topics}


def ship_lexicon(labelled: Mapping[str, Mapping[str, Counter[str]]]) -> None:
    """`labelled` counts the domains that each language's lemmas have in labelled sentences.

    The network is shown `sources`, which knows nothing of those labels and so cannot give them
    away. It picks a word's domain from `senses`, in which the labels have their say.
    """
    content = {lang: read_lexicon(lang) for lang in LANGUAGES}
    reviewed = tomllib.loads((HERE / "lexicon/reviewed.toml").read_text("utf-8"))
    for lang, tables in content.items():
        listed, seen = tables["sources"], labelled.get(lang, {})
        senses = {w: _senses(listed.get(w, []), seen.get(w, Counter())) for w in {*listed, *seen}}
        senses |= {w: domains.split() for w, domains in reviewed["senses"].get(lang, {}).items()}
        terms = loosely(reviewed["terms"][lang]).split(",")
        tables["terms"] = {" ".join(term.split()): True for term in terms}
        tables["shells"] = dict.fromkeys(loosely(reviewed["shells"][lang]).split(), True)
        tables["senses"] = {word: domains for word, domains in senses.items() if domains}
    SHIPPED.parent.mkdir(exist_ok=True)
    SHIPPED.write_text(json.dumps(content, ensure_ascii=False, sort_keys=True), "utf-8")


def _senses(listed: list[str], seen: Counter[str]) -> list[str]:
    votes = seen + Counter(dict.fromkeys(listed, _LISTED_VOTES))
    least = max(_LISTED_VOTES, _SMALLEST_SHARE * votes.total()) if seen else 0
    return sorted((d for d in votes if votes[d] >= least), key=lambda d: (-votes[d], d))
