"""Walks counted by multiplying sparse matrices."""

from functools import reduce
from operator import matmul

from scipy.sparse import csr_array

from hinkit.network.metapath import MetaPath
from hinkit.network.view import DEGREE_WEIGHTED, View


class MatrixEngine:
    def __init__(self, view: View) -> None:
        self.view = view

    def segment(self, path: MetaPath) -> csr_array:
        return reduce(matmul, (self.view.matrix(step, DEGREE_WEIGHTED) for step in path.steps))
