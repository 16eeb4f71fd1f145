"""The shipped word vectors: a vocabulary of lemmas for each language, all in one space.

A vector has two parts. One is a multilingual encoder's reading of the word, which puts translations
together. The other is the word's vector in its own language, which knows far better what company
it keeps; it is rotated onto English, with the encoder's translations as a dictionary.
"""

import importlib
import pickle
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from simplemma.strategies import DefaultDictionaryFactory
from spacy.vocab import Vocab
from transformers import AutoModel, AutoTokenizer

from metaphor.arrays import Floats, unit
from metaphor.text import loosely
from training.lexicon import read_lexicon
from training.texts import HERE, documents

SHIPPED = HERE.parent / "metaphor/vectors/pretrained.npz"
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_OWN_VECTORS = {
    "en": "en_core_web_lg",
    "de": "de_core_news_lg",
    "es": "es_core_news_md",
    "ru": "ru_core_news_lg",
}
_COLLECTIONS = {
    "en": ["en-un-debates", "lcc_en_train", "vua_en_train"],
    "de": ["de-novels"],
    "es": ["es-novels", "lcc_es_train", "cometa_es_train"],
    "ru": ["ru-prose", "lcc_ru_train"],
}
_UNMEASURED = ("fr", "it", "nl", "pt")  # They have the encoder's part alone.
_WORDS = 32_000  # of a language, besides the lexicon's
_CHARACTERS = 150_000  # read of each document
_ENCODER_WIDTH, _OWN_WIDTH = 48, 112
_DICTIONARY_WORDS = 8000
_STEPS = 6  # to a standard deviation, when rounded; finer steps only make the file larger


def make_word_vectors(work: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER, revision=REVISION)
    words, encoded, own = {}, {}, {}
    for lang in (*_COLLECTIONS, *_UNMEASURED):
        lemma_of = dict(DefaultDictionaryFactory().get_dictionary(lang).items())
        forms = _vectors_of_forms(lang) if lang in _OWN_VECTORS else {}
        words[lang] = _vocabulary(lang, lemma_of, list(forms) or _whole_words(tokenizer))
        encoded[lang] = _centred(_encode(words[lang], tokenizer, work / "encoded.pickle"))
        if forms:
            own[lang] = _own_vectors(words[lang], lemma_of, forms)
        print(lang, len(words[lang]), "words", flush=True)

    for lang in own.keys() - {"en"}:
        own[lang] = own[lang] @ _rotation(encoded[lang], own[lang], encoded["en"], own["en"])
    x, y = (np.concatenate([part[lang] for lang in own]) for part in (encoded, own))
    x, y = x[y.any(axis=1)], y[y.any(axis=1)]
    guess = np.linalg.solve(x.T @ x + np.eye(x.shape[1], dtype=np.float32), x.T @ y)
    axes_x, axes_y = _axes(x, _ENCODER_WIDTH), _axes(y, _OWN_WIDTH)
    arrays = {}
    for lang, first in encoded.items():
        second = own.get(lang, np.zeros((len(first), y.shape[1]), np.float32))
        second = np.where(second.any(axis=1, keepdims=True), second, first @ guess)
        parts = unit(first @ axes_x) * _ENCODER_WIDTH**0.5, unit(second @ axes_y) * _OWN_WIDTH**0.5
        arrays[f"{lang}_vectors"] = np.rint(np.hstack(parts) * _STEPS).astype(np.int8)
        arrays[f"{lang}_words"] = np.frombuffer("\n".join(words[lang]).encode(), np.uint8)
    np.savez_compressed(SHIPPED, **arrays)


def _vectors_of_forms(lang: str) -> dict[str, Floats]:
    """The commonest forms come first, except in Russian."""
    package = Path(importlib.import_module(_OWN_VECTORS[lang]).__file__ or "").parent
    vocab = Vocab().from_disk(next(package.glob("*/vocab")))
    table = unit(np.asarray(vocab.vectors.data))
    return {vocab.strings[key]: table[row] for key, row in vocab.vectors.key2row.items()}


def _whole_words(tokenizer) -> list[str]:
    pieces = sorted(tokenizer.get_vocab().items(), key=lambda piece: piece[1])
    return [piece[1:] for piece, _ in pieces if piece.startswith("▁") and len(piece) > 2]


def _vocabulary(lang: str, lemma_of: dict[str, str], common: list[str]) -> list[str]:
    """Lemmas in their usual spelling, commonest first: in our texts, and in the `common` forms."""
    headwords, attested = set(lemma_of.values()), set(common)

    def shares(counts: dict[str, float]) -> Counter[str]:
        found, total = Counter[str](), sum(counts.values())
        for form, count in counts.items():
            word = form if lang == "de" and form in lemma_of else form.lower()
            if word in lemma_of or word in headwords or lang in _OWN_VECTORS:
                for lemma in {lemma_of.get(word, word), *({word} & headwords)}:
                    found[lemma] += count / total
        return found

    # By Zipf's law. In an alphabetical list, a common word is one with many forms.
    ranks = {form: 1 if lang == "ru" else 1 / (n + 50) for n, form in enumerate(common)}
    total = shares({form: share for form, share in ranks.items() if form.isalpha()})
    for collection in _COLLECTIONS.get(lang, []):
        text = " ".join(row["text"][:_CHARACTERS] for row in documents(collection).values())
        counts = Counter(re.findall(r"[^\W\d]+(?:-[^\W\d]+)?|[^\w\s]", text))
        total.update(
            shares(
                {f: n for f, n in counts.items() if f in attested or f in lemma_of or len(f) == 1}
            )
        )
    listed = [word for table in read_lexicon(lang).values() for word in table]
    ranked = [word for word, _ in total.most_common()]
    spelling = {loosely(word): word for word in reversed(ranked)}
    chosen = dict.fromkeys(map(loosely, [*ranked[:_WORDS], *listed]))
    return [spelling.get(word, word) for word in chosen]


def _encode(words: list[str], tokenizer, cache: Path) -> Floats:
    known = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    if new := sorted(set(words) - known.keys()):
        model = AutoModel.from_pretrained(ENCODER, revision=REVISION).eval()
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, torch.qint8)
        by_length = defaultdict(list)
        for word, ids in zip(new, tokenizer(new)["input_ids"], strict=True):
            by_length[len(ids)].append((word, ids))
        for group in by_length.values():
            for first in range(0, len(group), 128):
                some, ids = zip(*group[first : first + 128], strict=True)
                with torch.inference_mode():
                    states = model(torch.tensor(ids)).last_hidden_state.mean(1)
                known.update(zip(some, states.numpy(), strict=True))
        cache.write_bytes(pickle.dumps(known))
    return np.array([known[word] for word in words])


def _own_vectors(words: list[str], lemma_of: dict[str, str], forms: dict[str, Floats]) -> Floats:
    """The mean of a lemma's vector and of its forms', or zeros."""
    row_of = {loosely(word): row for row, word in enumerate(words)}
    itself, inflected = np.zeros((2, len(words), len(next(iter(forms.values())))), np.float32)
    for form, vector in forms.items():
        if form in lemma_of or form.islower() or form.lower() not in lemma_of:
            for sums, word in (itself, form), (inflected, lemma_of.get(form, "")):
                if (row := row_of.get(loosely(word))) is not None:
                    sums[row] += vector
    vectors = unit(itself) + unit(inflected)
    known = vectors.any(axis=1)
    vectors[known] = _centred(vectors[known])
    return vectors


def _rotation(encoded: Floats, own: Floats, english: Floats, english_own: Floats) -> Floats:
    """Orthogonal Procrustes, on the words that are each other's nearest in meaning; twice."""
    some = slice(_DICTIONARY_WORDS)
    by_encoder = encoded[some] @ english[some].T
    similarity, rows = by_encoder, np.arange(_DICTIONARY_WORDS)
    for _ in range(2):
        best = similarity.argmax(axis=1)
        mutual = rows[similarity.argmax(axis=0)[best] == rows]
        left, _, right = np.linalg.svd(own[mutual].T @ english_own[best[mutual]])
        similarity = by_encoder + own[some] @ left @ right @ english_own[some].T
    return left @ right


def _centred(vectors: Floats) -> Floats:
    return unit(unit(vectors) - unit(vectors).mean(axis=0))


def _axes(vectors: Floats, width: int) -> Floats:
    """The principal axes, half whitened, so that no few of them decide a cosine."""
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    return axes[:, ::-1][:, :width] / variances[::-1][:width] ** 0.25
