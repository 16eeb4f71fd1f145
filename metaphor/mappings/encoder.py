"""Word vectors from a BERT sentence encoder, run in NumPy.

A word is a handful of tokens, so plain matrix products are fast enough, and nobody has to
install PyTorch for them.
"""

import json
import os
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from metaphor.arrays import Floats, Ints
from metaphor.errors import MetaphorError
from metaphor.runtime.compiled import summing_kernel

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_BATCH_TOKENS = 2048
_LONGEST = 32  # tokens


class Encoder:
    def __init__(self, model: str) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer, Truncation

        config, tokenizer, weights = model_files(model)
        with open(config, encoding="utf-8") as file:
            self._config = json.load(file)
        if self._config.get("model_type") != "bert":
            raise MetaphorError(f"{model} is not a BERT encoder, the only kind that is supported.")
        editable = Tokenizer.from_file(tokenizer)
        editable.padding, editable.truncation = None, Truncation(max_length=_LONGEST)
        self._tokenizer = editable.compile()
        with safe_open(weights, "numpy") as file:
            names = file.keys()
            self._weights = {name.removeprefix("bert."): file.get_tensor(name) for name in names}

    def encode(self, texts: Sequence[str]) -> Floats:
        """The mean of each text's token vectors."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)  # Texts of one length need no padding and no mask.
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        vectors = np.zeros((len(texts), self._config["hidden_size"]), np.float32)
        for length, rows in by_length.items():
            step = _BATCH_TOKENS // length
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                vectors[batch] = self._forward(np.array([tokens[row] for row in batch]))
        return vectors

    def _forward(self, ids: Ints) -> Floats:
        (texts, length), weights = ids.shape, self._weights
        x = (
            weights["embeddings.word_embeddings.weight"][ids]
            + weights["embeddings.position_embeddings.weight"][:length]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        x = self._norm("embeddings", x.reshape(texts * length, -1).astype(np.float32))
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", x, texts)
            x += self._dense(f"{layer}.attention.output.dense", attended)
            x = self._norm(f"{layer}.attention.output", x)
            hidden = self._dense(f"{layer}.intermediate.dense", x)
            _gelu(hidden.reshape(-1))
            x += self._dense(f"{layer}.output.dense", hidden)
            x = self._norm(f"{layer}.output", x)
        return np.asarray(x.reshape(texts, length, -1).mean(axis=1))

    def _attend(self, name: str, x: Floats, texts: int) -> Floats:
        heads = self._config["num_attention_heads"]
        shape = texts, -1, heads, x.shape[1] // heads
        query, key, value = (
            self._dense(f"{name}.{part}", x).reshape(shape).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) * np.float32(shape[3] ** -0.5)
        scores = np.exp(scores - scores.max(axis=3, keepdims=True))
        scores /= scores.sum(axis=3, keepdims=True)
        return np.asarray((scores @ value).swapaxes(1, 2).reshape(x.shape))

    def _dense(self, name: str, x: Floats) -> Floats:
        result: Floats = x @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _norm(self, name: str, x: Floats) -> Floats:
        x -= x.mean(axis=1, keepdims=True)
        variance = np.einsum("ij,ij->i", x, x)[:, None] / x.shape[1]
        x /= np.sqrt(variance + self._config["layer_norm_eps"])
        x *= self._weights[f"{name}.LayerNorm.weight"]
        x += self._weights[f"{name}.LayerNorm.bias"]
        return x


@summing_kernel
def _gelu(values: Floats) -> None:
    """x Φ(x) in place, with erf by Abramowitz and Stegun's 7.1.28, which vectorises."""
    one, half = np.float32(1), np.float32(0.5)
    for at in range(len(values)):
        x = values[at]
        z, series = min(abs(x), np.float32(8)) * np.float32(0.5**0.5), np.float32(0)
        for factor in (
            4.30638e-5,
            2.765672e-4,
            1.520143e-4,
            9.2705272e-3,
            4.22820123e-2,
            7.05230784e-2,
        ):
            series = (series + np.float32(factor)) * z
        tail = one / (one + series)
        for _ in range(4):
            tail *= tail
        values[at] = half * (x + abs(x) * (one - tail))


def model_files(model: str) -> list[str]:
    return [_fetch(model, name) for name in _FILES]


def _fetch(model: str, name: str) -> str:
    """A file of a model in a folder, or on the Hugging Face hub; the hub is asked only once."""
    if os.path.isdir(model):
        if not os.path.isfile(path := os.path.join(model, name)):
            raise MetaphorError(f"The model folder {model} has no {name}.")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
        return cached if isinstance(cached, str) else hf_hub_download(model, name)
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        raise MetaphorError(
            f"Could not download {name} of the word vectors {model} from huggingface.co "
            f"({type(error).__name__}). Try again online, give --vectors a folder that holds the "
            "model, or use `--vectors corpus`, which needs no model."
        ) from None
