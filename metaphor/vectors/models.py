"""Where pretrained word vectors come from: the package, a model, spaCy or a text file."""

import importlib.metadata
import importlib.util
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from metaphor.arrays import Floats
from metaphor.errors import MetaphorError, UnavailableError
from metaphor.store import paths
from metaphor.text import normalise
from metaphor.vectors import pretrained

# One row for each word; zeros for a word that the model lacks.
Embed = Callable[[Sequence[str]], Floats]

DEFAULT, CORPUS_ONLY = "default", "corpus"
_SPACY = "spacy:"
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(@[\w.-]+)?")
_FILE_ENDINGS = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zst")


class Model(NamedTuple):
    name: str
    version: str
    embed: Embed | None  # None where only the corpus's own vectors are wanted


def resolve(setting: str, lang: str) -> Model:
    """The vectors that a setting asks for. What is missing is refused here, before any work."""
    if setting == CORPUS_ONLY or (setting == DEFAULT and lang not in pretrained.languages()):
        return Model(CORPUS_ONLY, "", None)
    if setting == DEFAULT:
        shipped = partial(pretrained.word_vectors, lang=lang)
        return Model(setting, paths.digest(shipped(["fire"]).round(2).tolist()), shipped)
    if setting.startswith(_SPACY):
        name = setting.removeprefix(_SPACY)
        try:
            version = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            raise MetaphorError(
                f"The spaCy model {name} is not installed. Install it with:\n"
                f"  python -m spacy download {name}"
            ) from None
        return Model(setting, version, partial(_spacy_vectors, name))
    if paths.is_file(url := paths.absolute(setting)):
        return Model(url, paths.version(paths.details(url)), partial(_file_vectors, url))
    if os.path.isdir(setting):
        return _model_in_folder(url)
    if _HUB_NAME.fullmatch(setting) and not setting.endswith(_FILE_ENDINGS):
        return _model_on_hub(*setting.split("@"))
    raise MetaphorError(
        f"There are no word vectors at {paths.shown(setting)}. Give --vectors a file, a "
        "model's folder or its name on huggingface.co, `spacy:MODEL`, `corpus` or `default`."
    )


def _model_in_folder(folder: str) -> Model:
    if "config.json" not in paths.names_in(folder):
        raise MetaphorError(f"{folder} has no config.json, so it holds no model.")
    _check_library()
    files = sorted((name, paths.version(info)) for name, info in paths.files_under(folder).items())
    return Model(folder, paths.digest(files), partial(_model_vectors, folder, None))


def _model_on_hub(name: str, revision: str | None = None) -> Model:
    _check_library()
    from huggingface_hub import hf_hub_download

    try:
        file = hf_hub_download(name, "config.json", revision=revision)
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        cause = str(error).partition("\n")[0]
        raise _kind_of(error)(
            f"Could not download {name} ({cause}). `--vectors default` needs no download."
        ) from None
    commit = os.path.basename(os.path.dirname(file))  # The hub's cache names a folder for it.
    return Model(name, commit, partial(_model_vectors, name, commit))


def _kind_of(error: BaseException | None) -> type[MetaphorError]:
    """An outage of the hub is worth a retry. Its client wraps that in other exceptions."""
    while error:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            return UnavailableError if status == 429 or status >= 500 else MetaphorError
        if any(kind.__name__ == "TransportError" for kind in type(error).__mro__):
            return UnavailableError
        error = error.__cause__
    return MetaphorError


def _check_library() -> None:
    if not importlib.util.find_spec("sentence_transformers"):
        raise MetaphorError(
            "A transformer model for --vectors needs sentence-transformers. In the project's "
            "folder, run: pip install '.[transformers]'"
        )


def _model_vectors(name: str, revision: str | None, words: Sequence[str]) -> Floats:
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(name, revision=revision)
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise _kind_of(error)(f"The model {name} cannot be loaded: {cause}") from None
    return np.asarray(model.encode(list(words), show_progress_bar=False), np.float32)


def _spacy_vectors(model: str, words: Sequence[str]) -> Floats:
    import spacy

    vocab = spacy.load(model, enable=[], exclude=["ner", "parser", "lemmatizer"]).vocab
    if not vocab.vectors_length:
        raise MetaphorError(f"The spaCy model {model} has no word vectors. Use its md or lg size.")

    def vector(word: str) -> Floats:
        spellings = word, word.capitalize(), word.partition(" ")[0]
        return np.asarray(vocab.get_vector(next(filter(vocab.has_vector, spellings), word)))

    return np.array([vector(word) for word in words], np.float32)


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
