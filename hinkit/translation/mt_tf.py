"""`mt-tf`: the grammar model, with a Transformer to read the source."""

from torch import nn

from hinkit.settings import Count
from hinkit.translation.encoder import TransformerLeaves
from hinkit.translation.grammar_model import GrammarSettings, GrammarTranslator
from hinkit.translation.neural import Dropout, Layers, check_heads


class TransformerSettings(GrammarSettings, frozen=True):
    layers: Layers = 2
    heads: Count = 2
    dropout: Dropout = 0.2

    def __post_init__(self) -> None:
        check_heads(self.dim, self.heads)


class TransformerTranslator(GrammarTranslator):
    Settings = TransformerSettings

    def leaf_network(self) -> nn.Module:
        settings = self.settings
        return TransformerLeaves(
            self.vocabulary.size, settings.dim, settings.layers, settings.heads, settings.dropout
        )
