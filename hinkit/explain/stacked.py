"""The matrices of all steps as one, so that a kernel can follow a meta-path of any length."""

import numpy as np

from hinkit.network.view import DEGREE_WEIGHTED, View, damping


class StackedSteps:
    """Degree-weighted CSR arrays. A step's rows start at its `first_row`."""

    def __init__(self, view: View) -> None:
        steps, self.view = view.schema.steps, view
        degrees = [view.degrees(step) for step in steps]
        self.first_row = dict(zip(steps, np.cumsum([0, *map(len, degrees)]), strict=False))
        damped = {s: damping(view.degrees(s), DEGREE_WEIGHTED[0]).astype("f4") for s in steps}
        ends = [view.matrix(step).indices for step in steps]
        weighed = zip(steps, degrees, ends, strict=True)
        self.indptr = np.concatenate([[0], *degrees]).cumsum(dtype=np.int64)
        self.indices = np.concatenate(ends, dtype=np.int32)
        self.weights = np.concatenate(
            [damped[s].repeat(n) * damped[s.flip()][to] for s, n, to in weighed]
        )
