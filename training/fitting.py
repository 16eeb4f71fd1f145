"""Fitting the network to examples."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding_bag
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from metaphor.arrays import Ints, Mask, spans
from training.examples import ANY, CLEAR, MIPVU, PAIR, Examples
from training.network import Network

_WORDS_IN_A_BATCH = 768
_RATE, _DECAY = 2e-3, 0.07
# For each kind of label: the output that learns it, its weight, and a shift of its logit. LCC's
# words were picked so that half are metaphors; the shift lets one cut suit running text too.
_OUTPUTS = torch.tensor([CLEAR, MIPVU, PAIR, ANY, MIPVU])
_WEIGHTS = torch.tensor([1.5, 1.5, 0.5, 0.7, 2.5])
_SHIFTS = torch.tensor([0, -0.7, 0, 0, 0])
_SOURCE, _TARGET, _ALONE = 0.3, 1.3, 0.3  # of the other losses


def fit(sets: Sequence[Examples], epochs: int, seed: int = 0) -> Network:
    """The result is a running average of the weights, which is steadier than the last ones."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    draw, network = np.random.default_rng(seed), Network(sets[0].features.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
    steps = len(list(_batches(sets, draw)))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        _RATE,
        total_steps=steps * epochs,
        pct_start=0.05,
        anneal_strategy="linear",
        final_div_factor=0.2,
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 8 / steps))
    for epoch in range(epochs):
        started, total = time.process_time(), 0.0
        for step, (examples, rows) in enumerate(_batches(sets, draw)):
            loss = _loss(network, examples, rows)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            if step % 8 == 0:
                average.update_parameters(network)
            total += loss.item() / steps
        print(
            f"Epoch {epoch + 1}: loss {total:.4f}, {time.process_time() - started:.0f} s",
            flush=True,
        )
    return average.module


def _batches(
    sets: Sequence[Examples], draw: np.random.Generator
) -> Iterator[tuple[Examples, Ints]]:
    """Of whole sentences, so that a word is read once for all its neighbours."""
    batches = []
    for examples in sets:
        turn = draw.permutation(examples.bags.shape[0])[examples.sentence]
        rows = np.argsort(turn, kind="stable")
        rows = rows[_worth_reading(examples, draw)[rows]]
        count = -(-len(rows) // _WORDS_IN_A_BATCH)
        batches += [(examples, some) for some in np.array_split(rows, count)]
    return (batches[number] for number in draw.permutation(len(batches)))


def _worth_reading(examples: Examples, draw: np.random.Generator) -> Mask:
    """A frequent word that is never a metaphor needs only a few of its rows in each epoch."""
    uses = np.bincount(examples.word)
    literal = np.bincount(examples.word, (examples.labels == 1).any(axis=1)) == 0
    order = np.lexsort((draw.random(len(examples.word)), examples.word))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - (np.cumsum(uses) - uses)[examples.word[order]]
    return ~literal[examples.word] | (place < np.sqrt(2 * uses)[examples.word])


def _loss(network: Network, examples: Examples, rows: Ints) -> Tensor:
    tensor, bags = torch.from_numpy, examples.bags
    labels = tensor(examples.labels[rows]).float()
    clear = np.flatnonzero(examples.labels[rows, CLEAR] == 1)
    places = np.searchsorted(examples.clear, rows[clear])
    sentences, sentence = np.unique(examples.sentence[rows], return_inverse=True)
    entries, owner = spans(bags.indptr, sentences)

    # Only the words of this batch are read.
    slots, in_bags, candidates = (
        examples.slots[rows],
        bags.indices[entries],
        examples.candidates[places],
    )
    used = np.zeros(len(examples.features), bool)
    used[0] = used[slots] = used[in_bags] = used[candidates] = True
    number = np.cumsum(used) - 1
    as_context = network.words.as_context(tensor(examples.features[used]))
    distinct, word = map(tensor, np.unique(examples.word[rows], return_inverse=True))
    own, prior, guesses = (
        part.index_select(0, word)
        for part in network.words.as_itself(
            tensor(examples.features[distinct]), tensor(examples.identity[distinct])
        )
    )
    starts = tensor(np.searchsorted(owner, np.arange(len(sentences))))
    gist = embedding_bag(
        tensor(number[in_bags]),
        as_context,
        starts,
        mode="sum",
        per_sample_weights=tensor(bags.data[entries]),
    )
    state = network.tokens.read(
        own,
        gist.index_select(0, tensor(sentence)),
        as_context,
        tensor(number[slots]),
        tensor(examples.links[rows]),
    )

    weights = (labels >= 0) * _WEIGHTS
    loss = binary_cross_entropy_with_logits(
        network.tokens.outputs(state)[:, _OUTPUTS] + _SHIFTS, labels, weights, reduction="sum"
    )
    loss += binary_cross_entropy_with_logits(
        prior, labels[:, CLEAR], _ALONE * weights[:, CLEAR], reduction="sum"
    )
    source = tensor(examples.source[rows[clear]])
    for logits in network.tokens.domains(state[clear]), guesses[clear]:
        loss += _SOURCE * cross_entropy(logits, source, reduction="sum")
    odds = network.targets(
        state[clear], as_context, tensor(number[candidates]), tensor(examples.facts[places])
    )
    loss += _TARGET * cross_entropy(
        odds, tensor(examples.target[places]), ignore_index=-1, reduction="sum"
    )
    return loss / _WORDS_IN_A_BATCH
