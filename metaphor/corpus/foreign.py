"""Documents in another language than the corpus's, as CLD2 identifies them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Literal

import pyarrow as pa

from metaphor.errors import MetaphorError

Policy = Literal["check", "skip", "keep"]
UNKNOWN = ""

# A glance settles most documents. Only one that seems foreign is read more closely.
_SAMPLES = ((1, 200), (20, 200))  # passages, and the characters of each
_LEAST_OWN = 0.1  # A text with this much of the corpus's language is not foreign.
_FEWEST_LETTERS = 25  # in distinct words
_SURE_WORDS = 30  # In shorter passages of novels, up to 2% are taken for a related language.
_COMMON = 0.05  # A language with this share of a corpus is believed of short documents too.
# Codes and addresses are in no language, and CLD2 refuses control characters.
_NOT_LANGUAGE = re.compile(
    r"(?<!\S)[^\s\d@/]*+[\d@/]\S*"
    r"|[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]"
)
# "Lorem ipsum", which stands in for licensed text, is not Latin. Only it has these words.
_FILLER = re.compile(r"(?i)\b(lorem|amet|adipiscing|consectetur|pellentesque|phasellus)\b")


def language_of(text: str, lang: str) -> str:
    return _identify(partial(_passages, text), lang)


def languages_of(sentences: pa.Array, bounds: list[int], lang: str) -> list[str]:
    """Of each stretch of sentences between two bounds."""

    def sample(rows: range, count: int, size: int) -> str:
        spread = rows[len(rows) // (2 * count) :: max(1, len(rows) // count)]
        return " ".join(_passages(sentences[row].as_py(), count, size) for row in spread)

    return [_identify(partial(sample, range(*ends)), lang) for ends in pairwise(bounds)]


def _passages(text: str, count: int, size: int) -> str:
    if len(text) <= count * size:
        return text
    starts = ((len(text) - size) * (2 * n + 1) // (2 * count) for n in range(count))
    return " ".join(text[start : start + size] for start in starts)


def _identify(sample: Callable[[int, int], str], lang: str) -> str:
    import pycld2

    if lang not in _names():
        return UNKNOWN
    for size in _SAMPLES:
        text = _NOT_LANGUAGE.sub(" ", whole := sample(*size))
        reliable, _, found = pycld2.detect(text, isPlainText=True, hintLanguage=lang)
        shares = [(code.partition("-")[0], percent / 100) for _, code, percent, _ in found]
        if any(code == lang and share >= _LEAST_OWN for code, share in shares):
            return lang
    if shares[0][0] == "la" and _FILLER.search(text):
        return UNKNOWN
    enough = 2 * len(text) > len(whole) and len("".join(set(text.split()))) >= _FEWEST_LETTERS
    return shares[0][0] if reliable and enough and shares[0][0] in _names() else UNKNOWN


@cache
def _names() -> dict[str, str]:
    import pycld2

    known = set(pycld2.DETECTED_LANGUAGES)
    return {c: name.title() for name, c in pycld2.LANGUAGES if name in known and name[:2] != "X_"}


def name_of(code: str) -> str:
    return _names()[code]


def foreign_documents(
    words: Sequence[Counter[str]], names: Sequence[str], lang: str, policy: Policy
) -> dict[int, str]:
    """The place and language of each. `words` has each document's words by their language.

    With "check", a corpus that has next to nothing in `lang` is refused.
    """
    if policy == "keep":
        return {}
    totals, seeming = Counter[str](), {}
    for number, own in enumerate(words):
        totals.update(own)
        others = {code: count for code, count in own.items() if code not in (lang, UNKNOWN)}
        if others and own[lang] < _LEAST_OWN * own.total() and 2 * own[UNKNOWN] < own.total():
            seeming[number] = max(others, key=others.__getitem__)
    common = max(_SURE_WORDS, _COMMON * totals.total())
    foreign = {
        number: code
        for number, code in seeming.items()
        if words[number].total() >= _SURE_WORDS or totals[code] >= common
    }
    sizes = Counter[str]()
    for number, code in foreign.items():
        sizes[code] += words[number].total()
    mostly = 2 * sizes.total() > totals.total() and totals[lang] < _LEAST_OWN * totals.total()
    if foreign and (len(foreign) == len(words) or (mostly and policy == "check")):
        code = sizes.most_common(1)[0][0]
        example = next(names[number] for number in foreign if foreign[number] == code)
        others_too = "skip to count only the rest, or " * (len(foreign) < len(words))
        raise MetaphorError(
            f"The text is in {name_of(code)}, not in {name_of(lang)}: {len(foreign):,} of "
            f"{len(words):,} documents, such as {example}. Give --lang {code}. If that is wrong, "
            f"--set extract.foreign={others_too}keep to count them all."
        )
    return foreign
