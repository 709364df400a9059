"""`mt-cnn`: the grammar model, with two convolutions to read the source."""

from typing import Annotated

import msgspec
from torch import nn

from hinkit.settings import NonNegative
from hinkit.translation.encoder import ConvolutionLeaves
from hinkit.translation.grammar_model import GrammarSettings, GrammarTranslator
from hinkit.translation.neural import Dropout


class ConvolutionSettings(GrammarSettings, frozen=True):
    weight_decay: NonNegative = 1e-5
    # Of the first convolution. The second has twice as many.
    channels: Annotated[int, msgspec.Meta(ge=1, le=512)] = 16
    kernel: Annotated[int, msgspec.Meta(ge=1, le=33)] = 3
    dropout: Dropout = 0.25


class ConvolutionTranslator(GrammarTranslator):
    Settings = ConvolutionSettings

    def leaf_network(self) -> nn.Module:
        settings = self.settings
        return ConvolutionLeaves(
            self.vocabulary.size, settings.dim, settings.channels, settings.kernel, settings.dropout
        )
