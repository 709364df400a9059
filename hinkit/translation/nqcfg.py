"""`nqcfg`: Kim's grammar model, whose leaves have no position vector and no latent one."""

from torch import nn

from hinkit.translation.encoder import TokenLeaves
from hinkit.translation.grammar_model import GrammarSettings, GrammarTranslator


class KimTranslator(GrammarTranslator):
    Settings = GrammarSettings

    def leaf_network(self) -> nn.Module:
        return TokenLeaves(self.vocabulary.size, self.settings.dim)
