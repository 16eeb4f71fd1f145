"""What a mapping is called: DISCORD IS A PLANT, or MIGRANTS ARE WATER."""

import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import Any

from metaphor.analysis.expressions import Expressions
from metaphor.analysis.hits import Hits
from metaphor.corpus.languages import language

_AS_NOUNS = ("subj", "dobj", "iobj", "genitive", "nmod")  # In others, it may be an adjective.
_MOSTLY = 1 / 3  # of the hits; many other words fit any role


def leading_noun(expressions: Expressions, target: str, hits: Hits) -> str:
    """The researcher's name for the target; or else its noun with the most hits."""
    own, counts = expressions.targets.own_names, Counter(hits.text("noun").to_pylist())
    leader = min(counts, key=lambda noun: (-counts[noun], noun != target, noun))
    return target if {leader, target} & own else leader


def mapping_name(expressions: Expressions, row: dict[str, Any], hits: Hits) -> str:
    facts, source = language(expressions.lang), _source_phrase(expressions, row["source"], hits)
    if facts.naming_plural and (plural := _usual_plural(expressions, row["label"], hits)):
        return facts.naming_plural.format(target=plural, source=source).upper()
    return facts.naming.format(target=row["label"], source=source).upper()


def _source_phrase(expressions: Expressions, source: str, hits: Hits) -> str:
    for role in _roles():
        if (
            role["source"] == source
            and hits.has("predicate", role["words"].split()).mean() > _MOSTLY
        ):
            return str(role.get(expressions.lang, role["en"]))
    return expressions.sources.phrase(source)


@cache
def _roles() -> list[dict[str, str]]:
    return list(tomllib.loads((files(__package__) / "roles.toml").read_text("utf-8"))["role"])


def _usual_plural(expressions: Expressions, noun: str, hits: Hits) -> str | None:
    """As the corpus writes it, if most of the noun's hits have it."""
    hits = hits.take(hits.has("noun", [noun]) & hits.has("relation", _AS_NOUNS))
    inflected = hits.take(hits["noun_end"] - hits["noun_start"] > len(noun))
    if 2 * len(inflected) <= len(hits) or inflected["is_name"].any():
        return None
    first = inflected.in_text_order().take(slice(1))
    (text,) = expressions.corpus.texts(first["document"], first["sentence"])
    return text[first["noun_start"][0] : first["noun_end"][0]]
