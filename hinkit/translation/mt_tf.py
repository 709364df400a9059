"""`mt-tf`: the grammar model, with a Transformer to read the source."""

from typing import Annotated

import msgspec
from torch import nn

from hinkit.errors import InputError
from hinkit.settings import Count
from hinkit.translation.encoder import TransformerLeaves
from hinkit.translation.grammar_model import GrammarSettings, GrammarTranslator


class TransformerSettings(GrammarSettings, frozen=True):
    layers: Count = 2
    heads: Count = 2
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.2

    def __post_init__(self) -> None:
        if self.dim % self.heads:
            raise InputError(
                f"The setting dim is {self.dim}, which {self.heads} heads cannot share equally. "
                "Make it a multiple of heads."
            )


class TransformerTranslator(GrammarTranslator):
    Settings = TransformerSettings

    def leaf_network(self) -> nn.Module:
        settings = self.settings
        return TransformerLeaves(
            self.vocabulary.size, settings.dim, settings.layers, settings.heads, settings.dropout
        )
