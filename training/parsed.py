"""Labelled texts, parsed as the product parses them."""

import pickle
from collections.abc import Sequence
from pathlib import Path

from metaphor.tagging.texts import ParsedTexts, parse_texts


def parsed_texts(texts: Sequence[str], lang: str, work: Path) -> ParsedTexts:
    """Parses are kept in `work`, so that each text is parsed once."""
    cache = work / f"parsed-{lang}.pickle"
    known = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    if new := sorted(set(texts) - known.keys()):
        known.update(zip(new, parse_texts(new, lang), strict=True))
        cache.with_suffix(".new").write_bytes(pickle.dumps(known))
        cache.with_suffix(".new").replace(cache)
    return ParsedTexts(texts, [known[text] for text in texts], lang)
