"""Where pretrained word vectors come from: an encoder, a spaCy model or a text file."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError
from metaphor.store import paths
from metaphor.text import normalise

# One row for each word; zeros for a word that the model lacks.
Embed = Callable[[Sequence[str]], Floats]

CORPUS_ONLY = "corpus"
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SPACY = "spacy:"
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
_FILE_ENDINGS = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zst")


def resolve(setting: str) -> tuple[str, str]:
    """The full name of the vectors that a setting asks for, and their version."""
    if setting == CORPUS_ONLY:
        return setting, ""
    if setting.startswith(_SPACY):
        import importlib.metadata

        try:
            return setting, importlib.metadata.version(name := setting.removeprefix(_SPACY))
        except importlib.metadata.PackageNotFoundError:
            raise MetaphorError(
                f"The spaCy model {name} is not installed. Install it with:\n"
                f"  python -m spacy download {name}"
            ) from None
    if setting != "default" and paths.is_file(url := paths.absolute(setting)):
        return url, paths.version(paths.details(url))
    on_hub = _HUB_NAME.fullmatch(setting) and not setting.endswith(_FILE_ENDINGS)
    if setting != "default" and not os.path.isdir(setting) and not on_hub:
        raise MetaphorError(
            f"There are no word vectors at {paths.shown(setting)}. Give --vectors a file, a "
            "model's folder or its name on huggingface.co, `spacy:MODEL`, `corpus` or `default`."
        )
    from metaphor.mappings.encoder import model_files

    name = DEFAULT_MODEL if setting == "default" else setting
    name = os.path.abspath(name) if os.path.isdir(name) else name
    weights = model_files(name)[-1]
    if os.path.isdir(name):
        return name, paths.version(paths.details(weights))
    # The hub's cache names a folder for the commit, which a new download does not change.
    return name, os.path.basename(os.path.dirname(weights))


def is_encoder(name: str) -> bool:
    return name != CORPUS_ONLY and not name.startswith(_SPACY) and not _is_file(name)


def _is_file(name: str) -> bool:
    return "://" in name or (os.path.isabs(name) and not os.path.isdir(name))


@cache
def load(name: str) -> Embed:
    if name.startswith(_SPACY):
        return _spacy_vectors(name.removeprefix(_SPACY))
    if _is_file(name):
        return partial(_file_vectors, name)
    from metaphor.mappings.encoder import Encoder

    return Encoder(name).encode


def _spacy_vectors(model: str) -> Embed:
    import spacy

    vocab = spacy.load(model, enable=[], exclude=["ner", "parser", "lemmatizer"]).vocab
    if not vocab.vectors_length:
        raise MetaphorError(f"The spaCy model {model} has no word vectors. Use its md or lg size.")

    def vector(word: str) -> Floats:
        spellings = word, word.capitalize(), word.partition(" ")[0]
        return np.asarray(vocab.get_vector(next(filter(vocab.has_vector, spellings), word)))

    return lambda words: np.array([vector(word) for word in words], np.float32)


def _file_vectors(url: str, words: Sequence[str]) -> Floats:
    """The text format of word2vec, GloVe and fastText. Of a word's spellings, the first counts."""
    from metaphor.corpus.streams import open_text

    wanted, found, width = set(words), dict[str, Floats](), 0
    with open_text(url) as file:
        for number, line in enumerate(file, 1):
            spelled, _, rest = line.rstrip().replace("\t", " ", 1).partition(" ")
            if (word := normalise(spelled.replace("_", " "))) in wanted or number <= 2:
                try:
                    values = np.array(rest.split(), np.float32)
                except ValueError:
                    values = np.zeros(0, np.float32)
                if number == 1 and len(values) == 1:
                    continue  # a header of two sizes
                width = width or len(values)
                if len(values) != width or width < 2 or not np.isfinite(values).all():
                    raise MetaphorError(
                        f"{paths.shown(url)}, line {number}: expected a word and then its numbers."
                    )
                found.setdefault(word, values)
    if not width:
        raise MetaphorError(f"{paths.shown(url)} holds no word vectors.")
    return np.array([found.get(word, np.zeros(width)) for word in words], np.float32)
