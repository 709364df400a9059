"""Small networks that the parser, the encoder and the decoder share."""

import torch
from torch import Tensor, nn


class FeedForward(nn.Module):
    """A linear map, then residual layers."""

    def __init__(self, dim: int, layers: int) -> None:
        super().__init__()
        self.first = nn.Linear(dim, dim)
        self.residuals = nn.ModuleList(
            nn.Sequential(nn.Linear(dim, dim), nn.ReLU(), nn.Linear(dim, dim), nn.ReLU())
            for _ in range(layers)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        vectors = self.first(vectors)
        for residual in self.residuals:
            vectors = vectors + residual(vectors)
        return vectors


def embeddings(*shape: int) -> nn.Parameter:
    """Vectors of about unit length, along the last dimension."""
    return nn.Parameter(torch.randn(shape) / shape[-1] ** 0.5)
