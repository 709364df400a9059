"""Small networks that the parser, the encoder and the decoder share."""

import torch
from torch import Tensor, nn


class FeedForward(nn.Module):
    """A linear map, then residual layers."""

    def __init__(self, dim: int, layers: int) -> None:
        super().__init__()
        # At torch's default start the bias drowns the differences between inputs. A grammar's
        # states then all act alike, and training stalls with only one of them in use.
        self.first = nn.Linear(dim, dim)
        nn.init.orthogonal_(self.first.weight)
        nn.init.zeros_(self.first.bias)
        self.residuals = nn.ModuleList(
            nn.Sequential(nn.Linear(dim, dim), nn.ReLU(), nn.Linear(dim, dim), nn.ReLU())
            for _ in range(layers)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        vectors = self.first(vectors)
        for residual in self.residuals:
            vectors = vectors + residual(vectors)
        return vectors


def embeddings(*shape: int, length: float = 1.0) -> nn.Parameter:
    """Random vectors of about that length, along the last dimension."""
    return nn.Parameter(torch.randn(shape) * length / shape[-1] ** 0.5)
