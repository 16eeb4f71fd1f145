import json

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from metaphor.mappings import models
from metaphor.mappings.encoder import model_files


def plain_bert(ids, weights, config):
    """One text, one head at a time, in double precision."""

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T.astype(float) + weights[f"{name}.bias"]

    def norm(name, x):
        deviation = np.sqrt(x.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        x = (x - x.mean(axis=1, keepdims=True)) / deviation
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids].astype(float)
    x += weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm("embeddings", x + weights["embeddings.token_type_embeddings.weight"][0])
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = (
            np.hsplit(dense(f"{layer}.attention.self.{part}", x), config["num_attention_heads"])
            for part in ("query", "key", "value")
        )
        heads = [
            softmax(q @ k.T / np.sqrt(q.shape[1]), axis=1) @ v
            for q, k, v in zip(*parts, strict=True)
        ]
        x = x + dense(f"{layer}.attention.output.dense", np.hstack(heads))
        x = norm(f"{layer}.attention.output", x)
        hidden = dense(f"{layer}.intermediate.dense", x)
        hidden = hidden * (1 + erf(hidden / np.sqrt(2))) / 2
        x = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", hidden))
    return x.mean(axis=0)


def test_the_encoder_equals_a_plain_forward_pass():
    texts = ["fire", "Sehnsucht", "water", "asylum seeker", "пламя", "enfermedad"]
    config_file, tokenizer_file, weights_file = model_files(models.DEFAULT_MODEL)
    with open(config_file, encoding="utf-8") as file:
        config = json.load(file)
    editable = Tokenizer.from_file(tokenizer_file)
    editable.padding = None
    tokenizer, weights = editable.compile(), load_file(weights_file)
    expected = [plain_bert(tokenizer.encode(text).ids, weights, config) for text in texts]
    np.testing.assert_allclose(models.load(models.DEFAULT_MODEL)(texts), expected, atol=1e-4)


def test_translations_are_each_others_nearest_words():
    encode = models.load(models.DEFAULT_MODEL)
    english = encode(["fire", "disease", "water", "poverty"])
    others = encode(["feuer", "enfermedad", "вода", "armut"])
    others /= np.linalg.norm(others, axis=1, keepdims=True)
    assert (english @ others.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_empty_and_overlong_texts_get_finite_vectors():
    assert np.isfinite(models.load(models.DEFAULT_MODEL)(["", "fire " * 2000])).all()
