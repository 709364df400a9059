"""MCRec's encoder as the paper states it: every instance is convolved afresh."""

import torch

from hinkit.models.mcrec.network import CoAttention
from hinkit.models.mcrec.pooling import WIDTH


class DirectCoAttention(CoAttention):
    def encode(self, vectors: torch.Tensor, walks: torch.Tensor) -> torch.Tensor:
        # A product over the windows is conv1d, and faster than it on sequences this short.
        filters = self.convolution.weight.unflatten(0, (WIDTH, -1)).transpose(0, 1).flatten(1)
        peaks = []
        for place, windows in enumerate(self.windows.tolist()):
            nodes = walks[:, place, :, : windows + WIDTH - 1].unfold(2, WIDTH, 1)
            inputs = vectors.index_select(0, nodes.flatten()).view(len(walks), -1, filters.shape[1])
            peaks.append((inputs @ filters.T).max(1).values)
        return torch.stack(peaks, 1)
