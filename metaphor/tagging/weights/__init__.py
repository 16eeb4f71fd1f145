"""The files that `python -m training` makes. docs/model.md gives their terms of use."""

import hashlib
from functools import cache
from importlib.resources import files

WEIGHTS = files(__name__)


@cache
def model_hash() -> str:
    digest = hashlib.sha256((files("metaphor.vectors") / "pretrained.npz").read_bytes())
    for file in sorted(WEIGHTS.iterdir(), key=lambda file: file.name):
        if file.name.endswith((".onnx", ".json")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
