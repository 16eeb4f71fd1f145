"""How many spellings fall together in a parsed corpus, with samples to judge.

python -m benchmarks.spelling LANG SEED CORPUS...
"""

import random
import sys
from collections import Counter
from collections.abc import Sequence

import numpy as np

from metaphor.corpus.inputs import find_inputs
from metaphor.corpus.languages import language
from metaphor.corpus.parsed.blocks import read_blocks
from metaphor.corpus.parsed.pieces import Piece
from metaphor.corpus.parsed.schemes import Tag, schemes
from metaphor.corpus.spelling import Spelling
from metaphor.counting.analysed import analyse

Pair = tuple[str, str]  # the parser's lemma, and the one that is counted


def content_words(lang: str, corpus: Sequence[str]) -> tuple[Counter[Pair], dict[Pair, str]]:
    """The tokens of nouns, verbs and adjectives, and one written form for each pair."""
    tokens, forms = Counter[Pair](), dict[Pair, str]()
    for file in find_inputs(corpus, "utf-8").files:
        for block in read_blocks([Piece(file)], 48 << 20, [0]):
            batch = block.batch
            analysed = analyse(batch, schemes(""), language(lang), False, Spelling("modern"))
            content = analysed.tag & int(Tag.NOUN | Tag.VERB | Tag.AUXILIARY | Tag.ADJECTIVE) != 0
            words, first, counts = np.unique(
                batch.word[content], return_index=True, return_counts=True
            )
            lemmas, written = list(analysed.lemmas.numbers), batch.words["form"].take(words)
            columns = analysed.as_parsed[words], analysed.lemma[content][first], counts
            for old, new, count, form in zip(*columns, written.to_pylist(), strict=True):
                tokens[lemmas[old], lemmas[new]] += int(count)
                forms.setdefault((lemmas[old], lemmas[new]), form)
    return tokens, forms


def main(lang: str, seed: str, *corpus: str) -> None:
    tokens, forms = content_words(lang, corpus)
    changed = Counter({pair: count for pair, count in sorted(tokens.items()) if pair[0] != pair[1]})
    kept = {old for old, new in tokens if old == new}
    sources = Counter(new for _, new in tokens)
    merged = Counter({pair: count for pair, count in changed.items() if sources[pair[1]] > 1})
    print(f"Content words: {tokens.total():,} tokens")
    print(f"Lemmas: {len({old for old, _ in tokens}):,} before, {len(sources):,} after")
    print(f"Respelled: {len(changed):,} types, {changed.total():,} tokens")
    print(f"Merged with another lemma: {len(merged):,} types, {merged.total():,} tokens")

    draw = random.Random(int(seed))

    def show(title: str, pairs: list[Pair]) -> None:
        print(f"\n{title}:")
        for old, new in pairs:
            print(f"{forms[old, new]} ({old})" + (f" → {new}" if new != old else ""))

    def by_token(pairs: Counter[Pair], size: int) -> list[Pair]:
        return draw.sample(list(pairs), min(size, pairs.total()), counts=list(pairs.values()))

    show("Merges by type", draw.sample(list(merged), min(200, len(merged))))
    show("Merges by token", by_token(merged, 100) if merged else [])
    left = Counter({(lemma, lemma): tokens[lemma, lemma] for lemma in sorted(kept)})
    show("Unchanged, by token", by_token(left, 1000))


if __name__ == "__main__":
    main(*sys.argv[1:])
