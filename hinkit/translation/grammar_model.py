"""The translator of Markchom, Liang and Ferryman: a parser, an encoder and a grammar to decode."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from hinkit.arrays import Floats, NamedArrays
from hinkit.devices import isolated
from hinkit.network.measures import candidates, credibility, diversity, readability
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Schema
from hinkit.settings import Count, NonNegative, SeededSettings
from hinkit.translation.base import Examples, Proposal, Translator
from hinkit.translation.decoder import Decoder, Grammar
from hinkit.translation.encoder import TreeLSTM
from hinkit.translation.inside import Forest, all_splits
from hinkit.translation.parser import Parser
from hinkit.translation.semirings import SUM
from hinkit.translation.tokens import Vocabulary
from hinkit.translation.training import minimise, shuffled_batches
from hinkit.translation.trees import Sources, Trees

_SOURCES_AT_ONCE = 64
# The parser's cost grows with the cube of this.
_Symbols = Annotated[int, msgspec.Meta(ge=1, le=50)]


class GrammarSettings(SeededSettings, frozen=True):
    dim: Annotated[int, msgspec.Meta(ge=1, le=512)] = 16
    parser_nonterminals: _Symbols = 20
    parser_preterminals: _Symbols = 20
    nonterminals: _Symbols = 10
    preterminals: _Symbols = 1
    residual_layers: Count = 1
    # The paper's lambda.
    explainability_weight: NonNegative = 0.5
    # None suits the number of epochs to the number of sources.
    epochs: Count | None = None
    batch_size: Count = 16
    learning_rate: Annotated[float, msgspec.Meta(gt=0)] = 0.01
    weight_decay: NonNegative = 1e-7
    # The paper's K.
    samples: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50


class GrammarNetwork(nn.Module):
    """`leaves` turns a batch of sources into a vector for each token."""

    def __init__(self, leaves: nn.Module, vocabulary_size: int, settings: GrammarSettings) -> None:
        super().__init__()
        sizes = vocabulary_size, settings.dim
        self.parser = Parser(*sizes, settings.parser_nonterminals, settings.parser_preterminals)
        self.leaves = leaves
        self.tree_lstm = TreeLSTM(settings.dim)
        self.decoder = Decoder(
            *sizes, settings.nonterminals, settings.preterminals, settings.residual_layers
        )

    def grammar(self, sources: Sources, leaves: Tensor, trees: Trees) -> Grammar:
        return self.decoder(*self.tree_lstm(leaves, trees), trees, sources)


class Objective:
    """What training maximises for each source: its pairs' log-likelihood, and the lambda term."""

    def __init__(
        self, examples: Examples, targets: list[MetaPath], spans: Forest, weight: float
    ) -> None:
        def marks(chosen: Iterator[set[MetaPath]]) -> Tensor:
            return torch.tensor([[target in some for target in targets] for some in chosen])

        self.spans = spans
        self.is_right = marks(map(set, examples.values()))
        self.is_candidate = self.is_right | marks(set(candidates(s, targets)) for s in examples)
        measures = [readability(path) + credibility(path) + diversity(path) for path in targets]
        self.worth = weight * torch.tensor(measures, dtype=torch.float64)

    def __call__(self, grammar: Grammar, batch: Tensor) -> Tensor:
        probability = grammar.inside(self.spans, SUM) + 1e-100
        is_right = self.is_right[batch]
        among_candidates = probability * self.is_candidate[batch]
        expected_worth = among_candidates @ self.worth / among_candidates.sum(1)
        return (probability.log() * is_right).sum(1) + is_right.sum(1) * expected_worth


def self_critical_loss(
    network: GrammarNetwork, sources: Sources, objective: Objective, batch: Tensor
) -> Tensor:
    """By source, a loss whose gradient estimates that of -E[objective] over the source's trees."""
    leaves = network.leaves(sources)
    trees, log_tree = network.parser.sample(sources)
    reward = objective(network.grammar(sources, leaves, trees), batch)
    with torch.no_grad():
        baseline = objective(network.grammar(sources, leaves, network.parser.best(sources)), batch)
    return -(reward + (reward.detach() - baseline) * log_tree)


class GrammarTranslator(Translator):
    """A subclass supplies the network that reads the source's tokens."""

    def __init__(self, schema: Schema, targets: list[MetaPath], settings: Any) -> None:
        super().__init__(schema, targets, settings)
        self.vocabulary = Vocabulary(schema)
        self.target_spans = all_splits(map(self.vocabulary.encode, targets), self.vocabulary.size)

    @abstractmethod
    def leaf_network(self) -> nn.Module:
        """A new module from `Sources` to vectors of size `dim`, by source and position."""

    def new_network(self) -> GrammarNetwork:
        return GrammarNetwork(self.leaf_network(), self.vocabulary.size, self.settings)

    def fit(self, examples: Examples) -> NamedArrays:
        settings = self.settings
        encoded = [self.vocabulary.encode(source) for source in examples]
        weight = settings.explainability_weight
        objective = Objective(examples, self.targets, self.target_spans, weight)

        def loss(batch: Tensor) -> Tensor:
            sources = Sources.of([encoded[n] for n in batch.tolist()], self.vocabulary.size)
            losses = self_critical_loss(network, sources, objective, batch)
            return losses.sum() / objective.is_right[batch].sum()

        with isolated(settings.seed), torch.enable_grad():
            network = self.new_network()
            batches = shuffled_batches(len(encoded), settings.batch_size, settings.epochs)
            minimise(network, loss, batches, settings.learning_rate, settings.weight_decay)
        return {name: weights.numpy().copy() for name, weights in network.state_dict().items()}

    def probabilities(self, sources: Sequence[MetaPath]) -> Floats:
        with isolated(self.settings.seed), torch.no_grad():
            parts = [grammar.inside(self.target_spans, SUM) for grammar in self._grammars(sources)]
        return np.concatenate([part.numpy() for part in parts])

    def generate(self, sources: Sequence[MetaPath]) -> list[list[Proposal]]:
        """The paper's decoding: the distinct outputs of `samples` draws, by their share of them."""
        count = self.settings.samples
        outputs = []
        with isolated(self.settings.seed), torch.no_grad():
            for grammar in self._grammars(sources):
                outputs += grammar.sample(count)
        return [
            [
                Proposal(self.vocabulary.decode(tokens), times / count)
                for tokens, times in Counter(samples).most_common()
            ]
            for samples in outputs
        ]

    def _grammars(self, paths: Sequence[MetaPath]) -> Iterator[Grammar]:
        """The target grammars on the best trees, for a batch of sources at a time."""
        network = self.new_network().eval()
        network.load_state_dict({name: torch.tensor(array) for name, array in self.learned.items()})
        for first in range(0, len(paths), _SOURCES_AT_ONCE):
            encoded = list(map(self.vocabulary.encode, paths[first : first + _SOURCES_AT_ONCE]))
            sources = Sources.of(encoded, self.vocabulary.size)
            yield network.grammar(sources, network.leaves(sources), network.parser.best(sources))
