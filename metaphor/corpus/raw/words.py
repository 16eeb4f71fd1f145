"""Where a spaCy model's words and lemmas are not the ones to count."""

import re
from collections.abc import Iterator
from typing import Any

from metaphor.corpus.dictionary import headwords, lemmas_by_form
from metaphor.corpus.languages import Language

Token = dict[str, Any]  # the columns of CoNLL-U, by the names that the conllu package gives them

_CONTENT_TAGS = frozenset({"NOUN", "VERB", "ADJ"})
_NOUN_TAGS = frozenset({"NOUN", "PROPN"})


def keep_prefixes(tokenizer: Any, language: Language) -> None:
    """No cut in "co-operate": the parser makes three verbs of it, and loses the clause."""
    if not language.prefixes:
        return
    infixes = tokenizer.infix_finditer
    prefixed = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(language.prefixes)})-$")

    def cuts(word: str) -> Iterator[re.Match[str]]:
        return (cut for cut in infixes(word) if not prefixed.search(word, 0, cut.end()))

    tokenizer.infix_finditer = cuts


def join_hyphenated_nouns(tokens: list[Token]) -> list[Token]:
    """A sentence with "self-esteem" as one token. "War-torn" keeps its noun and its verb."""
    for start, end in reversed(list(_hyphenated(tokens))):
        parts = tokens[start:end]
        outward = [part for part in parts if not start < int(part["head"]) <= end]
        if len(outward) == 1 and outward[0]["upos"] in _NOUN_TAGS:
            head = outward[0]
            lemma = ((part is head and part["lemma"]) or part["form"] for part in parts)
            joined = {"form": "".join(part["form"] for part in parts), "lemma": "".join(lemma)}
            tokens = [*tokens[:start], head | joined | {"misc": parts[-1]["misc"]}, *tokens[end:]]
            tokens = [_renumbered(token, start + 1, end) for token in tokens]
    return tokens


def _hyphenated(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of words that only hyphens join. A dash has another tag."""
    start = end = 0
    for at in [at for at, token in enumerate(tokens[1:-1], 1) if token["form"] == "-"]:
        before, hyphen, after = tokens[at - 1 : at + 2]
        unspaced = before["misc"] and hyphen["misc"]
        if unspaced and hyphen["xpos"] != ":" and (before["form"][-1] + after["form"][0]).isalnum():
            if at != end:
                if end:
                    yield start, end
                start = at - 1
            end = at + 2
    if end:
        yield start, end


def _renumbered(token: Token, first: int, last: int) -> Token:
    numbers = {name: int(token[name]) for name in ("id", "head")}
    return token | {
        name: str(number if number < first else max(first, number - last + first))
        for name, number in numbers.items()
    }


def repair_lemma(lemma: str, form: str, upos: str, language: Language) -> str:
    """The model's lemma if a dictionary has it as a headword, else the dictionary's."""
    if not language.repair or upos not in _CONTENT_TAGS:
        return lemma
    if language.repair == "inflected":
        if "-" in form and "-" in lemma:  # The model knows "established", but not "re-established".
            start, _, end = lemma.rpartition("-")
            return f"{start}-{repair_lemma(end, form.rpartition('-')[2], upos, language)}"
        if lemma.lower() == form.lower() or not form.isalpha():
            return lemma
    lemma = lemma.partition(" ")[0]  # The Spanish model appends clitics: "decir él".
    if lemma.lower() in headwords(language.code):
        return lemma
    lemmas = lemmas_by_form(language.code)
    spellings = (form, form.lower(), lemma, lemma.lower())
    return next((lemmas[word] for word in spellings if word in lemmas), lemma)
