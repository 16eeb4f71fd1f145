"""Text as it comes from scanners, scrapers and typesetters, made like clean text.

Each repair looks first for a cheap sign that it is needed, so clean text costs little.
"""

import re
import unicodedata
from functools import cache

from metaphor.corpus.dictionary import lemmas_by_form
from metaphor.corpus.languages import language
from metaphor.corpus.raw.web import all_text

# What ftfy repairs: entities, ligatures, control characters, and UTF-8 that was read as a code
# page. It is slow, so it sees only the lines that have one of these.
_ALONE = r"\0-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufb00-\ufb06\ufeff-\uffff√"
_SECOND_BYTE = r"\x80-\xbf\u0152-\u0192ˆ˜Ђ-Џђ-џҐґ–-›€№™"
_DAMAGE = re.compile(
    rf"[{_ALONE}&Â-ÝâïðРСГв‚](?: (?<=[{_ALONE}]) | (?<=&)\#?\w+; | (?<=Ã)\  | (?<=‚)Ä | (?<=в)Ђ"
    rf" | (?<=[Â-ÝâïðРСГ])[{_SECOND_BYTE}] )",
    re.VERBOSE,
)
_MARKUP = re.compile(r"<(?:/p|br ?/?)>")  # as a news site's API or a scraper leaves it
_REPLACED = {"ſ": "s", "ꝛ": "r", "\u2010": "-", "\u2011": "-", "\u200b": "", "\u2060": ""}
_STRESS = re.compile("(?i)[\u0300\u0301](?<=[аеёиоуыэюяіїє].)")
_SOFT_HYPHEN = re.compile(r"\xad(?:[ \t]*\n\s*)?|¬(?<=[^\W\d].)\s*(?=[^\W\d])")
_LINE_END_HYPHEN = re.compile(r"[-⸗](?<=[^\W\d].)[ \t]*\n\s*(?=([^\W\d]+))")
_LAST_WORD = re.compile(r"(-?)([^\W\d]+)$")
_EMPHASIS = re.compile(r"_(?<![\w@#/=]_)(?=[^\s_])([^_]{1,2000})(?<=\S)_(?!\w)")
_SENTENCE_START = re.compile(r"(?:^\W*|[.!?…][\"'”’»)]*\s\W*)\w|\bi\b(?!\.)")
_SHOUTED_WORDS = 4  # Fewer capitalised words may be abbreviations.

_GUTENBERG_START = re.compile(
    r"(?im)^(?:\*{3} ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*{3}|\*END\*\W*THE SMALL PRINT.*)"
    r"(?:\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from) (?:.+\n)+)?"
)
_GUTENBERG_END = re.compile(r"(?im)^(?:\*{3} ?)?END OF (?:TH\w+ )?PROJECT GUTENBERG")
_EDITORS_NOTE = re.compile(r"\[(?:Illustration|Transcriber|Pg \d)[^\[\]]*\]")


def clean(text: str, lang: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _MARKUP.search(text):
        text = all_text(text.replace("\n\n", "<p>"))
    text = repair_characters(text)
    if "\xad" in text or "¬" in text:
        text = _SOFT_HYPHEN.sub("", text)
    text = _EMPHASIS.sub(r"\1", _join_broken_words(text, lang))
    paragraphs = text.split("\n\n")
    return "\n\n".join(_in_sentence_case(p, lang, len(paragraphs) == 1) for p in paragraphs)


def repair_characters(text: str) -> str:
    if _DAMAGE.search(text):
        from ftfy import fix_text

        text = "\n".join(
            fix_text(line, unescape_html=True, uncurl_quotes=False, fix_character_width=False)
            if _DAMAGE.search(line)
            else line
            for line in text.split("\n")
        )
    if text.isascii():
        return text
    for old, new in _REPLACED.items():
        text = text.replace(old, new)
    if "\u0301" in text or "\u0300" in text:
        text = _STRESS.sub("", text)
    return unicodedata.normalize("NFC", text)


def without_gutenberg(text: str) -> tuple[str, dict[str, str]]:
    """A Project Gutenberg book without its header and licence, and its title and author."""
    if "gutenberg" not in (text[:20_000] + text[-40_000:]).lower():
        return text, {}
    start = _GUTENBERG_START.search(text, 0, 40_000)
    end = _GUTENBERG_END.search(text, start.end() if start else 0)
    if not start and not end:
        return text, {}
    fields = re.findall(r"(?m)^(Title|Author): (.+)", text[: start.start() if start else 0])
    book = text[start.end() if start else 0 : end.start() if end else None]
    return _EDITORS_NOTE.sub("", book), {name.lower(): value.strip() for name, value in fields}


def _join_broken_words(text: str, lang: str) -> str:
    """At a line's end, "eradi-cate" loses its hyphen and "self-esteem" keeps it."""
    spoken = language(lang)

    @cache
    def hyphenated() -> set[str]:
        return set(re.findall(r"\b\w+-\w+", text.lower()))

    def joint(found: re.Match[str]) -> str:
        before = _LAST_WORD.search(text[max(0, found.start() - 40) : found.start()])
        assert before
        first, second = before[2], found[1]
        if second.istitle() and found[0].count("\n") > 1:  # A dash ends a paragraph.
            return found[0]
        is_word = _is_known(first + second, lang)
        if second in spoken.conjunctions and not is_word:
            return "- "
        if f"{first}-{second}".lower() in hyphenated() or (second.istitle() and len(second) > 1):
            return "-"
        if before[1] and _is_known(first, lang) and _is_known(second, lang):  # day-to-day
            return "-"
        if is_word or (spoken.joints and not first.isupper()):
            return ""
        is_start = first.lower() in spoken.prefixes or _is_known(first, lang)
        return "-" if is_start and _is_known(second, lang) else ""

    return _LINE_END_HYPHEN.sub(joint, text)


def _in_sentence_case(paragraph: str, lang: str, alone: bool) -> str:
    """A parser takes words in capitals for names."""
    shouted = paragraph[:40].replace("ß", "").isupper() and paragraph.replace("ß", "").isupper()
    if not shouted or len(paragraph.split()) < (2 if alone else _SHOUTED_WORDS):
        return paragraph
    text = re.sub(r"[^\W\d]+", lambda word: _as_usually_written(word[0], lang), paragraph)
    return _SENTENCE_START.sub(lambda start: start[0].upper(), text)


def _as_usually_written(word: str, lang: str) -> str:
    """German nouns and many names are in the dictionary with a capital."""
    words = lemmas_by_form(lang)
    lemma = words.get(word.lower())
    if word.capitalize() in words and (lemma is None or lemma[0].isupper()):
        return word.capitalize()
    return word.capitalize() if lemma is None and language(lang).joints else word.lower()


def _is_known(word: str, lang: str) -> bool:
    return word.lower() in lemmas_by_form(lang) or word.capitalize() in lemmas_by_form(lang)
