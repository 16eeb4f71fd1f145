"""Fields of meaning, such as WATER and SPEECH: how strongly any word belongs to each.

The TOML files give each field by plain words, and kernel ridge regression places all others.
"""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from metaphor.arrays import Floats
from metaphor.mappings.lexicon import Lexicon, Meanings
from metaphor.text import loosely

_SHARPNESS = 2
_PENALTY = 0.15
_FEWEST_WORDS = 20


@cache
def _file(lang: str) -> dict[str, dict[str, str]]:
    file = files(__package__) / f"{lang}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}


def field_names(kind: str | None = None) -> list[str]:
    """The concrete fields come first."""
    return [name for k, fields in _file("en").items() if kind in (None, k) for name in fields]


def field_words(lang: str) -> dict[str, list[str]]:
    """Each word's fields, in the language if there is a file for it, and else in English."""
    found: dict[str, list[str]] = {}
    for fields in (_file(lang) or _file("en")).values():
        for name, words in fields.items():
            for word in words.split():
                found.setdefault(word, []).append(name)
    return found


class Fields:
    def __init__(self, lexicon: Lexicon, lang: str) -> None:
        self.names, self.concrete = field_names(), len(field_names("concrete"))
        words = field_words(lang)
        spelling = {loosely(word): word for word in lexicon.row_of}
        known = [w if w in lexicon.row_of else spelling.get(loosely(w), w) for w in words]
        anchors = lexicon.look_up(known)
        labels = np.array([[n in fields for n in self.names] for fields in words.values()], float)
        self.usable = anchors.known.sum() >= _FEWEST_WORDS
        labels = (labels / labels.sum(axis=1, keepdims=True))[anchors.known]
        self._anchors = anchors.take(np.flatnonzero(anchors.known))
        model, corpus = self._kernels(self._anchors)
        self._weights, self._model_weights = (
            np.linalg.solve(kernel + _PENALTY * np.eye(len(labels)), labels).astype(np.float32)
            for kernel in (model + corpus, model)
        )

    def of(self, meanings: Meanings) -> tuple[Floats, Floats]:
        """Words x fields, from 0 to 1: by both kinds of vector, and by the model's alone."""
        model, corpus = self._kernels(meanings)
        both = np.clip((model + corpus) @ self._weights, 0, 1)
        # A word that the corpus lacks has only the model's word for it.
        alone = np.clip(model @ self._model_weights, 0, 1) if meanings.model.size else both
        return np.where(meanings.corpus.any(axis=1, keepdims=True), both, alone), alone

    def _kernels(self, meanings: Meanings) -> tuple[Floats, Floats]:
        def near(ours: Floats, theirs: Floats) -> Floats:
            return np.exp(_SHARPNESS * (ours @ theirs.T - 1)) - np.float32(np.exp(-_SHARPNESS))

        anchors = self._anchors
        return near(meanings.model, anchors.model), near(meanings.corpus, anchors.corpus)
