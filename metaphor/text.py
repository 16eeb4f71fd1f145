"""How words are spelled in every table."""

import unicodedata


def normalise(word: str) -> str:
    """Lower case, NFC and single spaces: the form in which lemmas are stored and looked up."""
    return unicodedata.normalize("NFC", " ".join(word.lower().split()))


def loosely(word: str) -> str:
    """Without the differences that people do not type alike: ё and е, ß and ss."""
    return word.casefold().replace("ё", "е")
