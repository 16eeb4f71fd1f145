"""Parsing with the weights of a spaCy model of the usual kind, without an object for each token."""

from typing import Any

import numpy as np

from metaphor.arrays import Floats, Ints
from metaphor.corpus.raw.parser.descriptions import Describer, Description, Parsed
from metaphor.corpus.raw.parser.encoder import Encoder
from metaphor.corpus.raw.parser.lexicon import Lexicon
from metaphor.corpus.raw.parser.transitions import Transitions

_ROWS = 256
_CLASSIFIERS = ("tagger", "morphologizer", "trainable_lemmatizer")
_USUAL = {
    "tok2vec": {
        "model.@architectures": "spacy.Tok2Vec.v2",
        "model.embed.@architectures": "spacy.MultiHashEmbed.v2",
        "model.encode.@architectures": "spacy.MaxoutWindowEncoder.v2",
        "model.encode.window_size": 1,
    },
    "parser": {
        "model.@architectures": "spacy.TransitionBasedParser.v2",
        "model.tok2vec.@architectures": "spacy.Tok2VecListener.v1",
        "model.state_type": "parser",
        "model.extra_state_tokens": False,
        "model.hidden_width": 64,
        "model.maxout_pieces": 2,
        "model.use_upper": True,
        "learn_tokens": False,
    },
    **{
        factory: {
            "model.@architectures": "spacy.Tagger.v2",
            "model.tok2vec.@architectures": "spacy.Tok2VecListener.v1",
            **({"top_k": 1} if "lemmatizer" in factory else {}),
        }
        for factory in _CLASSIFIERS
    },
    "attribute_ruler": {},
}
# What a rule may ask of a token, if its answer is to be remembered.
_OWN_ATTRIBUTES = {"ORTH", "TEXT", "LOWER", "NORM", "IS_SPACE", "TAG", "POS", "MORPH", "DEP"}


def is_usual(nlp: Any) -> bool:
    """Whether the pipeline is built as spaCy's own sm, md and lg models are."""
    from spacy.util import dict_to_dot

    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    if factories[:1] + factories[-1:] != ["tok2vec", "attribute_ruler"]:
        return False
    for name, factory in zip(nlp.pipe_names, factories, strict=True):
        config = dict_to_dot(nlp.get_pipe_config(name))
        expected = _USUAL.get(factory, {"factory": None})
        if factories.count(factory) > 1 or any(config.get(k) != v for k, v in expected.items()):
            return False
    asked = {
        key for pattern in _patterns(nlp.pipeline[-1][1]) for token in pattern for key in token
    }
    return type(nlp.tokenizer).__module__ == "spacy.tokenizer" and asked <= _OWN_ATTRIBUTES


def _patterns(ruler: Any) -> list[list[dict[str, Any]]]:
    return [pattern for rule in ruler.patterns for pattern in rule["patterns"]]


class Network:
    """A token's kind is its word with all that the network says of it. Components see kinds."""

    def __init__(self, nlp: Any, describer: Describer) -> None:
        from spacy.matcher import Matcher

        pipes = {nlp.get_pipe_meta(name).factory: pipe for name, pipe in nlp.pipeline}
        self._lexicon, self._describer = Lexicon(nlp), describer
        self._encoder = Encoder(pipes["tok2vec"].model.get_ref("encode"))
        self._transitions = Transitions(pipes["parser"])
        self._labels = np.array(list(map(nlp.vocab.strings.add, self._transitions.labels)), "u8")
        self._classifiers = [pipe for factory, pipe in pipes.items() if factory in _CLASSIFIERS]
        outputs = (pipe.model.get_ref("softmax") for pipe in self._classifiers)
        self._outputs = [np.vstack([o.get_param("W").T, o.get_param("b")]) for o in outputs]
        classes = [output.shape[1] for output in self._outputs]
        self._shape = 1 << 22, len(self._labels), 2, *classes  # as the columns of a kind

        self._ruler, self._in_phrase = pipes["attribute_ruler"], Matcher(nlp.vocab)
        phrases = [pattern for pattern in _patterns(self._ruler) if len(pattern) > 1]
        self._in_phrase.add("token", [[token] for phrase in phrases for token in phrase])
        self._described: dict[int, Description] = {}
        self._in_phrases: set[int] = set()
        self._phrases: dict[tuple[int, ...], list[Description]] = {}

    def __len__(self) -> int:
        return len(self._described)

    def parse(self, passages: list[str]) -> Parsed:
        words, lengths = self._lexicon.read(passages)
        vectors = self._encoder.encode(self._lexicon.vectors[words], lengths)
        offsets, labels, starts = self._transitions.parse(vectors, lengths)
        classes = [_classify(vectors, output) for output in self._outputs]
        kinds = np.ravel_multi_index((words, labels, starts, *classes), self._shape).tolist()
        if new := sorted(set(kinds).difference(self._described)):
            self._learn(new)
        tokens = list(map(self._described.__getitem__, kinds))
        for start, end in self._possible_phrases(kinds, lengths):
            if (phrase := tuple(kinds[start:end])) not in self._phrases:
                self._phrases[phrase] = self._describer.describe(self._ruler(self._doc(phrase)))
            tokens[start:end] = self._phrases[phrase]
        return Parsed(tokens, offsets, starts, lengths)

    def _learn(self, kinds: list[int]) -> None:
        doc = self._doc(kinds)
        if len(self._in_phrase):
            found = self._in_phrase(doc, allow_missing=True)
            self._in_phrases.update(kinds[start] for _, start, _ in found)
        # These tokens are neighbours by chance, so only the rules for one token apply.
        matches = [match for match in self._ruler.match(doc) if match[3] - match[2] == 1]
        self._ruler.set_annotations(doc, matches)
        self._described.update(zip(kinds, self._describer.describe(doc), strict=True))

    def _possible_phrases(self, kinds: list[int], lengths: Ints) -> list[tuple[int, int]]:
        """The start and end of each run of tokens that a rule such as "let 's" might match."""
        marked = np.fromiter(map(self._in_phrases.__contains__, kinds), bool, len(kinds))
        joined = np.append(marked[:-1] & marked[1:], False)  # to the next token
        joined[np.cumsum(lengths) - 1] = False
        edges = np.flatnonzero(np.diff(joined, prepend=False)).tolist()
        return [(first, last + 1) for first, last in zip(edges[::2], edges[1::2], strict=True)]

    def _doc(self, kinds: Any) -> Any:
        words, labels, starts, *classes = np.unravel_index(kinds, self._shape)
        doc = self._lexicon.doc(words.tolist())
        columns = np.column_stack([self._labels[labels], np.where(starts, 1, -1).astype("u8")])
        doc.from_array(["DEP", "SENT_START"], columns)
        for pipe, own in zip(self._classifiers, classes, strict=True):
            guesses = own.tolist()
            if hasattr(pipe, "trees"):  # The lemmatizer's class is an edit, which may not fit.
                edits = zip(map(pipe.cfg["labels"].__getitem__, guesses), doc, strict=True)
                guesses = [e if pipe.trees.apply(e, t.text) is not None else -1 for e, t in edits]
            pipe.set_annotations([doc], [guesses])
        return doc


def _classify(vectors: Floats, weights: Floats) -> Ints:
    """The last row of `weights` is the bias. A block's scores stay in the processor's cache."""
    with_ones = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
    blocks = np.array_split(with_ones, 1 + len(vectors) // _ROWS)
    return np.concatenate([(block @ weights).argmax(axis=1) for block in blocks])
