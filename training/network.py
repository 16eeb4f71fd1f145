"""The network in PyTorch, and its export as the three parts that the package runs."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from metaphor.tagging.context import LINKS, REACH, SLOTS
from metaphor.tagging.domains import DOMAINS
from metaphor.tagging.targets import CANDIDATES, FACTS
from metaphor.tagging.words import COMMON_WORDS, TRAINED_LANGUAGES
from training.examples import ANY

VECTOR = 160  # The first inputs are a unit vector, and the others are flags.
CONTEXT, STATE, POINTER = 128, 256, 96  # widths
_WORD, _NAMED = 384, 16
_NAMED_PACE = 4  # A word is seen seldom, so what is learned of it by name must move faster.
# No sentence makes a word more than this many times as likely to be clear as it is on average.
_LIFT = 8


class Dropout(nn.Module):
    """With masks cut from one long random one. Drawing each anew takes a sixth of the time."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._mask = (torch.rand(1 << 22) >= share) / (1 - share)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self._mask) - values.numel(), ()))
        return values * self._mask[start : start + values.numel()].view_as(values)


class Words(nn.Module):
    def __init__(self, inputs: int, dropout: float) -> None:
        super().__init__()
        scale = torch.full((inputs,), 2.0)
        scale[:VECTOR] = math.sqrt(VECTOR)
        self.register_buffer("scale", scale)
        self.named = nn.Parameter(torch.zeros(1 + len(TRAINED_LANGUAGES) * COMMON_WORDS, _NAMED))
        self.blur, self.drop = Dropout(dropout / 2), Dropout(dropout)
        self.context = nn.Sequential(nn.Linear(inputs, 160), nn.ReLU(), nn.Linear(160, CONTEXT))
        self.first = nn.Linear(inputs + _NAMED, _WORD)
        self.own = nn.Linear(_WORD, STATE + CONTEXT)
        self.alone = nn.Linear(_WORD, 1 + len(DOMAINS))

    def as_context(self, features: Tensor) -> Tensor:
        return self.context(self.blur(features * self.scale))

    def as_itself(self, features: Tensor, identity: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What `Tokens` starts from, the logit of being clear, and those of the domains."""
        named = _NAMED_PACE * embedding(identity, self.named, padding_idx=0)
        known = torch.cat(
            [self.blur(features * self.scale), named * self.drop(torch.ones_like(named[:, :1]))],
            dim=1,
        )
        hidden = self.drop(relu(self.first(known)))
        alone = self.alone(hidden)
        return self.own(hidden), alone[:, 0], alone[:, 1:]

    def forward(self, features: Tensor, identity: Tensor) -> tuple[Tensor, ...]:
        own, prior, domains = self.as_itself(features, identity)
        return self.as_context(features), own, _LIFT * prior.sigmoid(), domains


class Tokens(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.links = nn.Parameter(0.3 * torch.randn(LINKS, CONTEXT))
        self.drop = Dropout(dropout)
        self.merge = nn.Linear(3 * CONTEXT, STATE)
        self.second = nn.Linear(STATE, STATE)
        self.outputs = nn.Linear(STATE, ANY + 1)  # Those before ANY are shipped.
        self.domains = nn.Linear(STATE, len(DOMAINS))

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
        return self.outputs(state)[:, :ANY].sigmoid(), self.domains(state), state


class Targets(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.facts = nn.Parameter(0.1 * torch.randn(FACTS, POINTER))
        self.state, self.word = nn.Linear(STATE, POINTER), nn.Linear(CONTEXT, POINTER)
        self.second, self.rivals = nn.Linear(POINTER, POINTER), nn.Linear(POINTER, POINTER)
        self.drop, self.odds = Dropout(0.1), nn.Linear(POINTER, 1)

    def forward(self, state: Tensor, as_context: Tensor, words: Tensor, facts: Tensor) -> Tensor:
        """Each candidate is read alone, and then again beside the best of the others."""
        # An empty place looks like the first one, which stands for no target.
        empty = (words[..., 0] == 0) & (torch.arange(CANDIDATES) > 0)
        word, preposition = (embedding(words[..., n], as_context) for n in (0, 1))
        hidden = self.state(state)[:, None] + self.word(word) + preposition[..., :POINTER]
        hidden = self.drop(relu(hidden + embedding(facts, self.facts).sum(dim=2)))
        hidden = hidden + relu(self.second(hidden) + self.rivals(hidden.amax(dim=1))[:, None])
        return self.odds(hidden)[..., 0].masked_fill(empty, -1e4)


class Network(nn.Module):
    def __init__(self, inputs: int, dropout: float = 0.22) -> None:
        super().__init__()
        self.words, self.tokens, self.targets = Words(inputs, dropout), Tokens(dropout), Targets()

    def export(self, folder: Path) -> None:
        def numbers(*shape: int) -> Tensor:
            return torch.zeros(2, *shape, dtype=torch.int32)

        self.eval()
        table = {"as_context": torch.zeros(3, CONTEXT)}
        inputs = {
            "words": {"features": torch.zeros(2, len(self.words.scale)), "identity": numbers()},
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
                "words": numbers(CANDIDATES, 2),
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
