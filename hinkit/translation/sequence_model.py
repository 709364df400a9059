"""The plain sequence-to-sequence models, which write a target one token at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from hinkit.network.metapath import MAX_LENGTH
from hinkit.settings import Count
from hinkit.translation.base import Examples
from hinkit.translation.beam import beam_search
from hinkit.translation.neural import Loss, NeuralSettings, NeuralTranslator, Outputs
from hinkit.translation.trees import Sources

# What an encoder keeps of a batch: tensors whose first dimension is the source.
Memory = Sequence[Tensor]


class SequenceSettings(NeuralSettings, frozen=True):
    batch_size: Count = 32
    beam: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 10


class SequenceNetwork(nn.Module, ABC):
    """One token more than the vocabulary's, `end`, opens and closes each target."""

    def __init__(self, vocabulary_size: int, dim: int) -> None:
        super().__init__()
        self.end = vocabulary_size
        self.next_token = nn.Linear(dim, vocabulary_size + 1)

    @abstractmethod
    def encode(self, sources: Sources) -> Memory: ...

    @abstractmethod
    def decode(self, memory: Memory, tokens: Tensor) -> Tensor:
        """By row and position, a vector that depends on no later token."""

    def forward(self, memory: Memory, rows: Tensor, prefixes: Tensor) -> Tensor:
        """Log-probabilities of the first token and of each next one. `rows` are the sources."""
        opened = pad(prefixes, (1, 0), value=self.end)
        vectors = self.decode([part.index_select(0, rows) for part in memory], opened)
        return self.next_token(vectors).log_softmax(-1)


class SequenceTranslator(NeuralTranslator[SequenceNetwork]):
    """A subclass supplies the network."""

    def loss(self, network: SequenceNetwork, examples: Examples) -> Loss:
        is_right = self.marks(examples.values())

        def mean_loss(sources: Sources, batch: Tensor, done: float) -> Tensor:
            return -self._log_chances(network, sources, is_right[batch]).mean()

        return mean_loss

    def target_probabilities(self, network: SequenceNetwork, sources: Sources) -> Tensor:
        every = torch.ones((len(sources.lengths), len(self.targets)), dtype=torch.bool)
        return self._log_chances(network, sources, every).double().exp().view_as(every)

    def outputs(self, network: SequenceNetwork, sources: Sources) -> list[Outputs]:
        memory = network.encode(sources)
        return beam_search(
            lambda rows, prefixes: network(memory, rows, prefixes)[:, -1],
            len(sources.lengths),
            network.end,
            self.settings.beam,
            MAX_LENGTH + 1,
        )

    @cached_property
    def _written(self) -> Sources:
        """The targets, each with its closing token."""
        end = self.vocabulary.size
        return Sources([(*self.vocabulary.encode(path), end) for path in self.targets], end + 1)

    def _log_chances(self, network: SequenceNetwork, sources: Sources, chosen: Tensor) -> Tensor:
        """log p(target | source) for each pair that `chosen` marks, by source and target."""
        rows, targets = chosen.nonzero().T
        tokens = self._written.tokens[targets]
        by_token = network(network.encode(sources), rows, tokens[:, :-1])
        written = by_token.gather(-1, tokens[..., None]).squeeze(-1)
        return (written * self._written.is_token[targets]).sum(1)
