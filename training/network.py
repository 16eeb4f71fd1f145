"""The network in PyTorch, and its export as the three parts that the package runs."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from metaphor.tagging.context import LINKS, REACH, SLOTS
from metaphor.tagging.domains import DOMAINS
from metaphor.tagging.targets import CANDIDATES, FACTS
from training.examples import ANY, CLEAR, MIPVU, OUTPUTS, PAIR

VECTOR = 160  # The first inputs are a unit vector, and the others are flags.
CONTEXT, STATE, POINTER = 128, 256, 96  # widths
_WORD = 512
# No sentence makes a word more than this many times as likely to be clear as it is on average.
_LIFT = 15
# How the outputs for each set of labels are blended, as logits. Chosen on the dev files.
_BLENDS = ({CLEAR: 1.0}, {MIPVU: 0.5, ANY: 0.5}, {PAIR: 1.0})


class Words(nn.Module):
    def __init__(self, inputs: int, dropout: float) -> None:
        super().__init__()
        scale = torch.full((inputs,), 2.0)
        scale[:VECTOR] = math.sqrt(VECTOR)
        self.register_buffer("scale", scale)
        self.blur, self.drop = nn.Dropout(dropout / 2), nn.Dropout(dropout)
        self.context = nn.Sequential(nn.Linear(inputs, 192), nn.ReLU(), nn.Linear(192, CONTEXT))
        self.first = nn.Linear(inputs, _WORD)
        self.own = nn.Linear(_WORD, STATE + CONTEXT)
        self.alone = nn.Linear(_WORD, 1 + len(DOMAINS))

    def as_context(self, features: Tensor) -> Tensor:
        return self.context(self.blur(features * self.scale))

    def as_itself(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What `Tokens` starts from, the logit of being clear, and those of the domains."""
        hidden = self.drop(relu(self.first(self.blur(features * self.scale))))
        alone = self.alone(hidden)
        return self.own(hidden), alone[:, 0], alone[:, 1:]

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        own, prior, domains = self.as_itself(features)
        return self.as_context(features), own, _LIFT * prior.sigmoid(), domains


class Tokens(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.links = nn.Parameter(0.3 * torch.randn(LINKS, CONTEXT))
        self.drop = nn.Dropout(dropout)
        self.merge = nn.Linear(3 * CONTEXT, STATE)
        self.second = nn.Linear(STATE, STATE)
        self.outputs = nn.Linear(STATE, len(OUTPUTS))
        self.domains = nn.Linear(STATE, len(DOMAINS))
        blends = torch.tensor([[blend.get(n, 0.0) for blend in _BLENDS] for n in OUTPUTS])
        self.register_buffer("blends", blends, persistent=False)

    def read(
        self, own: Tensor, gist: Tensor, as_context: Tensor, slots: Tensor, links: Tensor
    ) -> Tensor:
        """Each neighbour meets the word under its link, and the strongest signals are kept."""
        start, query = own.split([STATE, CONTEXT], dim=1)
        met = embedding(slots, as_context) + embedding(links, self.links)
        beside, linked = met.split([2 * REACH, SLOTS - 2 * REACH], dim=1)
        pooled = [relu(part.amax(dim=1) + query) for part in (beside, linked)]
        state = relu(start + self.merge(self.drop(torch.cat([*pooled, relu(gist + query)], dim=1))))
        return self.drop(state + relu(self.second(state)))

    def forward(
        self, own: Tensor, gist: Tensor, as_context: Tensor, slots: Tensor, links: Tensor
    ) -> tuple[Tensor, ...]:
        state = self.read(own, gist, as_context, slots, links)
        return (self.outputs(state) @ self.blends).sigmoid(), self.domains(state), state


class Targets(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.facts = nn.Parameter(0.1 * torch.randn(FACTS, POINTER))
        self.state, self.word = nn.Linear(STATE, POINTER), nn.Linear(CONTEXT, POINTER)
        self.odds = nn.Linear(POINTER, 1)

    def forward(self, state: Tensor, as_context: Tensor, words: Tensor, facts: Tensor) -> Tensor:
        hidden = self.state(state)[:, None] + self.word(embedding(words, as_context))
        odds = self.odds(relu(hidden + embedding(facts, self.facts).sum(dim=2)))[..., 0]
        # An empty place looks like the first one, which stands for no target.
        empty = (words == 0) & (torch.arange(CANDIDATES) > 0)
        return odds.masked_fill(empty, -1e4)


class Network(nn.Module):
    def __init__(self, inputs: int, dropout: float = 0.2) -> None:
        super().__init__()
        self.words, self.tokens, self.targets = Words(inputs, dropout), Tokens(dropout), Targets()

    def export(self, folder: Path) -> None:
        def numbers(*shape: int) -> Tensor:
            return torch.zeros(2, *shape, dtype=torch.int32)

        self.eval()
        table = {"as_context": torch.zeros(3, CONTEXT)}
        inputs = {
            "words": {"features": torch.zeros(2, len(self.words.scale))},
            "tokens": {
                "own": torch.zeros(2, STATE + CONTEXT),
                "gist": torch.zeros(2, CONTEXT),
                **table,
                "slots": numbers(SLOTS),
                "links": numbers(SLOTS),
            },
            "targets": {
                "state": torch.zeros(2, STATE),
                **table,
                "words": numbers(CANDIDATES),
                "facts": numbers(CANDIDATES, 8),
            },
        }
        for name, given in inputs.items():
            torch.onnx.export(
                getattr(self, name),
                tuple(given.values()),
                folder / f"{name}.onnx",
                input_names=list(given),
                dynamic_axes={key: {0: "words" if key in table else "rows"} for key in given},
                dynamo=False,
            )
